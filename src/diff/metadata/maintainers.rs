//! Detects whether a release has different maintainers or a different source repository than the previous one.

use crate::format::{Field, Metadata, meaning};
use crate::sides::Sides;
use std::collections::BTreeSet;

pub(super) const ADDRESS_FIELDS: [Field; 2] = [Field::MaintainerEmail, Field::AuthorEmail];
/// On these hosts, any link that has an owner and a name in it leads into a repository.
const FORGES: [&str; 4] = ["bitbucket.org", "codeberg.org", "github.com", "gitlab.com"];
/// First segments of a path on a forge that are not the names of owners.
const NO_OWNERS: [&str; 3] = ["orgs", "sponsors", "users"];

pub(super) fn other_addresses(metadata: Sides<&Metadata>) -> Option<Sides<Vec<String>>> {
    if_disjoint(metadata.map(|metadata| {
        let texts = ADDRESS_FIELDS.iter().flat_map(|it| metadata.texts(*it));
        texts.flat_map(|text| meaning::mailboxes(&text)).collect()
    }))
}

pub(super) fn other_repositories(metadata: Sides<&Metadata>) -> Option<Sides<Vec<String>>> {
    if_disjoint(metadata.map(repositories))
}

/// Returns both sets if they have nothing in common. An empty set is no evidence that the owner changed.
fn if_disjoint(sets: Sides<BTreeSet<String>>) -> Option<Sides<Vec<String>>> {
    let differ = !sets.old.is_empty() && !sets.new.is_empty() && sets.old.is_disjoint(&sets.new);
    differ.then(|| sets.map(Vec::from_iter))
}

fn repositories(metadata: &Metadata) -> BTreeSet<String> {
    let mut repositories = BTreeSet::new();
    for url in metadata.texts(Field::HomePage) {
        repositories.extend(repository(&url, false));
    }
    for link in metadata.project_urls().flatten() {
        repositories.extend(repository(link.url(), link.canonical_label() == "source"));
    }
    repositories
}

/// The repository that a URL leads into, as `host/owner/name`.
fn repository(url: &str, is_labelled_source: bool) -> Option<String> {
    let url = url.to_lowercase();
    let (_, place) = url.split_once("://")?;
    let place = place.split(['?', '#']).next()?.trim_start_matches("www.");
    let segments = place.split('/').filter(|segment| !segment.is_empty());
    let segments: Vec<&str> = segments.take(3).collect();
    let is_on_a_forge = match segments[..] {
        [host, owner, _] => FORGES.contains(&host) && !NO_OWNERS.contains(&owner),
        _ => false,
    };
    let repository = segments.join("/").trim_end_matches(".git").to_owned();
    (is_on_a_forge || is_labelled_source).then_some(repository)
}

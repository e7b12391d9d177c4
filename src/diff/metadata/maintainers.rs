//! Detects whether a release has different maintainers or a different source repository than the previous one.

use crate::format::links::repository;
use crate::format::{Field, Metadata, meaning};
use crate::sides::Sides;
use std::collections::BTreeSet;

pub(super) const ADDRESS_FIELDS: [Field; 2] = [Field::MaintainerEmail, Field::AuthorEmail];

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

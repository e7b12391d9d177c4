//! The links in METADATA that lead to a project's repository and to its changelog.

#[cfg(feature = "code")]
use {
    super::{Field, Metadata},
    percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode},
};

/// On these hosts, any link that has an owner and a name in it leads into a repository.
const FORGES: [&str; 4] = ["bitbucket.org", "codeberg.org", "github.com", "gitlab.com"];
/// First segments of a path on a forge that are not the names of owners.
const NO_OWNERS: [&str; 3] = ["orgs", "sponsors", "users"];

/// The repository that a URL leads into, as `host/owner/name`.
pub(crate) fn repository(url: &str, is_labelled_source: bool) -> Option<String> {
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

#[cfg(feature = "code")]
impl Metadata {
    pub(crate) fn changelog_link(&self) -> Option<String> {
        let labelled = |label| self.links_labelled(label).find_map(|url| safe_link(&url));
        ["changelog", "releasenotes", "news"]
            .into_iter()
            .find_map(labelled)
    }

    /// A link with the label of a repository, or else a home page on a well-known forge.
    pub(crate) fn repository_link(&self) -> Option<String> {
        let labelled = ["source", "code", "sources"]
            .into_iter()
            .flat_map(|it| self.links_labelled(it));
        let home_pages = self
            .links_labelled("homepage")
            .chain(self.texts(Field::HomePage));
        let on_a_forge = home_pages.filter(|url| repository(url, false).is_some());
        labelled.chain(on_a_forge).find_map(|url| safe_link(&url))
    }

    fn links_labelled(&self, label: &str) -> impl Iterator<Item = String> {
        let links = self
            .project_urls()
            .flatten()
            .filter(move |it| it.canonical_label() == label);
        links.map(|it| it.url().to_owned())
    }
}

/// An http or https URL without credentials, in which nothing is markup in Markdown or HTML.
#[cfg(feature = "code")]
fn safe_link(url: &str) -> Option<String> {
    const LONGEST_LINK: usize = 200;
    const MARKUP: &AsciiSet = &CONTROLS
        .add(b' ')
        .add(b'"')
        .add(b'\'')
        .add(b'(')
        .add(b')')
        .add(b'<')
        .add(b'>')
        .add(b'[')
        .add(b'\\')
        .add(b']')
        .add(b'`')
        .add(b'|')
        .add(b'*');
    let (scheme, rest) = url.trim().split_once("://")?;
    let scheme = scheme.to_ascii_lowercase();
    let host = rest.split(['/', '?', '#']).next()?;
    let is_plain_host = !host.is_empty()
        && host
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || ".-:".contains(it));
    let link = format!("{scheme}://{}", utf8_percent_encode(rest, MARKUP));
    (matches!(&*scheme, "http" | "https") && is_plain_host && link.len() <= LONGEST_LINK)
        .then_some(link)
}

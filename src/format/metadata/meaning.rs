//! What a METADATA value means, apart from how it is spelled.

use super::field::Field;
use super::field_grammar::{ImportName, ProjectUrl, parse_content_type};
use super::license::LicenseExpression;
use crate::format::{PackageName, Requirement, Specifiers, Version};
use crate::limits::Limits;
use mailparse::{MailAddr, SingleInfo};
use std::collections::{BTreeSet, HashMap};

/// mailparse recurses on groups and comments, so longer text is not parsed, to avoid a stack overflow.
const LONGEST_ADDRESS_LIST: usize = 4096;

/// Two values of a field mean the same if these are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// Free text, or any value that does not parse.
    Text(String),
    Addresses(BTreeSet<String>),
    Link {
        label: String,
        url: String,
    },
    Name(PackageName),
    Version(Box<Version>),
    Specifiers(Specifiers),
    Requirement(Requirement),
    License(LicenseExpression),
    Import(ImportName),
}

/// Pairs an unfolded value with its meaning. A value that is past a limit counts as text.
pub(crate) fn of_with(field: Field, text: String, limits: &Limits) -> (Meaning, String) {
    let meaning = parse(field, &text, limits).unwrap_or_else(|| Meaning::Text(text.clone()));
    (meaning, text)
}

/// Parses a value by its field's grammar. Free text and an invalid value give `None`.
fn parse(field: Field, text: &str, limits: &Limits) -> Option<Meaning> {
    let meaning = match field {
        Field::Name | Field::ProvidesExtra => {
            Meaning::Name(PackageName::parse_with(text, limits).ok()?)
        }
        Field::Version | Field::MetadataVersion => {
            Meaning::Version(Box::new(Version::parse_with(text, limits).ok()?))
        }
        Field::RequiresPython => Meaning::Specifiers(Specifiers::parse_with(text, limits).ok()?),
        Field::RequiresDist | Field::ProvidesDist | Field::ObsoletesDist => {
            Meaning::Requirement(Requirement::parse_with(text, limits).ok()?)
        }
        Field::LicenseExpression => {
            Meaning::License(LicenseExpression::parse_with(text, limits).ok()?)
        }
        Field::License => match LicenseExpression::parse_with(text, limits) {
            Ok(expression) => Meaning::License(expression),
            Err(_) => Meaning::Text(single_spaced(text)),
        },
        Field::ImportName | Field::ImportNamespace => Meaning::Import(text.parse().ok()?),
        Field::ProjectUrl => {
            let project_url: ProjectUrl = text.parse().ok()?;
            link(&project_url.canonical_label(), project_url.url())
        }
        Field::HomePage => link("homepage", text),
        Field::DownloadUrl => link("download", text),
        Field::Dynamic => Meaning::Text(text.to_lowercase()),
        Field::DescriptionContentType => Meaning::Text(parse_content_type(text, limits).ok()?),
        Field::AuthorEmail | Field::MaintainerEmail => Meaning::Addresses(addresses(text)?),
        _ => return None,
    };
    Some(meaning)
}

fn link(label: &str, url: &str) -> Meaning {
    Meaning::Link {
        label: label.to_owned(),
        url: url.to_owned(),
    }
}

/// Collapses white space without collecting the words, since a licence text can have millions.
fn single_spaced(text: &str) -> String {
    let mut collapsed = String::new();
    for word in text.split_whitespace() {
        if !collapsed.is_empty() {
            collapsed.push(' ');
        }
        collapsed.push_str(word);
    }
    collapsed
}

/// Each name and address, without quotes and with the domain in lower case.
fn addresses(text: &str) -> Option<BTreeSet<String>> {
    let mut addresses = BTreeSet::new();
    for single in address_list(text)? {
        let name = single.display_name.as_deref().unwrap_or_default();
        let (user, domain) = single.addr.rsplit_once('@')?;
        addresses.insert(format!("{name} <{user}@{}>", domain.to_lowercase()));
    }
    Some(addresses)
}

/// The addresses in a list, in lower case and without their names.
pub(crate) fn mailboxes(text: &str) -> Vec<String> {
    let singles = address_list(text).unwrap_or_default().into_iter();
    singles.map(|single| single.addr.to_lowercase()).collect()
}

fn address_list(text: &str) -> Option<Vec<SingleInfo>> {
    if text.len() > LONGEST_ADDRESS_LIST {
        return None;
    }
    let mut singles = Vec::new();
    for address in mailparse::addrparse(text).ok()?.into_inner() {
        let MailAddr::Single(single) = address else {
            return None;
        };
        singles.push(single);
    }
    Some(singles)
}

/// A set of values by meaning, which remembers the order and spelling in which each came first.
#[derive(Default)]
pub(crate) struct Values {
    /// The position and the text of the first value that has each meaning.
    by_meaning: HashMap<Meaning, (usize, String)>,
}

impl Values {
    /// The values whose meaning `other` lacks, as spelled here.
    pub fn without(&self, other: &Self) -> Vec<String> {
        let mut lacking = Vec::new();
        for (meaning, first) in &self.by_meaning {
            if !other.by_meaning.contains_key(meaning) {
                lacking.push(first);
            }
        }
        lacking.sort_unstable();
        lacking.into_iter().map(|(_, text)| text.clone()).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.by_meaning.is_empty()
    }
}

impl FromIterator<(Meaning, String)> for Values {
    fn from_iter<I: IntoIterator<Item = (Meaning, String)>>(items: I) -> Self {
        let mut by_meaning = HashMap::new();
        for (position, (meaning, text)) in items.into_iter().enumerate() {
            by_meaning.entry(meaning).or_insert((position, text));
        }
        Self { by_meaning }
    }
}

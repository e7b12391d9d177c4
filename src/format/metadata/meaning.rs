//! What a METADATA value means, apart from how it is spelled.

use crate::format::{
    Field, ImportName, LicenseExpression, PackageName, ProjectUrl, Requirement, Specifiers,
    Version, field_grammar,
};
use crate::limits::Limits;
use std::collections::{BTreeSet, HashSet};
use std::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    /// Also any value that does not parse.
    Text(String),
    Words(BTreeSet<String>),
    Link {
        label: String,
        url: String,
    },
    Name(PackageName),
    Version(Version),
    Specifiers(Specifiers),
    Requirement(Box<Requirement>),
    License(LicenseExpression),
    Import(ImportName),
}

/// An unfolded value and its meaning.
pub(crate) fn of(field: Field, text: String) -> (Meaning, String) {
    of_with(field, text, &Limits::new())
}

/// The meaning of an unfolded value, and the value. One that is past a limit means its text.
pub(crate) fn of_with(field: Field, text: String, limits: &Limits) -> (Meaning, String) {
    fn parsed<T: FromStr>(text: &str, wrap: impl Fn(T) -> Meaning) -> Option<Meaning> {
        text.parse().ok().map(wrap)
    }
    let link = |label: &str, url: &str| Meaning::Link {
        label: label.to_owned(),
        url: url.to_owned(),
    };
    let meaning = match field {
        Field::Name | Field::ProvidesExtra => parsed(&text, Meaning::Name),
        Field::Version | Field::MetadataVersion => Version::parse_with(&text, limits)
            .ok()
            .map(Meaning::Version),
        Field::RequiresPython => Specifiers::parse_with(&text, limits)
            .ok()
            .map(Meaning::Specifiers),
        Field::RequiresDist | Field::ProvidesDist | Field::ObsoletesDist => {
            Requirement::parse_with(&text, limits)
                .ok()
                .map(|r| Meaning::Requirement(Box::new(r)))
        }
        Field::LicenseExpression => LicenseExpression::parse_with(&text, limits)
            .ok()
            .map(Meaning::License),
        Field::License => LicenseExpression::parse_with(&text, limits)
            .ok()
            .map(Meaning::License)
            .or_else(|| Some(Meaning::Text(collapse(&text)))),
        Field::ImportName | Field::ImportNamespace => parsed(&text, Meaning::Import),
        Field::ProjectUrl => parsed(&text, |url: ProjectUrl| {
            link(&url.canonical_label(), url.url())
        }),
        Field::HomePage => Some(link("homepage", &text)),
        Field::DownloadUrl => Some(link("download", &text)),
        Field::Dynamic => Some(Meaning::Text(text.to_lowercase())),
        Field::DescriptionContentType => field_grammar::content_type(&text).ok().map(Meaning::Text),
        Field::AuthorEmail | Field::MaintainerEmail => addresses(&text).map(Meaning::Words),
        _ => None,
    };
    (meaning.unwrap_or_else(|| Meaning::Text(text.clone())), text)
}

fn collapse(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// Each name and address, without quotes and with the domain in lower case.
fn addresses(text: &str) -> Option<BTreeSet<String>> {
    // mailparse recurses on groups and comments, so it gets nothing longer than a real list.
    let list = mailparse::addrparse(Some(text).filter(|text| text.len() <= 4096)?).ok()?;
    let spell = |address: &mailparse::MailAddr| match address {
        mailparse::MailAddr::Single(single) => {
            let (user, domain) = single.addr.rsplit_once('@')?;
            Some(format!(
                "{} <{user}@{}>",
                single.display_name.as_deref().unwrap_or_default(),
                domain.to_lowercase()
            ))
        }
        mailparse::MailAddr::Group(_) => None,
    };
    list.iter().map(spell).collect()
}

/// A set of values by meaning, which remembers their order and spelling.
#[derive(Default)]
pub(crate) struct Values {
    ordered: Vec<(Meaning, String)>,
    set: HashSet<Meaning>,
}

impl Values {
    /// The values whose meaning `other` lacks, as spelled here.
    pub fn without(&self, other: &Self) -> Vec<String> {
        self.ordered
            .iter()
            .filter(|(meaning, _)| !other.set.contains(meaning))
            .map(|(_, text)| text.clone())
            .collect()
    }

    pub fn is_empty(&self) -> bool {
        self.set.is_empty()
    }
}

impl FromIterator<(Meaning, String)> for Values {
    fn from_iter<I: IntoIterator<Item = (Meaning, String)>>(values: I) -> Self {
        let mut set = HashSet::new();
        let ordered = values
            .into_iter()
            .filter(|(meaning, _)| set.insert(meaning.clone()))
            .collect();
        Self { ordered, set }
    }
}

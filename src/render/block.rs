//! The blocks that `diff` and `review` show in every format: a heading with a list under it.
//!
//! `delta` and `review` make the blocks, and `text`, `markdown` and `html` each write them. A new
//! list therefore needs only a function that makes its block. Nothing in a block is escaped yet.

use crate::diff::{Alert, AlertGroup, AlertKind, ApiChange, Location, NewName};
use crate::wording::Wording;
use std::borrow::Cow;

pub(crate) struct Block<'a> {
    /// Markdown does not escape a heading, so it must have no text from a wheel or a lock.
    pub heading: String,
    pub body: Body<'a>,
}

/// The content under a heading. A list of entries is never empty.
pub(crate) enum Body<'a> {
    /// The block has only a heading.
    Empty,
    Alerts(AlertGroup, Entries<'a, Item<'a>>),
    List {
        /// The noun for one item, which a Markdown comment uses to say how many did not fit.
        noun: &'static str,
        items: Entries<'a, Item<'a>>,
    },
    /// Both may be empty. Only HTML has room to list the new names.
    Api {
        changes: Vec<&'a ApiChange>,
        new_names: &'a [NewName],
    },
    Metadata(Entries<'a, MetadataRow<'a>>),
    /// Sentences that may contain text from a lock file at any point, so each is escaped as a whole.
    #[cfg_attr(not(feature = "code"), expect(dead_code))]
    Notes(&'a [String]),
}

/// The entries of a list. They are produced lazily, since one wheel can cause very many.
pub(crate) type Entries<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

/// One sentence in a list.
#[derive(Default)]
pub(crate) struct Item<'a> {
    /// The package that the sentence is about, in a list that covers several.
    pub package: Option<&'a str>,
    pub kind: Option<AlertKind>,
    /// The alert that the sentence is about, unless it stands for several.
    pub alert: Option<&'a Alert>,
    pub wording: Wording,
    /// The line of source that the sentence is about.
    pub source: Option<Wording>,
    /// Further lines that stand under the sentence.
    pub details: Vec<Wording>,
    /// The file and line that the item links to in HTML.
    pub location: Option<&'a Location>,
}

impl Item<'_> {
    /// All that stands under the sentence.
    pub fn lines_below(&self) -> impl Iterator<Item = &Wording> {
        self.source.iter().chain(&self.details)
    }
}

/// One change of a requirement, a field or an entry point.
#[derive(Default)]
pub(crate) struct MetadataRow<'a> {
    pub label: Cow<'a, str>,
    pub removed: Vec<Cow<'a, str>>,
    pub added: Vec<Cow<'a, str>>,
    /// A note that is shown beside the label, and may be empty.
    pub remark: String,
}

impl<'a> Block<'a> {
    pub fn new(heading: impl Into<String>, body: Body<'a>) -> Self {
        let heading = heading.into();
        Self { heading, body }
    }

    /// Makes a plain list, or no block if there are no items.
    pub fn list(
        heading: &str,
        noun: &'static str,
        items: impl Iterator<Item = Item<'a>> + 'a,
    ) -> Option<Self> {
        let items = non_empty(items)?;
        Some(Self::new(heading, Body::List { noun, items }))
    }

    /// Makes the list of one group's alerts, or no block if there are none.
    pub fn alerts(group: AlertGroup, items: impl Iterator<Item = Item<'a>> + 'a) -> Option<Self> {
        let body = Body::Alerts(group, non_empty(items)?);
        Some(Self::new(format!("Alerts: {group}"), body))
    }

    /// Makes a table of old and new values, or no block if there are no rows.
    pub fn metadata(
        heading: &str,
        rows: impl Iterator<Item = MetadataRow<'a>> + 'a,
    ) -> Option<Self> {
        Some(Self::new(heading, Body::Metadata(non_empty(rows)?)))
    }
}

fn non_empty<'a, T: 'a>(entries: impl Iterator<Item = T> + 'a) -> Option<Entries<'a, T>> {
    let mut entries = entries.peekable();
    entries.peek()?;
    Some(Box::new(entries))
}

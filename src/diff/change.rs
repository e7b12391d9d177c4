//! What happened to a version, a file, a requirement or an entry point.

use crate::format::Version;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;

/// How the new version compares with the old one under PEP 440.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    /// The new version is later.
    Upgrade,
    /// The new version is earlier.
    Downgrade,
    /// The versions are equal.
    Same,
}

impl Direction {
    pub(super) fn between(old: Option<&Version>, new: Option<&Version>) -> Option<Self> {
        Some(match new?.cmp(old?) {
            Ordering::Greater => Self::Upgrade,
            Ordering::Less => Self::Downgrade,
            Ordering::Equal => Self::Same,
        })
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Upgrade => "upgrade",
            Self::Downgrade => "downgrade",
            Self::Same => "same",
        })
    }
}

/// What happened to a file, a requirement or an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Change {
    /// Only the new side has the item.
    Added,
    /// Only the old side has the item.
    Removed,
    /// Both sides have the item, and it differs. JSON spells this `changed` for a requirement or an entry point, so
    /// deserializing accepts that spelling too.
    #[serde(alias = "changed")]
    Modified,
    /// A file has the same bytes at a new path.
    Renamed,
}

impl Change {
    pub(super) fn between<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Modified,
        }
    }

    fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Modified => "modified",
            Self::Renamed => "renamed",
        }
    }

    /// The value of `change` in the JSON of a requirement or an entry point.
    pub(super) fn word_for_metadata(self) -> &'static str {
        match self {
            Self::Modified => "changed",
            _ => self.word(),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

//! What single values have in common: a bound on their size, their source text, and their traits.
//!
//! A file of 32 MiB can hold ten million clauses. So a value that is a list or an expression keeps
//! no tree, only its text and a canonical spelling to be compared by.

use crate::error::ParseError;
use crate::limits::{Limit, Limits};
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// The most that a caller can allow, for text that was accepted once under limits now unknown.
pub(crate) const WIDEST_LIMITS: Limits = Limits::new()
    .with(Limit::ValueSize, u64::MAX)
    .with(Limit::Nesting, u64::MAX);

/// Refuses a value past [`Limit::ValueSize`].
pub(crate) fn check_size(text: &str, limits: &Limits) -> Result<(), ParseError> {
    limits
        .check(Limit::ValueSize, text.len() as u64)
        .map_err(|excess| ParseError::excess(text, excess))
}

/// Where `piece` lies in `whole`, of which it must be a slice.
pub(crate) fn range_in(whole: &str, piece: &str) -> Range<usize> {
    let start = piece.as_ptr().addr() - whole.as_ptr().addr();
    start..start + piece.len()
}

/// The text that a value was parsed from. The parts of a requirement share that of the whole.
#[derive(Clone, Default)]
pub(crate) struct SourceText {
    whole: Arc<str>,
    range: Range<usize>,
}

impl SourceText {
    pub fn new(text: &str) -> Self {
        Self {
            whole: text.into(),
            range: 0..text.len(),
        }
    }

    /// `piece` must be a slice of this very text.
    pub fn part(&self, piece: &str) -> Self {
        Self {
            whole: Arc::clone(&self.whole),
            range: range_in(&self.whole, piece),
        }
    }
}

impl Deref for SourceText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.whole[self.range.clone()]
    }
}

impl fmt::Debug for SourceText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

/// Displays a value as its `as_str`, and compares and hashes it by what its method `$meaning`
/// returns.
macro_rules! compared_by_meaning {
    ($type:ty, $meaning:ident) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.$meaning() == other.$meaning()
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::hash::Hash::hash(&self.$meaning(), state);
            }
        }
    };
}
pub(crate) use compared_by_meaning;

/// Gives `FromStr` and serde to a value that has `parse_with` and `as_str`.
///
/// `FromStr` obeys the default limits. `Deserialize` obeys the widest, so that it reads back a
/// value that was parsed under any.
macro_rules! parsed_under_limits {
    ($type:ty) => {
        impl std::str::FromStr for $type {
            type Err = $crate::error::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                Self::parse_with(text, &$crate::limits::Limits::new())
            }
        }

        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = <String as serde::Deserialize>::deserialize(deserializer)?;
                let limits = $crate::format::syntax::value::WIDEST_LIMITS;
                Self::parse_with(&text, &limits).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use parsed_under_limits;

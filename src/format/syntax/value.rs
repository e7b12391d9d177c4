//! What the parsers of single values share: a size limit, the source text, a cursor, and traits.
//!
//! A file of 32 MiB can hold ten million clauses. So a value that is a list or an expression keeps
//! no tree, only its text and a canonical form to be compared by.

use crate::error::ParseError;
use crate::limits::{Limit, Limits};
use crate::text::quote;
use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// The highest possible limits, for parsing text again that was accepted under unknown limits.
pub(crate) const WIDEST_LIMITS: Limits = Limits::new()
    .with(Limit::ValueSize, u64::MAX)
    .with(Limit::Nesting, u64::MAX);

/// Refuses a value past [`Limit::ValueSize`].
pub(crate) fn check_size(text: &str, limits: &Limits) -> Result<(), ParseError> {
    limits
        .check(Limit::ValueSize, text.len() as u64)
        .map_err(|excess| ParseError::excess(text, excess))
}

/// The range of `piece` in `whole`, of which it must be a slice.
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

    /// Shares the text with `piece`, which must be a slice of it.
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

/// Displays a value as its `as_str`, and compares and hashes it by a field, such as `canonical`, or
/// by a method call, such as `parts()`.
macro_rules! compared_by_meaning {
    ($type:ty, $($meaning:tt)+) => {
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.as_str())
            }
        }

        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                self.$($meaning)+ == other.$($meaning)+
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::hash::Hash::hash(&self.$($meaning)+, state);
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

/// A cursor over text, for the grammars of versions, requirements, markers and licences.
#[derive(Clone, Copy)]
pub(crate) struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text }
    }

    /// The text that has not been taken yet.
    pub fn rest(&self) -> &'a str {
        self.rest
    }

    /// Takes `prefix` if it comes next, in any letter case.
    pub fn eat(&mut self, prefix: &str) -> bool {
        let next = self.rest.as_bytes().get(..prefix.len());
        let found = next.is_some_and(|next| next.eq_ignore_ascii_case(prefix.as_bytes()));
        if found {
            self.take(prefix.len());
        }
        found
    }

    /// Takes the first of `choices` that comes next.
    pub fn eat_any(&mut self, choices: &[&'static str]) -> Option<&'static str> {
        choices.iter().copied().find(|choice| self.eat(choice))
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let end = self.rest.find(|character| !wanted(character));
        self.take(end.unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// The text that has been taken since the scanner was at `earlier`.
    pub fn taken_since(&self, earlier: Self) -> &'a str {
        &earlier.rest[..earlier.rest.len() - self.rest.len()]
    }

    /// Skips spaces and tabs.
    pub fn skip_blanks(&mut self) {
        self.take_while(|c| matches!(c, ' ' | '\t'));
    }

    /// Runs `parse`, and rewinds if it fails.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = *self;
        let parsed = parse(self);
        if parsed.is_none() {
            *self = before;
        }
        parsed
    }

    /// The message for a syntax error at this position.
    pub fn expected(&self, what: &str) -> String {
        match self.rest {
            "" => format!("expected {what} at its end"),
            rest => format!("expected {what} at {}", quote(rest)),
        }
    }
}

//! PEP 440 version specifiers, alone and in sets.

use super::clause::{Clause, WILDCARD};
use super::operator::Operator;
use super::version::Version;
use crate::error::ParseError;
use crate::format::syntax::lines::strip;
use crate::format::syntax::value::{
    SourceText, check_size, compared_by_meaning, parsed_under_limits,
};
use crate::limits::Limits;
use std::str::Split;
use std::sync::Arc;

/// A PEP 440 set of version clauses, such as `>=3.8,<4`. It displays and is serialized as it was
/// written.
///
/// Sets are equal when they have the same clauses in any order and spelling. `>=1` equals `>=1.0`,
/// while `~=1.0` differs from `~=1.0.0`.
///
/// ```
/// let range: truewheel::Specifiers = ">=3.8, <4".parse()?;
/// assert!(range.contains(&"3.12".parse()?));
/// assert_eq!(range, "<4.0,>=3.8".parse()?);
/// assert_eq!(range.iter().count(), 2);
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Specifiers {
    text: SourceText,
    canonical: Arc<str>,
}

compared_by_meaning!(Specifiers, canonical);
parsed_under_limits!(Specifiers);

impl Specifiers {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        Self::parse(SourceText::new(strip(text)))
            .map_err(|reason| ParseError::new("version specifier", text, reason))
    }

    /// Parses text that has no white space around it. An error is the reason, for people.
    pub(super) fn parse(text: SourceText) -> Result<Self, String> {
        let mut spellings = String::with_capacity(text.len() + 1);
        for clause in text.split(',').map(strip) {
            if !clause.is_empty() {
                Clause::parse(clause)?.spell(&mut spellings);
                spellings.push(',');
            }
        }
        let mut sorted: Vec<&str> = spellings.split_terminator([',']).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let canonical = sorted.join(",").into();
        Ok(Self { text, canonical })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// A spelling that equal sets share.
    fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The clauses in the order in which they are written, repeated ones included.
    pub fn iter(&self) -> SpecifiersIter<'_> {
        SpecifiersIter {
            source: &self.text,
            pieces: self.text.split(','),
        }
    }

    /// The number of clauses that [`iter`](Self::iter) gives.
    pub fn len(&self) -> usize {
        self.clauses().count()
    }

    /// Whether there is no clause, so that every version is admitted.
    pub fn is_empty(&self) -> bool {
        self.canonical.is_empty()
    }

    /// Whether every clause admits a version. Pre-releases are admitted like any other.
    pub fn contains(&self, version: &Version) -> bool {
        let candidate = version.parts();
        self.clauses().all(|clause| clause.admits(candidate))
    }

    /// Only the empty pieces do not parse.
    pub(super) fn clauses(&self) -> impl Iterator<Item = Clause<'_>> {
        let pieces = self.text.split(',');
        pieces.filter_map(|piece| Clause::parse(strip(piece)).ok())
    }
}

impl<'a> IntoIterator for &'a Specifiers {
    type Item = Specifier;
    type IntoIter = SpecifiersIter<'a>;

    fn into_iter(self) -> SpecifiersIter<'a> {
        self.iter()
    }
}

/// The clauses of [`Specifiers`].
///
/// ```
/// let range: truewheel::Specifiers = ">=1, !=1.5,".parse()?;
/// assert!(range.iter().map(|clause| clause.to_string()).eq([">=1", "!=1.5"]));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpecifiersIter<'a> {
    source: &'a SourceText,
    pieces: Split<'a, char>,
}

impl Iterator for SpecifiersIter<'_> {
    type Item = Specifier;

    fn next(&mut self) -> Option<Specifier> {
        let piece = self.pieces.find(|piece| !strip(piece).is_empty())?;
        Specifier::parse(self.source.part(strip(piece))).ok()
    }
}

/// One version clause, such as `>=3.8` or `!=3.9.*`. It displays and is serialized as it was
/// written, and equality is by meaning.
///
/// ```
/// use truewheel::format::{Operator, Specifier};
///
/// let clause: Specifier = "!= 3.9.*".parse()?;
/// assert_eq!(clause.operator(), Operator::NotEqual);
/// assert_eq!(clause.version(), Some(&"3.9".parse()?));
/// assert!(clause.is_wildcard() && !clause.contains(&"3.9.1".parse()?));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Specifier {
    text: SourceText,
    canonical: String,
    operator: Operator,
    version: Option<Version>,
    is_wildcard: bool,
}

compared_by_meaning!(Specifier, canonical);
parsed_under_limits!(Specifier);

impl Specifier {
    fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        Self::parse(SourceText::new(strip(text)))
            .map_err(|reason| ParseError::new("version specifier", text, reason))
    }

    fn parse(text: SourceText) -> Result<Self, String> {
        let clause = Clause::parse(&text)?;
        let mut canonical = String::new();
        clause.spell(&mut canonical);
        let version = match clause.operand.strip_suffix(WILDCARD) {
            Some(prefix) if clause.is_wildcard() => prefix,
            _ => clause.operand,
        };
        Ok(Self {
            canonical,
            operator: clause.operator,
            version: Version::parse_exact(version),
            is_wildcard: clause.is_wildcard(),
            text,
        })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    fn canonical(&self) -> &str {
        &self.canonical
    }

    /// The operator.
    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// The version after the operator, without any `.*`. It is `None` only where `===` is followed
    /// by text that is no version.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// What follows the operator, as written.
    pub fn version_text(&self) -> &str {
        strip(&self.text[self.operator.as_str().len()..])
    }

    /// Whether the version ends in `.*`, and so stands for all that start with it.
    pub fn is_wildcard(&self) -> bool {
        self.is_wildcard
    }

    /// Whether it admits a version. Pre-releases are admitted like any other.
    pub fn contains(&self, version: &Version) -> bool {
        Clause::parse(&self.text).is_ok_and(|clause| clause.admits(version.parts()))
    }
}

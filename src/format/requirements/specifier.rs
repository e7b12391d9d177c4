//! PEP 440 version specifiers: their grammar, and the versions that they admit.

use super::version::Version;
use super::version_parts::{VersionParts, parse_version};
use crate::error::ParseError;
use crate::format::syntax::lines::{is_space, strip};
use crate::format::syntax::value::{
    Scanner, SourceText, check_size, compared_by_meaning, parsed_under_limits,
};
use crate::limits::Limits;
use crate::serde_text::serde_as_text;
use crate::text::quote;
use std::fmt;
use std::str::FromStr;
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
    /// The canonical form, used for equality and hashing.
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

    /// Parses text that has no white space around it. The error says what is wrong with it.
    pub(super) fn parse(text: SourceText) -> Result<Self, String> {
        let mut clauses = String::with_capacity(text.len() + 1);
        for clause in text.split(',').map(strip) {
            if !clause.is_empty() {
                Clause::parse(clause)?.write_canonical(&mut clauses);
                clauses.push(',');
            }
        }
        let mut sorted: Vec<&str> = clauses.split_terminator([',']).collect();
        sorted.sort_unstable();
        sorted.dedup();
        let canonical = sorted.join(",").into();
        Ok(Self { text, canonical })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The clauses in the order in which they are written, repeated ones included.
    pub fn iter(&self) -> impl Iterator<Item = Specifier> {
        let pieces = self.text.split(',').map(strip);
        pieces.filter_map(|piece| Specifier::parse(self.text.part(piece)).ok())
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

    /// The clauses, borrowed from the text. Only the empty pieces between commas fail to parse.
    pub(super) fn clauses(&self) -> impl Iterator<Item = Clause<'_>> {
        let pieces = self.text.split(',');
        pieces.filter_map(|piece| Clause::parse(strip(piece)).ok())
    }
}

impl IntoIterator for &Specifiers {
    type Item = Specifier;
    type IntoIter = std::vec::IntoIter<Specifier>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from_iter(self.iter()).into_iter()
    }
}

/// One version clause, such as `>=3.8` or `!=3.9.*`. It displays and is serialized as it was
/// written, and equality is by meaning.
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
        clause.write_canonical(&mut canonical);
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

    /// The operator.
    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// The version after the operator, without any `.*`, or `None` if `===` is followed by text
    /// that is not a version.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// The text after the operator, as written.
    pub fn version_text(&self) -> &str {
        strip(&self.text[self.operator.as_str().len()..])
    }

    /// Whether the version ends in `.*`, and so stands for all that start with it.
    pub fn is_wildcard(&self) -> bool {
        self.is_wildcard
    }

    /// Whether the clause admits a version. Pre-releases are admitted like any other.
    pub fn contains(&self, version: &Version) -> bool {
        Clause::parse(&self.text).is_ok_and(|clause| clause.admits(version.parts()))
    }
}

/// The operator of a [`Specifier`]. It displays and is serialized as its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Operator {
    /// `===`, which compares text.
    Arbitrary,
    /// `==`
    Equal,
    /// `~=`
    Compatible,
    /// `!=`
    NotEqual,
    /// `<=`
    LessOrEqual,
    /// `>=`
    GreaterOrEqual,
    /// `<`
    Less,
    /// `>`
    Greater,
}

serde_as_text!(Operator);

impl Operator {
    /// Longer signs come before their prefixes.
    const ALL: [Self; 8] = [
        Self::Arbitrary,
        Self::Equal,
        Self::Compatible,
        Self::NotEqual,
        Self::LessOrEqual,
        Self::GreaterOrEqual,
        Self::Less,
        Self::Greater,
    ];

    /// The sign, such as `>=`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Self::Arbitrary => "===",
            Self::Equal => "==",
            Self::Compatible => "~=",
            Self::NotEqual => "!=",
            Self::LessOrEqual => "<=",
            Self::GreaterOrEqual => ">=",
            Self::Less => "<",
            Self::Greater => ">",
        }
    }

    /// Takes the operator that comes next.
    pub(super) fn take(scanner: &mut Scanner<'_>) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|operator| scanner.eat(operator.as_str()))
    }

    pub(super) fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl FromStr for Operator {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::ALL
            .into_iter()
            .find(|operator| operator.as_str() == text)
            .ok_or_else(|| ParseError::new("operator", text, "expected an operator such as `>=`"))
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

const WILDCARD: &str = ".*";

/// One version clause on borrowed text, which is what decides whether a version is admitted.
pub(super) struct Clause<'a> {
    pub operator: Operator,
    /// The text after the operator.
    pub operand: &'a str,
    bound: Bound<'a>,
}

/// What a candidate is compared with.
enum Bound<'a> {
    /// The operand of `===`, which need not be a version.
    Text,
    /// The `1.2` of `==1.2.*`.
    Prefix(VersionParts<&'a str>),
    Version(VersionParts<&'a str>),
}

impl<'a> Clause<'a> {
    /// Parses text that has no white space around it. The error says what is wrong with it.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let mut scanner = Scanner::new(text);
        let Some(operator) = Operator::take(&mut scanner) else {
            return Err(scanner.expected("an operator such as `>=`"));
        };
        let operand = strip(scanner.rest());
        let Some(bound) = Bound::parse(operator, operand) else {
            return Err(format!(
                "{} is not a single PEP 440 version",
                quote(operand)
            ));
        };
        if let Some(reason) = bound.why_not_allowed(operator) {
            return Err(reason.to_owned());
        }
        Ok(Self {
            operator,
            operand,
            bound,
        })
    }

    pub fn is_wildcard(&self) -> bool {
        matches!(self.bound, Bound::Prefix(_))
    }

    /// Whether the clause names exactly one version.
    pub fn is_pin(&self) -> bool {
        matches!(self.operator, Operator::Equal | Operator::Arbitrary) && !self.is_wildcard()
    }

    /// Appends the canonical form, which equal clauses share.
    pub fn write_canonical(&self, out: &mut String) {
        out.push_str(self.operator.as_str());
        match self.bound {
            Bound::Text => out.push_str(&self.operand.to_lowercase()),
            Bound::Prefix(prefix) => {
                prefix.write_normalized(out);
                out.push_str(WILDCARD);
            }
            // `~=1.0` and `~=1.0.0` admit different versions.
            Bound::Version(version) if self.operator == Operator::Compatible => {
                version.write_normalized(out)
            }
            Bound::Version(version) => version.without_trailing_zeros().write_normalized(out),
        }
    }

    pub fn admits(&self, candidate: VersionParts<&str>) -> bool {
        match self.bound {
            Bound::Text => self.operand.eq_ignore_ascii_case(&candidate.normalized()),
            Bound::Prefix(prefix) if self.operator == Operator::Equal => {
                candidate.starts_with(&prefix)
            }
            Bound::Prefix(prefix) => !candidate.starts_with(&prefix),
            Bound::Version(bound) => compare(candidate, self.operator, bound),
        }
    }

    /// Like [`admits`](Self::admits), for text that may not be a version. Only `===` admits such
    /// text.
    pub fn admits_text(&self, candidate: &str) -> bool {
        if self.operator == Operator::Arbitrary {
            return candidate.to_lowercase() == self.operand.to_lowercase();
        }
        parse_version(strip(candidate)).is_some_and(|version| self.admits(version))
    }
}

impl<'a> Bound<'a> {
    fn parse(operator: Operator, operand: &'a str) -> Option<Self> {
        if operator == Operator::Arbitrary {
            let ends_operand = |c: char| is_space(c) || matches!(c, ';' | ')');
            let is_valid = !operand.is_empty() && !operand.contains(ends_operand);
            return is_valid.then_some(Self::Text);
        }
        match operand.strip_suffix(WILDCARD) {
            Some(prefix) => parse_version(prefix).map(Self::Prefix),
            None => parse_version(operand).map(Self::Version),
        }
    }

    /// The reason why PEP 440 does not allow this bound after the operator, if there is one.
    fn why_not_allowed(&self, operator: Operator) -> Option<&'static str> {
        match self {
            Self::Prefix(_) if !operator.is_equality() => {
                Some("`.*` can be used only with `==` and `!=`")
            }
            Self::Prefix(prefix)
                if prefix.is_prerelease() || prefix.post.is_some() || prefix.local.is_some() =>
            {
                Some("`.*` can only follow release numbers")
            }
            Self::Version(version) if version.local.is_some() && !operator.is_equality() => {
                Some("a `+local` part can be used only with `==` and `!=`")
            }
            Self::Version(version)
                if operator == Operator::Compatible && !version.release.contains('.') =>
            {
                Some("`~=` needs two release numbers")
            }
            _ => None,
        }
    }
}

fn compare<'a>(
    mut candidate: VersionParts<&'a str>,
    operator: Operator,
    bound: VersionParts<&'a str>,
) -> bool {
    if bound.local.is_none() {
        candidate.local = None;
    }
    match operator {
        Operator::Equal | Operator::Arbitrary => candidate == bound,
        Operator::NotEqual => candidate != bound,
        Operator::LessOrEqual => candidate <= bound,
        Operator::GreaterOrEqual => candidate >= bound,
        Operator::Less => is_less(candidate, bound),
        Operator::Greater => is_greater(candidate, bound),
        Operator::Compatible => {
            candidate >= bound && candidate.starts_with(&without_last_number(bound))
        }
    }
}

/// `<1.0` leaves out the pre-releases of 1.0.
fn is_less<'a>(candidate: VersionParts<&'a str>, mut bound: VersionParts<&'a str>) -> bool {
    if !bound.is_prerelease() {
        bound.dev = Some("0");
    }
    candidate < bound
}

/// `>1.0` leaves out the post-releases of 1.0.
fn is_greater<'a>(mut candidate: VersionParts<&'a str>, bound: VersionParts<&'a str>) -> bool {
    if bound.post.is_none() && bound.dev.is_none() && candidate.post.is_some() {
        candidate.post = None;
        candidate.dev = None;
    }
    candidate > bound
}

/// Gives the `1.4` of `~=1.4.2`, with which a compatible version must start.
fn without_last_number(mut bound: VersionParts<&str>) -> VersionParts<&str> {
    if let Some((head, _)) = bound.release.rsplit_once('.') {
        bound.release = head;
    }
    bound
}

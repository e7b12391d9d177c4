//! The operators that compare versions.

use crate::error::ParseError;
use crate::format::syntax::scanner::Scanner;
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

/// The operator of a [`Specifier`](crate::format::Specifier). It displays and is serialized as its sign.
///
/// ```
/// use truewheel::format::Operator;
///
/// assert_eq!("~=".parse(), Ok(Operator::Compatible));
/// assert_eq!(Operator::GreaterOrEqual.to_string(), ">=");
/// ```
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

    /// Its sign, such as `>=`.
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

    /// Whether it is `==` or `!=`.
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
            .ok_or_else(|| ParseError::new("operator", text, "expected one such as `>=`"))
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

//! The names of projects and of extras.

use crate::error::ParseError;
use crate::format::syntax::value::{check_size, compared_by_meaning};
use crate::limits::Limits;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::str::FromStr;

const SEPARATORS: [char; 3] = ['-', '_', '.'];

/// The name of a project or of an extra. Names are equal when their normalized forms are.
///
/// A name is serialized as it was written. A faulty wheel may give a name that is not valid, so
/// deserializing takes any text without a `/`. Use [`str::parse`] to validate a name.
#[derive(Clone)]
pub struct PackageName {
    /// The name as written, and then its normalized form if that differs.
    spellings: Box<str>,
    written_length: usize,
}

compared_by_meaning!(PackageName, normalized());

impl PackageName {
    /// Like [`str::parse`], but first checks the name against the limit on the size of a value.
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        text.parse()
    }

    /// Takes any text as a name, for places where Python does.
    pub(crate) fn unchecked(text: &str) -> Self {
        let spellings = match normalize(text) {
            Cow::Borrowed(_) => text.into(),
            Cow::Owned(normalized) => [text, &normalized].concat().into(),
        };
        Self {
            spellings,
            written_length: text.len(),
        }
    }

    /// The valid name that a text starts with, such as that of a requirement.
    pub(crate) fn at_start_of(text: &str) -> Option<Self> {
        text.split(|c| !Self::allows(c)).next()?.parse().ok()
    }

    /// Whether a valid name may have this character.
    pub(crate) fn allows(character: char) -> bool {
        character.is_ascii_alphanumeric() || SEPARATORS.contains(&character)
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.spellings[..self.written_length]
    }

    /// The name in lower case, with each run of `-`, `_` and `.` as one `-`.
    pub fn normalized(&self) -> &str {
        match &self.spellings[self.written_length..] {
            "" => &self.spellings,
            normalized => normalized,
        }
    }
}

/// The normalized form of any text.
pub(super) fn normalize(text: &str) -> Cow<'_, str> {
    let is_normal = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
    if text.bytes().all(is_normal) && !text.contains("--") {
        return Cow::Borrowed(text);
    }
    let mut normalized = String::with_capacity(text.len());
    for character in text.chars() {
        if !SEPARATORS.contains(&character) {
            normalized.extend(character.to_lowercase());
        } else if !normalized.ends_with('-') {
            normalized.push('-');
        }
    }
    Cow::Owned(normalized)
}

impl FromStr for PackageName {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let alphanumeric = |character: char| character.is_ascii_alphanumeric();
        if text.starts_with(alphanumeric)
            && text.ends_with(alphanumeric)
            && text.chars().all(Self::allows)
        {
            return Ok(Self::unchecked(text));
        }
        let reason =
            "use ASCII letters and digits, with only `-`, `_` or `.` between them and no spaces";
        Err(ParseError::new("name", text, reason))
    }
}

impl Ord for PackageName {
    fn cmp(&self, other: &Self) -> Ordering {
        self.normalized().cmp(other.normalized())
    }
}

impl PartialOrd for PackageName {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for PackageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PackageName").field(&self.as_str()).finish()
    }
}

impl Serialize for PackageName {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for PackageName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        if text.contains('/') {
            let error = ParseError::new("name", &text, "it has a `/`");
            return Err(serde::de::Error::custom(error));
        }
        Ok(Self::unchecked(&text))
    }
}

//! Patterns for the paths in a wheel.

use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

/// A pattern for paths in a wheel. `*` matches any text, `/` included; `?` one character; `[a-z]`
/// one of a set.
///
/// ```
/// let glob: truewheel::report::Glob = "demo/*.so".parse()?;
/// assert!(glob.matches("demo/native/fast.so"));
/// assert!(!glob.matches("demo/core.py"));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Glob(glob::Pattern);

impl Glob {
    /// Whether the pattern matches the whole path, or is that path to the letter.
    pub fn matches(&self, path: &str) -> bool {
        self.0.as_str() == path || self.0.matches(path)
    }
}

impl FromStr for Glob {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        match glob::Pattern::new(text) {
            Ok(pattern) => Ok(Self(pattern)),
            Err(error) => Err(ParseError::new("pattern", text, error.msg)),
        }
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_str())
    }
}

serde_as_text!(Glob);

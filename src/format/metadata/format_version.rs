//! The versions of the formats of METADATA and WHEEL.

use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use std::fmt;
use std::str::FromStr;

/// The version of a file format, as in `Metadata-Version: 2.4` and `Wheel-Version: 1.0`. It is
/// serialized as such text.
///
/// ```
/// use truewheel::format::FormatVersion;
///
/// assert!("2.4".parse::<FormatVersion>()? < FormatVersion::new(2, 10));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FormatVersion {
    major: u32,
    minor: u32,
}

serde_as_text!(FormatVersion);

impl FormatVersion {
    /// A version to compare with.
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The number before the dot.
    pub const fn major(self) -> u32 {
        self.major
    }

    /// The number after the dot.
    pub const fn minor(self) -> u32 {
        self.minor
    }
}

impl FromStr for FormatVersion {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        // Rust would read a number with a sign.
        if !text.contains('+')
            && let Some((major, minor)) = text.trim().split_once('.')
            && let (Ok(major), Ok(minor)) = (major.parse(), minor.parse())
        {
            return Ok(Self { major, minor });
        }
        let reason = "expected two numbers with a dot between";
        Err(ParseError::new("format version", text, reason))
    }
}

impl fmt::Display for FormatVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

//! The versions and builds of CPython that wheels are chosen for.

use crate::error::ParseError;
use crate::format::{NEWEST_MINOR, Specifiers, SupportedTags, Version};
use std::fmt;
use std::str::FromStr;

/// A wheel that only an older Python takes is not what a user who names no Python installs.
const OLDEST_CURRENT_MINOR: u8 = 8;
const FIRST_FREE_THREADED_MINOR: u8 = 13;
/// The first patch release of a Python, and one that stands for its last.
const TRIED_MICROS: [u8; 2] = [0, 99];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CPython {
    pub major: u8,
    pub minor: u8,
    pub is_free_threaded: bool,
}

impl CPython {
    /// The standard build of Python 3 with this minor version.
    pub fn standard(minor: u8) -> Self {
        Self {
            major: 3,
            minor,
            is_free_threaded: false,
        }
    }

    /// The released versions that are still in use, the newest first.
    pub fn current() -> impl Iterator<Item = Self> {
        (OLDEST_CURRENT_MINOR..=NEWEST_MINOR)
            .rev()
            .map(Self::standard)
    }

    /// The ABI tag of a free-threaded build, which cannot be told from the version.
    pub fn free_threaded_abi(self) -> Option<String> {
        let Self { major, minor, .. } = self;
        self.is_free_threaded.then(|| format!("cp{major}{minor}t"))
    }

    pub fn supported_tags(self, platforms: &[String]) -> SupportedTags {
        let tags = match self.free_threaded_abi() {
            Some(abi) => SupportedTags::cpython_with_abi(self.major, self.minor, &abi, platforms),
            None => SupportedTags::cpython(self.major, self.minor, platforms),
        };
        // The platforms are parts of valid tags, so this does not fail.
        tags.unwrap_or_default()
    }

    /// Whether a Requires-Python admits its first or its latest patch release.
    pub fn meets(self, required: &Specifiers) -> bool {
        TRIED_MICROS.iter().any(|micro| {
            let version = format!("{self}.{micro}").parse::<Version>();
            version.is_ok_and(|version| required.contains(&version))
        })
    }
}

impl FromStr for CPython {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let invalid = |reason| ParseError::new("version of Python", text, reason);
        let without_suffix = text.trim_end().strip_suffix(['t', 'T']);
        let version = without_suffix.unwrap_or(text).parse::<Version>();
        let release = version.map(|version| version.release());
        let Ok([major @ (2 | 3), minor @ 0..100, ..]) = release.as_deref() else {
            return Err(invalid("expected one such as `3.12` or `3.14t`"));
        };
        let python = Self {
            major: *major as u8,
            minor: *minor as u8,
            is_free_threaded: without_suffix.is_some(),
        };
        if python.is_free_threaded && (python.major, python.minor) < (3, FIRST_FREE_THREADED_MINOR)
        {
            return Err(invalid("free-threaded builds start with `3.13t`"));
        }
        Ok(python)
    }
}

/// The version alone, such as `3.14`.
impl fmt::Display for CPython {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

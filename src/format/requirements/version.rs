//! PEP 440 versions.

use super::version_parts::{Number, PreReleaseKind, VersionParts, parse_version};
use crate::error::ParseError;
use crate::format::syntax::lines::strip;
use crate::format::syntax::value::{
    check_size, compared_by_meaning, parsed_under_limits, range_in,
};
use crate::limits::Limits;
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;

/// A PEP 440 version. It displays and is serialized as it was written.
///
/// Equality and order are by meaning, and numbers may have any length. The methods that give a
/// number give [`u64::MAX`] for a larger one.
///
/// ```
/// use truewheel::Version;
///
/// let version: Version = "v1.20-RC.1+CPU".parse()?;
/// assert_eq!(version.normalized(), "1.20rc1+cpu");
/// assert_eq!(version.release(), [1, 20]);
/// assert!(version < "1.20".parse()?);
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone)]
pub struct Version {
    text: Box<str>,
    ranges: VersionParts<Range<usize>>,
    /// The release as numbers, which decide most comparisons without a look at the text.
    short_release: Option<[u16; 4]>,
}

compared_by_meaning!(Version, parts());
parsed_under_limits!(Version);

impl Version {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        Self::parse_exact(strip(text))
            .ok_or_else(|| ParseError::new("version", text, "it does not follow PEP 440"))
    }

    /// Parses text that has no white space around it.
    pub(super) fn parse_exact(text: &str) -> Option<Self> {
        let parts = parse_version(text)?;
        Some(Self {
            text: text.into(),
            ranges: parts.map(|part| range_in(text, part)),
            short_release: parts.short_release(),
        })
    }

    pub(super) fn parts(&self) -> VersionParts<&str> {
        self.ranges.map(|range| &self.text[range.clone()])
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The normal form, in which trailing zeros stay.
    pub fn normalized(&self) -> String {
        self.parts().normalized()
    }

    /// The normal form without trailing zeros, which is the same for all equal versions.
    pub(crate) fn canonical(&self) -> String {
        self.parts().without_trailing_zeros().normalized()
    }

    /// The number before `!`, or 0.
    pub fn epoch(&self) -> u64 {
        saturated(self.parts().epoch)
    }

    /// The numbers with dots between them, trailing zeros included. There is at least one.
    pub fn release(&self) -> Vec<u64> {
        let numbers = self.parts().release_numbers();
        numbers.map(Number::saturated).collect()
    }

    /// The first release number.
    pub fn major(&self) -> u64 {
        self.release_number(0)
    }

    /// The second release number, or 0.
    pub fn minor(&self) -> u64 {
        self.release_number(1)
    }

    /// The third release number, or 0.
    pub fn micro(&self) -> u64 {
        self.release_number(2)
    }

    fn release_number(&self, index: usize) -> u64 {
        let number = self.parts().release_numbers().nth(index);
        number.map_or(0, Number::saturated)
    }

    /// The pre-release part: alpha, beta or release candidate, with its number.
    pub fn pre(&self) -> Option<PreRelease> {
        let pre = self.parts().pre?;
        Some(PreRelease {
            kind: pre.kind,
            number: saturated(pre.number),
        })
    }

    /// The number after `.post`.
    pub fn post(&self) -> Option<u64> {
        self.parts().post.map(saturated)
    }

    /// The number after `.dev`.
    pub fn dev(&self) -> Option<u64> {
        self.parts().dev.map(saturated)
    }

    /// The text after `+`, in its normal form.
    pub fn local(&self) -> Option<String> {
        self.parts().normalized_local()
    }

    /// Whether this is an alpha, a beta, a release candidate or a development release.
    pub fn is_prerelease(&self) -> bool {
        self.ranges.is_prerelease()
    }

    /// Whether the version has a `.post` part.
    pub fn is_postrelease(&self) -> bool {
        self.ranges.post.is_some()
    }

    /// Whether the version has a `.dev` part.
    pub fn is_devrelease(&self) -> bool {
        self.ranges.dev.is_some()
    }

    /// Whether the version has a `+local` part.
    pub fn is_local(&self) -> bool {
        self.ranges.local.is_some()
    }

    /// The version without its `+local` part.
    #[must_use]
    pub fn public(&self) -> Self {
        let end = self.text.find('+').unwrap_or(self.text.len());
        Self {
            text: self.text[..end].into(),
            short_release: self.short_release,
            ranges: VersionParts {
                local: None,
                ..self.ranges.clone()
            },
        }
    }

    /// The epoch and the release alone.
    #[must_use]
    pub fn base(&self) -> Self {
        Self {
            text: self.text[..self.ranges.release.end].into(),
            short_release: self.short_release,
            ranges: VersionParts {
                pre: None,
                post: None,
                dev: None,
                local: None,
                ..self.ranges.clone()
            },
        }
    }
}

fn saturated(digits: &str) -> u64 {
    Number::new(digits).saturated()
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Some(ours), Some(theirs)) = (self.short_release, other.short_release)
            && ours != theirs
        {
            return ours.cmp(&theirs);
        }
        self.parts().cmp(&other.parts())
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Debug for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Version").field(&self.text).finish()
    }
}

/// The pre-release part of a [`Version`]. It is serialized as its `kind` and `number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PreRelease {
    kind: PreReleaseKind,
    number: u64,
}

impl PreRelease {
    /// Alpha, beta or release candidate.
    pub fn kind(self) -> PreReleaseKind {
        self.kind
    }

    /// The number after the kind, or 0.
    pub fn number(self) -> u64 {
        self.number
    }
}

impl fmt::Display for PreRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.kind, self.number)
    }
}

//! The words for what happened to a package, and for how far its review got.

use serde::{Deserialize, Serialize};
use std::fmt;

/// What an upgrade does to one package.
///
/// ```
/// assert_eq!(serde_json::to_string(&truewheel::review::PackageChange::Rebuilt)?, r#""rebuilt""#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PackageChange {
    /// It has a later version.
    Upgraded,
    /// It has an earlier version.
    Downgraded,
    /// It has other files, under the same version or where a side pins none.
    Rebuilt,
    /// It is new.
    Added,
    /// It is gone.
    Removed,
    /// Its files are the same.
    Unchanged,
}

impl fmt::Display for PackageChange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Upgraded => "upgraded",
            Self::Downgraded => "downgraded",
            Self::Rebuilt => "rebuilt",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Unchanged => "unchanged",
        })
    }
}

/// How far the review of one package got.
///
/// ```
/// assert_eq!(serde_json::to_string(&truewheel::review::PackageOutcome::Skipped)?, r#""skipped""#);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PackageOutcome {
    /// Its wheels were compared, or are the same.
    Compared,
    /// A side has no wheel to compare.
    Skipped,
    /// A wheel could not be had or read, or is not the one in its lock.
    Incomplete,
}

//! The verdict on a target, and what kind of target it is.

use serde::{Deserialize, Serialize};
use std::fmt;

/// The verdict on one target. The worse outcome is the greater.
///
/// ```
/// use truewheel::Outcome;
///
/// assert_eq!(Outcome::Failed.max(Outcome::Incomplete), Outcome::Incomplete);
/// assert_eq!(Outcome::Passed.to_string(), "passed");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Everything was checked, and nothing fails.
    Passed,
    /// There is an error, or a warning in a strict check.
    Failed,
    /// Something could not be checked.
    Incomplete,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Incomplete => "incomplete",
        })
    }
}

/// What a [`Report`](crate::Report) is about.
///
/// ```
/// let report = truewheel::verify("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// assert_eq!(report.kind(), truewheel::report::TargetKind::Wheel);
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TargetKind {
    /// A wheel file, wherever its bytes came from.
    Wheel,
    /// A folder that holds an unpacked wheel.
    UnpackedWheel,
    /// A METADATA file without its wheel.
    Metadata,
    /// One installed distribution.
    Distribution,
    /// The files in a site-packages folder that belong to no distribution.
    Environment,
    /// A path that could not be opened or searched.
    Unknown,
    /// A source distribution.
    Sdist,
}

impl TargetKind {
    /// Whether the report comes from an audit.
    pub(crate) fn is_installed(self) -> bool {
        matches!(self, Self::Distribution | Self::Environment)
    }
}

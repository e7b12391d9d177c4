//! A file that RECORD does not vouch for, and that must be accepted.

use serde::{Deserialize, Serialize};
use std::fmt;

/// A file that RECORD does not vouch for.
///
/// ```
/// use truewheel::repair::DiscrepancyKind;
/// use truewheel::{Repairer, Wheel};
///
/// let wheel = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let repair = Repairer::new().dry_run(true).repair(&wheel, "repaired")?;
/// let change = &repair.changes()[0];
/// assert_eq!(change.path(), "demo/core.py");
/// assert_eq!(change.kind(), DiscrepancyKind::Changed);
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Discrepancy {
    pub(super) path: String,
    pub(super) kind: DiscrepancyKind,
    pub(super) accepted: bool,
}

/// Why RECORD does not vouch for a file.
///
/// ```
/// assert_eq!(truewheel::repair::DiscrepancyKind::Unhashed.to_string(), "unhashed");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DiscrepancyKind {
    /// It has another digest than a row gives.
    Changed,
    /// It has no row.
    Added,
    /// It has a row, and is not in the wheel.
    Missing,
    /// Its row has no digest that can be checked.
    Unhashed,
}

impl Discrepancy {
    pub(super) fn new(path: &str, kind: DiscrepancyKind) -> Self {
        Self {
            path: path.to_owned(),
            kind,
            accepted: false,
        }
    }

    /// The file's path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// What is the matter with it.
    pub fn kind(&self) -> DiscrepancyKind {
        self.kind
    }

    /// Whether it is accepted.
    pub fn is_accepted(&self) -> bool {
        self.accepted
    }
}

impl fmt::Display for DiscrepancyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Changed => "changed",
            Self::Added => "added",
            Self::Missing => "missing",
            Self::Unhashed => "unhashed",
        })
    }
}

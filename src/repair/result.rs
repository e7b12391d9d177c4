use crate::digest::Hash;
use crate::report::Finding;
use std::fmt;
use std::path::{Path, PathBuf};

/// What a repair did, or why it did nothing.
#[derive(Clone, Debug)]
#[must_use = "a refusal is not an `Err`"]
pub struct Repair {
    pub(super) target: PathBuf,
    pub(super) changes: Vec<Discrepancy>,
    pub(super) mended: Vec<Finding>,
    pub(super) obstacles: Vec<Finding>,
    pub(super) old_hash: Hash,
    pub(super) written: Option<(PathBuf, Hash)>,
}

impl Repair {
    /// The wheel's path or name.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Whether there is an obstacle, or a change that is not accepted. Nothing was written then.
    pub fn is_refused(&self) -> bool {
        !self.obstacles.is_empty() || self.changes.iter().any(|change| !change.accepted)
    }

    /// Whether RECORD was right already. The output is then a copy of the input.
    pub fn is_needless(&self) -> bool {
        self.changes.is_empty() && self.mended.is_empty() && self.obstacles.is_empty()
    }

    /// The files that RECORD does not vouch for, by path.
    pub fn changes(&self) -> &[Discrepancy] {
        &self.changes
    }

    /// The faults that are mended unasked.
    pub fn mended(&self) -> &[Finding] {
        &self.mended
    }

    /// The errors that a new RECORD cannot mend.
    pub fn obstacles(&self) -> &[Finding] {
        &self.obstacles
    }

    /// The new wheel, if one was written.
    pub fn output(&self) -> Option<&Path> {
        self.written.as_ref().map(|(path, _)| path.as_path())
    }

    /// The SHA-256 of the input.
    pub fn old_hash(&self) -> Hash {
        self.old_hash
    }

    /// The SHA-256 of the new wheel, if one was written.
    pub fn new_hash(&self) -> Option<Hash> {
        self.written.as_ref().map(|(_, hash)| *hash)
    }
}

/// A file that RECORD does not vouch for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Discrepancy {
    pub(super) path: String,
    pub(super) kind: DiscrepancyKind,
    pub(super) accepted: bool,
}

/// Why RECORD does not vouch for a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

//! The result of a comparison.

use super::{
    Alert, EntryPointDelta, FieldDelta, FileDelta, MetadataDelta, RepeatedEdit, RequirementDelta,
    fold,
};
use crate::report::Report;
use std::fmt;

/// How the new version stands to the old one under PEP 440.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// It is later.
    Upgrade,
    /// It is earlier.
    Downgrade,
    /// It is equal.
    Same,
}

/// What happened to a file, a requirement or an entry point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Change {
    /// Only the new side has it.
    Added,
    /// Only the old side has it.
    Removed,
    /// Both have it, and it differs.
    Modified,
    /// A file has the same bytes at a new path.
    Renamed,
}

impl Change {
    pub(super) fn between<T>(old: Option<T>, new: Option<T>) -> Self {
        match (old, new) {
            (None, _) => Self::Added,
            (_, None) => Self::Removed,
            _ => Self::Modified,
        }
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Upgrade => "upgrade",
            Self::Downgrade => "downgrade",
            Self::Same => "same",
        })
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Modified => "modified",
            Self::Renamed => "renamed",
        })
    }
}

/// Everything that differs between two wheels.
#[derive(Clone, Debug)]
pub struct Delta {
    pub(super) old: Report,
    pub(super) new: Report,
    pub(super) direction: Option<Direction>,
    pub(super) alerts: Vec<Alert>,
    pub(super) metadata: MetadataDelta,
    pub(super) entry_points: Vec<EntryPointDelta>,
    pub(super) files: Vec<FileDelta>,
    pub(super) repeated_edits: Vec<RepeatedEdit>,
    pub(crate) tags: [String; 2],
    /// Unchanged files in a versioned folder, which only a patch has to mention.
    pub(crate) moved: Vec<FileDelta>,
    pub(crate) folded_view: bool,
}

impl Delta {
    /// The old wheel's verification, with its name, version and metadata.
    pub fn old_report(&self) -> &Report {
        &self.old
    }

    /// The new wheel's verification.
    pub fn new_report(&self) -> &Report {
        &self.new
    }

    /// The direction, or `None` if a side has no valid version anywhere.
    pub fn direction(&self) -> Option<Direction> {
        self.direction
    }

    /// Whether no file differs. All metadata is in files, so none of that differs either.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.moved.is_empty()
    }

    /// What deserves a look first.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// The fields of METADATA and WHEEL whose meaning changed, but for Requires-Dist.
    pub fn fields(&self) -> &[FieldDelta] {
        self.metadata.fields()
    }

    /// The requirements whose meaning changed, by name.
    pub fn requirements(&self) -> &[RequirementDelta] {
        self.metadata.requirements()
    }

    /// The entry points that changed, by group and name.
    pub fn entry_points(&self) -> &[EntryPointDelta] {
        &self.entry_points
    }

    /// The files that changed, by path. Those in `.dist-info` and `.data` are paired by their role.
    pub fn files(&self) -> &[FileDelta] {
        &self.files
    }

    /// The edits that were folded, the most frequent first.
    pub fn repeated_edits(&self) -> &[RepeatedEdit] {
        &self.repeated_edits
    }

    /// Added plus removed lines in modified text files outside dist-info.
    pub fn changed_lines(&self) -> u64 {
        fold::changed_lines(&self.files)
    }

    /// How many of [`changed_lines`](Self::changed_lines) the repeated edits wholly explain.
    pub fn folded_lines(&self) -> u64 {
        self.files.iter().map(FileDelta::folded_lines).sum()
    }
}

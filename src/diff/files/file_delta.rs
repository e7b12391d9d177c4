//! A file that differs, and its JSON.

use super::state::{FileState, NamedFile};
use crate::diff::change::Change;
use crate::diff::location::Location;
use crate::diff::text::Hunk;
use crate::digest::Hash;
use crate::format::layout::{DIST_INFO, split_top};
use crate::limits::Limit;
use crate::sides::Side;
use serde::{Deserialize, Serialize, Serializer};

/// How the content of a file was compared.
///
/// ```
/// use truewheel::diff::Comparison;
/// use truewheel::{Differ, Limit, Limits, Verifier, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let verifier = Verifier::new().limits(Limits::new().with(Limit::TextLines, 1));
/// let delta = Differ::new().verifier(verifier).diff(&old, &new)?;
/// assert_eq!(delta.files()[0].comparison(), Comparison::TooLarge);
/// assert_eq!(delta.files()[0].limit(), Some(Limit::TextLines));
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Comparison {
    /// Line by line.
    Text,
    /// By digest, since a side has a NUL in its first 8,000 bytes.
    Binary,
    /// By digest, since it is past the limit that [`FileDelta::limit`] gives.
    TooLarge,
    /// Not at all, since a side is corrupt or unsupported.
    Unreadable,
    /// By what two RECORD files claim.
    Recorded,
}

/// A file that differs.
///
/// ```
/// use truewheel::Wheel;
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let delta = truewheel::diff(&old, &new)?;
/// let file = &delta.files()[0];
/// assert_eq!((file.path(), file.insertions(), file.deletions()), ("demo/core.py", 1, 1));
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileDelta {
    change: Change,
    path: String,
    old_path: Option<String>,
    pub(super) old: Option<FileState>,
    pub(super) new: Option<FileState>,
    pub(super) comparison: Comparison,
    limit: Option<Limit>,
    pub(super) lines: ChangedLines,
    /// `None` if no line is folded.
    pub(in crate::diff) folding: Option<Folding>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct ChangedLines {
    pub insertions: u64,
    pub deletions: u64,
    /// Empty also if they are not kept.
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::diff) struct Folding {
    pub insertions: u64,
    pub deletions: u64,
    pub remaining_hunks: Vec<Hunk>,
}

impl FileDelta {
    fn new(change: Change, path: &str) -> Self {
        Self {
            change,
            path: path.to_owned(),
            old_path: None,
            old: None,
            new: None,
            comparison: Comparison::Recorded,
            limit: None,
            lines: ChangedLines::default(),
            folding: None,
        }
    }

    pub(super) fn added(file: &NamedFile<'_>) -> Self {
        let mut delta = Self::new(Change::Added, file.path);
        delta.new = Some(file.state);
        delta
    }

    pub(super) fn removed(file: &NamedFile<'_>) -> Self {
        let mut delta = Self::new(Change::Removed, file.path);
        delta.old = Some(file.state);
        delta
    }

    pub(super) fn paired(change: Change, old: &NamedFile<'_>, new: &NamedFile<'_>) -> Self {
        let mut delta = Self::new(change, new.path);
        delta.old = Some(old.state);
        delta.new = Some(new.state);
        if old.path != new.path {
            delta.old_path = Some(old.path.to_owned());
        }
        delta
    }

    pub(super) fn set_past_limit(&mut self, limit: Limit) {
        self.comparison = Comparison::TooLarge;
        self.limit = Some(limit);
    }

    pub(crate) fn drop_hunks(&mut self) {
        self.lines.hunks = Vec::new();
    }

    /// What happened to it. With the same content it is [`Change::Modified`] if it gained or lost
    /// its executable bit, became a link, or stopped being one.
    pub fn change(&self) -> Change {
        self.change
    }

    /// Its path in the new wheel, or in the old one if it was removed.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its old path, if that differs: it was renamed, or is in a versioned folder.
    pub fn old_path(&self) -> Option<&str> {
        self.old_path.as_deref()
    }

    /// The old file, unless it was added.
    pub fn old_file(&self) -> Option<&FileState> {
        self.old.as_ref()
    }

    /// The new file, unless it was removed.
    pub fn new_file(&self) -> Option<&FileState> {
        self.new.as_ref()
    }

    /// How the content was compared.
    pub fn comparison(&self) -> Comparison {
        self.comparison
    }

    /// For [`Comparison::TooLarge`], the limit that it is past: [`Limit::TextSize`],
    /// [`Limit::TextLines`] or [`Limit::DiffSize`].
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// The hunks that `git diff` gives for this pair of files, unless
    /// [`Differ::hunks`](crate::Differ::hunks) is off.
    pub fn hunks(&self) -> &[Hunk] {
        &self.lines.hunks
    }

    /// The hunks without the lines that repeated edits wholly explain. They are for reading: they
    /// cannot be applied, and their old ranges leave out folded lines at their ends.
    pub fn remaining_hunks(&self) -> &[Hunk] {
        match &self.folding {
            Some(folding) => &folding.remaining_hunks,
            None => self.hunks(),
        }
    }

    /// The number of added lines.
    pub fn insertions(&self) -> u64 {
        self.lines.insertions
    }

    /// The number of removed lines.
    pub fn deletions(&self) -> u64 {
        self.lines.deletions
    }

    /// How many added and removed lines are folded.
    pub fn folded_lines(&self) -> u64 {
        match &self.folding {
            Some(folding) => folding.insertions + folding.deletions,
            None => 0,
        }
    }

    /// The number of added lines that are not folded.
    pub fn remaining_insertions(&self) -> u64 {
        self.insertions() - self.folding.as_ref().map_or(0, |it| it.insertions)
    }

    /// The number of removed lines that are not folded.
    pub fn remaining_deletions(&self) -> u64 {
        self.deletions() - self.folding.as_ref().map_or(0, |it| it.deletions)
    }

    pub(in crate::diff) fn location(&self) -> Location {
        let side = match self.change {
            Change::Removed => Side::Old,
            _ => Side::New,
        };
        Location::new(side, &self.path)
    }

    /// `None` if that side lacks it.
    pub(crate) fn path_on(&self, side: Side) -> Option<&str> {
        match side {
            Side::Old => self.old.and(self.old_path().or(Some(&self.path))),
            Side::New => self.new.and(Some(&self.path)),
        }
    }

    /// Whether it is the wheel's RECORD, whose hunks only repeat the list of files.
    pub fn is_record(&self) -> bool {
        self.in_dist_info() == Some("RECORD")
    }

    pub(crate) fn changed_lines(&self) -> u64 {
        self.insertions() + self.deletions()
    }

    /// Its path within dist-info, if it is there.
    pub(crate) fn in_dist_info(&self) -> Option<&str> {
        let (top, rest) = split_top(&self.path);
        top.ends_with(DIST_INFO).then_some(rest)
    }

    /// Whether repeated edits are looked for in it.
    pub(in crate::diff) fn is_foldable(&self) -> bool {
        self.change == Change::Modified && self.in_dist_info().is_none()
    }

    /// Whether a file became a link, or a link a file.
    pub(crate) fn changes_type(&self) -> bool {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => old.is_link() != new.is_link(),
            _ => false,
        }
    }

    /// Whether there is more to it than its path and executable bit.
    pub(crate) fn changes_content(&self) -> bool {
        let old_hash = self.old.and_then(|old| old.hash());
        let new_hash = self.new.and_then(|new| new.hash());
        old_hash != new_hash || self.changes_type()
    }
}

#[derive(Serialize)]
struct FileJson<'a> {
    path: &'a str,
    change: Change,
    old_path: Option<&'a str>,
    old_size: Option<u64>,
    new_size: Option<u64>,
    old_hash: Option<Hash>,
    new_hash: Option<Hash>,
    old_executable: Option<bool>,
    new_executable: Option<bool>,
    #[serde(skip_serializing_if = "is_false")]
    old_link: bool,
    #[serde(skip_serializing_if = "is_false")]
    new_link: bool,
    binary: bool,
    comparison: Comparison,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<Limit>,
    insertions: u64,
    deletions: u64,
    folded: u64,
}

fn is_false(value: &bool) -> bool {
    !value
}

impl Serialize for FileDelta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let old = self.old_file();
        let new = self.new_file();
        let json = FileJson {
            path: &self.path,
            change: self.change,
            old_path: self.old_path(),
            old_size: old.and_then(FileState::size),
            new_size: new.and_then(FileState::size),
            old_hash: old.and_then(FileState::hash),
            new_hash: new.and_then(FileState::hash),
            old_executable: old.map(FileState::is_executable),
            new_executable: new.map(FileState::is_executable),
            old_link: old.is_some_and(FileState::is_link),
            new_link: new.is_some_and(FileState::is_link),
            binary: self.comparison == Comparison::Binary,
            comparison: self.comparison,
            limit: self.limit,
            insertions: self.insertions(),
            deletions: self.deletions(),
            folded: self.folded_lines(),
        };
        json.serialize(serializer)
    }
}

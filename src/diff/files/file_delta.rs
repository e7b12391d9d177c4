//! A file that differs between two wheels, its old and new state, and its JSON.

use crate::diff::change::Change;
use crate::diff::location::Location;
use crate::diff::text::{BINARY_PROBE_BYTES, Hunk};
use crate::digest::{Algorithm, Hash};
use crate::examine::ExaminedFile;
use crate::format::RecordEntry;
use crate::format::layout::{DIST_INFO, split_top};
use crate::limits::Limit;
use crate::sides::Side;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

/// The magic numbers of ELF, Mach-O and WebAssembly. Java class files start with the same four bytes as universal
/// Mach-O, so a universal binary is recognized only if it has two architectures.
const MACHINE_CODE_MAGIC: [&[u8]; 5] = [
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe\0\0\0\x02",
    b"\0asm",
];
const PYTHON_SUFFIXES: [&str; 4] = [".pth", ".py", ".pyi", ".pyw"];

/// How the content of a file was compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Comparison {
    /// Line by line.
    Text,
    /// By digest, since a side has a NUL in its first 8,000 bytes.
    Binary,
    /// By digest, since the file is past the limit that [`FileDelta::limit`] gives.
    TooLarge,
    /// Not at all, since a side is corrupt or unsupported.
    Unreadable,
    /// By what two RECORD files claim.
    Recorded,
}

/// A file that differs.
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
    /// The changed lines that remain after folding, or `None` if no line is folded.
    pub(in crate::diff) remaining: Option<ChangedLines>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::diff) struct ChangedLines {
    pub insertions: u64,
    pub deletions: u64,
    /// The hunks, or an empty list if hunks are not kept.
    pub hunks: Vec<Hunk>,
}

impl FileDelta {
    /// Creates a delta without lines. At least one of `old` and `new` must be given.
    pub(super) fn new(change: Change, old: Option<&NamedFile>, new: Option<&NamedFile>) -> Self {
        let path = new.or(old).map_or("", |file| file.path);
        let old_path = old.map(|old| old.path).filter(|old_path| *old_path != path);
        Self {
            change,
            path: path.to_owned(),
            old_path: old_path.map(str::to_owned),
            old: old.map(|old| old.state),
            new: new.map(|new| new.state),
            comparison: Comparison::Recorded,
            limit: None,
            lines: ChangedLines::default(),
            remaining: None,
        }
    }

    fn remaining_lines(&self) -> &ChangedLines {
        self.remaining.as_ref().unwrap_or(&self.lines)
    }

    pub(super) fn set_past_limit(&mut self, limit: Limit) {
        self.comparison = Comparison::TooLarge;
        self.limit = Some(limit);
    }

    pub(crate) fn drop_hunks(&mut self) {
        self.lines.hunks = Vec::new();
    }

    /// What happened to the file. A file with the same content is [`Change::Modified`] if it gained or
    /// lost its executable bit, became a link, or stopped being one.
    pub fn change(&self) -> Change {
        self.change
    }

    /// The path in the new wheel, or in the old one if the file was removed.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The old path, if it differs: the file was renamed, is in a directory whose name has the version, or is a
    /// library whose name changes with each build.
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

    /// For [`Comparison::TooLarge`], the limit that the file is past: [`Limit::TextSize`],
    /// [`Limit::TextLines`] or [`Limit::DiffSize`].
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }

    /// The hunks that `git diff` gives for this pair of files, unless
    /// [`Differ::hunks`](crate::Differ::hunks) is off.
    pub fn hunks(&self) -> &[Hunk] {
        &self.lines.hunks
    }

    /// The hunks without the lines that only repeated edits changed. These hunks are only for display: they cannot be
    /// applied, and their old ranges leave out folded lines at their ends.
    pub fn remaining_hunks(&self) -> &[Hunk] {
        &self.remaining_lines().hunks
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
        self.changed_lines() - self.remaining_insertions() - self.remaining_deletions()
    }

    /// The number of added lines that are not folded.
    pub fn remaining_insertions(&self) -> u64 {
        self.remaining_lines().insertions
    }

    /// The number of removed lines that are not folded.
    pub fn remaining_deletions(&self) -> u64 {
        self.remaining_lines().deletions
    }

    pub(in crate::diff) fn location(&self) -> Location {
        let side = match self.change {
            Change::Removed => Side::Old,
            _ => Side::New,
        };
        Location::new(side, &self.path)
    }

    /// The path on one side, or `None` if that side lacks the file.
    pub(crate) fn path_on(&self, side: Side) -> Option<&str> {
        match side {
            Side::Old => self.old.and(self.old_path().or(Some(&self.path))),
            Side::New => self.new.and(Some(&self.path)),
        }
    }

    /// Whether the file is the wheel's RECORD, whose hunks only repeat the list of files.
    pub fn is_record(&self) -> bool {
        self.in_dist_info() == Some("RECORD")
    }

    pub(crate) fn changed_lines(&self) -> u64 {
        self.insertions() + self.deletions()
    }

    /// The path within dist-info, if the file is there.
    pub(crate) fn in_dist_info(&self) -> Option<&str> {
        let (top, rest) = split_top(&self.path);
        top.ends_with(DIST_INFO).then_some(rest)
    }

    /// Whether the file is Python source, a stub, a startup hook, a script, or metadata that installers read.
    pub(crate) fn is_code_or_metadata(&self) -> bool {
        let is_script = self.new.is_some_and(|it| it.magic == Magic::Shebang);
        let is_metadata = matches!(
            self.in_dist_info(),
            Some("METADATA" | "WHEEL" | "entry_points.txt")
        );
        is_script || is_metadata || PYTHON_SUFFIXES.iter().any(|it| self.path.ends_with(it))
    }

    /// Whether repeated edits are looked for in this file.
    pub(in crate::diff) fn is_foldable(&self) -> bool {
        self.change == Change::Modified && self.in_dist_info().is_none()
    }

    /// Whether a regular file became a symbolic link, or the reverse.
    pub(crate) fn changes_type(&self) -> bool {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => old.is_link() != new.is_link(),
            _ => false,
        }
    }

    /// Whether more has changed than the path and the executable bit.
    pub(crate) fn changes_content(&self) -> bool {
        let old_hash = self.old.and_then(|old| old.hash());
        let new_hash = self.new.and_then(|new| new.hash());
        old_hash != new_hash || self.changes_type()
    }
}

impl Serialize for FileDelta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (old, new) = (self.old_file(), self.new_file());
        let mut json = serializer.serialize_map(None)?;
        json.serialize_entry("path", &self.path)?;
        json.serialize_entry("change", &self.change)?;
        json.serialize_entry("old_path", &self.old_path)?;
        json.serialize_entry("old_size", &old.and_then(FileState::size))?;
        json.serialize_entry("new_size", &new.and_then(FileState::size))?;
        json.serialize_entry("old_hash", &old.and_then(FileState::hash))?;
        json.serialize_entry("new_hash", &new.and_then(FileState::hash))?;
        json.serialize_entry("old_executable", &old.map(FileState::is_executable))?;
        json.serialize_entry("new_executable", &new.map(FileState::is_executable))?;
        for (key, side) in [("old_link", old), ("new_link", new)] {
            if side.is_some_and(FileState::is_link) {
                json.serialize_entry(key, &true)?;
            }
        }
        json.serialize_entry("binary", &(self.comparison == Comparison::Binary))?;
        json.serialize_entry("comparison", &self.comparison)?;
        if let Some(limit) = &self.limit {
            json.serialize_entry("limit", limit)?;
        }
        json.serialize_entry("insertions", &self.insertions())?;
        json.serialize_entry("deletions", &self.deletions())?;
        json.serialize_entry("folded", &self.folded_lines())?;
        json.end()
    }
}

/// One side of a [`FileDelta`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileState {
    size: Option<u64>,
    hash: Option<Hash>,
    mode: Mode,
    /// The file's member index, or `None` if the file is not from a wheel.
    pub(in crate::diff) member: Option<usize>,
    /// The file type according to its first bytes. This is `Other` until those bytes have been read.
    pub(in crate::diff) magic: Magic,
    /// Whether the file's first bytes contain a NUL.
    pub(super) is_binary: bool,
}

/// A file's type according to its first bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::diff) enum Magic {
    MachineCode,
    Shebang,
    Other,
}

impl Magic {
    pub const PROBED_BYTES: usize = BINARY_PROBE_BYTES;

    pub fn of(head: &[u8]) -> Self {
        let is_windows_program = head.starts_with(b"MZ") && head.contains(&0);
        if is_windows_program || MACHINE_CODE_MAGIC.iter().any(|it| head.starts_with(it)) {
            Self::MachineCode
        } else if head.starts_with(b"#!") {
            Self::Shebang
        } else {
            Self::Other
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Plain,
    Executable,
    Link,
}

impl FileState {
    fn plain(size: Option<u64>, hash: Option<Hash>) -> Self {
        Self {
            size,
            hash,
            mode: Mode::Plain,
            member: None,
            magic: Magic::Other,
            is_binary: false,
        }
    }

    pub(super) fn of_row(row: &RecordEntry) -> Self {
        Self::plain(row.size(), row.hash().and_then(Result::ok))
    }

    pub(super) fn of_bytes(content: &[u8]) -> Self {
        let hash = Hash::of_bytes(Algorithm::Sha256, content);
        Self::plain(Some(content.len() as u64), Some(hash))
    }

    pub(super) fn of_member(file: ExaminedFile<'_>) -> Self {
        let mut state = Self::plain(Some(file.member.size), file.hash());
        state.member = Some(file.index);
        if file.member.is_symlink() {
            state.mode = Mode::Link;
        } else if file.member.is_executable() {
            state.mode = Mode::Executable;
        }
        state
    }

    pub(super) fn is_unreadable(&self) -> bool {
        self.member.is_some() && self.hash.is_none()
    }

    /// Whether the file is unchanged. An unreadable file always counts as changed.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        if let (Some(ours), Some(theirs)) = (self.size, other.size)
            && ours != theirs
        {
            return false;
        }
        self.hash == other.hash && self.mode == other.mode && !self.is_unreadable()
    }

    /// The size in bytes. Only a RECORD row can lack one.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The hash, unless the member cannot be read or the RECORD row has none.
    pub fn hash(&self) -> Option<Hash> {
        self.hash
    }

    /// Whether the file has an executable bit.
    pub fn is_executable(&self) -> bool {
        self.mode == Mode::Executable
    }

    /// Whether the file is a symbolic link, whose content is the name of its target.
    pub fn is_link(&self) -> bool {
        self.mode == Mode::Link
    }
}

/// A file of one side, with its path.
#[derive(Clone, Copy)]
pub(super) struct NamedFile<'a> {
    pub path: &'a str,
    pub state: FileState,
}

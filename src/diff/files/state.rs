//! What one side has at a path.

use crate::digest::{Algorithm, Hash};
use crate::examine::ExaminedFile;
use crate::format::RecordEntry;

/// One side of a [`FileDelta`](crate::diff::FileDelta).
///
/// ```
/// use truewheel::format::Record;
/// use truewheel::diff_records;
///
/// let files = diff_records(&Record::parse(b"demo/core.py,,28\n"), &Record::parse(b""));
/// let removed = files[0].old_file().unwrap();
/// assert_eq!((removed.size(), removed.hash()), (Some(28), None));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileState {
    size: Option<u64>,
    hash: Option<Hash>,
    mode: Mode,
    /// Its index in the wheel, if it is from one.
    pub(in crate::diff) member: Option<usize>,
    /// It is known only once the file is probed.
    pub(in crate::diff) start: Start,
}

/// What a file's first bytes say that it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::diff) enum Start {
    MachineCode,
    Shebang,
    #[default]
    Other,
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
            start: Start::Other,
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

    /// What cannot be read is never taken to be unchanged.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        if let (Some(ours), Some(theirs)) = (self.size, other.size)
            && ours != theirs
        {
            return false;
        }
        self.hash == other.hash && self.mode == other.mode && !self.is_unreadable()
    }

    /// Its size. Only a RECORD row can lack one.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// Its hash, unless the member cannot be read or the RECORD row has none.
    pub fn hash(&self) -> Option<Hash> {
        self.hash
    }

    /// Whether it has an executable bit.
    pub fn is_executable(&self) -> bool {
        self.mode == Mode::Executable
    }

    /// Whether it is a symbolic link. Its content is then the name of its target.
    pub fn is_link(&self) -> bool {
        self.mode == Mode::Link
    }
}

/// A file of one side.
#[derive(Clone, Copy)]
pub(super) struct NamedFile<'a> {
    pub path: &'a str,
    pub state: FileState,
}

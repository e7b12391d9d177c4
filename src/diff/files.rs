//! Files, compared by their real bytes.

use super::Change;
use super::hunks::{Hunk, LineKind, diff_text};
use super::pairing::{self, Files};
use crate::digest::Hash;
use crate::error::Result;
use crate::examine::ExaminedWheel as Examined;
use crate::format::layout::{DIST_INFO, split_top};
use crate::limits::Limit;
use crate::source::ReadBuffers;

/// git calls a file binary if it has a NUL among this many first bytes.
const BINARY_PROBE: usize = 8000;

/// One side of a [`FileDelta`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileState {
    size: Option<u64>,
    hash: Option<Hash>,
    executable: bool,
    /// Its index in the wheel, if it is from one.
    pub(super) member: Option<usize>,
    /// Whether it starts like machine code. It is known only once the file is compared.
    pub(super) machine_code: bool,
}

impl FileState {
    pub(super) fn claimed(size: Option<u64>, hash: Option<Hash>) -> Self {
        Self {
            size,
            hash,
            executable: false,
            member: None,
            machine_code: false,
        }
    }

    /// What cannot be read is never taken to be unchanged.
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let sizes_agree = self
            .size
            .zip(other.size)
            .is_none_or(|(ours, theirs)| ours == theirs);
        sizes_agree
            && (self.hash, self.executable) == (other.hash, other.executable)
            && (self.hash.is_some() || self.member.is_none())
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
        self.executable
    }
}

/// How the content of a file was compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Comparison {
    /// Line by line.
    Text,
    /// By digest, since a side has a NUL in its first 8,000 bytes.
    Binary,
    /// By digest, since a side passes [`Limit::TextSize`].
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
    old: Option<FileState>,
    new: Option<FileState>,
    comparison: Comparison,
    hunks: Vec<Hunk>,
    /// What is left of the hunks, if some lines are folded, and the number of those.
    pub(super) folded: Option<(Vec<Hunk>, u64)>,
}

impl FileDelta {
    pub(super) fn new(old: Option<(&str, FileState)>, new: Option<(&str, FileState)>) -> Self {
        let path = new.or(old).map_or("", |(path, _)| path);
        Self {
            change: Change::between(old, new),
            path: path.to_owned(),
            old_path: old
                .map(|(old_path, _)| old_path)
                .filter(|old_path| *old_path != path)
                .map(str::to_owned),
            old: old.map(|(_, state)| state),
            new: new.map(|(_, state)| state),
            comparison: Comparison::Recorded,
            hunks: Vec::new(),
            folded: None,
        }
    }

    pub(super) fn renamed(old: (&str, FileState), new: (&str, FileState)) -> Self {
        Self {
            change: Change::Renamed,
            ..Self::new(Some(old), Some(new))
        }
    }

    /// What happened to it. A changed executable bit alone is [`Change::Modified`].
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

    /// The hunks that `git diff` gives for this pair of files.
    pub fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// The hunks without the lines that repeated edits wholly explain. They are for reading: they cannot be
    /// applied, and their old ranges leave out folded lines at their ends.
    pub fn remaining_hunks(&self) -> &[Hunk] {
        self.folded.as_ref().map_or(&self.hunks, |(hunks, _)| hunks)
    }

    /// The number of added lines.
    pub fn insertions(&self) -> u64 {
        self.hunks
            .iter()
            .map(|hunk| hunk.count(LineKind::Added))
            .sum()
    }

    /// The number of removed lines.
    pub fn deletions(&self) -> u64 {
        self.hunks
            .iter()
            .map(|hunk| hunk.count(LineKind::Removed))
            .sum()
    }

    /// How many added and removed lines are folded.
    pub fn folded_lines(&self) -> u64 {
        self.folded.as_ref().map_or(0, |(_, count)| *count)
    }

    /// Whether it is the wheel's RECORD, whose hunks only repeat the list of files.
    pub fn is_record(&self) -> bool {
        self.in_dist_info() == Some("RECORD")
    }

    /// Its path within dist-info, if it is there.
    pub(crate) fn in_dist_info(&self) -> Option<&str> {
        let (top, rest) = split_top(&self.path);
        top.ends_with(DIST_INFO).then_some(rest)
    }

    /// Reads both sides again, but no more of them than the comparison needs.
    fn with_content(&self, wheels: [&Examined<'_>; 2], buffers: &mut ReadBuffers) -> Result<Self> {
        let mut delta = self.clone();
        let mut sides = [None, None];
        let (mut binary, mut large) = (false, false);
        for ((state, wheel), side) in [&mut delta.old, &mut delta.new]
            .into_iter()
            .zip(wheels)
            .zip(&mut sides)
        {
            let Some((index, state)) = state
                .as_mut()
                .and_then(|state| Some((state.member?, state)))
            else {
                continue;
            };
            let file = wheel.file(index);
            let (member, Some(_)) = (file.member, file.sha256) else {
                delta.comparison = Comparison::Unreadable;
                continue;
            };
            let head = wheel.head(file, BINARY_PROBE, buffers)?;
            binary |= head.contains(&0);
            large |= wheel
                .contents
                .engine
                .limits
                .check(Limit::TextSize, member.size)
                .is_err();
            state.machine_code = is_machine_code(&head);
            *side = Some((wheel, file));
        }
        delta.comparison = match delta.comparison {
            Comparison::Unreadable => Comparison::Unreadable,
            _ if binary => Comparison::Binary,
            _ if large => Comparison::TooLarge,
            _ => Comparison::Text,
        };
        if delta.comparison == Comparison::Text
            && self.old.and_then(|old| old.hash) != self.new.and_then(|new| new.hash)
        {
            let [old, new] = sides
                .map(|side| side.map_or(Ok(Vec::new()), |(wheel, file)| wheel.read(file, buffers)));
            delta.hunks = diff_text(&old?, &new?);
        }
        Ok(delta)
    }
}

/// ELF, Mach-O, PE or WebAssembly. Java classes share the magic of universal Mach-O, so those go by their suffix.
fn is_machine_code(head: &[u8]) -> bool {
    let magic: [&[u8]; 5] = [
        b"\x7fELF",
        b"\xcf\xfa\xed\xfe",
        b"\xce\xfa\xed\xfe",
        b"\xca\xfe\xba\xbe\0\0\0\x02",
        b"\0asm",
    ];
    magic.iter().any(|magic| head.starts_with(magic))
        || (head.starts_with(b"MZ") && head.contains(&0))
}

/// The files that differ, and those that only moved along with a versioned folder.
pub(super) fn compare(
    old: &Examined<'_>,
    new: &Examined<'_>,
) -> Result<(Vec<FileDelta>, Vec<FileDelta>)> {
    // Of members with one name the last is kept, which is the one that pip installs.
    fn files<'a>(wheel: &'a Examined<'_>) -> Files<'a> {
        let states = wheel.files().map(|file| {
            let (index, member) = (file.index, file.member);
            let claimed = FileState::claimed(Some(member.size), file.hash());
            (
                &*member.name,
                FileState {
                    executable: member.is_executable(),
                    member: Some(index),
                    ..claimed
                },
            )
        });
        states.collect()
    }
    let (changed, moved) = pairing::pair(files(old), files(new));
    let changed = old
        .contents
        .engine
        .threads
        .map_with(&changed, |buffers, delta| {
            delta.with_content([old, new], buffers)
        });
    Ok((changed.into_iter().collect::<Result<_>>()?, moved))
}

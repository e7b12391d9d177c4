//! One line of a hunk.

use crate::sides::Side;
use serde::{Deserialize, Serialize};

/// git calls a file binary if it has a NUL among this many first bytes.
pub(crate) const BINARY_PROBE: usize = 8000;

/// The role of a line in a hunk.
///
/// ```
/// let hunks = truewheel::diff::diff_text(b"a\nb\n", b"a\nc\n");
/// let markers: String = hunks[0].lines().map(|line| line.kind().marker()).collect();
/// assert_eq!(markers, " -+");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LineKind {
    /// It is on both sides.
    Context,
    /// It is on the old side only.
    Removed,
    /// It is on the new side only.
    Added,
    /// A new line that repeated edits explain, shown as context. The old line that it replaces is
    /// left out.
    Folded,
}

impl LineKind {
    /// The character that stands before such a line.
    pub const fn marker(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Removed => '-',
            Self::Added => '+',
            Self::Folded => '~',
        }
    }

    pub(crate) fn is_change(self) -> bool {
        matches!(self, Self::Removed | Self::Added)
    }

    pub(super) fn has_old_number(self) -> bool {
        matches!(self, Self::Context | Self::Removed)
    }

    pub(super) fn has_new_number(self) -> bool {
        self != Self::Removed
    }
}

/// A place in both texts, as the number of lines before it in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::diff) struct Position {
    pub old: u32,
    pub new: u32,
}

impl Position {
    /// The place after some lines of one kind.
    pub(super) fn after(mut self, count: u32, kind: LineKind) -> Self {
        if kind != LineKind::Added {
            self.old += count;
        }
        if kind != LineKind::Removed {
            self.new += count;
        }
        self
    }
}

/// A line of a [`Hunk`](crate::diff::Hunk).
///
/// ```
/// let hunks = truewheel::diff::diff_text(b"a\n", b"a\nb");
/// let added = hunks[0].lines().last().unwrap();
/// assert_eq!((added.old_number(), added.new_number()), (None, Some(2)));
/// assert_eq!(added.text(), b"b");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    pub(in crate::diff) kind: LineKind,
    pub(in crate::diff) text: &'a [u8],
    pub(in crate::diff) position: Position,
}

impl<'a> Line<'a> {
    /// Its role.
    pub fn kind(&self) -> LineKind {
        self.kind
    }

    /// Its bytes, with the final LF unless the file ends without one. They need not be UTF-8.
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// Its number in the old file, from 1.
    pub fn old_number(&self) -> Option<usize> {
        let number = self.position.old as usize + 1;
        self.kind.has_old_number().then_some(number)
    }

    /// Its number in the new file, from 1.
    pub fn new_number(&self) -> Option<usize> {
        let number = self.position.new as usize + 1;
        self.kind.has_new_number().then_some(number)
    }

    pub(crate) fn number(&self, side: Side) -> Option<usize> {
        match side {
            Side::Old => self.old_number(),
            Side::New => self.new_number(),
        }
    }
}

/// The lines of a text, with their ends. As for git, only LF ends one.
pub(super) fn split_lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        if text.is_empty() {
            return None;
        }
        let length = memchr::memchr(b'\n', text).map_or(text.len(), |end| end + 1);
        let (line, rest) = text.split_at(length);
        text = rest;
        Some(line)
    })
}

pub(crate) fn count_lines(text: &[u8]) -> usize {
    let has_open_line = text.last().is_some_and(|last| *last != b'\n');
    memchr::memchr_iter(b'\n', text).count() + usize::from(has_open_line)
}

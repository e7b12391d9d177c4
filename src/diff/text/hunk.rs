//! A hunk and its lines. A hunk stores runs of lines, so that a line takes no memory beyond its text.

use crate::sides::{Side, Sides};
use serde::{Deserialize, Serialize};
use std::io::{self, Write};
use std::ops::Range;

/// The unchanged lines on each side of a change, as in git.
pub(crate) const CONTEXT_LINES: usize = 3;
/// git writes this under a last line that has no LF.
pub(crate) const NO_NEWLINE: &str = "\\ No newline at end of file";
/// The bytes that each line adds to a diff's size on top of its text, for the cost of folding and showing it.
const LINE_OVERHEAD: u64 = 16;

/// A run of changed lines with their context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    function: String,
    runs: Vec<Run>,
    /// The removed lines.
    old_text: Vec<u8>,
    /// All other lines.
    new_text: Vec<u8>,
}

/// Consecutive lines of one kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub kind: LineKind,
    pub start: Position,
    pub line_count: u32,
    /// The byte range of the lines: in the old text if they were removed, and otherwise in the new text.
    pub bytes: Range<u32>,
}

impl Run {
    /// The position after the run's first `count` lines.
    fn after(&self, count: u32) -> Position {
        let mut position = self.start;
        if self.kind != LineKind::Added {
            position.old += count;
        }
        if self.kind != LineKind::Removed {
            position.new += count;
        }
        position
    }

    fn end(&self) -> Position {
        self.after(self.line_count)
    }

    fn text<'a>(&self, side: &'a [u8]) -> &'a [u8] {
        &side[self.bytes.start as usize..self.bytes.end as usize]
    }
}

impl Hunk {
    /// Creates a hunk whose runs still point into the whole files. Call `copy_old_text` and `copy_new_text` before
    /// reading its lines.
    pub(super) fn without_text(function: &str, runs: Vec<Run>) -> Self {
        Self {
            function: function.to_owned(),
            runs,
            old_text: Vec::new(),
            new_text: Vec::new(),
        }
    }

    pub(super) fn copy_old_text(&mut self, file: &[u8]) {
        self.old_text = copy_runs(&mut self.runs, file, |kind| kind == LineKind::Removed);
    }

    pub(super) fn copy_new_text(&mut self, file: &[u8]) {
        self.new_text = copy_runs(&mut self.runs, file, |kind| kind != LineKind::Removed);
    }

    /// Creates a hunk from `lines`, with the same function name in its header as this one.
    pub(in crate::diff) fn with_lines(&self, lines: &[Line<'_>]) -> Self {
        let mut hunk = Self::without_text(&self.function, Vec::new());
        for line in lines {
            hunk.push(line);
        }
        hunk.old_text.shrink_to_fit();
        hunk.new_text.shrink_to_fit();
        hunk
    }

    fn push(&mut self, line: &Line<'_>) {
        let text = match line.kind {
            LineKind::Removed => &mut self.old_text,
            _ => &mut self.new_text,
        };
        let follows_line_end = text.ends_with(b"\n");
        let start = text.len() as u32;
        text.extend_from_slice(line.text);
        let end = text.len() as u32;

        match self.runs.last_mut() {
            Some(run)
                if follows_line_end && run.kind == line.kind && run.end() == line.position =>
            {
                run.line_count += 1;
                run.bytes.end = end;
            }
            _ => self.runs.push(Run {
                kind: line.kind,
                start: line.position,
                line_count: 1,
                bytes: start..end,
            }),
        }
    }

    /// Keeps only the removed or only the added lines of a hunk that replaces a whole file.
    pub(crate) fn only(&self, kind: LineKind) -> Option<Self> {
        let mut half = Self::without_text("", Vec::new());
        for mut line in self.lines().filter(|line| line.kind == kind) {
            if kind == LineKind::Added {
                line.position.old = 0;
            }
            half.push(&line);
        }
        (!half.runs.is_empty()).then_some(half)
    }

    /// A hunk with the first line that matches `is_wanted`, and its context.
    pub(crate) fn excerpt(&self, is_wanted: impl Fn(&Line<'_>) -> bool) -> Option<Self> {
        let index = self.lines().position(|line| is_wanted(&line))?;
        let start = index.saturating_sub(CONTEXT_LINES);
        let lines = self.lines().take(index + 1 + CONTEXT_LINES).skip(start);
        Some(self.with_lines(&Vec::from_iter(lines)))
    }

    /// The hunk's lines in order.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.runs.iter().flat_map(|run| self.lines_of(run))
    }

    pub(super) fn runs(&self) -> &[Run] {
        &self.runs
    }

    pub(super) fn lines_of<'a>(&'a self, run: &'a Run) -> impl Iterator<Item = Line<'a>> {
        let text = match run.kind {
            LineKind::Removed => run.text(&self.old_text),
            _ => run.text(&self.new_text),
        };
        split_lines(text).enumerate().map(|(index, text)| Line {
            kind: run.kind,
            text,
            position: run.after(index as u32),
        })
    }

    /// The lines of the old file that the hunk covers, counted from 0.
    pub fn old_range(&self) -> Range<usize> {
        let start = self.start().old;
        let last = self.runs.iter().rfind(|run| run.kind.has_old_number());
        let end = last.map_or(start, |run| run.end().old);
        start as usize..end as usize
    }

    /// The lines of the new file that the hunk covers, counted from 0.
    pub fn new_range(&self) -> Range<usize> {
        let start = self.start().new;
        let last = self.runs.iter().rfind(|run| run.kind.has_new_number());
        let end = last.map_or(start, |run| run.end().new);
        start as usize..end as usize
    }

    fn start(&self) -> Position {
        self.runs.first().map(|run| run.start).unwrap_or_default()
    }

    /// The hunk's first line as git writes it, such as `@@ -1,7 +1,8 @@ def main():`.
    pub fn header(&self) -> String {
        let old = format_range(self.old_range());
        let new = format_range(self.new_range());
        if self.function.is_empty() {
            format!("@@ -{old} +{new} @@")
        } else {
            format!("@@ -{old} +{new} @@ {}", self.function)
        }
    }

    /// Writes the hunk byte for byte as git does.
    pub(crate) fn write_unified(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.header())?;
        for line in self.lines() {
            out.write_all(&[line.kind.marker() as u8])?;
            out.write_all(line.text)?;
            if line.lacks_newline() {
                writeln!(out, "\n{NO_NEWLINE}")?;
            }
        }
        Ok(())
    }

    pub(crate) fn count(&self, kind: LineKind) -> u64 {
        count_in(&self.runs, kind) as u64
    }

    /// The hunk's size as counted against [`Limit::DiffSize`](crate::Limit::DiffSize).
    pub(crate) fn size(&self) -> u64 {
        let size_of =
            |run: &Run| run.bytes.len() as u64 + LINE_OVERHEAD * u64::from(run.line_count);
        self.runs.iter().map(size_of).sum()
    }
}

pub(super) fn count_in(runs: &[Run], kind: LineKind) -> usize {
    let of_kind = runs.iter().filter(|run| run.kind == kind);
    of_kind.map(|run| run.line_count as usize).sum()
}

/// Copies the text of some runs out of a file, and points them at the copy.
fn copy_runs(runs: &mut [Run], file: &[u8], is_in_file: fn(LineKind) -> bool) -> Vec<u8> {
    let chosen = runs.iter().filter(|run| is_in_file(run.kind));
    let mut copy = Vec::with_capacity(chosen.map(|run| run.bytes.len()).sum());
    for run in runs.iter_mut().filter(|run| is_in_file(run.kind)) {
        let start = copy.len() as u32;
        copy.extend_from_slice(run.text(file));
        run.bytes = start..copy.len() as u32;
    }
    copy
}

fn format_range(range: Range<usize>) -> String {
    match range.len() {
        0 => format!("{},0", range.start),
        1 => range.end.to_string(),
        length => format!("{},{length}", range.start + 1),
    }
}

/// The role of a line in a hunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum LineKind {
    /// The line is on both sides.
    Context,
    /// The line is on the old side only.
    Removed,
    /// The line is on the new side only.
    Added,
    /// A new line that only repeated edits changed, shown as context. The old line that it replaces is left out.
    Folded,
}

impl LineKind {
    /// The character that starts a line of this kind in a diff.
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

    fn has_old_number(self) -> bool {
        matches!(self, Self::Context | Self::Removed)
    }

    fn has_new_number(self) -> bool {
        self != Self::Removed
    }
}

/// A position in both texts, as the number of lines before it in each.
pub(super) type Position = Sides<u32>;

/// A line of a [`Hunk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    pub(in crate::diff) kind: LineKind,
    pub(in crate::diff) text: &'a [u8],
    pub(in crate::diff) position: Position,
}

impl<'a> Line<'a> {
    /// Whether the line is context, removed, added or folded.
    pub fn kind(&self) -> LineKind {
        self.kind
    }

    /// The line's bytes, which need not be UTF-8, with the final LF unless the file ends without one.
    pub fn text(&self) -> &'a [u8] {
        self.text
    }

    /// The line's number in the old file, from 1.
    pub fn old_number(&self) -> Option<usize> {
        let number = self.position.old as usize + 1;
        self.kind.has_old_number().then_some(number)
    }

    /// The line's number in the new file, from 1.
    pub fn new_number(&self) -> Option<usize> {
        let number = self.position.new as usize + 1;
        self.kind.has_new_number().then_some(number)
    }

    /// The side and number that identify the line: the old ones for a removed line, and otherwise the new ones.
    pub(crate) fn place(&self) -> (Side, usize) {
        match self.kind {
            LineKind::Removed => (Side::Old, self.position.old as usize + 1),
            _ => (Side::New, self.position.new as usize + 1),
        }
    }

    pub(crate) fn lacks_newline(&self) -> bool {
        !self.text.ends_with(b"\n")
    }

    pub(crate) fn number(&self, side: Side) -> Option<usize> {
        match side {
            Side::Old => self.old_number(),
            Side::New => self.new_number(),
        }
    }
}

/// Splits a text into lines, keeping their line endings. As in git, only LF ends a line.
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

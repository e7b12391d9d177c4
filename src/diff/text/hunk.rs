//! A hunk, stored as runs of lines, so that a line takes no memory beyond its text.

use super::line::{Line, LineKind, Position, split_lines};
use std::ops::Range;

/// The unchanged lines on each side of a change, as in git.
pub(crate) const CONTEXT_LINES: usize = 3;
/// What a line adds to the size of a diff beside its text. Folding and showing it are not free.
const LINE_OVERHEAD: u64 = 16;

/// A run of changed lines with their context.
///
/// ```
/// let hunks = truewheel::diff::diff_text(b"def f():\n a\n b\n c\n d\n", b"def f():\n a\n b\n c\n");
/// assert_eq!(hunks[0].header(), "@@ -2,4 +2,3 @@ def f():");
/// assert_eq!(hunks[0].old_range(), 1..5);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    function: String,
    runs: Vec<Run>,
    /// The removed lines.
    old_text: Vec<u8>,
    /// All other lines.
    new_text: Vec<u8>,
}

/// Lines of one kind that follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub kind: LineKind,
    pub start: Position,
    pub line_count: u32,
    /// Where they are in the old text if they were removed, or else in the new one.
    pub bytes: Range<u32>,
}

impl Run {
    fn end(&self) -> Position {
        self.start.after(self.line_count, self.kind)
    }

    fn text<'a>(&self, side: &'a [u8]) -> &'a [u8] {
        &side[self.bytes.start as usize..self.bytes.end as usize]
    }
}

impl Hunk {
    /// A hunk whose runs still point into the whole files. It has no lines until it has copied
    /// its text from both.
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

    /// A hunk of other lines, under the same function.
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

    /// Of a hunk that replaces a whole file, the half that removes it or the half that adds it.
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

    /// The first line that is wanted, with its context.
    pub(crate) fn excerpt(&self, is_wanted: impl Fn(&Line<'_>) -> bool) -> Option<Self> {
        let index = self.lines().position(|line| is_wanted(&line))?;
        let start = index.saturating_sub(CONTEXT_LINES);
        let lines = self.lines().take(index + 1 + CONTEXT_LINES).skip(start);
        Some(self.with_lines(&Vec::from_iter(lines)))
    }

    /// Its lines in order.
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
            position: run.start.after(index as u32, run.kind),
        })
    }

    /// The lines of the old file that it covers, counted from 0.
    pub fn old_range(&self) -> Range<usize> {
        let start = self.start().old;
        let last = self.runs.iter().rfind(|run| run.kind.has_old_number());
        let end = last.map_or(start, |run| run.end().old);
        start as usize..end as usize
    }

    /// The lines of the new file that it covers, counted from 0.
    pub fn new_range(&self) -> Range<usize> {
        let start = self.start().new;
        let last = self.runs.iter().rfind(|run| run.kind.has_new_number());
        let end = last.map_or(start, |run| run.end().new);
        start as usize..end as usize
    }

    fn start(&self) -> Position {
        self.runs.first().map(|run| run.start).unwrap_or_default()
    }

    /// Its first line as git writes it, such as `@@ -1,7 +1,8 @@ def main():`.
    pub fn header(&self) -> String {
        let old = spell_range(self.old_range());
        let new = spell_range(self.new_range());
        if self.function.is_empty() {
            format!("@@ -{old} +{new} @@")
        } else {
            format!("@@ -{old} +{new} @@ {}", self.function)
        }
    }

    pub(crate) fn count(&self, kind: LineKind) -> u64 {
        count_in(&self.runs, kind) as u64
    }

    /// What it counts for under [`Limit::DiffSize`](crate::Limit::DiffSize).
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

fn spell_range(range: Range<usize>) -> String {
    match range.len() {
        0 => format!("{},0", range.start),
        1 => range.end.to_string(),
        length => format!("{},{length}", range.start + 1),
    }
}

//! Compares two texts, by lines and then by words. This file groups changed lines into hunks as git does.

mod align;
mod hunk;
mod search;
mod step_budget;
pub(crate) mod words;

pub use hunk::{Hunk, Line, LineKind};

pub(crate) use align::{AlignedLine, Alignment, Role};
pub(crate) use hunk::{CONTEXT_LINES, NO_NEWLINE, count_lines};
pub(crate) use search::Replacement;
pub(crate) use step_budget::StepBudget;
#[cfg(feature = "code")]
pub(crate) use words::is_word_byte;

use hunk::{Position, Run};
use std::ops::Range;

/// git calls a file binary if it has a NUL among this many first bytes.
pub(crate) const BINARY_PROBE_BYTES: usize = 8000;
/// git truncates the function name in a hunk header to this many bytes.
const LONGEST_FUNCTION_NAME: usize = 80;

/// The hunks that `git diff` gives for two texts. Only LF ends a line.
///
/// Where git's search could take more than a second or two, the hunks may be larger than git's.
///
/// # Panics
///
/// If a text has 2 GiB or more. [`Differ`](crate::Differ) never passes one.
///
/// ```
/// let hunks = truewheel::diff::diff_text(b"a\nb\n", b"a\nc\n");
/// assert_eq!(hunks[0].header(), "@@ -1,2 +1,2 @@");
/// let markers: String = hunks[0].lines().map(|line| line.kind().marker()).collect();
/// assert_eq!(markers, " -+");
/// ```
pub fn diff_text(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    assert!(
        old.len().max(new.len()) < i32::MAX as usize,
        "a text to diff must be under 2 GiB"
    );
    HunkOutline::of(old, new, &mut StepBudget::for_a_stage()).into_hunks(old, new)
}

/// Hunks that have not copied their text yet, so that they can be counted and measured first.
pub(crate) struct HunkOutline {
    hunks: Vec<Hunk>,
}

impl HunkOutline {
    pub fn of(old: &[u8], new: &[u8], budget: &mut StepBudget) -> Self {
        let replacements = search::changed_lines(old, new, budget);
        let share_context =
            |a: &Replacement, b: &Replacement| b.old.start - a.old.end <= 2 * CONTEXT_LINES;
        let mut builder = HunkBuilder::new(old, new);
        let mut hunks = Vec::new();
        for group in replacements.chunk_by(share_context) {
            if budget.is_interrupted() {
                break;
            }
            hunks.push(builder.hunk(group));
        }
        Self { hunks }
    }

    /// Removes every old line and adds every new one, equal or not.
    pub fn replacing_all(old: &[u8], new: &[u8]) -> Self {
        let all = Replacement::of_all(count_lines(old), count_lines(new));
        let mut hunks = Vec::new();
        if all.length() > 0 {
            hunks.push(HunkBuilder::new(old, new).hunk(&[all]));
        }
        Self { hunks }
    }

    pub fn count(&self, kind: LineKind) -> u64 {
        self.hunks.iter().map(|hunk| hunk.count(kind)).sum()
    }

    pub fn size(&self) -> u64 {
        self.hunks.iter().map(Hunk::size).sum()
    }

    /// Copies the lines of the hunks out of the two texts that the outline was made from.
    pub fn into_hunks(mut self, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<Hunk> {
        for hunk in &mut self.hunks {
            hunk.copy_old_text(old.as_ref());
        }
        // Free the old text first, so that both texts and both copies are never in memory at once.
        drop(old);
        for hunk in &mut self.hunks {
            hunk.copy_new_text(new.as_ref());
        }
        self.hunks
    }
}

/// A position in one text.
struct Cursor<'a> {
    text: &'a [u8],
    line: usize,
    offset: usize,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a [u8]) -> Self {
        Self {
            text,
            line: 0,
            offset: 0,
        }
    }

    /// Moves past `line_count` lines, and returns their byte range.
    fn advance(&mut self, line_count: usize) -> Range<u32> {
        let start = self.offset;
        if line_count > 0 {
            let last_end = memchr::memchr_iter(b'\n', &self.text[start..]).nth(line_count - 1);
            self.offset = last_end.map_or(self.text.len(), |end| start + end + 1);
            self.line += line_count;
        }
        start as u32..self.offset as u32
    }
}

/// Builds hunks in order, in one pass over both texts.
struct HunkBuilder<'a> {
    old: Cursor<'a>,
    new: Cursor<'a>,
    old_line_count: usize,
    /// The last function name in the old text before `searched_up_to`.
    function: &'a str,
    searched_up_to: usize,
}

impl<'a> HunkBuilder<'a> {
    fn new(old: &'a [u8], new: &'a [u8]) -> Self {
        Self {
            old: Cursor::new(old),
            new: Cursor::new(new),
            old_line_count: count_lines(old),
            function: "",
            searched_up_to: 0,
        }
    }

    /// Makes the next hunk from a group of replacements, which must not be empty.
    fn hunk(&mut self, group: &[Replacement]) -> Hunk {
        let skipped = group[0].old.start.saturating_sub(CONTEXT_LINES) - self.old.line;
        self.old.advance(skipped);
        self.new.advance(skipped);
        self.update_function();

        let mut runs = Vec::new();
        for replacement in group {
            runs.extend(self.run(LineKind::Context, replacement.old.start - self.old.line));
            runs.extend(self.run(LineKind::Removed, replacement.old.len()));
            runs.extend(self.run(LineKind::Added, replacement.new.len()));
        }
        let lines_left = self.old_line_count - self.old.line;
        runs.extend(self.run(LineKind::Context, lines_left.min(CONTEXT_LINES)));
        runs.shrink_to_fit();
        Hunk::without_text(self.function, runs)
    }

    fn run(&mut self, kind: LineKind, line_count: usize) -> Option<Run> {
        if line_count == 0 {
            return None;
        }
        let start = Position {
            old: self.old.line as u32,
            new: self.new.line as u32,
        };
        let bytes = match kind {
            LineKind::Removed => self.old.advance(line_count),
            LineKind::Added => self.new.advance(line_count),
            LineKind::Context | LineKind::Folded => {
                self.old.advance(line_count);
                self.new.advance(line_count)
            }
        };
        Some(Run {
            kind,
            start,
            line_count: line_count as u32,
            bytes,
        })
    }

    fn update_function(&mut self) {
        let unsearched = &self.old.text[self.searched_up_to..self.old.offset];
        let mut starts = memchr::memrchr_iter(b'\n', unsearched)
            .map(|end| end + 1)
            .chain([0]);
        if let Some(function) = starts.find_map(|start| function_name(&unsearched[start..])) {
            self.function = function;
        }
        self.searched_up_to = self.old.offset;
    }
}

/// The first line of `text` as a hunk header shows it, if git would treat that line as the start of a function.
fn function_name(text: &[u8]) -> Option<&str> {
    if !matches!(text.first()?, b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$') {
        return None;
    }
    let start = &text[..text.len().min(LONGEST_FUNCTION_NAME)];
    let mut name = start.split(|byte| *byte == b'\n').next()?;
    while let [rest @ .., b' ' | b'\t' | b'\r'] = name {
        name = rest;
    }
    Some(name.utf8_chunks().next()?.valid())
}

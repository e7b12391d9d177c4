//! Line diffs that equal git's.

use gix_imara_diff::{Algorithm, Diff, InternedInput, Token};
use std::ops::Range;

pub(super) const CONTEXT: usize = 3;

/// The role of a line in a hunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LineKind {
    /// It is on both sides.
    Context,
    /// It is on the old side only.
    Removed,
    /// It is on the new side only.
    Added,
    /// A new line that repeated edits explain, shown as context. The old line that it replaces is left out.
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
}

/// A line of a [`Hunk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line<'a> {
    pub(super) kind: LineKind,
    pub(super) text: &'a [u8],
    /// The lines before it on each side.
    pub(super) before: (u32, u32),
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
        matches!(self.kind, LineKind::Context | LineKind::Removed)
            .then_some(self.before.0 as usize + 1)
    }

    /// Its number in the new file, from 1.
    pub fn new_number(&self) -> Option<usize> {
        (self.kind != LineKind::Removed).then_some(self.before.1 as usize + 1)
    }
}

/// A run of changed lines with their context.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub(super) function: String,
    /// The lines, one after the other.
    text: Vec<u8>,
    rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Row {
    kind: LineKind,
    /// Where it ends in the text.
    end: u32,
    before: (u32, u32),
}

impl Hunk {
    pub(super) fn new<'a>(function: &str, lines: impl IntoIterator<Item = Line<'a>>) -> Self {
        let mut text = Vec::new();
        let rows = lines.into_iter().map(|line| {
            text.extend_from_slice(line.text);
            Row {
                kind: line.kind,
                end: text.len() as u32,
                before: line.before,
            }
        });
        let rows = rows.collect();
        text.shrink_to_fit();
        Self {
            function: function.to_owned(),
            text,
            rows,
        }
    }

    /// Its lines in order.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let mut start = 0;
        self.rows.iter().map(move |row| {
            let text =
                &self.text[std::mem::replace(&mut start, row.end as usize)..row.end as usize];
            Line {
                kind: row.kind,
                text,
                before: row.before,
            }
        })
    }

    /// The lines of the old file that it covers, counted from 0.
    pub fn old_range(&self) -> Range<usize> {
        self.range(|line| (line.before.0, line.old_number()))
    }

    /// The lines of the new file that it covers, counted from 0.
    pub fn new_range(&self) -> Range<usize> {
        self.range(|line| (line.before.1, line.new_number()))
    }

    fn range(&self, side: impl Fn(Line<'_>) -> (u32, Option<usize>)) -> Range<usize> {
        let start = self.lines().next().map_or(0, |line| side(line).0 as usize);
        start
            ..self
                .lines()
                .filter_map(|line| side(line).1)
                .last()
                .unwrap_or(start)
    }

    /// Its first line as git writes it, such as `@@ -1,7 +1,8 @@ def main():`.
    pub fn header(&self) -> String {
        let spell = |range: Range<usize>| match range.len() {
            0 => format!("{},0", range.start),
            1 => range.end.to_string(),
            length => format!("{},{length}", range.start + 1),
        };
        let gap = if self.function.is_empty() { "" } else { " " };
        format!(
            "@@ -{} +{} @@{gap}{}",
            spell(self.old_range()),
            spell(self.new_range()),
            self.function
        )
    }

    pub(crate) fn count(&self, kind: LineKind) -> u64 {
        self.rows.iter().filter(|row| row.kind == kind).count() as u64
    }
}

/// The hunks that `git diff` gives for two texts. Only LF ends a line.
///
/// # Panics
///
/// If a text has 2 GiB or more. [`Differ`](crate::Differ) never passes one.
///
/// ```
/// let hunks = truewheel::diff_text(b"a\nb\n", b"a\nc\n");
/// assert_eq!(hunks[0].header(), "@@ -1,2 +1,2 @@");
/// ```
pub fn diff_text(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    assert!(
        old.len().max(new.len()) < i32::MAX as usize,
        "a text to diff must be under 2 GiB"
    );
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let text = |tokens: &[Token], index: u32| input.interner[tokens[index as usize]];
    let edits = Vec::from_iter(diff.hunks());

    let (mut hunks, mut function, mut searched) = (Vec::new(), "", 0);
    for group in edits.chunk_by(|a, b| (b.before.start - a.before.end) as usize <= 2 * CONTEXT) {
        let lead = group[0].before.start.min(CONTEXT as u32);
        let mut at = (group[0].before.start - lead, group[0].after.start - lead);
        function = (searched..at.0)
            .rev()
            .find_map(|index| function_name(text(&input.before, index)))
            .unwrap_or(function);
        searched = at.0;

        let mut lines = Vec::new();
        let mut take = |kind: LineKind, until: u32| {
            while until > if kind == LineKind::Added { at.1 } else { at.0 } {
                let text = if kind == LineKind::Added {
                    text(&input.after, at.1)
                } else {
                    text(&input.before, at.0)
                };
                lines.push(Line {
                    kind,
                    text,
                    before: at,
                });
                at = (
                    at.0 + u32::from(kind != LineKind::Added),
                    at.1 + u32::from(kind != LineKind::Removed),
                );
            }
        };
        for edit in group {
            take(LineKind::Context, edit.before.start);
            take(LineKind::Removed, edit.before.end);
            take(LineKind::Added, edit.after.end);
        }
        take(
            LineKind::Context,
            (group[group.len() - 1].before.end + CONTEXT as u32).min(input.before.len() as u32),
        );
        hunks.push(Hunk::new(function, lines));
    }
    hunks
}

/// The function context that git takes from a line, if it takes the line for the start of one.
fn function_name(line: &[u8]) -> Option<&str> {
    line.first()
        .filter(|first| first.is_ascii_alphabetic() || matches!(first, b'_' | b'$'))?;
    let cut = &line[..line.len().min(80)];
    let length = cut
        .iter()
        .rposition(|byte| !matches!(byte, b' ' | b'\t' | b'\r' | b'\n'))?
        + 1;
    Some(cut[..length].utf8_chunks().next()?.valid())
}

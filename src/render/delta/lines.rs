//! Prepares a hunk's lines for display: marks changed words and abridges long lines. Nothing here is escaped yet.

use crate::diff::text::words::changed_words;
use crate::diff::text::{AlignedLine, Alignment, Replacement, StepBudget};
use crate::diff::{Hunk, Line, Sides};
use crate::text::{counted, shorten};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

/// An unchanged part of a line with more bytes than this, as in minified code, is shown without its middle.
const LONGEST_STRETCH: usize = 1000;
const KEPT_OF_STRETCH: usize = 100;
/// A longer run of blanks is replaced by its count, since it would push the code after it out of sight.
const LONGEST_BLANKS: usize = 100;
/// A line with more bytes than this is escaped in parts, since escaping can make it six times as long.
const LONGEST_PART: usize = 1 << 20;

pub(crate) struct ShownLine<'a> {
    pub line: Line<'a>,
    /// The line's text without its LF.
    pub pieces: Vec<Piece<'a>>,
}

pub(crate) struct Piece<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub is_changed_word: bool,
}

impl ShownLine<'_> {
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.pieces.iter().map(|piece| &*piece.bytes)
    }

    /// The marker and up to `width` characters of the text. This copies the whole line, so the line must not be huge.
    pub fn marked_text(&self, width: usize) -> String {
        let mut text = String::new();
        for bytes in self.texts() {
            push_readable(&mut text, bytes);
        }
        format!("{}{}", self.line.kind().marker(), shorten(&text, width))
    }
}

/// Which lines a view needs the changed words of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marking {
    AllLines,
    /// A view that does not mark words needs them only to know which stretches to abridge.
    LongLines,
}

/// Splits the lines of one output into changed and unchanged pieces, with bounded effort.
pub(crate) struct LineSplitter {
    marking: Marking,
    budget: StepBudget,
}

/// The byte ranges of the changed words, by side and line number. Only lines that resemble their partner have any.
type Marks = Sides<BTreeMap<usize, Box<[Range<usize>]>>>;

impl LineSplitter {
    pub fn new(marking: Marking) -> Self {
        Self {
            marking,
            budget: StepBudget::for_a_stage(),
        }
    }

    pub fn lines<'a>(&mut self, hunk: &'a Hunk) -> impl Iterator<Item = ShownLine<'a>> + use<'a> {
        let marks = self.marks(hunk);
        hunk.lines().map(move |line| {
            let body = line.text().strip_suffix(b"\n").unwrap_or(line.text());
            let (side, number) = line.place();
            let pieces = match marks.get(side).get(&number) {
                Some(changed) => split(body, changed),
                // A changed line without marks counts as wholly changed, so it is not abridged.
                None if line.kind().is_change() => vec![Piece::new(body, false)],
                None => split(body, &[]),
            };
            ShownLine { line, pieces }
        })
    }

    fn needs_marks(&self, line: Line<'_>) -> bool {
        line.kind().is_change()
            && (self.marking == Marking::AllLines || line.text().len() > LONGEST_STRETCH)
    }

    fn marks(&mut self, hunk: &Hunk) -> Marks {
        let mut marks = Marks::default();
        if !hunk.lines().any(|line| self.needs_marks(line)) {
            return marks;
        }
        for aligned in Alignment::of(hunk, &mut self.budget).lines() {
            if let AlignedLine::Pair { old, new } = aligned
                && (self.needs_marks(old) || self.needs_marks(new))
            {
                let words = changed_words(old.text(), new.text(), &mut self.budget);
                add_marks(&mut marks, old, new, &words);
            }
        }
        marks
    }
}

fn add_marks(marks: &mut Marks, old: Line<'_>, new: Line<'_>, words: &[Replacement]) {
    // Marks that cover three quarters of both lines or more would not help the reader.
    let marked: usize = words.iter().map(Replacement::length).sum();
    let visible = old.text().trim_ascii().len() + new.text().trim_ascii().len();
    if 4 * marked < 3 * visible {
        let ((_, old_number), (_, new_number)) = (old.place(), new.place());
        let in_old = words.iter().map(|word| word.old.clone());
        let in_new = words.iter().map(|word| word.new.clone());
        marks.old.insert(old_number, in_old.collect());
        marks.new.insert(new_number, in_new.collect());
    }
}

/// Whether a hunk is longer than `bytes` even when abridged. This is cheap, since it aligns no lines.
pub(crate) fn is_surely_longer(hunk: &Hunk, bytes: usize) -> bool {
    let mut least = 0;
    hunk.lines().any(|line| {
        least += match line.text().len() {
            length @ ..=LONGEST_STRETCH => 1 + length,
            _ => 2 * KEPT_OF_STRETCH,
        };
        least > bytes
    })
}

impl<'a> Piece<'a> {
    fn new(bytes: &'a [u8], is_changed_word: bool) -> Self {
        Self {
            bytes: without_long_blanks(bytes),
            is_changed_word,
        }
    }

    fn abridged(bytes: &'a [u8]) -> Self {
        if bytes.len() <= LONGEST_STRETCH {
            return Self::new(bytes, false);
        }
        let start = next_character(bytes, KEPT_OF_STRETCH);
        let end = next_character(bytes, bytes.len() - KEPT_OF_STRETCH);
        let gap = format!("[… {} …]", counted(end - start, "unchanged byte"));
        Self {
            bytes: Cow::Owned([&bytes[..start], gap.as_bytes(), &bytes[end..]].concat()),
            is_changed_word: false,
        }
    }
}

fn without_long_blanks(bytes: &[u8]) -> Cow<'_, [u8]> {
    let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\x0c');
    let runs = || bytes.chunk_by(|a, b| is_blank(a) && is_blank(b));
    if bytes.len() <= LONGEST_BLANKS || runs().all(|run| run.len() <= LONGEST_BLANKS) {
        return Cow::Borrowed(bytes);
    }
    let mut shown = Vec::new();
    for run in runs() {
        if run.len() > LONGEST_BLANKS {
            shown.extend(format!("[… {} …]", counted(run.len(), "blank")).bytes());
        } else {
            shown.extend_from_slice(run);
        }
    }
    Cow::Owned(shown)
}

fn split<'a>(body: &'a [u8], changed: &[Range<usize>]) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for range in changed {
        // A change may include the LF, which the body lacks.
        let start = range.start.min(body.len());
        let end = range.end.min(body.len());
        pieces.push(Piece::abridged(&body[done..start]));
        pieces.push(Piece::new(&body[start..end], true));
        done = end;
    }
    pieces.push(Piece::abridged(&body[done..]));
    pieces.retain(|piece| !piece.bytes.is_empty());
    pieces
}

/// The first offset from this one on that is not inside a UTF-8 character.
fn next_character(bytes: &[u8], offset: usize) -> usize {
    let is_continuation = |byte: &&u8| **byte & 0xc0 == 0x80;
    let following = bytes[offset..].iter().take(3);
    offset + following.take_while(is_continuation).count()
}

/// Appends bytes as text. Invalid UTF-8 is escaped, so that a change from one invalid byte to another is visible.
fn push_readable(text: &mut String, bytes: &[u8]) {
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
}

/// Joins bytes into text, and hands that to `write` in parts that can each be escaped alone.
pub(crate) fn write_in_parts<'a>(
    texts: impl IntoIterator<Item = &'a [u8]>,
    mut write: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let mut part = String::new();
    for mut bytes in texts {
        while !bytes.is_empty() {
            if part.len() > LONGEST_PART {
                let held_back = part.split_off(part.len() - unfinished_command(&part));
                write(&part)?;
                part = held_back;
            }
            let length = next_character(bytes, bytes.len().min(LONGEST_PART));
            push_readable(&mut part, &bytes[..length]);
            bytes = &bytes[length..];
        }
    }
    write(&part)
}

/// The length of a trailing `#`, `##` or `:`, which the next part could complete to a GitHub workflow command.
fn unfinished_command(text: &str) -> usize {
    match text.as_bytes() {
        [.., b'#', b'#'] => 2,
        [.., b':', b':'] => 0,
        [.., b'#' | b':'] => 1,
        _ => 0,
    }
}

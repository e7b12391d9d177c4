//! A hunk's lines as people are shown them. Nothing here is escaped yet.

use crate::diff::align::{self, Unit};
use crate::diff::{Hunk, Line, LineKind, words};
use crate::text::{counted, shorten};
use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

pub(super) const NO_NEWLINE: &str = "\\ No newline at end of file";
/// An unchanged stretch of a line that is longer than this, as in minified code, is shown only by its ends.
const LONGEST_STRETCH: usize = 1000;
const KEPT_OF_STRETCH: usize = 100;

pub(super) struct ShownLine<'a> {
    pub line: Line<'a>,
    /// Its text without the LF, in pieces, each with whether it is a changed word.
    pub pieces: Vec<(String, bool)>,
    pub lacks_newline: bool,
}

pub(super) fn shown_lines(hunk: &Hunk) -> Vec<ShownLine<'_>> {
    let key = |line: &Line<'_>| (line.old_number(), line.new_number());
    let mut changes: HashMap<_, Vec<Range<usize>>> = HashMap::new();
    for unit in align::units(hunk) {
        let Unit::Pair(old, new) = unit else { continue };
        let (before, after): (Vec<_>, Vec<_>) =
            words::edits(old.text(), new.text()).into_iter().unzip();
        // Marks on nearly all of both lines would show nothing.
        let marked: usize = before.iter().chain(&after).map(Range::len).sum();
        if 4 * marked < 3 * (old.text().trim_ascii().len() + new.text().trim_ascii().len()) {
            changes.extend([(key(&old), before), (key(&new), after)]);
        }
    }
    let shown = hunk.lines().map(|line| {
        let body = line.text().strip_suffix(b"\n").unwrap_or(line.text());
        let pieces = match changes.get(&key(&line)) {
            Some(changed) => pieces(body, changed),
            // A line without a partner is all change, so none of it is cut.
            None if matches!(line.kind(), LineKind::Added | LineKind::Removed) => {
                vec![(readable(body), false)]
            }
            None => pieces(body, &[]),
        };
        ShownLine {
            line,
            pieces,
            lacks_newline: body.len() == line.text().len(),
        }
    });
    shown.collect()
}

fn pieces(body: &[u8], changed: &[Range<usize>]) -> Vec<(String, bool)> {
    let text =
        |start: usize, end: usize| readable(&body[start.min(body.len())..end.min(body.len())]);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for range in changed {
        pieces.extend([
            (abridged(text(done, range.start)), false),
            (text(range.start, range.end), true),
        ]);
        done = range.end;
    }
    pieces.push((abridged(text(done, body.len())), false));
    pieces.retain(|(text, _)| !text.is_empty());
    pieces
}

fn abridged(text: String) -> String {
    if text.len() <= LONGEST_STRETCH {
        return text;
    }
    let [start, end] = [KEPT_OF_STRETCH, text.len() - KEPT_OF_STRETCH].map(|near| {
        (near..)
            .find(|at| text.is_char_boundary(*at))
            .unwrap_or(text.len())
    });
    format!(
        "{}[… {} …]{}",
        &text[..start],
        counted(end - start, "unchanged byte"),
        &text[end..]
    )
}

/// Bytes as text, with those that are not UTF-8 as escapes, so that a change between two of them shows.
fn readable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        // Writing to a String cannot fail.
        chunk
            .invalid()
            .iter()
            .for_each(|byte| _ = write!(text, "\\x{byte:02x}"));
    }
    text
}

/// A hunk's lines with their markers, each cut to `width` characters.
pub(super) fn marked_lines(hunk: &Hunk, width: usize) -> impl Iterator<Item = (LineKind, String)> {
    shown_lines(hunk).into_iter().flat_map(
        move |ShownLine {
                  line,
                  pieces,
                  lacks_newline,
              }| {
            let text = String::from_iter(pieces.into_iter().map(|(text, _)| text));
            let text = format!("{}{}", line.kind().marker(), shorten(&text, width));
            [(line.kind(), text)]
                .into_iter()
                .chain(lacks_newline.then(|| (LineKind::Context, NO_NEWLINE.to_owned())))
        },
    )
}

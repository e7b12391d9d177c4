//! Renders a comparison as a pull request comment. Each section has its own share of the size limit.

pub(crate) mod comment;
mod hunks;

use super::delta::lines::{LineSplitter, Marking};
use super::delta::{self, words};
use super::options::Options;
use crate::diff::{Change, Delta, FileDelta, RepeatedEdit};
use crate::text::counted;
use comment::{Comment, code};
use hunks::FileHunks;
use std::io::{self, Write};

const ROOM_FOR_A_GROUP_OF_ALERTS: usize = 6_000;
const ROOM_FOR_FILES: usize = 10_000;
const ROOM_FOR_EDITS: usize = 20_000;
/// The part of the room for edits that all their literals share.
const ROOM_FOR_LITERALS: usize = 8_000;
/// The most characters in a line of an edit's sample.
const WIDEST_SAMPLE_LINE: usize = 160;

/// Writes the content of [`delta_text`](super::delta_text) as Markdown, in at most 65,536 characters, and says what did
/// not fit.
pub fn delta_markdown(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let splitter = &mut LineSplitter::new(Marking::LongLines);
    let mut comment = Comment::new(&code(&words::title(delta)), ROOM_FOR_A_GROUP_OF_ALERTS);

    // Lines may be folded only if their edits are shown, so room for the edits is reserved first.
    let edits = fitting_edits(delta, &mut comment, splitter);
    let is_folded = edits.is_some();
    let edits = edits.unwrap_or_default();
    let listed = words::listed_files(delta, is_folded);
    let mut hunks = hunks_in_order(&listed, delta, is_folded, options);
    hunks::reserve_for_alerts(&mut hunks, delta, &mut comment, splitter);
    comment.reserved += edits.len();

    for block in delta::blocks(delta, options) {
        comment.add_block(block, options);
    }
    add_files(&mut comment, delta, &listed, options);

    comment.reserved -= edits.len();
    comment.text += &edits;
    hunks::add_all(&hunks, &mut comment, splitter);
    out.write_all(comment.finish(options).as_bytes())
}

/// Orders the files for showing hunks. Modified code comes first, since changes there are the easiest to overlook.
fn hunks_in_order<'a>(
    files: &[&'a FileDelta],
    delta: &Delta,
    is_folded: bool,
    options: &Options,
) -> Vec<FileHunks<'a>> {
    if options.summary {
        return Vec::new();
    }
    let mut files = files.to_vec();
    files.sort_by_key(|file| {
        let is_modified = file.change() == Change::Modified;
        (file.in_dist_info().is_some(), !is_modified)
    });
    let with_hunks = |file: &'a FileDelta| {
        if is_folded {
            FileHunks::new(file, words::shown_hunks(delta, file, options))
        } else {
            FileHunks::new(file, file.hunks())
        }
    };
    files.into_iter().map(with_hunks).collect()
}

fn add_files(comment: &mut Comment, delta: &Delta, listed: &[&FileDelta], options: &Options) {
    if delta.files().is_empty() {
        comment.text += "\nNo file differs.\n";
        return;
    }
    comment.add_heading(&words::file_totals(delta));
    let lines = listed.iter().map(|file| {
        let path = code(&words::listed_path(file));
        let counts = words::line_counts(file);
        let remark = words::file_remark(file, options);
        format!("- {} {path} {counts} ({remark})\n", file.change())
    });
    comment.add_lines("listed file", ROOM_FOR_FILES, lines);
    let unlisted = delta.files().len() - listed.len();
    if unlisted > 0 {
        let files = counted(unlisted, "file");
        comment.text += &format!("\nAnd {files} changed only by the repeated edits.\n");
    }
}

/// The repeated edits with their samples, or without them if that is too long. Returns `None` if neither fits.
fn fitting_edits(
    delta: &Delta,
    comment: &mut Comment,
    splitter: &mut LineSplitter,
) -> Option<String> {
    let edits = delta.repeated_edits();
    if edits.is_empty() {
        return Some(String::new());
    }
    let with_literals = edits.iter().filter(|edit| !edit.literals().is_empty());
    let room_for_literals = ROOM_FOR_LITERALS / with_literals.count().max(1);

    let heading = words::edits_heading(delta);
    let mut bare = format!("\n### {heading}\n\n{}\n", words::FOLDED_LEGEND);
    let mut with_samples = bare.clone();
    let mut missing_literals = 0;
    for edit in edits {
        let sentence = words::edit(edit).spell(code);
        let mut item = format!("\n{sentence}, as at {}\n", code(&words::sample_place(edit)));
        missing_literals += push_literals(&mut item, edit, room_for_literals);
        let sample = hunks::cut_lines(edit.sample(), WIDEST_SAMPLE_LINE, splitter);
        bare += &item;
        with_samples += &format!("{item}\n{}", hunks::fenced(&sample));
    }
    let mut texts = [with_samples, bare].into_iter();
    let text = texts.find(|text| text.len() <= ROOM_FOR_EDITS)?;
    if missing_literals > 0 {
        let values = counted(missing_literals, "value");
        comment.left_out.push(values + " of repeated edits");
    }
    Some(text)
}

/// Adds the literals of an edit that fit in `room`, and returns how many do not.
fn push_literals(item: &mut String, edit: &RepeatedEdit, room: usize) -> usize {
    if edit.literals().is_empty() {
        return 0;
    }
    let mut spans = Vec::new();
    let mut used = 0;
    for span in edit.literals().iter().map(|literal| code(literal)) {
        used += span.len() + ", ".len();
        if used > room {
            break;
        }
        spans.push(span);
    }
    let missing = edit.literals().len() - spans.len();
    if missing > 0 {
        spans.push("…".to_owned());
    }
    *item += &format!("\n{} {}\n", words::literals_heading(edit), spans.join(", "));
    missing
}

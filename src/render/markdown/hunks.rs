//! Fits hunks into a comment. Room is reserved first for the lines that alerts point to.

use super::comment::{Comment, code, longest_backticks};
use crate::diff::text::NO_NEWLINE;
use crate::diff::{Delta, FileDelta, Hunk, Line, Location};
use crate::render::delta::lines::{LineSplitter, ShownLine, is_surely_longer};
use crate::render::delta::words;
use crate::text::{counted, inert};
use std::collections::BTreeMap;

const HEADING: &str = "\n### Hunks\n";
const ROOM_FOR_EXCERPTS: usize = 14_000;
/// Only this many alerts get an excerpt, since more would not fit anyway.
const MOST_ALERTS: usize = 100;
/// The most characters in a line of an excerpt.
const WIDEST_EXCERPT_LINE: usize = 400;
/// The most files that are named when hunks are left out, and the most bytes in each name.
const MOST_CUT_NAMES: usize = 4;
const LONGEST_CUT_NAME: usize = 200;
/// The bytes that a code block takes beside its body and two fences, with some to spare.
const FENCE_OVERHEAD: usize = 8;
const SHORTEST_FENCE: usize = 3;

pub(super) struct FileHunks<'a> {
    file: &'a FileDelta,
    hunks: &'a [Hunk],
    /// The excerpts to show if a whole hunk does not fit, by the hunk's index.
    excerpts: BTreeMap<usize, Vec<String>>,
    /// The bytes that are reserved for the file's title and fences.
    frame: usize,
}

impl<'a> FileHunks<'a> {
    pub fn new(file: &'a FileDelta, hunks: &'a [Hunk]) -> Self {
        Self {
            file,
            hunks,
            excerpts: BTreeMap::new(),
            frame: 0,
        }
    }

    fn title(&self) -> String {
        let path = code(&words::file_title(self.file));
        format!("\n{} {path}\n\n", self.file.change())
    }

    /// Keeps the lines around a location if they fit in `room`, and returns the bytes that they take.
    fn keep_excerpt(
        &mut self,
        location: &Location,
        room: usize,
        splitter: &mut LineSplitter,
    ) -> Option<usize> {
        let is_wanted = |line: &Line<'_>| match location.line {
            Some(number) => line.number(location.side) == Some(number),
            None => line.kind().is_change(),
        };
        let mut hunks = self.hunks.iter().enumerate();
        let (index, excerpt) =
            hunks.find_map(|(index, hunk)| Some((index, hunk.excerpt(is_wanted)?)))?;
        let mut text = format!("{}\n", inert(&excerpt.header()));
        text += &cut_lines(&excerpt, WIDEST_EXCERPT_LINE, splitter);
        let frame = self.title().len() + FENCE_OVERHEAD + 2 * fence_length(&text);
        let cost = text.len() + frame.saturating_sub(self.frame);
        let known = self.excerpts.get(&index);
        if cost > room || known.is_some_and(|known| known.contains(&text)) {
            return None;
        }
        self.frame = self.frame.max(frame);
        self.excerpts.entry(index).or_default().push(text);
        Some(cost)
    }

    /// Adds the hunks that fit, and returns their number.
    fn add_to(&self, comment: &mut Comment, splitter: &mut LineSplitter) -> usize {
        let title = self.title();
        let mut body = String::new();
        let excerpts = self.excerpts.values().flatten();
        let fences = excerpts.map(|text| fence_length(text));
        let mut fence = fences.max().unwrap_or(SHORTEST_FENCE);
        let mut shown = 0;
        comment.reserved -= self.frame;
        for (index, hunk) in self.hunks.iter().enumerate() {
            let excerpts = self.excerpts.get(&index).map(|it| it.concat());
            let excerpts = excerpts.unwrap_or_default();
            comment.reserved -= excerpts.len();
            let used = title.len() + body.len() + FENCE_OVERHEAD;
            let room = comment.room().saturating_sub(used);
            let text = hunk_text(hunk, room, splitter);
            match text.filter(|text| text.len() + 2 * fence.max(fence_length(text)) <= room) {
                Some(text) => {
                    fence = fence.max(fence_length(&text));
                    body += &text;
                    shown += 1;
                }
                None => body += &excerpts,
            }
        }
        if !body.is_empty() {
            comment.text += &title;
            comment.text += &fenced(&body);
        }
        shown
    }
}

/// Reserves room for the lines that alerts point to, the most urgent first.
pub(super) fn reserve_for_alerts(
    files: &mut [FileHunks<'_>],
    delta: &Delta,
    comment: &mut Comment,
    splitter: &mut LineSplitter,
) {
    let mut room = ROOM_FOR_EXCERPTS;
    let alerts = delta.alerts().iter().take(MOST_ALERTS);
    for location in alerts.flat_map(|alert| &alert.location) {
        let has_location =
            |it: &&mut FileHunks<'_>| it.file.path_on(location.side) == Some(&location.path);
        if let Some(file) = files.iter_mut().find(has_location) {
            room -= file.keep_excerpt(location, room, splitter).unwrap_or(0);
        }
    }
    comment.reserved += ROOM_FOR_EXCERPTS - room;
}

pub(super) fn add_all(files: &[FileHunks<'_>], comment: &mut Comment, splitter: &mut LineSplitter) {
    let start = comment.text.len();
    let mut missing = 0;
    let mut cut_paths = Vec::new();
    for file in files {
        let shown = file.add_to(comment, splitter);
        if shown < file.hunks.len() {
            missing += file.hunks.len() - shown;
            cut_paths.push(file.file.path());
        }
    }
    if comment.text.len() > start {
        comment.text.insert_str(start, HEADING);
    }
    if missing > 0 {
        let hunks = counted(missing, "hunk");
        let files = counted(cut_paths.len(), "file");
        let names = some_names(&cut_paths);
        comment
            .left_out
            .push(format!("{hunks} in {files} ({names})"));
    }
}

fn some_names(paths: &[&str]) -> String {
    let spans = paths.iter().map(|path| code(path));
    let short = spans.filter(|name| name.len() <= LONGEST_CUT_NAME);
    let mut names: Vec<String> = short.take(MOST_CUT_NAMES).collect();
    if names.len() < paths.len() {
        names.push("…".to_owned());
    }
    names.join(", ")
}

/// The text of a hunk. Returns `None` as soon as it is clear that the text is longer than `room`.
fn hunk_text(hunk: &Hunk, room: usize, splitter: &mut LineSplitter) -> Option<String> {
    if is_surely_longer(hunk, room) {
        return None;
    }
    let mut text = format!("{}\n", inert(&hunk.header()));
    for shown in splitter.lines(hunk) {
        if text.len() + shown.texts().map(<[u8]>::len).sum::<usize>() > room {
            return None;
        }
        push_line(&mut text, &shown, usize::MAX);
    }
    Some(text)
}

/// The lines of a short hunk, each cut to `width` characters.
pub(super) fn cut_lines(hunk: &Hunk, width: usize, splitter: &mut LineSplitter) -> String {
    let mut body = String::new();
    for shown in splitter.lines(hunk) {
        push_line(&mut body, &shown, width);
    }
    body
}

fn push_line(body: &mut String, shown: &ShownLine<'_>, width: usize) {
    *body += &inert(&shown.marked_text(width));
    body.push('\n');
    if shown.line.lacks_newline() {
        *body += NO_NEWLINE;
        body.push('\n');
    }
}

/// A fence must be longer than any run of backticks in its body.
fn fence_length(body: &str) -> usize {
    SHORTEST_FENCE.max(longest_backticks(body) + 1)
}

pub(super) fn fenced(body: &str) -> String {
    let fence = "`".repeat(fence_length(body));
    format!("{fence}diff\n{body}{fence}\n")
}

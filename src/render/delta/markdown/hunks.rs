//! Fitting hunks into a comment. Those that alerts point to have their room before any other.

use super::page::Page;
use super::syntax::{SHORTEST_FENCE, code, fence_length, fenced, push_line};
use crate::diff::{Alert, Delta, FileDelta, Hunk, Line, Location};
use crate::render::delta::file_words;
use crate::render::delta::lines::{LineSplitter, is_surely_longer};
use crate::text::{counted, inert};
use std::collections::BTreeMap;

const HEADING: &str = "\n### Hunks\n";
const ROOM_FOR_EXCERPTS: usize = 14_000;
/// More alerts than this leave no room for their hunks.
const MOST_ALERTS: usize = 100;
/// In characters.
const WIDEST_EXCERPT_LINE: usize = 400;
/// The files that are named as having lost hunks, and the bytes of each name.
const MOST_CUT_NAMES: usize = 4;
const LONGEST_CUT_NAME: usize = 200;
/// What a block takes beside its body and two fences, with some to spare.
const FENCE_OVERHEAD: usize = 8;

pub(super) struct FileHunks<'a> {
    file: &'a FileDelta,
    hunks: &'a [Hunk],
    /// What stands for a hunk, by its index, if there is no room for all of it.
    excerpts: BTreeMap<usize, Vec<String>>,
    /// The bytes that are promised for its title and its fences.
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
        let path = code(&file_words::title(self.file));
        format!("\n{} {path}\n\n", self.file.change())
    }

    /// Keeps the lines around a location if they fit in `room`, and gives the bytes that they take.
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
        for shown in splitter.lines(&excerpt) {
            push_line(&mut text, &shown, WIDEST_EXCERPT_LINE);
        }
        let frame = self.title().len() + FENCE_OVERHEAD + 2 * fence_length(&text);
        let cost = text.len() + frame.saturating_sub(self.frame);
        let is_known = self
            .excerpts
            .get(&index)
            .is_some_and(|it| it.contains(&text));
        if cost > room || is_known {
            return None;
        }
        self.frame = self.frame.max(frame);
        self.excerpts.entry(index).or_default().push(text);
        Some(cost)
    }

    /// Adds those hunks that fit, and gives their number.
    fn add_to(&self, page: &mut Page, splitter: &mut LineSplitter) -> usize {
        let title = self.title();
        let mut body = String::new();
        let excerpts = self.excerpts.values().flatten();
        let mut fence = excerpts
            .map(|text| fence_length(text))
            .max()
            .unwrap_or(SHORTEST_FENCE);
        let mut shown = 0;
        page.promised -= self.frame;
        for (index, hunk) in self.hunks.iter().enumerate() {
            let excerpts = self
                .excerpts
                .get(&index)
                .map(|it| it.concat())
                .unwrap_or_default();
            page.promised -= excerpts.len();
            let room = page
                .room()
                .saturating_sub(title.len() + body.len() + FENCE_OVERHEAD);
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
            page.text += &title;
            page.text += &fenced(&body);
        }
        shown
    }
}

/// Has the page keep room for the lines that alerts point to, the most urgent first.
pub(super) fn promise_room(
    files: &mut [FileHunks<'_>],
    delta: &Delta,
    page: &mut Page,
    splitter: &mut LineSplitter,
) {
    let mut alerts = Vec::from_iter(delta.alerts());
    alerts.sort_by_key(|alert| Alert::group(alert));
    let mut room = ROOM_FOR_EXCERPTS;
    for location in alerts
        .iter()
        .take(MOST_ALERTS)
        .flat_map(|alert| &alert.location)
    {
        let is_it =
            |it: &&mut FileHunks<'_>| it.file.path_on(location.side) == Some(&location.path);
        if let Some(file) = files.iter_mut().find(is_it) {
            room -= file.keep_excerpt(location, room, splitter).unwrap_or(0);
        }
    }
    page.promised += ROOM_FOR_EXCERPTS - room;
}

pub(super) fn add_all(files: &[FileHunks<'_>], page: &mut Page, splitter: &mut LineSplitter) {
    let start = page.text.len();
    let mut missing = 0;
    let mut cut_paths = Vec::new();
    for file in files {
        let shown = file.add_to(page, splitter);
        if shown < file.hunks.len() {
            missing += file.hunks.len() - shown;
            cut_paths.push(file.file.path());
        }
    }
    if page.text.len() > start {
        page.text.insert_str(start, HEADING);
    }
    if missing > 0 {
        let hunks = counted(missing, "hunk");
        let files = counted(cut_paths.len(), "file");
        let names = some_names(&cut_paths);
        page.left_out.push(format!("{hunks} in {files} ({names})"));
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

/// `None` as soon as it is clear that it takes more than `room`.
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

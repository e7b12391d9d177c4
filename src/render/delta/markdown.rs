//! The view for a pull request comment.
//!
//! All text from a wheel stands in code spans and fences, where Markdown, HTML, links and mentions
//! have no effect.

use super::file_words;
use super::lines::{LineSplitter, Marking, NO_NEWLINE, ShownLine, is_surely_longer};
use super::overview::{self, FOLDED_LEGEND};
use super::sections::{Row, sections};
use crate::diff::{Alert, Change, Delta, FileDelta, Hunk};
use crate::render::options::Options;
use crate::text::{counted, inert, shorten};
use std::borrow::Cow;
use std::io::{self, Write};

/// GitHub's limit is in characters, of which there are no more than bytes.
const COMMENT_LIMIT: usize = 65_536;
/// Kept free for headings and for saying what was left out.
const RESERVE: usize = 2_000;
/// The most bytes for each part. The hunks get the rest.
const ROOM_FOR_ALERTS: usize = 10_000;
const ROOM_FOR_A_SECTION: usize = 4_000;
const ROOM_FOR_FILES: usize = 10_000;
const ROOM_FOR_EDITS: usize = 20_000;
/// In characters.
const LONGEST_CODE: usize = 600;
const WIDEST_SAMPLE_LINE: usize = 160;
/// The files that are named as having lost hunks, and the bytes of each name.
const MOST_CUT_NAMES: usize = 4;
const LONGEST_CUT_NAME: usize = 200;
const SHORTEST_FENCE: usize = 3;
/// What a block takes beside its body and two fences, with some to spare.
const FENCE_OVERHEAD: usize = 8;

/// Writes what [`delta_text`](super::delta_text) does, in at most 65,536 characters, and says what
/// did not fit.
pub fn delta_markdown(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let mut page = Page {
        text: format!("## {}\n", code(&overview::title(delta))),
        left_out: Vec::new(),
        has_hunks: false,
        splitter: LineSplitter::new(Marking::LongLines),
    };
    let alerts = delta.alerts().iter().map(alert_item);
    page.add_list("Alerts", "alert", ROOM_FOR_ALERTS, alerts);
    for section in sections(delta) {
        let noun = format!("\"{}\" item", section.title);
        let items = section.rows.map(|row| row_item(&row));
        page.add_list(section.title, &noun, ROOM_FOR_A_SECTION, items);
    }

    // Nothing is folded unless its edit is shown, so the edits get their room before the files do.
    let edits = fitting_edits(delta, &mut page.splitter);
    let is_folded = edits.is_some();
    let is_listed = |file: &&FileDelta| !(is_folded && file_words::is_wholly_folded(file));
    let mut files: Vec<&FileDelta> = delta.files().iter().filter(is_listed).collect();
    page.add_files(delta, &files, options);
    page.text += &edits.unwrap_or_default();

    if !options.summary {
        files.sort_by_key(|file| reading_order(file));
        page.add_all_hunks(&files, |file| {
            if is_folded {
                file_words::shown_hunks(delta, file, options)
            } else {
                file.hunks()
            }
        });
    }
    out.write_all(page.finish(options).as_bytes())
}

/// Changes to existing code are the likeliest to be overlooked, so they come first.
fn reading_order(file: &FileDelta) -> impl Ord + use<> {
    let is_metadata = file.in_dist_info().is_some();
    (is_metadata, file.change() != Change::Modified)
}

struct Page {
    text: String,
    /// In words.
    left_out: Vec<String>,
    has_hunks: bool,
    splitter: LineSplitter,
}

impl Page {
    fn room(&self) -> usize {
        (COMMENT_LIMIT - RESERVE).saturating_sub(self.text.len())
    }

    /// Adds a heading, and as many items as fit in `most_bytes`.
    fn add_list(
        &mut self,
        title: &str,
        noun: &str,
        most_bytes: usize,
        items: impl Iterator<Item = String>,
    ) {
        let mut items = items.peekable();
        if items.peek().is_none() {
            return;
        }
        self.text += &format!("\n### {title}\n\n");
        let mut room = most_bytes.min(self.room());
        let mut missing = 0u64;
        for item in items {
            if item.len() <= room {
                room -= item.len();
                self.text += &item;
            } else {
                missing += 1;
            }
        }
        if missing > 0 {
            self.left_out.push(counted(missing, noun));
        }
    }

    fn add_files(&mut self, delta: &Delta, listed: &[&FileDelta], options: &Options) {
        if delta.files().is_empty() {
            self.text += "\nNo file differs.\n";
            return;
        }
        let items = listed.iter().map(|file| file_item(file, options));
        let totals = overview::file_totals(delta);
        self.add_list(&totals, "listed file", ROOM_FOR_FILES, items);
        let unlisted = delta.files().len() - listed.len();
        if unlisted > 0 {
            let files = counted(unlisted, "file");
            self.text += &format!("\nAnd {files} changed only by the repeated edits.\n");
        }
    }

    fn add_all_hunks<'a>(
        &mut self,
        files: &[&'a FileDelta],
        hunks_of: impl Fn(&'a FileDelta) -> &'a [Hunk],
    ) {
        let mut missing = 0;
        let mut cut_paths = Vec::new();
        for file in files {
            let hunks = hunks_of(file);
            let shown = self.add_hunks(file, hunks);
            if shown < hunks.len() {
                missing += hunks.len() - shown;
                cut_paths.push(file.path());
            }
        }
        if missing > 0 {
            let hunks = counted(missing, "hunk");
            let files = counted(cut_paths.len(), "file");
            let names = some_names(&cut_paths);
            self.left_out.push(format!("{hunks} in {files} ({names})"));
        }
    }

    /// Adds those hunks of a file that fit, and gives their number.
    fn add_hunks(&mut self, file: &FileDelta, hunks: &[Hunk]) -> usize {
        let heading = if self.has_hunks { "" } else { "\n### Hunks\n" };
        let path = code(&file_words::title(file));
        let title = format!("{heading}\n{} {path}\n\n", file.change());
        let mut body = String::new();
        let mut fence = SHORTEST_FENCE;
        let mut shown = 0;
        for hunk in hunks {
            let used = title.len() + body.len() + FENCE_OVERHEAD;
            let room = self.room().saturating_sub(used);
            let Some(text) = hunk_text(hunk, room, &mut self.splitter) else {
                continue;
            };
            let longer_fence = fence.max(fence_length(&text));
            if text.len() + 2 * longer_fence <= room {
                body += &text;
                fence = longer_fence;
                shown += 1;
            }
        }
        if shown > 0 {
            self.text += &title;
            self.text += &fenced(&body);
            self.has_hunks = true;
        }
        shown
    }

    fn finish(self, options: &Options) -> String {
        if self.left_out.is_empty() {
            return self.text;
        }
        let html = if options.command_line {
            "`--format html`"
        } else {
            "The HTML view"
        };
        format!(
            "{}\n**Left out to fit a comment:** {}. {html} shows everything.\n",
            self.text,
            self.left_out.join(", ")
        )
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

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn code(text: &str) -> String {
    let text = inert(&shorten(text, LONGEST_CODE)).into_owned();
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    // One space is stripped from each end of a span that has one at both.
    let needs_padding = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    if needs_padding || text.is_empty() {
        format!("{ticks} {text} {ticks}")
    } else {
        format!("{ticks}{text}{ticks}")
    }
}

/// A fence is longer than any run of backticks in it.
fn fence_length(body: &str) -> usize {
    SHORTEST_FENCE.max(longest_backticks(body) + 1)
}

fn fenced(body: &str) -> String {
    let fence = "`".repeat(fence_length(body));
    format!("{fence}diff\n{body}{fence}\n")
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

fn push_line(text: &mut String, shown: &ShownLine<'_>, width: usize) {
    let marker = shown.line.kind().marker();
    *text += &inert(&format!("{marker}{}", shorten(&shown.to_text(), width)));
    text.push('\n');
    if shown.lacks_newline() {
        *text += NO_NEWLINE;
        text.push('\n');
    }
}

fn alert_item(alert: &Alert) -> String {
    format!("- **{}** {}\n", alert.kind(), code(alert.message()))
}

fn row_item(row: &Row<'_>) -> String {
    let removed = code_list(&row.removed);
    let added = code_list(&row.added);
    let mut item = format!("- {}", code(&row.label));
    if !row.remark.is_empty() {
        item += &format!(" ({})", code(&row.remark));
    }
    match (row.removed.len(), row.added.len()) {
        (0, 0) => format!("{item}\n"),
        (0, _) => format!("{item}: added {added}\n"),
        (_, 0) => format!("{item}: removed {removed}\n"),
        (1, 1) => format!("{item}: {removed} → {added}\n"),
        _ => format!("{item}: removed {removed}; added {added}\n"),
    }
}

fn code_list(values: &[Cow<'_, str>]) -> String {
    // A row with more values than it has bytes of room is left out in any case.
    let values = values.iter().take(ROOM_FOR_A_SECTION);
    let spans: Vec<String> = values.map(|value| code(value)).collect();
    spans.join(", ")
}

fn file_item(file: &FileDelta, options: &Options) -> String {
    format!(
        "- {} {} {} ({})\n",
        file.change(),
        code(&file_words::list_title(file)),
        file_words::line_counts(file),
        file_words::remark(file, options)
    )
}

/// The repeated edits with their samples, or else without, or `None` if even that does not fit.
fn fitting_edits(delta: &Delta, splitter: &mut LineSplitter) -> Option<String> {
    if delta.repeated_edits().is_empty() {
        return Some(String::new());
    }
    let heading = overview::fold_heading(delta);
    let mut bare = format!("\n### {heading}\n\n{FOLDED_LEGEND}\n");
    let mut with_samples = bare.clone();
    for edit in delta.repeated_edits() {
        let words = overview::edit_words(edit, code);
        let item = format!("\n{words}, as at {}\n", code(&overview::sample_place(edit)));
        let mut sample = String::new();
        for shown in splitter.lines(edit.sample()) {
            push_line(&mut sample, &shown, WIDEST_SAMPLE_LINE);
        }
        bare += &item;
        with_samples += &format!("{item}\n{}", fenced(&sample));
    }
    [with_samples, bare]
        .into_iter()
        .find(|edits| edits.len() <= ROOM_FOR_EDITS)
}

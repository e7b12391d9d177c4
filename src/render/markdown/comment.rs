//! Builds a pull request comment within GitHub's size limit, and records what did not fit.
//!
//! All text from a wheel or a lock file goes in code spans and fences, where Markdown, HTML, links and mentions have no
//! effect.

use crate::diff::ApiChange;
use crate::render::block::{Block, Body, Item, MetadataRow};
use crate::render::delta::words;
use crate::render::options::Options;
use crate::text::{counted, inert, shorten};
use std::borrow::Cow;

/// GitHub's limit, in characters. Counting bytes instead is safe, since each character has at least one byte.
const COMMENT_LIMIT: usize = 65_536;
/// The bytes that are kept free for headings and for saying what was left out. A workflow can add 500 bytes
/// of its own, such as a marker and a link.
const ROOM_FOR_HEADINGS: usize = 3_000;
const ROOM_FOR_THE_API: usize = 10_000;
const ROOM_FOR_A_LIST: usize = 4_000;
/// A row of metadata with more values than this would not fit in any case.
const MOST_VALUES: usize = 4_000;
/// The most characters in a code span.
const LONGEST_CODE: usize = 600;

#[derive(Default)]
pub(crate) struct Comment {
    pub text: String,
    /// What did not fit, in phrases such as "3 risk alerts".
    pub left_out: Vec<String>,
    /// The bytes that are kept free for something that comes later.
    pub reserved: usize,
    /// The most bytes for one group of alerts.
    room_for_alerts: usize,
}

impl Comment {
    pub fn new(title: &str, room_for_alerts: usize) -> Self {
        Self {
            text: format!("## {title}\n"),
            room_for_alerts,
            ..Self::default()
        }
    }

    pub fn room(&self) -> usize {
        (COMMENT_LIMIT - ROOM_FOR_HEADINGS).saturating_sub(self.text.len() + self.reserved)
    }

    pub fn add_heading(&mut self, heading: &str) {
        self.text += &format!("\n### {heading}\n");
    }

    pub fn add_block(&mut self, block: Block<'_>, options: &Options) {
        self.add_heading(&block.heading);
        self.add_body(block, options);
    }

    /// Adds a block of which only the heading shows until the reader opens it.
    #[cfg(feature = "code")]
    pub fn add_collapsed_block(&mut self, block: Block<'_>, options: &Options) {
        self.text += &format!("\n<details><summary>{}</summary>\n", block.heading);
        self.add_body(block, options);
        self.text += "\n</details>\n";
    }

    fn add_body(&mut self, block: Block<'_>, options: &Options) {
        match block.body {
            Body::Empty => {}
            Body::Alerts(group, items) => {
                let noun = format!("{group} alert");
                self.add_lines(&noun, self.room_for_alerts, items.map(item_line));
            }
            Body::List { noun, items } => {
                self.add_lines(noun, ROOM_FOR_A_LIST, items.map(item_line));
            }
            Body::Api { changes, .. } => {
                let lines = changes.iter().map(|change| api_line(change, options));
                self.add_lines("API change", ROOM_FOR_THE_API, lines);
            }
            Body::Metadata(rows) => {
                let noun = format!("\"{}\" item", block.heading);
                self.add_lines(&noun, ROOM_FOR_A_LIST, rows.map(metadata_line));
            }
            Body::Notes(notes) => {
                let lines = notes.iter().map(|note| format!("- {}\n", code(note)));
                self.add_lines("note", ROOM_FOR_A_LIST, lines);
            }
        }
    }

    /// Adds the lines that fit in `most_bytes`, and counts the others as left out.
    pub fn add_lines(
        &mut self,
        noun: &str,
        most_bytes: usize,
        lines: impl Iterator<Item = String>,
    ) {
        let mut lines = lines.peekable();
        if lines.peek().is_some() {
            self.text.push('\n');
        }
        let mut room = most_bytes.min(self.room());
        let mut missing = 0u64;
        for line in lines {
            if line.len() <= room {
                room -= line.len();
                self.text += &line;
            } else {
                missing += 1;
            }
        }
        if missing > 0 {
            self.left_out.push(counted(missing, noun));
        }
    }

    pub fn finish(self, options: &Options) -> String {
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

fn item_line(item: Item<'_>) -> String {
    let mut sentence = item.wording.spell(code);
    for detail in item.lines_below() {
        sentence += &format!("\n  - {}", detail.spell(code));
    }
    match (item.package.map(code), item.kind) {
        (Some(package), Some(kind)) => format!("- {package} **{kind}** {sentence}\n"),
        (Some(package), None) => format!("- {package}: {sentence}\n"),
        (None, Some(kind)) => format!("- **{kind}** {sentence}\n"),
        (None, None) => format!("- {sentence}\n"),
    }
}

fn api_line(change: &ApiChange, options: &Options) -> String {
    let start = format!("- {} {}", change.kind(), code(&words::api_subject(change)));
    let place = code(&words::api_place(change));
    match words::api_remark(change, options).spell(code) {
        remark if remark.is_empty() => format!("{start} ({place})\n"),
        remark => format!("{start} ({remark}; {place})\n"),
    }
}

fn metadata_line(row: MetadataRow<'_>) -> String {
    let removed = code_list(&row.removed);
    let added = code_list(&row.added);
    let mut start = format!("- {}", code(&row.label));
    if !row.remark.is_empty() {
        start += &format!(" ({})", code(&row.remark));
    }
    match (row.removed.len(), row.added.len()) {
        (0, 0) => format!("{start}\n"),
        (0, _) => format!("{start}: added {added}\n"),
        (_, 0) => format!("{start}: removed {removed}\n"),
        (1, 1) => format!("{start}: {removed} → {added}\n"),
        _ => format!("{start}: removed {removed}; added {added}\n"),
    }
}

fn code_list(values: &[Cow<'_, str>]) -> String {
    let values = values.iter().take(MOST_VALUES);
    let spans: Vec<String> = values.map(|value| code(value)).collect();
    spans.join(", ")
}

/// A code span that the text cannot break out of.
pub(crate) fn code(text: &str) -> String {
    let text = inert(&shorten(text, LONGEST_CODE)).into_owned();
    let ticks = "`".repeat(longest_backticks(&text) + 1);
    // Markdown strips one space from each end of a span that has one at both.
    let needs_padding = text.starts_with(['`', ' ']) || text.ends_with(['`', ' ']);
    if needs_padding || text.is_empty() {
        format!("{ticks} {text} {ticks}")
    } else {
        format!("{ticks}{text}{ticks}")
    }
}

pub(super) fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

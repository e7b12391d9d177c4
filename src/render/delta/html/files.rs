//! The list of files.

use super::hunks::write_hunk;
use super::links::{Links, file_id, line_id};
use super::markup::escape;
use crate::diff::{Comparison, Delta, FileDelta, FileState, Hunk, Line};
use crate::digest::{Algorithm, Hash};
use crate::render::delta::file_words;
use crate::render::delta::lines::LineSplitter;
use crate::render::options::Options;
use std::io::{self, Write};

/// A file starts open if it is no longer than this, and the list is short enough not to be buried
/// by hunks.
const MOST_OPEN_BYTES: usize = 15_000;
const MOST_OPEN_FILES: usize = 20;
/// What a line counts for in that length beside its text.
const LINE_OVERHEAD: usize = 20;
/// The bytes of a digest that a read mark is kept under. Nobody can make two changes share them.
const KEY_LENGTH: usize = 16;

struct List<'a> {
    delta: &'a Delta,
    links: &'a Links<'a>,
    options: &'a Options,
    is_short: bool,
    most_lines: u64,
}

pub(super) fn write_files(
    out: &mut dyn Write,
    delta: &Delta,
    links: &Links<'_>,
    splitter: &mut LineSplitter,
    options: &Options,
) -> io::Result<()> {
    let files = delta.files();
    let wholly_folded = files
        .iter()
        .filter(|file| file_words::is_wholly_folded(file))
        .count();
    let list = List {
        delta,
        links,
        options,
        is_short: files.len() - wholly_folded <= MOST_OPEN_FILES,
        most_lines: files.iter().map(lines_to_read).max().unwrap_or(0),
    };
    for (index, file) in file_words::in_reading_order(delta) {
        list.write_file(out, links.files_before + index, file, splitter)?;
    }
    Ok(())
}

impl List<'_> {
    fn write_file(
        &self,
        out: &mut dyn Write,
        index: usize,
        file: &FileDelta,
        splitter: &mut LineSplitter,
    ) -> io::Result<()> {
        let hunks = file_words::shown_hunks(self.delta, file, self.options);
        let excerpts = self.links.excerpts_in(index);
        let attributes = attributes(index, file);
        if hunks.is_empty() && excerpts.is_empty() {
            write!(out, "<div {attributes}><div class=head>")?;
            self.write_head(out, index, file, self.why_bare(file))?;
            return writeln!(out, "</div></div>");
        }

        let is_open = self.is_short && file.in_dist_info().is_none() && is_short(hunks);
        let open = if is_open { " open" } else { "" };
        write!(out, "<details {attributes}{open}><summary class=head>")?;
        self.write_head(out, index, file, None)?;
        writeln!(out, "</summary><div class=hunks>")?;
        for hunk in hunks {
            let id_of = |line: &Line<'_>| Some(line_id(index, line));
            write_hunk(out, &escape(&hunk.header()), hunk, id_of, splitter)?;
        }
        for excerpt in excerpts {
            let id_of = |line: &Line<'_>| Some(line_id(index, line)).filter(|id| *id == excerpt.id);
            write_hunk(
                out,
                "The sample of a repeated edit",
                excerpt.hunk,
                id_of,
                splitter,
            )?;
        }
        writeln!(out, "</div></details>")
    }

    /// Why a row does not open, unless its remark says so.
    fn why_bare(&self, file: &FileDelta) -> Option<&'static str> {
        if file.comparison() != Comparison::Text || !file.changes_content() {
            None
        } else if file.changed_lines() == 0 {
            Some("empty")
        } else if lines_to_read(file) == 0 {
            Some("only repeated edits")
        } else if file.is_record() && !self.options.summary {
            Some("not shown, since it repeats this list")
        } else {
            Some("a summary has no hunks")
        }
    }

    fn write_head(
        &self,
        out: &mut dyn Write,
        index: usize,
        file: &FileDelta,
        why_bare: Option<&str>,
    ) -> io::Result<()> {
        let change = file.change();
        let letter = file_words::change_letter(change);
        let path = escape(&file_words::list_title(file));
        let mut remark = file_words::remark(file, self.options);
        if let Some(why) = why_bare {
            remark = format!("{why}; {remark}");
        }
        write!(out, "<b class={change} title={change}>{letter}</b>")?;
        write!(out, "<span class=path>{path}</span>")?;
        write!(out, "<span class=remark>{remark}</span>")?;
        write!(
            out,
            "<span class=counts>{}</span>",
            file_words::line_counts(file)
        )?;
        self.write_bar(out, file)?;
        let id = file_id(index);
        write!(
            out,
            r##"<a href="#{id}" aria-label="Link to this file">#</a>"##
        )?;
        write!(
            out,
            "<label class=read><input type=checkbox autocomplete=off> Read</label>"
        )
    }

    fn write_bar(&self, out: &mut dyn Write, file: &FileDelta) -> io::Result<()> {
        // On a linear scale one generated file would leave every other bar empty.
        let lines = lines_to_read(file) as f64;
        let percent = 100.0 * lines.ln_1p() / (self.most_lines.max(1) as f64).ln_1p();
        let percent_per_line = percent / lines.max(1.0);
        let added = file.remaining_insertions() as f64 * percent_per_line;
        let removed = file.remaining_deletions() as f64 * percent_per_line;
        write!(
            out,
            r#"<span class=bar><ins style="width:{added:.0}%"></ins>"#
        )?;
        write!(out, r#"<del style="width:{removed:.0}%"></del></span>"#)
    }
}

fn attributes(index: usize, file: &FileDelta) -> String {
    let folded = if file_words::is_wholly_folded(file) {
        " folded"
    } else {
        ""
    };
    let mut attributes = format!(
        r#"id={} class="file{folded}" data-key={} data-path="{}""#,
        file_id(index),
        read_mark_key(file),
        escape(file.path())
    );
    if let Some(old_path) = file.old_path() {
        attributes += &format!(r#" data-old-path="{}""#, escape(old_path));
    }
    attributes
}

/// It stands for the change itself, so a mark holds on any page with that change, and on no other.
fn read_mark_key(file: &FileDelta) -> String {
    let side = |state: Option<&FileState>| match state {
        Some(state) => {
            let hash = state
                .hash()
                .map(|hash| hash.to_string())
                .unwrap_or_default();
            format!("{hash} {} {}", state.is_executable(), state.is_link())
        }
        None => String::new(),
    };
    let change = format!(
        "{}\n{}\n{}",
        side(file.old_file()),
        side(file.new_file()),
        file_words::title(file)
    );
    hex::encode(&Hash::of_bytes(Algorithm::Sha256, change.as_bytes()).digest()[..KEY_LENGTH])
}

fn lines_to_read(file: &FileDelta) -> u64 {
    file.remaining_insertions() + file.remaining_deletions()
}

fn is_short(hunks: &[Hunk]) -> bool {
    let lines = hunks.iter().flat_map(Hunk::lines);
    let bytes: usize = lines.map(|line| line.text().len() + LINE_OVERHEAD).sum();
    bytes <= MOST_OPEN_BYTES
}

//! Writes a page's changed files with their hunks, the repeated edits, and the toolbar above the files.

use super::links::{Links, Place, file_id};
use super::markup::{Html, Page, html};
use crate::diff::text::NO_NEWLINE;
use crate::diff::{Comparison, Delta, FileDelta, FileState, Hunk, Line, LineKind};
use crate::digest::{Algorithm, Hash};
use crate::render::delta::lines::{LineSplitter, Marking, ShownLine, write_in_parts};
use crate::render::delta::words;
use crate::render::options::Options;
use crate::text::grouped;
use std::io;

/// A file starts expanded only if its hunks are short and the comparison has few files.
const MOST_OPEN_BYTES: usize = 15_000;
const MOST_OPEN_FILES: usize = 20;
/// The bytes that each line adds to the length of a hunk, on top of its text.
const LINE_OVERHEAD: usize = 20;
/// The length in bytes of the key under which a file's "Read" checkbox is stored. The key is long enough that an
/// attacker cannot make two changes collide.
const KEY_LENGTH: usize = 16;

/// Writes the repeated edits and the files of one comparison.
pub(crate) struct FileWriter<'a> {
    delta: &'a Delta,
    links: &'a Links<'a>,
    options: &'a Options,
    splitter: LineSplitter,
    has_few_files: bool,
    /// The largest number of unfolded changed lines in any one file.
    most_lines: u64,
}

impl<'a> FileWriter<'a> {
    pub fn new(delta: &'a Delta, links: &'a Links<'a>, options: &'a Options) -> Self {
        Self {
            delta,
            links,
            options,
            splitter: LineSplitter::new(Marking::AllLines),
            has_few_files: words::listed_files(delta, true).len() <= MOST_OPEN_FILES,
            most_lines: delta.files().iter().map(lines_to_read).max().unwrap_or(0),
        }
    }

    pub fn write_edits(&mut self, page: &mut Page<'_>) -> io::Result<()> {
        let delta = self.delta;
        if !delta.repeated_edits().is_empty() {
            page.line(html!("<h2>{}</h2>", words::edits_heading(delta)))?;
            page.line(html!("<p class=dim>{}</p>", words::FOLDED_LEGEND))?;
        }
        for edit in delta.repeated_edits() {
            let sentence = Html::wording(&words::edit(edit), Html::code);
            page.write(html!("<details class=edit><summary class=head>"))?;
            page.line(html!(
                "<span>{}</span></summary><div class=hunks>",
                sentence
            ))?;
            let header = Html::text(&words::sample_place(edit)).link_to(self.links.to_sample(edit));
            self.write_hunk(page, header, edit.sample(), |_| None)?;
            page.line(html!("</div>"))?;
            if !edit.literals().is_empty() {
                page.line(html!("<p class=literals>{}", words::literals_heading(edit)))?;
                for literal in edit.literals() {
                    page.line(Html::code(literal))?;
                }
                page.line(html!("</p>"))?;
            }
            page.line(html!("</details>"))?;
        }
        Ok(())
    }

    pub fn write_heading(&self, page: &mut Page<'_>) -> io::Result<()> {
        if self.delta.files().is_empty() {
            return page.line(html!("<p>No file differs.</p>"));
        }
        page.line(html!("<h2>{}</h2>", words::file_totals(self.delta)))
    }

    pub fn write_files(&mut self, page: &mut Page<'_>) -> io::Result<()> {
        for (index, file) in words::in_reading_order(self.delta) {
            self.write_file(page, self.links.files_before + index, file)?;
        }
        Ok(())
    }

    fn write_file(
        &mut self,
        page: &mut Page<'_>,
        index: usize,
        file: &FileDelta,
    ) -> io::Result<()> {
        let hunks = words::shown_hunks(self.delta, file, self.options);
        let excerpts = self.links.excerpts_in(index);
        let attributes = attributes(index, file);
        if hunks.is_empty() && excerpts.is_empty() {
            page.write(html!("<div {}><div class=head>", attributes))?;
            self.write_row(page, index, file, self.why_without_hunks(file))?;
            return page.line(html!("</div></div>"));
        }

        let is_open = self.has_few_files && file.in_dist_info().is_none() && is_short(hunks);
        let open = if is_open { " open" } else { "" };
        page.write(html!(
            "<details {}{}><summary class=head>",
            attributes,
            open
        ))?;
        self.write_row(page, index, file, None)?;
        page.line(html!("</summary><div class=hunks>"))?;
        let place_of = |line: &Line<'_>| Some(Place::of(index, line));
        for hunk in hunks {
            self.write_hunk(page, Html::text(&hunk.header()), hunk, place_of)?;
        }
        for (hunk, place) in excerpts {
            // Only the folded line gets an id, since a hunk may show the lines around it too.
            let if_folded = |line: &Line<'_>| place_of(line).filter(|it| it == place);
            self.write_hunk(
                page,
                html!("The sample of a repeated edit"),
                hunk,
                if_folded,
            )?;
        }
        page.line(html!("</div></details>"))
    }

    /// Says why a file has no hunks to expand, unless the file's remark already does.
    fn why_without_hunks(&self, file: &FileDelta) -> Option<&'static str> {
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

    fn write_row(
        &self,
        page: &mut Page<'_>,
        index: usize,
        file: &FileDelta,
        why_without_hunks: Option<&str>,
    ) -> io::Result<()> {
        let change = file.change().to_string();
        let letter = words::change_letter(file.change());
        let path = words::listed_path(file);
        let mut remark = words::file_remark(file, self.options);
        if let Some(why) = why_without_hunks {
            remark = format!("{why}; {remark}");
        }
        let counts = words::line_counts(file);
        page.write(html!("<b class={0} title={0}>{1}</b>", change, letter))?;
        page.write(html!("<span class=path>{}</span>", path))?;
        page.write(html!("<span class=remark>{}</span>", remark))?;
        page.write(html!("<span class=counts>{}</span>", counts))?;
        page.write(html!(
            "{}<a href=\"#{}\" aria-label=\"Link to this file\">#</a>\
             <label class=read><input type=checkbox autocomplete=off> Read</label>",
            self.bar(file),
            file_id(index)
        ))
    }

    /// A bar whose length shows how many unfolded changed lines a file has.
    fn bar(&self, file: &FileDelta) -> Html {
        // The scale is logarithmic, since on a linear one a single generated file would leave every other bar empty.
        let lines = lines_to_read(file) as f64;
        let percent = 100.0 * lines.ln_1p() / (self.most_lines.max(1) as f64).ln_1p();
        let percent_per_line = percent / lines.max(1.0);
        let width = |lines: u64| format!("width:{:.0}%", lines as f64 * percent_per_line);
        html!(
            r#"<span class=bar><ins style="{}"></ins><del style="{}"></del></span>"#,
            width(file.remaining_insertions()),
            width(file.remaining_deletions())
        )
    }

    /// Writes a hunk. `place_of` gives the place of each line that a link can lead to.
    fn write_hunk(
        &mut self,
        page: &mut Page<'_>,
        header: Html,
        hunk: &Hunk,
        place_of: impl Fn(&Line<'_>) -> Option<Place>,
    ) -> io::Result<()> {
        page.line(html!("<h3>{}</h3>", header))?;
        for shown in self.splitter.lines(hunk) {
            write_line(page, place_of(&shown.line).map(Place::id), &shown)?;
        }
        Ok(())
    }
}

fn write_line(page: &mut Page<'_>, id: Option<String>, shown: &ShownLine<'_>) -> io::Result<()> {
    page.write(html!("<p"))?;
    if let Some(id) = id {
        page.write(html!(" id={}", id))?;
    }
    page.write(match shown.line.kind() {
        LineKind::Removed => html!(" class=d"),
        LineKind::Added => html!(" class=a"),
        LineKind::Folded => html!(" class=f"),
        LineKind::Context => html!(""),
    })?;
    if let Some(number) = shown.line.old_number() {
        page.write(html!(" data-o={}", number))?;
    }
    if let Some(number) = shown.line.new_number() {
        page.write(html!(" data-n={}", number))?;
    }
    page.write(html!(">"))?;
    for piece in &shown.pieces {
        if piece.is_changed_word {
            page.write(html!("<mark>"))?;
        }
        write_in_parts([&*piece.bytes], |part| page.write(Html::text(part)))?;
        if piece.is_changed_word {
            page.write(html!("</mark>"))?;
        }
    }
    page.line(html!("</p>"))?;
    if shown.line.lacks_newline() {
        page.line(html!("<p class=dim>{}</p>", NO_NEWLINE))?;
    }
    Ok(())
}

fn attributes(index: usize, file: &FileDelta) -> Html {
    let class = if words::is_wholly_folded(file) {
        "file folded"
    } else {
        "file"
    };
    let (id, key) = (file_id(index), read_mark_key(file));
    let start = html!(r#"id={} class="{}" data-key={}"#, id, class, key);
    let start = html!(r#"{} data-path="{}""#, start, file.path());
    match file.old_path() {
        Some(old_path) => html!(r#"{} data-old-path="{}""#, start, old_path),
        None => start,
    }
}

/// The storage key for a file's "Read" checkbox. The key is a digest of the change, so the mark carries over to any
/// page with the same change, and to no other.
fn read_mark_key(file: &FileDelta) -> String {
    let side = |state: &FileState| {
        let hash = state.hash().map(|hash| hash.to_string());
        let hash = hash.unwrap_or_default();
        format!("{hash} {} {}", state.is_executable(), state.is_link())
    };
    let old = file.old_file().map(side).unwrap_or_default();
    let new = file.new_file().map(side).unwrap_or_default();
    let change = format!("{old}\n{new}\n{}", words::file_title(file));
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

/// Writes the filter and the buttons, which must come first in the element with the id `files`.
pub(crate) fn write_toolbar(page: &mut Page<'_>, deltas: &[&Delta]) -> io::Result<()> {
    page.line(html!(
        r#"<div id=tools>
<input id=filter type=search autocomplete=off placeholder="Filter, such as *.py (press /)" aria-label="Filter by path">"#
    ))?;
    let files = deltas.iter().flat_map(|delta| delta.files());
    let wholly_folded = files.filter(|file| words::is_wholly_folded(file)).count();
    if wholly_folded > 0 {
        page.line(html!(
            "<label><input id=folded type=checkbox autocomplete=off> \
             Show the {} that only repeated edits changed</label>",
            grouped(wholly_folded as u64)
        ))?;
    }
    page.line(html!(
        r##"<button id=expand>Expand</button><button id=collapse>Collapse</button><a href="#top">Top</a>
<output id=count></output><output id=read></output></div>"##
    ))
}

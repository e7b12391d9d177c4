//! Writes a page's changed files and its repeated edits.

use super::hunks::write_hunk;
use super::links::{Links, file_id};
use super::markup::{Html, Page, html, mark_key};
use crate::diff::{Change, Comparison, Delta, FileDelta, FileState, Hunk};
use crate::render::delta::lines::{LineSplitter, Marking};
use crate::render::delta::words;
use crate::render::options::Options;
use std::io;

/// A file starts expanded only if its hunks are short and the page has few files.
const MOST_OPEN_BYTES: u64 = 15_000;
const MOST_OPEN_FILES: usize = 20;

pub(crate) fn has_few_files(deltas: &[&Delta]) -> bool {
    let counts = deltas
        .iter()
        .map(|delta| words::listed_files(delta, true).len());
    counts.sum::<usize>() <= MOST_OPEN_FILES
}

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
    pub fn new(
        delta: &'a Delta,
        links: &'a Links<'a>,
        options: &'a Options,
        has_few_files: bool,
    ) -> Self {
        Self {
            delta,
            links,
            options,
            splitter: LineSplitter::new(Marking::AllLines),
            has_few_files,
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
            page.line(html!("<span>{}</span></summary>", sentence))?;
            let header = Html::text(&words::sample_place(edit)).link_to(self.links.to_sample(edit));
            page.stored("hunks", edit.sample().size(), |page| {
                write_hunk(page, &mut self.splitter, header, edit.sample(), |_| &[])
            })?;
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

    /// Writes what the filter and the counts need to know of each file, since its row may not be unpacked yet. A line has
    /// the file's id, the key of its mark, whether it is wholly folded, and its paths.
    pub fn write_index(&self, page: &mut Page<'_>) -> io::Result<()> {
        page.write(html!("<div class=index hidden>"))?;
        for (index, file) in (self.links.files_before..).zip(self.delta.files()) {
            let is_folded = usize::from(words::is_wholly_folded(file));
            page.write(html!(
                "{}\t{}\t{}\t{}",
                file_id(index),
                read_mark_key(file),
                is_folded,
                file.path()
            ))?;
            page.line(
                file.old_path()
                    .map_or_else(Html::default, |path| html!("\t{}", path)),
            )?;
        }
        page.line(html!("</div>"))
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
        let attributes = html!(
            r#"id={} class=file data-path="{}""#,
            file_id(index),
            file.path()
        );
        if hunks.is_empty() && excerpts.is_empty() {
            page.write(html!("<div {}><div class=head>", attributes))?;
            self.write_row(page, index, file, self.why_without_hunks(file))?;
            return page.line(html!("</div></div>"));
        }

        let size = hunks
            .iter()
            .chain(excerpts.iter().copied())
            .map(Hunk::size)
            .sum();
        let is_open =
            self.has_few_files && file.in_dist_info().is_none() && size <= MOST_OPEN_BYTES;
        let open = if is_open { " open" } else { "" };
        page.write(html!(
            "<details {}{}><summary class=head>",
            attributes,
            open
        ))?;
        self.write_row(page, index, file, None)?;
        page.write(html!("</summary>"))?;
        let (links, splitter) = (self.links, &mut self.splitter);
        page.stored("hunks", size, |page| {
            for hunk in hunks {
                let header = Html::text(&hunk.header());
                write_hunk(page, splitter, header, hunk, |line| {
                    links.notes_on_line(index, line)
                })?;
            }
            for hunk in excerpts {
                write_hunk(
                    page,
                    splitter,
                    html!("The sample of a repeated edit"),
                    hunk,
                    |_| &[],
                )?;
            }
            Ok(())
        })?;
        page.line(html!("</details>"))
    }

    /// Says why a file has no hunks to expand, unless the file's remark already does.
    fn why_without_hunks(&self, file: &FileDelta) -> Option<&'static str> {
        if file.comparison() != Comparison::Text || !file.changes_content() {
            None
        } else if file.changed_lines() == 0 {
            Some("empty")
        } else if lines_to_read(file) == 0 {
            Some("only repeated edits")
        } else if file.change() == Change::Removed && !self.options.summary {
            Some("the text of a deleted file is left out")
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
        page.write(html!(
            "<span class=counts>{}</span>{}",
            counts,
            self.bar(file)
        ))?;
        for note in self.links.notes_on_file(index) {
            page.write(html!("<span class=note>{}</span>", note))?;
        }
        Ok(())
    }

    /// A bar whose length shows how many unfolded changed lines a file has.
    fn bar(&self, file: &FileDelta) -> Html {
        // The scale is logarithmic, since on a linear one a single generated file would leave every other bar empty.
        let lines = lines_to_read(file) as f64;
        let percent = 100.0 * lines.ln_1p() / (self.most_lines.max(1) as f64).ln_1p();
        let percent_per_line = percent / lines.max(1.0);
        let width = |lines: u64| format!("{:.0}%", lines as f64 * percent_per_line);
        html!(
            r#"<i class=bar style="--a:{};--d:{}"></i>"#,
            width(file.remaining_insertions()),
            width(file.remaining_deletions())
        )
    }
}

fn read_mark_key(file: &FileDelta) -> String {
    let side = |state: &FileState| {
        let hash = state.hash().map(|hash| hash.to_string());
        let hash = hash.unwrap_or_default();
        format!("{hash} {} {}", state.is_executable(), state.is_link())
    };
    let old = file.old_file().map(side).unwrap_or_default();
    let new = file.new_file().map(side).unwrap_or_default();
    mark_key(&format!("{old}\n{new}\n{}", words::file_title(file)))
}

fn lines_to_read(file: &FileDelta) -> u64 {
    file.remaining_insertions() + file.remaining_deletions()
}

//! The view for a terminal.

use super::lines::{LineSplitter, Marking, NO_NEWLINE, ShownLine, write_in_parts};
use super::overview::{self, FOLDED_LEGEND};
use super::sections::{Row, sections};
use super::{alerts, api, file_words};
use crate::diff::{Change, Delta, FileDelta, Hunk, LineKind, RepeatedEdit};
use crate::render::options::{BOLD, CYAN, DIM, GREEN, Options, RED, YELLOW, group_style};
use crate::text::{counted, inert, shorten};
use anstyle::Style;
use std::io::{self, Write};

/// In characters. A longer path does not widen the column of paths.
const WIDEST_PATH: usize = 70;
const WIDEST_SAMPLE_LINE: usize = 400;
const MOST_API_CHANGES: usize = 200;
const MOST_LITERALS_IN_SUMMARY: usize = 20;

/// Writes alerts, API and metadata deltas, files and repeated edits, and then every hunk that is not
/// folded.
pub fn delta_text(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    writeln!(out, "{}", options.paint(BOLD, overview::title(delta)))?;
    write_alerts(out, delta, options)?;
    write_api(out, delta, options)?;
    for section in sections(delta, options) {
        write_heading(out, section.title, options)?;
        for row in section.rows {
            write_row(out, &row, options)?;
        }
    }
    if delta.files().is_empty() {
        return writeln!(out, "\nNo file differs.");
    }
    write_files(out, delta, options)?;

    let splitter = &mut LineSplitter::new(Marking::LongLines);
    if !delta.repeated_edits().is_empty() {
        write_heading(out, &overview::fold_heading(delta), options)?;
        writeln!(out, "  {FOLDED_LEGEND}")?;
    }
    for edit in delta.repeated_edits() {
        write_edit(out, edit, splitter, options)?;
    }
    for (_, file) in file_words::in_reading_order(delta) {
        let hunks = file_words::shown_hunks(delta, file, options);
        if !hunks.is_empty() {
            let heading = format!("{} {}", file.change(), file_words::title(file));
            write_heading(out, &heading, options)?;
        }
        for hunk in hunks {
            write_hunk(out, hunk, splitter, options)?;
        }
    }
    Ok(())
}

fn write_heading(out: &mut dyn Write, heading: &str, options: &Options) -> io::Result<()> {
    writeln!(out, "\n{}", options.paint(BOLD, heading))
}

fn write_alerts(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    if delta.alerts().is_empty() {
        write_heading(out, alerts::NONE, options)?;
    }
    for (group, alerts) in alerts::by_group(delta.alerts(), options) {
        write_heading(out, &alerts::heading(group), options)?;
        for alert in alerts {
            let kind = options.paint(group_style(group), format!("[{}]", alert.kind));
            writeln!(out, "  {kind} {}", inert(alert.wording.as_str()))?;
        }
    }
    if !delta.unexamined().is_empty() {
        write_heading(out, alerts::UNEXAMINED, options)?;
    }
    for module in delta.unexamined() {
        writeln!(
            out,
            "  {}",
            inert(alerts::unexamined(module, options).as_str())
        )?;
    }
    Ok(())
}

fn write_api(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let Some(api) = delta.api() else {
        return Ok(());
    };
    write_heading(out, &api::heading(api), options)?;
    let changes = api::in_reading_order(api);
    let (changes, more) = options.abridge(&changes, MOST_API_CHANGES, MOST_API_CHANGES / 2);
    let widths = changes.iter().map(|change| change.kind().id().len());
    let width = widths.max().unwrap_or(0);
    for change in changes {
        let style = if change.is_sure() { RED } else { YELLOW };
        let kind = options.paint(style, format!("{:width$}", change.kind()));
        let remark = api::remark(change, options);
        let gap = if remark.is_empty() { "" } else { "; " };
        let remark = options.paint(DIM, format!("({remark}{gap}{})", api::place(change)));
        writeln!(out, "  {kind}  {} {remark}", inert(&api::subject(change)))?;
    }
    if more > 0 {
        writeln!(out, "  {}", options.more(more, "changes"))?;
    }
    Ok(())
}

fn write_row(out: &mut dyn Write, row: &Row<'_>, options: &Options) -> io::Result<()> {
    let remark = if row.remark.is_empty() {
        String::new()
    } else {
        format!(" ({})", row.remark)
    };
    writeln!(out, "  {}{}", inert(&row.label), options.paint(DIM, remark))?;
    for value in &row.removed {
        writeln!(out, "    {}", options.paint(RED, format!("- {value}")))?;
    }
    for value in &row.added {
        writeln!(out, "    {}", options.paint(GREEN, format!("+ {value}")))?;
    }
    Ok(())
}

fn write_files(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    write_heading(out, &overview::file_totals(delta), options)?;
    let is_listed = |file: &&FileDelta| options.verbose || !file_words::is_wholly_folded(file);
    let files = file_words::in_reading_order(delta).into_iter();
    let listed: Vec<&FileDelta> = files.map(|(_, file)| file).filter(is_listed).collect();

    let mut path_width = 0;
    let mut counts_width = 0;
    for file in &listed {
        let width = file_words::list_title(file).chars().count();
        if width <= WIDEST_PATH {
            path_width = path_width.max(width);
        }
        counts_width = counts_width.max(file_words::line_counts(file).len());
    }
    for file in &listed {
        let style = match file.change() {
            Change::Added => GREEN,
            Change::Removed => RED,
            Change::Modified | Change::Renamed => YELLOW,
        };
        writeln!(
            out,
            "  {} {:path_width$}  {:counts_width$}  {}",
            options.paint(style, file_words::change_letter(file.change()).to_string()),
            inert(&file_words::list_title(file)),
            file_words::line_counts(file),
            options.paint(DIM, file_words::remark(file, options))
        )?;
    }

    let unlisted = delta.files().len() - listed.len();
    if unlisted > 0 {
        let files = counted(unlisted, "file");
        write!(out, "  … and {files} changed only by the repeated edits")?;
        if options.command_line {
            write!(out, " (-v lists them)")?;
        }
        writeln!(out)?;
    }
    Ok(())
}

fn write_edit(
    out: &mut dyn Write,
    edit: &RepeatedEdit,
    splitter: &mut LineSplitter,
    options: &Options,
) -> io::Result<()> {
    let words = overview::edit_words(edit, |text| format!("`{text}`"));
    writeln!(out, "\n  {}", options.paint(YELLOW, words))?;
    write_literals(out, edit, options)?;
    let place = overview::sample_place(edit);
    writeln!(out, "    {}", options.paint(DIM, place))?;
    for shown in splitter.lines(edit.sample()) {
        let marker = shown.line.kind().marker();
        let text = format!("{marker}{}", shorten(&shown.to_text(), WIDEST_SAMPLE_LINE));
        writeln!(out, "    {}", options.paint(line_style(&shown), text))?;
        if shown.lacks_newline() {
            writeln!(out, "    {NO_NEWLINE}")?;
        }
    }
    Ok(())
}

fn write_literals(out: &mut dyn Write, edit: &RepeatedEdit, options: &Options) -> io::Result<()> {
    let mut literals = edit.literals();
    if literals.is_empty() {
        return Ok(());
    }
    let mut more = 0;
    if options.summary {
        (literals, more) = options.abridge(
            literals,
            MOST_LITERALS_IN_SUMMARY,
            MOST_LITERALS_IN_SUMMARY / 2,
        );
    }
    writeln!(out, "    {}", overview::literals_heading(edit))?;
    for literal in literals {
        writeln!(out, "      {}", inert(literal))?;
    }
    if more > 0 {
        writeln!(out, "      {}", options.more(more, ""))?;
    }
    Ok(())
}

pub(super) fn write_hunk(
    out: &mut dyn Write,
    hunk: &Hunk,
    splitter: &mut LineSplitter,
    options: &Options,
) -> io::Result<()> {
    writeln!(out, "{}", options.paint(CYAN, hunk.header()))?;
    for shown in splitter.lines(hunk) {
        let marker = [shown.line.kind().marker() as u8];
        let texts = [&marker[..]].into_iter().chain(shown.texts());
        write_in_parts(texts, |part| {
            out.write_all(options.paint(line_style(&shown), part).as_bytes())
        })?;
        writeln!(out)?;
        if shown.lacks_newline() {
            writeln!(out, "{NO_NEWLINE}")?;
        }
    }
    Ok(())
}

fn line_style(shown: &ShownLine<'_>) -> Style {
    match shown.line.kind() {
        LineKind::Removed => RED,
        LineKind::Added => GREEN,
        LineKind::Folded => DIM,
        LineKind::Context => Style::new(),
    }
}

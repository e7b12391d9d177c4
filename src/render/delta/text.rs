//! The view for a terminal.

use super::lines::marked_lines;
use super::overview::{self, FOLDED_LEGEND, Row};
use crate::diff::{Change, Delta, Hunk, LineKind};
use crate::render::options::{BOLD, CYAN, DIM, GREEN, Options, RED, YELLOW};
use crate::text::{counted, inert};
use anstyle::Style;
use std::io::{self, Write};

/// Writes alerts, metadata deltas, files and repeated edits, and then every hunk that is not folded.
pub fn delta_text(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let heading = |text: &str| format!("\n{}", options.paint(BOLD, text));
    writeln!(out, "{}", options.paint(BOLD, overview::title(delta)))?;
    if !delta.alerts().is_empty() {
        writeln!(out, "{}", heading("Alerts"))?;
    }
    for alert in delta.alerts() {
        writeln!(
            out,
            "  {} {}",
            options.paint(YELLOW.bold(), format!("[{}]", alert.kind())),
            inert(alert.message())
        )?;
    }
    for (title, rows) in overview::sections(delta) {
        writeln!(out, "{}", heading(title))?;
        rows.iter()
            .try_for_each(|row| write_row(out, row, options))?;
    }
    if delta.files().is_empty() {
        return writeln!(out, "\nNo file differs.");
    }
    writeln!(out, "{}", heading(&overview::file_totals(delta)))?;
    write_files(out, delta, options)?;

    if !delta.repeated_edits().is_empty() {
        writeln!(
            out,
            "{}\n  {FOLDED_LEGEND}",
            heading(&format!("Repeated edits: {}", overview::fold_totals(delta)))
        )?;
    }
    for edit in delta.repeated_edits() {
        writeln!(
            out,
            "\n  {}",
            options.paint(
                YELLOW,
                overview::edit_words(edit, |text| format!("`{text}`"))
            )
        )?;
        writeln!(
            out,
            "    {}",
            options.paint(DIM, overview::sample_place(edit))
        )?;
        write_lines(out, edit.sample(), "    ", 400, options)?;
    }
    for file in delta.files().iter().filter(|_| !options.summary) {
        for (index, hunk) in overview::shown_hunks(delta, file).iter().enumerate() {
            if index == 0 {
                writeln!(
                    out,
                    "{}",
                    heading(&format!("{} {}", file.change(), overview::file_title(file)))
                )?;
            }
            write_hunk(out, hunk, options)?;
        }
    }
    Ok(())
}

fn write_row(out: &mut dyn Write, row: &Row, options: &Options) -> io::Result<()> {
    let remark = if row.remark.is_empty() {
        String::new()
    } else {
        format!(" ({})", row.remark)
    };
    writeln!(out, "  {}{}", inert(&row.label), options.paint(DIM, remark))?;
    row.removed
        .iter()
        .try_for_each(|value| writeln!(out, "    {}", options.paint(RED, format!("- {value}"))))?;
    row.added
        .iter()
        .try_for_each(|value| writeln!(out, "    {}", options.paint(GREEN, format!("+ {value}"))))
}

fn write_files(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let listed = Vec::from_iter(
        delta
            .files()
            .iter()
            .filter(|file| options.verbose || !overview::is_wholly_folded(file)),
    );
    let width = listed
        .iter()
        .map(|file| overview::list_title(file).chars().count())
        .filter(|width| *width <= 70)
        .max()
        .unwrap_or(0);
    let counts_width = listed
        .iter()
        .map(|file| overview::line_counts(file).len())
        .max()
        .unwrap_or(0);
    for file in &listed {
        let style = match file.change() {
            Change::Added => GREEN,
            Change::Removed => RED,
            _ => YELLOW,
        };
        let letter = options.paint(style, overview::change_letter(file.change()).to_string());
        let (title, counts) = (overview::list_title(file), overview::line_counts(file));
        writeln!(
            out,
            "  {letter} {:width$}  {counts:counts_width$}  {}",
            inert(&title),
            options.paint(DIM, overview::file_remark(file))
        )?;
    }
    match delta.files().len() - listed.len() {
        0 => Ok(()),
        rest => writeln!(
            out,
            "  … and {} changed only by the repeated edits (-v lists them)",
            counted(rest, "file")
        ),
    }
}

pub(super) fn write_hunk(out: &mut dyn Write, hunk: &Hunk, options: &Options) -> io::Result<()> {
    writeln!(out, "{}", options.paint(CYAN, hunk.header()))?;
    write_lines(out, hunk, "", usize::MAX, options)
}

fn write_lines(
    out: &mut dyn Write,
    hunk: &Hunk,
    indent: &str,
    width: usize,
    options: &Options,
) -> io::Result<()> {
    marked_lines(hunk, width).try_for_each(|(kind, text)| {
        let style = match kind {
            LineKind::Removed => RED,
            LineKind::Added => GREEN,
            LineKind::Folded => DIM,
            LineKind::Context => Style::new(),
        };
        writeln!(out, "{indent}{}", options.paint(style, text))
    })
}

//! Blocks, hunks and a whole comparison as text for a terminal.

use super::block::{Block, Body, Item, MetadataRow};
use super::delta::lines::{LineSplitter, Marking, ShownLine, write_in_parts};
use super::delta::{self, words};
use super::options::{BOLD, CYAN, DIM, GREEN, Options, RED, YELLOW, group_style};
use crate::diff::text::NO_NEWLINE;
use crate::diff::{ApiChange, Change, Delta, Hunk, LineKind, RepeatedEdit};
use crate::text::{counted, inert};
use anstyle::Style;
use std::io::{self, Write};

/// A path with more characters than this does not widen the column of paths.
const WIDEST_PATH: usize = 70;
const WIDEST_SAMPLE_LINE: usize = 400;
const MOST_API_CHANGES: usize = 200;
/// The most literals of an edit that a summary shows.
const MOST_LITERALS: usize = 20;

/// Writes alerts, API and metadata changes, files and repeated edits, and then every hunk that is
/// not folded.
pub fn delta_text(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    writeln!(out, "{}", options.paint(BOLD, words::title(delta)))?;
    write_blocks(out, delta::blocks(delta, options), options)?;
    if delta.files().is_empty() {
        return writeln!(out, "\nNo file differs.");
    }
    write_files(out, delta, options)?;

    let splitter = &mut LineSplitter::new(Marking::LongLines);
    if !delta.repeated_edits().is_empty() {
        write_heading(out, &words::edits_heading(delta), options)?;
        writeln!(out, "  {}", words::FOLDED_LEGEND)?;
    }
    for edit in delta.repeated_edits() {
        write_edit(out, edit, splitter, options)?;
    }
    for (_, file) in words::in_reading_order(delta) {
        let hunks = words::shown_hunks(delta, file, options);
        if !hunks.is_empty() {
            let heading = format!("{} {}", file.change(), words::file_title(file));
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

pub(super) fn write_blocks(
    out: &mut dyn Write,
    blocks: Vec<Block<'_>>,
    options: &Options,
) -> io::Result<()> {
    for block in blocks {
        write_heading(out, &block.heading, options)?;
        match block.body {
            Body::Empty => {}
            Body::Alerts(group, items) => {
                for item in items {
                    write_item(out, &item, group_style(group), options)?;
                }
            }
            Body::List { items, .. } => {
                for item in items {
                    write_item(out, &item, DIM, options)?;
                }
            }
            Body::Api { changes, .. } => write_api(out, &changes, options)?,
            Body::Metadata(rows) => {
                for row in rows {
                    write_metadata_row(out, &row, options)?;
                }
            }
            Body::Notes(notes) => {
                for note in notes {
                    writeln!(out, "  {}", inert(note))?;
                }
            }
        }
    }
    Ok(())
}

fn write_item(
    out: &mut dyn Write,
    item: &Item<'_>,
    style: Style,
    options: &Options,
) -> io::Result<()> {
    write!(out, "  ")?;
    if let Some(package) = item.package {
        let colon = if item.kind.is_none() { ":" } else { "" };
        write!(out, "{}{colon} ", options.paint(BOLD, package))?;
    }
    if let Some(kind) = item.kind {
        write!(out, "{} ", options.paint(style, format!("[{kind}]")))?;
    }
    writeln!(out, "{}", inert(item.wording.as_str()))?;
    for detail in item.lines_below() {
        // The bar keeps a line of source from starting a line, where a CI runner looks for commands.
        writeln!(
            out,
            "    {} {}",
            options.paint(DIM, "|"),
            inert(detail.as_str())
        )?;
    }
    Ok(())
}

fn write_api(out: &mut dyn Write, changes: &[&ApiChange], options: &Options) -> io::Result<()> {
    let (changes, more) = options.abridge(changes, MOST_API_CHANGES, MOST_API_CHANGES / 2);
    let widths = changes.iter().map(|change| change.kind().id().len());
    let width = widths.max().unwrap_or(0);
    for change in changes {
        let style = if change.is_sure() { RED } else { YELLOW };
        let kind = options.paint(style, format!("{:width$}", change.kind()));
        let remark = words::api_remark(change, options);
        let gap = if remark.is_empty() { "" } else { "; " };
        let place = words::api_place(change);
        let remark = options.paint(DIM, format!("({remark}{gap}{place})"));
        let subject = words::api_subject(change);
        writeln!(out, "  {kind}  {} {remark}", inert(&subject))?;
    }
    if more > 0 {
        writeln!(out, "  {}", options.more(more, "changes"))?;
    }
    Ok(())
}

fn write_metadata_row(
    out: &mut dyn Write,
    row: &MetadataRow<'_>,
    options: &Options,
) -> io::Result<()> {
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
    write_heading(out, &words::file_totals(delta), options)?;
    let listed = words::listed_files(delta, !options.verbose);

    let mut path_width = 0;
    let mut counts_width = 0;
    for file in &listed {
        let width = words::listed_path(file).chars().count();
        if width <= WIDEST_PATH {
            path_width = path_width.max(width);
        }
        counts_width = counts_width.max(words::line_counts(file).len());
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
            options.paint(style, words::change_letter(file.change())),
            inert(&words::listed_path(file)),
            words::line_counts(file),
            options.paint(DIM, words::file_remark(file, options))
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
    let sentence = words::edit(edit);
    writeln!(out, "\n  {}", options.paint(YELLOW, sentence.as_str()))?;
    write_literals(out, edit, options)?;
    let place = words::sample_place(edit);
    writeln!(out, "    {}", options.paint(DIM, place))?;
    for shown in splitter.lines(edit.sample()) {
        let text = shown.marked_text(WIDEST_SAMPLE_LINE);
        writeln!(out, "    {}", options.paint(line_style(&shown), text))?;
        if shown.line.lacks_newline() {
            writeln!(out, "    {NO_NEWLINE}")?;
        }
    }
    Ok(())
}

fn write_literals(out: &mut dyn Write, edit: &RepeatedEdit, options: &Options) -> io::Result<()> {
    if edit.literals().is_empty() {
        return Ok(());
    }
    let (literals, more) = if options.summary {
        options.abridge(edit.literals(), MOST_LITERALS, MOST_LITERALS / 2)
    } else {
        (edit.literals(), 0)
    };
    writeln!(out, "    {}", words::literals_heading(edit))?;
    for literal in literals {
        writeln!(out, "      {}", inert(literal))?;
    }
    if more > 0 {
        writeln!(out, "      {}", options.more(more, ""))?;
    }
    Ok(())
}

/// Writes hunks byte for byte as git does, or escaped as in the text view if the `terminal` option is set.
pub(super) fn write_raw_hunks(
    out: &mut dyn Write,
    hunks: &[Hunk],
    splitter: &mut LineSplitter,
    options: &Options,
) -> io::Result<()> {
    for hunk in hunks {
        if options.terminal {
            write_hunk(out, hunk, splitter, options)?;
        } else {
            hunk.write_unified(out)?;
        }
    }
    Ok(())
}

fn write_hunk(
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
        if shown.line.lacks_newline() {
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

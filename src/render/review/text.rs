//! The view for a terminal.

use super::lists::{self, Item, NOT_COMPARED, NOTES};
use super::table::{self, Attention, HEADINGS, Row};
use super::verdict::{totals, verdict};
use crate::diff::AlertGroup;
use crate::render::delta::alerts;
use crate::render::options::{BOLD, DIM, Options, group_style};
use crate::review::Review;
use crate::text::inert;
use anstyle::Style;
use std::io::{self, Write};

/// Writes a verdict and a table of the packages, those that need attention first, and then the
/// alerts by group.
pub fn review_text(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    writeln!(
        out,
        "{}\n{}",
        options.paint(BOLD, verdict(review)),
        totals(review)
    )?;
    write_table(out, &rows, options)?;
    write_list(
        out,
        NOT_COMPARED,
        &lists::not_compared(&rows, options),
        options,
    )?;
    for &group in AlertGroup::ALL {
        write_list(
            out,
            &alerts::heading(group),
            &lists::of_group(&rows, group, options),
            options,
        )?;
    }
    write_list(
        out,
        alerts::UNEXAMINED,
        &lists::unexamined(&rows, options),
        options,
    )?;
    if !review.notes().is_empty() {
        writeln!(out, "\n{}", options.paint(BOLD, NOTES))?;
    }
    for note in review.notes() {
        writeln!(out, "  {}", inert(note))?;
    }
    if options.command_line && rows.iter().any(|row| row.package.delta().is_some()) {
        let hint = "`--format html` shows the API and the lines of all, and `truewheel diff` those of one.";
        writeln!(out, "\n{}", options.paint(DIM, hint))?;
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, rows: &[Row<'_>], options: &Options) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut lines = vec![(DIM, HEADINGS)];
    for row in rows {
        let style = match row.attention {
            Attention::Incomplete | Attention::BrokenImport | Attention::Risk => {
                group_style(AlertGroup::Risk)
            }
            Attention::Breaking => group_style(AlertGroup::Breaking),
            _ => Style::new(),
        };
        lines.push((
            style,
            [
                &row.name,
                row.change.as_str(),
                &row.age,
                &row.files,
                &row.alerts,
            ],
        ));
    }
    let width = |column: usize| {
        lines[1..]
            .iter()
            .map(|(_, cells)| cells[column].chars().count())
            .max()
    };
    let widths: [usize; HEADINGS.len()] = std::array::from_fn(|column| width(column).unwrap_or(0));

    writeln!(out)?;
    for (style, cells) in &lines {
        let mut line = String::new();
        for (column, cell) in cells
            .iter()
            .enumerate()
            .filter(|(column, _)| widths[*column] > 0)
        {
            line += &format!("  {cell:0$}", widths[column].max(HEADINGS[column].len()));
        }
        writeln!(out, "{}", options.paint(*style, line.trim_end()))?;
    }
    Ok(())
}

fn write_list(
    out: &mut dyn Write,
    heading: &str,
    items: &[Item<'_>],
    options: &Options,
) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n{}", options.paint(BOLD, heading))?;
    }
    for Item {
        name,
        kind,
        wording,
    } in items
    {
        let label = match kind {
            Some(kind) => format!(
                " {}",
                options.paint(group_style(kind.group()), format!("[{kind}]"))
            ),
            None => ":".to_owned(),
        };
        writeln!(
            out,
            "  {}{label} {}",
            options.paint(BOLD, name),
            inert(wording.as_str())
        )?;
    }
    Ok(())
}

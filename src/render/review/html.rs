//! One page for all packages.

use super::lists::{NOTES, why_not_compared};
use super::table::{self, Attention, HEADINGS, Row};
use super::verdict::{totals, verdict};
use crate::render::delta::html::frame;
use crate::render::delta::html::markup::{escape, link};
use crate::render::delta::html::part::{Part, write_alerts_alone};
use crate::render::options::Options;
use crate::review::{PackageReview, Review};
use std::io::{self, Write};

/// Writes a self-contained page: a verdict and a table, which links to what
/// [`delta_html`](crate::render::delta_html) shows of each package. One filter and one count of read
/// files serve them all.
pub fn review_html(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    frame::write_head(out, &verdict(review))?;
    writeln!(out, "<p>{}.</p>", totals(review))?;
    write_table(out, &rows)?;
    if !review.notes().is_empty() {
        writeln!(out, "<h2>{NOTES}</h2>")?;
    }
    for note in review.notes() {
        writeln!(out, "<p>{}</p>", escape(note))?;
    }

    writeln!(out, "<div id=files>")?;
    let deltas = Vec::from_iter(review.packages().iter().filter_map(PackageReview::delta));
    if deltas.iter().any(|delta| !delta.files().is_empty()) {
        frame::write_tools(out, &deltas)?;
    }
    let mut files_before = 0;
    for (number, row) in rows.iter().enumerate() {
        write_package(out, number, row, files_before, options)?;
        files_before += row.package.delta().map_or(0, |delta| delta.files().len());
    }
    writeln!(out, "</div>")?;
    frame::write_foot(out)
}

fn write_table(out: &mut dyn Write, rows: &[Row<'_>]) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<table class=packages>\n<tr><th>{}",
        HEADINGS.join("<th>")
    )?;
    for (number, row) in rows.iter().enumerate() {
        let class = match row.attention {
            Attention::Incomplete | Attention::BrokenImport | Attention::Risk => "removed",
            Attention::Breaking => "modified",
            _ => "dim",
        };
        let name = link(Some(&format!("p{number}")), &escape(&row.name));
        let change = row
            .change
            .spell(|version| format!("<span>{}</span>", escape(version)));
        let Row {
            age, files, alerts, ..
        } = row;
        writeln!(
            out,
            "<tr><td>{name}<td>{change}<td>{age}<td>{files}<td class={class}>{alerts}"
        )?;
    }
    writeln!(out, "</table>")
}

fn write_package(
    out: &mut dyn Write,
    number: usize,
    row: &Row<'_>,
    files_before: usize,
    options: &Options,
) -> io::Result<()> {
    let Row {
        package, alerts, ..
    } = row;
    let name = escape(&row.name);
    // A package without files has nothing to bury the others with, and no script may be there to open it.
    let is_open = row.attention.is_needed() || package.delta().is_none();
    let open = if is_open { " open" } else { "" };
    writeln!(
        out,
        r#"<details class=package id=p{number} data-name="{name}"{open}>"#
    )?;
    writeln!(
        out,
        "<summary>{name} {} <span class=dim>{alerts}</span></summary>",
        row.change.spell(escape)
    )?;
    if let Some(why) = why_not_compared(package, options) {
        writeln!(out, "<p>Not compared: {}.</p>", why.spell(escape))?;
    }
    match package.delta() {
        Some(delta) => {
            let mut part = Part::new(delta, files_before, options);
            writeln!(out, "<div class=about>")?;
            part.write_alerts(out, package.alerts())?;
            part.write_summary(out)?;
            writeln!(out, "</div>")?;
            if part.write_files_heading(out)? {
                part.write_files(out)?;
            }
        }
        None if package.alerts().is_empty() => {}
        None => write_alerts_alone(out, package.alerts(), options)?,
    }
    writeln!(out, "</details>")
}

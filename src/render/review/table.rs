//! The table of a review's packages, with the most urgent first, as text, Markdown and HTML.

use super::verdict::{Attention, is_a_removal, package_gaps};
use crate::diff::{Alert, AlertGroup, AlertKind, Delta};
use crate::format::Version;
use crate::render::delta::words::{has_uncounted_lines, line_totals};
use crate::render::html::markup::{Html, Page, html};
use crate::render::markdown::comment::{Comment, code};
use crate::render::options::{DIM, Options, RED, YELLOW};
use crate::review::{PackageChange, PackageOutcome, PackageReview, Review};
use crate::text::{counted, grouped, shorten};
use crate::wording::Wording;
use anstyle::Style;
use std::collections::HashMap;
use std::io::{self, Write};
use std::time::Duration;

const HEADINGS: [&str; 5] = ["Package", "Change", "Age", "Files", "Alerts"];
/// The label of the row for the user's own project. The space keeps it from clashing with a package name.
const OWN_PROJECT: &str = "this project";
/// The most characters in a name, and in a version.
const LONGEST_NAME: usize = 60;
const LONGEST_VERSION: usize = 40;
/// The most bytes of a Markdown comment for the table, and for naming the packages that do not fit in the table.
const ROOM_FOR_THE_TABLE: usize = 20_000;
const ROOM_FOR_FURTHER_NAMES: usize = 8_000;

/// A package and its cells, which are not escaped yet.
pub(super) struct Row<'a> {
    pub package: &'a PackageReview,
    pub attention: Attention,
    pub name: String,
    pub change: Wording,
    pub age: String,
    pub files: String,
    pub alerts: String,
}

pub(super) fn rows(review: &Review) -> Vec<Row<'_>> {
    let mut caused: HashMap<_, usize> = HashMap::new();
    for broken in review.alerts().filter_map(Alert::broken_use) {
        *caused
            .entry((Some(broken.package()), broken.version()))
            .or_default() += 1;
    }
    let mut rows = Vec::from_iter(review.packages().iter().map(|package| {
        Row {
            package,
            attention: Attention::of(package),
            name: match package.name() {
                Some(name) => shorten(name.normalized(), LONGEST_NAME).into_owned(),
                None => OWN_PROJECT.to_owned(),
            },
            change: change(package),
            age: package.age().map(age).unwrap_or_default(),
            files: package.delta().map(files).unwrap_or_default(),
            alerts: alerts(
                package,
                caused
                    .get(&(package.name(), package.new_version()))
                    .copied(),
            ),
        }
    }));
    rows.sort_by_key(|row| row.attention);
    rows
}

fn change(package: &PackageReview) -> Wording {
    let version =
        |version: &Version| Wording::of_name(&shorten(version.as_str().trim(), LONGEST_VERSION));
    let change = package.change();
    let label = Wording::new(&change.to_string());
    match (package.old_version(), package.new_version()) {
        _ if package.name().is_none() => Wording::default(),
        (Some(old), Some(new)) if old != new => {
            let arrow = version(old).words(" → ").then(&version(new));
            match change {
                PackageChange::Upgraded => arrow,
                _ => arrow.words(", ").then(&label),
            }
        }
        (Some(old), None) if change == PackageChange::Rebuilt => version(old).words(" → no pin"),
        (None, Some(new)) if change == PackageChange::Rebuilt => {
            Wording::new("no pin → ").then(&version(new))
        }
        (_, Some(only)) | (Some(only), None) => version(only).words(", ").then(&label),
        (None, None) => label,
    }
}

fn age(age: Duration) -> String {
    let hours = age.as_secs() / 3600;
    match hours / 24 {
        0..2 => counted(hours, "hour"),
        days @ 2..90 => counted(days, "day"),
        days @ 90..730 => counted(days / 30, "month"),
        days => counted(days / 365, "year"),
    }
}

/// The number of changed files and lines, such as `12 (+340 -56)`.
fn files(delta: &Delta) -> String {
    let files = delta.files();
    let is_partial = files.iter().any(has_uncounted_lines);
    let or_more = if is_partial { " or more" } else { "" };
    let count = grouped(files.len() as u64);
    format!("{count} ({}{or_more})", line_totals(files))
}

/// What was not examined, the number of places that the package breaks, its urgent alerts by their ids,
/// and the numbers of the others.
fn alerts(package: &PackageReview, broken_places: Option<usize>) -> String {
    let mut parts = package_gaps(package);
    parts.extend(broken_places.map(|count| format!("breaks {}", counted(count, "place"))));
    let is_removed = Attention::of(package) == Attention::Removed;
    if package.outcome() == PackageOutcome::Skipped && !is_removed {
        parts.push("skipped".to_owned());
    }
    let (mut info, mut unused) = (0, package.unused_changes().len());
    for run in package.alerts().chunk_by(|a, b| a.kind() == b.kind()) {
        match run {
            _ if run[0].group() == AlertGroup::Info && is_a_removal(&run[0]) => {
                // The changes behind an `api-removed` are counted already.
                unused += run
                    .iter()
                    .filter(|it| it.kind() != AlertKind::ApiRemoved)
                    .count();
            }
            _ if run[0].group() == AlertGroup::Info => info += run.len(),
            [only] => parts.push(only.kind().to_string()),
            _ => parts.push(format!("{} ×{}", run[0].kind(), grouped(run.len() as u64))),
        }
    }
    if unused > 0 {
        parts.push(counted(unused, "unused removal"));
    }
    if info > 0 {
        parts.push(format!("{} info", grouped(info as u64)));
    }
    parts.join(", ")
}

pub(super) fn write_text(
    out: &mut dyn Write,
    rows: &[Row<'_>],
    options: &Options,
) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut lines = vec![(DIM, HEADINGS)];
    let mut widths = [0; HEADINGS.len()];
    for row in rows {
        let style = match row.attention {
            attention if attention <= Attention::Risk => RED.bold(),
            attention if attention.is_needed() => YELLOW.bold(),
            _ => Style::new(),
        };
        let change = row.change.as_str();
        let cells: [&str; 5] = [&row.name, change, &row.age, &row.files, &row.alerts];
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.chars().count().max(*width);
        }
        lines.push((style, cells));
    }

    writeln!(out)?;
    for (style, cells) in lines {
        let mut line = String::new();
        for (column, cell) in cells.iter().enumerate() {
            // A column that is empty in every row is left out.
            if widths[column] > 0 {
                line += &format!("  {cell:0$}", widths[column].max(HEADINGS[column].len()));
            }
        }
        writeln!(out, "{}", options.paint(style, line.trim_end()))?;
    }
    Ok(())
}

/// Adds the rows that fit, and then the names of the other packages.
pub(super) fn add_markdown(comment: &mut Comment, rows: &[Row<'_>]) {
    if rows.is_empty() {
        return;
    }
    let rule = "---|".repeat(HEADINGS.len());
    let mut table = format!("\n| {} |\n|{rule}\n", HEADINGS.join(" | "));
    let mut rest = rows;
    while let [row, others @ ..] = rest
        && table.len() < ROOM_FOR_THE_TABLE
    {
        let bold = if row.attention.is_needed() { "**" } else { "" };
        let alerts = format!("{bold}{}{bold}", row.alerts);
        // No name or version has a `|` in it, so no cell can end early.
        let (name, change) = (code(&row.name), row.change.spell(code));
        let (age, files) = (&row.age, &row.files);
        table += &format!("| {name} | {change} | {age} | {files} | {alerts} |\n");
        rest = others;
    }
    comment.text += &table;
    if !rest.is_empty() {
        comment.text += &format!("\nAnd {}:\n", counted(rest.len(), "more package"));
        let names = rest.iter().map(|row| format!("{}\n", code(&row.name)));
        comment.add_lines("name", ROOM_FOR_FURTHER_NAMES, names);
    }
}

/// Writes the table. The row with index 3, for example, links to the element with the id `p3`.
pub(super) fn write_html(page: &mut Page<'_>, rows: &[Row<'_>]) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    page.write(html!("<table class=packages>\n<tr>"))?;
    for heading in HEADINGS {
        page.write(html!("<th>{}", heading))?;
    }
    for (number, row) in rows.iter().enumerate() {
        let class = match row.attention {
            attention if attention <= Attention::Risk => "removed",
            attention if attention.is_needed() => "modified",
            _ => "dim",
        };
        let name = Html::text(&row.name).link_to(Some(format!("p{number}")));
        let change = Html::wording(&row.change, |version| html!("<span>{}</span>", version));
        page.write(html!("\n<tr><td>{}<td>{}<td>{}", name, change, row.age))?;
        page.write(html!("<td>{}<td class={}>{}", row.files, class, row.alerts))?;
    }
    page.line(html!("\n</table>"))
}

//! The table of a review's packages, with the most urgent first, as text, Markdown and HTML.

use super::verdict::{Attention, count_places, is_a_removal, package_gaps};
use crate::diff::{Alert, AlertGroup, AlertKind, Delta};
use crate::fetch::Publisher;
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

/// The columns between the package's name and its alerts.
const MIDDLE_HEADINGS: [&str; 6] = [
    "Needed",
    "Change",
    "Age",
    "Files",
    "Wheel shown",
    "Publisher",
];
/// Text has no more rows than this for the packages that need no attention, unless it is verbose.
const MOST_TEXT_ROWS: usize = 30;
/// The label of the row for the user's own project. The space keeps it from clashing with a package name.
const OWN_PROJECT: &str = "this project";
/// The most characters in a name, and in a version.
const LONGEST_NAME: usize = 60;
const LONGEST_VERSION: usize = 40;
/// The most bytes of a Markdown comment for the table, and for naming the packages that do not fit in the table.
const ROOM_FOR_THE_TABLE: usize = 24_000;
const ROOM_FOR_FURTHER_NAMES: usize = 8_000;

/// A package and its cells, which are not escaped yet.
pub(super) struct Row<'a> {
    pub package: &'a PackageReview,
    pub attention: Attention,
    pub name: String,
    pub change: Wording,
    pub alerts: String,
    /// One cell for each of [`MIDDLE_HEADINGS`].
    middle: [Wording; MIDDLE_HEADINGS.len()],
}

impl Row<'_> {
    /// The URLs of the package's changelog and repository, with their labels.
    pub fn links(&self) -> impl Iterator<Item = (&'static str, String)> {
        let links = [
            ("changelog", self.package.changelog()),
            ("repository", self.package.repository()),
        ];
        links
            .into_iter()
            .filter_map(|(label, url)| Some((label, url?)))
    }
}

pub(super) fn rows(review: &Review) -> Vec<Row<'_>> {
    let mut caused: HashMap<_, usize> = HashMap::new();
    for broken in review.open_alerts().filter_map(Alert::broken_use) {
        *caused
            .entry((Some(broken.package()), broken.version()))
            .or_default() += count_places(broken);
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
            middle: [
                Wording::new(role(package)),
                change(package),
                Wording::new(&package.age().map(age).unwrap_or_default()),
                Wording::new(&package.delta().map(files).unwrap_or_default()),
                wheels(package),
                publisher(package),
            ],
            alerts: alerts(
                package,
                caused
                    .get(&(package.name(), package.new_version()))
                    .copied(),
            ),
        }
    }));
    rows.sort_by_key(
        |Row {
             package, attention, ..
         }| {
            (
                *attention,
                package.is_for_development() == Some(true),
                package.is_direct() != Some(true),
            )
        },
    );
    rows
}

fn role(package: &PackageReview) -> &'static str {
    match (package.is_direct(), package.is_for_development()) {
        (Some(true), Some(true)) => "dev, direct",
        (_, Some(true)) => "dev",
        (Some(true), _) => "direct",
        (Some(false), _) => "transitive",
        (None, _) => "",
    }
}

/// A tag of the wheel whose diff is shown, and the number of examined wheels if there are more.
fn wheels(package: &PackageReview) -> Wording {
    let tag = package.shown_wheel().and_then(|it| it.tags().iter().last());
    let tag = tag.map(|it| Wording::of_name(&shorten(&it.to_string(), LONGEST_NAME)));
    match (tag, package.wheel_count()) {
        (Some(tag), 1) => tag,
        (Some(tag), count) => tag.words(&format!(", of {count}")),
        (None, 0) => Wording::default(),
        (None, count) => Wording::new(&format!("none of {count}")),
    }
}

fn publisher(package: &PackageReview) -> Wording {
    let all = Vec::from_iter(package.publishers().iter().map(Publisher::to_string));
    if all.is_empty() {
        return Wording::default();
    }
    // A `|` would end a cell of Markdown, even in a code span.
    Wording::of_name(&shorten(&all.join(", ").replace('|', "¦"), LONGEST_NAME))
}

/// The positions of the middle columns that some row has a value for.
fn used_columns(rows: &[Row<'_>]) -> Vec<usize> {
    let is_used = |column: &usize| rows.iter().any(|row| !row.middle[*column].is_empty());
    (0..MIDDLE_HEADINGS.len()).filter(is_used).collect()
}

fn headings(columns: &[usize]) -> Vec<&'static str> {
    let middle = columns.iter().map(|column| MIDDLE_HEADINGS[*column]);
    ["Package"]
        .into_iter()
        .chain(middle)
        .chain(["Alerts"])
        .collect()
}

fn has_links(rows: &[Row<'_>]) -> bool {
    rows.iter().any(|row| row.links().next().is_some())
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
    for run in package.open_alerts().chunk_by(|a, b| a.kind() == b.kind()) {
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
    let accepted = package.alerts().len() - package.open_alerts().len();
    if accepted > 0 {
        parts.push(format!("{} accepted", grouped(accepted as u64)));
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
    let notable = rows
        .iter()
        .filter(|row| row.attention < Attention::Info)
        .count();
    let most = if options.verbose {
        rows.len()
    } else {
        notable.max(MOST_TEXT_ROWS)
    };
    let (rows, rest) = rows.split_at(most.min(rows.len()));
    let columns = used_columns(rows);
    let mut lines = vec![(DIM, headings(&columns))];
    for row in rows {
        let style = match row.attention {
            attention if attention <= Attention::Risk => RED.bold(),
            attention if attention.is_needed() => YELLOW.bold(),
            _ => Style::new(),
        };
        let mut cells = vec![row.name.as_str()];
        cells.extend(columns.iter().map(|column| row.middle[*column].as_str()));
        cells.push(&row.alerts);
        lines.push((style, cells));
    }
    if rows.iter().all(|row| row.alerts.is_empty()) {
        lines
            .iter_mut()
            .for_each(|(_, cells)| cells.truncate(columns.len() + 1));
    }

    let width_of = |column: usize| {
        lines
            .iter()
            .map(|(_, cells)| cells[column].chars().count())
            .max()
    };
    let widths = Vec::from_iter((0..lines[0].1.len()).filter_map(width_of));
    writeln!(out)?;
    for (style, cells) in &lines {
        let line = String::from_iter(
            cells
                .iter()
                .zip(&widths)
                .map(|(cell, width)| format!("  {cell:width$}")),
        );
        writeln!(out, "{}", options.paint(*style, line.trim_end()))?;
    }
    if !rest.is_empty() {
        let names = Vec::from_iter(rest.iter().map(|row| row.name.as_str())).join(", ");
        let more = options.more(rest.len(), "without a risk or breaking alert");
        writeln!(out, "  {}", options.paint(DIM, format!("{more}: {names}")))?;
    }
    Ok(())
}

/// Adds the rows that fit, and then the names of the other packages.
pub(super) fn add_markdown(comment: &mut Comment, rows: &[Row<'_>]) {
    if rows.is_empty() {
        return;
    }
    let (columns, has_links) = (used_columns(rows), has_links(rows));
    let mut headings = headings(&columns);
    headings.extend(has_links.then_some("Links"));
    let rule = "---|".repeat(headings.len());
    let mut table = format!("\n| {} |\n|{rule}\n", headings.join(" | "));
    let mut rest = rows;
    while let [row, others @ ..] = rest
        && table.len() < ROOM_FOR_THE_TABLE
    {
        let bold = if row.attention.is_needed() { "**" } else { "" };
        // No name, version, tag or link has a `|` in it, so no cell can end early.
        let mut cells = vec![code(&row.name)];
        cells.extend(columns.iter().map(|column| row.middle[*column].spell(code)));
        cells.push(format!("{bold}{}{bold}", row.alerts));
        let links = Vec::from_iter(row.links().map(|(label, url)| format!("[{label}]({url})")));
        cells.extend(has_links.then(|| links.join(", ")));
        table += &format!("| {} |\n", cells.join(" | "));
        rest = others;
    }
    comment.text += &table;
    if !rest.is_empty() {
        comment.text += &format!("\nAnd {}:\n", counted(rest.len(), "more package"));
        let names = rest.iter().map(|row| format!("{}\n", code(&row.name)));
        comment.add_lines("name", ROOM_FOR_FURTHER_NAMES, names);
    }
}

/// The id of the page's section for the row at a position.
pub(super) fn package_id(row: usize) -> String {
    format!("p{row}")
}

/// Writes the table. The script fills in how many files of each package are read.
pub(super) fn write_html(page: &mut Page<'_>, rows: &[Row<'_>]) -> io::Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    page.write(html!(
        "<h2 id=packages>Packages</h2>\n<table class=packages>\n<tr>"
    ))?;
    let (columns, has_links) = (used_columns(rows), has_links(rows));
    for heading in headings(&columns)
        .into_iter()
        .chain(["Read"])
        .chain(has_links.then_some("Links"))
    {
        page.write(html!("<th>{}", heading))?;
    }
    for (number, row) in rows.iter().enumerate() {
        let class = match row.attention {
            attention if attention <= Attention::Risk => "removed",
            attention if attention.is_needed() => "modified",
            _ => "dim",
        };
        let name = Html::text(&row.name).link_to(Some(package_id(number)));
        page.write(html!("\n<tr><td>{}", name))?;
        for column in &columns {
            let cell = Html::wording(&row.middle[*column], |it| html!("<span>{}</span>", it));
            page.write(html!("<td>{}", cell))?;
        }
        page.write(html!(
            "<td class=\"words {}\">{}<td><output></output>",
            class,
            row.alerts
        ))?;
        if has_links {
            page.write(html!("<td>"))?;
        }
        for (label, url) in row.links() {
            page.write(html!("{} ", Html::text(label).link_out(&url)))?;
        }
    }
    page.line(html!("\n</table>"))
}

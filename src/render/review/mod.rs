//! The views of a review: a verdict, a table of the packages, and the blocks that follow it.

mod table;
mod verdict;

use super::block::{Block, Body, Item};
use super::delta::{self, words};
use super::html::files::{FileWriter, write_toolbar};
use super::html::links::Links;
use super::html::markup::{Page, html};
use super::html::write_blocks;
use super::markdown::comment::{Comment, code};
use super::options::{BOLD, DIM, Options};
use super::text;
use crate::diff::AlertGroup;
use crate::review::{PackageReview, Review};
use crate::wording::Wording;
use std::io::{self, Write};
use table::Row;
use verdict::{Attention, is_a_removal, package_gaps, totals, verdict};

/// The most alerts of one kind that are listed for one package, so that no package crowds out the others.
const LONGEST_RUN: usize = 6;
const LONGEST_OWN_RUN: usize = 200;
/// The most bytes for one group of alerts, chosen so that risk alerts always leave room for breaking ones.
const ROOM_FOR_A_GROUP_OF_ALERTS: usize = 22_000;

/// Writes a verdict, a table of packages with the most urgent first, what was not examined, and the alerts by group.
pub fn review_text(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    writeln!(out, "{}", options.paint(BOLD, verdict(review).as_str()))?;
    writeln!(out, "{}", totals(review))?;
    text::write_blocks(out, blocks_above_the_table(review, &rows, options), options)?;
    table::write_text(out, &rows, options)?;
    text::write_blocks(out, blocks(review, &rows, options), options)?;
    let hints = if options.command_line {
        hints(review, options)
    } else {
        Vec::new()
    };
    if !hints.is_empty() {
        writeln!(out)?;
    }
    for hint in hints {
        writeln!(out, "{}", options.paint(DIM, hint))?;
    }
    Ok(())
}

/// The options that would tell the reader more.
fn hints(review: &Review, options: &Options) -> Vec<&'static str> {
    let mut hints = Vec::new();
    match (review.alerts().any(is_a_removal), review.searched_files()) {
        (true, None) => hints.push("Your own code was not searched, so every removal counts as breaking. `--code DIR` names its folder."),
        (true, Some(_)) if !options.verbose => hints.push("An unused removal is one that no searched line needs. `-v` lists them."),
        _ => {}
    }
    if review.packages().iter().any(|it| it.delta().is_some()) {
        hints.push("`--format html` shows the API and the lines of all, and `truewheel diff` those of one.");
    }
    hints
}

/// Writes the content of [`review_text`] as Markdown, in at most 65,536 characters. The verdict counts every package
/// and alert, and the end says what did not fit.
pub fn review_markdown(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    let mut comment = Comment::new(&verdict(review).spell(code), ROOM_FOR_A_GROUP_OF_ALERTS);
    comment.text += &format!("\n{}.\n", totals(review));
    for block in blocks_above_the_table(review, &rows, options) {
        comment.add_block(block, options);
    }
    table::add_markdown(&mut comment, &rows);
    for block in blocks(review, &rows, options) {
        match block.body {
            Body::Alerts(AlertGroup::Info, _) => comment.add_collapsed_block(block, options),
            _ => comment.add_block(block, options),
        }
    }
    out.write_all(comment.finish(options).as_bytes())
}

/// Writes a self-contained page with a verdict and a table. Each row links to a section with what
/// [`delta_html`](super::delta_html) shows for that package. All packages share one file filter and one count of files
/// marked as read.
pub fn review_html(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    let mut page = Page::start(out, verdict(review).as_str())?;
    page.line(html!("<p>{}.</p>", totals(review)))?;
    table::write_html(&mut page, &rows)?;
    // Alerts are shown in their package's section instead, where they can link to its lines.
    let mut blocks = blocks(review, &rows, options);
    blocks.retain(|block| !matches!(block.body, Body::Alerts(..)));
    write_blocks(&mut page, blocks, &Links::default(), options)?;

    page.line(html!("<div id=files>"))?;
    let deltas = Vec::from_iter(review.packages().iter().filter_map(PackageReview::delta));
    if deltas.iter().any(|delta| !delta.files().is_empty()) {
        write_toolbar(&mut page, &deltas)?;
    }
    let mut files_before = 0;
    for (number, row) in rows.iter().enumerate() {
        start_package(&mut page, number, row)?;
        write_package(&mut page, row.package, files_before, options)?;
        page.line(html!("</details>"))?;
        files_before += row.package.delta().map_or(0, |delta| delta.files().len());
    }
    page.line(html!("</div>"))?;
    page.finish()
}

fn has_broken_lines(review: &Review) -> bool {
    review.alerts().any(|alert| alert.broken_use().is_some())
}

/// The lines that break are what a reviewer asks for first, so they come before a table of any length.
fn blocks_above_the_table<'a>(
    review: &Review,
    rows: &'a [Row<'_>],
    options: &'a Options,
) -> Vec<Block<'a>> {
    Vec::from_iter(alerts(rows, AlertGroup::Breaking, options).filter(|_| has_broken_lines(review)))
}

/// The lists that follow the table, in the order that every view uses.
fn blocks<'a>(review: &'a Review, rows: &'a [Row<'_>], options: &'a Options) -> Vec<Block<'a>> {
    let mut blocks = Vec::from_iter(not_compared(rows, options));
    blocks.extend(alerts(rows, AlertGroup::Risk, options));
    if !has_broken_lines(review) {
        blocks.extend(alerts(rows, AlertGroup::Breaking, options));
    }
    let mut modules = Vec::new();
    for row in rows {
        modules.extend(
            row.package
                .unexamined()
                .map(|module| (Some(row.name.as_str()), module)),
        );
    }
    delta::add_unexamined(&mut blocks, modules, options);
    if !review.notes().is_empty() {
        blocks.push(Block::new("Notes", Body::Notes(review.notes())));
    }
    blocks.extend(alerts(rows, AlertGroup::Info, options));
    if options.verbose {
        blocks.extend(unused_changes(rows));
    }
    blocks
}

fn alerts<'a>(rows: &'a [Row<'_>], group: AlertGroup, options: &'a Options) -> Option<Block<'a>> {
    let items = rows.iter().flat_map(move |row| {
        let package = Some(row.name.as_str());
        // Each broken line of the project's own is for the reader to mend.
        let longest_run = row.package.name().map_or(LONGEST_OWN_RUN, |_| LONGEST_RUN);
        let items = delta::alert_items(row.package.alerts(), group, longest_run, options);
        // The table has one number for the removals that a search has moved to another group.
        let items = items
            .filter(move |it| options.verbose || it.kind.is_none_or(|kind| kind.group() == group));
        items.map(move |item| Item { package, ..item })
    });
    Block::alerts(group, items)
}

fn unused_changes<'a>(rows: &'a [Row<'_>]) -> Option<Block<'a>> {
    let items = rows.iter().flat_map(|row| {
        row.package.unused_changes().map(|change| Item {
            package: Some(&row.name),
            wording: Wording::of_name(&change.subject()).words(&format!(" ({})", change.kind())),
            ..Item::default()
        })
    });
    Block::list(
        "API changes that no searched line uses",
        "unused change",
        items,
    )
}

fn not_compared<'a>(rows: &'a [Row<'_>], options: &'a Options) -> Option<Block<'a>> {
    let kept = rows.iter().filter(|it| it.attention != Attention::Removed);
    let items = kept.filter_map(|row| {
        Some(Item {
            package: Some(&row.name),
            wording: why_not_compared(row.package, options)?,
            ..Item::default()
        })
    });
    Block::list("Not compared", "reason", items)
}

fn why_not_compared(package: &PackageReview, options: &Options) -> Option<Wording> {
    let Some(error) = package.error().or(package.search_error()) else {
        return package.reason().map(Wording::of_name);
    };
    let wording = Wording::of_name(&error.path().to_string_lossy())
        .words(": ")
        .name(error.message())
        .words(&words::limit_advice(error.limit(), options));
    Some(wording)
}

fn start_package(page: &mut Page<'_>, number: usize, row: &Row<'_>) -> io::Result<()> {
    // A package that was not compared starts expanded: its section is short, and scripts may be disabled.
    let is_open = row.attention.is_needed() || row.package.delta().is_none();
    page.line(html!(
        "<details class=package id=p{0} data-name=\"{1}\"{2}>\n\
         <summary>{1} {3} <span class=dim>{4}</span></summary>",
        number,
        row.name,
        if is_open { " open" } else { "" },
        row.change.as_str(),
        row.alerts
    ))
}

/// Writes a package's section of the page. Its files are numbered starting at `files_before`.
fn write_package(
    page: &mut Page<'_>,
    package: &PackageReview,
    files_before: usize,
    options: &Options,
) -> io::Result<()> {
    if let Some(why) = why_not_compared(package, options) {
        page.line(html!("<p>Not compared: {}.</p>", why.as_str()))?;
    }
    let mut blocks = delta::alert_blocks(package.alerts(), options);
    if blocks.is_empty() && package.delta().is_some() {
        blocks.push(delta::no_alerts(package_gaps(package).is_empty()));
    }
    let modules = package.unexamined().map(|module| (None, module));
    delta::add_unexamined(&mut blocks, modules.collect(), options);
    let Some(delta) = package.delta() else {
        return write_blocks(page, blocks, &Links::default(), options);
    };
    blocks.extend(delta::change_blocks(delta, options));

    let links = Links::new(delta, files_before, options);
    let mut writer = FileWriter::new(delta, &links, options);
    page.line(html!("<div class=about>"))?;
    write_blocks(page, blocks, &links, options)?;
    writer.write_edits(page)?;
    page.line(html!("</div>"))?;
    writer.write_heading(page)?;
    writer.write_files(page)
}

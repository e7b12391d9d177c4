//! The views of a review: a verdict, a table of the packages, and the blocks that follow it.

mod lists;
mod table;
mod verdict;

use super::block::Body;
use super::delta;
use super::html::files::{FileWriter, write_toolbar};
use super::html::links::Links;
use super::html::markup::{Page, html};
use super::html::write_blocks;
use super::markdown::comment::{Comment, code};
use super::options::{BOLD, DIM, Options};
use super::text;
use crate::diff::{Alert, AlertGroup, AlertKind};
use crate::review::{PackageReview, Review};
use crate::text::counted;
use lists::{Lists, why_not_compared};
use std::io::{self, Write};
use table::Row;
use verdict::{is_a_removal, package_gaps, totals, verdict};

/// The most bytes for one group of alerts, chosen so that risk alerts always leave room for breaking ones.
const ROOM_FOR_A_GROUP_OF_ALERTS: usize = 22_000;

/// Writes a verdict, a table of packages with the most urgent first, what was not examined, and the alerts by group.
pub fn review_text(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    writeln!(out, "{}", options.paint(BOLD, verdict(review).as_str()))?;
    writeln!(out, "{}", totals(review))?;
    let lists = Lists {
        review,
        rows: &rows,
        options,
        command: None,
    };
    text::write_blocks(out, lists.above_the_table(), options)?;
    table::write_text(out, &rows, options)?;
    let mut blocks = lists.below_the_table();
    blocks.extend(lists.links().filter(|_| options.verbose));
    text::write_blocks(out, blocks, options)?;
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
    let can_be_accepted =
        |it: &Alert| it.group() != AlertGroup::Info && it.kind() != AlertKind::IntegrityFailed;
    if review.open_alerts().any(can_be_accepted) {
        hints.push(
            "Once you have read an alert, `--accept NAME:ALERT --reason TEXT` lets it through.",
        );
    }
    match (review.alerts().any(is_a_removal), review.searched_files()) {
        (true, None) => hints.push("Your own code was not searched, so every removal counts as breaking. `--code DIR` names its folder."),
        _ if !options.verbose && review.open_alerts().any(|it| it.group() == AlertGroup::Info) => {
            hints.push("`-v` lists the info alerts, and the removals that no searched line needs.");
        }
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
    let lists = Lists {
        review,
        rows: &rows,
        options,
        command: review.command(),
    };
    for block in lists.above_the_table() {
        comment.add_block(block, options);
    }
    table::add_markdown(&mut comment, &rows);
    for block in lists.below_the_table() {
        match block.body {
            Body::Alerts(AlertGroup::Info, _) if options.verbose => {
                comment.add_collapsed_block(block, options)
            }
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
    let lists = Lists {
        review,
        rows: &rows,
        options,
        command: review.command(),
    };
    let mut blocks = lists.below_the_table();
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
        write_package(&mut page, row, files_before, &lists)?;
        page.line(html!("</details>"))?;
        files_before += row.package.delta().map_or(0, |delta| delta.files().len());
    }
    page.line(html!("</div>"))?;
    page.finish()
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
    row: &Row<'_>,
    files_before: usize,
    lists: &Lists<'_>,
) -> io::Result<()> {
    let (package, options) = (row.package, lists.options);
    if let Some(wheel) = package.shown_wheel() {
        let examined = counted(package.wheel_count(), "wheel");
        page.line(html!(
            "<p>This shows <code>{}</code>; {} examined for risks.</p>",
            wheel.as_str(),
            examined
        ))?;
    }
    if let Some(why) = why_not_compared(package, options) {
        page.line(html!("<p>Not compared: {}.</p>", why.as_str()))?;
    }
    let mut blocks = lists.alerts_of(row);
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

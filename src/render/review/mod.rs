//! The views of a review: a verdict, a table of the packages, and the blocks around it. This file has text and Markdown.

mod causes;
mod lists;
mod page;
mod table;
mod verdict;
mod worklist;

pub use page::review_html;

pub(crate) use lists::{acceptance_label, is_listed};

use super::block::Body;
use super::markdown::comment::{Comment, code};
use super::options::{BOLD, DIM, Options};
use super::text;
use crate::diff::{Alert, AlertGroup, AlertKind};
use crate::review::Review;
use lists::Lists;
use std::io::{self, Write};
use verdict::{is_a_removal, totals, verdict};

/// The most bytes for one group of alerts, chosen so that risk alerts always leave room for breaking ones.
const ROOM_FOR_A_GROUP_OF_ALERTS: usize = 22_000;

/// Writes a verdict, a table of packages with the most urgent first, what was not examined, and the alerts by group.
pub fn review_text(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    review_verdict(out, review, options)?;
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

/// Writes the first two lines of [`review_text`]: the verdict, and the counts of packages.
pub fn review_verdict(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    writeln!(out, "{}", options.paint(BOLD, verdict(review).as_str()))?;
    writeln!(out, "{}", totals(review))
}

/// The options that would tell the reader more.
fn hints(review: &Review, options: &Options) -> Vec<&'static str> {
    let mut hints = Vec::new();
    let can_be_accepted =
        |it: &Alert| it.group() != AlertGroup::Info && it.kind() != AlertKind::IntegrityFailed;
    if review.open_alerts().any(can_be_accepted) {
        hints.push(
            "To let an alert pass once you have read it, add `--accept NAME:ALERT --reason TEXT`.",
        );
    }
    match (review.alerts().any(is_a_removal), review.searched_files()) {
        (true, None) => hints.push("Your own code was not searched, so every removal counts as breaking. Name its directory with `--code DIR`."),
        _ if !options.verbose && review.open_alerts().any(|it| it.group() == AlertGroup::Info) => {
            hints.push("To list the info alerts, and the removed names that nothing uses, add `-v`.");
        }
        _ => {}
    }
    if review.packages().iter().any(|it| it.delta().is_some()) {
        hints.push("To read the changed code of every package, add `--format html`.");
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

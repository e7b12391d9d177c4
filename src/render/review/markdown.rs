//! The view for a pull request comment. All text from a wheel or a lock stands in code spans.

use super::lists::{self, Item, NOT_COMPARED, NOTES};
use super::table::{self, HEADINGS, Row};
use super::verdict::{totals, verdict};
use crate::diff::AlertGroup;
use crate::render::delta::alerts;
use crate::render::delta::markdown::page::Page;
use crate::render::delta::markdown::syntax::code;
use crate::render::options::Options;
use crate::review::Review;
use crate::text::counted;
use std::io::{self, Write};

/// The most bytes for each part. Those before the breaking alerts leave room for them.
const ROOM_FOR_THE_TABLE: usize = 20_000;
const ROOM_FOR_FURTHER_NAMES: usize = 8_000;
const ROOM_FOR_A_LIST: usize = 5_000;
const ROOM_FOR_A_GROUP_OF_ALERTS: usize = 22_000;

/// Writes what [`review_text`](crate::render::review_text) does, in at most 65,536 characters. The
/// verdict counts every package and alert, and the end says what did not fit.
pub fn review_markdown(out: &mut dyn Write, review: &Review, options: &Options) -> io::Result<()> {
    let rows = table::rows(review);
    let mut page = Page {
        text: format!("## {}\n\n{}.\n", verdict(review), totals(review)),
        ..Page::default()
    };
    add_table(&mut page, &rows);
    let not_compared = lists::not_compared(&rows, options);
    add_list(
        &mut page,
        NOT_COMPARED,
        "reason",
        ROOM_FOR_A_LIST,
        &not_compared,
    );
    for group in [AlertGroup::Risk, AlertGroup::Breaking] {
        let items = lists::of_group(&rows, group, options);
        let noun = format!("{group} alert");
        add_list(
            &mut page,
            &alerts::heading(group),
            &noun,
            ROOM_FOR_A_GROUP_OF_ALERTS,
            &items,
        );
    }
    let unexamined = lists::unexamined(&rows, options);
    add_list(
        &mut page,
        alerts::UNEXAMINED,
        "unexamined module",
        ROOM_FOR_A_LIST,
        &unexamined,
    );
    if !review.notes().is_empty() {
        page.add_heading(NOTES);
        let items = review
            .notes()
            .iter()
            .map(|note| format!("- {}\n", code(note)));
        page.add_list("note", ROOM_FOR_A_LIST, items);
    }

    let info = lists::of_group(&rows, AlertGroup::Info, options);
    if !info.is_empty() {
        page.text += &format!(
            "\n<details><summary>{}</summary>\n",
            alerts::heading(AlertGroup::Info)
        );
        page.add_list(
            "info alert",
            ROOM_FOR_A_GROUP_OF_ALERTS,
            info.iter().map(list_item),
        );
        page.text += "\n</details>\n";
    }
    out.write_all(page.finish(options).as_bytes())
}

fn add_table(page: &mut Page, rows: &[Row<'_>]) {
    if rows.is_empty() {
        return;
    }
    let mut table = format!(
        "\n| {} |\n|{}\n",
        HEADINGS.join(" | "),
        "---|".repeat(HEADINGS.len())
    );
    let mut rest = rows;
    while let [row, others @ ..] = rest
        && table.len() < ROOM_FOR_THE_TABLE
    {
        table += &table_row(row);
        rest = others;
    }
    page.text += &table;
    if !rest.is_empty() {
        page.text += &format!("\nAnd {}:\n", counted(rest.len(), "more package"));
        let names = rest.iter().map(|row| format!("{}\n", code(&row.name)));
        page.add_list("name", ROOM_FOR_FURTHER_NAMES, names);
    }
}

/// No name or version has a `|` in it.
fn table_row(row: &Row<'_>) -> String {
    let mut alerts = row.alerts.clone();
    if row.attention.is_needed() {
        alerts = format!("**{alerts}**");
    }
    format!(
        "| {} | {} | {} | {} | {alerts} |\n",
        code(&row.name),
        row.change.spell(code),
        row.age,
        row.files
    )
}

fn add_list(page: &mut Page, heading: &str, noun: &str, most_bytes: usize, items: &[Item<'_>]) {
    if !items.is_empty() {
        page.add_heading(heading);
        page.add_list(noun, most_bytes, items.iter().map(list_item));
    }
}

fn list_item(item: &Item<'_>) -> String {
    let label = item
        .kind
        .map_or(":".to_owned(), |kind| format!(" **{kind}**"));
    format!(
        "- {}{label} {}\n",
        code(item.name),
        item.wording.spell(code)
    )
}

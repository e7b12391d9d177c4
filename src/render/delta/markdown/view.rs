//! The parts of a comment in order, each with its share of the room.

use super::edits::fitting_edits;
use super::hunks::{self, FileHunks};
use super::items::{alert_item, api_item, file_item, row_item};
use super::page::Page;
use super::syntax::code;
use crate::diff::{Change, Delta, FileDelta};
use crate::render::delta::lines::{LineSplitter, Marking};
use crate::render::delta::sections::sections;
use crate::render::delta::{alerts, api, file_words, overview};
use crate::render::options::Options;
use crate::text::counted;
use std::io::{self, Write};

/// The most bytes for each list. The hunks get the rest.
const ROOM_FOR_A_GROUP_OF_ALERTS: usize = 6_000;
const ROOM_FOR_THE_API: usize = 10_000;
const ROOM_FOR_A_SECTION: usize = 4_000;
const ROOM_FOR_FILES: usize = 10_000;

/// Writes what [`delta_text`](crate::render::delta_text) does, in at most 65,536 characters, and
/// says what did not fit.
pub fn delta_markdown(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let splitter = &mut LineSplitter::new(Marking::LongLines);
    let mut page = Page {
        text: format!("## {}\n", code(&overview::title(delta))),
        ..Page::default()
    };

    // Nothing is folded unless its edit is shown, so the edits get their room first.
    let edits = fitting_edits(delta, splitter);
    let is_folded = edits.is_some();
    let edits = edits.unwrap_or_default();
    let files = file_words::in_reading_order(delta)
        .into_iter()
        .map(|(_, file)| file);
    let listed: Vec<_> = files
        .filter(|file| !(is_folded && file_words::is_wholly_folded(file)))
        .collect();
    let mut hunks = hunks_in_order(&listed, delta, is_folded, options);
    hunks::promise_room(&mut hunks, delta, &mut page, splitter);
    page.promised += edits.text.len();

    add_alerts(&mut page, delta, options);
    if let Some(api) = delta.api() {
        page.add_heading(&api::heading(api));
        let changes = api::in_reading_order(api).into_iter();
        page.add_list(
            "API change",
            ROOM_FOR_THE_API,
            changes.map(|it| api_item(it, options)),
        );
    }
    for section in sections(delta, options) {
        page.add_heading(section.title);
        let noun = format!("\"{}\" item", section.title);
        page.add_list(
            &noun,
            ROOM_FOR_A_SECTION,
            section.rows.map(|row| row_item(&row)),
        );
    }
    add_files(&mut page, delta, &listed, options);

    page.promised -= edits.text.len();
    page.text += &edits.text;
    if edits.missing_literals > 0 {
        page.left_out
            .push(counted(edits.missing_literals, "value") + " of repeated edits");
    }
    hunks::add_all(&hunks, &mut page, splitter);
    out.write_all(page.finish(options).as_bytes())
}

/// Changes to existing code are the likeliest to be overlooked, so they come first.
fn hunks_in_order<'a>(
    files: &[&'a FileDelta],
    delta: &Delta,
    is_folded: bool,
    options: &Options,
) -> Vec<FileHunks<'a>> {
    if options.summary {
        return Vec::new();
    }
    let mut files = files.to_vec();
    files.sort_by_key(|file| {
        (
            file.in_dist_info().is_some(),
            file.change() != Change::Modified,
        )
    });
    let with_hunks = |file: &'a FileDelta| {
        if is_folded {
            FileHunks::new(file, file_words::shown_hunks(delta, file, options))
        } else {
            FileHunks::new(file, file.hunks())
        }
    };
    files.into_iter().map(with_hunks).collect()
}

fn add_alerts(page: &mut Page, delta: &Delta, options: &Options) {
    if delta.alerts().is_empty() {
        page.add_heading(alerts::NONE);
    }
    for (group, alerts) in alerts::by_group(delta.alerts(), options) {
        page.add_heading(&alerts::heading(group));
        let noun = format!("{group} alert");
        page.add_list(
            &noun,
            ROOM_FOR_A_GROUP_OF_ALERTS,
            alerts.iter().map(alert_item),
        );
    }
    if !delta.unexamined().is_empty() {
        page.add_heading(alerts::UNEXAMINED);
        let words = delta
            .unexamined()
            .iter()
            .map(|it| alerts::unexamined(it, options));
        let items = words.map(|words| format!("- {}\n", words.spell(code)));
        page.add_list("unexamined module", ROOM_FOR_A_SECTION, items);
    }
}

fn add_files(page: &mut Page, delta: &Delta, listed: &[&FileDelta], options: &Options) {
    if delta.files().is_empty() {
        page.text += "\nNo file differs.\n";
        return;
    }
    page.add_heading(&overview::file_totals(delta));
    page.add_list(
        "listed file",
        ROOM_FOR_FILES,
        listed.iter().map(|file| file_item(file, options)),
    );
    let unlisted = delta.files().len() - listed.len();
    if unlisted > 0 {
        let files = counted(unlisted, "file");
        page.text += &format!("\nAnd {files} changed only by the repeated edits.\n");
    }
}

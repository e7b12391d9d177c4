//! The words for a whole delta and its repeated edits. Nothing here is escaped yet.

use crate::diff::{Change, Delta, Direction, FileDelta, LineKind, RepeatedEdit, Side};
use crate::format::{PackageName, Version};
use crate::report::Report;
use crate::text::{counted, grouped, shorten, shorten_path};

pub(super) const FOLDED_LEGEND: &str = "In hunks, ~ marks a line that only these edits changed.";
/// In characters.
const LONGEST_TITLE: usize = 300;

/// `demo 1.0 → 1.1 (upgrade)`.
pub(super) fn title(delta: &Delta) -> String {
    let old = delta.old_report();
    let new = delta.new_report();
    let mut title = format!("{} {} → ", name(old), version(old));
    if old.name() != new.name() {
        title += name(new);
        title += " ";
    }
    title += version(new);
    title += match delta.direction() {
        Some(Direction::Upgrade) => " (upgrade)",
        Some(Direction::Downgrade) => " (downgrade)",
        Some(Direction::Same) => " (same version)",
        None => "",
    };
    shorten(&title, LONGEST_TITLE).into_owned()
}

fn name(report: &Report) -> &str {
    report.name().map_or("unnamed", PackageName::as_str)
}

pub(super) fn version(report: &Report) -> &str {
    report.version().map_or("?", Version::as_str)
}

/// `3 files: 1 added, 2 modified; +10 -4 lines`.
pub(super) fn file_totals(delta: &Delta) -> String {
    let files = delta.files();
    let mut kinds = Vec::new();
    for change in [
        Change::Added,
        Change::Removed,
        Change::Modified,
        Change::Renamed,
    ] {
        let count = files.iter().filter(|file| file.change() == change).count();
        if count > 0 {
            kinds.push(format!("{} {change}", grouped(count as u64)));
        }
    }
    let mut totals = format!(
        "{}: {}; +{} -{} lines",
        counted(files.len(), "file"),
        kinds.join(", "),
        grouped(files.iter().map(FileDelta::insertions).sum()),
        grouped(files.iter().map(FileDelta::deletions).sum()),
    );

    // The list of files says so too, but Markdown may have to cut that.
    let lacks_lines = |file: &&FileDelta| file.limit().is_some() && file.changes_content();
    let past_limits = files.iter().filter(lacks_lines).count();
    if past_limits > 0 {
        let count = grouped(past_limits as u64);
        totals += &format!("; {count} past a limit, so compared by digest");
    }
    totals
}

pub(super) fn fold_heading(delta: &Delta) -> String {
    let folded = delta.folded_lines();
    let changed = delta.changed_lines();
    format!(
        "Repeated edits: they explain {} of {} changed lines ({}%)",
        grouped(folded),
        grouped(changed),
        folded * 100 / changed.max(1)
    )
}

/// An edit in words, with `code` around the parts that come from the wheel.
pub(super) fn edit_words(edit: &RepeatedEdit, code: impl Fn(&str) -> String) -> String {
    let line = |text: &str| match text.strip_suffix('\n').unwrap_or(text) {
        "" => "an empty line".to_owned(),
        text => format!("the line {}", code(text)),
    };
    let what = if !edit.is_whole_line() {
        format!("{} → {}", code(edit.old_text()), code(edit.new_text()))
    } else if edit.old_text().is_empty() {
        format!("insert {}", line(edit.new_text()))
    } else {
        format!("remove {}", line(edit.old_text()))
    };
    let times = counted(edit.count(), "time");
    format!("{what}: {times} in {}", counted(edit.files(), "file"))
}

/// The line that an edit's sample is about: the new one, unless there is none.
pub(super) fn sample_line(edit: &RepeatedEdit) -> (Side, usize) {
    let first = |kind, side| {
        let line = edit.sample().lines().find(|line| line.kind() == kind)?;
        Some((side, line.number(side)?))
    };
    let changed = first(LineKind::Added, Side::New).or_else(|| first(LineKind::Removed, Side::Old));
    changed.unwrap_or((Side::New, 1))
}

/// Where an edit's sample is.
pub(super) fn sample_place(edit: &RepeatedEdit) -> String {
    let (_, line) = sample_line(edit);
    format!("{}:{line}", shorten_path(edit.sample_path()))
}

/// What stands before the literals of an edit.
pub(super) fn literals_heading(edit: &RepeatedEdit) -> String {
    format!(
        "For … there {}",
        match edit.literals().len() {
            1 => "is 1 value:".to_owned(),
            count => format!("are {}, the rarest first:", counted(count, "value")),
        }
    )
}

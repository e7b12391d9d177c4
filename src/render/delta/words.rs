//! The wording that all views share for titles, API changes, files and repeated edits. Nothing here is escaped yet.

use crate::diff::{
    ApiChange, Change, Comparison, Delta, Direction, FileDelta, FileState, Hunk, LineKind,
    RepeatedEdit, Side,
};
use crate::format::{PackageName, Version};
use crate::limits::Limit;
use crate::render::options::Options;
use crate::report::Report;
use crate::text::{counted, grouped, shorten, shorten_path};
use crate::wording::Wording;
use std::fmt::Display;

pub(crate) const FOLDED_LEGEND: &str = "In hunks, ~ marks a line that only these edits changed.";
/// The most characters in a title.
const LONGEST_TITLE: usize = 300;
/// The most alternative dotted paths that are shown for one API change.
const MOST_OTHER_PATHS: usize = 2;

/// The title of a comparison, such as `demo 1.0 → 1.1 (upgrade)`.
pub(crate) fn title(delta: &Delta) -> String {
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

pub(crate) fn version(report: &Report) -> &str {
    report.version().map_or("?", Version::as_str)
}

/// The heading of the files, such as `3 files: 1 added, 2 modified; +10 -4 lines`.
pub(crate) fn file_totals(delta: &Delta) -> String {
    use Change::{Added, Modified, Removed, Renamed};
    let files = delta.files();
    let count = |change| files.iter().filter(|file| file.change() == change).count();
    let kinds = tally([Added, Removed, Modified, Renamed], count).join(", ");
    let all = counted(files.len(), "file");
    let mut totals = format!("{all}: {kinds}; {} lines", line_totals(files));

    // The list of files also says this, but Markdown may have to truncate the list.
    let past_limits = files.iter().filter(|it| has_uncounted_lines(it)).count();
    if past_limits > 0 {
        let count = grouped(past_limits as u64);
        totals += &format!("; {count} past a limit, so compared by digest");
    }
    totals
}

/// A phrase such as `3 added` for each kind whose count is not zero.
pub(crate) fn tally<Kind: Copy + Display>(
    kinds: impl IntoIterator<Item = Kind>,
    count: impl Fn(Kind) -> usize,
) -> Vec<String> {
    let phrase = |kind| match count(kind) {
        0 => None,
        count => Some(format!("{} {kind}", grouped(count as u64))),
    };
    kinds.into_iter().filter_map(phrase).collect()
}

pub(crate) fn plus_minus(added: u64, removed: u64) -> String {
    format!("+{} -{}", grouped(added), grouped(removed))
}

/// The added and removed lines of all files, such as `+10 -4`.
pub(crate) fn line_totals(files: &[FileDelta]) -> String {
    let added = files.iter().map(FileDelta::insertions).sum();
    plus_minus(added, files.iter().map(FileDelta::deletions).sum())
}

/// Whether a file is past a limit, so that the totals lack its changed lines.
pub(crate) fn has_uncounted_lines(file: &FileDelta) -> bool {
    file.limit().is_some() && file.changes_content()
}

pub(crate) fn api_subject(change: &ApiChange) -> String {
    shorten_path(&change.subject()).into_owned()
}

/// The detail of an API change and the other paths to its name. The remark may be empty.
pub(crate) fn api_remark(change: &ApiChange, options: &Options) -> Wording {
    let mut remark = Wording::new(change.detail());
    let (others, more) = options.abridge(change.also(), MOST_OTHER_PATHS, MOST_OTHER_PATHS);
    for (index, other) in others.iter().enumerate() {
        let lead_in = match index {
            0 if remark.is_empty() => "also ",
            0 => "; also ",
            _ => ", ",
        };
        remark = remark.words(lead_in).name(other);
    }
    if more > 0 {
        remark = remark.words(&format!(" and {} more", grouped(more as u64)));
    }
    remark
}

/// Where an API change is, such as `demo/core.py:12`.
pub(crate) fn api_place(change: &ApiChange) -> String {
    let path = shorten_path(change.path());
    match change.line() {
        Some(line) => format!("{path}:{line}"),
        None => path.into_owned(),
    }
}

/// A file's path, with the part that was renamed in braces as git writes it: `{old → new}/rest`.
pub(crate) fn file_title(file: &FileDelta) -> String {
    let Some(old_path) = file.old_path() else {
        return file.path().to_owned();
    };
    let old: Vec<&str> = old_path.split('/').collect();
    let new: Vec<&str> = file.path().split('/').collect();

    // Each side keeps at least one segment in the braces.
    let most = old.len().min(new.len()) - 1;
    let from_start = old.iter().zip(&new).take(most);
    let start = from_start.take_while(|(a, b)| a == b).count();
    let from_end = old.iter().rev().zip(new.iter().rev()).take(most - start);
    let end = from_end.take_while(|(a, b)| a == b).count();
    if start + end == 0 {
        return format!("{old_path} → {}", file.path());
    }

    let renamed = format!(
        "{{{} → {}}}",
        old[start..old.len() - end].join("/"),
        new[start..new.len() - end].join("/")
    );
    let mut segments = new[..start].to_vec();
    segments.push(&renamed);
    segments.extend(&new[new.len() - end..]);
    segments.join("/")
}

/// The path for a list of files. The old path is shown only for a rename, not for a new version in a directory name.
pub(crate) fn listed_path(file: &FileDelta) -> String {
    if file.change() == Change::Renamed {
        file_title(file)
    } else {
        file.path().to_owned()
    }
}

/// What happened to a file, beyond the counts of its lines.
pub(crate) fn file_remark(file: &FileDelta, options: &Options) -> String {
    let mut remarks = vec![content_remark(file, options)];
    remarks.extend(mode_remark(file).map(str::to_owned));
    if file.folded_lines() > 0 {
        remarks.push(format!("{} folded", counted(file.folded_lines(), "line")));
    }
    remarks.join(", ")
}

fn content_remark(file: &FileDelta, options: &Options) -> String {
    if let Some(limit) = file.limit() {
        let limit = limit_name(limit, options);
        return format!("past {limit}, so compared by digest, {}", sizes(file));
    }
    match file.comparison() {
        Comparison::Binary => format!("binary, {}", sizes(file)),
        Comparison::Unreadable => "cannot be read, so not compared".to_owned(),
        _ if !file.changes_content() => format!("same content, {}", sizes(file)),
        _ => sizes(file),
    }
}

fn limit_name(limit: Limit, options: &Options) -> String {
    if options.command_line {
        format!("--max-{}", limit.id())
    } else {
        format!("the {} limit", limit.id())
    }
}

/// The advice to raise a limit, to append to a sentence. The text is empty if no limit was exceeded.
pub(crate) fn limit_advice(limit: Option<Limit>, options: &Options) -> String {
    match limit {
        Some(limit) => format!("; raise {}", limit_name(limit, options)),
        None => String::new(),
    }
}

/// A file's sizes are always in bytes, so that the rows of a list can be compared at a glance.
fn sizes(file: &FileDelta) -> String {
    let old = file.old_file().and_then(FileState::size);
    let new = file.new_file().and_then(FileState::size);
    let (Some(old), Some(new)) = (old, new) else {
        return old.or(new).map(bytes).unwrap_or_default();
    };
    if old != new {
        format!("{} → {}", grouped(old), bytes(new))
    } else if file.changes_content() {
        format!("same size, {}", bytes(new))
    } else {
        bytes(new)
    }
}

fn bytes(size: u64) -> String {
    format!("{} B", grouped(size))
}

fn mode_remark(file: &FileDelta) -> Option<&'static str> {
    let new = file.new_file()?;
    let Some(old) = file.old_file() else {
        if new.is_link() {
            return Some("link");
        }
        return new.is_executable().then_some("executable");
    };
    if new.is_link() {
        Some(if old.is_link() { "link" } else { "now a link" })
    } else if old.is_link() && new.is_executable() {
        Some("no longer a link, now executable")
    } else if old.is_link() {
        Some("no longer a link")
    } else if old.is_executable() == new.is_executable() {
        None
    } else if new.is_executable() {
        Some("now executable")
    } else {
        Some("no longer executable")
    }
}

/// The counts of changed lines that are not folded, such as `+3 -1`. The text is empty if there are none.
pub(crate) fn line_counts(file: &FileDelta) -> String {
    match (file.remaining_insertions(), file.remaining_deletions()) {
        (0, 0) => String::new(),
        (added, removed) => plus_minus(added, removed),
    }
}

pub(crate) fn change_letter(change: Change) -> &'static str {
    match change {
        Change::Added => "A",
        Change::Removed => "D",
        Change::Modified => "M",
        Change::Renamed => "R",
    }
}

/// Whether the repeated edits are all that happened to a file.
pub(crate) fn is_wholly_folded(file: &FileDelta) -> bool {
    file.folded_lines() > 0
        && file.folded_lines() == file.changed_lines()
        && mode_remark(file).is_none()
}

/// The files with their indexes in the delta, code before dist-info.
pub(crate) fn in_reading_order(delta: &Delta) -> Vec<(usize, &FileDelta)> {
    let mut files: Vec<_> = delta.files().iter().enumerate().collect();
    files.sort_by_key(|(_, file)| file.in_dist_info().is_some());
    files
}

/// The files in reading order. `hides_folded` leaves out those that only repeated edits changed.
pub(crate) fn listed_files(delta: &Delta, hides_folded: bool) -> Vec<&FileDelta> {
    let files = in_reading_order(delta).into_iter().map(|(_, file)| file);
    let is_hidden = |file: &FileDelta| hides_folded && is_wholly_folded(file);
    files.filter(|file| !is_hidden(file)).collect()
}

/// The hunks to display. A folded view has none for RECORD, since they would only repeat the list of files.
pub(crate) fn shown_hunks<'a>(delta: &Delta, file: &'a FileDelta, options: &Options) -> &'a [Hunk] {
    if options.summary || (delta.is_folded() && file.is_record()) {
        &[]
    } else {
        file.remaining_hunks()
    }
}

pub(crate) fn edits_heading(delta: &Delta) -> String {
    let folded = delta.folded_lines();
    let changed = delta.changed_lines();
    format!(
        "Repeated edits: they explain {} of {} changed lines ({}%)",
        grouped(folded),
        grouped(changed),
        folded * 100 / changed.max(1)
    )
}

/// What a repeated edit does, and how often.
pub(crate) fn edit(edit: &RepeatedEdit) -> Wording {
    let line = |verb: &str, text: &str| match text.strip_suffix('\n').unwrap_or(text) {
        "" => Wording::new(verb).words(" an empty line"),
        text => Wording::new(verb).words(" the line ").whole_value(text),
    };
    let action = if !edit.is_whole_line() {
        let old = Wording::default().whole_value(edit.old_text());
        old.words(" → ").whole_value(edit.new_text())
    } else if edit.old_text().is_empty() {
        line("insert", edit.new_text())
    } else {
        line("remove", edit.old_text())
    };
    let times = counted(edit.count(), "time");
    action.words(&format!(": {times} in {}", counted(edit.files(), "file")))
}

/// The side and number of the line that an edit's sample shows: the added line, or else the removed one.
pub(crate) fn sample_line(edit: &RepeatedEdit) -> (Side, usize) {
    let first = |kind| edit.sample().lines().find(|line| line.kind() == kind);
    let changed = first(LineKind::Added).or_else(|| first(LineKind::Removed));
    changed.map_or((Side::New, 1), |line| line.place())
}

pub(crate) fn sample_place(edit: &RepeatedEdit) -> String {
    let (_, line) = sample_line(edit);
    format!("{}:{line}", shorten_path(edit.sample_path()))
}

/// The heading for the list of values that replace the `…` in an edit.
pub(crate) fn literals_heading(edit: &RepeatedEdit) -> String {
    let values = counted(edit.literals().len(), "value");
    match edit.literals().len() {
        1 => format!("The … stands for {values}:"),
        _ => format!("The … stands for {values}, the rarest first:"),
    }
}

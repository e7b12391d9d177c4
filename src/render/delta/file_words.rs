//! The words for one changed file, and what to show of it. Nothing here is escaped yet.

use crate::diff::{Change, Comparison, Delta, FileDelta, FileState, Hunk};
use crate::limits::Limit;
use crate::render::options::Options;
use crate::text::{counted, grouped};

/// A file's path, with the part that was renamed in braces as git writes it: `{old → new}/rest`.
pub(super) fn title(file: &FileDelta) -> String {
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

/// The path for a list, where the change of version in a folder's name would be noise.
pub(super) fn list_title(file: &FileDelta) -> String {
    if file.change() == Change::Renamed {
        title(file)
    } else {
        file.path().to_owned()
    }
}

/// What happened to a file, beyond the counts of its lines.
pub(super) fn remark(file: &FileDelta, options: &Options) -> String {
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

pub(in crate::render) fn limit_name(limit: Limit, options: &Options) -> String {
    if options.command_line {
        format!("--max-{}", limit.id())
    } else {
        format!("the {} limit", limit.id())
    }
}

/// Always in bytes, so that the rows of a list can be compared at a glance.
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

/// `+3 -1` for the lines that are left to read, or nothing if there are none.
pub(super) fn line_counts(file: &FileDelta) -> String {
    match (file.remaining_insertions(), file.remaining_deletions()) {
        (0, 0) => String::new(),
        (added, removed) => format!("+{} -{}", grouped(added), grouped(removed)),
    }
}

pub(super) fn change_letter(change: Change) -> char {
    match change {
        Change::Added => 'A',
        Change::Removed => 'D',
        Change::Modified => 'M',
        Change::Renamed => 'R',
    }
}

/// Whether the repeated edits are all that happened to a file.
pub(super) fn is_wholly_folded(file: &FileDelta) -> bool {
    file.folded_lines() > 0
        && file.folded_lines() == file.changed_lines()
        && mode_remark(file).is_none()
}

/// Code comes before dist-info. Each file has its index in the delta.
pub(super) fn in_reading_order(delta: &Delta) -> Vec<(usize, &FileDelta)> {
    let mut files: Vec<_> = delta.files().iter().enumerate().collect();
    files.sort_by_key(|(_, file)| file.in_dist_info().is_some());
    files
}

/// The hunks for a person to read. In a folded view the list of files stands for RECORD's.
pub(super) fn shown_hunks<'a>(delta: &Delta, file: &'a FileDelta, options: &Options) -> &'a [Hunk] {
    if options.summary || (delta.is_folded() && file.is_record()) {
        &[]
    } else {
        file.remaining_hunks()
    }
}

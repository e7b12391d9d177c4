//! A patch for `git apply`, with nothing folded.

use super::delta::lines::{LineSplitter, Marking};
use super::options::Options;
use super::text::write_raw_hunks;
use crate::diff::{Change, Comparison, DeltaStream, FileDelta, FileState, Hunk, LineKind};
use crate::format::layout;
use crate::format::lines::before;
use std::io::{self, Write};

/// Writes a patch that `git apply` can apply to the unpacked old wheel. The files are read as they are written, so the
/// patch can have any size.
///
/// Returns the files that the patch leaves out, without their hunks: those that have no text diff,
/// such as binary files, and those with a path that git refuses.
///
/// The hunks are the wheel's unescaped bytes, unless [`Options::terminal`] is set. If a wheel cannot be read, the
/// returned error wraps an [`Error`](crate::Error), which [`io::Error::downcast`] recovers.
///
/// ```
/// use truewheel::render::{self, Options};
/// use truewheel::{Differ, Wheel};
///
/// let old = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let new = Wheel::open("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let mut patch = Vec::new();
/// let differ = Differ::new();
/// let left_out = render::stream_patch(&mut patch, &differ.stream(&old, &new)?, &Options::new())?;
/// assert!(left_out.is_empty() && patch.starts_with(b"diff --git a/demo/core.py"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn stream_patch(
    out: &mut dyn Write,
    stream: &DeltaStream<'_>,
    options: &Options,
) -> io::Result<Vec<FileDelta>> {
    let splitter = &mut LineSplitter::new(Marking::LongLines);
    let mut left_out = Vec::new();
    let mut write = |mut file: FileDelta| {
        if fits_patch(&file) {
            return write_file(out, &file, splitter, options);
        }
        file.drop_hunks();
        left_out.push(file);
        Ok(())
    };
    // The changed and the moved files are each sorted by path, and are merged in that order.
    let mut moved = stream.delta().moved_files().iter().peekable();
    for file in stream.files() {
        let file = file.map_err(io::Error::other)?;
        while let Some(earlier) = moved.next_if(|other| other.path() < file.path()) {
            write(earlier.clone())?;
        }
        write(file)?;
    }
    for file in moved {
        write(file.clone())?;
    }
    Ok(left_out)
}

fn fits_patch(file: &FileDelta) -> bool {
    let old_path = file.old_path().unwrap_or(file.path());
    if !git_takes_path(file.path()) || !git_takes_path(old_path) {
        return false;
    }
    if file.change() == Change::Renamed {
        return true;
    }
    let has_text = |side: Option<&FileState>| side.is_some_and(|side| side.size() != Some(0));
    let needs_hunks =
        file.changes_content() && (has_text(file.old_file()) || has_text(file.new_file()));
    let is_link_to_nothing =
        file.new_file().is_some_and(FileState::is_link) && !has_text(file.new_file());
    file.comparison() == Comparison::Text
        && !(needs_hunks && file.hunks().is_empty())
        && !is_link_to_nothing
}

fn git_takes_path(path: &str) -> bool {
    layout::unsafe_because(path).is_none()
        && layout::tidy(path) == path
        && !path.split('/').any(is_git_folder)
}

/// Whether git refuses a path segment as `.git`. On every system, that includes the NTFS aliases of the name.
fn is_git_folder(segment: &str) -> bool {
    let name = before(segment, &[':']).trim_end_matches([' ', '.']);
    name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
}

/// The part of a patch that starts with one `diff --git` line.
struct Section<'a> {
    old_path: &'a str,
    new_path: &'a str,
    old: Option<&'a FileState>,
    new: Option<&'a FileState>,
    hunks: &'a [Hunk],
}

fn write_file(
    out: &mut dyn Write,
    file: &FileDelta,
    splitter: &mut LineSplitter,
    options: &Options,
) -> io::Result<()> {
    let mut write = |section: &Section<'_>| {
        write_header(out, section)?;
        write_raw_hunks(out, section.hunks, splitter, options)
    };
    let whole = Section {
        old_path: file.old_path().unwrap_or(file.path()),
        new_path: file.path(),
        old: file.old_file(),
        new: file.new_file(),
        hunks: file.hunks(),
    };
    if !file.changes_type() {
        return write(&whole);
    }
    // git turns a file into a link, or back, by removing the one and adding the other.
    let only = |kind| Vec::from_iter(file.hunks().first().and_then(|hunk| hunk.only(kind)));
    let removal = Section {
        new_path: whole.old_path,
        new: None,
        hunks: &only(LineKind::Removed),
        ..whole
    };
    write(&removal)?;
    let addition = Section {
        old_path: whole.new_path,
        old: None,
        hunks: &only(LineKind::Added),
        ..whole
    };
    write(&addition)
}

fn write_header(out: &mut dyn Write, section: &Section<'_>) -> io::Result<()> {
    let old_name = quoted("a/", section.old_path);
    let new_name = quoted("b/", section.new_path);
    writeln!(out, "diff --git {old_name} {new_name}")?;
    match (section.old.map(git_mode), section.new.map(git_mode)) {
        (None, Some(mode)) => writeln!(out, "new file mode {mode}")?,
        (Some(mode), None) => writeln!(out, "deleted file mode {mode}")?,
        (Some(old), Some(new)) if old != new => writeln!(out, "old mode {old}\nnew mode {new}")?,
        _ => {}
    }
    if section.old_path != section.new_path {
        writeln!(out, "rename from {}", quoted("", section.old_path))?;
        writeln!(out, "rename to {}", quoted("", section.new_path))?;
    }
    if !section.hunks.is_empty() {
        writeln!(out, "--- {}", label(section.old, old_name))?;
        writeln!(out, "+++ {}", label(section.new, new_name))?;
    }
    Ok(())
}

fn git_mode(side: &FileState) -> &'static str {
    if side.is_link() {
        "120000"
    } else if side.is_executable() {
        "100755"
    } else {
        "100644"
    }
}

/// The name after `---` or `+++`. As in git, a name with spaces is followed by a tab.
fn label(side: Option<&FileState>, name: String) -> String {
    match side {
        None => "/dev/null".to_owned(),
        Some(_) if name.contains(' ') => name + "\t",
        Some(_) => name,
    }
}

/// Quotes a path as git does. Paths with control characters or backslashes have already been left out.
fn quoted(prefix: &str, path: &str) -> String {
    if path.is_ascii() && !path.contains('"') {
        return format!("{prefix}{path}");
    }
    let mut text = format!("\"{prefix}");
    for byte in path.bytes() {
        match byte {
            b'"' => text.push_str("\\\""),
            ..0x80 => text.push(char::from(byte)),
            _ => text.push_str(&format!("\\{byte:03o}")),
        }
    }
    text + "\""
}

//! The two forms that hold git's hunks byte for byte. They are never folded.

use super::lines::NO_NEWLINE;
use super::overview;
use crate::diff::{Change, Comparison, Delta, FileDelta, FileState, Hunk};
use crate::format::layout;
use crate::render::Options;
use crate::text::inert;
use std::fmt::Write as _;
use std::io::{self, Write};

fn write_hunks(out: &mut dyn Write, hunks: &[Hunk], options: &Options) -> io::Result<()> {
    for hunk in hunks {
        if options.terminal {
            super::text::write_hunk(out, hunk, options)?;
            continue;
        }
        writeln!(out, "{}", hunk.header())?;
        for line in hunk.lines() {
            out.write_all(&[line.kind().marker() as u8])?;
            out.write_all(line.text())?;
            if !line.text().ends_with(b"\n") {
                writeln!(out, "\n{NO_NEWLINE}")?;
            }
        }
    }
    Ok(())
}

/// Writes a title, and then each changed file's path and hunks, with empty lines between.
///
/// The hunks are the wheel's own bytes, unless [`Options::terminal`] is set.
pub fn delta_listing(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    let name = delta
        .new_report()
        .name()
        .map_or("unnamed", |name| name.normalized());
    let [old, new] = [delta.old_report(), delta.new_report()]
        .map(|report| report.version().map_or("?", |version| version.as_str()));
    writeln!(
        out,
        "{}",
        inert(&format!(
            "{name} {old}__{}.whl → {new}__{}.whl",
            delta.tags[0], delta.tags[1]
        ))
    )?;
    for file in delta.files() {
        writeln!(out, "\n{}\n", inert(&overview::file_title(file)))?;
        match file.hunks() {
            [] => writeln!(out, "{}: {}", file.change(), overview::file_remark(file))?,
            hunks => write_hunks(out, hunks, options)?,
        }
    }
    Ok(())
}

/// Writes a patch that `git apply` takes in the unpacked old wheel, and gives the files that it leaves out.
///
/// Those are the ones without a text diff, such as binary files, and the ones with a path that git refuses.
/// The hunks are the wheel's own bytes, unless [`Options::terminal`] is set.
pub fn delta_patch<'a>(
    out: &mut dyn Write,
    delta: &'a Delta,
    options: &Options,
) -> io::Result<Vec<&'a FileDelta>> {
    let (mut files, left_out): (Vec<_>, Vec<_>) = delta
        .files()
        .iter()
        .chain(&delta.moved)
        .partition(|file| fits_patch(file));
    files.sort_by_key(|file| file.path());
    for file in files {
        let (old_path, new_path) = (file.old_path().unwrap_or(file.path()), file.path());
        let mode = |side: &FileState| {
            if side.is_executable() {
                "100755"
            } else {
                "100644"
            }
        };
        writeln!(
            out,
            "diff --git {} {}",
            quoted("a/", old_path),
            quoted("b/", new_path)
        )?;
        match (file.old_file().map(mode), file.new_file().map(mode)) {
            (None, Some(mode)) => writeln!(out, "new file mode {mode}")?,
            (Some(mode), None) => writeln!(out, "deleted file mode {mode}")?,
            (Some(old), Some(new)) if old != new => {
                writeln!(out, "old mode {old}\nnew mode {new}")?
            }
            _ => {}
        }
        if old_path != new_path {
            writeln!(
                out,
                "rename from {}\nrename to {}",
                quoted("", old_path),
                quoted("", new_path)
            )?;
        }
        if !file.hunks().is_empty() {
            let label = |side: Option<&FileState>, prefix: &str, path: &str| match side {
                None => "/dev/null".to_owned(),
                Some(_) => quoted(prefix, path) + if path.contains(' ') { "\t" } else { "" },
            };
            writeln!(
                out,
                "--- {}\n+++ {}",
                label(file.old_file(), "a/", old_path),
                label(file.new_file(), "b/", new_path)
            )?;
        }
        write_hunks(out, file.hunks(), options)?;
    }
    Ok(left_out)
}

fn fits_patch(file: &FileDelta) -> bool {
    let acceptable = |path: &str| {
        layout::unsafe_because(path).is_none()
            && layout::tidy(path) == path
            && !path
                .split('/')
                .any(|part| part.eq_ignore_ascii_case(".git"))
    };
    (file.comparison() == Comparison::Text || file.change() == Change::Renamed)
        && file
            .old_path()
            .into_iter()
            .chain([file.path()])
            .all(acceptable)
}

/// A path as git quotes it. Control characters and backslashes do not get this far.
fn quoted(prefix: &str, path: &str) -> String {
    if path.is_ascii() && !path.contains('"') {
        return format!("{prefix}{path}");
    }
    let mut text = format!("\"{prefix}");
    for byte in path.bytes() {
        // Writing to a String cannot fail.
        let _ = match byte {
            b'"' => text.write_str("\\\""),
            ..0x80 => text.write_char(byte.into()),
            _ => write!(text, "\\{byte:03o}"),
        };
    }
    text + "\""
}

//! The listing format: each changed file's path and hunks, with nothing folded.

use super::delta::lines::{LineSplitter, Marking};
use super::delta::words;
use super::options::Options;
use super::text::write_raw_hunks;
use crate::diff::{Delta, DeltaStream};
use crate::format::PackageName;
use crate::report::Report;
use crate::text::inert;
use std::io::{self, Write};

/// Writes a title, and then each changed file's path and hunks, with empty lines between. The files
/// are read as they are written, so the listing can have any size.
///
/// The hunks are the wheel's unescaped bytes, unless [`Options::terminal`] is set. If a wheel cannot be read, the
/// returned error wraps an [`Error`](crate::Error), which [`io::Error::downcast`] recovers.
pub fn stream_listing(
    out: &mut dyn Write,
    stream: &DeltaStream<'_>,
    options: &Options,
) -> io::Result<()> {
    write_title(out, stream.delta())?;
    let splitter = &mut LineSplitter::new(Marking::LongLines);
    for file in stream.files() {
        let file = file.map_err(io::Error::other)?;
        writeln!(out, "\n{}\n", inert(&words::file_title(&file)))?;
        // Hunks alone do not show that a file became a link or the reverse, so the remark is added then too.
        if file.hunks().is_empty() || file.changes_type() {
            let remark = words::file_remark(&file, options);
            writeln!(out, "{}: {remark}", file.change())?;
        }
        write_raw_hunks(out, file.hunks(), splitter, options)?;
    }
    Ok(())
}

fn write_title(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    let side = |report| format!("{}__{}.whl", words::version(report), tags(report));
    let name = delta.new_report().name();
    let title = format!(
        "{} {} → {}",
        name.map_or("unnamed", PackageName::normalized),
        side(delta.old_report()),
        side(delta.new_report())
    );
    writeln!(out, "{}", inert(&title))
}

/// The build tag and tags as the file name has them, or else as WHEEL does.
fn tags(report: &Report) -> String {
    if let Some(file_name) = report.file_name()
        && let Some(stem) = file_name.as_str().strip_suffix(".whl")
        && let Some(after_version) = stem.splitn(3, '-').nth(2)
    {
        return after_version.to_owned();
    }
    match report.wheel_file().map(|file| file.tags()) {
        Some(Ok(tags)) => tags.dotted(),
        _ => String::new(),
    }
}

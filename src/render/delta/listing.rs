//! Each changed file's path and hunks. It is never folded.

use super::raw::RawWriter;
use super::{file_words, overview};
use crate::diff::{Delta, DeltaStream, FileDelta};
use crate::format::PackageName;
use crate::render::options::Options;
use crate::report::Report;
use crate::text::inert;
use std::io::{self, Write};

/// Writes a title, and then each changed file's path and hunks, with empty lines between.
///
/// The hunks are the wheel's own bytes, unless [`Options::terminal`] is set.
pub fn delta_listing(out: &mut dyn Write, delta: &Delta, options: &Options) -> io::Result<()> {
    write_title(out, delta)?;
    let writer = &mut RawWriter::new(out, options);
    for file in delta.files() {
        write_file(writer, file)?;
    }
    Ok(())
}

/// Like [`delta_listing`], reading the files as it goes, so that the listing can have any size.
///
/// If a wheel cannot be read, the error holds that [`Error`](crate::Error) for
/// [`io::Error::downcast`].
pub fn stream_listing(
    out: &mut dyn Write,
    stream: &DeltaStream<'_>,
    options: &Options,
) -> io::Result<()> {
    write_title(out, stream.delta())?;
    let writer = &mut RawWriter::new(out, options);
    for file in stream.files() {
        write_file(writer, &file.map_err(io::Error::other)?)?;
    }
    Ok(())
}

fn write_title(out: &mut dyn Write, delta: &Delta) -> io::Result<()> {
    let side = |report| format!("{}__{}.whl", overview::version(report), tags(report));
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

fn write_file(writer: &mut RawWriter<'_>, file: &FileDelta) -> io::Result<()> {
    writeln!(writer.out, "\n{}\n", inert(&file_words::title(file)))?;
    // The hunk of a file that becomes a link does not tell that it does.
    if file.hunks().is_empty() || file.changes_type() {
        let remark = file_words::remark(file, writer.options);
        writeln!(writer.out, "{}: {remark}", file.change())?;
    }
    writer.hunks(file.hunks())
}

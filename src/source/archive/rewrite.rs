//! Copying an archive with one member replaced, with the zip crate.

use super::output::{KeptError, QuietOutput};
use super::{central, confirm, directory, local};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::source::contents::Contents;
use crate::source::storage::Storage;
use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

const WRITE_BUFFER: usize = 256 << 10;

/// A member to write in place of the one with its name, or else at the end.
pub(crate) struct Replacement<'a> {
    pub name: &'a str,
    pub content: &'a [u8],
}

/// Writes a sound archive to `output`, which is empty. `output_path` is for errors.
///
/// The other members keep their compressed bytes, order, times and modes. Of members with one name,
/// one is written.
pub(crate) fn write_replacing(
    contents: &Contents<'_>,
    replacement: &Replacement<'_>,
    output: &File,
    output_path: &Path,
) -> Result<()> {
    let failed = |error: ZipError| match (contents.check_interruption(), error) {
        (Err(interruption), _) => interruption,
        (Ok(()), ZipError::Io(error)) => Error::io(output_path, error),
        (Ok(()), error) => Error::new(
            ErrorKind::NotWritten,
            contents.path(),
            format_args!("cannot be copied: {error}"),
        ),
    };
    let mut source = confirm::open(contents.wheel.archive()?, contents.engine).map_err(failed)?;
    copy_replacing(&mut source, replacement, output).map_err(failed)?;

    let length = output.metadata().at(output_path)?.len();
    let written = Storage::of_file(output.try_clone().at(output_path)?, length);
    let times = lost_times(contents, &written, output_path)?;
    if times.is_empty() {
        return Ok(());
    }
    let archive = confirm::open(&written, contents.engine).map_err(failed)?;
    restore_times(&times, &archive, output).map_err(failed)
}

fn copy_replacing<R: Read + Seek>(
    source: &mut ZipArchive<R>,
    replacement: &Replacement<'_>,
    output: &File,
) -> ZipResult<()> {
    let output_error = KeptError::default();
    let output = QuietOutput::new(
        BufWriter::with_capacity(WRITE_BUFFER, output),
        &output_error,
    );
    let mut writer = ZipWriter::new(output).set_auto_large_file();
    writer.set_raw_comment(source.comment().into())?;

    let mut is_replaced = false;
    for index in 0..source.len() {
        let member = source.by_index_raw(index)?;
        if member.name_raw() == replacement.name.as_bytes() {
            add(&mut writer, replacement, member.options())?;
            is_replaced = true;
        } else {
            writer.raw_copy_file(member)?;
        }
        output_error.check()?;
    }
    if !is_replaced {
        // A fixed time and system keep the output the same everywhere.
        let options = SimpleFileOptions::DEFAULT
            .system(zip::System::Unix)
            .unix_permissions(0o644);
        add(&mut writer, replacement, options)?;
    }
    writer.finish()?.flush()?;
    Ok(output_error.check()?)
}

fn add<W: Write + Seek>(
    writer: &mut ZipWriter<W>,
    replacement: &Replacement<'_>,
    options: SimpleFileOptions,
) -> ZipResult<()> {
    writer.start_file(
        replacement.name,
        options.compression_method(CompressionMethod::Deflated),
    )?;
    Ok(writer.write_all(replacement.content)?)
}

/// zip replaces a time that is no real date, such as the zero of some reproducible builds.
struct LostTime {
    /// The member's index in the written archive.
    member: usize,
    modified: u32,
}

fn lost_times(
    original: &Contents<'_>,
    written: &Storage,
    written_path: &Path,
) -> Result<Vec<LostTime>> {
    let mut original_times = HashMap::new();
    for member in &original.members {
        if let Some(entry) = member.entry() {
            original_times.insert(&member.name, entry.modified);
        }
    }
    let listing = directory::list(written, written_path, original.engine)
        .map_err(|failure| failure.into_error(written_path))?;
    let mut lost = Vec::new();
    for (index, member) in listing.members.iter().enumerate() {
        if let Some(entry) = member.entry()
            && let Some(&modified) = original_times.get(&member.name)
            && entry.modified != modified
        {
            lost.push(LostTime {
                member: index,
                modified,
            });
        }
    }
    Ok(lost)
}

fn restore_times<R: Read + Seek>(
    times: &[LostTime],
    archive: &ZipArchive<R>,
    mut output: &File,
) -> ZipResult<()> {
    for time in times {
        let member = archive.by_index_data(time.member)?;
        let in_local_header = member.header_start() + local::MODIFIED_OFFSET;
        let in_directory = member.central_header_start() + central::MODIFIED_OFFSET;
        for position in [in_local_header, in_directory] {
            output.seek(SeekFrom::Start(position))?;
            output.write_all(&time.modified.to_le_bytes())?;
        }
    }
    Ok(())
}

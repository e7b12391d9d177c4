//! Copying an archive with one member replaced, using the zip crate.

use super::{central, confirm, local};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::source::contents::Contents;
use crate::source::wheel::Wheel;
use std::cell::Cell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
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

/// Copies an archive without faults to `output`, which must be empty. Errors name `output_path`.
///
/// The other members keep their compressed bytes, order, times and modes. If several members have
/// the same name, only one is written.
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

    let copy = output.try_clone().at(output_path)?;
    let copy = Wheel::from_file_at(output_path.to_owned(), copy)?;
    let written = Contents::list_unchecked(&copy, contents.engine)?;
    let archive = confirm::open(copy.archive()?, contents.engine).map_err(failed)?;
    restore_times(contents, &written, &archive, output).map_err(failed)
}

fn copy_replacing<R: Read + Seek>(
    source: &mut ZipArchive<R>,
    replacement: &Replacement<'_>,
    output: &File,
) -> ZipResult<()> {
    let output_error = Cell::new(None);
    let check_output = || output_error.take().map_or(Ok(()), Err);
    let output = ErrorKeepingWriter {
        inner: Some(BufWriter::with_capacity(WRITE_BUFFER, output)),
        error: &output_error,
        position: 0,
        length: 0,
    };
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
        check_output()?;
    }
    if !is_replaced {
        // A fixed time and system keep the output the same everywhere.
        let options = SimpleFileOptions::DEFAULT
            .system(zip::System::Unix)
            .unix_permissions(0o644);
        add(&mut writer, replacement, options)?;
    }
    writer.finish()?.flush()?;
    Ok(check_output()?)
}

fn add<W: Write + Seek>(
    writer: &mut ZipWriter<W>,
    replacement: &Replacement<'_>,
    options: SimpleFileOptions,
) -> ZipResult<()> {
    let options = options.compression_method(CompressionMethod::Deflated);
    writer.start_file(replacement.name, options)?;
    Ok(writer.write_all(replacement.content)?)
}

/// Puts back each modification time that the zip crate replaced because it is no real date, such as
/// the zero of some reproducible builds. `written` and `archive` both list `output`.
fn restore_times<R: Read + Seek>(
    original: &Contents<'_>,
    written: &Contents<'_>,
    archive: &ZipArchive<R>,
    mut output: &File,
) -> ZipResult<()> {
    let mut original_times = HashMap::new();
    for member in &original.members {
        if let Some(entry) = member.entry() {
            original_times.insert(&member.name, entry.modified);
        }
    }
    for (index, member) in written.members.iter().enumerate() {
        if let Some(entry) = member.entry()
            && let Some(&modified) = original_times.get(&member.name)
            && entry.modified != modified
        {
            let headers = archive.by_index_data(index)?;
            let in_local_header = headers.header_start() + local::MODIFIED_OFFSET;
            let in_directory = headers.central_header_start() + central::MODIFIED_OFFSET;
            for position in [in_local_header, in_directory] {
                output.seek(SeekFrom::Start(position))?;
                output.write_all(&modified.to_le_bytes())?;
            }
        }
    }
    Ok(())
}

/// An output that never returns an error to the zip crate. A `ZipWriter` that has failed tries to
/// finish the archive when it is dropped, and prints to standard error if that fails too, as on a
/// full disk. So the first error is kept for the caller, and everything after it is discarded.
struct ErrorKeepingWriter<'a, W> {
    /// The real output, until it fails.
    inner: Option<W>,
    /// The first error, until the caller takes it.
    error: &'a Cell<Option<io::Error>>,
    /// The position and length keep advancing after an error, since the zip crate computes offsets from them.
    position: u64,
    length: u64,
}

impl<W> ErrorKeepingWriter<'_, W> {
    fn attempt<T>(&mut self, operation: impl FnOnce(&mut W) -> io::Result<T>) {
        if let Some(inner) = &mut self.inner
            && let Err(error) = operation(inner)
        {
            self.error.set(Some(error));
            self.inner = None;
        }
    }
}

impl<W: Write> Write for ErrorKeepingWriter<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|inner| inner.write_all(bytes));
        self.position += bytes.len() as u64;
        self.length = self.length.max(self.position);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(Write::flush);
        Ok(())
    }
}

impl<W: Seek> Seek for ErrorKeepingWriter<'_, W> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(offset) => offset,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.length.saturating_add_signed(offset),
        };
        if target != self.position {
            self.attempt(|inner| inner.seek(SeekFrom::Start(target)));
            self.position = target;
        }
        Ok(target)
    }
}

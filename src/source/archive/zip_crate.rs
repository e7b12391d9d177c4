//! All use of the zip crate: it confirms the listing of every archive, and writes repaired ones.

use super::directory;
use crate::error::{Error, ErrorKind, Result};
use crate::report::{Finding, Rule};
use crate::source::storage::Storage;
use crate::source::{Contents, Member};
use crate::text::quote;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use zip::result::{ZipError, ZipResult};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

fn open(storage: &Storage) -> ZipResult<ZipArchive<impl Read + Seek>> {
    ZipArchive::new(BufReader::with_capacity(32 << 10, storage.whole()))
}

/// A finding if zip refuses the archive or lists it differently, as installers built on it then would.
pub(crate) fn confirm(contents: &Contents<'_>) -> Option<Finding> {
    let disagreement = match open(contents.wheel.storage()?) {
        Err(error) => format!("cannot open it: {error}"),
        Ok(archive) if archive.len() != contents.members.len() => {
            format!("finds {} members", archive.len())
        }
        Ok(archive) => {
            let agrees = |(index, member): &(usize, &Member)| match (
                archive.by_index_data(*index),
                member.entry(),
            ) {
                (Ok(theirs), Some(ours)) => {
                    (
                        theirs.name_raw(),
                        theirs.header_start(),
                        theirs.size(),
                        theirs.compressed_size(),
                        theirs.crc32(),
                    ) == (
                        ours.name_bytes(member),
                        ours.offset,
                        member.size,
                        ours.compressed_size,
                        ours.crc,
                    )
                }
                _ => false,
            };
            let (_, member) = contents
                .members
                .iter()
                .enumerate()
                .find(|pair| !agrees(pair))?;
            format!("reads the entry {} differently", quote(&member.name))
        }
    };
    Some(Finding::new(
        Rule::ArchiveInconsistent,
        format_args!("ZIP readers disagree on the archive: the zip crate {disagreement}"),
    ))
}

/// Writes a sound archive to `output` with one member replaced, or added at the end.
///
/// The others keep their compressed bytes, order, times and modes. Of members with one name, one is written.
pub(crate) fn write_replacing(
    contents: &Contents<'_>,
    name: &str,
    content: &[u8],
    output: &File,
    output_path: &Path,
) -> Result<()> {
    let path = contents.wheel.path();
    let storage = contents
        .wheel
        .storage()
        .ok_or_else(|| Error::new(ErrorKind::NotAWheel, path, "not an archive"))?;
    let written = copy_replacing(storage, name, content, output)
        .and_then(|()| restore_times(contents, output));
    written.map_err(|error| match error {
        ZipError::Io(error) => Error::io(output_path, error),
        other => Error::new(
            ErrorKind::NotWritten,
            path,
            format_args!("cannot be copied: {other}"),
        ),
    })
}

fn copy_replacing(storage: &Storage, name: &str, content: &[u8], output: &File) -> ZipResult<()> {
    let mut source = open(storage)?;
    let mut writer =
        ZipWriter::new(BufWriter::with_capacity(256 << 10, output)).set_auto_large_file();
    writer.set_raw_comment(source.comment().into())?;
    let write = |writer: &mut ZipWriter<_>, options: SimpleFileOptions| {
        writer.start_file(
            name,
            options.compression_method(CompressionMethod::Deflated),
        )?;
        ZipResult::Ok(writer.write_all(content)?)
    };
    let mut replaced = false;
    for index in 0..source.len() {
        let member = source.by_index_raw(index)?;
        if member.name_raw() == name.as_bytes() {
            write(&mut writer, member.options())?;
            replaced = true;
        } else {
            writer.raw_copy_file(member)?;
        }
    }
    if !replaced {
        // A fixed time and system keep the output the same everywhere.
        let options = SimpleFileOptions::DEFAULT
            .system(zip::System::Unix)
            .unix_permissions(0o644);
        write(&mut writer, options)?;
    }
    Ok(writer.finish()?.flush()?)
}

/// zip replaces a time that is no real date, such as the zero of some reproducible builds. This puts it back.
fn restore_times(original: &Contents<'_>, mut output: &File) -> ZipResult<()> {
    let times = original
        .members
        .iter()
        .filter_map(|member| Some((&*member.name, member.entry()?.modified)));
    let times: HashMap<&str, u32> = times.collect();
    let written = Storage::File(output.try_clone()?, output.metadata()?.len());
    let listing = directory::list(&written, &original.engine.limits)?
        .map_err(|fault| io::Error::other(fault.to_string()))?;
    let archive = open(&written)?;
    for (index, member) in listing.members.iter().enumerate() {
        if let (Some(entry), Some(time)) = (member.entry(), times.get(&*member.name))
            && entry.modified != *time
        {
            for field in [
                entry.offset + 10,
                archive.by_index_data(index)?.central_header_start() + 12,
            ] {
                output.seek(SeekFrom::Start(field))?;
                output.write_all(&time.to_le_bytes())?;
            }
        }
    }
    Ok(())
}

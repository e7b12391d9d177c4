//! A second opinion on the listing of every archive, from the zip crate.

use crate::error::{Error, Result};
use crate::report::{Finding, Rule};
use crate::source::contents::Contents;
use crate::source::engine::Engine;
use crate::source::member::Member;
use crate::source::storage::Storage;
use crate::text::quote;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use zip::ZipArchive;
use zip::result::ZipResult;

const READ_BUFFER: usize = 32 << 10;

/// A finding if zip refuses the archive or lists it differently, as installers built on it then
/// would.
pub(crate) fn confirm_listing(contents: &Contents<'_>) -> Result<Option<Finding>> {
    let Some(storage) = contents.wheel.storage() else {
        return Ok(None);
    };
    let mut reader = WatchedReader {
        inner: buffered(storage, contents.engine),
        error: None,
    };
    let disagreement = match ZipArchive::new(&mut reader) {
        Ok(archive) => compare(&archive, &contents.members),
        Err(error) => Some(format!("cannot open it: {error}")),
    };
    contents.check_interruption()?;
    if let Some(error) = reader.error {
        return Err(Error::io(contents.path(), error));
    }
    Ok(disagreement.map(|words| {
        let message = format!("ZIP readers disagree on the archive: the zip crate {words}");
        Finding::new(Rule::ArchiveInconsistent, message)
    }))
}

pub(super) fn open<'a>(
    storage: &'a Storage,
    engine: &'a Engine,
) -> ZipResult<ZipArchive<impl Read + Seek + 'a>> {
    ZipArchive::new(buffered(storage, engine))
}

fn buffered<'a>(storage: &'a Storage, engine: &'a Engine) -> impl Read + Seek + 'a {
    BufReader::with_capacity(READ_BUFFER, engine.interruption.reader(storage.whole()))
}

/// Words for the first difference between zip's listing and ours.
fn compare<R: Read + Seek>(archive: &ZipArchive<R>, members: &[Member]) -> Option<String> {
    if archive.len() != members.len() {
        return Some(format!("finds {} members", archive.len()));
    }
    for (index, member) in members.iter().enumerate() {
        if !agrees(archive, index, member) {
            return Some(format!(
                "reads the entry {} differently",
                quote(&member.name)
            ));
        }
    }
    None
}

fn agrees<R: Read + Seek>(archive: &ZipArchive<R>, index: usize, member: &Member) -> bool {
    let (Ok(theirs), Some(ours)) = (archive.by_index_data(index), member.entry()) else {
        return false;
    };
    theirs.name_raw() == member.name_bytes()
        && theirs.header_start() == ours.offset
        && theirs.size() == member.size
        && theirs.compressed_size() == ours.compressed_size
        && theirs.crc32() == ours.crc
}

/// Keeps the error of a failed read. zip reports it like a fault of the archive, and a disk or a
/// network that fails is no finding.
struct WatchedReader<R> {
    inner: R,
    error: Option<io::Error>,
}

impl<R: Read> Read for WatchedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.inner.read(buffer) {
            Ok(count) => Ok(count),
            Err(error) => {
                let kind = error.kind();
                self.error = Some(error);
                Err(kind.into())
            }
        }
    }
}

impl<R: Seek> Seek for WatchedReader<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }

    /// The default would seek, which empties the buffer for every record.
    fn stream_position(&mut self) -> io::Result<u64> {
        self.inner.stream_position()
    }
}

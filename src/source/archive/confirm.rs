//! Confirming the listing of an archive with the zip crate.

use crate::engine::Engine;
use crate::error::{Error, Result};
use crate::report::{Finding, Rule};
use crate::source::contents::Contents;
use crate::source::member::Member;
use crate::source::storage::Storage;
use crate::text::quote;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use zip::ZipArchive;
use zip::result::ZipResult;

const READ_BUFFER: usize = 32 << 10;

/// Returns a finding if the zip crate refuses the archive or lists it differently, as installers
/// that use the crate then would.
pub(crate) fn confirm_listing(contents: &Contents<'_>) -> Result<Option<Finding>> {
    let Some(storage) = contents.wheel.storage() else {
        return Ok(None);
    };
    let mut reader = ErrorKeepingReader {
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
    Ok(disagreement.map(|difference| {
        let message = format!("ZIP readers disagree on the archive: the zip crate {difference}");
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

/// Describes the first difference between the zip crate's listing and ours.
fn compare<R: Read + Seek>(archive: &ZipArchive<R>, members: &[Member]) -> Option<String> {
    if archive.len() != members.len() {
        return Some(format!("finds {} members", archive.len()));
    }
    for (index, member) in members.iter().enumerate() {
        if !agrees(archive, index, member) {
            let name = quote(&member.name);
            return Some(format!("reads the entry {name} differently"));
        }
    }
    None
}

fn agrees<R: Read + Seek>(archive: &ZipArchive<R>, index: usize, member: &Member) -> bool {
    let (Ok(theirs), Some(ours)) = (archive.by_index_data(index), member.listed_entry()) else {
        return false;
    };
    theirs.name_raw() == member.name_bytes()
        && theirs.header_start() == ours.offset
        && theirs.size() == member.size
        && theirs.compressed_size() == ours.compressed_size
        && theirs.crc32() == ours.crc
}

/// A reader that records its I/O error. The zip crate reports I/O errors like archive corruption,
/// but a failing disk or network must not become a finding.
struct ErrorKeepingReader<R> {
    inner: R,
    error: Option<io::Error>,
}

impl<R: Read> Read for ErrorKeepingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|error| {
            let kind = error.kind();
            self.error = Some(error);
            kind.into()
        })
    }
}

impl<R: Seek> Seek for ErrorKeepingReader<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }

    /// The default implementation seeks, which would discard the read buffer for every record.
    fn stream_position(&mut self) -> io::Result<u64> {
        self.inner.stream_position()
    }
}

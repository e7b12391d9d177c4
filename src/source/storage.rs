//! The bytes of an archive, read by position so that threads share no cursor.
//!
//! The file is not memory-mapped: that would count as memory use, and crash the process if the file shrank.

use super::excerpt::Excerpt;
use super::files::changed_while_read;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub(super) struct Storage {
    backend: Backend,
    /// The length when the archive was opened.
    length: u64,
}

enum Backend {
    File(File),
    Excerpt(File, Excerpt),
    Memory(Box<dyn AsRef<[u8]> + Send + Sync>),
    /// A reader has one cursor, so reads are serialized by a mutex. Inflating and hashing stay parallel.
    Reader(Mutex<Box<dyn ReadAndSeek>>),
}

trait ReadAndSeek: Read + Seek + Send {}

impl<R: Read + Seek + Send> ReadAndSeek for R {}

impl Storage {
    pub fn of_file(file: File, length: u64) -> Self {
        Self {
            backend: Backend::File(file),
            length,
        }
    }

    pub fn of_excerpt(file: File, excerpt: Excerpt) -> Self {
        Self {
            length: excerpt.length,
            backend: Backend::Excerpt(file, excerpt),
        }
    }

    pub fn is_excerpt(&self) -> bool {
        matches!(self.backend, Backend::Excerpt(..))
    }

    pub fn of_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self {
            length: bytes.as_ref().len() as u64,
            backend: Backend::Memory(Box::new(bytes)),
        }
    }

    pub fn of_reader(mut reader: impl Read + Seek + Send + 'static) -> io::Result<Self> {
        let length = reader.seek(SeekFrom::End(0))?;
        Ok(Self {
            backend: Backend::Reader(Mutex::new(Box::new(reader))),
            length,
        })
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn file(&self) -> Option<&File> {
        match &self.backend {
            Backend::File(file) => Some(file),
            _ => None,
        }
    }

    /// A reader for a range of the archive. Its positions count from the start of the range.
    pub fn section(&self, range: Range<u64>) -> Section<'_> {
        Section {
            storage: self,
            position: range.start,
            range,
        }
    }

    pub fn whole(&self) -> Section<'_> {
        self.section(0..self.length)
    }

    pub fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.section(offset..u64::MAX).read_exact(buffer)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &self.backend {
            Backend::File(file) => read_file_at(file, offset, buffer),
            Backend::Excerpt(file, excerpt) => {
                let missing =
                    || io::Error::other("the archive refers to bytes that were not fetched");
                let place = excerpt.place_of(offset).ok_or_else(missing)?;
                let length = (place.end - place.start).min(buffer.len() as u64);
                read_file_at(file, place.start, &mut buffer[..length as usize])
            }
            Backend::Memory(bytes) => {
                let start = usize::try_from(offset).unwrap_or(usize::MAX);
                let mut rest = (**bytes).as_ref().get(start..).unwrap_or_default();
                rest.read(buffer)
            }
            Backend::Reader(reader) => {
                // Every read seeks first, so a panic in an earlier read leaves no bad state.
                let mut reader = reader.lock().unwrap_or_else(PoisonError::into_inner);
                reader.seek(SeekFrom::Start(offset))?;
                reader.read(buffer)
            }
        }
    }
}

#[cfg(unix)]
fn read_file_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    std::os::unix::fs::FileExt::read_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_file_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
    std::os::windows::fs::FileExt::seek_read(file, buffer, offset)
}

#[cfg(not(any(unix, windows)))]
fn read_file_at(_: &File, _: u64, _: &mut [u8]) -> io::Result<usize> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Reads small pieces of an archive by position.
pub(super) trait ReadAt {
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>>;

    /// Reads the first `most` bytes of a range, or all of a shorter one.
    fn start_of(&self, range: Range<u64>, most: usize) -> io::Result<Cow<'_, [u8]>> {
        let length = (range.end - range.start).min(most as u64);
        self.bytes(range.start, length as usize)
    }
}

impl ReadAt for Storage {
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>> {
        let mut buffer = vec![0; length];
        self.fill(offset, &mut buffer)?;
        Ok(Cow::Owned(buffer))
    }
}

/// Part of an archive that is already in memory.
pub(super) struct Window<'a> {
    /// Where `bytes` start in the archive.
    pub start: u64,
    pub bytes: &'a [u8],
}

impl ReadAt for Window<'_> {
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>> {
        let start = offset.checked_sub(self.start);
        let piece = start.and_then(|start| {
            self.bytes
                .get(usize::try_from(start).ok()?..)?
                .get(..length)
        });
        piece.map(Cow::Borrowed).ok_or_else(changed_while_read)
    }
}

pub(super) struct Section<'a> {
    storage: &'a Storage,
    range: Range<u64>,
    position: u64,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.range.end.saturating_sub(self.position);
        let wanted = left.min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        let count = loop {
            match self.storage.read_at(self.position, &mut buffer[..wanted]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => break result?,
            }
        };
        // Ranges lie within the file's original length, so an early EOF means that it shrank.
        if count == 0 {
            return Err(changed_while_read());
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Section<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => self.range.start.checked_add(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.range.end.checked_add_signed(offset),
        };
        match position {
            Some(position) if position >= self.range.start => {
                self.position = position;
                Ok(position - self.range.start)
            }
            _ => Err(io::ErrorKind::InvalidInput.into()),
        }
    }
}

//! The bytes of an archive, read by position so that threads share no cursor.
//!
//! A memory map would count toward memory, and crash the process if the file shrank.

use super::files::changed_while_read;
use crate::digest::{Algorithm, Hash};
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

pub(crate) enum Storage {
    File(File, u64),
    Memory(Box<dyn AsRef<[u8]> + Send + Sync>),
}

/// Gives small pieces of an archive.
pub(crate) trait ReadAt {
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>>;
}

impl Storage {
    pub fn len(&self) -> u64 {
        match self {
            Self::File(_, length) => *length,
            Self::Memory(bytes) => (**bytes).as_ref().len() as u64,
        }
    }

    /// A reader of part of the archive, to which that part is the whole.
    pub fn section(&self, range: Range<u64>) -> Section<'_> {
        Section {
            storage: self,
            position: range.start,
            range,
        }
    }

    pub fn whole(&self) -> Section<'_> {
        self.section(0..self.len())
    }

    /// The digest of the whole file.
    pub fn hash(&self, algorithm: Algorithm) -> io::Result<Hash> {
        Ok(Hash::of_reader(algorithm, BufReader::with_capacity(128 << 10, self.whole()))?.0)
    }

    pub fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.section(offset..u64::MAX).read_exact(buffer)
    }

    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            #[cfg(unix)]
            Self::File(file, _) => std::os::unix::fs::FileExt::read_at(file, buffer, offset),
            #[cfg(windows)]
            Self::File(file, _) => std::os::windows::fs::FileExt::seek_read(file, buffer, offset),
            #[cfg(not(any(unix, windows)))]
            Self::File(..) => Err(io::ErrorKind::Unsupported.into()),
            Self::Memory(bytes) => usize::try_from(offset)
                .ok()
                .and_then(|start| (**bytes).as_ref().get(start..))
                .unwrap_or_default()
                .read(buffer),
        }
    }
}

impl ReadAt for Storage {
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>> {
        let mut buffer = vec![0; length];
        self.fill(offset, &mut buffer)?;
        Ok(buffer.into())
    }
}

/// Part of an archive that is already in memory.
pub(crate) struct Window<'a> {
    pub start: u64,
    pub bytes: &'a [u8],
}

impl ReadAt for Window<'_> {
    fn bytes(&self, offset: u64, length: usize) -> io::Result<Cow<'_, [u8]>> {
        let start = offset
            .checked_sub(self.start)
            .and_then(|start| usize::try_from(start).ok());
        let piece = start.and_then(|start| self.bytes.get(start..)?.get(..length));
        piece.map(Cow::Borrowed).ok_or_else(changed_while_read)
    }
}

pub(crate) struct Section<'a> {
    storage: &'a Storage,
    range: Range<u64>,
    position: u64,
}

impl Read for Section<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let wanted = self
            .range
            .end
            .saturating_sub(self.position)
            .min(buffer.len() as u64) as usize;
        if wanted == 0 {
            return Ok(0);
        }
        // Ranges lie within the length that the file had when it was opened.
        match self.storage.read_at(self.position, &mut buffer[..wanted])? {
            0 => Err(changed_while_read()),
            count => {
                self.position += count as u64;
                Ok(count)
            }
        }
    }
}

impl Seek for Section<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => self.range.start.checked_add(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.range.end.checked_add_signed(offset),
        };
        self.position = position
            .filter(|at| *at >= self.range.start)
            .ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position - self.range.start)
    }
}

//! What is found at a path in an environment: a file with its digests, nothing, or something else.

use crate::digest::{Algorithm, Hash};
use crate::error::Error;
use crate::source::files;
use std::fs::{File, Metadata};
use std::io::{self, Read};

/// The head is long enough for the magic number and the flags of a `.pyc` file.
const HEAD_LENGTH: usize = 8;

/// The magic numbers of ELF, PE, Mach-O and universal Mach-O files.
const MACHINE_CODE_MAGIC: [&[u8]; 4] =
    [b"\x7fELF", b"MZ", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe"];

#[derive(Clone)]
pub(crate) enum FileState {
    /// A regular file, or a link to one.
    Present(Content),
    Absent,
    Folder,
    /// A FIFO, a device, a socket or a loop of symlinks. Such a file is never opened.
    Special,
    Unreadable(Error),
}

/// What is kept of a regular file once it is read.
#[derive(Clone)]
pub(crate) struct Content {
    pub size: u64,
    /// The first bytes of the file, or zeros if the file is shorter than that.
    pub head: [u8; HEAD_LENGTH],
    pub is_hard_linked: bool,
    /// One digest for each algorithm that was asked for.
    pub(super) hashes: Vec<Hash>,
}

impl Content {
    /// A file that starts with these bytes, and is not hashed yet.
    pub(super) fn new(metadata: &Metadata, start: &[u8]) -> Self {
        Self {
            size: metadata.len(),
            head: start.first_chunk().copied().unwrap_or_default(),
            is_hard_linked: is_hard_linked(metadata),
            hashes: Vec::new(),
        }
    }

    /// Reads no more of a file than its head.
    pub(super) fn unhashed(mut file: File, metadata: &Metadata) -> io::Result<Self> {
        let mut head = [0; HEAD_LENGTH];
        if metadata.len() >= HEAD_LENGTH as u64 {
            read_fully(&mut file, &mut head)?;
        }
        Ok(Self::new(metadata, &head))
    }

    pub fn hash(&self, algorithm: Algorithm) -> Option<Hash> {
        let mut hashes = self.hashes.iter().copied();
        hashes.find(|hash| hash.algorithm() == algorithm)
    }

    pub fn has_hash(&self, hash: &Hash) -> bool {
        self.hashes.contains(hash)
    }
}

/// Whether a file that starts with these bytes is a program or a library for some system.
pub(crate) fn is_machine_code(head: &[u8]) -> bool {
    let mut magics = MACHINE_CODE_MAGIC.iter();
    magics.any(|magic| head.starts_with(magic))
}

/// Fills the buffer. An early end means that the file shrank after its size was read.
pub(super) fn read_fully(file: &mut impl Read, buffer: &mut [u8]) -> io::Result<()> {
    match file.read_exact(buffer) {
        Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
            Err(files::changed_while_read())
        }
        result => result,
    }
}

/// Identifies a file, whichever hard link or symlink leads to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FileId {
    device: u64,
    inode: u64,
    /// Some network and FUSE file systems reuse inode numbers, so the size and ctime must match too.
    size: u64,
    changed_nanoseconds: i64,
}

impl FileId {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        if metadata.ino() == 0 {
            return None;
        }
        Some(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            size: metadata.len(),
            changed_nanoseconds: metadata.ctime_nsec(),
        })
    }

    /// The standard library has no stable way to identify a file on these systems.
    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }
}

#[cfg(unix)]
pub(super) fn is_hard_linked(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
pub(super) fn is_hard_linked(_: &Metadata) -> bool {
    false
}

//! One entry of a wheel, as its directory declares it.

use super::archive::Entry;
use std::path::PathBuf;

const FILE_TYPE_BITS: u32 = 0o170_000;
const EXECUTE_BITS: u32 = 0o111;

pub(crate) struct Member {
    pub name: Box<str>,
    pub size: u64,
    /// Unix type and permission bits, or 0.
    pub mode: u32,
    pub(super) place: Place,
}

/// Where a member's content is.
pub(super) enum Place {
    Archive(Entry),
    File(PathBuf),
    /// A link in a folder. It is not followed: its content is its target's name, as in an archive.
    Link(Vec<u8>),
    /// It cannot be read, for a reason that is already a finding.
    Nowhere,
}

impl Member {
    pub(super) const SYMLINK_MODE: u32 = 0o120_000;

    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }

    pub fn is_symlink(&self) -> bool {
        self.mode & FILE_TYPE_BITS == Self::SYMLINK_MODE
    }

    pub fn is_executable(&self) -> bool {
        self.mode & EXECUTE_BITS != 0 && !self.is_symlink()
    }

    /// The bytes that it takes in its archive or folder.
    #[cfg(feature = "code")]
    pub fn stored_size(&self) -> u64 {
        self.entry()
            .map_or(self.size, |entry| entry.compressed_size)
    }

    pub(super) fn entry(&self) -> Option<&Entry> {
        match &self.place {
            Place::Archive(entry) => Some(entry),
            _ => None,
        }
    }

    /// The name as the archive spells it, which need not be UTF-8.
    pub(super) fn name_bytes(&self) -> &[u8] {
        let raw_name = self.entry().and_then(|entry| entry.raw_name.as_deref());
        raw_name.unwrap_or(self.name.as_bytes())
    }
}

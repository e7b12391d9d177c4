use super::archive::Entry;
use std::path::PathBuf;

/// One entry of a wheel, as its directory declares it.
pub(crate) struct Member {
    pub name: Box<str>,
    pub size: u64,
    /// Unix type and permission bits, or 0.
    pub mode: u32,
    pub place: Place,
}

pub(crate) enum Place {
    Archive(Entry),
    File(PathBuf),
    /// A link in a folder. It is not followed: its content is its target's name, as in an archive.
    Link(Vec<u8>),
    /// It cannot be read, for a reason that is already a finding.
    Nowhere,
}

impl Member {
    pub const SYMLINK: u32 = 0o120_000;

    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }

    pub fn is_symlink(&self) -> bool {
        self.mode & 0o170_000 == Self::SYMLINK
    }

    pub fn is_executable(&self) -> bool {
        self.mode & 0o111 != 0 && !self.is_symlink()
    }

    pub fn entry(&self) -> Option<&Entry> {
        match &self.place {
            Place::Archive(entry) => Some(entry),
            _ => None,
        }
    }
}

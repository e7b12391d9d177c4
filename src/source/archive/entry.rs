//! What the central directory says of a member, beyond its name, size and mode.

use super::header::{DEFLATED, DESCRIPTOR_FLAG};

pub(in crate::source) struct Entry {
    /// Where its local header starts.
    pub offset: u64,
    /// Where the next record starts, and so where its data must end.
    pub end: u64,
    pub compressed_size: u64,
    pub crc: u32,
    /// MS-DOS time and date.
    pub modified: u32,
    pub method: u16,
    pub flags: u16,
    /// If not, a finding says why, and its data is not read.
    pub is_supported: bool,
    /// The name's bytes, if they are not UTF-8.
    pub raw_name: Option<Box<[u8]>>,
}

impl Entry {
    /// A member that is marked as deflated and has no data is read as empty, as by Python.
    pub fn is_deflated(&self) -> bool {
        self.method == DEFLATED && self.compressed_size > 0
    }

    pub fn has_descriptor(&self) -> bool {
        self.flags & DESCRIPTOR_FLAG != 0
    }

    /// Its bytes in the archive, headers included.
    pub fn space(&self) -> u64 {
        self.end - self.offset
    }
}

//! The ZIP container, seen as Python's `zipfile` sees it.
//!
//! The zip crate merges members of one name, trusts the declared count and hides the bytes between records, and
//! those are faults to report. So the records are walked here, and zip reads every archive as well, to confirm
//! the result; it also writes repaired wheels.

mod directory;
mod end;
mod header;
mod local;
mod sniff;
pub(crate) mod zip_crate;

pub(super) use directory::list;
pub(crate) use local::{drop_repeats, locate_data};

use super::Member;
use super::decode::Stream;
use std::io::BufRead;

const UTF8_FLAG: u16 = 1 << 11;
const DESCRIPTOR_FLAG: u16 = 1 << 3;
const STORED: u16 = 0;
const DEFLATED: u16 = 8;

/// What the central directory says of a member, beyond its name, size and mode.
pub(crate) struct Entry {
    /// Where its local header starts.
    pub offset: u64,
    /// Where the next record starts, and so where its data must end.
    pub limit: u64,
    pub compressed_size: u64,
    pub crc: u32,
    /// MS-DOS time and date.
    modified: u32,
    method: u16,
    flags: u16,
    supported: bool,
    /// The name's bytes, if they are not UTF-8.
    raw_name: Option<Box<[u8]>>,
}

impl Entry {
    /// A member that is marked as deflated and has no data is read as empty, as by Python.
    pub fn is_deflated(&self) -> bool {
        self.method == DEFLATED && self.compressed_size > 0
    }

    pub(super) fn stream<'a>(&self, member: &Member, data: impl BufRead + Send + 'a) -> Stream<'a> {
        Stream {
            input: Box::new(data),
            deflated: self.is_deflated(),
            size: member.size,
            crc: Some(self.crc),
        }
    }

    fn name_bytes<'a>(&'a self, member: &'a Member) -> &'a [u8] {
        self.raw_name.as_deref().unwrap_or(member.name.as_bytes())
    }
}

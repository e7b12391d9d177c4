//! The header of a `.pyc` file (PEP 552), by which Python decides whether to load it.

use std::fs::Metadata;
use std::time::UNIX_EPOCH;

const FIRST_MINOR_WITH_FLAGS: u64 = 7;
const HASH_BASED: u32 = 1;
const CHECK_SOURCE: u32 = 2;

pub(super) struct Header {
    pub magic: [u8; 4],
    flags: u32,
    source_time: u32,
    source_size: u32,
}

/// Whether a file that starts with these bytes is loaded whatever its source says.
pub(super) fn is_unchecked(head: &[u8; 8]) -> bool {
    head.ends_with(&HASH_BASED.to_le_bytes())
}

impl Header {
    /// `minor` is the version of Python 3 that the file is for.
    pub fn parse(bytecode: &[u8], minor: u64) -> Option<Self> {
        let (words, _) = bytecode.as_chunks();
        let [magic, flags, source_time, source_size] = if minor < FIRST_MINOR_WITH_FLAGS {
            let &[magic, source_time, source_size] = words.first_chunk()?;
            [magic, [0; 4], source_time, source_size]
        } else {
            *words.first_chunk()?
        };
        Some(Self {
            magic,
            flags: u32::from_le_bytes(flags),
            source_time: u32::from_le_bytes(source_time),
            source_size: u32::from_le_bytes(source_size),
        })
    }

    /// False if Python is sure to ignore the file. Only Python itself can check a source's hash.
    pub fn may_be_loaded(&self, source: &Metadata) -> bool {
        if self.flags & !(HASH_BASED | CHECK_SOURCE) != 0 {
            return false;
        }
        // Both numbers are kept modulo 2^32.
        self.flags & HASH_BASED != 0
            || (self.source_size == source.len() as u32
                && Some(self.source_time) == modified_as_python_sees_it(source))
    }
}

/// Python goes by way of a float, so the last nanoseconds of a second count as the next one.
fn modified_as_python_sees_it(source: &Metadata) -> Option<u32> {
    let seconds = match source.modified().ok()?.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_secs_f64(),
        Err(before) => -before.duration().as_secs_f64(),
    };
    Some(seconds as i64 as u32)
}

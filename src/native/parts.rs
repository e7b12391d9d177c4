//! The stretches of a file that are kept while it streams by.

use super::image::Unread;
use std::ops::Range;

/// The headers of any real file are within this.
pub(super) const HEAD_LENGTH: u64 = 64 << 10;

pub(crate) struct Parts {
    /// Of the whole file.
    size: u64,
    kept: Vec<Part>,
}

struct Part {
    range: Range<u64>,
    /// From the range's start, as far as they have come.
    bytes: Vec<u8>,
}

impl Parts {
    pub(super) fn new(size: u64) -> Self {
        Self {
            size,
            kept: Vec::new(),
        }
    }

    /// Keeps a range from now on. What has passed of it must be in the head.
    pub(super) fn want(&mut self, range: Range<u64>) {
        let head = self.head();
        let within_head = |offset: u64| offset.min(head.len() as u64) as usize;
        let end = range.end.max(range.start);
        let bytes = head[within_head(range.start)..within_head(end)].to_vec();
        self.kept.push(Part { range, bytes });
    }

    /// Takes what is wanted of the piece at this offset.
    pub(super) fn offer(&mut self, offset: u64, piece: &[u8]) {
        for part in &mut self.kept {
            let next = part.range.start + part.bytes.len() as u64;
            let end = part.range.end.min(offset + piece.len() as u64);
            if offset <= next && next < end {
                part.bytes
                    .extend(&piece[(next - offset) as usize..(end - offset) as usize]);
            }
        }
    }

    /// Adds the start of the file, after [`Unread::NeedsHead`].
    pub fn add_head(&mut self, bytes: Vec<u8>) {
        let range = 0..bytes.len() as u64;
        self.kept.push(Part { range, bytes });
    }

    /// Frees all but the headers, so that many files can wait for a second read.
    pub fn drop_large_ones(&mut self) {
        self.kept
            .retain(|part| part.bytes.len() as u64 <= HEAD_LENGTH);
    }

    /// The first part.
    pub(super) fn head(&self) -> &[u8] {
        self.kept.first().map_or(&[], |part| &part.bytes)
    }

    pub(super) fn get(&self, offset: u64, length: u64) -> Result<&[u8], Unread> {
        let end = offset.checked_add(length).filter(|end| *end <= self.size);
        let end = end.ok_or(Unread::Malformed)?;
        for Part { range, bytes } in &self.kept {
            if range.start <= offset && end - range.start <= bytes.len() as u64 {
                return Ok(&bytes[(offset - range.start) as usize..(end - range.start) as usize]);
            }
        }
        Err(Unread::NeedsHead(end))
    }

    /// Like `get`, but the file may end sooner.
    pub(super) fn get_up_to(&self, offset: u64, length: u64) -> Result<&[u8], Unread> {
        self.get(offset, length.min(self.size.saturating_sub(offset)))
    }
}

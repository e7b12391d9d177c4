//! The byte ranges of a file that are buffered while it is streamed.

use super::image::ReadError;
use std::ops::Range;

/// The headers of any real file are within this many bytes of its start.
pub(super) const HEAD_LENGTH: u64 = 64 << 10;

pub(crate) struct KeptRanges {
    /// The size of the whole file.
    size: u64,
    ranges: Vec<KeptRange>,
}

struct KeptRange {
    range: Range<u64>,
    /// The range's bytes that have streamed by so far.
    bytes: Vec<u8>,
}

impl KeptRanges {
    pub(super) fn new(size: u64) -> Self {
        Self {
            size,
            ranges: Vec::new(),
        }
    }

    /// Keeps a range from now on. Any of its bytes that have already streamed by must be in the head.
    pub(super) fn want(&mut self, range: Range<u64>) {
        let head = self.head();
        let within_head = |offset: u64| offset.min(head.len() as u64) as usize;
        let end = range.end.max(range.start);
        let bytes = head[within_head(range.start)..within_head(end)].to_vec();
        self.ranges.push(KeptRange { range, bytes });
    }

    /// Copies the wanted bytes out of the piece of the file that starts at `offset`.
    pub(super) fn offer(&mut self, offset: u64, piece: &[u8]) {
        for part in &mut self.ranges {
            let next = part.range.start + part.bytes.len() as u64;
            let end = part.range.end.min(offset + piece.len() as u64);
            if offset <= next && next < end {
                part.bytes
                    .extend(&piece[(next - offset) as usize..(end - offset) as usize]);
            }
        }
    }

    /// Adds the start of the file, after [`ReadError::NeedsHead`].
    pub fn add_head(&mut self, bytes: Vec<u8>) {
        let range = 0..bytes.len() as u64;
        self.ranges.push(KeptRange { range, bytes });
    }

    /// Frees all but the headers, so that many files can wait for a second read.
    pub fn keep_only_headers(&mut self) {
        self.ranges
            .retain(|part| part.bytes.len() as u64 <= HEAD_LENGTH);
    }

    /// The first bytes of the file.
    pub(super) fn head(&self) -> &[u8] {
        self.ranges.first().map_or(&[], |part| &part.bytes)
    }

    pub(super) fn get(&self, offset: u64, length: u64) -> Result<&[u8], ReadError> {
        let end = offset.checked_add(length).filter(|end| *end <= self.size);
        let end = end.ok_or(ReadError::Malformed)?;
        for KeptRange { range, bytes } in &self.ranges {
            if range.start <= offset && end - range.start <= bytes.len() as u64 {
                return Ok(&bytes[(offset - range.start) as usize..(end - range.start) as usize]);
            }
        }
        Err(ReadError::NeedsHead(end))
    }

    /// The file from an offset to its end.
    pub(super) fn rest(&self, offset: u64) -> Result<&[u8], ReadError> {
        self.get(offset, self.size.saturating_sub(offset))
    }
}

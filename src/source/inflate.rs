//! Inflating a member, and checking its length and CRC.
//!
//! Every member is inflated by zlib-rs, which refuses the same streams as the zlib in Python and
//! pip. A more tolerant inflater, such as libdeflate, would pass wheels that cannot be installed.

use super::archive::Entry;
use crate::engine::Threads;
use crate::error::{Error, Result};
use crate::text::grouped;
use std::io::{self, BufRead};
use zlib_rs::{Inflate, InflateFlush, Status};

/// The size of a chunk. A chunk and its compressed input fit in a core's L2 cache.
const CHUNK: u64 = 128 << 10;
/// The size of a chunk that another thread hashes, large enough to make the handover cheap.
const SHARED_CHUNK: u64 = 1 << 20;
/// Room past a member's declared size. Output that reaches it shows that the member is too long.
/// zlib-rs also leaves its fast loop when it has less room than this.
pub(super) const OUTPUT_MARGIN: u64 = 260;
/// A member is raw deflate data, without zlib's header, that may use the largest window.
const HAS_ZLIB_HEADER: bool = false;
const WINDOW_BITS: u8 = 15;

/// A callback that receives a member's content in chunks. An error stops the read.
pub(crate) type Sink<'a> = dyn FnMut(&[u8]) -> Result<()> + Send + 'a;

pub(super) enum StreamError {
    Input(io::Error),
    /// The data is corrupt. The text follows the member's name in a finding.
    Corrupt(String),
    Sink(Error),
}

/// The buffers that a thread reuses from one member to the next. Making an inflater costs more than
/// inflating a small file.
#[derive(Default)]
pub(crate) struct ReadBuffers {
    inflater: Option<Inflate>,
    chunk: Vec<u8>,
    second_chunk: Vec<u8>,
}

/// A member's stored bytes, with the size and CRC that its content must have.
pub(super) struct Stream<'a> {
    input: Box<dyn BufRead + Send + 'a>,
    is_deflated: bool,
    size: u64,
    crc: Option<u32>,
}

impl<'a> Stream<'a> {
    pub fn of_entry(entry: &Entry, size: u64, data: impl BufRead + Send + 'a) -> Self {
        Self {
            input: Box::new(data),
            is_deflated: entry.is_deflated(),
            size,
            crc: Some(entry.crc),
        }
    }

    /// The stream of a file in an unpacked wheel, which has no CRC.
    pub fn of_file(size: u64, content: impl BufRead + Send + 'a) -> Self {
        Self {
            input: Box::new(content),
            is_deflated: false,
            size,
            crc: None,
        }
    }

    /// Passes the content to `sink` in chunks.
    pub fn read_chunks(
        self,
        buffers: &mut ReadBuffers,
        threads: &Threads,
        sink: &mut Sink<'_>,
    ) -> Result<(), StreamError> {
        let size = self.size;
        let declared_crc = self.crc;
        let mut crc = crc32fast::Hasher::new();
        let mut consume = |piece: &[u8]| {
            if declared_crc.is_some() {
                crc.update(piece);
            }
            sink(piece)
        };

        let mut decoder = self.decoder(&mut buffers.inflater);
        if threads.count() > 1 && size > 2 * SHARED_CHUNK {
            let first = resized_buffer(&mut buffers.chunk, SHARED_CHUNK);
            let second = resized_buffer(&mut buffers.second_chunk, SHARED_CHUNK);
            decoder.read_chunks_on_two_threads(first, second, threads, &mut consume)?;
        } else {
            let length = size.saturating_add(OUTPUT_MARGIN).min(CHUNK);
            let chunk = resized_buffer(&mut buffers.chunk, length);
            decoder.read_chunks(chunk, &mut consume)?;
        }
        decoder.finish()?;
        check_crc(declared_crc, crc.finalize())
    }

    /// Writes the content to the start of `output`, which must have room for [`OUTPUT_MARGIN`]
    /// more.
    pub fn read_into(
        self,
        output: &mut [u8],
        buffers: &mut ReadBuffers,
    ) -> Result<(), StreamError> {
        let declared_crc = self.crc;
        let output = &mut output[..(self.size + OUTPUT_MARGIN) as usize];
        let mut decoder = self.decoder(&mut buffers.inflater);
        let filled = decoder.fill(output)?;
        decoder.finish()?;
        check_crc(declared_crc, crc32fast::hash(&output[..filled]))
    }

    /// Reads the first bytes of the content, without checking its length or CRC.
    pub fn head(self, length: usize, buffers: &mut ReadBuffers) -> Result<Vec<u8>, StreamError> {
        let mut head = vec![0; self.size.min(length as u64) as usize];
        let filled = self.decoder(&mut buffers.inflater).fill(&mut head)?;
        head.truncate(filled);
        Ok(head)
    }

    fn decoder<'b>(self, spare: &'b mut Option<Inflate>) -> Decoder<'a, 'b> {
        let mut inflater = None;
        if self.is_deflated {
            let reused = spare.get_or_insert_with(|| Inflate::new(HAS_ZLIB_HEADER, WINDOW_BITS));
            reused.reset(HAS_ZLIB_HEADER);
            inflater = Some(reused);
        }
        Decoder {
            input: self.input,
            inflater,
            size: self.size,
            produced: 0,
            has_ended: false,
        }
    }
}

fn check_crc(declared: Option<u32>, actual: u32) -> Result<(), StreamError> {
    match declared {
        Some(declared) if declared != actual => Err(StreamError::Corrupt(format!(
            "has the CRC {actual:08x}, not the declared {declared:08x}"
        ))),
        _ => Ok(()),
    }
}

/// The first `length` bytes of a buffer, which is replaced if it is too short.
pub(super) fn resized_buffer(buffer: &mut Vec<u8>, length: u64) -> &mut [u8] {
    let length = length as usize;
    if buffer.len() < length {
        // Free the old buffer first, to lower peak memory. The OS zeroes the new pages lazily.
        *buffer = Vec::new();
        *buffer = vec![0; length];
    }
    &mut buffer[..length]
}

struct Decoder<'a, 'b> {
    input: Box<dyn BufRead + Send + 'a>,
    /// A member that is stored without compression has no inflater.
    inflater: Option<&'b mut Inflate>,
    size: u64,
    produced: u64,
    has_ended: bool,
}

/// What one call of the inflater, or one read, gave.
struct Step {
    produced: usize,
    state: StreamState,
}

enum StreamState {
    Continues,
    Ended,
    Invalid,
    Truncated,
}

impl Decoder<'_, '_> {
    fn read_chunks(&mut self, chunk: &mut [u8], consume: &mut Sink<'_>) -> Result<(), StreamError> {
        loop {
            let filled = self.fill(chunk)?;
            if filled == 0 {
                return Ok(());
            }
            consume(&chunk[..filled]).map_err(StreamError::Sink)?;
        }
    }

    /// Like `read_chunks`, where an idle thread consumes one chunk while this one fills the other.
    fn read_chunks_on_two_threads<'c>(
        &mut self,
        mut current: &'c mut [u8],
        mut next: &'c mut [u8],
        threads: &Threads,
        consume: &mut Sink<'_>,
    ) -> Result<(), StreamError> {
        let mut filled = self.fill(current)?;
        while filled > 0 {
            let (next_filled, consumed) =
                threads.join(|| self.fill(next), || consume(&current[..filled]));
            consumed.map_err(StreamError::Sink)?;
            filled = next_filled?;
            std::mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    /// Fills `output` unless the content ends first, and returns the number of bytes. At most
    /// [`OUTPUT_MARGIN`] bytes past the declared size are inflated.
    fn fill(&mut self, output: &mut [u8]) -> Result<usize, StreamError> {
        let allowed = (self.size - self.produced).saturating_add(OUTPUT_MARGIN);
        let room = allowed.min(output.len() as u64) as usize;
        let mut filled = 0;
        while filled < room && !self.has_ended {
            let step = self
                .step(&mut output[filled..room])
                .map_err(StreamError::Input)?;
            filled += step.produced;
            self.produced += step.produced as u64;
            if self.produced > self.size {
                let declared = grouped(self.size);
                return Err(StreamError::Corrupt(format!(
                    "is longer than the declared {declared} bytes"
                )));
            }
            match step.state {
                StreamState::Continues => {}
                StreamState::Ended => self.has_ended = true,
                StreamState::Invalid => return Err(does_not_inflate("is invalid")),
                StreamState::Truncated => return Err(does_not_inflate("ends early")),
            }
        }
        Ok(filled)
    }

    fn step(&mut self, output: &mut [u8]) -> io::Result<Step> {
        let Some(inflater) = &mut self.inflater else {
            let produced = self.input.read(output)?;
            let state = if produced == 0 {
                StreamState::Ended
            } else {
                StreamState::Continues
            };
            return Ok(Step { produced, state });
        };
        let used_before = inflater.total_in();
        let produced_before = inflater.total_out();
        let status = inflater.decompress(self.input.fill_buf()?, output, InflateFlush::NoFlush);
        let used = (inflater.total_in() - used_before) as usize;
        let produced = (inflater.total_out() - produced_before) as usize;
        self.input.consume(used);
        let state = match status {
            Err(_) => StreamState::Invalid,
            Ok(Status::StreamEnd) => StreamState::Ended,
            Ok(_) if used == 0 && produced == 0 => StreamState::Truncated,
            Ok(_) => StreamState::Continues,
        };
        Ok(Step { produced, state })
    }

    fn finish(mut self) -> Result<(), StreamError> {
        if self.produced < self.size {
            return Err(StreamError::Corrupt(format!(
                "has {} bytes, not the declared {}",
                grouped(self.produced),
                grouped(self.size)
            )));
        }
        if self.inflater.is_none() {
            return Ok(());
        }
        // A streaming installer would parse trailing bytes as the next entry.
        let left_over = self.input.fill_buf().map_err(StreamError::Input)?;
        if !left_over.is_empty() {
            let fault = "has more bytes after the end of its compressed data";
            return Err(StreamError::Corrupt(fault.to_owned()));
        }
        Ok(())
    }
}

fn does_not_inflate(reason: &str) -> StreamError {
    StreamError::Corrupt(format!(
        "cannot be decompressed: its compressed data {reason}"
    ))
}

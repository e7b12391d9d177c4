//! The plain way to a member's content: a stream that checks its length and CRC.

use crate::text::grouped;
use crate::threads::Threads;
use std::io::{self, BufRead};
use zlib_rs::{Inflate, InflateFlush, Status};

/// Both chunks and the input stay in a core's L2 cache.
const CHUNK: u64 = 128 << 10;
/// Large enough that handing a chunk to another thread costs next to nothing.
const SHARED_CHUNK: u64 = 1 << 20;

pub(super) enum Fault {
    Io(io::Error),
    /// What is wrong, as said of the member.
    Corrupt(String),
}

/// What a thread keeps from one stream to the next.
#[derive(Default)]
pub(super) struct StreamBuffers {
    inflate: Option<Inflate>,
    chunks: [Vec<u8>; 2],
}

/// A member's stored bytes, and what they should turn out to be.
pub(super) struct Stream<'a> {
    pub input: Box<dyn BufRead + Send + 'a>,
    pub deflated: bool,
    pub size: u64,
    pub crc: Option<u32>,
}

impl<'a> Stream<'a> {
    /// Hands the content to `sink` in pieces. An idle thread takes over the sink while this one inflates.
    pub fn drain(
        self,
        buffers: &mut StreamBuffers,
        threads: &Threads,
        sink: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<(), Fault> {
        let (declared_crc, mut crc) = (self.crc, crc32fast::Hasher::new());
        let mut consume = |piece: &[u8]| {
            if declared_crc.is_some() {
                crc.update(piece);
            }
            sink(piece);
        };
        let shared = threads.count() > 1 && self.size > 2 * SHARED_CHUNK;
        // One byte more than declared shows that there is more.
        let length = self
            .size
            .saturating_add(1)
            .min(if shared { SHARED_CHUNK } else { CHUNK }) as usize;
        let [current, next] = &mut buffers.chunks;
        let (mut current, mut next) = (
            sized(current, length),
            sized(next, if shared { length } else { 0 }),
        );
        let mut decoder = self.decoder(&mut buffers.inflate);
        let mut filled = decoder.fill(current)?;
        while filled > 0 {
            if shared {
                filled = threads
                    .join(|| decoder.fill(next), || consume(&current[..filled]))
                    .0?;
                (current, next) = (next, current);
            } else {
                consume(&current[..filled]);
                filled = decoder.fill(current)?;
            }
        }
        decoder.finish()?;
        match (declared_crc, crc.finalize()) {
            (Some(declared), actual) if declared != actual => Err(Fault::Corrupt(format!(
                "has the CRC {actual:08x}, not the declared {declared:08x}"
            ))),
            _ => Ok(()),
        }
    }

    /// The first bytes of the content, unchecked.
    pub fn head(self, length: usize) -> Result<Vec<u8>, Fault> {
        let mut head = vec![0; length];
        let filled = self.decoder(&mut None).fill(&mut head)?;
        head.truncate(filled);
        Ok(head)
    }

    fn decoder<'b>(self, inflate: &'b mut Option<Inflate>) -> Decoder<'a, 'b> {
        let inflate = self.deflated.then(|| {
            let inflate = inflate.get_or_insert_with(|| Inflate::new(false, 15));
            inflate.reset(false);
            inflate
        });
        Decoder {
            input: self.input,
            inflate,
            size: self.size,
            produced: 0,
            ended: false,
        }
    }
}

/// The start of a buffer, which grows if it has to. A new allocation is zeroed by the system only when touched.
fn sized(buffer: &mut Vec<u8>, length: usize) -> &mut [u8] {
    if buffer.len() < length {
        *buffer = Vec::new();
        *buffer = vec![0; length];
    }
    &mut buffer[..length]
}

struct Decoder<'a, 'b> {
    input: Box<dyn BufRead + Send + 'a>,
    inflate: Option<&'b mut Inflate>,
    size: u64,
    produced: u64,
    ended: bool,
}

impl Decoder<'_, '_> {
    /// Fills `output` unless the content ends first, and gives the count.
    fn fill(&mut self, output: &mut [u8]) -> Result<usize, Fault> {
        let room = (self.size - self.produced)
            .saturating_add(1)
            .min(output.len() as u64) as usize;
        let mut filled = 0;
        while filled < room && !self.ended {
            let output = &mut output[filled..room];
            let (count, fault) = match &mut self.inflate {
                None => {
                    let count = self.input.read(output).map_err(Fault::Io)?;
                    self.ended = count == 0;
                    (count, None)
                }
                Some(inflate) => {
                    let input = self.input.fill_buf().map_err(Fault::Io)?;
                    let before = (inflate.total_in(), inflate.total_out());
                    let status = inflate.decompress(input, output, InflateFlush::NoFlush);
                    let (used, count) = (
                        inflate.total_in() - before.0,
                        inflate.total_out() - before.1,
                    );
                    self.input.consume(used as usize);
                    self.ended = status == Ok(Status::StreamEnd);
                    let fault = match status {
                        Err(_) => Some("does not inflate: its compressed data is invalid"),
                        Ok(_) if used + count == 0 && !self.ended => {
                            Some("does not inflate: its compressed data ends early")
                        }
                        Ok(_) => None,
                    };
                    (count as usize, fault)
                }
            };
            filled += count;
            self.produced += count as u64;
            if self.produced > self.size {
                return Err(Fault::Corrupt(format!(
                    "is longer than the declared {} bytes",
                    grouped(self.size)
                )));
            }
            if let Some(fault) = fault {
                return Err(Fault::Corrupt(fault.into()));
            }
        }
        Ok(filled)
    }

    fn finish(mut self) -> Result<(), Fault> {
        if self.produced < self.size {
            let (actual, declared) = (grouped(self.produced), grouped(self.size));
            return Err(Fault::Corrupt(format!(
                "has {actual} bytes, not the declared {declared}"
            )));
        }
        // A streaming installer would go on to read those bytes as the next entry.
        if self.inflate.is_some() && !self.input.fill_buf().map_err(Fault::Io)?.is_empty() {
            return Err(Fault::Corrupt(
                "has more bytes after the end of its compressed data".into(),
            ));
        }
        Ok(())
    }
}

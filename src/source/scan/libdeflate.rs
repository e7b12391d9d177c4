//! libdeflate, which inflates a quarter faster than zlib-rs but cannot stream.

use libdeflater::Decompressor;
use std::ops::Range;

const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const GZIP_TRAILER_LENGTH: usize = 8;

#[derive(Default)]
pub(super) struct Inflater {
    /// Made on first use.
    decompressor: Option<Decompressor>,
}

impl Inflater {
    /// Whether `input[data]` is exactly one deflate stream that fills `output` and has this CRC.
    ///
    /// The safe binding does not tell how much input was used. So the data is framed as gzip, over
    /// the header before it and the 8 bytes after it: libdeflate looks for the trailer where the
    /// stream ends, and if the trailer's bytes occur nowhere earlier, finding it proves that no
    /// byte was left over.
    pub fn inflate(
        &mut self,
        input: &mut [u8],
        data: Range<usize>,
        crc: u32,
        output: &mut [u8],
    ) -> bool {
        if may_use_invalid_codes(&input[data.clone()], output.len()) {
            return false;
        }
        let framed = &mut input[data.start - GZIP_HEADER.len()..data.end + GZIP_TRAILER_LENGTH];
        let trailer_start = framed.len() - GZIP_TRAILER_LENGTH;
        let trailer = gzip_trailer(crc, output.len());
        framed[..GZIP_HEADER.len()].copy_from_slice(&GZIP_HEADER);
        // The bytes under the trailer are the next member's, and are put back.
        let mut displaced = trailer;
        framed[trailer_start..].swap_with_slice(&mut displaced);

        let decompressor = self.decompressor.get_or_insert_with(Decompressor::new);
        let is_exact = memchr::memmem::find(framed, &trailer) == Some(trailer_start)
            && decompressor.gzip_decompress(framed, output) == Ok(output.len());

        framed[trailer_start..].swap_with_slice(&mut displaced);
        is_exact
    }
}

fn gzip_trailer(crc: u32, size: usize) -> [u8; GZIP_TRAILER_LENGTH] {
    let mut trailer = [0; GZIP_TRAILER_LENGTH];
    trailer[..4].copy_from_slice(&crc.to_le_bytes());
    trailer[4..].copy_from_slice(&(size as u32).to_le_bytes());
    trailer
}

/// Whether the first block could use a code that libdeflate decodes and zlib, and so Python,
/// refuses. The fields are those of RFC 1951, section 3.2.
///
/// One flipped bit can make such a code without changing the content. Later blocks cannot be seen
/// without inflating, which docs/trust.md lists as a limit.
fn may_use_invalid_codes(stream: &[u8], size: usize) -> bool {
    const FIXED_CODES: u32 = 1;
    const DYNAMIC_CODES: u32 = 2;

    let mut bits = Bits::at_start_of(stream);
    let is_last_block = bits.take(1) == 1;
    match bits.take(2) {
        // They include four reserved ones, none of which fits in less than 258 bytes of content.
        FIXED_CODES => size >= 258,
        DYNAMIC_CODES => {
            let literal_codes = 257 + bits.take(5);
            let distance_codes = 1 + bits.take(5);
            let length_codes = 4 + bits.take(4);
            // A lone code has one bit, and leaves the other value of that bit undefined. The 18th
            // of the length codes, which have three bits each, stands for a length of one bit.
            bits.skip(17 * 3);
            let has_one_bit_codes = length_codes >= 18 && bits.take(3) != 0;
            literal_codes > 286 || distance_codes > 30 || (is_last_block && has_one_bit_codes)
        }
        _ => false,
    }
}

/// The first 128 bits of a stream, the lowest first.
struct Bits(u128);

impl Bits {
    fn at_start_of(stream: &[u8]) -> Self {
        let mut start = [0; size_of::<u128>()];
        let length = stream.len().min(start.len());
        start[..length].copy_from_slice(&stream[..length]);
        Self(u128::from_le_bytes(start))
    }

    fn take(&mut self, count: u32) -> u32 {
        let value = self.0 as u32 & ((1 << count) - 1);
        self.skip(count);
        value
    }

    fn skip(&mut self, count: u32) {
        self.0 >>= count;
    }
}

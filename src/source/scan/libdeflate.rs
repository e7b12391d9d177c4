//! libdeflate, which inflates a quarter faster than zlib-rs but cannot stream.

use std::ops::Range;

const GZIP_HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

#[derive(Default)]
pub(super) struct Inflater(Option<libdeflater::Decompressor>);

impl Inflater {
    /// Whether `input[data]` is exactly one deflate stream that fills `output` and has this CRC.
    ///
    /// The safe binding does not tell how much input was used. So the data is framed as gzip, over the header
    /// before it and the 8 bytes after it: libdeflate looks for the trailer where the stream ends, and if the
    /// trailer's bytes occur nowhere earlier, finding it proves that no byte was left over.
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
        let trailer = (u64::from(crc) | (output.len() as u64) << 32).to_le_bytes();
        let framed = &mut input[data.start - GZIP_HEADER.len()..data.end + trailer.len()];
        let end = framed.len() - trailer.len();
        let mut displaced = trailer;
        framed[..GZIP_HEADER.len()].copy_from_slice(&GZIP_HEADER);
        framed[end..].swap_with_slice(&mut displaced);
        let exact = memchr::memmem::find(framed, &trailer) == Some(end)
            && self
                .0
                .get_or_insert_with(libdeflater::Decompressor::new)
                .gzip_decompress(framed, output)
                == Ok(output.len());
        framed[end..].swap_with_slice(&mut displaced);
        exact
    }
}

/// Whether the first block could use a code that libdeflate decodes and zlib, and so Python, refuses.
///
/// One flipped bit can make such a code without changing the content. Later blocks cannot be seen without
/// inflating, which docs/trust.md lists as a limit.
fn may_use_invalid_codes(stream: &[u8], size: usize) -> bool {
    let mut start = [0; 16];
    start
        .iter_mut()
        .zip(stream)
        .for_each(|(copy, byte)| *copy = *byte);
    let field =
        |first_bit: u32, bits: u32| u128::from_le_bytes(start) >> first_bit & ((1 << bits) - 1);
    let (is_last, kind, literal_codes, distance_codes, length_codes) = (
        field(0, 1) == 1,
        field(1, 2),
        257 + field(3, 5),
        1 + field(8, 5),
        4 + field(13, 4),
    );
    // A lone code has one bit and leaves the other value of it undefined. The 18th length code means one bit.
    let may_have_lone_code = is_last && length_codes >= 18 && field(17 + 3 * 17, 3) != 0;
    match kind {
        // The fixed codes include four reserved ones, none of which fits in less than 258 bytes of content.
        1 => size >= 258,
        2 => literal_codes > 286 || distance_codes > 30 || may_have_lone_code,
        _ => false,
    }
}

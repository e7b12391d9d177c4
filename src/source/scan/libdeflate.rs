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
    pub fn inflate(&mut self, input: &mut [u8], data: Range<usize>, crc: u32, output: &mut [u8]) -> bool {
        if may_use_reserved_codes(&input[data.clone()]) {
            return false;
        }
        let trailer = (u64::from(crc) | (output.len() as u64) << 32).to_le_bytes();
        let framed = &mut input[data.start - GZIP_HEADER.len()..data.end + trailer.len()];
        let end = framed.len() - trailer.len();
        let mut displaced = trailer;
        framed[..GZIP_HEADER.len()].copy_from_slice(&GZIP_HEADER);
        framed[end..].swap_with_slice(&mut displaced);
        let exact = memchr::memmem::find(framed, &trailer) == Some(end)
            && self.0.get_or_insert_with(libdeflater::Decompressor::new).gzip_decompress(framed, output)
                == Ok(output.len());
        framed[end..].swap_with_slice(&mut displaced);
        exact
    }
}

/// libdeflate decodes four reserved codes that zlib, and so Python, refuses. One flipped bit can make one in
/// a block of fixed codes, which small files use. A block with codes of its own has to declare them.
fn may_use_reserved_codes(stream: &[u8]) -> bool {
    let [first, second, ..] = *stream else { return true };
    match first >> 1 & 3 {
        1 => true,
        2 => first >> 3 > 29 || second & 31 > 29,
        _ => false,
    }
}

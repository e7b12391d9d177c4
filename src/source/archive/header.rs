//! The fields that local headers and central records share.

/// A 32-bit field that defers to ZIP64.
pub(super) const DEFERRED: u64 = u32::MAX as u64;

/// A little-endian number of `N` bytes.
pub(super) fn number<const N: usize>(bytes: &[u8], at: usize) -> u64 {
    let mut wide = [0; 8];
    wide[..N].copy_from_slice(&bytes[at..at + N]);
    u64::from_le_bytes(wide)
}

pub(super) struct Header {
    pub version_needed: u8,
    pub flags: u16,
    pub method: u16,
    pub modified: u32,
    pub crc: u32,
    pub compressed_size: u64,
    pub size: u64,
    pub name_length: usize,
    pub extra_length: usize,
}

impl Header {
    /// Reads the 26 bytes that start at the version needed to extract.
    pub fn parse(bytes: &[u8]) -> Self {
        Self {
            version_needed: bytes[0],
            flags: number::<2>(bytes, 2) as u16,
            method: number::<2>(bytes, 4) as u16,
            modified: number::<4>(bytes, 6) as u32,
            crc: number::<4>(bytes, 10) as u32,
            compressed_size: number::<4>(bytes, 14),
            size: number::<4>(bytes, 18),
            name_length: number::<2>(bytes, 22) as usize,
            extra_length: number::<2>(bytes, 24) as usize,
        }
    }
}

/// The extra fields that change how a member is read.
#[derive(Default)]
pub(super) struct Extras<'a> {
    pub zip64: Option<&'a [u8]>,
    /// Up to three bytes are left over, too few for a field.
    pub padded: bool,
    /// The first thing that is wrong, as said of the member.
    pub fault: Option<&'static str>,
}

impl<'a> Extras<'a> {
    pub fn parse(mut bytes: &'a [u8], name: &str) -> Self {
        let (mut extras, mut has_path) = (Self::default(), false);
        while bytes.len() >= 4 {
            let Some((data, rest)) = bytes[4..].split_at_checked(number::<2>(bytes, 2) as usize)
            else {
                extras
                    .fault
                    .get_or_insert("has an extra field that runs past its end");
                return extras;
            };
            let fault = match number::<2>(bytes, 0) {
                0x0001 if extras.zip64.replace(data).is_some() => Some("has two ZIP64 fields"),
                0x0001 if !matches!(data.len(), 0 | 8 | 16 | 24 | 28) => {
                    Some("has a ZIP64 field of a wrong length")
                }
                0x7075 if std::mem::replace(&mut has_path, true) => {
                    Some("has two Unicode Path fields")
                }
                // Python obeys this field from 3.12 on.
                0x7075 if data.get(5..) != Some(name.as_bytes()) => {
                    Some("has a Unicode Path field with another name")
                }
                _ => None,
            };
            extras.fault = extras.fault.or(fault);
            bytes = rest;
        }
        extras.padded = !bytes.is_empty();
        extras
    }

    /// Gives each deferred value the next number in the ZIP64 field.
    pub fn widen<const N: usize>(&mut self, values: [&mut u64; N]) {
        let Some(zip64) = self.zip64 else { return };
        let mut wide = zip64.chunks_exact(8);
        for value in values.into_iter().filter(|value| **value == DEFERRED) {
            match wide.next() {
                Some(bytes) => *value = number::<8>(bytes, 0),
                None => {
                    _ = self
                        .fault
                        .get_or_insert("has a ZIP64 field that lacks a value")
                }
            }
        }
    }
}

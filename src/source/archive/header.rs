//! The fields that local headers and central records share.

use super::fields::Fields;

/// The value of a 32-bit field that defers to ZIP64.
pub(super) const DEFERRED: u64 = u32::MAX as u64;

pub(super) const STORED: u16 = 0;
pub(super) const DEFLATED: u16 = 8;

/// The CRC and the sizes follow the data, in a descriptor.
pub(super) const DESCRIPTOR_FLAG: u16 = 1 << 3;
/// How hard the compressor tried, which no reader looks at.
pub(super) const LEVEL_FLAGS: u16 = 1 << 1 | 1 << 2;
pub(super) const UTF8_FLAG: u16 = 1 << 11;

pub(super) struct Header {
    pub version_needed: u8,
    pub flags: u16,
    pub method: u16,
    /// MS-DOS time and date.
    pub modified: u32,
    pub crc: u32,
    pub compressed_size: u64,
    pub size: u64,
    pub name_length: usize,
    pub extra_length: usize,
}

impl Header {
    /// Reads the fields from the version that is needed to extract, to the length of the extra
    /// fields.
    pub fn read(fields: &mut Fields<'_>) -> Self {
        let version_needed = fields.u8();
        let _system = fields.u8();
        Self {
            version_needed,
            flags: fields.u16(),
            method: fields.u16(),
            modified: fields.u32(),
            crc: fields.u32(),
            compressed_size: fields.u32().into(),
            size: fields.u32().into(),
            name_length: fields.u16().into(),
            extra_length: fields.u16().into(),
        }
    }

    pub fn has_descriptor(&self) -> bool {
        self.flags & DESCRIPTOR_FLAG != 0
    }
}

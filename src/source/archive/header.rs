//! The fields that local headers and central records share, extra fields included.

/// A 32-bit field with this value has its real value in the ZIP64 extra field.
pub(super) const ZIP64_MARKER: u64 = u32::MAX as u64;

pub(super) const STORED: u16 = 0;
pub(super) const DEFLATED: u16 = 8;

/// With this flag, the CRC and the sizes follow the data, in a data descriptor.
pub(super) const DESCRIPTOR_FLAG: u16 = 1 << 3;
/// These flags give the compression level, which no reader looks at.
pub(super) const LEVEL_FLAGS: u16 = 1 << 1 | 1 << 2;
pub(super) const UTF8_FLAG: u16 = 1 << 11;

/// The fixed fields of a local header or a central record.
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
    /// Reads the fields from "version needed to extract" to "extra field length".
    pub fn read(fields: &mut FieldReader<'_>) -> Self {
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

/// What the central directory says of a member, beyond its name, size and mode.
pub(in crate::source) struct Entry {
    /// Where the member's local header starts.
    pub offset: u64,
    /// Where the next record starts, and so where the member's data must end.
    pub end: u64,
    pub compressed_size: u64,
    pub crc: u32,
    /// MS-DOS time and date.
    pub modified: u32,
    pub method: u16,
    pub flags: u16,
    /// The data of an unsupported member is not read, and a finding says why.
    pub is_supported: bool,
    /// The name's bytes, if they are not UTF-8.
    pub raw_name: Option<Box<[u8]>>,
}

impl Entry {
    /// Whether the data needs inflating. Python reads a deflated member without data as empty.
    pub fn is_deflated(&self) -> bool {
        self.method == DEFLATED && self.compressed_size > 0
    }

    pub fn has_descriptor(&self) -> bool {
        self.flags & DESCRIPTOR_FLAG != 0
    }

    /// The member's size in the archive, headers included.
    pub fn size_in_archive(&self) -> u64 {
        self.end - self.offset
    }
}

const ZIP64_ID: u16 = 0x0001;
const UNICODE_COMMENT_ID: u16 = 0x6375;
const UNICODE_PATH_ID: u16 = 0x7075;
/// The size of an extra field's header: a 16-bit id and a 16-bit length.
const FIELD_HEADER_LENGTH: usize = 4;
/// The version and the CRC that come before the text in a Unicode Path or Comment field.
const UNICODE_PREFIX: usize = 5;

/// The extra fields of a header that change how a member is read.
#[derive(Default)]
pub(super) struct ExtraFields<'a> {
    pub zip64: Option<&'a [u8]>,
    has_unicode_path: bool,
    /// Whether the ZIP64 field has more values than the header refers to.
    pub has_needless_value: bool,
    /// Whether up to three bytes are left over, too few for a field.
    pub is_padded: bool,
    /// The first fault. The text follows the member's name in a finding.
    pub fault: Option<&'static str>,
    /// A fault that only uv refuses, worded like `fault`.
    pub uv_fault: Option<&'static str>,
}

impl<'a> ExtraFields<'a> {
    pub fn parse(mut bytes: &'a [u8], member_name: &str) -> Self {
        let mut extra = Self::default();
        let mut ids = Vec::new();
        while bytes.len() >= FIELD_HEADER_LENGTH {
            let mut fields = FieldReader::new(bytes);
            let id = fields.u16();
            let length = usize::from(fields.u16());
            let Some((data, rest)) = fields.rest().split_at_checked(length) else {
                extra.add_fault("has an extra field that runs past its end");
                return extra;
            };
            match id {
                ZIP64_ID => extra.add_zip64(data),
                UNICODE_PATH_ID => extra.add_unicode_path(data, member_name),
                UNICODE_COMMENT_ID => extra.add_unicode_comment(data),
                _ => {}
            }
            ids.push(id);
            bytes = rest;
        }
        ids.sort_unstable();
        if ids.windows(2).any(|pair| pair[0] == pair[1]) {
            extra.uv_fault = Some("has two extra fields with one id, which uv refuses");
        }
        extra.is_padded = !bytes.is_empty();
        extra
    }

    fn add_zip64(&mut self, data: &'a [u8]) {
        if self.zip64.is_some() {
            self.add_fault("has two ZIP64 fields");
        }
        // The field holds up to three values of 8 bytes, and a disk number of 4.
        if !matches!(data.len(), 0 | 8 | 16 | 24 | 28) {
            self.add_fault("has a ZIP64 field of a wrong length");
        }
        self.zip64 = Some(data);
    }

    /// Python obeys this field from 3.12 on.
    fn add_unicode_path(&mut self, data: &[u8], member_name: &str) {
        if self.has_unicode_path {
            self.add_fault("has two Unicode Path fields");
        }
        if data.get(UNICODE_PREFIX..) != Some(member_name.as_bytes()) {
            self.add_fault("has a Unicode Path field with another name");
        }
        self.has_unicode_path = true;
    }

    /// Only version 1 of this field has a known layout.
    fn add_unicode_comment(&mut self, data: &[u8]) {
        if matches!(data.first(), None | Some(1)) && data.len() < UNICODE_PREFIX {
            self.uv_fault = Some("has an incomplete Unicode Comment field, which uv refuses");
        }
    }

    fn add_fault(&mut self, fault: &'static str) {
        self.fault.get_or_insert(fault);
    }

    /// Replaces each value that is [`ZIP64_MARKER`] with the next number in the ZIP64 field.
    pub fn apply_zip64<const N: usize>(&mut self, values: [&mut u64; N]) {
        let Some(zip64) = self.zip64 else {
            return;
        };
        let mut wide_values = FieldReader::new(zip64);
        for value in values {
            if *value != ZIP64_MARKER {
                continue;
            }
            if wide_values.rest().len() < size_of::<u64>() {
                self.add_fault("has a ZIP64 field that lacks a value");
                return;
            }
            *value = wide_values.u64();
        }
        self.has_needless_value = !wide_values.rest().is_empty();
    }
}

/// Reads the little-endian fields of a ZIP record in order. Callers check the record's length
/// first; past its end, every field is 0.
pub(super) struct FieldReader<'a>(&'a [u8]);

impl<'a> FieldReader<'a> {
    pub fn new(record: &'a [u8]) -> Self {
        Self(record)
    }

    /// The fields of a record that starts with a signature.
    pub fn after_signature(record: &'a [u8]) -> Self {
        let mut fields = Self(record);
        let _signature = fields.u32();
        fields
    }

    fn take<const N: usize>(&mut self) -> [u8; N] {
        let Some((field, rest)) = self.0.split_first_chunk() else {
            return [0; N];
        };
        self.0 = rest;
        *field
    }

    pub fn u8(&mut self) -> u8 {
        u8::from_le_bytes(self.take())
    }

    pub fn u16(&mut self) -> u16 {
        u16::from_le_bytes(self.take())
    }

    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.take())
    }

    pub fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.take())
    }

    pub fn rest(&self) -> &'a [u8] {
        self.0
    }
}

//! The extra fields of a header that change how a member is read.

use super::fields::Fields;
use super::header::DEFERRED;

const ZIP64_ID: u16 = 0x0001;
const UNICODE_COMMENT_ID: u16 = 0x6375;
const UNICODE_PATH_ID: u16 = 0x7075;
/// A field's id and length.
const FIELD_HEADER_LENGTH: usize = 4;
/// The version and the CRC that come before the text in a Unicode Path or Comment field.
const UNICODE_PREFIX: usize = 5;

#[derive(Default)]
pub(super) struct ExtraFields<'a> {
    pub zip64: Option<&'a [u8]>,
    has_unicode_path: bool,
    /// The ZIP64 field has more than its header defers to it.
    pub has_needless_value: bool,
    /// Up to three bytes are left over, too few for a field.
    pub is_padded: bool,
    /// The first thing that is wrong, as said of the member.
    pub fault: Option<&'static str>,
    /// Something that only uv refuses, as said of the member.
    pub uv_fault: Option<&'static str>,
}

impl<'a> ExtraFields<'a> {
    pub fn parse(mut bytes: &'a [u8], member_name: &str) -> Self {
        let mut extra = Self::default();
        let mut ids = Vec::new();
        while bytes.len() >= FIELD_HEADER_LENGTH {
            let mut fields = Fields::new(bytes);
            let id = fields.u16();
            let length = usize::from(fields.u16());
            let Some((data, rest)) = fields.rest().split_at_checked(length) else {
                extra.note("has an extra field that runs past its end");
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
            self.note("has two ZIP64 fields");
        }
        // Up to three values of 8 bytes, and a disk number of 4.
        if !matches!(data.len(), 0 | 8 | 16 | 24 | 28) {
            self.note("has a ZIP64 field of a wrong length");
        }
        self.zip64 = Some(data);
    }

    /// Python obeys this field from 3.12 on.
    fn add_unicode_path(&mut self, data: &[u8], member_name: &str) {
        if self.has_unicode_path {
            self.note("has two Unicode Path fields");
        }
        if data.get(UNICODE_PREFIX..) != Some(member_name.as_bytes()) {
            self.note("has a Unicode Path field with another name");
        }
        self.has_unicode_path = true;
    }

    /// Only version 1 of this field has a known layout.
    fn add_unicode_comment(&mut self, data: &[u8]) {
        if matches!(data.first(), None | Some(1)) && data.len() < UNICODE_PREFIX {
            self.uv_fault = Some("has an incomplete Unicode Comment field, which uv refuses");
        }
    }

    fn note(&mut self, fault: &'static str) {
        if self.fault.is_none() {
            self.fault = Some(fault);
        }
    }

    /// Gives each deferred value the next number in the ZIP64 field.
    pub fn widen<const N: usize>(&mut self, values: [&mut u64; N]) {
        let Some(zip64) = self.zip64 else {
            return;
        };
        let mut wide_values = Fields::new(zip64);
        for value in values {
            if *value != DEFERRED {
                continue;
            }
            if wide_values.rest().len() < size_of::<u64>() {
                self.note("has a ZIP64 field that lacks a value");
                return;
            }
            *value = wide_values.u64();
        }
        self.has_needless_value = !wide_values.rest().is_empty();
    }
}

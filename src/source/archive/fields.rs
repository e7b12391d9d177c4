//! Reading the little-endian fields of a ZIP record in their order.

/// The part of a record that is not read yet. Callers check its length first; past its end, every
/// field is 0.
pub(super) struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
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

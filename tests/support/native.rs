//! The least of an ELF, Mach-O or PE file that says what it is for.

use super::zip::numbers;

pub const ELF_X86_64: u64 = 62;
pub const ELF_ARM64: u64 = 183;
pub const MAC_X86_64: u64 = 0x0100_0007;
pub const MAC_ARM64: u64 = 0x0100_000c;

#[derive(Clone, Copy)]
pub struct Elf {
    pub machine: u64,
    pub is_program: bool,
    pub glibc_minor: u64,
    /// The bytes before the version needs, and between those and the dynamic segment.
    pub gap: usize,
}

pub const ELF_LIBRARY: Elf = Elf {
    machine: ELF_X86_64,
    is_program: false,
    glibc_minor: 17,
    gap: 0,
};

impl Elf {
    pub fn bytes(self) -> Vec<u8> {
        const HEADERS: u64 = 64 + 3 * 56;
        let gap = self.gap as u64;
        let strings = format!("{:\0<32}", format!("\0GLIBC_2.{}", self.glibc_minor));
        let needs_at = HEADERS + gap;
        let strings_at = needs_at + 32;
        let dynamic_at = strings_at + 32 + gap;
        let segment = |kind, offset, size| {
            numbers(&[
                (kind, 4),
                (4, 4),
                (offset, 8),
                (offset, 8),
                (offset, 8),
                (size, 8),
                (size, 8),
                (8, 8),
            ])
        };
        let kind = if self.is_program { 2 } else { 3 };
        [
            b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
            numbers(&[
                (kind, 2),
                (self.machine, 2),
                (1, 4),
                (0, 8),
                (64, 8),
                (0, 8),
                (0, 4),
            ]),
            numbers(&[(64, 2), (56, 2), (3, 2), (0, 6)]),
            segment(1, 0, dynamic_at),
            segment(1, dynamic_at, 48),
            segment(2, dynamic_at, 48),
            vec![0; self.gap],
            numbers(&[
                (1, 2),
                (1, 2),
                (0, 4),
                (16, 4),
                (0, 4),
                (0, 8),
                (1, 4),
                (0, 4),
            ]),
            strings.into_bytes(),
            vec![0; self.gap],
            numbers(&[
                (5, 8),
                (strings_at, 8),
                (0x6fff_fffe, 8),
                (needs_at, 8),
                (0, 8),
                (0, 8),
            ]),
        ]
        .concat()
    }
}

pub fn dylib(processor: u64, oldest_macos: u64) -> Vec<u8> {
    let header = numbers(&[
        (0xfeed_facf, 4),
        (processor, 4),
        (0, 4),
        (6, 4),
        (1, 4),
        (24, 4),
        (0, 8),
    ]);
    let build_version = numbers(&[(0x32, 4), (24, 4), (1, 4), (oldest_macos << 16, 4), (0, 8)]);
    [header, build_version].concat()
}

/// Its parts are far apart, as in a real one.
pub fn fat(parts: &[Vec<u8>]) -> Vec<u8> {
    const STRIDE: usize = 100_000;
    let mut words = vec![0xcafe_babe, parts.len()];
    for (index, part) in parts.iter().enumerate() {
        words.extend([0, 0, (index + 1) * STRIDE, part.len(), 0]);
    }
    let mut bytes = Vec::from_iter(words.iter().flat_map(|word| (*word as u32).to_be_bytes()));
    for (index, part) in parts.iter().enumerate() {
        bytes.resize((index + 1) * STRIDE, 0);
        bytes.extend(part);
    }
    bytes
}

/// For x86-64.
pub fn pe(is_library: bool) -> Vec<u8> {
    let flags = if is_library { 0x2002 } else { 2 };
    [
        b"MZ".to_vec(),
        vec![0; 58],
        numbers(&[
            (64, 4),
            (0x4550, 4),
            (0x8664, 2),
            (0, 6),
            (0, 8),
            (112, 2),
            (flags, 2),
            (0x20b, 2),
        ]),
        vec![0; 110],
    ]
    .concat()
}

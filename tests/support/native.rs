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
    /// The one symbol version that is needed, and the library that must have it.
    pub version: (&'static str, &'static str),
    pub libraries: &'static [&'static str],
    pub runpath: &'static str,
    pub imports: &'static [&'static str],
    pub export: &'static str,
    /// The bytes before the version needs, and between those and the dynamic segment.
    pub gap: usize,
}

pub const ELF_LIBRARY: Elf = Elf {
    machine: ELF_X86_64,
    is_program: false,
    version: ("GLIBC_2.17", "libc.so.6"),
    libraries: &[],
    runpath: "",
    imports: &[],
    export: "",
    gap: 0,
};

impl Elf {
    pub fn bytes(self) -> Vec<u8> {
        const HEADERS: u64 = 64 + 3 * 56;
        let gap = self.gap as u64;
        let mut strings = vec![0];
        let mut name = |text: &str| {
            let offset = strings.len() as u64;
            strings.extend(text.bytes().chain([0]));
            offset
        };
        // The tables are the version needs, the start of a GNU hash table, and the symbols.
        let (version, library) = (name(self.version.0), name(self.version.1));
        let mut tables = numbers(&[(1, 2), (1, 2), (library, 4), (16, 4), (0, 4)]);
        tables.extend(numbers(&[(0, 8), (version, 4), (0, 4)]));
        tables.extend(numbers(&[(1, 4), (self.imports.len() as u64, 4)]));
        for import in self.imports {
            tables.extend(numbers(&[(name(import), 4), (0x12, 4), (0, 8), (0, 8)]));
        }
        name(self.export);
        let mut entries = Vec::from_iter(self.libraries.iter().map(|it| (1, name(it))));
        entries.push((29, name(self.runpath)));

        let needs_at = HEADERS + gap;
        let strings_at = needs_at + tables.len() as u64;
        let dynamic_at = strings_at + strings.len() as u64 + gap;
        entries.extend([(5, strings_at), (10, strings.len() as u64)]);
        entries.extend([(0x6fff_fffe, needs_at), (0x6fff_fef5, needs_at + 32)]);
        entries.extend([(6, needs_at + 40), (0, 0)]);
        let entries = entries
            .iter()
            .flat_map(|&(tag, value)| numbers(&[(tag, 8), (value, 8)]));
        let dynamic = Vec::from_iter(entries);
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
            segment(1, dynamic_at, dynamic.len() as u64),
            segment(2, dynamic_at, dynamic.len() as u64),
            vec![0; self.gap],
            tables,
            strings,
            vec![0; self.gap],
            dynamic,
        ]
        .concat()
    }
}

pub const LOAD: u64 = 0xc;
pub const LOAD_WEAK: u64 = 0x8000_0018;
pub const RPATH: u64 = 0x8000_001c;

pub fn dylib(processor: u64, oldest_macos: u64) -> Vec<u8> {
    linked_dylib(processor, oldest_macos, &[], "")
}

/// `paths` has each load command with its path, and `import` is the one undefined symbol.
pub fn linked_dylib(
    processor: u64,
    oldest_macos: u64,
    paths: &[(u64, &str)],
    import: &str,
) -> Vec<u8> {
    const GAP: u64 = 70_000;
    let mut commands = numbers(&[(0x32, 4), (24, 4), (1, 4), (oldest_macos << 16, 4), (0, 8)]);
    for &(kind, path) in paths {
        commands.extend(numbers(&[(kind, 4), (24 + 64, 4), (24, 4), (0, 4), (0, 8)]));
        commands.extend(format!("{path:\0<64}").bytes());
    }
    let has_symbols = !import.is_empty();
    if has_symbols {
        commands.extend(numbers(&[
            (2, 4),
            (24, 4),
            (GAP, 4),
            (1, 4),
            (GAP + 16, 4),
            (64, 4),
        ]));
    }
    let count = 1 + paths.len() as u64 + u64::from(has_symbols);
    let mut bytes = numbers(&[(0xfeed_facf, 4), (processor, 4), (0, 4), (6, 4)]);
    bytes.extend(numbers(&[(count, 4), (commands.len() as u64, 4), (0, 8)]));
    bytes.extend(commands);
    if has_symbols {
        bytes.resize(GAP as usize, 0);
        bytes.extend(numbers(&[(0, 4), (1, 4), (0, 8)]));
        bytes.extend(format!("_{import:\0<63}").bytes());
    }
    bytes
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

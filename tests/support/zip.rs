//! Raw ZIP bytes.

/// The values that a local header and a central record both hold.
#[derive(Clone)]
pub struct Header {
    pub name: Vec<u8>,
    pub extra: Vec<u8>,
    pub version: u16,
    pub flags: u16,
    pub method: u16,
    pub modified: u32,
    pub crc: u32,
    pub compressed_size: u64,
    pub size: u64,
    pub offset: u64,
}

#[derive(Clone)]
pub struct Entry {
    pub name: Vec<u8>,
    pub content: Vec<u8>,
    pub deflated: bool,
    pub mode: u32,
    /// Written in place of the compressed content.
    pub stream: Option<Vec<u8>>,
    pub descriptor: bool,
    pub zip64: bool,
    pub comment: &'static str,
    /// Left out of the central directory.
    pub hidden: bool,
    /// Changes to both headers, and then to each alone.
    pub both: fn(&mut Header),
    pub local: fn(&mut Header),
    pub central: fn(&mut Header),
}

/// miniz_oxide gives the same bytes on every processor, and shares no code with the inflaters under test.
pub fn deflate(content: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(content, 6)
}

impl Entry {
    pub fn new(name: impl Into<Vec<u8>>, content: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            content: content.into(),
            deflated: true,
            mode: 0o100_644,
            stream: None,
            descriptor: false,
            zip64: false,
            comment: "",
            hidden: false,
            both: |_| (),
            local: |_| (),
            central: |_| (),
        }
    }
}

/// Little-endian numbers, each with its width in bytes.
pub fn numbers(fields: &[(u64, usize)]) -> Vec<u8> {
    fields
        .iter()
        .flat_map(|(value, width)| value.to_le_bytes().into_iter().take(*width))
        .collect()
}

impl Header {
    /// The fixed fields that both headers share, and the name and extra fields.
    fn bytes(mut self, zip64: bool) -> [Vec<u8>; 2] {
        if zip64 {
            self.extra.extend(numbers(&[
                (1, 2),
                (16, 2),
                (self.size, 8),
                (self.compressed_size, 8),
            ]));
            (self.size, self.compressed_size, self.version) = (u64::MAX, u64::MAX, 45);
        }
        let words = [self.version, self.flags, self.method].map(|word| (word.into(), 2));
        let doubles = [
            self.modified.into(),
            self.crc.into(),
            self.compressed_size,
            self.size,
        ]
        .map(|double| (double, 4));
        let lengths = [&self.name, &self.extra].map(|bytes| (bytes.len() as u64, 2));
        [
            numbers(&[&words[..], &doubles, &lengths].concat()),
            [self.name, self.extra].concat(),
        ]
    }
}

pub fn pack(entries: &[Entry]) -> Vec<u8> {
    let (mut archive, mut directory, mut count) = (Vec::new(), Vec::new(), 0);
    for entry in entries {
        let data = entry.stream.clone().unwrap_or_else(|| {
            if entry.deflated {
                deflate(&entry.content)
            } else {
                entry.content.clone()
            }
        });
        let mut header = Header {
            name: entry.name.clone(),
            extra: Vec::new(),
            version: 20,
            flags: 1 << 11 | u16::from(entry.descriptor) << 3,
            method: if entry.deflated { 8 } else { 0 },
            modified: 0x5021_6000,
            crc: crc32fast::hash(&entry.content),
            compressed_size: data.len() as u64,
            size: entry.content.len() as u64,
            offset: archive.len() as u64,
        };
        (entry.both)(&mut header);
        let (mut local, mut central) = (header.clone(), header.clone());
        if entry.descriptor {
            (local.crc, local.compressed_size, local.size) = (0, 0, 0);
        }
        (entry.local)(&mut local);
        (entry.central)(&mut central);
        archive.extend(
            [
                b"PK\x03\x04".to_vec(),
                local.bytes(entry.zip64).concat(),
                data,
            ]
            .concat(),
        );
        if entry.descriptor {
            let width = if entry.zip64 { 8 } else { 4 };
            archive.extend(numbers(&[
                (0x0807_4b50, 4),
                (header.crc.into(), 4),
                (header.compressed_size, width),
                (header.size, width),
            ]));
        }
        if !entry.hidden {
            let own = numbers(&[
                (entry.comment.len() as u64, 2),
                (0, 6),
                (entry.mode.into(), 2),
                (central.offset, 4),
            ]);
            let [fixed, variable] = central.bytes(entry.zip64);
            directory.extend(
                [
                    b"PK\x01\x02\x14\x03".to_vec(),
                    fixed,
                    own,
                    variable,
                    entry.comment.into(),
                ]
                .concat(),
            );
            count += 1;
        }
    }
    let (start, size) = (archive.len() as u64, directory.len() as u64);
    archive.extend(directory);
    if count > 0xffff || entries.iter().any(|entry| entry.zip64) {
        archive.extend(numbers(&[
            (0x0606_4b50, 4),
            (44, 8),
            (45, 2),
            (45, 2),
            (0, 8),
            (count, 8),
            (count, 8),
            (size, 8),
            (start, 8),
        ]));
        archive.extend(numbers(&[
            (0x0706_4b50, 4),
            (0, 4),
            (start + size, 8),
            (1, 4),
        ]));
    }
    let count = count.min(0xffff);
    archive.extend(numbers(&[
        (0x0605_4b50, 4),
        (0, 4),
        (count, 2),
        (count, 2),
        (size, 4),
        (start, 4),
        (0, 2),
    ]));
    archive
}

//! Reads from ELF, Mach-O and PE files which system and processor they are for, and what they need.
//!
//! A [`Collector`] sees a file once, while it is hashed, and keeps only the ranges that [`read`] needs.

mod elf;
mod image;
mod kept_ranges;
mod macho;
mod pe;

pub(crate) use image::{Detail, Image, Processor, ReadError, Role, System, SystemVersion};
pub(crate) use kept_ranges::KeptRanges;

use kept_ranges::HEAD_LENGTH;

const MAGIC_LENGTH: usize = 8;

#[derive(Clone, Copy)]
enum Format {
    Elf,
    MachO,
    Fat,
    Pe,
}

impl Format {
    fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x7f, b'E', b'L', b'F', ..] => Some(Self::Elf),
            [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..] => Some(Self::MachO),
            // A Java class has its version, 45 or more, where a fat file has the number of its slices.
            [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..=16, ..] => Some(Self::Fat),
            [b'M', b'Z', ..] => Some(Self::Pe),
            _ => None,
        }
    }
}

/// Takes the pieces of any file in order, and keeps what is needed if the file is native code.
pub(crate) struct Collector {
    /// The kept bytes, or `None` once the file is known not to be native code.
    kept: Option<KeptRanges>,
    offset: u64,
}

impl Collector {
    pub fn new(size: u64) -> Self {
        let mut kept = KeptRanges::new(size);
        kept.want(0..HEAD_LENGTH);
        Self {
            kept: Some(kept),
            offset: 0,
        }
    }

    pub fn write(&mut self, piece: &[u8]) {
        if self.offset == 0 && piece.len() >= MAGIC_LENGTH && Format::of(piece).is_none() {
            self.kept = None;
        }
        let Some(kept) = &mut self.kept else {
            return;
        };
        let missing_of_head = HEAD_LENGTH.saturating_sub(self.offset) as usize;
        let (of_head, rest) = piece.split_at(missing_of_head.min(piece.len()));
        kept.offer(self.offset, of_head);
        self.offset += of_head.len() as u64;
        if !of_head.is_empty() && self.offset == HEAD_LENGTH {
            let wanted = match Format::of(kept.head()) {
                Some(Format::Elf) => elf::wanted(kept.head()),
                Some(Format::Fat) => macho::wanted(kept.head()),
                _ => Vec::new(),
            };
            for range in wanted {
                kept.want(range);
            }
        }
        kept.offer(self.offset, rest);
        self.offset += rest.len() as u64;
    }

    /// The kept bytes, if the file starts like native code.
    pub fn finish(self) -> Option<KeptRanges> {
        self.kept.filter(|kept| Format::of(kept.head()).is_some())
    }
}

/// Reads a file's images. An object file has none, nor has code for a graphics card, .NET or another
/// system.
pub(crate) fn read(kept: &KeptRanges, detail: Detail) -> Result<Vec<Image>, ReadError> {
    let image = match Format::of(kept.head()) {
        Some(Format::Fat) => return macho::read_fat(kept, detail),
        Some(Format::MachO) => macho::read(kept, 0, detail)?,
        Some(Format::Elf) => elf::read(kept, detail)?,
        Some(Format::Pe) => pe::read(kept.head()),
        None => None,
    };
    Ok(Vec::from_iter(image))
}

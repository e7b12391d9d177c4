//! Telling native code by its first bytes, and keeping only what its reader will need.

use super::image::{Image, Unread};
use super::parts::{HEAD_LENGTH, Parts};
use super::{elf, macho, pe};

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
            // A Java class has its version, 45 or more, where this has the number of its parts.
            [0xca, 0xfe, 0xba, 0xbe | 0xbf, 0, 0, 0, 1..=16, ..] => Some(Self::Fat),
            [b'M', b'Z', ..] => Some(Self::Pe),
            _ => None,
        }
    }
}

/// Takes the pieces of any file, in their order.
pub(crate) struct Collector {
    /// `None` once it is known to be no native code.
    parts: Option<Parts>,
    offset: u64,
}

impl Collector {
    pub fn new(size: u64) -> Self {
        let mut parts = Parts::new(size);
        parts.want(0..HEAD_LENGTH);
        Self {
            parts: Some(parts),
            offset: 0,
        }
    }

    pub fn write(&mut self, piece: &[u8]) {
        if self.offset == 0 && piece.len() >= MAGIC_LENGTH && Format::of(piece).is_none() {
            self.parts = None;
        }
        let Some(parts) = &mut self.parts else {
            return;
        };
        let missing_of_head = HEAD_LENGTH.saturating_sub(self.offset) as usize;
        let (of_head, rest) = piece.split_at(missing_of_head.min(piece.len()));
        parts.offer(self.offset, of_head);
        self.offset += of_head.len() as u64;
        if !of_head.is_empty() && self.offset == HEAD_LENGTH {
            let wanted = match Format::of(parts.head()) {
                Some(Format::Elf) => elf::wanted(parts.head()),
                Some(Format::Fat) => macho::wanted(parts.head()),
                _ => Vec::new(),
            };
            for range in wanted {
                parts.want(range);
            }
        }
        parts.offer(self.offset, rest);
        self.offset += rest.len() as u64;
    }

    /// `None` for a file that does not start like native code.
    pub fn finish(self) -> Option<Parts> {
        self.parts
            .filter(|parts| Format::of(parts.head()).is_some())
    }
}

/// There is no image in an object file, or in code for a graphics card, .NET or another system.
pub(crate) fn read(parts: &Parts) -> Result<Vec<Image>, Unread> {
    let image = match Format::of(parts.head()) {
        Some(Format::Fat) => return macho::read_fat(parts),
        Some(Format::MachO) => macho::read(parts, 0)?,
        Some(Format::Elf) => elf::read(parts)?,
        Some(Format::Pe) => pe::read(parts.head()),
        None => None,
    };
    Ok(Vec::from_iter(image))
}

//! Reads the headers of native binaries while the wheel's members are being hashed.

use crate::digest::Sha256;
use crate::error::Result;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::native::{self, Collector, Detail, Image, KeptRanges, ReadError};
use crate::source::scan::{MemberSink, MemberVisitor};
use crate::source::{Member, ReadBuffers, Wheel, files};
use foldhash::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// The most bytes that are inflated again when a binary's tables are not where linkers usually put them.
const LONGEST_SECOND_READ: u64 = 64 << 20;
/// A second read takes this many extra bytes, since the other tables usually follow the missing one closely.
const READ_AHEAD: u64 = 64 << 10;
const MOST_SECOND_READS: usize = 4;
/// The most bytes of names that are kept for one wheel. The binaries after that count as unreadable.
const ROOM_FOR_NAMES: usize = 32 << 20;

pub(super) struct Binary<'a> {
    pub file: ExaminedFile<'a>,
    /// The code for each processor, or `None` if the file cannot be read.
    pub images: Option<Vec<Image>>,
}

impl<'a> Binary<'a> {
    pub fn path(&self) -> &'a str {
        &self.file.member.name
    }

    pub fn images(&self) -> &[Image] {
        self.images.as_deref().unwrap_or_default()
    }
}

enum Sniffed {
    Read(Vec<Image>),
    Malformed,
    /// Parsing needs more bytes from the start of the file than were kept.
    Unfinished(KeptRanges),
}

/// Records the parse result of each member that starts like native code, by member name.
pub(crate) struct Sniffer {
    detail: Detail,
    found: Mutex<HashMap<Box<str>, Sniffed>>,
    size_of_names: AtomicUsize,
}

impl Sniffer {
    /// Only a wheel for the stable ABI needs its symbols read.
    pub fn new(wheel: &Wheel) -> Self {
        let is_for_stable_abi = files::name_of(wheel.path()).contains("-abi3");
        Self {
            detail: if is_for_stable_abi {
                Detail::Symbols
            } else {
                Detail::Links
            },
            found: Mutex::default(),
            size_of_names: AtomicUsize::new(0),
        }
    }

    fn has_room_for(&self, images: &[Image]) -> bool {
        let size = images.iter().map(Image::size_of_names).sum();
        self.size_of_names.fetch_add(size, Ordering::Relaxed) + size <= ROOM_FOR_NAMES
    }

    /// The wheel's binaries, in the order of its members.
    pub(super) fn into_binaries<'a>(self, wheel: &'a ExaminedWheel<'a>) -> Result<Vec<Binary<'a>>> {
        let mut found =
            std::mem::take(&mut *self.found.lock().unwrap_or_else(PoisonError::into_inner));
        let mut binaries = Vec::new();
        for file in wheel.files().filter(|file| file.sha256.is_some()) {
            let images = match found.remove(&file.member.name) {
                None => continue,
                Some(Sniffed::Read(images)) => Some(images),
                Some(Sniffed::Malformed) => None,
                Some(Sniffed::Unfinished(kept)) => {
                    read_again(file, kept, self.detail, wheel)?.filter(|it| self.has_room_for(it))
                }
            };
            binaries.push(Binary { file, images });
        }
        Ok(binaries)
    }

    fn add(&self, name: &str, collector: Collector) {
        let Some(mut kept) = collector.finish() else {
            return;
        };
        let sniffed = match native::read(&kept, self.detail) {
            Ok(images) if images.is_empty() => return,
            Ok(images) if self.has_room_for(&images) => Sniffed::Read(images),
            Ok(_) | Err(ReadError::Malformed) => Sniffed::Malformed,
            Err(ReadError::NeedsHead(_)) => {
                kept.keep_only_headers();
                Sniffed::Unfinished(kept)
            }
        };
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        found.insert(name.into(), sniffed);
    }
}

fn read_again(
    file: ExaminedFile<'_>,
    mut kept: KeptRanges,
    mut detail: Detail,
    wheel: &ExaminedWheel<'_>,
) -> Result<Option<Vec<Image>>> {
    for _ in 0..MOST_SECOND_READS {
        match native::read(&kept, detail) {
            Err(ReadError::NeedsHead(length)) if length <= LONGEST_SECOND_READ => {
                kept.keep_only_headers();
                let length = (length + READ_AHEAD).min(file.member.size) as usize;
                kept.add_head(wheel.head(file, length, &mut ReadBuffers::default())?);
            }
            Err(_) if detail == Detail::Symbols => detail = Detail::Links,
            _ => break,
        }
    }
    Ok(native::read(&kept, detail).ok())
}

struct Sink<'a> {
    sniffer: &'a Sniffer,
    name: Box<str>,
    collector: Collector,
}

impl MemberVisitor for Sniffer {
    fn open<'a>(&'a self, member: &Member) -> Result<Option<Box<dyn MemberSink + 'a>>> {
        if member.size == 0 || member.name.ends_with(".py") {
            return Ok(None);
        }
        Ok(Some(Box::new(Sink {
            sniffer: self,
            name: member.name.clone(),
            collector: Collector::new(member.size),
        })))
    }

    fn is_quick(&self) -> bool {
        true
    }
}

impl MemberSink for Sink<'_> {
    fn write(&mut self, piece: &[u8]) -> Result<()> {
        self.collector.write(piece);
        Ok(())
    }

    fn finish(self: Box<Self>, _: &Sha256) -> Result<()> {
        self.sniffer.add(&self.name, self.collector);
        Ok(())
    }
}

//! Reads the headers of native binaries while the wheel's members are being hashed.

use crate::digest::Sha256;
use crate::error::Result;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::native::{self, Collector, Image, KeptRanges, ReadError};
use crate::source::scan::{MemberSink, MemberVisitor};
use crate::source::{Member, ReadBuffers};
use foldhash::HashMap;
use std::sync::{Mutex, PoisonError};

/// The most bytes that are inflated again when a binary's tables are not where linkers usually put them.
const LONGEST_SECOND_READ: u64 = 64 << 20;
/// A second read takes this many extra bytes, since the other tables usually follow the missing one closely.
const READ_AHEAD: u64 = 64 << 10;
const MOST_SECOND_READS: usize = 3;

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
#[derive(Default)]
pub(crate) struct Sniffer(Mutex<HashMap<Box<str>, Sniffed>>);

impl Sniffer {
    /// The wheel's binaries, in the order of its members.
    pub(super) fn into_binaries<'a>(self, wheel: &'a ExaminedWheel<'a>) -> Result<Vec<Binary<'a>>> {
        let mut found = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut binaries = Vec::new();
        for file in wheel.files().filter(|file| file.sha256.is_some()) {
            let images = match found.remove(&file.member.name) {
                None => continue,
                Some(Sniffed::Read(images)) => Some(images),
                Some(Sniffed::Malformed) => None,
                Some(Sniffed::Unfinished(kept)) => read_again(file, kept, wheel)?,
            };
            binaries.push(Binary { file, images });
        }
        Ok(binaries)
    }

    fn add(&self, name: &str, collector: Collector) {
        let Some(mut kept) = collector.finish() else {
            return;
        };
        let sniffed = match native::read(&kept) {
            Ok(images) if images.is_empty() => return,
            Ok(images) => Sniffed::Read(images),
            Err(ReadError::Malformed) => Sniffed::Malformed,
            Err(ReadError::NeedsHead(_)) => {
                kept.keep_only_headers();
                Sniffed::Unfinished(kept)
            }
        };
        let mut found = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        found.insert(name.into(), sniffed);
    }
}

fn read_again(
    file: ExaminedFile<'_>,
    mut kept: KeptRanges,
    wheel: &ExaminedWheel<'_>,
) -> Result<Option<Vec<Image>>> {
    for _ in 0..MOST_SECOND_READS {
        match native::read(&kept) {
            Err(ReadError::NeedsHead(length)) if length <= LONGEST_SECOND_READ => {
                kept.keep_only_headers();
                let length = (length + READ_AHEAD).min(file.member.size) as usize;
                kept.add_head(wheel.head(file, length, &mut ReadBuffers::default())?);
            }
            _ => break,
        }
    }
    Ok(native::read(&kept).ok())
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

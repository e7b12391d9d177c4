//! Reading the native code among a wheel's members while they are hashed.

use crate::digest::Sha256;
use crate::error::Result;
use crate::examine::{ExaminedFile, ExaminedWheel};
use crate::native::{self, Collector, Image, Parts, Unread};
use crate::source::scan::{MemberSink, MemberVisitor};
use crate::source::{Member, ReadBuffers};
use foldhash::HashMap;
use std::sync::{Mutex, PoisonError};

/// The most that is inflated again for a file whose tables were not where linkers put them.
const LONGEST_SECOND_READ: u64 = 64 << 20;
/// What follows the first thing that was missed is usually near.
const READ_AHEAD: u64 = 64 << 10;
const MOST_SECOND_READS: usize = 3;

pub(super) struct Binary<'a> {
    pub file: ExaminedFile<'a>,
    /// `None` if it cannot be read.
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
    /// Its reader needs more of its start.
    Unfinished(Parts),
}

/// By the name of each member that starts like native code.
#[derive(Default)]
pub(crate) struct Sniffer(Mutex<HashMap<Box<str>, Sniffed>>);

impl Sniffer {
    /// In the order of the members.
    pub(super) fn into_binaries<'a>(self, wheel: &'a ExaminedWheel<'a>) -> Result<Vec<Binary<'a>>> {
        let mut found = self.0.into_inner().unwrap_or_else(PoisonError::into_inner);
        let mut binaries = Vec::new();
        for file in wheel.files().filter(|file| file.sha256.is_some()) {
            let images = match found.remove(&file.member.name) {
                None => continue,
                Some(Sniffed::Read(images)) => Some(images),
                Some(Sniffed::Malformed) => None,
                Some(Sniffed::Unfinished(parts)) => read_again(file, parts, wheel)?,
            };
            binaries.push(Binary { file, images });
        }
        Ok(binaries)
    }

    fn add(&self, name: &str, collector: Collector) {
        let Some(mut parts) = collector.finish() else {
            return;
        };
        let sniffed = match native::read(&parts) {
            Ok(images) if images.is_empty() => return,
            Ok(images) => Sniffed::Read(images),
            Err(Unread::Malformed) => Sniffed::Malformed,
            Err(Unread::NeedsHead(_)) => {
                parts.drop_large_ones();
                Sniffed::Unfinished(parts)
            }
        };
        let mut found = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        found.insert(name.into(), sniffed);
    }
}

fn read_again(
    file: ExaminedFile<'_>,
    mut parts: Parts,
    wheel: &ExaminedWheel<'_>,
) -> Result<Option<Vec<Image>>> {
    for _ in 0..MOST_SECOND_READS {
        match native::read(&parts) {
            Err(Unread::NeedsHead(length)) if length <= LONGEST_SECOND_READ => {
                parts.drop_large_ones();
                let length = (length + READ_AHEAD).min(file.member.size) as usize;
                parts.add_head(wheel.head(file, length, &mut ReadBuffers::default())?);
            }
            _ => break,
        }
    }
    Ok(native::read(&parts).ok())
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

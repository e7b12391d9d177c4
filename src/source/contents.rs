//! A listed wheel, and the reading of its members one at a time.

use super::archive;
use super::engine::Engine;
use super::listing::ListFailure;
use super::member::{Member, Place};
use super::stream::{ReadBuffers, Sink, Stream, StreamError};
use super::wheel::Wheel;
use super::{files, folder};
use crate::digest::{Sha256, Sha256Stream};
use crate::error::{AtPath, Error, Result};
use crate::limits::Limit;
use crate::report::{Finding, Findings, Rule};
use std::io::{BufReader, Read};
use std::path::Path;

/// The most compressed bytes that are read at a time.
const READ_AHEAD: u64 = 512 << 10;
/// A declared size is only a claim, so no more than this is set aside on its word.
const TRUSTED_SIZE: u64 = 4 << 20;

/// The one view of a wheel that every check shares.
pub(crate) struct Contents<'a> {
    pub wheel: &'a Wheel,
    pub engine: &'a Engine,
    pub members: Vec<Member>,
}

/// What reading a member to its end showed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Integrity {
    Sound,
    /// It is corrupt or cannot be read, and a finding says so.
    Faulty,
}

impl<'a> Contents<'a> {
    /// Lists a wheel, and adds the faults of its directory to `findings`.
    pub fn list(
        wheel: &'a Wheel,
        engine: &'a Engine,
        findings: &mut Findings,
    ) -> Result<Self, ListFailure> {
        engine.interruption.check(wheel.path())?;
        let listing = match wheel.storage() {
            Some(storage) => archive::list(storage, wheel.path(), engine)?,
            None => folder::list(wheel.path(), engine)?,
        };
        if let Err(excess) = engine.limits.check(Limit::TotalSize, listing.total_size()) {
            return Err(ListFailure::Refused(Finding::excess(
                "unpacked, the wheel",
                excess,
            )));
        }
        findings.append(listing.findings);
        Ok(Self {
            wheel,
            engine,
            members: listing.members,
        })
    }

    pub fn path(&self) -> &'a Path {
        self.wheel.path()
    }

    /// Fails if the run was cancelled or is out of time.
    pub fn check_interruption(&self) -> Result<()> {
        self.engine.interruption.check(self.path())
    }

    /// The digest of a member's content. It can be large, so the run may end between its pieces.
    pub fn sha256(&self, content: &[u8]) -> Result<Sha256> {
        let mut hasher = Sha256Stream::new();
        for piece in content.chunks(READ_AHEAD as usize) {
            self.check_interruption()?;
            hasher.update(piece);
        }
        Ok(hasher.finish())
    }

    /// Checks every local header without inflating anything, for a caller that must know of their
    /// faults before it takes any content. The scan checks them in any case.
    pub fn check_local_headers(&self, findings: &mut Findings) -> Result<()> {
        let Some(storage) = self.wheel.storage() else {
            return Ok(());
        };
        let mut faults = Vec::new();
        for member in &self.members {
            self.check_interruption()?;
            archive::locate_data(storage, member, &mut faults).at(self.path())?;
            findings.extend(faults.drain(..));
        }
        Ok(())
    }

    /// A member's whole content, or `None` with a finding. The caller bounds its size.
    pub fn read(
        &self,
        member: &Member,
        buffers: &mut ReadBuffers,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Vec<u8>>> {
        let mut content = Vec::with_capacity(member.size.min(TRUSTED_SIZE) as usize);
        let mut keep = |piece: &[u8]| {
            content.extend_from_slice(piece);
            Ok(())
        };
        match self.drain(member, buffers, findings, &mut keep)? {
            Integrity::Sound => Ok(Some(content)),
            Integrity::Faulty => Ok(None),
        }
    }

    /// The first bytes of a member that was found sound before.
    pub fn head_again(
        &self,
        member: &Member,
        length: usize,
        buffers: &mut ReadBuffers,
    ) -> Result<Vec<u8>> {
        self.check_interruption()?;
        let Some(stream) = self.open(member, length as u64, &mut Vec::new())? else {
            return Err(self.changed());
        };
        match stream.head(length, buffers) {
            Ok(head) => Ok(head),
            Err(error) => {
                self.judge(member, error, &mut Vec::new())?;
                Err(self.changed())
            }
        }
    }

    /// Hands the content of a member that was found sound before to `sink`.
    pub fn drain_again(
        &self,
        member: &Member,
        buffers: &mut ReadBuffers,
        sink: &mut Sink<'_>,
    ) -> Result<()> {
        match self.drain(member, buffers, &mut Vec::new(), sink)? {
            Integrity::Sound => Ok(()),
            Integrity::Faulty => Err(self.changed()),
        }
    }

    /// The error for a member that is no longer what it was when it was hashed.
    pub fn changed(&self) -> Error {
        Error::io(self.path(), files::changed_while_read())
    }

    /// Hands a member's content to `sink`.
    pub(super) fn drain(
        &self,
        member: &Member,
        buffers: &mut ReadBuffers,
        findings: &mut Vec<Finding>,
        sink: &mut Sink<'_>,
    ) -> Result<Integrity> {
        self.check_interruption()?;
        let Some(stream) = self.open(member, READ_AHEAD, findings)? else {
            return Ok(Integrity::Faulty);
        };
        let mut unless_interrupted = |piece: &[u8]| {
            self.check_interruption()?;
            sink(piece)
        };
        match stream.drain(buffers, &self.engine.threads, &mut unless_interrupted) {
            Ok(()) => Ok(Integrity::Sound),
            Err(error) => {
                self.judge(member, error, findings)?;
                Ok(Integrity::Faulty)
            }
        }
    }

    /// Bad data in an archive is a finding. A file that cannot be read, or changes, is an error.
    pub(super) fn judge(
        &self,
        member: &Member,
        error: StreamError,
        findings: &mut Vec<Finding>,
    ) -> Result<()> {
        let interruption = &self.engine.interruption;
        match (error, &member.place) {
            (StreamError::Sink(error), _) => Err(error),
            (StreamError::Input(error), Place::File(path)) => Err(Error::io(path, error)),
            (StreamError::Input(error), _) => interruption.explain(Err(error), self.path()),
            (StreamError::Corrupt(_), Place::File(path)) => {
                Err(Error::io(path, files::changed_while_read()))
            }
            (StreamError::Corrupt(fault), _) => {
                findings.push(Finding::about(Rule::MemberCorrupt, &member.name, fault));
                Ok(())
            }
        }
    }

    /// `None` if the member cannot be read, which is then a finding.
    fn open<'s>(
        &'s self,
        member: &'s Member,
        read_ahead: u64,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Stream<'s>>> {
        match &member.place {
            Place::Archive(entry) => {
                let storage = self.wheel.archive()?;
                let Some(data) = archive::locate_data(storage, member, findings).at(self.path())?
                else {
                    return Ok(None);
                };
                // Empty blocks can go on for long without giving the sink a piece.
                let reader = self.engine.interruption.reader(storage.section(data));
                let capacity = entry.compressed_size.min(read_ahead).max(1) as usize;
                let data = BufReader::with_capacity(capacity, reader);
                Ok(Some(Stream::of_entry(entry, member.size, data)))
            }
            Place::File(path) => {
                let (file, _) = files::open(path).at(path)?;
                // It is read straight into the chunks, and one byte more shows that it has grown.
                let content = BufReader::with_capacity(1, file.take(member.size + 1));
                Ok(Some(Stream::of_file(member.size, content)))
            }
            Place::Link(target) => Ok(Some(Stream::of_file(member.size, target.as_slice()))),
            Place::Nowhere => Ok(None),
        }
    }
}

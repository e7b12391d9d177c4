//! A listed wheel, and the reading of its members one at a time.

use super::archive;
use super::inflate::{ReadBuffers, Sink, Stream, StreamError};
use super::member::{ListFailure, Location, Member};
use super::wheel::Wheel;
use super::{files, folder};
use crate::digest::{Hash, Sha256, Sha256Stream};
use crate::engine::Engine;
use crate::error::{AtPath, Error, Result};
use crate::limits::Limit;
use crate::report::{Finding, Findings, Rule};
use std::io::{BufReader, Read};
use std::path::Path;

/// The most compressed bytes that are read at a time.
const READ_AHEAD: u64 = 512 << 10;
/// A declared size may be false, so no more than this is allocated in advance.
const MAX_PREALLOCATION: u64 = 4 << 20;

/// A wheel with its list of members. All checks share one, so that they see the same archive.
pub(crate) struct Contents<'a> {
    pub wheel: &'a Wheel,
    pub engine: &'a Engine,
    pub members: Vec<Member>,
}

impl<'a> Contents<'a> {
    /// Lists a wheel's members, and adds the faults of the listing to `findings`.
    pub fn list(
        wheel: &'a Wheel,
        engine: &'a Engine,
        findings: &mut Findings,
    ) -> Result<Self, ListFailure> {
        engine.interruption.check(wheel.path())?;
        let mut listing = match wheel.storage() {
            Some(storage) => archive::list(storage, wheel.path(), engine)?,
            None => folder::list(wheel.path(), engine)?,
        };
        if let Err(excess) = engine.limits.check(Limit::TotalSize, listing.total_size()) {
            return Err(Finding::excess("unpacked, the wheel", excess).into());
        }
        findings.append(listing.findings);
        if wheel.is_excerpt() {
            listing
                .members
                .iter_mut()
                .for_each(Member::restrict_to_an_excerpt);
        }
        Ok(Self {
            wheel,
            engine,
            members: listing.members,
        })
    }

    /// Like `list`, for callers that have no report. Faults are ignored unless they prevent listing.
    pub fn list_unchecked(wheel: &'a Wheel, engine: &'a Engine) -> Result<Self> {
        Self::list(wheel, engine, &mut Findings::new(&engine.limits))
            .map_err(|failure| failure.into_error(wheel.path()))
    }

    pub fn path(&self) -> &'a Path {
        self.wheel.path()
    }

    /// Fails if the run was cancelled or is out of time.
    pub fn check_interruption(&self) -> Result<()> {
        self.engine.interruption.check(self.path())
    }

    /// Hashes a member's content in pieces, so that a large one does not delay a cancellation.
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

    /// Reads a whole member into memory, so the caller must limit its size. For a corrupt member it
    /// adds a finding and returns `None`.
    pub fn read(
        &self,
        member: &Member,
        buffers: &mut ReadBuffers,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Vec<u8>>> {
        let mut content = Vec::with_capacity(member.size.min(MAX_PREALLOCATION) as usize);
        let mut keep = |piece: &[u8]| {
            content.extend_from_slice(piece);
            Ok(())
        };
        let is_intact = self.read_chunks(member, buffers, findings, &mut keep)?;
        Ok(is_intact.then_some(content))
    }

    /// Reads a member that was hashed before, and fails if it no longer has that SHA-256. The
    /// caller must limit its size.
    pub fn reread(
        &self,
        member: &Member,
        hash: Option<Hash>,
        buffers: &mut ReadBuffers,
    ) -> Result<Vec<u8>> {
        match self.read(member, buffers, &mut Vec::new())? {
            Some(content) if hash == Some(Hash::from_sha256(&self.sha256(&content)?)) => {
                Ok(content)
            }
            _ => Err(self.changed()),
        }
    }

    /// Reads the first bytes of a member that was intact when it was hashed.
    pub fn reread_head(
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
                self.report_stream_error(member, error, &mut Vec::new())?;
                Err(self.changed())
            }
        }
    }

    /// The error for a member that is no longer what it was when it was hashed.
    pub fn changed(&self) -> Error {
        Error::io(self.path(), files::changed_while_read())
    }

    /// Passes a member's content to `sink` in chunks, and returns whether the member is intact. If
    /// it is not, a finding says why.
    pub fn read_chunks(
        &self,
        member: &Member,
        buffers: &mut ReadBuffers,
        findings: &mut Vec<Finding>,
        sink: &mut Sink<'_>,
    ) -> Result<bool> {
        self.check_interruption()?;
        let Some(stream) = self.open(member, READ_AHEAD, findings)? else {
            return Ok(false);
        };
        let mut unless_interrupted = |piece: &[u8]| {
            self.check_interruption()?;
            sink(piece)
        };
        if let Err(error) =
            stream.read_chunks(buffers, &self.engine.threads, &mut unless_interrupted)
        {
            self.report_stream_error(member, error, findings)?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Turns corrupt data in an archive into a finding. A file that cannot be read, or that changes
    /// while it is read, is an error.
    pub(super) fn report_stream_error(
        &self,
        member: &Member,
        error: StreamError,
        findings: &mut Vec<Finding>,
    ) -> Result<()> {
        let interruption = &self.engine.interruption;
        match (error, &member.location) {
            (StreamError::Sink(error), _) => Err(error),
            (StreamError::Input(error), Location::File(path)) => Err(Error::io(path, error)),
            (StreamError::Input(error), _) => interruption.explain(Err(error), self.path()),
            (StreamError::Corrupt(_), Location::File(path)) => {
                Err(Error::io(path, files::changed_while_read()))
            }
            (StreamError::Corrupt(fault), _) => {
                findings.push(Finding::about(Rule::MemberCorrupt, &member.name, fault));
                Ok(())
            }
        }
    }

    /// Opens a member's content. Returns `None` if a finding says that it cannot be read.
    fn open<'s>(
        &'s self,
        member: &'s Member,
        read_ahead: u64,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Stream<'s>>> {
        match &member.location {
            Location::Archive(entry) => {
                let storage = self.wheel.archive()?;
                let Some(data) = archive::locate_data(storage, member, findings).at(self.path())?
                else {
                    return Ok(None);
                };
                // A long run of empty deflate blocks never calls the sink, so check for cancellation here.
                let reader = self.engine.interruption.reader(storage.section(data));
                let capacity = entry.compressed_size.min(read_ahead).max(1) as usize;
                let data = BufReader::with_capacity(capacity, reader);
                Ok(Some(Stream::of_entry(entry, member.size, data)))
            }
            Location::File(path) => {
                let (file, _) = files::open(path).at(path)?;
                // The file is read straight into the chunks. One extra byte shows if it has grown.
                let content = BufReader::with_capacity(1, file.take(member.size + 1));
                Ok(Some(Stream::of_file(member.size, content)))
            }
            Location::Link(target) => Ok(Some(Stream::of_file(member.size, target.as_slice()))),
            Location::LeftOut(_) | Location::Unreadable => Ok(None),
        }
    }
}

use super::decode::{Fault, Stream, StreamBuffers};
use super::{Engine, Member, Place, Wheel, archive, files, folder};
use crate::digest::{self, Sha256};
use crate::error::{AtPath, Error, Result};
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use std::io::{BufReader, Read};

/// A wheel's members in the order of its directory, and the faults of that directory.
#[derive(Default)]
pub(crate) struct Listing {
    pub members: Vec<Member>,
    pub findings: Vec<Finding>,
}

/// The one view of a wheel that every check shares.
pub(crate) struct Contents<'a> {
    pub wheel: &'a Wheel,
    pub engine: &'a Engine,
    pub members: Vec<Member>,
}

impl<'a> Contents<'a> {
    /// Lists a wheel, and adds the faults of its directory to `findings`. The inner error is a fault that
    /// leaves nothing to examine.
    pub fn list(
        wheel: &'a Wheel,
        engine: &'a Engine,
        findings: &mut Vec<Finding>,
    ) -> Result<Result<Self, Finding>> {
        let listing = match wheel.storage() {
            Some(storage) => archive::list(storage, &engine.limits).at(wheel.path())?,
            None => folder::list(wheel.path(), &engine.limits)?,
        };
        Ok(listing.and_then(|mut listing| {
            let total = listing
                .members
                .iter()
                .map(|member| member.size)
                .fold(0, u64::saturating_add);
            let within = engine.limits.check(Limit::TotalSize, total);
            within.map_err(|excess| {
                Finding::new(
                    Rule::LimitExceeded,
                    format_args!("unpacked, the wheel {excess}"),
                )
            })?;
            findings.append(&mut listing.findings);
            Ok(Self {
                wheel,
                engine,
                members: listing.members,
            })
        }))
    }

    /// A member's whole content, or `None` with a finding. The caller bounds its size.
    pub fn read(&self, member: &Member, findings: &mut Vec<Finding>) -> Result<Option<Vec<u8>>> {
        // A declared size is only a claim.
        let mut content = Vec::with_capacity(member.size.min(4 << 20) as usize);
        let buffers = &mut StreamBuffers::default();
        let whole = self.drain(member, buffers, findings, &mut |piece| {
            content.extend_from_slice(piece)
        })?;
        Ok(whole.then_some(content))
    }

    /// The content of a member that was hashed before, and must still have that digest.
    pub fn read_again(&self, member: &Member, digest: &Sha256) -> Result<Vec<u8>> {
        let content = self
            .read(member, &mut Vec::new())?
            .filter(|content| digest::sha256(content) == *digest);
        content.ok_or_else(|| self.changed())
    }

    /// The first bytes of a member that was hashed before.
    pub fn head(&self, member: &Member, length: usize) -> Result<Vec<u8>> {
        let head = self
            .open(member, &mut Vec::new())?
            .and_then(|stream| stream.head(length).ok());
        head.ok_or_else(|| self.changed())
    }

    /// Hands the content of a member that was hashed before to `sink`.
    pub fn drain_again(&self, member: &Member, sink: &mut (dyn FnMut(&[u8]) + Send)) -> Result<()> {
        let whole = self.drain(member, &mut StreamBuffers::default(), &mut Vec::new(), sink)?;
        whole.then_some(()).ok_or_else(|| self.changed())
    }

    pub fn changed(&self) -> Error {
        Error::io(self.wheel.path(), files::changed_while_read())
    }

    /// Hands a member's content to `sink`, and tells whether it was whole and sound.
    pub(super) fn drain(
        &self,
        member: &Member,
        buffers: &mut StreamBuffers,
        findings: &mut Vec<Finding>,
        sink: &mut (dyn FnMut(&[u8]) + Send),
    ) -> Result<bool> {
        let Some(stream) = self.open(member, findings)? else {
            return Ok(false);
        };
        self.judge(
            member,
            stream.drain(buffers, &self.engine.threads, sink),
            findings,
        )
    }

    /// Bad data in an archive is a finding. A file that cannot be read, or changes, is an error.
    pub(super) fn judge(
        &self,
        member: &Member,
        result: Result<(), Fault>,
        findings: &mut Vec<Finding>,
    ) -> Result<bool> {
        match (result, &member.place) {
            (Ok(()), _) => return Ok(true),
            (Err(Fault::Io(error)), Place::File(path)) => return Err(Error::io(path, error)),
            (Err(Fault::Io(error)), _) => return Err(Error::io(self.wheel.path(), error)),
            (Err(Fault::Corrupt(_)), Place::File(path)) => {
                return Err(Error::io(path, files::changed_while_read()));
            }
            (Err(Fault::Corrupt(fault)), _) => {
                findings.push(Finding::about(Rule::MemberCorrupt, &member.name, fault))
            }
        }
        Ok(false)
    }

    fn open<'s>(
        &'s self,
        member: &'s Member,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<Stream<'s>>> {
        let stored = |input| Stream {
            input,
            deflated: false,
            size: member.size,
            crc: None,
        };
        Ok(match (&member.place, self.wheel.storage()) {
            (Place::Archive(entry), Some(storage)) => {
                archive::locate_data(storage, member, entry, findings)
                    .at(self.wheel.path())?
                    .map(|data| {
                        let capacity = entry.compressed_size.clamp(1, 512 << 10) as usize;
                        entry.stream(
                            member,
                            BufReader::with_capacity(capacity, storage.section(data)),
                        )
                    })
            }
            (Place::File(path), _) => {
                let file = files::open(path).at(path)?.0.take(member.size + 1);
                Some(stored(Box::new(BufReader::with_capacity(1, file))))
            }
            (Place::Link(target), _) => Some(stored(Box::new(&target[..]))),
            _ => None,
        })
    }
}

//! Handing members to whoever wants their bytes, while they are hashed.

use crate::digest::Sha256;
use crate::error::Result;
use crate::source::member::Member;

/// Chooses members, on any thread and in no particular order. An error ends the scan.
pub(crate) trait MemberVisitor: Sync {
    /// Where a member's content goes, or `None` to pass over it.
    fn open<'a>(&'a self, member: &Member) -> Result<Option<Box<dyn MemberSink + 'a>>>;

    /// Whether it is sure to take little time beside the hashing.
    fn is_quick(&self) -> bool {
        false
    }

    /// Visits a sound member that is in memory.
    fn visit_whole(&self, member: &Member, content: &[u8], sha256: &Sha256) -> Result<()> {
        let Some(mut sink) = self.open(member)? else {
            return Ok(());
        };
        sink.write(content)?;
        sink.finish(sha256)
    }
}

/// Takes the very bytes that are hashed. It is dropped unfinished if the member is corrupt.
pub(crate) trait MemberSink: Send {
    fn write(&mut self, piece: &[u8]) -> Result<()>;

    fn finish(self: Box<Self>, sha256: &Sha256) -> Result<()>;
}

/// Passes over every member.
pub(crate) struct NoVisitor;

impl MemberVisitor for NoVisitor {
    fn open<'a>(&'a self, _: &Member) -> Result<Option<Box<dyn MemberSink + 'a>>> {
        Ok(None)
    }

    fn is_quick(&self) -> bool {
        true
    }
}

//! What a scan gives for each member: a digest to its caller, and the bytes to a visitor.

use crate::digest::Sha256;
use crate::error::Result;
use crate::report::Finding;
use crate::source::member::Member;

pub(crate) struct ScannedMember {
    /// The member's index in the wheel.
    pub index: usize,
    /// The digest is `None` if the member could not be read, and a finding then says why.
    pub sha256: Option<Sha256>,
    pub findings: Vec<Finding>,
}

impl ScannedMember {
    pub fn unread(index: usize) -> Self {
        Self {
            index,
            sha256: None,
            findings: Vec::new(),
        }
    }
}

/// Receives members during the scan, on any thread and in any order. An error ends the scan.
pub(crate) trait MemberVisitor: Sync {
    /// Returns a sink for a member's content, or `None` to skip the member.
    fn open<'a>(&'a self, member: &Member) -> Result<Option<Box<dyn MemberSink + 'a>>>;

    /// Whether the visitor takes little time compared with hashing. If not, the scan uses all
    /// threads.
    fn is_quick(&self) -> bool {
        false
    }

    /// Visits an intact member whose whole content is in memory.
    fn visit_whole(&self, member: &Member, content: &[u8], sha256: &Sha256) -> Result<()> {
        let Some(mut sink) = self.open(member)? else {
            return Ok(());
        };
        sink.write(content)?;
        sink.finish(sha256)
    }
}

/// Receives the same bytes that are hashed. The sink of a corrupt member is dropped unfinished.
pub(crate) trait MemberSink: Send {
    fn write(&mut self, piece: &[u8]) -> Result<()>;

    fn finish(self: Box<Self>, sha256: &Sha256) -> Result<()>;
}

/// A visitor that skips every member.
pub(crate) struct NoVisitor;

impl MemberVisitor for NoVisitor {
    fn open<'a>(&'a self, _: &Member) -> Result<Option<Box<dyn MemberSink + 'a>>> {
        Ok(None)
    }

    fn is_quick(&self) -> bool {
        true
    }
}

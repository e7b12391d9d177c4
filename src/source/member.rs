//! The members of a wheel, as its archive or folder lists them.

use super::archive::Entry;
use crate::error::Error;
use crate::limits::{Limit, Limits};
use crate::report::{Finding, Findings};
use std::path::{Path, PathBuf};

const FILE_TYPE_BITS: u32 = 0o170_000;
const EXECUTE_BITS: u32 = 0o111;

/// A file, folder or link in a wheel.
pub(crate) struct Member {
    pub name: Box<str>,
    pub size: u64,
    /// Unix type and permission bits, or 0.
    pub mode: u32,
    pub(super) location: Location,
}

/// Where a member's content is.
pub(super) enum Location {
    Archive(Entry),
    /// An excerpt has the member in its directory, but not its content.
    LeftOut(Entry),
    File(PathBuf),
    /// A symbolic link in an unpacked wheel. Links are not followed: as in an archive, the content
    /// is the name of the target.
    Link(Vec<u8>),
    /// The member cannot be read, and a finding already says why.
    Unreadable,
}

impl Member {
    pub(super) const SYMLINK_MODE: u32 = 0o120_000;

    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/')
    }

    pub fn is_symlink(&self) -> bool {
        self.mode & FILE_TYPE_BITS == Self::SYMLINK_MODE
    }

    pub fn is_executable(&self) -> bool {
        self.mode & EXECUTE_BITS != 0 && !self.is_symlink()
    }

    /// The size of the member as it is stored: compressed, if it is in an archive.
    pub fn stored_size(&self) -> u64 {
        self.listed_entry()
            .map_or(self.size, |entry| entry.compressed_size)
    }

    /// The member's bytes in its archive, with its headers, if it can be read.
    #[cfg(feature = "index")]
    pub fn range_in_archive(&self) -> Option<std::ops::Range<u64>> {
        self.entry().map(|entry| entry.offset..entry.end)
    }

    pub(super) fn entry(&self) -> Option<&Entry> {
        match &self.location {
            Location::Archive(entry) => Some(entry),
            _ => None,
        }
    }

    /// Like `entry`, but also for a member that an excerpt leaves out.
    pub(super) fn listed_entry(&self) -> Option<&Entry> {
        match &self.location {
            Location::LeftOut(entry) => Some(entry),
            _ => self.entry(),
        }
    }

    /// The name as the archive spells it, which need not be UTF-8.
    pub(super) fn name_bytes(&self) -> &[u8] {
        let raw_name = self
            .listed_entry()
            .and_then(|entry| entry.raw_name.as_deref());
        raw_name.unwrap_or(self.name.as_bytes())
    }
}

/// A wheel's members in the order of its central directory or folder, and the faults found there.
pub(super) struct Listing {
    pub members: Vec<Member>,
    pub findings: Findings,
    limits: Limits,
}

/// Why a wheel's members could not be listed.
pub(crate) enum ListFailure {
    /// Reading the wheel failed, or the run was interrupted.
    Unreadable(Error),
    /// The wheel has a fault that leaves nothing to examine.
    Refused(Finding),
}

impl Listing {
    pub fn new(limits: &Limits) -> Self {
        Self {
            members: Vec::new(),
            findings: Findings::new(limits),
            limits: *limits,
        }
    }

    pub fn add(&mut self, member: Member) -> Result<(), ListFailure> {
        self.members.push(member);
        if let Err(excess) = self.limits.check(Limit::Members, self.members.len() as u64) {
            return Err(Finding::excess("the wheel", excess).into());
        }
        Ok(())
    }

    /// The sum of the uncompressed sizes that the members declare.
    pub fn total_size(&self) -> u64 {
        self.members
            .iter()
            .map(|member| member.size)
            .fold(0, u64::saturating_add)
    }
}

impl ListFailure {
    /// The failure as an error, for callers that have no report to put a finding in.
    pub fn into_error(self, wheel: &Path) -> Error {
        match self {
            Self::Unreadable(error) => error,
            Self::Refused(finding) => finding.to_error(wheel),
        }
    }
}

impl From<Finding> for ListFailure {
    fn from(finding: Finding) -> Self {
        Self::Refused(finding)
    }
}

impl From<Error> for ListFailure {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

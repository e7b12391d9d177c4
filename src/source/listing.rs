//! The list of a wheel's members, which archives and folders both give.

use super::member::Member;
use crate::error::Error;
use crate::limits::{Limit, Limits};
use crate::report::{Finding, Findings};
use std::path::Path;

/// A wheel's members in the order of its directory, and the faults of that directory.
pub(super) struct Listing {
    pub members: Vec<Member>,
    pub findings: Findings,
    limits: Limits,
}

/// Why there is no listing.
pub(crate) enum ListFailure {
    /// The wheel could not be looked at.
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
            return Err(ListFailure::Refused(Finding::excess("the wheel", excess)));
        }
        Ok(())
    }

    /// The size that the members declare, uncompressed.
    pub fn total_size(&self) -> u64 {
        self.members
            .iter()
            .map(|member| member.size)
            .fold(0, u64::saturating_add)
    }
}

impl ListFailure {
    /// For operations that have no report to put a finding in.
    pub fn into_error(self, wheel: &Path) -> Error {
        match self {
            Self::Unreadable(error) => error,
            Self::Refused(finding) => finding.to_error(wheel),
        }
    }
}

impl From<Error> for ListFailure {
    fn from(error: Error) -> Self {
        Self::Unreadable(error)
    }
}

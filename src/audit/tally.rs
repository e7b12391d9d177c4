use super::observe::Seen;
use crate::error::{Error, Result};
use crate::report::{Finding, Policy, Report};
use crate::text::grouped;
use std::path::Path;

/// What has been found so far for one report.
#[derive(Clone, Default)]
pub(super) struct Tally {
    pub findings: Vec<Finding>,
    files: u64,
    bytes: u64,
    pub unverified: u64,
    /// The first thing that could not be read, and how many more there are.
    error: Option<(Error, u64)>,
}

impl Tally {
    /// Counts a file as compared with a digest, or else as unverified.
    pub fn count(&mut self, seen: &Seen, compared: bool) {
        if compared {
            (self.files, self.bytes) = (self.files + 1, self.bytes + seen.size);
        } else {
            self.unverified += 1;
        }
    }

    /// Makes the report incomplete. The other files are still checked.
    pub fn fail(&mut self, error: &Error) {
        match &mut self.error {
            Some((_, more)) => *more += 1,
            None => self.error = Some((error.clone(), 0)),
        }
    }

    pub fn ok<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.fail(error)).ok()
    }

    pub fn into_report(
        self,
        target: &Path,
        kind: crate::report::TargetKind,
        policy: &Policy,
    ) -> Report {
        let mut report = Report::new(target, kind);
        (report.files, report.bytes, report.unverified) = (self.files, self.bytes, self.unverified);
        report.error = self.error.map(|(first, more)| {
            if more == 0 {
                first
            } else {
                first.with_remark(&format!(" (and {} more)", grouped(more)))
            }
        });
        report.add(self.findings, policy);
        report
    }
}

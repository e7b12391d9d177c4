//! What has been found and counted so far for one report.

use crate::error::{Error, Result};
use crate::installed::Content;
use crate::limits::Limits;
use crate::report::{ChangedFile, Finding, Findings, Policy, Report, SiteBasis, TargetKind};
use crate::text::grouped;
use std::path::Path;

pub(super) struct Tally {
    pub findings: Findings,
    compared_files: u64,
    compared_bytes: u64,
    unverified_paths: Vec<String>,
    /// The places, among a distribution's files, of those that are reported and unlike its wheel's.
    pub differing_files: Vec<usize>,
    pub changes: Vec<ChangedFile>,
    /// Only a site's report shows it.
    pub site_basis: SiteBasis,
    first_error: Option<Error>,
    error_count: u64,
}

impl Tally {
    pub fn new(limits: &Limits) -> Self {
        Self {
            findings: Findings::new(limits),
            compared_files: 0,
            compared_bytes: 0,
            unverified_paths: Vec::new(),
            differing_files: Vec::new(),
            changes: Vec::new(),
            site_basis: SiteBasis::default(),
            first_error: None,
            error_count: 0,
        }
    }

    pub fn add(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Counts a file that was compared with something, whatever came of it.
    pub fn count_compared(&mut self, content: &Content) {
        self.compared_files += 1;
        self.compared_bytes = self.compared_bytes.saturating_add(content.size);
    }

    /// Counts a file that had nothing to be compared with.
    pub fn count_unverified(&mut self, label: String) {
        self.unverified_paths.push(label);
    }

    pub fn has_failed(&self) -> bool {
        self.first_error.is_some()
    }

    /// Makes the report incomplete. The other files are still checked.
    pub fn fail(&mut self, error: &Error) {
        self.first_error.get_or_insert_with(|| error.clone());
        self.error_count += 1;
    }

    /// The value, or else `None` and an incomplete report.
    pub fn ok_or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.fail(&error);
                None
            }
        }
    }

    /// Adds what a later step has found.
    pub fn append(&mut self, later: Self) {
        self.findings.append(later.findings);
        self.compared_files += later.compared_files;
        self.compared_bytes = self.compared_bytes.saturating_add(later.compared_bytes);
        self.unverified_paths.extend(later.unverified_paths);
        self.differing_files.extend(later.differing_files);
        self.changes.extend(later.changes);
        self.site_basis.merge(&later.site_basis);
        self.first_error = self.first_error.take().or(later.first_error);
        self.error_count += later.error_count;
    }

    pub fn into_report(self, target: &Path, kind: TargetKind, policy: &Policy) -> Report {
        let mut report = Report::new(target, kind);
        report.files = self.compared_files;
        report.bytes = self.compared_bytes;
        report.unverified_paths = self.unverified_paths;
        report.unverified_paths.sort_unstable();
        report.changes = self.changes;
        report.site_basis = (kind == TargetKind::Environment).then_some(self.site_basis);
        report.error = self.first_error;
        if self.error_count > 1 {
            let remark = format!(" (and {} more)", grouped(self.error_count - 1));
            report.error = report.error.map(|error| error.with_remark(&remark));
        }
        report.add(self.findings.into_vec(), policy);
        report
    }
}

//! Collecting findings, counts and errors while the reports of an audit are being made.

use crate::error::{Error, Result};
use crate::installed::Content;
use crate::limits::Limits;
use crate::report::{ChangedFile, Finding, Findings, Policy, Report, SiteBasis, TargetKind};
use crate::text::grouped;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

pub(super) struct ReportBuilder {
    pub findings: Findings,
    compared_files: u64,
    compared_bytes: u64,
    unverified_paths: Vec<String>,
    /// The indices, in a distribution's files, of the reported files that differ from its wheel.
    pub differing_files: Vec<usize>,
    pub changes: Vec<ChangedFile>,
    /// What the verdict relied on. Only the report of a site shows this.
    pub site_basis: SiteBasis,
    first_error: Option<Error>,
    error_count: u64,
}

impl ReportBuilder {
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

    /// Counts a file as compared, whether or not it matched.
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

    /// Unwraps a result. An error makes the report incomplete, and gives `None`.
    pub fn ok_or_fail<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.fail(error)).ok()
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

    pub fn finish(self, target: &Path, kind: TargetKind, policy: &Policy) -> Report {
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

/// The unfinished reports of one environment.
pub(super) struct ReportBuilders {
    by_target: HashMap<PathBuf, ReportBuilder>,
    limits: Limits,
}

impl ReportBuilders {
    pub fn new(limits: &Limits) -> Self {
        Self {
            by_target: HashMap::default(),
            limits: *limits,
        }
    }

    /// The report of the distribution or site at this path. A site's is for files without an owner.
    pub fn of(&mut self, target: &Path) -> &mut ReportBuilder {
        let entry = self.by_target.entry(target.to_owned());
        entry.or_insert_with(|| ReportBuilder::new(&self.limits))
    }

    pub fn take(&mut self, target: &Path) -> ReportBuilder {
        let builder = self.by_target.remove(target);
        builder.unwrap_or_else(|| ReportBuilder::new(&self.limits))
    }
}

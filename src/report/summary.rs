//! Totals over the reports of a run.

use super::installed::{Basis, SiteBasis};
use super::level::Level;
use super::rule::Rule;
use super::{Outcome, Report, TargetKind};
use serde::{Serialize, Serializer};
use std::collections::BTreeMap;

/// Totals over several reports.
///
/// ```
/// use truewheel::{Outcome, Summary};
///
/// let good = truewheel::verify("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let tampered = truewheel::verify("fixtures/tampered/demo-1.0-py3-none-any.whl")?;
/// let summary = Summary::from_iter([&good, &tampered]);
/// assert_eq!(summary.outcome(), Outcome::Failed);
/// assert_eq!(summary.reports(Outcome::Passed), 1);
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    reports: ReportCounts,
    findings: FindingCounts,
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    /// How many sdists were skipped without a report.
    pub(crate) sdists: u64,
    /// How many of the reports are of METADATA alone.
    pub(crate) metadata_files: u64,
    /// How many of the reports are of a path that could not be opened, which need not be a wheel.
    pub(crate) unknown_targets: u64,
    /// How many sdists have a report.
    pub(crate) checked_sdists: u64,
    /// The totals of an audit, once one of its reports is counted.
    pub(crate) installed: Option<InstalledCounts>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
struct ReportCounts {
    passed: u64,
    failed: u64,
    incomplete: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
struct FindingCounts {
    error: u64,
    warning: u64,
    note: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct InstalledCounts {
    pub distributions: u64,
    pub unverified: u64,
    /// The distributions that have no original wheel.
    pub without_wheel: u64,
    /// The distributions that could not be fully checked. JSON counts them under `reports`.
    #[serde(skip)]
    pub incomplete: u64,
    pub startup_hooks: u64,
    /// The number of distributions for each basis.
    pub compared_with: BTreeMap<Basis, u64>,
    #[serde(flatten)]
    pub sites: SiteBasis,
}

impl InstalledCounts {
    fn add(&mut self, report: &Report) {
        self.unverified += report.unverified_paths().len() as u64;
        for finding in report.findings() {
            if finding.rule() == Rule::OriginUnknown {
                self.without_wheel += 1;
            }
            if finding.is_startup_hook() {
                self.startup_hooks += 1;
            }
        }
        if let Some(basis) = report.basis {
            self.distributions += 1;
            if report.outcome() == Outcome::Incomplete {
                self.incomplete += 1;
            }
            *self.compared_with.entry(basis).or_default() += 1;
        }
        if let Some(site) = &report.site_basis {
            self.sites.merge(site);
        }
    }
}

impl Summary {
    /// Counts one more report.
    pub fn add(&mut self, report: &Report) {
        match report.outcome() {
            Outcome::Passed => self.reports.passed += 1,
            Outcome::Failed => self.reports.failed += 1,
            Outcome::Incomplete => self.reports.incomplete += 1,
        }
        for finding in report.findings() {
            match finding.level() {
                Level::Error => self.findings.error += 1,
                Level::Warning => self.findings.warning += 1,
                Level::Note => self.findings.note += 1,
            }
        }
        self.files += report.files();
        self.bytes += report.bytes();
        match report.kind() {
            TargetKind::Metadata => self.metadata_files += 1,
            TargetKind::Unknown => self.unknown_targets += 1,
            TargetKind::Sdist => self.checked_sdists += 1,
            kind if kind.is_installed() => self.installed.get_or_insert_default().add(report),
            _ => {}
        }
    }

    /// The worst outcome. With no report at all it is incomplete, since nothing was checked.
    pub fn outcome(&self) -> Outcome {
        for outcome in [Outcome::Incomplete, Outcome::Failed, Outcome::Passed] {
            if self.reports(outcome) > 0 {
                return outcome;
            }
        }
        Outcome::Incomplete
    }

    /// How many reports have an outcome.
    pub fn reports(&self, outcome: Outcome) -> u64 {
        match outcome {
            Outcome::Passed => self.reports.passed,
            Outcome::Failed => self.reports.failed,
            Outcome::Incomplete => self.reports.incomplete,
        }
    }

    /// How many findings have a level.
    pub fn findings(&self, level: Level) -> u64 {
        match level {
            Level::Error => self.findings.error,
            Level::Warning => self.findings.warning,
            Level::Note => self.findings.note,
        }
    }

    /// How many sdists were skipped in folders.
    pub fn sdists(&self) -> u64 {
        self.sdists
    }
}

impl<'a> FromIterator<&'a Report> for Summary {
    fn from_iter<I: IntoIterator<Item = &'a Report>>(reports: I) -> Self {
        let mut summary = Self::default();
        for report in reports {
            summary.add(report);
        }
        summary
    }
}

#[derive(Serialize)]
struct SummaryJson<'a> {
    outcome: Outcome,
    reports: ReportCounts,
    findings: FindingCounts,
    files: u64,
    bytes: u64,
    sdists: u64,
    #[serde(flatten)]
    installed: Option<&'a InstalledCounts>,
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = SummaryJson {
            outcome: self.outcome(),
            reports: self.reports,
            findings: self.findings,
            files: self.files,
            bytes: self.bytes,
            sdists: self.sdists,
            installed: self.installed.as_ref(),
        };
        json.serialize(serializer)
    }
}

//! Rules, findings and reports.

mod finding;
mod policy;
mod rule;
mod summary;

pub use finding::Finding;
pub use policy::Glob;
pub(crate) use policy::Policy;
pub use rule::{Level, Rule};
pub use summary::Summary;

use crate::error::Error;
use crate::format::{EntryPoints, Metadata, PackageName, Version, WheelFile, WheelName};
use std::fmt;
use std::path::{Path, PathBuf};

/// The verdict on one target. The worse outcome is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Outcome {
    /// Everything was checked, and nothing fails.
    Passed,
    /// There is an error, or a warning in a strict check.
    Failed,
    /// Something could not be checked.
    Incomplete,
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Incomplete => "incomplete",
        })
    }
}

/// All that was found in one wheel, one installed distribution, or the rest of an environment.
#[derive(Clone, Debug)]
#[must_use = "a faulty wheel is a report that has not passed, not an `Err`"]
pub struct Report {
    target: PathBuf,
    findings: Vec<Finding>,
    strict: bool,
    pub(crate) name: Option<PackageName>,
    pub(crate) version: Option<Version>,
    pub(crate) file_name: Option<WheelName>,
    pub(crate) metadata: Option<Metadata>,
    pub(crate) wheel_file: Option<WheelFile>,
    pub(crate) entry_points: Option<EntryPoints>,
    pub(crate) error: Option<Error>,
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    pub(crate) unverified: Option<u64>,
}

impl Report {
    pub(crate) fn new(target: &Path) -> Self {
        Self {
            target: target.to_owned(),
            findings: Vec::new(),
            strict: false,
            name: None,
            version: None,
            file_name: None,
            metadata: None,
            wheel_file: None,
            entry_points: None,
            error: None,
            files: 0,
            bytes: 0,
            unverified: None,
        }
    }

    pub(crate) fn unread(target: &Path, error: Error) -> Self {
        Self {
            error: Some(error),
            ..Self::new(target)
        }
    }

    /// Adds findings at the levels that the policy gives them.
    pub(crate) fn add(&mut self, mut findings: Vec<Finding>, policy: &Policy) {
        findings
            .iter_mut()
            .for_each(|finding| policy.apply(finding));
        self.findings.append(&mut findings);
        self.findings
            .sort_by_key(|finding| (finding.level(), finding.rule(), finding.help()));
        self.strict = policy.strict;
    }

    /// What was checked: a wheel's path or name, a dist-info folder, or site-packages.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// The project's name, from METADATA or else from a file or folder name.
    ///
    /// Only in a report that has [`passed`](Self::passed) do those places agree, so check that first.
    pub fn name(&self) -> Option<&PackageName> {
        self.name.as_ref()
    }

    /// Its version, from the same places.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// METADATA, parsed from the very bytes that were verified.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.metadata.as_ref()
    }

    /// The wheel's file name, if it is valid. An unpacked wheel and an installed distribution have none.
    pub fn file_name(&self) -> Option<&WheelName> {
        self.file_name.as_ref()
    }

    /// A wheel's WHEEL file, parsed from the very bytes that were verified.
    pub fn wheel_file(&self) -> Option<&WheelFile> {
        self.wheel_file.as_ref()
    }

    /// A wheel's entry_points.txt, likewise.
    pub fn entry_points(&self) -> Option<&EntryPoints> {
        self.entry_points.as_ref()
    }

    /// The verdict.
    pub fn outcome(&self) -> Outcome {
        if self.error.is_some()
            || self
                .findings
                .iter()
                .any(|finding| finding.rule() == Rule::LimitExceeded)
        {
            Outcome::Incomplete
        } else if self.failures().next().is_some() {
            Outcome::Failed
        } else {
            Outcome::Passed
        }
    }

    /// Whether the outcome is [`Outcome::Passed`].
    pub fn passed(&self) -> bool {
        self.outcome() == Outcome::Passed
    }

    /// Every finding, by level and then by rule. The order does not depend on threads.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The findings that fail the check: errors, and in a strict check warnings.
    pub fn failures(&self) -> impl Iterator<Item = &Finding> {
        let least = if self.strict {
            Level::Warning
        } else {
            Level::Error
        };
        self.findings
            .iter()
            .filter(move |finding| finding.level() <= least)
    }

    /// Why the target, or a file in it, could not be read.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// How many files were hashed.
    pub fn files(&self) -> u64 {
        self.files
    }

    /// How many bytes were hashed.
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// In an audit, how many files had nothing to be compared with, such as bytecode.
    pub fn unverified(&self) -> Option<u64> {
        self.unverified
    }
}

impl From<Error> for Report {
    /// The incomplete report of a target that could not be read.
    fn from(error: Error) -> Self {
        Self::unread(error.clone().path(), error)
    }
}

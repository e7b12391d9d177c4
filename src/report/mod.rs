//! What a check returns: a [`Report`] with its [`Finding`]s, each under a [`Rule`] and at a
//! [`Level`], and a [`Summary`] of several reports.

mod definition;
mod finding;
mod help;
mod installed;
mod level;
mod policy;
mod rule;
mod summary;

pub use finding::Finding;
pub use installed::ChangedFile;
pub use level::Level;
pub use policy::Glob;
pub use rule::Rule;
pub use summary::Summary;

pub(crate) use definition::Remedy;
pub(crate) use finding::Findings;
pub(crate) use help::Help;
pub(crate) use installed::{Basis, BytecodeStatus, Interpreter, SiteBasis};
pub(crate) use policy::Policy;
pub(crate) use summary::InstalledCounts;

use crate::error::Error;
use crate::format::{EntryPoints, Metadata, PackageName, Version, WheelFile, WheelName};
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use std::fmt;
use std::path::{Path, PathBuf};

/// The verdict on one target. Outcomes are ordered from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
        // `Formatter` implements `Serializer`, so this writes the same name as in JSON.
        self.serialize(f)
    }
}

/// What a [`Report`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum TargetKind {
    /// A wheel file, wherever its bytes came from.
    Wheel,
    /// A folder that holds an unpacked wheel.
    UnpackedWheel,
    /// A METADATA file without its wheel.
    Metadata,
    /// One installed distribution.
    Distribution,
    /// The files in a site-packages folder that belong to no distribution.
    Environment,
    /// A path that could not be opened or searched.
    Unknown,
    /// A source distribution.
    Sdist,
}

impl TargetKind {
    /// Whether the report comes from an audit.
    pub(crate) fn is_installed(self) -> bool {
        matches!(self, Self::Distribution | Self::Environment)
    }
}

/// The `schema` version in every JSON object. Within a version, keys may be added but never changed.
pub(crate) const JSON_SCHEMA: u32 = 1;

/// All that was found in one wheel, one installed distribution, or the rest of an environment.
///
/// A report serializes to the JSON that the command line prints.
#[derive(Clone, Debug)]
#[must_use = "a faulty wheel is a report that has not passed, not an `Err`"]
pub struct Report {
    target: PathBuf,
    kind: TargetKind,
    findings: Vec<Finding>,
    /// The least serious level that fails.
    failing_level: Level,
    pub(crate) name: Option<PackageName>,
    pub(crate) version: Option<Version>,
    pub(crate) file_name: Option<WheelName>,
    pub(crate) metadata: Option<Metadata>,
    pub(crate) wheel_file: Option<WheelFile>,
    pub(crate) entry_points: Option<EntryPoints>,
    pub(crate) error: Option<Error>,
    pub(crate) files: u64,
    pub(crate) bytes: u64,
    pub(crate) unverified_paths: Vec<String>,
    pub(crate) changes: Vec<ChangedFile>,
    /// What an installed distribution was compared with.
    pub(crate) basis: Option<Basis>,
    /// How a site was audited. Only the report on the site's unowned files has this.
    pub(crate) site_basis: Option<SiteBasis>,
}

impl Report {
    pub(crate) fn new(target: &Path, kind: TargetKind) -> Self {
        Self {
            target: target.to_owned(),
            kind,
            findings: Vec::new(),
            failing_level: Level::Error,
            name: None,
            version: None,
            file_name: None,
            metadata: None,
            wheel_file: None,
            entry_points: None,
            error: None,
            files: 0,
            bytes: 0,
            unverified_paths: Vec::new(),
            changes: Vec::new(),
            basis: None,
            site_basis: None,
        }
    }

    pub(crate) fn unread(target: &Path, kind: TargetKind, error: Error) -> Self {
        Self {
            error: Some(error),
            ..Self::new(target, kind)
        }
    }

    /// Adds findings at the levels that the policy gives them.
    pub(crate) fn add(&mut self, findings: Vec<Finding>, policy: &Policy) {
        for mut finding in findings {
            policy.apply(&mut finding);
            self.findings.push(finding);
        }
        self.findings
            .sort_by_key(|finding| (finding.level(), finding.rule(), finding.help_kind()));
        self.failing_level = policy.failing_level();
    }

    #[cfg(feature = "code")]
    pub(crate) fn findings_mut(&mut self) -> &mut [Finding] {
        &mut self.findings
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.error.as_ref().is_some_and(Error::is_interruption)
    }

    /// The first finding that left something unchecked.
    pub(crate) fn unchecked(&self) -> Option<&Finding> {
        self.findings
            .iter()
            .find(|finding| finding.rule().definition().leaves_unchecked)
    }

    /// What kind of target the report is about.
    pub fn kind(&self) -> TargetKind {
        self.kind
    }

    /// What was checked: a wheel's path or name, a dist-info folder, or site-packages.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// The project's name, from METADATA or else from a file or folder name.
    ///
    /// These sources are sure to agree only if the report has [`passed`](Self::passed), so check that first.
    pub fn name(&self) -> Option<&PackageName> {
        self.name.as_ref()
    }

    /// The project's version, from METADATA or else from a file or folder name.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// METADATA, parsed from the very bytes that were verified.
    pub fn metadata(&self) -> Option<&Metadata> {
        self.metadata.as_ref()
    }

    /// The wheel's file name, if it is valid. An unpacked wheel and an installed distribution have
    /// none.
    pub fn file_name(&self) -> Option<&WheelName> {
        self.file_name.as_ref()
    }

    /// A wheel's WHEEL file, parsed from the very bytes that were verified.
    pub fn wheel_file(&self) -> Option<&WheelFile> {
        self.wheel_file.as_ref()
    }

    /// A wheel's entry_points.txt, parsed from the very bytes that were verified.
    pub fn entry_points(&self) -> Option<&EntryPoints> {
        self.entry_points.as_ref()
    }

    /// The verdict.
    pub fn outcome(&self) -> Outcome {
        if self.error.is_some() || self.unchecked().is_some() {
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
        self.findings
            .iter()
            .filter(|finding| finding.level() <= self.failing_level)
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
        let count = self.unverified_paths.len() as u64;
        self.kind.is_installed().then_some(count)
    }

    /// The paths of the [unverified](Self::unverified) files, sorted, and relative to
    /// site-packages.
    pub fn unverified_paths(&self) -> &[String] {
        &self.unverified_paths
    }

    /// What an installed distribution's files were compared with: `locked-wheel`, `wheel`,
    /// `record`, `package-manager` or `nothing`.
    pub fn compared_with(&self) -> Option<&'static str> {
        self.basis.map(Basis::id)
    }

    /// The files that differ from an original wheel's, if the audit was
    /// [asked for them](crate::Auditor::changes).
    pub fn changes(&self) -> &[ChangedFile] {
        &self.changes
    }
}

impl From<Error> for Report {
    /// The incomplete report of a target that could not be read.
    fn from(error: Error) -> Self {
        let target = error.path().to_owned();
        Self::unread(&target, TargetKind::Unknown, error)
    }
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_map(None)?;
        json.serialize_entry("schema", &JSON_SCHEMA)?;
        json.serialize_entry("target", &self.target.to_string_lossy())?;
        json.serialize_entry("kind", &self.kind)?;
        json.serialize_entry("name", &self.name().map(PackageName::as_str))?;
        json.serialize_entry("version", &self.version().map(Version::as_str))?;
        json.serialize_entry("outcome", &self.outcome())?;
        if let Some(error) = &self.error {
            json.serialize_entry("error", &error.to_string())?;
        }
        json.serialize_entry("files", &self.files)?;
        json.serialize_entry("bytes", &self.bytes)?;
        if let Some(count) = self.unverified() {
            json.serialize_entry("unverified", &count)?;
            json.serialize_entry("unverified_paths", &self.unverified_paths)?;
        }
        if let Some(basis) = self.compared_with() {
            json.serialize_entry("compared_with", basis)?;
        }
        if let Some(site) = &self.site_basis {
            json.serialize_entry("bytecode", &site.bytecode)?;
            json.serialize_entry("interpreters", &site.interpreters)?;
        }
        json.serialize_entry("findings", &self.findings)?;
        if !self.changes.is_empty() {
            json.serialize_entry("changes", &self.changes)?;
        }
        json.end()
    }
}

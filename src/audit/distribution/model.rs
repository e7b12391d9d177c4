//! What is known about a distribution before any of its files is hashed.

use super::direct_url::DirectUrl;
use super::expected::ExpectedFiles;
use crate::audit::report_builder::ReportBuilder;
use crate::error::Error;
use crate::examine::limit_defect;
use crate::format::layout::{DIST_INFO, NameAndVersion};
use crate::format::{Defect, Metadata, PackageName, Version, WheelFile, lines};
use crate::installed::scripts::{Command, Commands};
use crate::installed::{Manager, Reader, Site, names};
use crate::limits::Limit;
use crate::report::{Basis, Finding, Policy, Report, Rule, TargetKind};
use crate::source::{Target, files};
use foldhash::HashSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) struct Distribution<'a> {
    pub site: &'a Site,
    /// The path of the dist-info folder or egg.
    pub path: PathBuf,
    /// The name of the dist-info folder or egg.
    pub folder: String,
    /// For an egg-link, the folder that it puts on `sys.path`.
    pub linked_sources: Option<PathBuf>,
    /// For an egg-link, the egg-info folder among those sources.
    pub linked_metadata: Option<PathBuf>,
    pub name: Option<PackageName>,
    pub version: Option<Version>,
    pub metadata: Option<Metadata>,
    /// The system package manager that installed the distribution, if one did.
    pub manager: Option<Manager>,
    pub direct_url: Option<DirectUrl>,
    /// Whether the install has been reported as cut short or damaged.
    pub is_incomplete: bool,
    /// The commands from the original wheel's entry points, or else from the installed ones.
    pub commands: Arc<Commands>,
    pub lock_status: LockStatus,
    pub file_list: FileList,
    /// The original wheel. If there is one, it takes precedence over RECORD and any package manager.
    pub wheel: Option<Target>,
    pub files: ExpectedFiles,
    pub wheel_findings: Vec<WheelFinding>,
    pub report: ReportBuilder,
}

/// What the lock says of a distribution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LockStatus {
    NoLock,
    /// The lock has this release.
    Locked,
    /// A line such as `-e .` names the place that the distribution was installed from.
    FromLockedSource,
    /// The lock lacks the distribution, and a finding says so.
    Unlisted,
}

/// How a distribution says which files are its own.
pub(crate) enum FileList {
    Record,
    /// The distribution is an egg, or its RECORD is gone.
    NoRecord {
        /// The top-level modules and folders that probably belong to the distribution. This is
        /// empty if some other list has its files.
        top_level: Vec<String>,
    },
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Release {
    pub name: PackageName,
    pub version: Version,
}

impl Release {
    /// The release in the name of a dist-info folder.
    pub fn of_folder(folder: &str) -> Option<Self> {
        let stem = NameAndVersion::parse(folder);
        Some(Self {
            name: stem.name,
            version: stem.version?,
        })
    }
}

impl Distribution<'_> {
    pub fn is_dist_info(&self) -> bool {
        self.folder.ends_with(DIST_INFO)
    }

    pub fn has_wheel(&self) -> bool {
        self.wheel.is_some()
    }

    pub fn is_locked(&self) -> bool {
        self.lock_status == LockStatus::Locked
    }

    /// The release in the folder's name, and then the one in METADATA. Python finds a distribution
    /// by the first, which an edit to METADATA does not change.
    pub fn claimed_releases(&self) -> Vec<Release> {
        let mut releases = Vec::from_iter(Release::of_folder(&self.folder));
        if let (Some(name), Some(version)) = (self.name.clone(), self.version.clone()) {
            releases.push(Release { name, version });
        }
        releases
    }

    /// A note on something about this distribution that an audit cannot verify.
    pub fn unverifiable(&self, what: impl Display) -> Finding {
        Finding::about(Rule::Unverifiable, &self.folder, what)
    }

    fn basis(&self) -> Basis {
        match (&self.wheel, &self.file_list) {
            (Some(_), _) if self.is_locked() => Basis::LockedWheel,
            (Some(_), _) => Basis::Wheel,
            _ if self.manager.is_some() => Basis::PackageManager,
            (_, FileList::Record) => Basis::Record,
            (_, FileList::NoRecord { .. }) => Basis::Nothing,
        }
    }

    /// For an editable install, where its sources are, in the form that a message may show.
    pub fn editable_sources(&self) -> Option<String> {
        let source = self.direct_url.as_ref().filter(|url| url.is_editable())?;
        Some(source.shown())
    }

    /// The command that installers generate at this path for one of the entry points.
    pub fn command_at(&self, path: &Path) -> Option<Command<'_>> {
        if !self.site.is_script(path) {
            return None;
        }
        match self.commands.for_file(&files::name_of(path))? {
            Command::Launcher if !self.site.may_be_windows() => None,
            command => Some(command),
        }
    }

    /// Whether installers generate this file, so that the wheel does not have it.
    pub fn is_generated(&self, path: &Path) -> bool {
        let is_own_metadata = path.parent() == Some(&self.path);
        (is_own_metadata && names::is_written_by_installer(&files::name_of(path)))
            || self.command_at(path).is_some()
    }

    /// Reads a file in the metadata folder. An unreadable one makes the report incomplete.
    pub fn read_metadata_file(&mut self, file: &str, reader: &Reader<'_>) -> Option<Vec<u8>> {
        let limit = match file {
            "RECORD" => Limit::RecordSize,
            _ => Limit::MetadataSize,
        };
        let folder = self.linked_metadata.as_ref().unwrap_or(&self.path);
        let path = folder.join(file);
        let content = files::if_present(reader.read(&path, limit));
        let bytes = self.report.ok_or_fail(content)??;
        let line_count = lines::count_breaks(&bytes) as u64;
        if let Err(excess) = reader.limits().check(Limit::Lines, line_count) {
            self.report.fail(&Error::excess(&path, excess));
            return None;
        }
        Some(bytes)
    }

    /// Parses the installed WHEEL file. The result is empty if the file is absent.
    pub fn read_wheel_file(&mut self, reader: &Reader<'_>) -> WheelFile {
        let bytes = self.read_metadata_file("WHEEL", reader);
        let installed = WheelFile::parse_with(&bytes.unwrap_or_default(), reader.limits());
        self.check_parsed_whole("WHEEL", installed.defects());
        installed
    }

    /// Makes the report incomplete if a limit stopped the parser of a metadata file.
    pub fn check_parsed_whole(&mut self, file: &str, defects: &[Defect]) {
        if let Some(defect) = limit_defect(defects) {
            let label = format!("{}/{file}", self.folder);
            self.report
                .add(Finding::from_defect(Rule::LimitExceeded, &label, defect));
        }
    }

    /// Finishes the report. `of_files` has the results of comparing the distribution's files.
    pub fn into_report(mut self, of_files: ReportBuilder, policy: &Policy) -> Report {
        let basis = self.basis();
        self.report.append(of_files);
        let new_findings = not_yet_reported(self.wheel_findings, &self.report);
        self.report.findings.extend(new_findings);

        let target = self.site.shown.join(&self.folder);
        let kind = TargetKind::Distribution;
        let mut report = self.report.finish(&target, kind, policy);
        report.basis = Some(basis);
        report.name = self.name;
        report.version = self.version;
        report.metadata = self.metadata;
        report
    }
}

/// A finding about an original wheel, which goes into the report of its distribution.
pub(crate) struct WheelFinding {
    pub finding: Finding,
    /// The label of the installed copy of the member that the finding is about.
    pub installed_label: Option<String>,
}

/// Drops the wheel's findings that are already reported for an installed file, such as a start-up
/// hook or a wrong row that pip has copied.
fn not_yet_reported(wheel_findings: Vec<WheelFinding>, report: &ReportBuilder) -> Vec<Finding> {
    if wheel_findings.is_empty() {
        return Vec::new();
    }
    // Two findings report the same fault if they agree in the rule, the installed file and both
    // values.
    let mut reported = HashSet::default();
    for it in report.findings.iter() {
        reported.insert((it.rule(), it.path(), it.expected(), it.actual()));
    }
    let mut new_findings = Vec::new();
    for candidate in wheel_findings {
        let (it, label) = (&candidate.finding, candidate.installed_label.as_deref());
        if label.is_none() || !reported.contains(&(it.rule(), label, it.expected(), it.actual())) {
            new_findings.push(candidate.finding);
        }
    }
    new_findings
}

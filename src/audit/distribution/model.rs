//! What is known of a distribution before any of its files is hashed.

use super::direct_url::DirectUrl;
use super::expected::ExpectedFiles;
use super::wheel_finding::{WheelFinding, not_yet_said};
use crate::audit::tally::Tally;
use crate::error::{Error, Result};
use crate::examine::passed_limit;
use crate::format::layout::DIST_INFO;
use crate::format::{Defect, Metadata, PackageName, Version, lines};
use crate::installed::scripts::{Command, Commands};
use crate::installed::{Manager, Reader, Site, names};
use crate::limits::Limit;
use crate::report::{Basis, Finding, Policy, Report, Rule, TargetKind};
use crate::source::{Target, files};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) struct Distribution<'a> {
    pub site: &'a Site,
    /// Its dist-info folder or egg.
    pub path: PathBuf,
    /// The last segment of that path.
    pub folder: String,
    /// For an egg-link, the folder that it puts on the path.
    pub linked_sources: Option<PathBuf>,
    /// The egg-info in that folder.
    pub linked_metadata: Option<PathBuf>,
    pub name: Option<PackageName>,
    pub version: Option<Version>,
    pub metadata: Option<Metadata>,
    /// The package manager that installed it, if one did.
    pub manager: Option<Manager>,
    pub direct_url: Option<DirectUrl>,
    /// It is reported as cut short or damaged.
    pub is_incomplete: bool,
    /// From its wheel's entry points, or else from the installed ones.
    pub commands: Arc<Commands>,
    pub lock_status: LockStatus,
    pub file_list: FileList,
    pub origin: Origin,
    pub files: ExpectedFiles,
    pub wheel_findings: Vec<WheelFinding>,
    pub tally: Tally,
}

/// What the lock says of a distribution.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LockStatus {
    NoLock,
    /// The lock has this release.
    Locked,
    /// A line such as `-e .` names the place that it was installed from.
    FromLockedSource,
    /// The lock lacks it, and a finding says so.
    Unlisted,
}

/// How a distribution says which files are its own.
pub(crate) enum FileList {
    Record,
    /// It is an egg, or its RECORD is gone.
    NoRecord {
        /// The modules and folders at the top of the site that are probably its own. There are
        /// none if some other list has its files.
        top_level: Vec<String>,
    },
}

/// What has the last word on a distribution's files.
pub(crate) enum Origin {
    /// No wheel is at hand, so RECORD and the package manager's list do.
    Unknown,
    Wheel(Target),
}

impl Distribution<'_> {
    pub fn is_dist_info(&self) -> bool {
        self.folder.ends_with(DIST_INFO)
    }

    /// Whether it is compared with an original wheel.
    pub fn has_wheel(&self) -> bool {
        matches!(self.origin, Origin::Wheel(_))
    }

    pub fn is_locked(&self) -> bool {
        self.lock_status == LockStatus::Locked
    }

    fn basis(&self) -> Basis {
        match (&self.origin, &self.file_list) {
            (Origin::Wheel(_), _) if self.is_locked() => Basis::LockedWheel,
            (Origin::Wheel(_), _) => Basis::Wheel,
            _ if self.manager.is_some() => Basis::PackageManager,
            (_, FileList::Record) => Basis::Record,
            (_, FileList::NoRecord { .. }) => Basis::Nothing,
        }
    }

    /// For an editable install, where its sources are.
    pub fn editable_sources(&self) -> Option<String> {
        let source = self.direct_url.as_ref().filter(|url| url.is_editable())?;
        Some(source.shown())
    }

    /// What installers generate at this path for one of its entry points.
    pub fn command_at(&self, path: &Path) -> Option<Command<'_>> {
        if !self.site.is_script(path) {
            return None;
        }
        match self.commands.for_file(&files::name_of(path))? {
            Command::Launcher if !self.site.may_be_windows() => None,
            command => Some(command),
        }
    }

    /// Whether installers make this file, which a wheel so does not have.
    pub fn is_generated(&self, path: &Path) -> bool {
        let is_own_metadata = path.parent() == Some(&self.path);
        (is_own_metadata && names::is_written_by_installer(&files::name_of(path)))
            || self.command_at(path).is_some()
    }

    /// The content of a file in its metadata folder. If that is there and cannot be read, the
    /// report is incomplete.
    pub fn read_own(&mut self, file: &str, limit: Limit, reader: &Reader<'_>) -> Option<Vec<u8>> {
        let folder = self.linked_metadata.as_ref().unwrap_or(&self.path);
        let content = read_document(&folder.join(file), limit, reader);
        self.tally.ok_or_fail(content).flatten()
    }

    /// Makes the report incomplete if a parser left some of such a file unread.
    pub fn check_parsed_whole(&mut self, file: &str, defects: &[Defect]) {
        if let Some(defect) = passed_limit(defects) {
            let label = format!("{}/{file}", self.folder);
            self.tally
                .add(Finding::from_defect(Rule::LimitExceeded, &label, defect));
        }
    }

    /// `of_files` is what the comparison of its files has found.
    pub fn into_report(mut self, of_files: Tally, policy: &Policy) -> Report {
        let basis = self.basis();
        self.tally.append(of_files);
        let news = not_yet_said(self.wheel_findings, &self.tally);
        self.tally.findings.extend(news);

        let target = self.site.shown.join(&self.folder);
        let mut report = self
            .tally
            .into_report(&target, TargetKind::Distribution, policy);
        report.basis = Some(basis);
        report.name = self.name;
        report.version = self.version;
        report.metadata = self.metadata;
        report
    }
}

fn read_document(path: &Path, limit: Limit, reader: &Reader<'_>) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = reader.read_if_present(path, limit)? else {
        return Ok(None);
    };
    let line_count = lines::count_breaks(&bytes) as u64;
    match reader.limits().check(Limit::Lines, line_count) {
        Ok(()) => Ok(Some(bytes)),
        Err(excess) => Err(Error::excess(path, excess)),
    }
}

//! Verifying that a wheel is what its RECORD, METADATA and WHEEL say it is.
//!
//! [`verify()`] checks one path with the default settings. For anything else, make a [`Verifier`]
//! and reuse it:
//!
//! | To | Call |
//! |---|---|
//! | verify a file, a folder, a reader or bytes | [`Verifier::verify`], with a [`Wheel`] |
//! | verify many [`Target`]s in parallel | [`Verifier::verify_all`] |
//! | extract the files while they are verified | [`Verifier::verify_with`], with a [`Visitor`] |
//! | check a METADATA file without its wheel | [`Verifier::verify_metadata`] |
//! | read the metadata without verifying it | [`Verifier::inspect`] |
//!
//! A faulty wheel is not an `Err`: it gets a [`Report`] with findings, so always ask whether the
//! report has [`passed`](Report::passed).
//!
//! ```
//! let summary = truewheel::Verifier::new().verify_all(["fixtures/good", "fixtures/later", "fixtures/tampered"], |report| {
//!     for finding in report.findings() {
//!         println!("{:?}: {finding}", report.target());
//!     }
//!     Ok::<(), std::io::Error>(())
//! })?;
//! assert_eq!(summary.outcome(), truewheel::Outcome::Failed);
//! # Ok::<(), std::io::Error>(())
//! ```

mod inspect;
mod release;
mod sweep;
mod verifier;
mod visitor;

pub use crate::engine::{Phase, Progress};
pub use crate::source::Target;
pub use inspect::{Inspection, ListedFile};
pub use verifier::Verifier;
pub use visitor::Visitor;

#[cfg(feature = "code")]
pub(crate) use release::{COMPARED_FIELDS, difference};

use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::examine::{
    self, Distribution, Examination, ExaminedWheel, Visit, check_metadata, name_and_version,
};
use crate::format::Metadata;
use crate::format::layout::NameAndVersion;
use crate::limits::Limit;
use crate::lock;
use crate::report::{Finding, Findings, Report, Rule, TargetKind};
use crate::source::{ListFailure, Wheel, files};
use std::path::{Path, PathBuf};

/// Verifies a wheel file or an unpacked wheel with the default settings.
///
/// A faulty wheel is a [`Report`] that has not passed. `Err` means that it could not be read.
pub fn verify(path: impl AsRef<Path>) -> Result<Report> {
    Verifier::new().verify(&Wheel::open(path)?)
}

/// A report, with the examined wheel if there is one, for commands that go on to use its content.
pub(crate) enum Verdict<'a> {
    Examined(Box<VerifiedWheel<'a>>),
    /// The members could not be listed. The reason is also in the report.
    Refused {
        report: Box<Report>,
        reason: Finding,
    },
}

/// A wheel that went through the whole pass, whether it passed or not.
pub(crate) struct VerifiedWheel<'a> {
    /// The report also holds the parsed METADATA, WHEEL and entry points.
    pub report: Report,
    pub wheel: ExaminedWheel<'a>,
}

impl<'a> Verdict<'a> {
    pub fn report(&self) -> &Report {
        match self {
            Self::Examined(verified) => &verified.report,
            Self::Refused { report, .. } => report,
        }
    }

    pub fn into_report(self) -> Report {
        match self {
            Self::Examined(verified) => verified.report,
            Self::Refused { report, .. } => *report,
        }
    }

    /// The verified wheel, for callers that need its content. A wheel that is no archive, or is
    /// past a limit, becomes an error.
    pub fn into_complete(self) -> Result<VerifiedWheel<'a>> {
        match self {
            Self::Refused { report, reason } => Err(reason.to_error(report.target())),
            Self::Examined(verified) => match verified.report.unchecked() {
                Some(finding) => Err(finding.to_error(verified.report.target())),
                None => Ok(*verified),
            },
        }
    }
}

impl Verifier {
    /// Verifies one wheel. If the wheel was opened by its path, a `.metadata` file beside it is
    /// compared with its METADATA too.
    ///
    /// A faulty wheel is a [`Report`] that has not passed. `Err` means that it could not be read.
    pub fn verify(&self, wheel: &Wheel) -> Result<Report> {
        self.verdict(wheel).map(Verdict::into_report)
    }

    /// Checks a METADATA file by itself, as an index serves it beside a wheel (PEP 658). `name` is
    /// the report's target.
    ///
    /// Every rule for METADATA is checked, except those that compare it with the rest of a wheel.
    /// The lock is not used. `Err` means that the run was cancelled or out of time.
    ///
    /// ```
    /// use truewheel::{Rule, Verifier};
    ///
    /// let metadata = b"Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nRequires-Dist: idna>=2.*\n";
    /// let report = Verifier::new().verify_metadata("demo-1.0-py3-none-any.whl.metadata", metadata)?;
    /// assert_eq!(report.findings()[0].rule(), Rule::RequirementInvalid);
    /// assert_eq!(report.findings()[0].line(), Some(4));
    /// # Ok::<(), truewheel::Error>(())
    /// ```
    pub fn verify_metadata(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<Report> {
        let target = name.as_ref();
        let limits = &self.engine.limits;
        let interruption = &self.engine.interruption;
        interruption.check(target)?;

        let mut report = Report::new(target, TargetKind::Metadata);
        let mut findings = Findings::new(limits);
        if let Err(excess) = limits.check(Limit::MetadataSize, bytes.len() as u64) {
            findings.push(Finding::excess_at("METADATA", excess));
        } else {
            let metadata = Metadata::parse_with(bytes, limits);
            check_metadata(
                &metadata,
                Distribution::Unknown,
                interruption,
                target,
                &mut findings,
            )?;
            (report.name, report.version) = name_and_version(Some(&metadata), None);
            report.metadata = Some(metadata);
        }
        report.add(findings.into_vec(), &self.policy);
        Ok(report)
    }

    /// Examines the wheel, compares it with its sidecar and the lock, and applies this verifier's
    /// levels. Every command that says whether a wheel is verified gets the answer from here.
    pub(crate) fn verdict<'a>(&'a self, wheel: &'a Wheel) -> Result<Verdict<'a>> {
        self.verdict_with(wheel, None)
    }

    pub(crate) fn verdict_with<'a>(
        &'a self,
        wheel: &'a Wheel,
        visit: Option<Visit<'_>>,
    ) -> Result<Verdict<'a>> {
        let engine = &self.engine;

        let mut findings = Findings::new(&engine.limits);
        let mut examine = || examine::examine(wheel, engine, visit, &mut findings);
        let (examination, lock_finding) = match &self.lock {
            Some(lock) if !wheel.is_excerpt() => engine
                .threads
                .join(examine, || lock::check_wheel(lock, wheel, engine)),
            // An excerpt has no digest to compare with a lock.
            _ => (examine(), Ok(None)),
        };
        findings.extend(lock_finding?);

        match examination {
            Ok(examination) => {
                findings.extend(check_sidecar(&examination.wheel)?);
                let mut verified = into_verified(examination);
                verified.report.add(findings.into_vec(), &self.policy);
                Ok(Verdict::Examined(Box::new(verified)))
            }
            Err(ListFailure::Refused(reason)) => {
                findings.push(reason.clone());
                let mut report = Box::new(report_by_name(wheel));
                report.add(findings.into_vec(), &self.policy);
                Ok(Verdict::Refused { report, reason })
            }
            Err(ListFailure::Unreadable(error)) => Err(error),
        }
    }
}

/// Starts the report of an examined wheel. The caller adds the findings.
fn into_verified(examination: Examination<'_>) -> VerifiedWheel<'_> {
    let Examination {
        wheel,
        file_name,
        parsed,
    } = examination;
    let stem = match &file_name {
        Some(file_name) => Some(NameAndVersion::from(file_name)),
        None => wheel.layout.dist_info.as_deref().map(NameAndVersion::parse),
    };

    let mut report = Report::new(wheel.contents.path(), wheel.contents.wheel.kind());
    (report.name, report.version) = name_and_version(parsed.metadata.as_ref(), stem);
    report.file_name = file_name;
    report.metadata = parsed.metadata;
    report.wheel_file = parsed.wheel_file;
    report.entry_points = parsed.entry_points;
    for file in wheel.files().filter(|file| file.sha256.is_some()) {
        report.files += 1;
        report.bytes += file.member.size;
    }
    VerifiedWheel { report, wheel }
}

/// The report of a wheel of which only the file name is known.
fn report_by_name(wheel: &Wheel) -> Report {
    let mut report = Report::new(wheel.path(), wheel.kind());
    report.file_name = wheel.file_name().and_then(|name| name.parse().ok());
    (report.name, report.version) =
        name_and_version(None, report.file_name.as_ref().map(NameAndVersion::from));
    report
}

/// Compares METADATA with the sidecar, if there is one: the copy that an index serves beside the
/// wheel (PEP 658).
fn check_sidecar(examined: &ExaminedWheel<'_>) -> Result<Option<Finding>> {
    let contents = &examined.contents;
    if !contents.wheel.is_at_its_path() {
        return Ok(None);
    }
    let metadata = examined.layout.metadata.map(|index| examined.file(index));
    let Some(own_hash) = metadata.and_then(|file| file.hash()) else {
        return Ok(None);
    };
    let mut path = contents.path().as_os_str().to_owned();
    path.push(".metadata");
    let path = PathBuf::from(path);
    let limits = &contents.engine.limits;
    let Some(sidecar) = files::if_present(files::read(&path, Limit::MetadataSize, limits))? else {
        return Ok(None);
    };
    let sidecar_hash = Hash::of_bytes(Algorithm::Sha256, &sidecar);
    if sidecar_hash == own_hash {
        return Ok(None);
    }
    let message = format!(
        "{} differs from the wheel's METADATA",
        files::name_of(&path)
    );
    let finding = Finding::new(Rule::SidecarMismatch, message)
        .with_path(&examined.layout.path("METADATA"))
        .with_values(own_hash, sidecar_hash);
    Ok(Some(finding))
}

//! The one function that gives a wheel's verdict. Every command that calls a wheel verified, or
//! not, has it from here.

use super::sidecar;
use super::verifier::Verifier;
use crate::error::Result;
use crate::examine::{self, Examination, ExaminedWheel, Identity, Visit};
use crate::format::WheelName;
use crate::format::layout::Stem;
use crate::lock;
use crate::report::{Finding, Findings, Report};
use crate::source::{ListFailure, Wheel};
use std::path::Path;

/// Verifies a wheel file or an unpacked wheel with the default settings.
///
/// A faulty wheel is a [`Report`] that has not passed. `Err` means that it could not be read.
pub fn verify(path: impl AsRef<Path>) -> Result<Report> {
    Verifier::new().verify(&Wheel::open(path)?)
}

pub(crate) enum Verdict<'a> {
    Examined(Box<VerifiedWheel<'a>>),
    /// It could not be listed, for a reason that is also in the report.
    Refused {
        report: Box<Report>,
        reason: Finding,
    },
}

/// A wheel that went through the whole pass, whether it passed or not.
pub(crate) struct VerifiedWheel<'a> {
    /// It has the parsed METADATA, WHEEL and entry points.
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

    /// For work on the content, to which a wheel that is no archive or passes a limit is an error.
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
    /// Verifies one wheel. For one that was opened by its path, a `.metadata` file beside it is
    /// compared too.
    ///
    /// A faulty wheel is a [`Report`] that has not passed. `Err` means that it could not be read.
    pub fn verify(&self, wheel: &Wheel) -> Result<Report> {
        self.verdict(wheel).map(Verdict::into_report)
    }

    /// The pass, the sidecar and the lock, under this verifier's rules.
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
            Some(lock) => engine
                .threads
                .join(examine, || lock::check_wheel(lock, wheel, engine)),
            None => (examine(), Ok(None)),
        };
        findings.extend(lock_finding?);

        match examination {
            Ok(examination) => {
                findings.extend(sidecar::check(&examination.wheel)?);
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

/// Its report has no findings yet.
fn into_verified(examination: Examination<'_>) -> VerifiedWheel<'_> {
    let Examination {
        wheel,
        file_name,
        metadata,
        wheel_file,
        entry_points,
    } = examination;
    let stem = match &file_name {
        Some(file_name) => Some(Stem::from(file_name)),
        None => wheel.layout.dist_info.as_deref().map(Stem::parse),
    };
    let identity = Identity::of(metadata.as_ref(), stem);

    let mut report = Report::new(wheel.contents.path(), wheel.contents.wheel.kind());
    report.name = identity.name;
    report.version = identity.version;
    report.file_name = file_name;
    report.metadata = metadata;
    report.wheel_file = wheel_file;
    report.entry_points = entry_points;
    for file in wheel.files().filter(|file| file.sha256.is_some()) {
        report.files += 1;
        report.bytes += file.member.size;
    }
    VerifiedWheel { report, wheel }
}

/// The report of a wheel of which only the file name is known.
fn report_by_name(wheel: &Wheel) -> Report {
    let mut report = Report::new(wheel.path(), wheel.kind());
    if let Some(Ok(file_name)) = wheel.file_name().map(|name| name.parse::<WheelName>()) {
        report.name = Some(file_name.name().clone());
        report.version = Some(file_name.version().clone());
        report.file_name = Some(file_name);
    }
    report
}

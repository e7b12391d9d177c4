//! Verifying an original wheel, and listing the files that installing it creates.

use crate::audit::distribution::WheelMember;
use crate::digest::{Algorithm, Hash};
use crate::error::{Error, ErrorKind, Result};
use crate::examine::{ExaminedFile, ExaminedWheel, RecordStatus};
use crate::format::layout::{self, Scheme};
use crate::installed::names;
use crate::installed::scripts::{self, Commands};
use crate::limits::Limit;
use crate::report::{Finding, Report};
use crate::source::{ReadBuffers, Target, files};
use crate::verify::{Verdict, VerifiedWheel, Verifier};
use std::sync::Arc;

pub(super) struct OriginalWheel {
    /// All that `verify` finds in the wheel. Each finding names the wheel.
    pub findings: Vec<Finding>,
    /// `Err` if part of the wheel could not be read, since comparing with a partial wheel would
    /// give false passes and false findings.
    pub contents: Result<InstalledContents>,
}

/// What installing a wheel puts into an environment.
pub(super) struct InstalledContents {
    /// The members that installers copy unchanged, except perhaps for the shebang.
    pub members: Vec<Arc<WheelMember>>,
    /// The commands that installers generate from the entry points.
    pub commands: Arc<Commands>,
}

impl OriginalWheel {
    pub fn verify(target: &Target, verifier: &Verifier) -> Self {
        Self::try_verify(target, verifier).unwrap_or_else(|error| Self {
            findings: Vec::new(),
            contents: Err(error),
        })
    }

    fn try_verify(target: &Target, verifier: &Verifier) -> Result<Self> {
        let wheel = target.open()?;
        let verdict = verifier.verdict(&wheel)?;
        let file_name: Arc<str> = files::name_of(target.shown()).into();
        let findings = verdict.report().findings().iter();
        Ok(Self {
            findings: findings
                .map(|finding| finding.clone().in_wheel(&file_name))
                .collect(),
            contents: match &verdict {
                Verdict::Examined(verified) if verified.report.unchecked().is_none() => {
                    installed_contents(verified)
                }
                _ => Err(unusable(verdict.report())),
            },
        })
    }
}

/// The error for a wheel that was not read completely. The wheel's findings give the reason.
fn unusable(report: &Report) -> Error {
    let cause = "not all of this wheel could be read, so nothing is compared with it";
    match report.unchecked().and_then(Finding::limit) {
        Some(limit) => Error::past_limit(report.target(), limit, cause),
        None => Error::new(ErrorKind::NotAWheel, report.target(), cause),
    }
}

fn installed_contents(verified: &VerifiedWheel<'_>) -> Result<InstalledContents> {
    let wheel = &verified.wheel;
    let entry_points = verified.report.entry_points();
    let commands = entry_points.map(Commands::of).unwrap_or_default();
    let mut buffers = ReadBuffers::default();
    let mut members = Vec::new();
    for file in wheel.files() {
        wheel.contents.check_interruption()?;
        let name = layout::tidy(&file.member.name);
        // A member with an unsafe path or an unknown scheme is not installed. `verify` reports it.
        if layout::unsafe_because(&file.member.name).is_some() {
            continue;
        }
        let Some((scheme, inside)) = layout::destination(&name) else {
            continue;
        };
        let is_script = scheme == Scheme::Scripts;
        if is_installer_file(wheel, &name) || (is_script && commands.for_file(inside).is_some()) {
            continue;
        }

        let Some(hash) = file.hash() else {
            return Err(unusable(&verified.report));
        };
        let mut script_body = None;
        if is_script {
            script_body = hash_script_body(wheel, file, &mut buffers)?.map(Box::new);
        }
        members.push(Arc::new(WheelMember {
            name: name.into_owned(),
            index: file.index,
            size: file.member.size,
            hash,
            is_shipped_broken: file.record_status == RecordStatus::Differs,
            script_body,
        }));
    }
    Ok(InstalledContents {
        members,
        commands: Arc::new(commands),
    })
}

fn is_installer_file(wheel: &ExaminedWheel<'_>, name: &str) -> bool {
    let (top, inside) = layout::split_top(name);
    wheel.layout.dist_info.as_deref() == Some(top) && names::is_written_by_installer(inside)
}

/// Hashes what follows a script's `#!python` line. Returns `None` if there is no such line.
fn hash_script_body(
    wheel: &ExaminedWheel<'_>,
    file: ExaminedFile<'_>,
    buffers: &mut ReadBuffers,
) -> Result<Option<Hash>> {
    let largest = wheel.contents.engine.limits.get(Limit::MetadataSize);
    if file.member.size > largest
        || wheel.head(file, scripts::PLACEHOLDER.len(), buffers)? != scripts::PLACEHOLDER
    {
        return Ok(None);
    }
    let script = wheel.read(file, buffers)?;
    let body = scripts::shipped_body(&script);
    Ok(Some(Hash::of_bytes(Algorithm::Sha256, body)))
}

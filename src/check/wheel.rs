//! Checks one wheel: verifies it, and then applies each group of rules.

use super::binaries::{self, Sniffer};
use super::environment::Installed;
use super::sdist::SdistContent;
use super::sources::{self, SourceFolders, SourceTree};
use super::subject::Subject;
use super::{code, layout, upload};
use crate::error::Result;
use crate::examine::Visit;
use crate::report::{Findings, Report};
use crate::source::Wheel;
use crate::verify::{Verdict, Verifier};

/// The sdist and the source directory that a wheel is compared with.
pub(super) struct BuiltFrom<'a> {
    pub sdist: Option<&'a SdistContent>,
    pub tree: Option<&'a SourceTree>,
}

pub(super) fn check<'a>(
    wheel: &Wheel,
    verifier: &Verifier,
    installed: Option<&Installed>,
    sources_of: impl Fn(&Report) -> BuiltFrom<'a>,
) -> Result<Report> {
    let sniffer = Sniffer::new(wheel);
    let visit = Visit {
        visitor: &sniffer,
        gate: None,
    };
    let verified = match verifier.verdict_with(wheel, Some(visit))? {
        Verdict::Examined(verified) if verified.wheel.layout.dist_info.is_some() => verified,
        no_wheel => return Ok(no_wheel.into_report()),
    };

    let subject = Subject::of(&verified);
    let mut findings = Findings::after(subject.report.findings(), subject.limits());
    let mut folders = SourceFolders::default();
    upload::check_wheel(&subject, &mut findings);
    if let Some(empty) = layout::emptiness(&subject) {
        findings.push(empty);
    } else {
        let mut of_code = Findings::after(subject.report.findings(), subject.limits());
        let (code_checked, layout_checked) = verifier.engine.threads.join(
            || code::check(&subject, installed, &mut of_code),
            || layout::check(&subject, &mut findings),
        );
        layout_checked?;
        code_checked?;
        findings.append(of_code);
        binaries::check(&subject, sniffer, &mut findings)?;
        let BuiltFrom { sdist, tree } = sources_of(subject.report);
        if let Some(sdist) = sdist {
            findings.extend(sdist.mismatches(&subject));
        }
        let trees = sdist.map(|sdist| &sdist.tree).into_iter().chain(tree);
        folders = sources::compare(&subject, trees, &mut findings)?;
    }

    let mut report = verified.report;
    report.add(findings.into_vec(), &verifier.policy);
    for finding in report.findings_mut() {
        finding.set_source(finding.path().and_then(|path| folders.source_of(path)));
    }
    Ok(report)
}

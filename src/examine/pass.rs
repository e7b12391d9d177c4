//! One pass over a wheel, on which verify, diff, repair and audit all build.

use super::claim::Standing;
use super::documents::{self, Documents, Layout};
use super::record::Claims;
use super::{identity, metadata, paths, wheel_file};
use crate::digest::Sha256;
use crate::error::Result;
use crate::format::layout::Stem;
use crate::format::{PackageName, Version, WheelName};
use crate::report::{Finding, Report, Rule};
use crate::source::archive::{self, zip_crate};
use crate::source::{Contents, Engine, Member, Wheel, scan};

pub(crate) struct Examined<'a> {
    pub contents: Contents<'a>,
    pub file_name: Option<WheelName>,
    pub layout: Layout,
    /// Without RECORD, of which only the standings are kept.
    pub documents: Documents,
    /// For each member. `None` if it could not be read.
    pub digests: Vec<Option<Sha256>>,
    /// For each member.
    pub standings: Vec<Standing>,
    /// At their rules' own levels.
    pub findings: Vec<Finding>,
}

/// Reads, hashes and checks a whole wheel. The inner error has the findings of one that cannot be listed, the
/// reason last.
pub(crate) fn examine<'a>(
    wheel: &'a Wheel,
    engine: &'a Engine,
) -> Result<Result<Examined<'a>, Vec<Finding>>> {
    let mut findings = Vec::new();
    let file_name = wheel
        .file_name()
        .and_then(|name| identity::check_file_name(&name, &mut findings));
    let contents = match Contents::list(wheel, engine, &mut findings)? {
        Ok(contents) => contents,
        Err(fatal) => return Ok(Err(findings.into_iter().chain([fatal]).collect())),
    };
    let (members, layout) = (
        &contents.members,
        Layout::of(&contents.members, file_name.as_ref()),
    );

    // Everything that needs no digest is done while the members are hashed.
    let check = || {
        let (mut documents, scanned) = Documents::read(&contents, &layout)?;
        let index = paths::check(members, &layout, &mut findings);
        identity::check(
            members,
            file_name.as_ref(),
            &layout,
            documents.metadata.as_ref(),
            &mut findings,
        );
        let claims = documents
            .record
            .take()
            .map(|record| Claims::of(&record, &index, &layout, &mut findings));
        if let Some(file) = &documents.wheel_file {
            wheel_file::check(
                file,
                &layout.path("WHEEL"),
                file_name.as_ref(),
                &mut findings,
            );
        }
        if let Some(file) = &documents.metadata {
            metadata::check(file, &layout, &index, &engine.limits, &mut findings);
        }
        let defects = documents
            .entry_points
            .iter()
            .flat_map(|file| file.defects());
        findings.extend(defects.map(|defect| {
            Finding::from_defect(
                Rule::EntryPointInvalid,
                &layout.path("entry_points.txt"),
                defect,
            )
        }));
        let hooks = documents.hooks.iter();
        findings.extend(hooks.map(|(member, words)| {
            Finding::about(Rule::StartupHook, &members[*member].name, words)
        }));
        Result::<_>::Ok((
            documents,
            scanned,
            index,
            claims,
            zip_crate::confirm(&contents),
        ))
    };
    let (scanned, checked) = engine.threads.join(
        || scan::scan(&contents, |member| !layout.is_document(member)),
        check,
    );
    let (documents, scanned_documents, index, claims, disagreement) = checked?;

    let (mut digests, mut faulty) = (vec![None; members.len()], Vec::new());
    for result in scanned?.into_iter().chain(scanned_documents) {
        digests[result.member] = result.sha256;
        faulty.extend(
            result
                .findings
                .into_iter()
                .map(|finding| (result.member, finding)),
        );
    }
    faulty.sort_by_key(|(member, _)| *member);
    findings.extend(faulty.into_iter().map(|(_, finding)| finding));
    archive::drop_repeats(&mut findings);
    findings.extend(disagreement.filter(|_| !findings.iter().any(explains_disagreement)));

    let standings = match claims {
        Some(claims) => claims.compare(&contents, &index, &digests, &mut findings)?,
        None => vec![Standing::Unlisted; members.len()],
    };
    drop(index);
    Ok(Ok(Examined {
        contents,
        file_name,
        layout,
        documents,
        digests,
        standings,
        findings,
    }))
}

/// Like [`examine`], where a wheel that cannot be listed, or not within the limits, is an error.
pub(crate) fn examine_whole<'a>(wheel: &'a Wheel, engine: &'a Engine) -> Result<Examined<'a>> {
    let stopper = |findings: &[Finding]| {
        let stops = |finding: &&Finding| {
            matches!(finding.rule(), Rule::ArchiveInvalid | Rule::LimitExceeded)
        };
        findings
            .iter()
            .find(stops)
            .map(|finding| documents::unusable(wheel.path(), finding))
    };
    match examine(wheel, engine)? {
        Ok(examined) => stopper(&examined.findings).map_or(Ok(examined), Err),
        Err(findings) => Err(documents::unusable(
            wheel.path(),
            &findings[findings.len() - 1],
        )),
    }
}

fn explains_disagreement(finding: &Finding) -> bool {
    use Rule::{
        ArchiveExtraData, ArchiveInconsistent, MemberDuplicate, MemberUnsupported, PathUnsafe,
    };
    matches!(
        finding.rule(),
        ArchiveExtraData | ArchiveInconsistent | MemberDuplicate | MemberUnsupported | PathUnsafe
    )
}

/// The report of a wheel of which only the file name is known.
pub(crate) fn report_by_name(wheel: &Wheel) -> Report {
    let mut report = Report::new(wheel.path());
    let file_name = wheel
        .file_name()
        .and_then(|name| name.parse::<WheelName>().ok());
    (report.name, report.version) = documents::identify(None, file_name.as_ref().map(Stem::from));
    report.file_name = file_name;
    report
}

impl Examined<'_> {
    pub fn identify(&self) -> (Option<PackageName>, Option<Version>) {
        let fallback = self
            .file_name
            .as_ref()
            .map(Stem::from)
            .or_else(|| self.layout.dist_info.as_deref().map(Stem::parse));
        documents::identify(self.documents.metadata.as_ref(), fallback)
    }

    /// The members that are not folders, with their indexes.
    pub fn files(&self) -> impl Iterator<Item = (usize, &Member)> {
        self.contents
            .members
            .iter()
            .enumerate()
            .filter(|(_, member)| !member.is_folder())
    }

    /// A report, and the findings that a policy has yet to add to it.
    pub fn into_report(self) -> (Report, Vec<Finding>) {
        let mut report = Report::new(self.contents.wheel.path());
        (report.name, report.version) = self.identify();
        for (_, member) in self
            .files()
            .filter(|(index, _)| self.digests[*index].is_some())
        {
            (report.files, report.bytes) = (report.files + 1, report.bytes + member.size);
        }
        (report.file_name, report.metadata) = (self.file_name, self.documents.metadata);
        (report.wheel_file, report.entry_points) =
            (self.documents.wheel_file, self.documents.entry_points);
        (report, self.findings)
    }
}

//! The one pass over a wheel: it lists the members, hashes them on all threads, and meanwhile does
//! every check that needs no digest. Every command works from its result, an [`ExaminedWheel`].

mod examined;
mod identity;
mod installers;
mod layout;
mod metadata;
mod names;
mod parsed_files;
mod paths;
mod record_digests;
mod record_rows;
mod startup_hooks;
mod wheel_file;

pub(crate) use examined::{ExaminedFile, ExaminedWheel, RecordStatus};
pub(crate) use identity::name_and_version;
pub(crate) use layout::Layout;
pub(crate) use metadata::{Distribution, check_metadata};
pub(crate) use parsed_files::{ParsedFiles, limit_defect};
pub(crate) use record_digests::{RecordRow, row_finding};
pub(crate) use record_rows::normalize_record_path;
pub(crate) use startup_hooks::{describe_added_archive, describe_added_module, describe_hook};

use crate::engine::Engine;
use crate::error::Result;
use crate::format::WheelName;
use crate::report::{Finding, Findings, Policy, Rule};
use crate::source::archive::{self, UvRefusals};
use crate::source::scan::{self, MemberVisitor, NoVisitor, ScannedMember};
use crate::source::{Contents, ListFailure, Wheel};
use examined::MemberResult;
use metadata::WheelFiles;
use names::NameIndex;

/// The result of the pass, apart from findings.
pub(crate) struct Examination<'a> {
    pub wheel: ExaminedWheel<'a>,
    pub file_name: Option<WheelName>,
    pub parsed: ParsedFiles,
}

/// A visitor that gets the bytes of every member during the pass.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub visitor: &'a dyn MemberVisitor,
    /// If set, the visitor is skipped when a finding about the archive or its paths fails this
    /// policy. If `None`, it also gets the members of a faulty archive.
    pub gate: Option<&'a Policy>,
}

/// Reads, hashes and checks a whole wheel. Findings keep their rules' default levels.
pub(crate) fn examine<'a>(
    wheel: &'a Wheel,
    engine: &'a Engine,
    visit: Option<Visit<'_>>,
    findings: &mut Findings,
) -> Result<Examination<'a>, ListFailure> {
    let file_name = wheel
        .file_name()
        .and_then(|name| identity::check_file_name(&name, findings));
    let contents = Contents::list(wheel, engine, findings)?;
    let layout = Layout::of(&contents.members, file_name.as_ref(), &engine.limits)?;

    let pass = Pass {
        contents: &contents,
        layout: &layout,
        file_name: file_name.as_ref(),
    };
    let (mut parsed, results) = pass.run(visit, findings)?;
    let mut wheel = ExaminedWheel {
        contents,
        layout,
        hooks: std::mem::take(&mut parsed.hooks),
        results,
    };
    let added_hooks = parsed.search_path.hooks(&wheel, findings)?;
    wheel.hooks.extend(added_hooks);
    for hook in &wheel.hooks {
        let name = &wheel.file(hook.member).member.name;
        findings.push(Finding::about(Rule::StartupHook, name, &hook.description));
    }
    Ok(Examination {
        wheel,
        file_name,
        parsed,
    })
}

struct Pass<'a> {
    contents: &'a Contents<'a>,
    layout: &'a Layout,
    file_name: Option<&'a WheelName>,
}

/// What later checks need from the checks of the central directory and the paths.
struct Structure<'a> {
    names: NameIndex<'a>,
    /// How the zip crate's listing differs. This is reported only if no other finding explains it.
    disagreement: Option<Finding>,
}

impl<'a> Pass<'a> {
    fn run(
        &self,
        visit: Option<Visit<'_>>,
        findings: &mut Findings,
    ) -> Result<(ParsedFiles, Vec<MemberResult>)> {
        // Hashing starts at once, unless a visitor must wait for the structure to be checked.
        let mut early_structure = None;
        let mut visitor: &dyn MemberVisitor = &NoVisitor;
        if let Some(visit) = visit {
            visitor = visit.visitor;
            if let Some(policy) = visit.gate {
                let (structure, is_safe) = self.check_before_visit(policy, findings)?;
                early_structure = Some(structure);
                if !is_safe {
                    visitor = &NoVisitor;
                }
            }
        }

        let contents = self.contents;
        let layout = self.layout;
        let hash_members = || scan::scan(contents, |index| !layout.is_parsed(index), visitor);
        let check_without_digests = || -> Result<_> {
            let structure = match early_structure {
                Some(structure) => structure,
                None => self.check_structure(findings)?,
            };
            let names = &structure.names;
            let mut parsed = ParsedFiles::read(contents, layout, visitor)?;
            self.check_metadata_files(&parsed, names, findings)?;
            // RECORD can be large, and only its rows are needed from here on.
            let rows = match parsed.record.take() {
                Some(record) => record_rows::check(&record, contents, names, layout, findings)?,
                None => Vec::new(),
            };
            Ok((structure, parsed, rows))
        };
        let threads = &contents.engine.threads;
        let (scanned, checked) = threads.join(hash_members, check_without_digests);
        let (structure, mut parsed, rows) = checked?;
        let mut results = self.collect_results(scanned?.chain(parsed.scanned.drain(..)), findings);

        let is_explained = findings
            .iter()
            .any(|finding| finding.rule().definition().zip_readers_disagree);
        if !is_explained {
            findings.extend(structure.disagreement);
        }
        record_digests::compare(&rows, contents, &structure.names, &mut results, findings)?;
        Ok((parsed, results))
    }

    fn check_structure(&self, findings: &mut Findings) -> Result<Structure<'a>> {
        let names = NameIndex::new(self.contents)?;
        paths::check(self.contents, &names, self.layout, findings)?;
        Ok(Structure {
            names,
            disagreement: archive::confirm_listing(self.contents)?,
        })
    }

    /// Checks the structure and the local headers, and returns whether nothing fails so far.
    fn check_before_visit(
        &self,
        policy: &Policy,
        findings: &mut Findings,
    ) -> Result<(Structure<'a>, bool)> {
        // The scan reports these faults again, so this list is discarded.
        let mut header_findings = Findings::new(&self.contents.engine.limits);
        let (structure, headers_read) = self.contents.engine.threads.join(
            || self.check_structure(findings),
            || self.contents.check_local_headers(&mut header_findings),
        );
        headers_read?;
        let structure = structure?;
        let mut so_far = findings
            .iter()
            .chain(header_findings.iter())
            .chain(&structure.disagreement);
        let is_safe = !findings.is_full()
            && !header_findings.is_full()
            && !so_far.any(|finding| policy.fails(finding));
        Ok((structure, is_safe))
    }

    fn check_metadata_files(
        &self,
        parsed: &ParsedFiles,
        names: &NameIndex<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let (contents, layout, file_name) = (self.contents, self.layout, self.file_name);
        identity::check_dist_info(&contents.members, layout, findings);
        if let Some(folder) = &layout.dist_info {
            identity::check_agreement(file_name, folder, parsed.metadata.as_ref(), findings);
        }
        if let Some(file) = &parsed.wheel_file {
            wheel_file::check(file, &layout.path("WHEEL"), file_name, findings);
        }
        if let Some(metadata) = &parsed.metadata {
            let wheel = Distribution::Wheel(WheelFiles { layout, names });
            let interruption = &contents.engine.interruption;
            check_metadata(metadata, wheel, interruption, contents.path(), findings)?;
        }
        if let Some(file) = &parsed.entry_points {
            let path = layout.path("entry_points.txt");
            findings.add_defects(Rule::EntryPointInvalid, &path, file.defects());
        }
        installers::check(contents, layout, file_name, parsed, findings)
    }

    /// Puts digests and findings in the order of the members, whichever thread finished first.
    fn collect_results(
        &self,
        scanned: impl Iterator<Item = ScannedMember>,
        findings: &mut Findings,
    ) -> Vec<MemberResult> {
        let mut results = vec![MemberResult::UNREAD; self.contents.members.len()];
        let mut faulty = Vec::new();
        for member in scanned {
            results[member.index].sha256 = member.sha256;
            if !member.findings.is_empty() {
                faulty.push(member);
            }
        }
        faulty.sort_by_key(|member| member.index);
        let mut refusals = UvRefusals::default();
        for finding in faulty.into_iter().flat_map(|member| member.findings) {
            refusals.add_or_report(finding, findings);
        }
        refusals.report(findings);
        results
    }
}

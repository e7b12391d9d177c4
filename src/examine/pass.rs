//! The one pass: it lists a wheel, hashes its members on all threads, and meanwhile does every
//! check that needs no digest.

use super::documents::Documents;
use super::examined::{ExaminedWheel, MemberResult};
use super::layout::Layout;
use super::metadata::{MetadataPlace, check_metadata};
use super::names::NameIndex;
use super::rows::MemberRow;
use super::{digests, identity, installers, paths, rows, wheel_file};
use crate::error::Result;
use crate::format::{EntryPoints, Metadata, WheelFile, WheelName};
use crate::report::{Finding, Findings, Policy, Rule};
use crate::source::scan::{self, MemberVisitor, NoVisitor, ScannedMember};
use crate::source::{Contents, Engine, ListFailure, Wheel, archive};

/// All that the pass gives, apart from findings.
pub(crate) struct Examination<'a> {
    pub wheel: ExaminedWheel<'a>,
    pub file_name: Option<WheelName>,
    pub metadata: Option<Metadata>,
    pub wheel_file: Option<WheelFile>,
    pub entry_points: Option<EntryPoints>,
}

/// A visitor that gets every member, or none if a finding about the archive or its paths fails
/// under the policy.
#[derive(Clone, Copy)]
pub(crate) struct Visit<'a> {
    pub visitor: &'a dyn MemberVisitor,
    /// Without it, the visitor gets the members of a faulty archive too.
    pub gate: Option<&'a Policy>,
}

/// Reads, hashes and checks a whole wheel. It judges nothing: findings have their rules' own levels.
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
    let layout = Layout::of(&contents.members, file_name.as_ref(), &engine.limits)
        .map_err(ListFailure::Refused)?;

    let pass = Pass {
        contents: &contents,
        layout: &layout,
        file_name: file_name.as_ref(),
    };
    let (documents, results) = pass.run(visit, findings)?;
    let mut wheel = ExaminedWheel {
        contents,
        layout,
        hooks: documents.hooks,
        results,
    };
    let added_hooks = documents.search_path.hooks(&wheel, findings)?;
    wheel.hooks.extend(added_hooks);
    for hook in &wheel.hooks {
        let name = &wheel.file(hook.member).member.name;
        findings.push(Finding::about(Rule::StartupHook, name, &hook.description));
    }
    Ok(Examination {
        wheel,
        file_name,
        metadata: documents.metadata,
        wheel_file: documents.wheel_file,
        entry_points: documents.entry_points,
    })
}

struct Pass<'a> {
    contents: &'a Contents<'a>,
    layout: &'a Layout,
    file_name: Option<&'a WheelName>,
}

/// What the checks of the directory and the paths leave for later ones.
struct Structure<'a> {
    names: NameIndex<'a>,
    /// From the zip crate. It counts only if no other finding explains it.
    disagreement: Option<Finding>,
}

/// What is known once the checks that need no digest are done.
struct Checked<'a> {
    structure: Structure<'a>,
    documents: Documents,
    rows: Vec<MemberRow>,
}

impl<'a> Pass<'a> {
    fn run(
        &self,
        visit: Option<Visit<'_>>,
        findings: &mut Findings,
    ) -> Result<(Documents, Vec<MemberResult>)> {
        // Hashing starts at once, unless a visitor must wait for the structure to be checked.
        let mut early_structure = None;
        let mut visitor: &dyn MemberVisitor = &NoVisitor;
        if let Some(visit) = visit {
            visitor = visit.visitor;
            if let Some(policy) = visit.gate {
                let (structure, is_sound) = self.check_before_visit(policy, findings)?;
                early_structure = Some(structure);
                if !is_sound {
                    visitor = &NoVisitor;
                }
            }
        }

        let (scanned, checked) = self.contents.engine.threads.join(
            || {
                scan::scan(
                    self.contents,
                    |index| !self.layout.is_document(index),
                    visitor,
                )
            },
            || self.check_without_digests(early_structure, visitor, findings),
        );
        let Checked {
            structure,
            mut documents,
            rows,
        } = checked?;
        let mut results = self.gather(scanned?.chain(documents.scanned.drain(..)), findings);

        let is_explained = findings
            .iter()
            .any(|finding| finding.rule().definition().divides_zip_readers);
        if !is_explained {
            findings.extend(structure.disagreement);
        }
        digests::compare(
            &rows,
            self.contents,
            &structure.names,
            &mut results,
            findings,
        )?;
        Ok((documents, results))
    }

    fn check_structure(&self, findings: &mut Findings) -> Result<Structure<'a>> {
        let names = NameIndex::new(self.contents)?;
        paths::check(self.contents, &names, self.layout, findings)?;
        Ok(Structure {
            names,
            disagreement: archive::confirm_listing(self.contents)?,
        })
    }

    /// Checks the structure and the local headers, and tells whether nothing so far fails.
    fn check_before_visit(
        &self,
        policy: &Policy,
        findings: &mut Findings,
    ) -> Result<(Structure<'a>, bool)> {
        // The scan finds these again, so they are not kept.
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
        let is_sound = !findings.is_full()
            && !header_findings.is_full()
            && !so_far.any(|finding| policy.fails(finding));
        Ok((structure, is_sound))
    }

    fn check_without_digests(
        &self,
        early_structure: Option<Structure<'a>>,
        visitor: &dyn MemberVisitor,
        findings: &mut Findings,
    ) -> Result<Checked<'a>> {
        let structure = match early_structure {
            Some(structure) => structure,
            None => self.check_structure(findings)?,
        };
        let mut documents = Documents::read(self.contents, self.layout, visitor)?;
        self.check_documents(&documents, &structure.names, findings)?;
        // RECORD can be large, and only its rows are needed from here on.
        let rows = match documents.record.take() {
            Some(record) => rows::check(
                &record,
                self.contents,
                &structure.names,
                self.layout,
                findings,
            )?,
            None => Vec::new(),
        };
        Ok(Checked {
            structure,
            documents,
            rows,
        })
    }

    fn check_documents(
        &self,
        documents: &Documents,
        names: &NameIndex<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let Self {
            contents,
            layout,
            file_name,
        } = *self;
        identity::check_dist_info(&contents.members, layout, findings);
        if let Some(folder) = &layout.dist_info {
            identity::check_agreement(file_name, folder, documents.metadata.as_ref(), findings);
        }
        if let Some(file) = &documents.wheel_file {
            wheel_file::check(file, &layout.path("WHEEL"), file_name, findings);
        }
        if let Some(metadata) = &documents.metadata {
            let place = MetadataPlace::InWheel { layout, names };
            check_metadata(
                metadata,
                place,
                &contents.engine.interruption,
                contents.path(),
                findings,
            )?;
        }
        if let Some(file) = &documents.entry_points {
            let path = layout.path("entry_points.txt");
            let defects = file.defects().iter();
            findings.extend(
                defects.map(|defect| Finding::from_defect(Rule::EntryPointInvalid, &path, defect)),
            );
        }
        self.check_installers(documents, findings)
    }

    fn check_installers(&self, documents: &Documents, findings: &mut Findings) -> Result<()> {
        let layout = self.layout;
        findings.extend(self.file_name.and_then(installers::check_file_name));
        if let Some(file) = &documents.wheel_file {
            findings.extend(installers::check_wheel_file(file, &layout.path("WHEEL")));
        }
        let entry_points = documents.entry_points.as_ref();
        if let Some(file) = entry_points {
            installers::check_commands(file, &layout.path("entry_points.txt"), findings);
        }
        let dist_info = layout.dist_info.as_deref();
        installers::check_members(self.contents, dist_info, entry_points, findings)
    }

    /// Puts digests and findings in the order of the members, which no thread has a say in.
    fn gather(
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
        let faults = faulty.into_iter().flat_map(|member| member.findings);
        // A writer makes all of its local headers alike, so those that uv refuses are one finding.
        let (refused, faults): (Vec<_>, Vec<_>) =
            faults.partition(|finding| finding.rule() == Rule::InstallersDiffer);
        findings.extend(faults);
        let mut refused = refused.into_iter();
        if let Some(first) = refused.next() {
            findings.push(first.likewise(refused.len(), "member"));
        }
        results
    }
}

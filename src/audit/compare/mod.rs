//! Comparing each listed file with RECORD, package lists and its wheel, and choosing the mismatch to report.

mod matches;
mod overwritten;

use crate::audit::bytecode::{BytecodeResults, pyc};
use crate::audit::distribution::{Distribution, ExpectedFile, FileList};
use crate::audit::installed_files::{InstalledFile, InstalledFiles};
use crate::audit::owners::{Owner, Owners};
use crate::audit::report_builder::ReportBuilder;
use crate::audit::startup_hooks;
use crate::error::Result;
use crate::examine::row_finding;
use crate::installed::{Content, FileState, Reader, Site, SystemFile, SystemFiles};
use crate::report::{Finding, Help, Rule};
use crate::text::{counted, shorten_path};
use matches::{ManagerMatch, RecordMatch, ScriptMatch, WheelMatch, has_row_for_old_shebang};
use std::path::Path;

/// Everything that the comparison of any file needs.
#[derive(Clone, Copy)]
pub(super) struct Comparer<'a, 'b> {
    pub owners: &'b Owners<'a>,
    pub files: &'b InstalledFiles<'a>,
    pub bytecode: &'b BytecodeResults<'a>,
    pub reader: &'b Reader<'b>,
}

impl<'a> Comparer<'a, '_> {
    /// Compares every file that a distribution should have.
    pub fn check_distribution(self, distribution: &'a Distribution<'a>) -> Result<ReportBuilder> {
        let mut check = DistributionCheck {
            comparer: self,
            report: ReportBuilder::new(self.reader.limits()),
            repackaged_files: 0,
        };
        let record = distribution.path.join("RECORD");
        for (position, expected) in distribution.files.all().iter().enumerate() {
            self.reader.check()?;
            if expected.path().as_os_str() != record.as_os_str() {
                let owner = Owner {
                    distribution,
                    expected,
                };
                check.file(owner, position);
            }
        }

        let notes = [
            no_record_note(distribution),
            editable_note(distribution),
            stale_record_note(distribution, check.repackaged_files),
        ];
        check.report.findings.extend(notes.into_iter().flatten());
        Ok(check.report)
    }

    /// Compares the files in a site that a package manager lists, and no RECORD does.
    pub fn check_system_only(self, site: &Site, report: &mut ReportBuilder) -> Result<()> {
        for path in self.owners.system_only(site) {
            self.reader.check()?;
            if let Some(listed) = self.owners.system.get(path) {
                self.check_system_file(site, path, listed, report);
            }
        }
        Ok(())
    }

    fn check_system_file(
        self,
        site: &Site,
        path: &Path,
        listed: &SystemFile,
        report: &mut ReportBuilder,
    ) {
        let file = self.files.get(path);
        let is_cached = pyc::is_cached(path);
        let content = match &file.state {
            FileState::Present(content) => content,
            FileState::Unreadable(error) => return report.fail(error),
            // Bytecode may be absent, and a path without a digest may be a folder or a symlink.
            _ if is_cached || listed.hash.is_none() => return,
            _ => {
                let fault = format!("was installed by {}, and is missing", listed.manager);
                let finding = Finding::about(Rule::FileMissing, &site.label(path), fault);
                return report.add(finding.with_help(Help::Reinstall));
            }
        };
        self.note_hook(site, file, report);
        match ManagerMatch::of(site, path, listed, content) {
            ManagerMatch::Same if !self.bytecode.has(path) => report.count_compared(content),
            ManagerMatch::Differs(finding) if !is_cached => {
                report.count_compared(content);
                report.add(finding);
            }
            _ if is_cached => self.bytecode.report(site, path, content, report),
            _ => report.count_unverified(site.label(path)),
        }
    }

    /// Whether a path is the cached bytecode of a source that a distribution or package manager lists.
    fn is_cache_of_listed_source(&self, path: &Path) -> bool {
        let sources = pyc::possible_sources(path);
        sources.iter().any(|source| self.owners.is_listed(source))
    }

    /// Adds the note for a listed file that runs at start-up.
    fn note_hook(&self, site: &Site, file: &InstalledFile<'_>, report: &mut ReportBuilder) {
        let Some(label) = startup_hooks::label_if_hook_name(site, file.path) else {
            return;
        };
        if let Some(description) = report.ok_or_fail(file.hook(&label, self.reader)).flatten() {
            report.add(Finding::about(Rule::StartupHook, &label, description));
        }
    }
}

/// The comparison of one distribution's files.
struct DistributionCheck<'a, 'b> {
    comparer: Comparer<'a, 'b>,
    report: ReportBuilder,
    /// Counts the files whose rows are wrong only because dpkg or conda repackaged them.
    repackaged_files: u64,
}

impl<'a> DistributionCheck<'a, '_> {
    /// `position` is the index of the file among those of its distribution.
    fn file(&mut self, owner: Owner<'a>, position: usize) {
        let file = self.comparer.files.get(owner.expected.path());
        match &file.state {
            FileState::Present(content) => self.present_file(owner, position, file, content),
            FileState::Unreadable(error) => self.report.fail(error),
            state if may_be_missing(owner.expected, state, self.comparer.reader) => {}
            _ if was_never_packaged(owner, self.comparer.owners.system) => {
                self.repackaged_files += 1;
            }
            state => self.report.add(missing_finding(owner, state)),
        }
    }

    fn present_file(
        &mut self,
        owner: Owner<'a>,
        position: usize,
        file: &InstalledFile<'a>,
        content: &Content,
    ) {
        let comparer = self.comparer;
        let reader = comparer.reader;
        let system = comparer.owners.system;
        let site = owner.distribution.site;
        comparer.note_hook(site, file, &mut self.report);

        let by_wheel = WheelMatch::of(owner, file, content, reader);
        let by_script = ScriptMatch::of(owner, file, content, by_wheel, system, reader);
        let by_manager = self.by_manager(owner, content);
        let mut by_record = RecordMatch::of(owner, content);
        if let RecordMatch::Differs(_) = by_record
            && has_row_for_old_shebang(owner, file, by_wheel, reader)
        {
            by_record = RecordMatch::Same;
        }

        let is_as_recorded = matches!(by_record, RecordMatch::Same);
        // If there is an original wheel, RECORD and package managers cannot make a file count as verified.
        let is_verified = match by_wheel {
            WheelMatch::NoWheel => match by_manager {
                ManagerMatch::Same => true,
                ManagerMatch::OwnCommand if matches!(by_script, ScriptMatch::Sound) => true,
                _ => is_as_recorded,
            },
            WheelMatch::Same(_) => true,
            WheelMatch::Generated => matches!(by_script, ScriptMatch::Sound),
            WheelMatch::Differs(_) | WheelMatch::Extra => false,
        };
        // An attacker can add planted bytecode to RECORD, so the comparison with its source takes priority.
        if comparer.bytecode.has(file.path)
            || (!is_verified && comparer.is_cache_of_listed_source(file.path))
        {
            let bytecode = comparer.bytecode;
            return bytecode.report(site, file.path, content, &mut self.report);
        }

        let fault = match (self.listed_mismatch(by_record, by_manager), by_script) {
            (Some(mismatch), _) => Some(by_wheel.explain(mismatch, content)),
            (None, ScriptMatch::Modified(finding)) => Some(finding),
            (None, _) => by_wheel.finding_despite_record(owner, content),
        };
        let Some(mut finding) = fault else {
            if is_verified {
                return self.report.count_compared(content);
            }
            return self.report.count_unverified(owner.label());
        };
        if !is_verified && !is_as_recorded {
            finding = overwritten::finding(owner, file, content, comparer.owners, reader)
                .unwrap_or(finding);
        }
        self.report.count_compared(content);
        self.report.add(finding);
        if let WheelMatch::Differs(_) = by_wheel {
            self.report.differing_files.push(position);
        }
    }

    /// A package manager's list counts only for a distribution which that manager installed.
    fn by_manager(&self, owner: Owner<'_>, content: &Content) -> ManagerMatch {
        let path = owner.expected.path();
        if owner.distribution.manager.is_some()
            && let Some(listed) = self.comparer.owners.system.get(path)
        {
            return ManagerMatch::of(owner.distribution.site, path, listed, content);
        }
        ManagerMatch::Unknown
    }

    /// The finding if a file differs from RECORD or from the package manager's list. A match with that list
    /// overrides a mismatch with RECORD, and the list is the fallback if RECORD has no hash.
    fn listed_mismatch(
        &mut self,
        by_record: RecordMatch,
        by_manager: ManagerMatch,
    ) -> Option<Finding> {
        match (by_record, by_manager) {
            (RecordMatch::Same, _) => None,
            (RecordMatch::Differs(_), ManagerMatch::Same | ManagerMatch::OwnCommand) => {
                self.repackaged_files += 1;
                None
            }
            (RecordMatch::Differs(finding), _) => Some(finding),
            (RecordMatch::Unknown, ManagerMatch::Differs(finding)) => Some(finding),
            (RecordMatch::Unknown, _) => None,
        }
    }
}

/// Whether it is harmless that a listed path is no regular file. Bytecode may be absent, and so may
/// a folder, such as the `__pycache__` that virtualenv lists in advance.
fn may_be_missing(expected: &ExpectedFile, state: &FileState, reader: &Reader<'_>) -> bool {
    let path = expected.path();
    let is_unhashed = expected.rows.iter().all(|row| row.hash.is_none());
    match state {
        FileState::Absent if pyc::is_cached(path) => true,
        _ if expected.member.is_some() => false,
        FileState::Absent => {
            let is_compiled = path.ends_with(pyc::CACHE_FOLDER) || pyc::is_bytecode(path);
            expected.is_folder || (is_unhashed && is_compiled)
        }
        // A real folder is searched for planted files, and a linked one would not be.
        FileState::Folder => (expected.is_folder || is_unhashed) && !reader.is_link(path),
        _ => false,
    }
}

/// Whether a package manager installed the distribution, and left this file out.
fn was_never_packaged(owner: Owner<'_>, system: &SystemFiles) -> bool {
    owner.distribution.manager.is_some()
        && owner.expected.member.is_none()
        && !system.contains(owner.expected.path())
}

fn missing_finding(owner: Owner<'_>, state: &FileState) -> Finding {
    let distribution = owner.distribution;
    let expected = owner.expected;
    let label = owner.label();
    let fault = match state {
        FileState::Absent => "is missing",
        _ => "is no longer a regular file",
    };
    let is_in_wheel = expected.member.is_some();
    let missing = match expected.rows.first() {
        Some(row) => row_finding(Rule::FileMissing, &label, row.line, fault),
        None if is_in_wheel => {
            return Finding::about(Rule::OriginMismatch, &label, fault)
                .with_remark("; it is in the wheel, but not in the installed RECORD");
        }
        None => Finding::about(Rule::FileMissing, &label, fault),
    };
    if distribution.has_wheel() && !is_in_wheel && !distribution.is_generated(expected.path()) {
        return missing
            .with_remark("; it is missing from the wheel too, so the wheel was published with an incorrect RECORD")
            .with_help(Help::ShippedBroken);
    }
    missing.with_help(Help::Reinstall)
}

fn no_record_note(distribution: &Distribution<'_>) -> Option<Finding> {
    if matches!(distribution.file_list, FileList::Record) || distribution.is_incomplete {
        return None;
    }
    if distribution.has_wheel() {
        let what = "has no RECORD, so only its wheel's files are compared";
        return Some(distribution.unverifiable(what));
    }
    let what = if distribution.is_dist_info() {
        "has no RECORD"
    } else {
        "is an egg, which records no hashes"
    };
    let Some(manager) = distribution.manager else {
        return Some(distribution.unverifiable(what));
    };
    let what = format!("{what}; its files are compared with {manager}'s list");
    Some(distribution.unverifiable(what).with_help(Help::Repackaged))
}

fn editable_note(distribution: &Distribution<'_>) -> Option<Finding> {
    let sources = distribution.editable_sources()?;
    let sources = shorten_path(&sources);
    let what = format!("is an editable install: its sources at {sources} are not checked");
    Some(distribution.unverifiable(what))
}

fn stale_record_note(distribution: &Distribution<'_>, file_count: u64) -> Option<Finding> {
    let manager = distribution.manager?;
    if file_count == 0 {
        return None;
    }
    let files = counted(file_count, "file");
    let what = format!(
        "has a RECORD that is out of date for {files}, which {manager} changed when packaging it"
    );
    Some(distribution.unverifiable(what).with_help(Help::Repackaged))
}

//! Weighing what RECORD, the package manager and the wheel say of each file of a distribution.

use super::by_manager::ByManager;
use super::by_record::ByRecord;
use super::by_script::{ByScript, has_row_from_before_its_header};
use super::by_wheel::ByWheel;
use super::evidence::Evidence;
use super::{missing, notes, shared};
use crate::audit::distribution::Distribution;
use crate::audit::installed_files::InstalledFile;
use crate::audit::owners::Owner;
use crate::audit::tally::Tally;
use crate::error::Result;
use crate::installed::{Content, FileState};
use crate::report::Finding;

pub(crate) fn check_distribution<'a>(
    distribution: &'a Distribution<'a>,
    evidence: Evidence<'a, '_>,
) -> Result<Tally> {
    let mut check = Check {
        evidence,
        tally: Tally::new(evidence.reader.limits()),
        repackaged_files: 0,
    };
    let record = distribution.path.join("RECORD");
    for (position, expected) in distribution.files.all().iter().enumerate() {
        evidence.reader.check()?;
        if expected.path().as_os_str() != record.as_os_str() {
            let owner = Owner {
                distribution,
                expected,
            };
            check.file(owner, position);
        }
    }

    let notes = [
        notes::without_record(distribution),
        notes::editable(distribution),
        notes::stale_record(distribution, check.repackaged_files),
    ];
    check.tally.findings.extend(notes.into_iter().flatten());
    Ok(check.tally)
}

struct Check<'a, 'b> {
    evidence: Evidence<'a, 'b>,
    tally: Tally,
    /// Files whose rows are wrong only because dpkg or conda changed them before the install.
    repackaged_files: u64,
}

impl<'a> Check<'a, '_> {
    /// `position` is the file's place among those of its distribution.
    fn file(&mut self, owner: Owner<'a>, position: usize) {
        let file = self.evidence.files.get(owner.expected.path());
        match &file.state {
            FileState::Present(content) => self.present_file(owner, position, file, content),
            FileState::Unreadable(error) => self.tally.fail(error),
            state if missing::is_harmless(owner.expected, state, self.evidence.reader) => {}
            _ if missing::was_never_packaged(owner, self.evidence.owners.system) => {
                self.repackaged_files += 1;
            }
            state => self.tally.add(missing::finding(owner, state)),
        }
    }

    fn present_file(
        &mut self,
        owner: Owner<'a>,
        position: usize,
        file: &InstalledFile<'a>,
        content: &Content,
    ) {
        let evidence = self.evidence;
        let site = owner.distribution.site;
        evidence.note_hook(site, file, &mut self.tally);

        let by_wheel = ByWheel::of(owner, file, content, evidence.reader);
        let by_script = ByScript::of(owner, file, content, by_wheel, evidence);
        let by_manager = self.by_manager(owner, content);
        let mut by_record = ByRecord::of(owner, content);
        if let ByRecord::Differs(_) = by_record
            && has_row_from_before_its_header(owner, file, by_wheel, evidence.reader)
        {
            by_record = ByRecord::Same;
        }

        let is_as_recorded = matches!(by_record, ByRecord::Same);
        // With a wheel to trust, nothing else vouches for a file.
        let is_verified = match by_wheel {
            ByWheel::NoWheel => match by_manager {
                ByManager::Same => true,
                ByManager::OwnCommand if matches!(by_script, ByScript::Sound) => true,
                _ => is_as_recorded,
            },
            ByWheel::Same(_) => true,
            ByWheel::Generated => matches!(by_script, ByScript::Sound),
            ByWheel::Differs(_) | ByWheel::Extra => false,
        };
        // Whoever plants bytecode can give it a row, so a comparison with its source comes first.
        if evidence.bytecode.has(file.path)
            || (!is_verified && evidence.is_cache_of_listed_source(file.path))
        {
            return evidence
                .bytecode
                .report(site, file.path, content, &mut self.tally);
        }

        let fault = match (self.listed_mismatch(by_record, by_manager), by_script) {
            (Some(mismatch), _) => Some(by_wheel.explain(mismatch, content)),
            (None, ByScript::Modified(finding)) => Some(finding),
            (None, _) => by_wheel.hidden_fault(owner, content),
        };
        let Some(mut finding) = fault else {
            if is_verified {
                return self.tally.count_compared(content);
            }
            return self.tally.count_unverified(owner.label());
        };
        if !is_verified && !is_as_recorded {
            finding = shared::overwritten(owner, file, content, evidence).unwrap_or(finding);
        }
        self.tally.count_compared(content);
        self.tally.add(finding);
        if let ByWheel::Differs(_) = by_wheel {
            self.tally.differing_files.push(position);
        }
    }

    /// A list counts only for a distribution that its manager installed.
    fn by_manager(&self, owner: Owner<'_>, content: &Content) -> ByManager {
        let path = owner.expected.path();
        if owner.distribution.manager.is_some()
            && let Some(listed) = self.evidence.owners.system.get(path)
        {
            return ByManager::of(owner.distribution.site, path, listed, content);
        }
        ByManager::Unknown
    }

    /// The finding if a file is not as the lists have it. The package manager's list excuses a
    /// wrong row, and stands in for an absent one.
    fn listed_mismatch(&mut self, by_record: ByRecord, by_manager: ByManager) -> Option<Finding> {
        match (by_record, by_manager) {
            (ByRecord::Same, _) => None,
            (ByRecord::Differs(_), ByManager::Same | ByManager::OwnCommand) => {
                self.repackaged_files += 1;
                None
            }
            (ByRecord::Differs(finding), _) => Some(finding),
            (ByRecord::Unknown, ByManager::Differs(finding)) => Some(finding),
            (ByRecord::Unknown, _) => None,
        }
    }
}

//! What a new RECORD would mend, what it would bless, and what it cannot help.

use super::discrepancy::{Discrepancy, DiscrepancyKind};
use crate::digest::Sha256;
use crate::examine::{ExaminedFile, ExaminedWheel, RecordStatus};
use crate::report::{Finding, Level, Remedy};
use crate::verify::Verdict;
use std::collections::{HashMap, HashSet};

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    /// By path.
    pub changes: Vec<Discrepancy>,
    pub mended: Vec<Finding>,
    pub obstacles: Vec<Finding>,
}

/// What decides the remedy for some findings, beside their rule.
#[derive(Default)]
struct Circumstances<'a> {
    record_path: Option<String>,
    names_of_differing_copies: HashSet<&'a str>,
    /// The files that have a row with the right digest.
    vouched_for: HashSet<&'a str>,
}

impl Plan {
    /// No change in it is accepted yet.
    pub fn of(verdict: &Verdict<'_>) -> Self {
        let mut plan = Self::default();
        let mut circumstances = Circumstances::default();
        if let Verdict::Examined(verified) = verdict {
            let wheel = &verified.wheel;
            circumstances.record_path = Some(record_path(wheel));
            circumstances.names_of_differing_copies = names_of_differing_copies(wheel);
            for file in files_to_list(wheel) {
                match discrepancy_kind(file.record_status) {
                    Some(kind) => plan.changes.push(Discrepancy::new(&file.member.name, kind)),
                    None => _ = circumstances.vouched_for.insert(&file.member.name),
                }
            }
        }
        for finding in verdict.report().findings() {
            plan.add(finding.clone(), &circumstances);
        }
        plan.changes.sort_by(|a, b| a.path.cmp(&b.path));
        plan.mended.sort_by_key(Finding::rule);
        plan.obstacles.sort_by_key(Finding::rule);
        plan
    }

    fn add(&mut self, finding: Finding, circumstances: &Circumstances<'_>) {
        let path = finding.path().unwrap_or_default();
        match finding.rule().definition().repair {
            Remedy::Mend => self.mended.push(finding),
            Remedy::MendIfCopiesAgree if circumstances.names_of_differing_copies.contains(path) => {
                self.obstacles
                    .push(finding.with_remark(", and the copies differ"));
            }
            Remedy::MendIfCopiesAgree => self.mended.push(finding),
            Remedy::MendIfRecord if Some(path) == circumstances.record_path.as_deref() => {
                self.mended.push(finding)
            }
            // Another row has the digest that this one lacks.
            Remedy::AskForAcceptance if circumstances.vouched_for.contains(path) => {
                self.mended.push(finding)
            }
            // The file is among the changes already.
            Remedy::AskForAcceptance => {}
            Remedy::AskToDropRow => self
                .changes
                .push(Discrepancy::new(path, DiscrepancyKind::Missing)),
            Remedy::Refuse => self.obstacles.push(finding),
            Remedy::Leave | Remedy::MendIfRecord => {
                if finding.level() == Level::Error {
                    self.obstacles.push(finding);
                }
            }
        }
    }

    pub fn is_refused(&self) -> bool {
        !self.obstacles.is_empty() || self.changes.iter().any(|change| !change.accepted)
    }

    /// Whether there is nothing to do, and nothing in the way.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.mended.is_empty() && self.obstacles.is_empty()
    }
}

fn discrepancy_kind(status: RecordStatus) -> Option<DiscrepancyKind> {
    match status {
        RecordStatus::Matches => None,
        RecordStatus::Differs => Some(DiscrepancyKind::Changed),
        RecordStatus::Unhashed => Some(DiscrepancyKind::Unhashed),
        RecordStatus::Unlisted => Some(DiscrepancyKind::Added),
    }
}

/// The name of RECORD as the archive spells it, or else the name that it is to have.
pub(super) fn record_path(wheel: &ExaminedWheel<'_>) -> String {
    match wheel.layout.record {
        Some(index) => wheel.file(index).member.name.to_string(),
        None => wheel.layout.path("RECORD"),
    }
}

/// The files that a new RECORD lists with a hash: the first of each name, in the wheel's order.
pub(super) fn files_to_list<'a>(wheel: &'a ExaminedWheel<'_>) -> Vec<ExaminedFile<'a>> {
    let record_path = record_path(wheel);
    let mut seen = HashSet::from([record_path.as_str()]);
    let mut files = Vec::new();
    for file in wheel.files() {
        let name = &*file.member.name;
        // A signature needs no row. One that has a row is a file like any other.
        let needs_no_row =
            file.record_status == RecordStatus::Unlisted && wheel.layout.is_signature(name);
        if !needs_no_row && seen.insert(name) {
            files.push(file);
        }
    }
    files
}

fn names_of_differing_copies<'a>(wheel: &'a ExaminedWheel<'_>) -> HashSet<&'a str> {
    #[derive(Clone, Copy, PartialEq)]
    struct Content<'a> {
        sha256: Option<&'a Sha256>,
        mode: u32,
    }

    let mut first_copies = HashMap::new();
    let mut differing = HashSet::new();
    for file in wheel.members() {
        let name = &*file.member.name;
        let content = Content {
            sha256: file.sha256,
            mode: file.member.mode,
        };
        if *first_copies.entry(name).or_insert(content) != content {
            differing.insert(name);
        }
    }
    differing
}

//! The plan of a repair: the faults that a new RECORD fixes, the changed files that must be
//! accepted, and the errors that it cannot fix.

use crate::examine::{ExaminedFile, ExaminedWheel, RecordStatus};
use crate::report::{Finding, Level, Remedy};
use crate::verify::Verdict;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::fmt;

#[derive(Clone, Debug, Default)]
pub(super) struct Plan {
    /// The files that RECORD does not vouch for, sorted by path.
    pub changes: Vec<Discrepancy>,
    pub mended: Vec<Finding>,
    pub obstacles: Vec<Finding>,
}

/// The facts about a wheel on which the remedy for some findings depends, beside their rule.
#[derive(Default)]
struct WheelFacts<'a> {
    record_path: Option<String>,
    names_of_differing_copies: HashSet<&'a str>,
    /// The files that have a row with the right digest.
    vouched_for: HashSet<&'a str>,
}

impl Plan {
    /// Sorts a verdict's findings by their remedies. No change is accepted yet.
    pub fn of(verdict: &Verdict<'_>) -> Self {
        let mut plan = Self::default();
        let mut facts = WheelFacts::default();
        if let Verdict::Examined(verified) = verdict {
            let wheel = &verified.wheel;
            facts.record_path = Some(record_path(wheel));
            facts.names_of_differing_copies = names_of_differing_copies(wheel);
            for file in files_to_list(wheel) {
                let name = &*file.member.name;
                let mut add_change = |kind| plan.changes.push(Discrepancy::new(name, kind));
                match file.record_status {
                    RecordStatus::Matches => _ = facts.vouched_for.insert(name),
                    RecordStatus::Differs => add_change(DiscrepancyKind::Changed),
                    RecordStatus::Unhashed => add_change(DiscrepancyKind::Unhashed),
                    RecordStatus::Unlisted => add_change(DiscrepancyKind::Added),
                }
            }
        }
        for finding in verdict.report().findings() {
            plan.add(finding.clone(), &facts);
        }
        plan.changes.sort_by(|a, b| a.path.cmp(&b.path));
        plan.mended.sort_by_key(Finding::rule);
        plan.obstacles.sort_by_key(Finding::rule);
        plan
    }

    fn add(&mut self, finding: Finding, facts: &WheelFacts<'_>) {
        let path = finding.path().unwrap_or_default();
        match finding.rule().definition().repair {
            Remedy::Mend => self.mended.push(finding),
            Remedy::MendIfCopiesAgree if facts.names_of_differing_copies.contains(path) => {
                self.obstacles
                    .push(finding.with_remark(", and the copies differ"));
            }
            Remedy::MendIfCopiesAgree => self.mended.push(finding),
            Remedy::MendIfRecord if Some(path) == facts.record_path.as_deref() => {
                self.mended.push(finding)
            }
            // Another row has the digest that this one lacks.
            Remedy::AskForAcceptance if facts.vouched_for.contains(path) => {
                self.mended.push(finding)
            }
            // The file is among the changes already.
            Remedy::AskForAcceptance => {}
            Remedy::AskToDropRow => {
                let change = Discrepancy::new(path, DiscrepancyKind::Missing);
                self.changes.push(change);
            }
            Remedy::Refuse => self.obstacles.push(finding),
            Remedy::Leave | Remedy::MendIfRecord => {
                if finding.level() == Level::Error {
                    self.obstacles.push(finding);
                }
            }
        }
    }

    /// Whether the plan has no changes, fixes or obstacles.
    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.mended.is_empty() && self.obstacles.is_empty()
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
    let mut first_copies = HashMap::new();
    let mut differing = HashSet::new();
    for file in wheel.members() {
        let name = &*file.member.name;
        let content = (file.sha256, file.member.mode);
        if *first_copies.entry(name).or_insert(content) != content {
            differing.insert(name);
        }
    }
    differing
}

/// A file that RECORD does not vouch for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Discrepancy {
    pub(super) path: String,
    pub(super) kind: DiscrepancyKind,
    pub(super) accepted: bool,
}

/// Why RECORD does not vouch for a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DiscrepancyKind {
    /// The file has another digest than its row gives.
    Changed,
    /// The file has no row.
    Added,
    /// The file has a row, and is not in the wheel.
    Missing,
    /// The file's row has no digest that can be checked.
    Unhashed,
}

impl Discrepancy {
    fn new(path: &str, kind: DiscrepancyKind) -> Self {
        Self {
            path: path.to_owned(),
            kind,
            accepted: false,
        }
    }

    /// The file's path.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// How the file differs from RECORD.
    pub fn kind(&self) -> DiscrepancyKind {
        self.kind
    }

    /// Whether the [`Repairer`](crate::Repairer) accepts this change.
    pub fn is_accepted(&self) -> bool {
        self.accepted
    }
}

impl fmt::Display for DiscrepancyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // `Formatter` implements `Serializer`, so this writes the same name as in JSON.
        self.serialize(f)
    }
}

//! What a new RECORD would mend, what it would bless, and what it cannot help.

use super::{Discrepancy, DiscrepancyKind, Repair};
use crate::digest::Sha256;
use crate::examine::claim::Standing;
use crate::examine::pass::Examined;
use crate::format::layout::SIGNATURES;
use crate::report::{Finding, Level, Policy, Rule};
use crate::source::Member;
use std::collections::{HashMap, HashSet};

/// The files that a RECORD lists with a hash: the first of each name, in the wheel's order.
pub(super) fn listed<'a>(wheel: &'a Examined<'_>) -> impl Iterator<Item = (usize, &'a Member)> {
    let mut seen: HashSet<String> = ["RECORD"]
        .iter()
        .chain(&SIGNATURES)
        .map(|file| wheel.layout.path(file))
        .collect();
    wheel
        .files()
        .filter(move |(_, member)| seen.insert(member.name.to_string()))
}

pub(super) fn sort_findings(
    findings: Vec<Finding>,
    wheel: Option<&Examined<'_>>,
    policy: &Policy,
    repair: &mut Repair,
) {
    let differing = wheel.map(differing_copies).unwrap_or_default();
    let record = wheel.map(|wheel| wheel.layout.path("RECORD"));
    for mut finding in findings {
        let path = finding.path().unwrap_or_default();
        match finding.rule() {
            Rule::FileMissing => repair.changes.push(Discrepancy {
                path: path.to_owned(),
                kind: DiscrepancyKind::Missing,
                accepted: false,
            }),
            // These are in the standings.
            Rule::HashMismatch | Rule::FileUnlisted | Rule::HashMissing | Rule::HashInvalid => {}
            Rule::MemberDuplicate if differing.contains(path) => repair
                .obstacles
                .push(finding.with_remark(", and the copies differ")),
            Rule::RequiredFileMissing if Some(path) == record.as_deref() => {
                repair.mended.push(finding)
            }
            Rule::MemberDuplicate => repair.mended.push(finding),
            rule if rule.topic() == Rule::RecordSyntax.topic() => repair.mended.push(finding),
            // Copying such an archive would pick one reading of it, or lose data.
            Rule::ArchiveInvalid
            | Rule::ArchiveExtraData
            | Rule::ArchiveInconsistent
            | Rule::MemberCorrupt
            | Rule::MemberUnsupported
            | Rule::PathUnsafe
            | Rule::DistInfoMissing => repair.obstacles.push(finding),
            _ => {
                policy.apply(&mut finding);
                repair
                    .obstacles
                    .extend((finding.level() == Level::Error).then_some(finding));
            }
        }
    }
    for (standing, member) in wheel
        .into_iter()
        .flat_map(|wheel| listed(wheel).map(|(index, member)| (wheel.standings[index], member)))
    {
        let kind = match standing {
            Standing::Confirmed => continue,
            Standing::Contradicted => DiscrepancyKind::Changed,
            Standing::Listed => DiscrepancyKind::Unhashed,
            Standing::Unlisted => DiscrepancyKind::Added,
        };
        repair.changes.push(Discrepancy {
            path: member.name.to_string(),
            kind,
            accepted: false,
        });
    }
    repair.changes.sort_by(|a, b| a.path.cmp(&b.path));
    repair.mended.sort_by_key(Finding::rule);
    repair.obstacles.sort_by_key(Finding::rule);
}

/// The names whose copies are not all the same.
fn differing_copies<'a>(wheel: &'a Examined<'_>) -> HashSet<&'a str> {
    let mut first: HashMap<&str, (Option<Sha256>, u32)> = HashMap::new();
    let members = wheel.contents.members.iter().zip(&wheel.digests);
    let differing = members.filter(|(member, digest)| {
        *first.entry(&member.name).or_insert((**digest, member.mode)) != (**digest, member.mode)
    });
    differing.map(|(member, _)| &*member.name).collect()
}

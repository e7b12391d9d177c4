//! Grouping the ZIP headers that Python reads and uv refuses. A ZIP writer makes all of its headers
//! alike, so each fault is one finding, however many members have it.

use crate::report::{Finding, Findings, Rule};
use crate::text::shorten_path;

/// The refusals by fault, in the order in which the faults were found.
#[derive(Default)]
pub(crate) struct UvRefusals(Vec<Group>);

struct Group {
    first: Finding,
    other_members: usize,
}

impl UvRefusals {
    /// Groups an `installers-differ` finding for `report` to emit later. Any other is reported at once.
    pub fn add_or_report(&mut self, finding: Finding, findings: &mut Findings) {
        if finding.rule() != Rule::InstallersDiffer {
            return findings.push(finding);
        }
        let is_same_fault = |group: &&mut Group| fault(&group.first) == fault(&finding);
        match self.0.iter_mut().find(is_same_fault) {
            Some(group) => group.other_members += 1,
            None => self.0.push(Group {
                first: finding,
                other_members: 0,
            }),
        }
    }

    /// Reports one finding for each fault that was held back.
    pub fn report(self, findings: &mut Findings) {
        for group in self.0 {
            findings.push(group.first.likewise(group.other_members, "member"));
        }
    }
}

/// A finding's message without the member's name at its start.
fn fault(finding: &Finding) -> &str {
    let name = shorten_path(finding.path().unwrap_or_default());
    let message = finding.message();
    message.strip_prefix(&*name).unwrap_or(message)
}

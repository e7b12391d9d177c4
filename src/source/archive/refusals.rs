//! Headers that Python reads and uv does not. A writer makes all of its headers alike, so each fault
//! is one finding.

use crate::report::{Finding, Rule};

/// The members that uv refuses, grouped by fault in the order in which the faults were found.
#[derive(Default)]
pub(super) struct UvRefusals(Vec<Refused>);

struct Refused {
    /// What is wrong, as said of a member.
    fault: &'static str,
    first_name: String,
    others: usize,
}

impl UvRefusals {
    pub fn add(&mut self, name: &str, fault: &'static str) {
        match self.0.iter_mut().find(|refused| refused.fault == fault) {
            Some(refused) => refused.others += 1,
            None => self.0.push(Refused {
                fault,
                first_name: name.to_owned(),
                others: 0,
            }),
        }
    }

    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.0.iter().map(|refused| {
            Finding::about(Rule::InstallersDiffer, &refused.first_name, refused.fault)
                .likewise(refused.others, "member")
        })
    }
}

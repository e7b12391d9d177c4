//! Records that Python reads and uv does not. A writer makes all of its records alike, so each kind
//! is one finding.

use crate::report::{Finding, Rule};

#[derive(Default)]
pub(super) struct UvRefusals {
    pub needless_zip64: Members,
    pub folders_without_data: Members,
}

#[derive(Default)]
pub(super) struct Members {
    first_name: Option<String>,
    others: usize,
}

impl Members {
    pub fn add(&mut self, name: &str) {
        match self.first_name {
            Some(_) => self.others += 1,
            None => self.first_name = Some(name.to_owned()),
        }
    }

    fn finding(&self, fault: &str) -> Option<Finding> {
        let finding = Finding::about(Rule::InstallersDiffer, self.first_name.as_ref()?, fault);
        Some(finding.likewise(self.others, "member"))
    }
}

impl UvRefusals {
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        let zip64 = self.needless_zip64.finding(
            "has a ZIP64 value that its central record does not call for, which uv refuses",
        );
        let folders = self.folders_without_data.finding(
            "is marked as deflated and has no compressed data, which uv refuses where it checks hashes",
        );
        zip64.into_iter().chain(folders)
    }
}

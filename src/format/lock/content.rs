//! What one lock file says, in any of the formats.

use super::package::LockedPackage;

#[derive(Default)]
pub(crate) struct LockContent {
    pub packages: Vec<LockedPackage>,
    /// Paths and URLs that do not tell their project, such as the `.` of `-e .`.
    pub unnamed_sources: Vec<String>,
    pub includes: Vec<Include>,
}

/// A `-r FILE` or `-c FILE` option.
pub(crate) struct Include {
    pub file: String,
    pub line: usize,
    /// The file's lines restrict what is installed, and ask for nothing.
    pub is_constraints: bool,
}

impl LockContent {
    pub(super) fn of_packages(packages: Vec<LockedPackage>) -> Self {
        Self {
            packages,
            ..Self::default()
        }
    }

    /// For a file that was included with `-c`.
    pub fn turn_into_constraints(&mut self) {
        self.unnamed_sources.clear();
        for package in &mut self.packages {
            package.is_wanted = false;
        }
    }
}

//! What one lock file says, in any of the formats.

use super::package::LockedPackage;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::specifier::Specifiers;

#[derive(Default)]
pub(crate) struct LockContent {
    pub packages: Vec<LockedPackage>,
    /// Paths and URLs that do not tell their project, such as the `.` of `-e .`.
    pub unnamed_sources: Vec<String>,
    pub includes: Vec<Include>,
    pub format: LockFormat,
    /// `None` if it does not say what needs what.
    pub graph: Option<Vec<Edge>>,
    pub requires_python: Option<Specifiers>,
    /// The `--index-url` of a requirements file, which holds for all its lines.
    pub index: Option<String>,
    /// Its `--extra-index-url` and `--find-links`.
    pub other_indexes: Vec<String>,
    pub loosening: Loosening,
}

/// The options of a requirements file that take a safeguard away.
#[derive(Clone, Debug, Default)]
pub(crate) struct Loosening {
    pub no_binary: Vec<String>,
    pub trusted_hosts: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LockFormat {
    #[default]
    Requirements,
    Pylock,
    Uv,
    Poetry,
    Pdm,
    Pipfile,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub dependency: PackageName,
    pub dependent: PackageName,
}

/// A `-r FILE` or `-c FILE` option.
pub(crate) struct Include {
    pub file: String,
    pub line: usize,
    /// The file's lines restrict what is installed, and ask for nothing.
    pub is_constraints: bool,
}

impl LockContent {
    /// Adds a file that it includes.
    pub fn append(&mut self, included: Self) {
        if self.packages.is_empty() {
            self.graph = included.graph;
        } else if let (Some(graph), Some(more)) = (&mut self.graph, included.graph) {
            graph.extend(more);
        } else if included.packages.iter().any(|package| package.is_wanted) {
            self.graph = None;
        }
        self.packages.extend(included.packages);
        self.unnamed_sources.extend(included.unnamed_sources);
        self.index = self.index.take().or(included.index);
        self.other_indexes.extend(included.other_indexes);
        self.loosening
            .no_binary
            .extend(included.loosening.no_binary);
        self.loosening
            .trusted_hosts
            .extend(included.loosening.trusted_hosts);
    }

    /// For a file that was included with `-c`.
    pub fn turn_into_constraints(&mut self) {
        self.unnamed_sources.clear();
        for package in &mut self.packages {
            package.is_wanted = false;
        }
    }
}

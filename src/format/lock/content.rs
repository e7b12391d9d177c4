//! What one lock file says, in any of the formats.

use super::install_options::{InstallOptions, OptionLine};
use super::package::{LockFormat, LockedPackage};
use crate::format::{PackageName, Specifiers, Version};

#[derive(Default)]
pub(crate) struct LockContent {
    pub packages: Vec<LockedPackage>,
    /// Paths and URLs with no project name in them, such as the `.` of `-e .`.
    pub unnamed_sources: Vec<String>,
    /// The directives in the order of the file, which decides their combined effect.
    pub directives: Vec<Directive>,
    pub format: LockFormat,
    /// The dependency graph, or `None` if the lock has none.
    pub graph: Option<Vec<Edge>>,
    /// Whether the installer installs only packages reachable in the graph, as with a project's uv.lock.
    pub is_graph_whole: bool,
    pub requires_python: Option<Specifiers>,
    pub options: InstallOptions,
}

/// A line of a requirements file that names no package.
pub(crate) enum Directive {
    Include(Include),
    Options(OptionLine),
}

impl Directive {
    /// The size of the directive's values in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Include(include) => include.file.len(),
            Self::Options(line) => line.options.iter().map(|option| option.value.len()).sum(),
        }
    }
}

/// An edge of the dependency graph: `dependent` needs `dependency`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edge {
    pub dependency: PackageName,
    pub dependent: PackageName,
    /// Only uv.lock says which of several versions is needed, and under which marker.
    pub version: Option<Version>,
    pub marker: Option<Box<str>>,
}

/// A `-r FILE` or `-c FILE` option.
pub(crate) struct Include {
    pub file: String,
    pub line: usize,
    /// Whether the option is `-c`, whose file restricts what is installed and asks for nothing.
    pub is_constraints: bool,
}

impl LockContent {
    /// Adds the content of an included file.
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
    }

    /// Makes every package a constraint, for a file that was included with `-c`.
    pub fn turn_into_constraints(&mut self) {
        self.unnamed_sources.clear();
        for package in &mut self.packages {
            package.is_wanted = false;
        }
    }
}

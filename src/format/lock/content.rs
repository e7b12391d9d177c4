//! What one lock file says, in any of the formats.

use super::install_options::{InstallOptions, OptionLine};
use super::package::{LockFormat, LockedPackage};
use crate::format::{PackageName, Specifiers, Version};
use std::path::Path;
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct LockContent {
    pub packages: Vec<LockedPackage>,
    /// These stand beside the packages, so that locks which differ only in their layout have equal packages.
    pub lines: Vec<PackageLine>,
    /// Paths and URLs with no project name in them, such as the `.` of `-e .`.
    pub unnamed_sources: Vec<String>,
    /// The directives in the order of the file, which decides their combined effect.
    pub directives: Vec<Directive>,
    pub format: LockFormat,
    /// The dependency graph, or `None` if the lock has none.
    pub graph: Option<Vec<Edge>>,
    /// Whether the installer installs only packages reachable in the graph, as with a project's uv.lock.
    pub is_graph_whole: bool,
    pub purposes: Purposes,
    pub requires_python: Option<Specifiers>,
    pub options: InstallOptions,
}

/// The line at which a lock names a package.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "code"), expect(dead_code))]
pub(crate) struct PackageLine {
    pub name: PackageName,
    pub version: Option<Version>,
    /// The included file that has the line, or `None` for the lock itself.
    pub file: Option<Arc<Path>>,
    pub number: usize,
}

impl PackageLine {
    pub(super) fn new(name: &PackageName, version: Option<&Version>, number: usize) -> Self {
        Self {
            name: name.clone(),
            version: version.cloned(),
            file: None,
            number,
        }
    }
}

/// What a lock says, beside its graph, of why its packages are there.
#[derive(Clone, Debug, Default)]
pub(crate) struct Purposes {
    /// The packages that have a comment such as `# via -r requirements.in`.
    pub requested: Vec<PackageName>,
    /// The packages in the main group, and those in other groups, in poetry.lock and Pipfile.lock.
    pub in_main_group: Vec<PackageName>,
    pub in_other_groups: Vec<PackageName>,
}

impl Purposes {
    pub fn add_to_group(&mut self, name: &PackageName, is_main: bool) {
        let group = if is_main {
            &mut self.in_main_group
        } else {
            &mut self.in_other_groups
        };
        group.push(name.clone());
    }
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
    /// Whether the edge is of a dependency group, which only uv.lock has.
    pub is_for_development: bool,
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
    pub fn append(&mut self, included: Self, path: &Path) {
        if self.packages.is_empty() {
            self.graph = included.graph;
        } else if let (Some(graph), Some(more)) = (&mut self.graph, included.graph) {
            graph.extend(more);
        } else if included.packages.iter().any(|package| package.is_wanted) {
            self.graph = None;
        }
        self.packages.extend(included.packages);
        let file = Some(Arc::from(path));
        self.lines
            .extend(included.lines.into_iter().map(|line| PackageLine {
                file: file.clone(),
                ..line
            }));
        self.purposes.requested.extend(included.purposes.requested);
        self.unnamed_sources.extend(included.unnamed_sources);
    }

    /// Makes every package a constraint, for a file that was included with `-c`.
    pub fn turn_into_constraints(&mut self) {
        self.unnamed_sources.clear();
        self.purposes.requested.clear();
        for package in &mut self.packages {
            package.is_wanted = false;
        }
    }
}

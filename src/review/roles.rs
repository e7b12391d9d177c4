//! Which packages the project asks for itself, and which it needs only for development.

use super::sources::is_project_folder;
use crate::format::PackageName;
use crate::format::lock::{Edge, LockFormat, has_too_many_tables};
use crate::lock::Lock;
use std::collections::{HashMap, HashSet};
use toml::{Table, Value};

/// Either part is `None` if neither the lock nor pyproject.toml tells.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Role {
    pub is_direct: Option<bool>,
    pub is_for_development: Option<bool>,
}

type Names = HashSet<PackageName>;

/// Packages by what the project needs them for. One may be in both sets.
#[derive(Default)]
struct Needs {
    main: Names,
    development: Names,
}

impl Needs {
    fn add(&mut self, name: PackageName, is_for_development: bool) {
        let names = if is_for_development {
            &mut self.development
        } else {
            &mut self.main
        };
        names.insert(name);
    }

    fn is_empty(&self) -> bool {
        self.main.is_empty() && self.development.is_empty()
    }

    fn is_for_development(&self, name: &PackageName) -> Option<bool> {
        let is_main = self.main.contains(name);
        (is_main || self.development.contains(name)).then_some(!is_main)
    }
}

#[derive(Default)]
pub(super) struct Roles {
    direct: Needs,
    all: Needs,
    /// The project's own packages, which are no dependencies.
    own: Names,
}

impl Roles {
    pub fn of(lock: &Lock, pyproject: Option<&str>) -> Self {
        let mut direct = named_by_lock(lock);
        // A pyproject.toml that does not parse is left to the build, since only the order of the table depends on it.
        if let Some(pyproject) = pyproject
            .filter(|it| !has_too_many_tables(it))
            .and_then(|it| it.parse::<Table>().ok())
        {
            add_declared(&Value::Table(pyproject), &mut direct);
        }
        let purposes = &lock.purposes;
        let mut all = Needs {
            main: purposes.in_main_group.iter().cloned().collect(),
            development: purposes.in_other_groups.iter().cloned().collect(),
        };
        if let Some(graph) = lock.graph.as_ref().filter(|_| all.is_empty()) {
            all.main = needed_by(&direct.main, graph);
            all.development = needed_by(&direct.development, graph);
        }
        let own = lock.iter().filter(|it| is_project_folder(it));
        let own = own.map(|it| it.name().clone()).collect();
        Self { direct, all, own }
    }

    pub fn of_package(&self, name: &PackageName) -> Role {
        Role {
            is_direct: (!self.direct.is_empty() && !self.own.contains(name))
                .then(|| self.direct.is_for_development(name).is_some()),
            is_for_development: self.all.is_for_development(name),
        }
    }
}

/// uv.lock has an entry for the project. The `# via` comments of a requirements file name it, or its input file.
fn named_by_lock(lock: &Lock) -> Needs {
    let is_project = |name: &PackageName| match lock.format {
        LockFormat::Uv => lock.entries(name).iter().any(is_project_folder),
        LockFormat::Requirements => lock.entries(name).iter().all(is_project_folder),
        _ => false,
    };
    let mut direct = Needs::default();
    direct.main.extend(lock.purposes.requested.iter().cloned());
    for edge in lock
        .graph
        .iter()
        .flatten()
        .filter(|it| is_project(&it.dependent))
    {
        direct.add(edge.dependency.clone(), edge.is_for_development);
    }
    direct
}

/// Adds what pyproject.toml asks for, in the standard tables and in those of Poetry, uv and PDM.
fn add_declared(pyproject: &Value, direct: &mut Needs) {
    let at = |path: &str| {
        path.split('.')
            .try_fold(pyproject, |table, key| table.get(key))
    };
    let groups_at = |path| {
        at(path)
            .and_then(Value::as_table)
            .into_iter()
            .flat_map(Table::values)
    };
    let main = ["project.dependencies", "tool.poetry.dependencies"]
        .into_iter()
        .filter_map(at);
    for list in main.chain(groups_at("project.optional-dependencies")) {
        direct.main.extend(names_in(list));
    }
    let lists = ["tool.poetry.dev-dependencies", "tool.uv.dev-dependencies"]
        .into_iter()
        .filter_map(at);
    let groups = groups_at("dependency-groups").chain(groups_at("tool.pdm.dev-dependencies"));
    let of_poetry = groups_at("tool.poetry.group").filter_map(|it| it.get("dependencies"));
    for list in lists.chain(groups).chain(of_poetry) {
        direct.development.extend(names_in(list));
    }
}

/// Reads a list of requirements, or a table of Poetry's, which has the names as keys.
fn names_in(list: &Value) -> Vec<PackageName> {
    let texts = match list {
        Value::Array(items) => Vec::from_iter(items.iter().filter_map(Value::as_str)),
        Value::Table(table) => Vec::from_iter(
            table
                .keys()
                .map(String::as_str)
                .filter(|it| *it != "python"),
        ),
        _ => Vec::new(),
    };
    texts
        .into_iter()
        .filter_map(|it| PackageName::at_start_of(it.trim_start()))
        .collect()
}

/// The roots with all that they depend on.
fn needed_by(roots: &Names, graph: &[Edge]) -> Names {
    let mut dependencies: HashMap<_, Vec<_>> = HashMap::new();
    for edge in graph.iter().filter(|it| !it.is_for_development) {
        dependencies
            .entry(&edge.dependent)
            .or_default()
            .push(&edge.dependency);
    }
    let mut needed = Names::new();
    let mut pending = Vec::from_iter(roots);
    while let Some(name) = pending.pop() {
        needed.insert(name.clone());
        pending.extend(dependencies.remove(name).unwrap_or_default());
    }
    needed
}

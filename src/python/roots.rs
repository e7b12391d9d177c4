//! Which modules run: those that users import, all that they lead to, and the tests among these.

use super::code::Code;
use super::test_paths::{TestPaths, is_in_test_folder};
use crate::format::field_grammar::is_identifier;
use crate::format::{EntryPoint, EntryPoints, PackageName};
use foldhash::HashSet;
use pysource::{FileId, NEWEST_MINOR, Reach, Resolver, Sources, is_standard_library, with_parents};
use std::collections::BTreeSet;
use std::sync::OnceLock;

/// Many projects have these folders and modules beside their package.
const STRAY_MODULES: [&str; 18] = [
    "__init__",
    "bench",
    "benchmark",
    "benchmarks",
    "build",
    "conftest",
    "dist",
    "doc",
    "docs",
    "example",
    "examples",
    "noxfile",
    "scripts",
    "setup",
    "src",
    "test",
    "testing",
    "tests",
];

/// Whether a top-level name got into a wheel by mistake. A project may have such a name, as `build`
/// does.
pub(crate) fn is_stray_module(name: &str, project: Option<&PackageName>) -> bool {
    STRAY_MODULES.contains(&name) && !is_project(name, project)
}

/// Whether the standard library of Python 3.`oldest_minor` and of all later ones has a top-level
/// name. A backport such as `dataclasses` has such a name on purpose.
pub(crate) fn is_hidden_by_python(
    name: &str,
    project: Option<&PackageName>,
    oldest_minor: u8,
) -> bool {
    is_standard_library(oldest_minor, name)
        && is_standard_library(NEWEST_MINOR, name)
        && !is_project(name, project)
}

/// Whether a top-level module is named like its project.
pub(crate) fn is_project(module: &str, project: Option<&PackageName>) -> bool {
    project.is_some_and(|it| {
        it.normalized()
            .replace('-', "_")
            .eq_ignore_ascii_case(module)
    })
}

/// The modules that Python 3.`minor` is sure to import when a wheel's packages are imported or its
/// commands are run.
pub(crate) fn reach<'m>(
    code: &'m Code<'_>,
    resolver: &mut Resolver<'m>,
    project: Option<&PackageName>,
    entry_points: Option<&EntryPoints>,
    minor: u8,
) -> Reach<'m> {
    let index = code.index();
    let tests = TestPaths::among(code.paths());
    let is_meant = |name: &&str| {
        let (namespace, _) = name.rsplit_once('.').unwrap_or_default();
        let Some(file) = index
            .file(name)
            .filter(|_| name.split('.').all(is_identifier))
        else {
            return false;
        };
        if namespace.is_empty() {
            return !is_stray_module(name, project) && !is_hidden_by_python(name, project, minor);
        }
        let is_stray = |folder| folder == "templates" || is_stray_module(folder, project);
        with_parents(namespace).all(|parent| index.is_namespace(parent))
            && !namespace.split('.').any(is_stray)
            && !tests.contain(code.path(file))
            && !is_in_test_folder(code.path(file))
    };
    let (mut loose, mut roots): (Vec<_>, Vec<_>) = (index.names().into_iter())
        .filter(is_meant)
        .partition(|name| name.contains('.') && !index.is_package(name));
    let entries = entry_points
        .into_iter()
        .flat_map(EntryPoints::valid_entries);
    roots.extend(entries.filter(|it| it.is_script()).map(EntryPoint::module));
    let mut reach = Reach::new(minor);
    reach.add_roots(&roots, resolver);

    // Of the single modules in a namespace, the outermost stand for a package's `__init__`. They
    // come last, so that one which a package imports is known by that import.
    let namespaces: HashSet<&str> = loose.iter().map(|name| parent_of(name)).collect();
    loose.retain(|name| {
        let mut above = with_parents(parent_of(parent_of(name)));
        !above.any(|namespace| namespaces.contains(namespace))
    });
    reach.add_roots(&loose, resolver);
    reach
}

fn parent_of(module: &str) -> &str {
    module.rsplit_once('.').unwrap_or_default().0
}

/// Tells a wheel's tests from the code that its users run. A module is no test, whatever its path,
/// if an entry point names it or the rest of the package imports it anywhere.
pub(crate) struct Tests<'a> {
    code: &'a Code<'a>,
    paths: TestPaths<'a>,
    entry_modules: Vec<String>,
    imported: OnceLock<BTreeSet<FileId>>,
}

impl<'a> Tests<'a> {
    pub fn of(code: &'a Code<'a>, entry_points: Option<&EntryPoints>) -> Self {
        let entries = entry_points
            .into_iter()
            .flat_map(EntryPoints::valid_entries);
        Self {
            code,
            paths: TestPaths::among(code.paths()),
            entry_modules: entries.map(|entry| entry.module().to_owned()).collect(),
            imported: OnceLock::new(),
        }
    }

    /// The answer by the path alone, for which nothing is parsed.
    pub fn may_contain(&self, file: FileId) -> bool {
        self.paths.contain(self.code.path(file))
    }

    /// The first question about a file with the path of a test parses the rest of the wheel.
    pub fn contain(&self, file: FileId) -> bool {
        self.may_contain(file) && !self.imported().contains(&file)
    }

    /// Whether a file is in a folder of tests, and so is no part of the API even if it is imported.
    pub fn is_in_their_folder(&self, file: FileId) -> bool {
        self.paths.is_in_their_folder(self.code.path(file))
    }

    /// The Python files that do not have the path of a test.
    pub fn others(&self) -> Vec<FileId> {
        let files = self.code.files().filter(|file| !self.may_contain(*file));
        files.filter(|file| self.code.is_python(*file)).collect()
    }

    /// The files that have the path of a test, and that the package's users can run.
    pub fn imported(&self) -> &BTreeSet<FileId> {
        self.imported.get_or_init(|| {
            let named = self.named_by_entry_points();
            let mut imported = self.imported_by([self.others(), named.clone()].concat());
            imported.extend(named);
            imported
        })
    }

    /// The files with the path of a test that loading an entry point imports first.
    pub fn named_by_entry_points(&self) -> Vec<FileId> {
        let modules = self.entry_modules.iter();
        modules.flat_map(|name| self.on_the_way_to(name)).collect()
    }

    /// The files with the path of a test that these files import, directly or through each other.
    pub fn imported_by(&self, mut files: Vec<FileId>) -> BTreeSet<FileId> {
        let resolver = Resolver::new(self.code, Vec::new());
        let mut imported = BTreeSet::new();
        while !files.is_empty() {
            self.code.load(&files);
            let modules = std::mem::take(&mut files).into_iter();
            let modules = modules.flat_map(|file| self.code.parsed(file));
            for import in modules.flat_map(|module| &module.imports) {
                let submodules = resolver.submodules_in(import).into_iter();
                for name in submodules.chain([&*import.module]) {
                    files.extend(self.on_the_way_to(name).filter(|it| imported.insert(*it)));
                }
            }
        }
        imported
    }

    /// The files with the path of a test among a module and the packages above it.
    fn on_the_way_to(&self, module: &str) -> impl Iterator<Item = FileId> {
        let index = self.code.index();
        let files = index
            .existing_prefixes(module)
            .filter_map(|it| index.file(it));
        files.filter(|file| self.may_contain(*file))
    }
}

//! What a package or the project's own code is sure to import.

use super::new_side::NewSide;
use super::upgrade::Upgrade;
use crate::diff::Unexamined;
use crate::engine::Engine;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::Fetched;
use crate::format::Requirement;
use crate::python::{self, Code, Loader, OLDEST_MINOR, folders_above};
use crate::review::result::PackageChange;
use crate::sides::Side;
use crate::source::{ProjectFiles, files};
use pysource::{Import, Module, Resolver, Sources, top_level_name, with_parents};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// A package, or the project's own code.
#[derive(Default)]
pub(in crate::review) struct Importer {
    /// The package's position in the review. The project has none.
    pub(super) position: Option<usize>,
    /// The positions of the upgraded packages that the package requires.
    needs: Vec<usize>,
    pub(super) files: Vec<FileImports>,
    /// The dotted names that the importer sets on other modules, as a shim does.
    assigned: HashSet<String>,
    pub(super) unexamined: Vec<Unexamined>,
}

/// The plain imports at the top level of one file.
pub(super) struct FileImports {
    pub path: String,
    pub imports: Vec<Import>,
    adds_modules: bool,
}

impl Importer {
    /// Reads a package's modules that run when it is imported or one of its commands is run. A
    /// package that requires no upgraded one is not parsed, and gives `None`.
    pub(super) fn of_package(
        position: usize,
        fetched: &Fetched,
        upgrades: &[Upgrade<'_>],
        side: &NewSide<'_>,
        loader: &Loader<'_>,
    ) -> Result<Option<Self>> {
        let package = side.package(position);
        let is_compared = package.change != PackageChange::Unchanged;
        let wheel = if is_compared {
            fetched.target().open()?
        } else {
            side.side
                .open(package.new, fetched, &side.verifier.engine)?
        };
        let inspection = match side.verifier.inspect(&wheel) {
            // The package's comparison has said what is wrong with the wheel.
            Err(_) if is_compared => return Ok(None),
            inspection => inspection?,
        };

        let mut importer = Self {
            position: Some(position),
            ..Self::default()
        };
        let requirements = Vec::from_iter(inspection.metadata().requires_dist().flatten());
        for upgrade in upgrades {
            let name = upgrade.wheels.new.file_name();
            let is_for_it = |requirement: &Requirement| {
                requirement.name() == name.name()
                    && (side.is_only_version(upgrade.position)
                        || requirement.specifiers().contains(name.version()))
            };
            if requirements.iter().any(is_for_it) && side.go_together(position, upgrade.position) {
                importer.needs.push(upgrade.position);
            }
        }
        if importer.needs.is_empty() {
            return Ok(None);
        }

        side.with_code(&wheel, loader, |code| {
            let mut resolver = Resolver::new(code, Vec::new());
            let (name, entry_points) = (Some(package.name), Some(inspection.entry_points()));
            let reach = python::reach(code, &mut resolver, name, entry_points, OLDEST_MINOR);
            let index = code.index();
            let files = Vec::from_iter(reach.modules().iter().filter_map(|it| index.file(it)));
            for file in &files {
                if let Ok(module) = code.parsed(*file) {
                    importer.add(code.path(*file), module, |it| index.file(it).is_some());
                }
            }
            importer.unexamined = Unexamined::among(files, code, Side::New);
            Ok(Some(importer))
        })
    }

    /// Reads the source in some folders. Any file of a project may be run, so all of them count.
    pub fn of_project(folders: &[PathBuf], engine: &Engine) -> Result<Self> {
        let mut project = Self::default();
        for folder in folders {
            project.add_folder(folder, engine)?;
        }
        Ok(project)
    }

    fn add_folder(&mut self, folder: &Path, engine: &Engine) -> Result<()> {
        let ProjectFiles { root, mut paths } = ProjectFiles::find(folder, engine)?;
        // A link may lead out of a pull request, to a file whose lines are not for a public comment.
        paths.retain(|path| path.ends_with(".py") && !root.join(path).is_symlink());
        if paths.is_empty() {
            let kind = ErrorKind::Io(std::io::ErrorKind::NotFound);
            let cause = "there is no Python source in this folder";
            return Err(Error::new(kind, folder, cause));
        }
        let loader = Loader::new(engine);
        let code = Code::of_folder(&root, &paths, &loader)?;
        code.load(&Vec::from_iter(code.files()));
        let local = LocalModules::of(&paths);
        for (file, path) in paths.iter().enumerate() {
            let shown = files::tidy(&folder.join(path));
            let shown = shown.to_string_lossy();
            if let Ok(module) = code.parsed(file) {
                self.add(&shown, module, |name| local.may_have(name, path));
            }
            let skipped = code.skipped(file);
            let unexamined = skipped.map(|it| Unexamined::new(Side::New, &shown, it));
            self.unexamined.extend(unexamined);
        }
        code.check()
    }

    /// `is_own` says which modules the importer has itself. Imports of those are left out.
    fn add(&mut self, path: &str, module: &Module, is_own: impl Fn(&str) -> bool) {
        let imports = module.imports.iter();
        let imports = imports.filter(|it| it.is_sure_in(OLDEST_MINOR) && !is_own(&it.module));
        self.files.push(FileImports {
            path: path.to_owned(),
            imports: imports.cloned().collect(),
            adds_modules: module.definitions.adds_modules,
        });
        for assignment in &module.assignments {
            let name = assignment.name.as_ref();
            let dotted = name.map(|name| format!("{}.{name}", assignment.owner));
            self.assigned.extend(dotted);
        }
    }

    pub(super) fn needs(&self, upgraded: usize) -> bool {
        self.position.is_none() || self.needs.contains(&upgraded)
    }

    /// Whether the importer may itself have made what one of its imports does not find.
    pub(super) fn may_have_made(&self, dotted: &str, import: &Import, file: &FileImports) -> bool {
        let is_module = with_parents(&import.module).any(|module| module == dotted);
        self.assigned.contains(dotted) || (is_module && file.adds_modules)
    }
}

/// The paths of a project's modules and packages, without `.py`.
struct LocalModules<'a> {
    paths: HashSet<&'a str>,
    packages: HashSet<&'a str>,
}

impl<'a> LocalModules<'a> {
    fn of(files: &'a [String]) -> Self {
        let stems = files.iter().filter_map(|path| path.strip_suffix(".py"));
        let mut paths: HashSet<&str> = stems.collect();
        let packages = paths.iter().filter_map(|it| it.strip_suffix("/__init__"));
        let packages: HashSet<&str> = packages.collect();
        paths.extend(&packages);
        Self { paths, packages }
    }

    /// Whether the project may have the top of this module itself, in `src` or in a folder above the
    /// importing file.
    fn may_have(&self, module: &str, importer: &str) -> bool {
        let top = top_level_name(module);
        let above = folders_above(importer).filter(|folder| !self.packages.contains(folder));
        let mut search_path = above.chain(["src"]);
        self.paths.contains(top)
            || search_path.any(|folder| self.paths.contains(&*format!("{folder}/{top}")))
    }
}

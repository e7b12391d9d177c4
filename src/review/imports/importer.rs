//! What a package is sure to import when it is imported, or one of its commands is run.

use super::losses::Upgrade;
use super::modules::Modules;
use super::new_side::NewSide;
use crate::error::Result;
use crate::fetch::Fetched;
use crate::format::{EntryPoints, Requirement};
use crate::python::{Import, Module, ModuleIndex, Reach, with_parents};
use crate::review::words::PackageChange;
use std::collections::HashSet;

/// Nobody imports these, where a wheel has them at its top by mistake.
const STRAYS: [&str; 6] = ["benchmarks", "docs", "examples", "scripts", "test", "tests"];

/// The plain imports at the top level of one file.
pub(super) struct FileImports {
    pub path: String,
    pub imports: Vec<Import>,
    may_make_modules: bool,
}

impl FileImports {
    /// Without those that `is_own` says the importer serves itself.
    pub fn of(path: &str, module: &Module, is_own: impl Fn(&str) -> bool) -> Self {
        let imports = module
            .imports
            .iter()
            .filter(|import| !is_own(&import.module));
        Self {
            path: path.to_owned(),
            imports: imports.cloned().collect(),
            may_make_modules: module.may_have_any_module,
        }
    }

    /// Whether it may itself have made what one of its imports does not find.
    pub fn may_have_made(&self, import: &Import, dotted: &str) -> bool {
        self.may_make_modules && with_parents(&import.module).any(|module| module == dotted)
    }
}

pub(super) struct Importer {
    pub position: usize,
    /// The positions of the upgraded packages that it requires.
    pub needs: Vec<usize>,
    pub files: Vec<FileImports>,
}

impl Importer {
    /// `None` if it requires no upgraded package, and so is not parsed.
    pub fn read(
        position: usize,
        fetched: &Fetched,
        upgrades: &[Upgrade<'_>],
        side: &NewSide<'_>,
    ) -> Result<Option<Self>> {
        let engine = &side.verifier.engine;
        let package = side.package(position);
        let is_compared = package.change != PackageChange::Unchanged;
        let wheel = if is_compared {
            fetched.target().open()?
        } else {
            side.supply.open(package.new, fetched, engine)?
        };
        let inspection = match side.verifier.inspect(&wheel) {
            // Its comparison has said what is wrong with it.
            Err(_) if is_compared => return Ok(None),
            inspection => inspection?,
        };

        let requirements = Vec::from_iter(inspection.metadata().requires_dist().flatten());
        let mut needs = Vec::new();
        for upgrade in upgrades {
            let name = upgrade.new.file_name();
            let is_for_it = |requirement: &Requirement| {
                requirement.name() == name.name()
                    && (side.is_only_version(upgrade.position)
                        || requirement.specifiers().contains(name.version()))
            };
            if requirements.iter().any(is_for_it) && side.go_together(position, upgrade.position) {
                needs.push(upgrade.position);
            }
        }
        if needs.is_empty() {
            return Ok(None);
        }
        let files = sure_imports(&Modules::list(&wheel, engine)?, inspection.entry_points())?;
        Ok(Some(Self {
            position,
            needs,
            files,
        }))
    }
}

fn sure_imports(modules: &Modules<'_>, entry_points: &EntryPoints) -> Result<Vec<FileImports>> {
    modules.with_model(|model| {
        let mut roots = outermost_packages(&model.index);
        let commands = entry_points
            .entries()
            .iter()
            .filter(|entry| entry.is_script());
        roots.extend(commands.map(|entry| entry.module().to_owned()));
        let reach = Reach::from(&roots, model)?;

        let mut files = Vec::new();
        for name in reach.modules() {
            if let (Some(source), Some(module)) = (model.index.source(name), model.module(name)) {
                let is_own = |imported: &str| model.index.source(imported).is_some();
                files.push(FileImports::of(&source.place.name, module, is_own));
            }
        }
        Ok(files)
    })
}

/// The top-level modules and packages, and the first packages under a namespace. They are sorted.
fn outermost_packages<Place>(index: &ModuleIndex<Place>) -> Vec<String> {
    let with_files: HashSet<&str> = index.names().collect();
    let is_root = |name: &&str| {
        let is_importable =
            !name.contains('.') || index.source(name).is_some_and(|it| it.is_package);
        is_importable
            && with_parents(name).find(|it| with_files.contains(it)) == Some(name)
            && with_parents(name).all(|it| !STRAYS.contains(&it))
    };
    let mut roots = Vec::from_iter(index.names().filter(is_root).map(str::to_owned));
    roots.sort();
    roots
}

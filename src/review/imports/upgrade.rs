//! What the old wheel of a package has, and the new one surely lacks.

use super::new_side::NewSide;
use crate::diff::{ApiChange, ApiChangeKind, Delta, Unexamined};
use crate::error::Result;
use crate::fetch::Fetched;
use crate::python::{Code, Loader, NEWEST_MINOR, is_standard_library};
use crate::sides::{Side, Sides};
use pysource::{FileId, Import, Lookup, Resolver, Sources, top_level_name};
use std::collections::HashSet;

/// The changed modules are parsed this many at a time, until one has lost a name.
const MODULES_AT_A_TIME: usize = 8;

pub(super) struct Upgrade<'a> {
    /// The package's position in the review.
    pub position: usize,
    pub wheels: Sides<&'a Fetched>,
    pub delta: &'a Delta,
}

/// What some imports lose by an upgrade.
pub(super) struct Losses {
    /// For each import, the dotted names that it asks for and no longer finds.
    pub names: Vec<Vec<String>>,
    /// The modules of the upgraded package that the answer depends on, and that were not examined.
    pub unexamined: Vec<Unexamined>,
}

impl Upgrade<'_> {
    /// Whether the API deltas show a loss, which takes no more work.
    pub fn loses_public_names(&self) -> bool {
        let is_removal = |change: &ApiChange| change.kind() == ApiChangeKind::Removed;
        self.delta.api_changes().iter().any(is_removal)
    }

    /// Whether any name may be lost. Packages import each other's private names too.
    pub fn may_lose_any_name(&self, side: &NewSide<'_>, loader: &Loader<'_>) -> Result<bool> {
        self.with_code(side, loader, |code| {
            let index = code.map(Code::index);
            let mut modules = index.old.names();
            if modules.iter().any(|name| !index.new.contains(name)) {
                return true;
            }
            let changed = self.changed_files(Side::Old, code.old);
            modules.retain(|name| index.old.file(name).is_some_and(|it| changed.contains(&it)));
            let mut resolvers = code.map(|code| Resolver::new(code, Vec::new()));
            modules.chunks(MODULES_AT_A_TIME).any(|batch| {
                code.old.load_modules(&mut batch.iter().copied());
                code.new.load_modules(&mut batch.iter().copied());
                batch.iter().any(|it| may_lose_a_name(it, &mut resolvers))
                    || code.old.budget().is_spent()
                    || code.new.budget().is_spent()
            })
        })
    }

    pub fn losses(
        &self,
        imports: &[&Import],
        side: &NewSide<'_>,
        loader: &Loader<'_>,
    ) -> Result<Losses> {
        self.with_code(side, loader, |code| {
            // Only a changed module can have begun to set a name that another no longer defines.
            let mut assigners = Vec::from_iter(self.changed_files(Side::New, code.new));
            assigners.retain(|file| code.new.is_python(*file));
            assigners.sort_unstable();
            let mut resolvers = Sides {
                old: Resolver::new(code.old, Vec::new()),
                new: Resolver::new(code.new, assigners),
            };
            code.new
                .load_modules(&mut imports.iter().map(|import| &*import.module));
            let names = imports.iter().map(|it| lost_names(it, &mut resolvers));
            let names = names.collect();
            // An old module that is not examined may have had any name, and so hides no loss.
            let mut unexamined = Unexamined::among(code.new.files(), code.new, Side::New);
            unexamined.retain(Unexamined::could_run);
            Losses { names, unexamined }
        })
    }

    fn changed_files(&self, side: Side, code: &Code<'_>) -> HashSet<FileId> {
        let files = self.delta.files().iter();
        let paths: HashSet<&str> = files.filter_map(|file| file.path_on(side)).collect();
        let files = code.files();
        files.filter(|it| paths.contains(code.path(*it))).collect()
    }

    fn with_code<T>(
        &self,
        side: &NewSide<'_>,
        loader: &Loader<'_>,
        work: impl for<'c> FnOnce(Sides<&'c Code<'c>>) -> T,
    ) -> Result<T> {
        let wheels = self.wheels.map(|it| it.target().open()).transpose()?;
        side.with_code(&wheels.old, loader, |old| {
            side.with_code(&wheels.new, loader, |new| Ok(work(Sides { old, new })))
        })
    }
}

fn may_lose_a_name(module: &str, resolvers: &mut Sides<Resolver<'_>>) -> bool {
    let old = resolvers.old.namespace(module);
    let new = resolvers.new.namespace(module);
    let (Some(before), Some(after)) = (old.definitions, new.definitions) else {
        return new.definitions.is_some();
    };
    // A name that leaves `__all__` is lost to the modules that star-import this one.
    let lists_less = match (&before.dunder_all, &after.dunder_all) {
        (Some(before), Some(after)) => !before.names.is_subset(&after.names),
        (before, after) => before.is_some() != after.is_some(),
    };
    let served = before.served.iter().map(|name| &**name);
    let mut names = old.names.keys().copied().chain(served);
    lists_less
        || (old.is_dynamic && !new.is_dynamic)
        || names.any(|name| matches!(resolvers.new.find_name(module, name), Lookup::Absent(_)))
}

/// The dotted names that an import found in the old wheel, and does not find in the new one. What was
/// broken before is not the upgrade's doing.
fn lost_names(import: &Import, resolvers: &mut Sides<Resolver<'_>>) -> Vec<String> {
    let Sides { old, new } = resolvers;
    let old_index = old.sources.index();
    let module = &*import.module;
    let top = top_level_name(module);
    if !old_index.contains(top) {
        return Vec::new();
    }
    if let Lookup::Absent(absence) = new.find_module(module) {
        // Another package may have this part of a namespace. If a backport has gone, Python has it.
        let was_ours = !absence.may_be_elsewhere || old_index.contains(&absence.name);
        let is_backport = absence.name == top && is_standard_library(NEWEST_MINOR, top);
        let was_absent = matches!(old.find_module(module), Lookup::Absent(_));
        return Vec::from_iter((was_ours && !is_backport && !was_absent).then_some(absence.name));
    }

    let mut lost = Vec::new();
    for name in import.named() {
        let Lookup::Absent(absence) = new.find_name(module, name) else {
            continue;
        };
        let is_lost = match old.find_name(module, name) {
            Lookup::Absent(_) => false,
            _ if !absence.may_be_elsewhere => true,
            Lookup::Unknown => false,
            // The package may make up for a submodule that is gone, but hardly for another name.
            Lookup::Present => {
                !old_index.contains(&absence.name)
                    || new.find_module(&absence.name) != Lookup::Unknown
            }
        };
        lost.extend(is_lost.then_some(absence.name));
    }
    lost
}

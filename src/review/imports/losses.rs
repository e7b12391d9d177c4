//! What the old wheel of a package has, and the new one surely lacks.

use super::modules::{Modules, WheelModel};
use crate::diff::{ApiChange, ApiChangeKind, Delta, Side};
use crate::error::Result;
use crate::fetch::Fetched;
use crate::python::{Import, Lookup, NEWEST_MINOR, is_standard_library};
use crate::source::Engine;
use std::collections::HashSet;

/// The changed modules are parsed this many at a time, until one has lost a name.
const MODULES_AT_A_TIME: usize = 8;

pub(super) struct Upgrade<'a> {
    /// Among all packages.
    pub position: usize,
    pub old: &'a Fetched,
    pub new: &'a Fetched,
    pub delta: &'a Delta,
}

impl Upgrade<'_> {
    /// Whether an API delta shows it, without any more work.
    pub fn loses_public_names(&self) -> bool {
        let is_removal = |change: &ApiChange| change.kind() == ApiChangeKind::Removed;
        self.delta.api_changes().iter().any(is_removal)
    }

    /// Packages import each other's private names too.
    pub fn loses_any_name(&self, engine: &Engine) -> Result<bool> {
        let files = self.delta.files().iter();
        let changed: HashSet<&str> = files.filter_map(|file| file.path_on(Side::Old)).collect();
        self.with_models(engine, |old, new| {
            if old.index.names().any(|name| !new.index.contains(name)) {
                return Ok(true);
            }
            let is_changed = |name: &&str| {
                old.index
                    .source(name)
                    .is_some_and(|it| changed.contains(&*it.place.name))
            };
            let modules = Vec::from_iter(old.index.names().filter(is_changed).map(str::to_owned));
            for batch in modules.chunks(MODULES_AT_A_TIME) {
                old.load(batch.to_vec())?;
                new.load(batch.to_vec())?;
                if batch.iter().any(|module| loses_a_name(module, old, new)) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// For each import, the dotted names that it asks for and the upgrade takes away.
    pub fn lost_names(&self, imports: &[&Import], engine: &Engine) -> Result<Vec<Vec<String>>> {
        self.with_models(engine, |old, new| {
            new.load(imports.iter().map(|import| import.module.clone()).collect())?;
            let is_ours = |import: &Import| old.index.contains(top_of(&import.module));
            let mut absent = Vec::from_iter(imports.iter().map(|import| match is_ours(import) {
                true => absences(import, new),
                false => Vec::new(),
            }));

            let suspects = imports
                .iter()
                .zip(&absent)
                .filter(|(_, absent)| !absent.is_empty());
            old.load(suspects.map(|(import, _)| import.module.clone()).collect())?;
            for (import, absent) in imports.iter().zip(&mut absent) {
                // What was broken before is not the upgrade's doing.
                let before = absences(import, old);
                absent.retain(|name| !before.contains(name));
                // Another package may have this part of a namespace.
                if !old.index.contains(&import.module)
                    && old.index.source(top_of(&import.module)).is_none()
                {
                    absent.clear();
                }
            }
            Ok(absent)
        })
    }

    fn with_models<T>(
        &self,
        engine: &Engine,
        work: impl FnOnce(&mut WheelModel<'_, '_>, &mut WheelModel<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        let (old, new) = (self.old.target().open()?, self.new.target().open()?);
        let (old, new) = (Modules::list(&old, engine)?, Modules::list(&new, engine)?);
        old.with_model(|old| new.with_model(|new| work(old, new)))
    }
}

fn loses_a_name(module: &str, old: &WheelModel<'_, '_>, new: &WheelModel<'_, '_>) -> bool {
    let (Some(before), Some(after)) = (old.module(module), new.module(module)) else {
        return false;
    };
    (before.may_have_any_name && !after.may_have_any_name)
        || before
            .star_imports
            .iter()
            .any(|star| !after.star_imports.contains(star))
        || before
            .names
            .iter()
            .any(|name| matches!(new.find_name(module, name), Lookup::Absent(_)))
}

fn absences(import: &Import, model: &WheelModel<'_, '_>) -> Vec<String> {
    let top = top_of(&import.module);
    match model.find_module(&import.module) {
        Lookup::Possible => {}
        // A backport has gone, and Python has the module itself.
        Lookup::Foreign if is_standard_library(NEWEST_MINOR, top) => return Vec::new(),
        Lookup::Foreign => return vec![top.to_owned()],
        Lookup::Absent(dotted) => return vec![dotted],
    }
    let absent = |name: &str| match model.find_name(&import.module, name) {
        Lookup::Absent(dotted) => Some(dotted),
        _ => None,
    };
    import
        .names
        .iter()
        .filter_map(|name| absent(name))
        .collect()
}

fn top_of(module: &str) -> &str {
    module.split('.').next().unwrap_or_default()
}

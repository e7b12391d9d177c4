//! Finds the public names and signatures that changed. Only the modules that the result depends on are parsed.

mod comparer;
mod definitions;
mod names;
mod scope;
mod signatures;

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::api::{ApiChange, ApiDelta};
use crate::diff::change::Direction;
use crate::diff::delta::Delta;
use crate::diff::location::Location;
use crate::diff::paths::{is_bytecode, module_stem};
use crate::python::{Code, Tests};
use crate::sides::{Side, Sides};
use crate::text::counted;
use crate::wording::Wording;
use comparer::{Cause, Comparer, Entry, brevity, removal};
use foldhash::HashSet;
use pysource::{FileId, Lookup, Sources, is_public_module, with_parents};
use scope::{Scope, is_api};
use std::collections::BTreeMap;

/// Compares the public API of two wheels. `changed` lists the new wheel's changed modules.
pub(super) fn compare<'m>(
    code: &'m Sides<Code<'m>>,
    tests: &Sides<Tests<'_>>,
    changed: Vec<FileId>,
) -> ApiDelta {
    let mut comparer = Comparer::new(code.as_ref(), changed);
    add_removed_modules(&tests.old, &mut comparer);
    for (module, file) in public_modules(&code.new) {
        let mut names = with_parents(&module);
        if let Some(top) = names.find(|name| !code.old.index().contains(name))
            && !tests.new.may_contain(file)
        {
            let location = Location::new(Side::New, code.new.path(file));
            comparer.add_new_name(Cause::Module(top.to_owned()), top.to_owned(), location);
        }
    }
    let scope = Scope::find(&tests.old, &mut comparer);
    names::compare(&scope, &mut comparer);
    comparer.finish()
}

/// The file of each module with a public name. Python source is preferred to an extension module of the same name.
fn public_modules(code: &Code<'_>) -> BTreeMap<String, FileId> {
    let mut modules = BTreeMap::new();
    for file in code.files().filter(|file| !is_bytecode(code.path(*file))) {
        if let Some(stem) = module_stem(code.path(file)) {
            let name = stem.trim_end_matches("/__init__").replace('/', ".");
            if is_public_module(&name) && (!modules.contains_key(&name) || code.is_python(file)) {
                modules.insert(name, file);
            }
        }
    }
    modules
}

/// Adds an entry for each removed module. A removed package gets one entry, without its submodules.
fn add_removed_modules(old_tests: &Tests<'_>, comparer: &mut Comparer<'_>) {
    let code = comparer.code;
    let mut seen = HashSet::default();
    for (module, file) in &public_modules(code.old) {
        let top = with_parents(module).find(|name| !code.new.index().contains(name));
        let Some(top) = top.filter(|top| is_api(*file, old_tests) && seen.insert(*top)) else {
            continue;
        };
        // `from package import module` still works if the package now defines that name itself.
        let resolver = &mut comparer.resolvers.new;
        let is_served = resolver.find_module(top) == Lookup::Unknown
            || top.rsplit_once('.').is_some_and(|(package, name)| {
                !matches!(resolver.find_name(package, name), Lookup::Absent(_))
            });
        let location = Location::new(Side::Old, code.old.path(*file));
        let cause = Cause::Module(top.to_owned());
        let entry = Entry::new(cause, removal(is_served), top, location);
        comparer.add(entry.with_detail("a module"));
    }
}

/// The single `api-removed` alert, which sums up all changes that certainly break a caller.
pub(crate) fn api_alert<'a>(
    changes: impl IntoIterator<Item = &'a ApiChange>,
    delta: &Delta,
) -> Option<Alert> {
    let sure = Vec::from_iter(changes.into_iter().filter(|it| it.is_sure()));
    let example = sure.iter().min_by_key(|change| brevity(change.name()).0)?;
    let changes = counted(sure.len(), "change");
    let release = small_release(delta).unwrap_or_default();
    let link = if sure.len() == 1 { ":" } else { ", such as" };
    let wording = Wording::new(&format!("{changes} can break a caller{release}{link} "))
        .value(&example.subject())
        .words(&format!(" ({})", example.kind()));
    let location = example.location.clone();
    Some(Alert::new(AlertKind::ApiRemoved, location, wording))
}

/// A phrase such as " in a minor release", if the version number suggests that nothing breaks.
fn small_release(delta: &Delta) -> Option<&'static str> {
    let old = delta.old_report().version()?;
    let new = delta.new_report().version()?;
    if delta.direction()? != Direction::Upgrade || old.is_prerelease() {
        return None;
    }
    if old.major() != new.major() {
        None
    } else if old.minor() != new.minor() {
        Some(" in a minor release")
    } else {
        Some(" in a patch release")
    }
}

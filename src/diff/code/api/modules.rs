//! Comparing which modules there are, and then each that both wheels have.

use super::classes;
use super::comparer::Comparer;
use super::entries::{Cause, Entry, Identity, brevity};
use super::kinds::removal;
use super::names::{Kept, compare_names};
use super::scope::Scope;
use crate::diff::location::Location;
use crate::python::{is_public_module, with_parents};
use crate::sides::{Side, Sides};
use foldhash::HashSet;
use std::collections::BTreeMap;

/// `files` has the path of each module's file.
pub(super) fn compare(
    scope: &Scope,
    files: &Sides<BTreeMap<String, &str>>,
    comparer: &mut Comparer<'_, '_>,
) {
    removed_modules(&files.old, comparer);
    let old_index = &comparer.resolvers.old.model.index;
    for module in files.new.keys().filter(|name| is_public_module(name)) {
        if let Some(top) = with_parents(module).find(|name| !old_index.contains(name)) {
            comparer
                .entries
                .count_as_added(Cause::Module(top.to_owned()));
        }
    }

    let mut kept = Vec::new();
    for module in &scope.modules {
        if is_public_module(module) && comparer.resolvers.new.model.index.contains(module) {
            compare_names(module, scope, comparer, &mut kept);
        }
    }
    for pair in under_shortest_paths(kept) {
        classes::compare_definitions(&pair.path, pair.name, pair.definitions, comparer);
    }
}

/// A removed package is one entry.
fn removed_modules(old_files: &BTreeMap<String, &str>, comparer: &mut Comparer<'_, '_>) {
    let new_index = &comparer.resolvers.new.model.index;
    let mut seen = HashSet::default();
    for (module, path) in old_files.iter().filter(|(name, _)| is_public_module(name)) {
        let top = with_parents(module).find(|name| !new_index.contains(name));
        let Some(top) = top.filter(|top| seen.insert(*top)) else {
            continue;
        };
        let kind = removal(comparer.resolvers.new.may_serve_module(top));
        let location = Location::new(Side::Old, path);
        let entry = Entry::new(Cause::Module(top.to_owned()), kind, top, location);
        comparer.add(entry.with_detail("a module"));
    }
}

/// Each pair of definitions once, in a fixed order.
fn under_shortest_paths(mut kept: Vec<Kept<'_>>) -> Vec<Kept<'_>> {
    kept.sort_by(|a, b| (a.is_alias, brevity(&a.path)).cmp(&(b.is_alias, brevity(&b.path))));
    let mut seen = HashSet::default();
    kept.retain(|it| {
        seen.insert((
            Identity::of(it.definitions.old),
            Identity::of(it.definitions.new),
        ))
    });
    kept
}

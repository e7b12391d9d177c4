//! Which changed packages may have lost something that another could use, public or not.

use crate::diff::{ApiChange, Delta};
use crate::engine::Engine;
use crate::python::Code;
use crate::review::environment::PackageCode;
use crate::review::result::PackageReview;
use crate::sides::{Side, Sides};
use pysource::{Binding, Definitions, Sources, Value, top_level_name};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The changed modules are parsed this many at a time, until one has lost something.
const MODULES_AT_A_TIME: usize = 8;

pub(in crate::review) fn losing_packages(
    changed: &[PackageCode<'_>],
    reviews: &[PackageReview],
    engine: &Engine,
) -> BTreeSet<usize> {
    let results = engine.threads.map(changed, |package| {
        let loses = match (
            &package.code.old,
            &package.code.new,
            reviews[package.position].delta(),
        ) {
            (Some(old), Some(new), Some(delta)) => may_lose(Sides { old, new }, delta),
            (old, ..) => old.is_some(),
        };
        loses.then_some(package.position)
    });
    results.into_iter().flatten().collect()
}

/// The packages that no longer install one of their top-level modules.
pub(in crate::review) fn vacating_packages(changed: &[PackageCode<'_>]) -> Vec<usize> {
    let vacates = |package: &&PackageCode<'_>| {
        let Sides { old, new } = &package.code;
        let mut modules = old.iter().flat_map(|old| old.index().names());
        modules.any(|name| {
            new.as_ref()
                .is_none_or(|new| !new.index().contains(top_level_name(name)))
        })
    };
    changed
        .iter()
        .filter(vacates)
        .map(|it| it.position)
        .collect()
}

fn may_lose(code: Sides<&Code<'_>>, delta: &Delta) -> bool {
    let index = code.map(Code::index);
    let mut modules = index.old.names();
    if delta.api_changes().iter().any(ApiChange::is_sure)
        || modules.iter().any(|name| !index.new.contains(name))
    {
        return true;
    }
    let files = delta.files().iter();
    let changed: HashSet<&str> = files.filter_map(|file| file.path_on(Side::Old)).collect();
    modules.retain(|name| {
        index
            .old
            .file(name)
            .is_some_and(|it| changed.contains(code.old.path(it)))
    });
    modules.chunks(MODULES_AT_A_TIME).any(|batch| {
        code.old.load_modules(&mut batch.iter().copied());
        code.new.load_modules(&mut batch.iter().copied());
        batch.iter().any(
            |name| match (code.old.module(name), code.new.module(name)) {
                (Some(old), Some(new)) => !keeps_all(&old.definitions, &new.definitions),
                _ => true,
            },
        )
    })
}

fn keeps_all(old: &Definitions, new: &Definitions) -> bool {
    // A name that leaves `__all__` is lost to the modules that star-import this one.
    let lists_all = match (&old.dunder_all, &new.dunder_all) {
        (Some(old), Some(new)) => old.names.is_subset(&new.names),
        (old, new) => old.is_some() == new.is_some(),
    };
    lists_all
        && old.star_imports == new.star_imports
        && (old.is_dynamic, &old.refused) == (new.is_dynamic, &new.refused)
        && old.served.is_subset(&new.served)
        && keeps_names(&old.names, &new.names)
}

/// Any change of a signature counts, since an override may not take a new parameter.
fn keeps_names(old: &BTreeMap<Box<str>, Binding>, new: &BTreeMap<Box<str>, Binding>) -> bool {
    old.iter().all(|(name, old)| {
        let Some(new) = new
            .get(name)
            .filter(|new| new.is_for_type_checkers == old.is_for_type_checkers)
        else {
            return false;
        };
        match (&old.value, &new.value) {
            (Value::Class(old), Value::Class(new)) => {
                (&old.bases, &old.constructor, old.is_dynamic)
                    == (&new.bases, &new.constructor, new.is_dynamic)
                    && old.abstract_methods == new.abstract_methods
                    && keeps_names(&old.members, &new.members)
            }
            (old, new) => old == new,
        }
    })
}

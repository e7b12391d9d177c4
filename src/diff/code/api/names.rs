//! Comparing the names that one module offers.

use super::comparer::Comparer;
use super::entries::{Cause, Entry, Identity};
use super::kinds::{self, removal};
use super::scope::Scope;
use crate::python::{Definition, Namespace, Target};
use crate::sides::{Side, Sides};

/// A name that both wheels have, with what it leads to.
pub(super) struct Kept<'m> {
    pub path: String,
    pub is_alias: bool,
    pub name: &'m str,
    pub definitions: Sides<Definition<'m>>,
}

/// Adds the names that are gone to the entries, and the touched ones that are not to `kept`.
pub(super) fn compare_names<'m>(
    module: &str,
    scope: &Scope,
    comparer: &mut Comparer<'m, '_>,
    kept: &mut Vec<Kept<'m>>,
) {
    let old = comparer.resolvers.old.namespace(module);
    let new = comparer.resolvers.new.namespace(module);
    // Of a module that is compiled or does not parse, nothing can be said.
    if new.outline.is_none() && new.is_open {
        return;
    }
    let is_stub = |side| {
        let source = comparer.resolvers.get(side).model.index.source(module);
        source.is_some_and(|source| source.is_stub)
    };
    // A stub often leaves out what the source had.
    let shows_all_names = is_stub(Side::Old) || !is_stub(Side::New);

    for (name, found) in &old.names {
        if !found.is_public || !scope.touched.contains(*name) || !comparer.spend_on(name) {
            continue;
        }
        let path = format!("{module}.{name}");
        let was_for_type_checkers = found.definition.binding.is_for_type_checkers;
        let now = new.names.get(name).map(|found| found.definition);
        match now {
            Some(now)
                if now.binding.is_for_type_checkers
                    && !was_for_type_checkers
                    && !new.may_serve(name) =>
            {
                removed_name(&path, name, found.definition, &new, comparer);
            }
            Some(now) => kept.extend(follow_both(path, name, found.definition, now, comparer)),
            None if shows_all_names => removed_name(&path, name, found.definition, &new, comparer),
            None => {}
        }
    }
    no_longer_served(
        module,
        Sides {
            old: &old,
            new: &new,
        },
        comparer,
    );
    if old.outline.is_some() || !old.is_open {
        count_added_names(
            Sides {
                old: &old,
                new: &new,
            },
            comparer,
        );
    }
}

/// A deprecated name often spends its last releases in `__getattr__`.
fn no_longer_served<'m>(
    module: &str,
    namespaces: Sides<&Namespace<'m>>,
    comparer: &mut Comparer<'m, '_>,
) {
    let Sides { old, new } = namespaces;
    let (Some(outline), Some(server)) = (old.outline, old.names.get("__getattr__")) else {
        return;
    };
    for name in outline.served.iter().map(|name| &**name) {
        let path = format!("{module}.{name}");
        let is_public = !name.starts_with('_') || name == "__version__";
        let is_kept = new.names.contains_key(name)
            || new.outline.is_some_and(|it| it.served.contains(name))
            || comparer.resolvers.new.model.index.contains(&path);
        if comparer.spend_on(&path) && is_public && !is_kept && !old.names.contains_key(name) {
            let cause = Cause::Name(Identity::of(server.definition), name);
            let location = comparer.locate(Side::Old, server.definition);
            let entry = Entry::new(cause, removal(new.is_open), &path, location);
            comparer.add(entry.with_detail("it was served on demand"));
        }
    }
}

fn follow_both<'m>(
    path: String,
    name: &'m str,
    old: Definition<'m>,
    new: Definition<'m>,
    comparer: &mut Comparer<'m, '_>,
) -> Option<Kept<'m>> {
    let Target::Defined(old_end) = comparer.resolvers.old.follow(old) else {
        return None;
    };
    let Target::Defined(new_end) = comparer.resolvers.new.follow(new) else {
        return None;
    };
    let outline = &comparer.resolvers.new.model.module(new_end.module)?.outline;
    let under_own_name = outline.bindings.get(name);
    Some(Kept {
        path,
        is_alias: !under_own_name.is_some_and(|it| std::ptr::eq(it, new_end.binding)),
        name,
        definitions: Sides {
            old: old_end,
            new: new_end,
        },
    })
}

fn removed_name<'m>(
    path: &str,
    name: &'m str,
    old: Definition<'m>,
    new: &Namespace<'_>,
    comparer: &mut Comparer<'m, '_>,
) {
    let target = comparer.resolvers.old.follow(old);
    let is_own_module = matches!(&target, Target::Module(module) if module == path);
    let is_module_now = comparer.resolvers.new.model.index.contains(path);
    // The module says that it has the name, and has the means to make it.
    let is_made_at_run_time = new.lists(name) && new.may_serve(name);
    if is_own_module || is_module_now || is_made_at_run_time {
        return;
    }

    let (origin, detail) = match target {
        Target::Defined(origin) => (origin, kinds::describe(&origin.binding.meaning, false)),
        Target::Module(_) => (old, "a module"),
        Target::Unknown => (old, ""),
    };
    let cause = Cause::Name(Identity::of(origin), name);
    let shown = if is_gone(origin, name, comparer) {
        origin
    } else {
        old
    };
    let location = comparer.locate(Side::Old, shown);
    let entry = Entry::new(cause, removal(new.may_serve(name)), path, location);
    comparer.add(entry.with_detail(detail));
}

/// Otherwise it is only an import of it that is gone.
fn is_gone(origin: Definition<'_>, name: &str, comparer: &mut Comparer<'_, '_>) -> bool {
    let old = comparer.resolvers.old.namespace(origin.module);
    let new = comparer.resolvers.new.namespace(origin.module);
    old.names.contains_key(name) && !new.names.contains_key(name)
}

fn count_added_names<'m>(namespaces: Sides<&Namespace<'m>>, comparer: &mut Comparer<'m, '_>) {
    for (name, found) in &namespaces.new.names {
        if !found.is_public || namespaces.old.names.contains_key(name) {
            continue;
        }
        let origin = match comparer.resolvers.new.follow(found.definition) {
            Target::Defined(origin) => origin,
            Target::Unknown => found.definition,
            Target::Module(_) => continue,
        };
        comparer
            .entries
            .count_as_added(Cause::Name(Identity::of(origin), name));
    }
}

//! Compares the public names of each module.

use super::comparer::{BindingId, Cause, Comparer, Entry, brevity, removal};
use super::definitions::{compare_definitions, describe};
use super::scope::Scope;
use crate::sides::{Side, Sides};
use foldhash::HashSet;
use pysource::{Definition, Lookup, Namespace, Sources, Target, is_public_module};

/// A name that both wheels have, with the definitions that it resolves to.
struct Kept<'m> {
    path: String,
    is_alias: bool,
    name: &'m str,
    definitions: Sides<Definition<'m>>,
}

/// Compares the public modules in the scope that both wheels have.
pub(super) fn compare<'m>(scope: &Scope<'_>, comparer: &mut Comparer<'m>) {
    let mut kept = Vec::new();
    for module in &scope.modules {
        if is_public_module(module) && comparer.code.new.index().contains(module) {
            compare_module(module, scope, comparer, &mut kept);
        }
    }
    // Each pair of definitions is compared once, under its shortest path.
    kept.sort_by(|a, b| (a.is_alias, brevity(&a.path)).cmp(&(b.is_alias, brevity(&b.path))));
    let mut seen = HashSet::default();
    for pair in kept {
        let Sides { old, new } = pair.definitions.map(BindingId::of);
        if seen.insert((old, new)) {
            compare_definitions(&pair.path, pair.name, pair.definitions, comparer);
        }
    }
}

/// Adds entries for removed names, and puts the other names from `scope.touched` in `kept`.
fn compare_module<'m>(
    module: &str,
    scope: &Scope<'_>,
    comparer: &mut Comparer<'m>,
    kept: &mut Vec<Kept<'m>>,
) {
    let old = &*comparer.resolvers.old.namespace(module);
    let new = &*comparer.resolvers.new.namespace(module);
    // The names of a module that is compiled or does not parse are unknown, so no removal can be reported.
    let is_unknown = |names: &Namespace<'_>| names.definitions.is_none() && names.is_dynamic;
    if is_unknown(new) {
        return;
    }
    // A stub often omits names, so a module that now has only a stub is not checked for missing ones.
    let is_stub = comparer.code.map(|code| code.index().is_stub(module));
    let shows_all_names = is_stub.old || !is_stub.new;

    for (name, found) in &old.names {
        let before = found.definition;
        if !found.is_public || !scope.touched.contains(name) {
            continue;
        }
        if !comparer.budget().keep(module.len() + name.len()) {
            return;
        }
        let Some(now) = new.names.get(name).map(|found| found.definition) else {
            if shows_all_names {
                add_removal(module, name, before, comparer);
            }
            continue;
        };
        if now.binding.is_for_type_checkers
            && !before.binding.is_for_type_checkers
            && matches!(
                comparer.resolvers.new.find_name(module, name),
                Lookup::Absent(_)
            )
        {
            add_removal(module, name, before, comparer);
        } else {
            let path = format!("{module}.{name}");
            kept.extend(follow_both(path, name, before, now, comparer));
        }
    }
    add_no_longer_served(module, Sides { old, new }, comparer);
    if !is_unknown(old) {
        add_new_names(module, Sides { old, new }, comparer);
    }
}

/// Adds entries for names that a module's `__getattr__` no longer provides. Deprecated names often end up there.
fn add_no_longer_served<'m>(
    module: &str,
    namespaces: Sides<&Namespace<'m>>,
    comparer: &mut Comparer<'m>,
) {
    let Sides { old, new } = namespaces;
    let (Some(definitions), Some(getattr)) = (old.definitions, old.names.get("__getattr__")) else {
        return;
    };
    for name in definitions.served.iter().map(|name| &**name) {
        let is_public = !name.starts_with('_') || name == "__version__";
        let is_still_served = new.definitions.is_some_and(|it| it.served.contains(name));
        let is_defined = old.names.contains_key(name) || new.names.contains_key(name);
        if !is_public || is_still_served || is_defined {
            continue;
        }
        let lookup = comparer.resolvers.new.find_name(module, name);
        if lookup != Lookup::Present {
            let cause = Cause::Name(BindingId::of(getattr.definition), name);
            let location = comparer.locate(Side::Old, getattr.definition);
            let kind = removal(lookup == Lookup::Unknown);
            let entry = Entry::new(cause, kind, &format!("{module}.{name}"), location);
            comparer.add(entry.with_detail("it was provided by `__getattr__`"));
        }
    }
}

fn follow_both<'m>(
    path: String,
    name: &'m str,
    old: Definition<'m>,
    new: Definition<'m>,
    comparer: &mut Comparer<'m>,
) -> Option<Kept<'m>> {
    let Target::Defined(old) = comparer.resolvers.old.follow(old) else {
        return None;
    };
    let Target::Defined(new) = comparer.resolvers.new.follow(new) else {
        return None;
    };
    let defining_module = comparer.code.new.module(new.module)?;
    let under_own_name = defining_module.definitions.names.get(name);
    Some(Kept {
        path,
        is_alias: !under_own_name.is_some_and(|it| std::ptr::eq(it, new.binding)),
        name,
        definitions: Sides { old, new },
    })
}

fn add_removal<'m>(module: &str, name: &'m str, old: Definition<'m>, comparer: &mut Comparer<'m>) {
    let path = format!("{module}.{name}");
    let target = comparer.resolvers.old.follow(old);
    // A removed submodule has an entry of its own.
    if matches!(&target, Target::Module(submodule) if *submodule == path) {
        return;
    }
    let resolver = &mut comparer.resolvers.new;
    let kind = match resolver.find_name(module, name) {
        Lookup::Present => return,
        // The name is still in `__all__`, and the module can create it dynamically.
        Lookup::Unknown if resolver.namespace(module).lists(name) => return,
        lookup => removal(lookup == Lookup::Unknown),
    };

    let (origin, detail) = match target {
        Target::Defined(origin) => (origin, describe(&origin.binding.value, false)),
        Target::Module(_) => (old, "a module"),
        Target::Unknown => (old, ""),
    };
    // If the definition still exists, the entry points to the removed import instead.
    let before = comparer.resolvers.old.namespace(origin.module);
    let after = comparer.resolvers.new.namespace(origin.module);
    let gone = before
        .names
        .get(name)
        .filter(|_| !after.names.contains_key(name));
    let location = comparer.locate(Side::Old, gone.map_or(old, |it| it.definition));
    let cause = Cause::Name(BindingId::of(origin), name);
    comparer.add(Entry::new(cause, kind, &path, location).with_detail(detail));
}

fn add_new_names<'m>(module: &str, namespaces: Sides<&Namespace<'m>>, comparer: &mut Comparer<'m>) {
    for (name, found) in &namespaces.new.names {
        if !found.is_public || namespaces.old.names.contains_key(name) {
            continue;
        }
        let origin = match comparer.resolvers.new.follow(found.definition) {
            Target::Defined(origin) => origin,
            Target::Unknown => found.definition,
            Target::Module(_) => continue,
        };
        let location = comparer.locate(Side::New, found.definition);
        comparer.add_new_name(
            Cause::Name(BindingId::of(origin), name),
            format!("{module}.{name}"),
            location,
        );
    }
}

//! Comparing two definitions of a name, and the members that classes have or inherit.

use super::comparer::Comparer;
use super::entries::{Cause, Entry, Identity};
use super::{kinds, signatures};
use crate::diff::api::ApiChangeKind;
use crate::python::{Ancestor, Definition, Function, Intent, Lineage, Meaning};
use crate::sides::{Side, Sides};
use foldhash::HashMap;

/// A class can inherit one that is nested in it, so this has to end somewhere.
const DEEPEST_NESTING: usize = 3;
/// Without one of these, an operator or a statement stops working.
const PROTOCOL_METHODS: [&str; 11] = [
    "__aenter__",
    "__aiter__",
    "__await__",
    "__call__",
    "__delitem__",
    "__enter__",
    "__getitem__",
    "__iter__",
    "__len__",
    "__next__",
    "__setitem__",
];

/// A name that is compared, with what the entries about it have in common.
#[derive(Clone)]
struct Subject<'p, 'm> {
    path: &'p str,
    cause: Cause<'m>,
    is_inherited: bool,
    /// The classes around it.
    depth: usize,
}

impl<'m> Subject<'_, 'm> {
    fn entry(
        &self,
        kind: ApiChangeKind,
        side: Side,
        at: Definition<'_>,
        comparer: &Comparer<'_, '_>,
    ) -> Entry<'m> {
        let location = comparer.locate(side, at);
        Entry {
            is_inherited: self.is_inherited,
            ..Entry::new(self.cause.clone(), kind, self.path, location)
        }
    }
}

/// For what a module offers as `name`.
pub(super) fn compare_definitions<'m>(
    path: &str,
    name: &'m str,
    definitions: Sides<Definition<'m>>,
    comparer: &mut Comparer<'m, '_>,
) {
    let subject = Subject {
        path,
        cause: Cause::Name(Identity::of(definitions.old), name),
        is_inherited: false,
        depth: 0,
    };
    compare(&subject, definitions, comparer);
}

fn compare<'m>(
    subject: &Subject<'_, 'm>,
    definitions: Sides<Definition<'m>>,
    comparer: &mut Comparer<'m, '_>,
) {
    let meanings = definitions.map(|definition| &definition.binding.meaning);
    if kinds::breaks_users(meanings.old, meanings.new) {
        let Sides { old, new } = meanings.map(|it| kinds::describe(it, subject.depth > 0));
        let entry = subject.entry(
            ApiChangeKind::KindChanged,
            Side::New,
            definitions.new,
            comparer,
        );
        return comparer.add(entry.with_detail(&format!("was {old}, is {new}")));
    }
    let Some(new_class) = Ancestor::of(definitions.new) else {
        if let (Meaning::Function(old), Meaning::Function(new)) = (meanings.old, meanings.new) {
            compare_calls(subject, definitions, Sides { old, new }, comparer);
        }
        return;
    };
    let new = Lineage::of(new_class, &mut comparer.resolvers.new);
    if let Some(old_class) = Ancestor::of(definitions.old) {
        let old = Lineage::of(old_class, &mut comparer.resolvers.old);
        if subject.depth < DEEPEST_NESTING && !old.is_like(&new) {
            let lineages = Sides { old, new };
            compare_constructors(subject, &lineages, comparer);
            compare_members(subject, &lineages, comparer);
        }
    } else if let (Meaning::Function(old), Some((giver, new))) = (meanings.old, new.constructor()) {
        let definitions = Sides {
            new: giver,
            ..definitions
        };
        compare_calls(subject, definitions, Sides { old, new }, comparer);
    }
}

fn compare_calls<'m>(
    subject: &Subject<'_, 'm>,
    definitions: Sides<Definition<'m>>,
    functions: Sides<&Function>,
    comparer: &mut Comparer<'m, '_>,
) {
    comparer.resolvers.old.steps += functions.old.parameters.len() + functions.new.parameters.len();
    if comparer.is_exhausted() {
        return;
    }
    for fault in signatures::breaks(functions) {
        let mut entry = subject.entry(
            fault.kind,
            fault.side,
            *definitions.get(fault.side),
            comparer,
        );
        entry.change.location.line = Some(fault.line);
        entry.change.parameter = Some(fault.parameter);
        comparer.add(entry.with_detail(&fault.detail));
    }
}

fn compare_constructors<'m>(
    class: &Subject<'_, 'm>,
    lineages: &Sides<Lineage<'m>>,
    comparer: &mut Comparer<'m, '_>,
) {
    let (Some(old), Some(new)) = (lineages.old.constructor(), lineages.new.constructor()) else {
        return;
    };
    let givers = Sides {
        old: old.0,
        new: new.0,
    };
    let subject = Subject {
        cause: Cause::Constructor {
            old: Identity::of(givers.old),
            new: Identity::of(givers.new),
        },
        is_inherited: Identity::of(givers.old) != Identity::of(lineages.old.classes[0].definition),
        ..class.clone()
    };
    compare_calls(
        &subject,
        givers,
        Sides {
            old: old.1,
            new: new.1,
        },
        comparer,
    );
}

fn compare_members<'m>(
    class: &Subject<'_, 'm>,
    lineages: &Sides<Lineage<'m>>,
    comparer: &mut Comparer<'m, '_>,
) {
    let old_members = public_members(&lineages.old, comparer);
    let new_members = public_members(&lineages.new, comparer);
    for (name, member) in meant_in_order(&old_members) {
        let old = member.holding;
        // An override changes along with the method that it overrides.
        let first_of_all = member.first_of_all;
        let is_own = lineages.old.classes[0].class.members.get(name);
        let path = format!("{}.{name}", class.path);
        let subject = Subject {
            path: &path,
            cause: Cause::Name(Identity::of(first_of_all), name),
            is_inherited: !is_own.is_some_and(|own| std::ptr::eq(own, first_of_all.binding)),
            depth: class.depth + 1,
        };
        match new_members.get(name).map(|member| member.holding) {
            // Python gives these their arguments by position, whatever they are called.
            Some(_) if name.starts_with("__") && name != "__call__" => {}
            Some(new) => compare(&subject, Sides { old, new }, comparer),
            None => removed_member(&subject, old, lineages.new.may_serve(name), comparer),
        }
        if !comparer.spend_on(&path) {
            return;
        }
    }
    for (name, member) in &new_members {
        if member.is_meant && !old_members.contains_key(name) {
            let cause = Cause::Name(Identity::of(member.first_of_all), name);
            comparer.entries.count_as_added(cause);
        }
    }
}

fn removed_member<'m>(
    subject: &Subject<'_, 'm>,
    old: Definition<'m>,
    may_be_served: bool,
    comparer: &mut Comparer<'m, '_>,
) {
    let entry = subject.entry(kinds::removal(may_be_served), Side::Old, old, comparer);
    comparer.add(entry.with_detail(kinds::describe(&old.binding.meaning, true)));
}

/// What a class and its bases say of one name.
#[derive(Clone, Copy)]
struct Member<'m> {
    holding: Definition<'m>,
    first_of_all: Definition<'m>,
    /// Some definition of it is more than incidental.
    is_meant: bool,
}

fn public_members<'m>(
    lineage: &Lineage<'m>,
    comparer: &mut Comparer<'_, '_>,
) -> HashMap<&'m str, Member<'m>> {
    let mut members = HashMap::default();
    for (name, definition) in lineage.members() {
        if !comparer.spend_on(name) {
            break;
        }
        if name.starts_with('_') && !PROTOCOL_METHODS.contains(&name) {
            continue;
        }
        let member = members.entry(name).or_insert(Member {
            holding: definition,
            first_of_all: definition,
            is_meant: false,
        });
        member.first_of_all = definition;
        member.is_meant |= definition.binding.intent != Intent::Incidental;
    }
    members
}

fn meant_in_order<'m>(members: &HashMap<&'m str, Member<'m>>) -> Vec<(&'m str, Member<'m>)> {
    let meant = members.iter().filter(|(_, member)| member.is_meant);
    let mut sorted = Vec::from_iter(meant.map(|(name, member)| (*name, *member)));
    sorted.sort_unstable_by_key(|(name, _)| *name);
    sorted
}

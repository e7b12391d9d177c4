//! Compares the old and new definition of a name, including the members that a class defines or inherits.

use super::comparer::{BindingId, Cause, Comparer, Entry, removal};
use super::signatures;
use crate::diff::api::ApiChangeKind;
use crate::sides::{Side, Sides};
use foldhash::HashMap;
use pysource::{ClassDefinition, Definition, Function, Hierarchy, Intent, Value};

/// Nested classes are compared only to this depth, since inheritance can make the nesting cyclic.
const DEEPEST_NESTING: usize = 3;
/// If one of these methods is removed, an operator or a statement stops working.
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
    /// The number of classes that enclose the name.
    depth: usize,
}

impl<'m> Subject<'_, 'm> {
    fn entry(
        &self,
        kind: ApiChangeKind,
        side: Side,
        at: Definition<'_>,
        comparer: &Comparer<'_>,
    ) -> Entry<'m> {
        let location = comparer.locate(side, at);
        Entry {
            is_inherited: self.is_inherited,
            ..Entry::new(self.cause.clone(), kind, self.path, location)
        }
    }
}

/// Compares the old and new definition of `name`, which users reach as `path`.
pub(super) fn compare_definitions<'m>(
    path: &str,
    name: &'m str,
    definitions: Sides<Definition<'m>>,
    comparer: &mut Comparer<'m>,
) {
    let subject = Subject {
        path,
        cause: Cause::Name(BindingId::of(definitions.old), name),
        is_inherited: false,
        depth: 0,
    };
    compare(&subject, definitions, comparer);
}

fn compare<'m>(
    subject: &Subject<'_, 'm>,
    definitions: Sides<Definition<'m>>,
    comparer: &mut Comparer<'m>,
) {
    let values = definitions.map(|definition| &definition.binding.value);
    if breaks_users(values.old, values.new) {
        let Sides { old, new } = values.map(|it| describe(it, subject.depth > 0));
        let kind = ApiChangeKind::KindChanged;
        let entry = subject.entry(kind, Side::New, definitions.new, comparer);
        return comparer.add(entry.with_detail(&format!("was {old}, is now {new}")));
    }
    let Some(new_class) = ClassDefinition::of(definitions.new) else {
        if let (Value::Function(old), Value::Function(new)) = (values.old, values.new) {
            compare_calls(subject, definitions, Sides { old, new }, comparer);
        }
        return;
    };
    let new = Hierarchy::of(new_class, &mut comparer.resolvers.new);
    if let Some(old_class) = ClassDefinition::of(definitions.old) {
        let old = Hierarchy::of(old_class, &mut comparer.resolvers.old);
        if subject.depth < DEEPEST_NESTING && !old.is_like(&new, comparer.budget()) {
            let hierarchies = Sides { old, new };
            compare_constructors(subject, &hierarchies, comparer);
            compare_members(subject, &hierarchies, comparer);
        }
    } else if let (Value::Function(old), Some((definer, new))) = (values.old, new.constructor()) {
        let definitions = Sides {
            new: definer,
            ..definitions
        };
        compare_calls(subject, definitions, Sides { old, new }, comparer);
    }
}

fn compare_calls<'m>(
    subject: &Subject<'_, 'm>,
    definitions: Sides<Definition<'m>>,
    functions: Sides<&Function>,
    comparer: &mut Comparer<'m>,
) {
    let size = functions.old.size() + functions.new.size();
    if !comparer.budget().scan(size) {
        return;
    }
    for fault in signatures::breaks(functions) {
        let definition = *definitions.get(fault.side);
        let mut entry = subject.entry(fault.kind, fault.side, definition, comparer);
        entry.change.location.line = Some(fault.line);
        entry.change.parameter = Some(fault.parameter);
        comparer.add(entry.with_detail(&fault.detail));
    }
}

fn compare_constructors<'m>(
    class: &Subject<'_, 'm>,
    hierarchies: &Sides<Hierarchy<'m>>,
    comparer: &mut Comparer<'m>,
) {
    let (Some(old), Some(new)) = (hierarchies.old.constructor(), hierarchies.new.constructor())
    else {
        return;
    };
    let definers = Sides { old, new }.map(|(definer, _)| definer);
    let subject = Subject {
        cause: Cause::Constructor {
            old: BindingId::of(definers.old),
            new: BindingId::of(definers.new),
        },
        is_inherited: BindingId::of(definers.old)
            != BindingId::of(hierarchies.old.classes[0].definition),
        ..class.clone()
    };
    let functions = Sides { old, new }.map(|(_, function)| function);
    compare_calls(&subject, definers, functions, comparer);
}

fn compare_members<'m>(
    class: &Subject<'_, 'm>,
    hierarchies: &Sides<Hierarchy<'m>>,
    comparer: &mut Comparer<'m>,
) {
    let old_members = public_members(&hierarchies.old, comparer);
    let new_members = public_members(&hierarchies.new, comparer);
    for (name, member) in intended_in_order(&old_members) {
        let old = member.effective;
        // Using the base class's definition as the cause merges an override's change with that of the base method.
        let original = member.original;
        let is_own = hierarchies.old.classes[0].class.members.get(name);
        let path = format!("{}.{name}", class.path);
        let subject = Subject {
            path: &path,
            cause: Cause::Name(BindingId::of(original), name),
            is_inherited: !is_own.is_some_and(|own| std::ptr::eq(own, original.binding)),
            depth: class.depth + 1,
        };
        match new_members.get(name).map(|member| member.effective) {
            // Python calls special methods with positional arguments, so their parameter names do not matter.
            Some(_) if name.starts_with("__") && name != "__call__" => {}
            Some(new) => compare(&subject, Sides { old, new }, comparer),
            None => removed_member(&subject, old, hierarchies.new.may_serve(name), comparer),
        }
        if !comparer.budget().scan(path.len()) {
            return;
        }
    }
    for (name, member) in &new_members {
        if member.is_intended && !old_members.contains_key(name) {
            let cause = Cause::Name(BindingId::of(member.original), name);
            let location = comparer.locate(Side::New, member.effective);
            comparer.add_new_name(cause, format!("{}.{name}", class.path), location);
        }
    }
}

fn removed_member<'m>(
    subject: &Subject<'_, 'm>,
    old: Definition<'m>,
    may_be_served: bool,
    comparer: &mut Comparer<'m>,
) {
    let entry = subject.entry(removal(may_be_served), Side::Old, old, comparer);
    comparer.add(entry.with_detail(describe(&old.binding.value, true)));
}

/// The definitions of one member name in a class and its bases.
#[derive(Clone, Copy)]
struct Member<'m> {
    /// The definition that attribute lookup finds.
    effective: Definition<'m>,
    /// The definition in the most distant base class, which the others override.
    original: Definition<'m>,
    /// Whether any of the definitions is meant as API, and so is not `Intent::Incidental`.
    is_intended: bool,
}

fn public_members<'m>(
    hierarchy: &Hierarchy<'m>,
    comparer: &Comparer<'_>,
) -> HashMap<&'m str, Member<'m>> {
    let mut members = HashMap::default();
    for (name, definition) in hierarchy.members() {
        if !comparer.budget().scan(name.len()) {
            break;
        }
        if name.starts_with('_') && !PROTOCOL_METHODS.contains(&name) {
            continue;
        }
        let member = members.entry(name).or_insert(Member {
            effective: definition,
            original: definition,
            is_intended: false,
        });
        member.original = definition;
        member.is_intended |= definition.binding.intent != Intent::Incidental;
    }
    members
}

fn intended_in_order<'m>(members: &HashMap<&'m str, Member<'m>>) -> Vec<(&'m str, Member<'m>)> {
    let intended = members.iter().filter(|(_, member)| member.is_intended);
    let mut sorted = Vec::from_iter(intended.map(|(name, member)| (*name, *member)));
    sorted.sort_unstable_by_key(|(name, _)| *name);
    sorted
}

/// Describes the kind of a value, such as "a class". The text is empty if the source does not show the kind.
pub(super) fn describe(value: &Value, is_member: bool) -> &'static str {
    match value {
        Value::Function(function) => match (function.is_async, is_member) {
            (true, true) => "an async method",
            (true, false) => "an async function",
            (false, true) => "a method",
            (false, false) => "a function",
        },
        Value::Class(_) => "a class",
        Value::Property => "a property",
        _ if is_member => "an attribute",
        Value::Constant => "a constant",
        Value::Reference(_) | Value::Unknown => "",
    }
}

/// Whether the kind of a value changed incompatibly. Decorated functions are skipped, since a decorator can return
/// anything. Replacing a function with a class is compatible, since a class is callable too.
fn breaks_users(old: &Value, new: &Value) -> bool {
    let is_plain = |value: &Value| match value {
        Value::Function(function) => function.decorators.is_empty(),
        _ => true,
    };
    let differs = match (old, new) {
        // Dropping `async` is not reported, since the function may still return an awaitable.
        (Value::Function(old), Value::Function(new)) => !old.is_async && new.is_async,
        (Value::Function(_), Value::Property | Value::Constant)
        | (Value::Class(_), Value::Function(_) | Value::Constant)
        | (Value::Property | Value::Constant, Value::Function(_))
        | (Value::Constant, Value::Class(_)) => true,
        _ => false,
    };
    differs && is_plain(old) && is_plain(new)
}

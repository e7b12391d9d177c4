//! Classes that no longer fit their bases: an override that does not take what the base passes to it,
//! and a method that has become abstract.

use super::calls::Callee;
use super::guards::is_under_condition;
use super::result::{Break, Cause, Refusal};
use super::upgrade::{Side, Upgrade};
use crate::definitions::Value;
use crate::evaluate::{Object, Unit};
use crate::hierarchy::ClassDefinition;
use crate::resolve::Definition;
use crate::signature::{Arguments, Function, Mismatch, ParameterKind};
use crate::uses::{BlockKind, Failures, Term, Use, UseKind};
use ruff_python_ast::name::Name;

/// Each break has its line.
pub(super) fn of_class<'m>(upgrade: &mut Upgrade<'m>, class: ClassDefinition<'m>) -> Vec<Break> {
    let hierarchy = upgrade.new.evaluator.hierarchy(class);
    if hierarchy
        .classes
        .iter()
        .all(|it| upgrade.is_own(it.definition.module))
    {
        return Vec::new();
    }
    let mut breaks = Vec::new();
    for (name, binding) in &class.class.members {
        if let Value::Function(function) = &binding.value
            && function.decorators.is_empty()
            && !name.starts_with("__")
            && !binding.is_for_type_checkers
            && let Some(found) = of_override(upgrade, class, name, function)
        {
            breaks.push(Break {
                line: binding.line,
                ..found
            });
        }
    }
    breaks.extend(of_abstract_methods(upgrade, class));
    breaks
}

/// The first method of a name that a class inherits from another package.
fn inherited<'m>(
    side: &mut Side<'m>,
    own: &[&str],
    class: ClassDefinition<'m>,
    name: &str,
) -> Option<Callee<'m>> {
    let hierarchy = side.evaluator.hierarchy(class);
    side.environment
        .budget()
        .scan(hierarchy.classes.len() * name.len());
    let mut definers = hierarchy
        .classes
        .iter()
        .filter(|it| it.class.members.contains_key(name));
    let base = definers.find(|it| own.binary_search(&it.definition.module).is_err())?;
    let (module, binding) = (base.definition.module, &base.class.members[name]);
    match &side.evaluator.objects_of(Definition { module, binding })[..] {
        [method @ Object::Function(_)] => Callee::of(side, method),
        _ => None,
    }
}

fn of_override<'m>(
    upgrade: &mut Upgrade<'m>,
    class: ClassDefinition<'m>,
    name: &str,
    own: &Function,
) -> Option<Break> {
    let base = inherited(&mut upgrade.new, &upgrade.own_modules, class, name)?;
    if !upgrade
        .new
        .environment
        .budget()
        .scan(base.function.size() + own.size())
        || takes_all_of(own, base.function)
    {
        return None;
    }
    let was = inherited(&mut upgrade.old, &upgrade.own_modules, class, name);
    let method = Override { class, name, own };
    let old_function = was.map(|it| it.function);
    let earlier = old_function.filter(|old| old.parameters != base.function.parameters);
    let mismatch = method.refused_call(&mut upgrade.new, &upgrade.own_modules, base, earlier)?;
    if was.is_some_and(|was| {
        method
            .refused_call(&mut upgrade.old, &upgrade.own_modules, was, None)
            .is_some()
    }) {
        return None;
    }
    let refusal = Refusal {
        mismatch,
        old_parameters: old_function.unwrap_or(own).spelled_parameters(),
        new_parameters: base.function.spelled_parameters(),
    };
    let name = base.name(&mut upgrade.new);
    Some(Break::new(name, Cause::Override(refusal), &[base.module]))
}

/// Whether a function takes every argument of another, by position and by keyword.
fn takes_all_of(function: &Function, other: &Function) -> bool {
    let parameters = || other.parameters.iter();
    let call = |positional: usize| Arguments {
        positional,
        keywords: (parameters()
            .skip(positional)
            .filter(|it| it.takes_keyword()))
        .map(|it| Name::new(&it.name))
        .collect(),
        ..Arguments::default()
    };
    let fewest = parameters()
        .filter(|it| it.kind == ParameterKind::PositionalOnly)
        .count();
    let most = parameters().filter(|it| it.is_positional()).count();
    function.bind(&call(fewest)).is_ok() && function.bind(&call(most)).is_ok()
}

struct Override<'o, 'm> {
    class: ClassDefinition<'m>,
    name: &'o str,
    own: &'o Function,
}

impl<'m> Override<'_, 'm> {
    /// Finds a call in the base's package that the base's method takes and the override does not.
    ///
    /// Calls on `self` in the bases count. If the method had the signature `earlier`, so does any call
    /// of its name that only the new signature takes.
    fn refused_call(
        &self,
        side: &mut Side<'m>,
        own_modules: &[&str],
        base: Callee<'m>,
        earlier: Option<&Function>,
    ) -> Option<Mismatch> {
        let hierarchy = side.evaluator.hierarchy(self.class);
        let mut modules = Vec::from_iter(hierarchy.classes.iter().map(|it| it.definition.module));
        modules.retain(|module| own_modules.binary_search(module).is_err());
        modules.dedup();
        let mut units = Vec::from_iter(modules.iter().filter_map(|it| side.evaluator.unit(it)));
        if earlier.is_some() {
            units.extend(side.units_with(self.name, base.module));
        }
        for unit in units {
            if !side.environment.budget().scan(unit.uses.all.len()) {
                return None;
            }
            for usage in &unit.uses.all {
                if let UseKind::Call { callee, arguments } = &usage.kind
                    && let Term::Attribute(owner, name) = &unit.uses.terms[*callee]
                    && name == self.name
                    && base.function.bind(arguments).is_ok()
                    && let Err(mismatch) = self.own.bind(arguments)
                    && self.is_reached_by(side, unit, usage)
                {
                    let owners = side.evaluator.value(unit, *owner);
                    let is_a_base = |it: &Object<'m>| matches!(it, Object::Instance { class, is_exact: false } if hierarchy.classes.iter().any(|it| it.is(class)));
                    let is_new = earlier.is_some_and(|earlier| earlier.bind(arguments).is_err());
                    if owners.iter().any(is_a_base) || (owners.is_empty() && is_new) {
                        return Some(mismatch);
                    }
                }
            }
        }
        None
    }

    /// A base may look at the override's signature first, and the class may replace the calling method.
    fn is_reached_by(&self, side: &mut Side<'m>, unit: Unit<'m>, call: &Use) -> bool {
        let catches = |(_, kind): (_, &BlockKind)| matches!(kind, BlockKind::Try { caught, .. } if *caught != Failures::ALL && caught.overlaps(Failures::CALL));
        let caller = unit
            .uses
            .function_around(call.block)
            .and_then(|it| unit.uses.function(it));
        let replacement = caller.and_then(|it| self.class.class.members.get(it.name.as_str()));
        let is_replaced = replacement.is_some_and(|binding| {
            let module = self.class.definition.module;
            let hint = side.evaluator.function_hint(Definition { module, binding });
            hint.is_some_and(|hint| !hint.calls_super)
        });
        !is_replaced
            && !unit.uses.outward(call.block).any(catches)
            && !is_under_condition(side, unit, call.block, Failures::CALL)
    }
}

/// The abstract methods that keep a class from having instances, each with the class that declares it.
fn abstract_methods<'m>(
    side: &mut Side<'m>,
    class: ClassDefinition<'m>,
) -> Vec<(&'m str, ClassDefinition<'m>)> {
    let evaluator = &mut side.evaluator;
    let hierarchy = evaluator.hierarchy(class);
    let mut classes = hierarchy.classes.iter();
    if !classes.any(|it| {
        evaluator
            .class_hint(*it)
            .is_some_and(|(_, hint)| hint.is_abc)
    }) {
        return Vec::new();
    }
    let mut methods = Vec::new();
    for (position, ancestor) in hierarchy.classes.iter().enumerate() {
        for name in &ancestor.class.abstract_methods {
            let mut nearer = hierarchy.classes[..position].iter();
            if side.environment.budget().scan(position * name.len())
                && !nearer.any(|it| it.class.members.contains_key(name))
                && !hierarchy.may_serve(name)
            {
                methods.push((&**name, *ancestor));
            }
        }
    }
    methods
}

fn of_abstract_methods<'m>(upgrade: &mut Upgrade<'m>, class: ClassDefinition<'m>) -> Vec<Break> {
    let methods = abstract_methods(&mut upgrade.new, class);
    let is_meant_to_be_abstract = upgrade
        .new
        .evaluator
        .class_hint(class)
        .is_none_or(|(_, hint)| hint.is_abc);
    if methods.is_empty()
        || is_meant_to_be_abstract
        || !abstract_methods(&mut upgrade.old, class).is_empty()
    {
        return Vec::new();
    }
    let (new, definition) = (&mut upgrade.new, class.definition);
    let mut breaks = Vec::new();
    for (name, base) in methods {
        let mut units = new.units_with(name, definition.module).into_iter();
        if !units.any(|unit| new.has_subclass_with(unit, class, name)) {
            let name = format!("{}.{name}", new.class_name(base));
            let found = Break::new(name, Cause::Abstract, &[base.definition.module]);
            breaks.push(Break {
                line: definition.binding.line,
                ..found
            });
        }
    }
    breaks
}

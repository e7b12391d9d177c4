//! Calls whose arguments the new function does not take.

use super::names::counterpart;
use super::result::{Break, Cause, Refusal};
use super::upgrade::{Side, Upgrade};
use crate::definitions::{Reference, Value};
use crate::evaluate::{Callable, Object, Presence, Unit};
use crate::hierarchy::ClassDefinition;
use crate::resolve::Definition;
use crate::signature::{Arguments, Function, Mismatch};
use crate::syntax::{is_part_of_python, top_level_name};
use crate::uses::{Term, TermId};

/// The most functions in a row through which `**kwargs` are followed.
const LONGEST_FORWARDING: usize = 6;

/// The function that gets the arguments of a call.
#[derive(Clone, Copy)]
pub(super) struct Callee<'m> {
    pub function: &'m Function,
    /// The `def`, unless the function is the constructor that a class gets from its fields or from `object`.
    pub callable: Option<Callable<'m>>,
    /// The class that has the constructor.
    class: Option<ClassDefinition<'m>>,
    pub module: &'m str,
}

/// How a call goes.
pub(super) struct Attempt<'m> {
    /// The function that is called, and those to which it passes the keywords on.
    callees: Vec<Callee<'m>>,
    /// Why the last of those refuses the call.
    pub mismatch: Option<Mismatch>,
}

impl<'m> Callee<'m> {
    /// A stub is often corrected while the code stays the same, so its signatures do not count.
    pub fn of(side: &mut Side<'m>, object: &Object<'m>) -> Option<Self> {
        let callee = match *object {
            Object::Function(callable) => Self::of_callable(callable),
            Object::Class(class) => Self::constructor(side, class),
            Object::Instance { .. } => match side.evaluator.attribute(object, "__call__")[..] {
                [Object::Function(callable)] => Self::of_callable(callable),
                _ => None,
            },
            _ => None,
        };
        callee.filter(|callee| !side.environment.index().is_stub(callee.module))
    }

    fn of_callable(callable: Callable<'m>) -> Option<Self> {
        let binding = &callable.hint.binding;
        let Value::Function(function) = &binding.value else {
            return None;
        };
        (!binding.is_for_type_checkers).then_some(Self {
            function,
            callable: Some(callable),
            class: None,
            module: callable.unit.module,
        })
    }

    fn constructor(side: &mut Side<'m>, class: ClassDefinition<'m>) -> Option<Self> {
        let evaluator = &mut side.evaluator;
        let (definer, function) = evaluator.hierarchy(class).constructor()?;
        let mut defines = |class, name| {
            matches!(
                evaluator.presence(&Object::Class(class), name),
                Presence::Defined(_)
            )
        };
        let own = ["__init__", "__new__"]
            .into_iter()
            .find(|name| defines(class, name));
        // These hooks may take the arguments in the constructor's place, or write one.
        let may_be_written = own.is_none() && defines(class, "__init_subclass__");
        if may_be_written {
            return None;
        }
        if let Some(metaclass) = evaluator.metaclass(class)
            && evaluator
                .hierarchy(metaclass)
                .member("__call__", 0)
                .is_some()
        {
            return None;
        }
        let definer = ClassDefinition::of(definer)?;
        let module = definer.definition.module;
        let members = &definer.class.members;
        let Some(binding) = members.get("__init__").or(members.get("__new__")) else {
            let class = Some(definer);
            return Some(Self {
                function,
                callable: None,
                class,
                module,
            });
        };
        match evaluator.objects_of(Definition { module, binding })[..] {
            [Object::Function(callable)] => Self::of_callable(Callable {
                needs_self: false,
                ..callable
            }),
            _ => None,
        }
    }

    pub fn name(self, side: &mut Side<'m>) -> String {
        match (self.callable, self.class) {
            (Some(callable), _) => side.function_name(callable),
            (None, class) => class.map(|it| side.class_name(it)).unwrap_or_default(),
        }
    }
}

/// Binds the arguments to a function, and the keywords that it passes on to the next.
pub(super) fn attempt<'m>(
    side: &mut Side<'m>,
    object: &Object<'m>,
    arguments: &Arguments,
) -> Option<Attempt<'m>> {
    let mut callee = Callee::of(side, object)?;
    let mut arguments = arguments.clone();
    if callee.callable.is_some_and(|it| it.needs_self) {
        arguments.positional = arguments.positional.checked_sub(1)?;
    }
    let mut callees = Vec::new();
    let mismatch = loop {
        callees.push(callee);
        if !side
            .environment
            .budget()
            .scan(callee.function.size() + size_of_val(&*arguments.keywords))
        {
            return None;
        }
        let mut extra = match callee.function.bind(&arguments) {
            Ok(extra) => extra,
            Err(mismatch) => break Some(mismatch),
        };
        let Some(Callable { unit, hint, .. }) = callee.callable else {
            break None;
        };
        let Some(forwarding) = hint
            .forwarding
            .as_ref()
            .filter(|_| callees.len() < LONGEST_FORWARDING)
        else {
            break None;
        };
        extra.retain(|keyword| !forwarding.popped.contains(keyword));
        if extra.is_empty() {
            break None;
        }
        let next = match &*side.evaluator.value(unit, forwarding.callee) {
            [only] => Callee::of(side, only),
            _ => None,
        };
        let Some(next) = next else { break None };
        callee = next;
        arguments = Arguments {
            positional: 0,
            keywords: extra.into(),
            has_star: true,
            has_double_star: true,
        };
    };
    Some(Attempt { callees, mismatch })
}

pub(super) fn of_call<'m>(
    upgrade: &mut Upgrade<'m>,
    unit: Unit<'m>,
    callee: TermId,
    arguments: &Arguments,
) -> Option<Break> {
    let objects = upgrade.new.evaluator.value(unit, callee);
    objects.iter().find_map(|object| {
        let now = attempt(&mut upgrade.new, object, arguments)?;
        let (mismatch, refuser) = (now.mismatch.clone()?, *now.callees.last()?);
        let before = upgrade.old.evaluator.value(unit, callee);
        if let [Object::Outside] = *before {
            return of_replaced_function(upgrade, unit, callee, refuser, mismatch);
        }
        let old_object = counterpart(upgrade, &before, object)?;
        let before = attempt(&mut upgrade.old, old_object, arguments)?;
        let position = (now.callees.len() - 1).min(before.callees.len() - 1);
        let was = before.callees[position];
        if !is_as_written(&before, &now) || !has_worked(&before, refuser.function) {
            return None;
        }
        let refusal = Refusal {
            mismatch,
            old_parameters: was.function.spelled_parameters(),
            new_parameters: refuser.function.spelled_parameters(),
        };
        let mut suspects = Vec::from_iter(now.callees.iter().rev().map(|it| it.module));
        suspects.extend(before.callees.iter().map(|it| it.module));
        // A class that has lost its constructor is left with that of `object`.
        let name = match refuser.callable {
            None => was.name(&mut upgrade.old),
            Some(_) => refuser.name(&mut upgrade.new),
        };
        Some(Break::new(name, Cause::Call(refusal), &suspects))
    })
}

/// A module that passed on a function of the standard library may now have its own of that name.
fn of_replaced_function<'m>(
    upgrade: &mut Upgrade<'m>,
    unit: Unit<'m>,
    callee: TermId,
    refuser: Callee<'m>,
    mismatch: Mismatch,
) -> Option<Break> {
    let Term::Attribute(owner, name) = &unit.uses.terms[callee] else {
        return None;
    };
    let [Object::Module(module)] = *upgrade.old.evaluator.value(unit, *owner) else {
        return None;
    };
    let Presence::Defined(was) = upgrade.old.evaluator.presence_in_module(module, name) else {
        return None;
    };
    let is_standard = matches!(&was.binding.value, Value::Reference(Reference::Imported { module, .. }) if is_part_of_python(top_level_name(module)));
    let refusal = Refusal {
        mismatch,
        old_parameters: vec!["…".to_owned()],
        new_parameters: refuser.function.spelled_parameters(),
    };
    let found = Break::new(format!("{module}.{name}"), Cause::Call(refusal), &[module]);
    (is_standard && refuser.function.decorators.is_empty()).then_some(found)
}

/// Whether no decorator of the new functions may make up for their parameters.
fn is_as_written(before: &Attempt<'_>, now: &Attempt<'_>) -> bool {
    now.callees.iter().all(|new| {
        let mut earlier = before.callees.iter();
        earlier.any(|old| new.function.is_called_as_written(old.function))
    })
}

/// The last step of a deprecation is often to remove the decorator that took the old spelling.
fn has_worked(before: &Attempt<'_>, new: &Function) -> bool {
    let mut functions = before.callees.iter().map(|callee| callee.function);
    before.mismatch.is_none()
        || functions.any(|old| old.rewrites_calls() && old.decorators.len() > new.decorators.len())
}

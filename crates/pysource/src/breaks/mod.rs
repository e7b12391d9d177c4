//! Finding the uses of names that an upgrade breaks.
//!
//! Each use is tried on the new modules. Only one that fails there is tried on the old ones, which
//! must show that it worked. That comparison also weeds out most mistakes about a value's class.

mod calls;
mod guards;
mod names;
mod result;
mod running;
mod subclasses;
mod upgrade;

pub use result::{Break, Cause, Refusal};
pub use running::Running;
pub use upgrade::Environment;

use crate::evaluate::{Object, Unit};
use crate::hierarchy::ClassDefinition;
use crate::syntax::{is_standard_member, top_level_name};
use crate::uses::{Failures, Term, Use, UseKind};
use guards::Guards;
use names::{Loss, LossKey};
use std::collections::{BTreeSet, HashMap};
use upgrade::Upgrade;

/// Judges the modules of one importer, which is a package or a project.
pub struct BreakFinder<'m> {
    upgrade: Upgrade<'m>,
    guards: Guards<'m>,
    /// Confirming a loss reads much code, and many lines have the same one.
    confirmed: HashMap<LossKey, Option<Break>>,
}

impl<'m> BreakFinder<'m> {
    /// Both environments must have the importer's `own_modules`, with the same source. The work is
    /// charged to their budgets.
    pub fn new(
        old: &'m dyn Environment,
        new: &'m dyn Environment,
        mut own_modules: Vec<&'m str>,
    ) -> Self {
        own_modules.sort_unstable();
        Self {
            upgrade: Upgrade::new(old, new, own_modules),
            guards: Guards::default(),
            confirmed: HashMap::new(),
        }
    }

    /// The breaks in one of the importer's modules, in the order of their uses.
    pub fn breaks_in(&mut self, module: &str) -> Vec<Break> {
        let Some(unit) = self.upgrade.new.evaluator.unit(module) else {
            return Vec::new();
        };
        let budget = self.upgrade.new.environment.budget();
        let mut breaks = Vec::new();
        for usage in unit.uses.all.iter().take_while(|_| !budget.is_spent()) {
            let block = usage.block;
            if let UseKind::Subclass(hint) = usage.kind {
                let class = unit.definition(hint).and_then(ClassDefinition::of);
                let found =
                    class.map_or(Vec::new(), |it| subclasses::of_class(&mut self.upgrade, it));
                if !found.is_empty()
                    && !self
                        .guards
                        .protect(&mut self.upgrade, unit, block, Failures::CALL)
                {
                    breaks.extend(found.into_iter().map(|found| Break { block, ..found }));
                }
            } else if let Some(found) = self.break_of(unit, usage) {
                let (line, is_expected) =
                    (usage.line, guards::expects_a_missing_module(unit, block));
                breaks.push(Break {
                    line,
                    block,
                    is_sure: found.is_sure && !self.guards.is_in_doubtful_fallback(unit, block),
                    is_expected,
                    ..found
                });
            }
        }
        // Once the budget is spent, what is unknown could be taken for gone.
        breaks.retain(|found| !budget.is_spent() && budget.keep(found.name.len()));
        breaks
    }

    fn break_of(&mut self, unit: Unit<'m>, usage: &'m Use) -> Option<Break> {
        let Self {
            upgrade, guards, ..
        } = self;
        let (loss, cause, failure) = match &usage.kind {
            UseKind::Import { module, name } => {
                match names::of_import(upgrade, module, name.as_deref())? {
                    loss @ Loss::Module { .. } => (loss, Cause::Module, Failures::MODULE),
                    loss => (loss, Cause::ImportedName, Failures::IMPORTED_NAME),
                }
            }
            UseKind::Attribute { owner, name } => {
                let loss = names::of_attribute(upgrade, unit, *owner, name)?;
                let failure = match loss {
                    _ if unit.uses.terms[*owner] == Term::ThisModule => Failures::GLOBAL,
                    Loss::Member { .. } => Failures::MEMBER,
                    _ => Failures::MODULE_ATTRIBUTE,
                };
                (loss, Cause::Attribute, failure)
            }
            UseKind::Path(path) => {
                let failure =
                    Failures::MODULE | Failures::IMPORTED_NAME | Failures::MODULE_ATTRIBUTE;
                (names::of_path(upgrade, path)?, Cause::Path, failure)
            }
            UseKind::Call { callee, arguments } => {
                let found = calls::of_call(upgrade, unit, *callee, arguments)?;
                return (!guards.protect(upgrade, unit, usage.block, Failures::CALL))
                    .then_some(found);
            }
            UseKind::Subclass(_) => return None,
        };
        if guards.protect(upgrade, unit, usage.block, failure) {
            return None;
        }
        let known = self.confirmed.entry(loss.key());
        let found = known
            .or_insert_with(|| loss.confirm(upgrade, cause.clone()))
            .clone()?;
        let is_sure = found.is_sure && cause != Cause::Path;
        Some(Break {
            cause,
            is_sure,
            ..found
        })
    }

    /// The break of an entry point such as `a.b:c`, without a line.
    pub fn break_of_entry_point(&mut self, path: &str) -> Option<Break> {
        names::of_path(&mut self.upgrade, path)?.confirm(&mut self.upgrade, Cause::Path)
    }

    /// The calls `value.name(…)` in a module, where the value's class is unknown, the module imports a
    /// package that has lost a method of that name, and nothing else at hand has one.
    ///
    /// `removed` has the dotted names of the lost methods, by their last parts.
    pub fn calls_on_unknown_values(
        &mut self,
        module: &str,
        removed: &HashMap<&str, Vec<&str>>,
    ) -> Vec<Break> {
        let Self {
            upgrade, guards, ..
        } = self;
        let Some(unit) = upgrade.new.evaluator.unit(module) else {
            return Vec::new();
        };
        let imported = BTreeSet::from_iter(unit.uses.imported_names().map(|(module, _)| module));
        let packages = BTreeSet::from_iter(imported.iter().map(|module| top_level_name(module)));
        let mut breaks = Vec::new();
        for usage in &unit.uses.all {
            if let UseKind::Call { callee, .. } = usage.kind
                && let Term::Attribute(owner, name) = &unit.uses.terms[callee]
                && let Some(methods) = removed.get(name.as_str())
                && let Some(method) = methods
                    .iter()
                    .find(|it| packages.contains(top_level_name(it)))
                && !is_standard_member(name)
                && upgrade.new.evaluator.value(unit, *owner).is_empty()
                && upgrade.old.evaluator.value(unit, *owner).is_empty()
                && !guards.protect(upgrade, unit, usage.block, Failures::MEMBER)
                && !packages
                    .iter()
                    .chain([&module])
                    .any(|beside| upgrade.new.defines(name, beside))
            {
                let found = Break::new(method.to_string(), Cause::MethodOfUnknownValue, &[method]);
                breaks.push(Break {
                    line: usage.line,
                    block: usage.block,
                    is_sure: false,
                    ..found
                });
            }
        }
        breaks
    }

    /// What runs when some of the importer's modules are imported.
    pub fn importing(&mut self, modules: &[&str]) -> Running<'m> {
        Running::from(&mut self.upgrade, modules, None)
    }

    /// What runs when a command calls a function, which may have a dotted name, in a module.
    pub fn calling(&mut self, module: &str, function: &str) -> Running<'m> {
        let evaluator = &mut self.upgrade.new.evaluator;
        let mut object: Option<Object<'m>> = Some(evaluator.module(module));
        for name in function.split('.') {
            object = object.and_then(|owner| evaluator.attribute(&owner, name).pop());
        }
        Running::from(&mut self.upgrade, &[module], object)
    }
}

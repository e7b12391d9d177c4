//! The modules before and after an upgrade, as one importer sees them.

use crate::definitions::Value;
use crate::evaluate::{Callable, Evaluator, Unit};
use crate::hierarchy::ClassDefinition;
use crate::index::{Sources, with_parents};
use crate::resolve::{Definition, Resolver, Target};
use crate::uses::{FunctionKind, Hint};
use foldhash::HashSet;

/// All modules that are installed together. They must be parsed with [`Detail::Uses`](crate::Detail).
pub trait Environment: Sources {
    /// The modules that have a word in their source, in the distribution that has the module `beside`.
    fn modules_with(&self, word: &str, beside: &str) -> Vec<&str>;

    /// Whether a module's source has a word in quotes.
    fn quotes(&self, module: &str, word: &str) -> bool;
}

/// One side of the upgrade.
pub(super) struct Side<'m> {
    pub environment: &'m dyn Environment,
    pub evaluator: Evaluator<'m>,
}

pub(super) struct Upgrade<'m> {
    pub old: Side<'m>,
    pub new: Side<'m>,
    /// The importer's modules, which are the same on both sides.
    pub own_modules: Vec<&'m str>,
    own_names: HashSet<&'m str>,
}

impl<'m> Upgrade<'m> {
    pub fn new(old: &'m dyn Environment, new: &'m dyn Environment, own: Vec<&'m str>) -> Self {
        let side = |environment: &'m dyn Environment| {
            // The importer may set a name that a dependency has dropped, as a shim does.
            let files = own.iter().filter_map(|name| environment.index().file(name));
            let evaluator = Evaluator::new(Resolver::new(environment, files.collect()));
            Side {
                environment,
                evaluator,
            }
        };
        Self {
            old: side(old),
            new: side(new),
            own_names: own.iter().copied().collect(),
            own_modules: own,
        }
    }

    pub fn is_own(&self, module: &str) -> bool {
        self.own_names.contains(module)
    }
}

impl<'m> Side<'m> {
    /// The parsed modules that have a word, in the distribution of `beside`.
    pub fn units_with(&self, word: &str, beside: &str) -> Vec<Unit<'m>> {
        let mut modules = self.environment.modules_with(word, beside);
        modules.retain(|module| self.environment.budget().keep(module.len()));
        self.environment.load_modules(&mut modules.iter().copied());
        let units = modules.into_iter().map(|name| self.evaluator.unit(name));
        units.flatten().collect()
    }

    /// The name of a module's own definition under the outermost package that offers it, such as
    /// `httpx.Client` for `httpx._client.Client`.
    pub fn shortest_name(&mut self, definition: Definition<'m>, name: &str) -> String {
        let module = self.environment.index().module_of_stub(definition.module);
        let offers_it = |package: &&str| match self.evaluator.resolver.evaluate(package, name) {
            Target::Defined(found) => {
                (found.module, found.binding.line) == (module, definition.binding.line)
            }
            _ => false,
        };
        let package = with_parents(module).find(offers_it).unwrap_or(module);
        format!("{package}.{name}")
    }

    pub fn class_name(&mut self, class: ClassDefinition<'m>) -> String {
        let hint = self.evaluator.class_hint(class);
        self.shortest_name(class.definition, hint.map_or("", |(_, hint)| &hint.name))
    }

    /// A constructor goes by the name of its class.
    pub fn function_name(&mut self, function: Callable<'m>) -> String {
        let (module, name) = (function.unit.module, function.hint.name.as_str());
        let (FunctionKind::Method(class)
        | FunctionKind::ClassMethod(class)
        | FunctionKind::StaticMethod(class)) = function.hint.kind
        else {
            let binding = &function.hint.binding;
            return self.shortest_name(Definition { module, binding }, name);
        };
        let class = function
            .unit
            .definition(class)
            .and_then(ClassDefinition::of);
        let class = class.map(|it| self.class_name(it)).unwrap_or_default();
        match name {
            "__init__" | "__new__" => class,
            _ => format!("{class}.{name}"),
        }
    }

    /// Whether the distribution of `beside` has a function, a class or a member of some name.
    pub fn defines(&self, name: &str, beside: &str) -> bool {
        self.units_with(name, beside).into_iter().any(|unit| {
            let uses = unit.uses;
            !self.environment.budget().scan(uses.hints.len())
                || uses.stores.iter().any(|(_, stored)| stored == name)
                || uses.hints.iter().any(|hint| match hint {
                    Hint::Function(function) => function.name == name,
                    Hint::Class(class) => matches!(&class.binding.value, Value::Class(it) if it.members.contains_key(name)),
                    Hint::Variable { .. } => false,
                })
        })
    }

    /// Whether a module defines a subclass of `base` that has a member of its own.
    pub fn has_subclass_with(
        &mut self,
        unit: Unit<'m>,
        base: ClassDefinition<'m>,
        member: &str,
    ) -> bool {
        let definitions = (0..unit.uses.hints.len()).filter_map(|hint| unit.definition(hint));
        let mut classes = definitions.filter_map(ClassDefinition::of);
        self.environment.budget().scan(unit.uses.hints.len());
        classes.any(|class| {
            class.class.members.contains_key(member) && self.evaluator.extends(class, base)
        })
    }
}

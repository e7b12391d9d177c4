//! A module's imports, and whether it passes the imported names on to its users.

use super::scopes::{Scopes, UseKind};
use super::values::Condition;
use crate::budget::Budget;
use crate::definitions::Intent;
use crate::index::Identity;
use crate::module::{Assignment, Import, Module, Timing};
use crate::syntax::{Lines, is_part_of_python, items, last_name, string, top_level_name};
use foldhash::{HashMap, HashSet};
use ruff_python_ast::{Alias, Expr};
use std::sync::Arc;

pub(super) struct Imports<'a> {
    all: Vec<Import>,
    assignments: Vec<Assignment>,
    /// The modules in `__lazy_modules__` (PEP 810), or `None` if the list is computed.
    lazy_modules: Option<HashSet<&'a str>>,
    /// The re-exported names, each with whether it stays one if the module uses it.
    reexports: HashMap<&'a str, bool>,
    identity: &'a Identity,
    budget: &'a Budget,
}

impl<'a> Imports<'a> {
    pub fn new(identity: &'a Identity, budget: &'a Budget) -> Self {
        Self {
            all: Vec::new(),
            assignments: Vec::new(),
            lazy_modules: Some(HashSet::default()),
            reexports: HashMap::default(),
            identity,
            budget,
        }
    }

    /// `is_plain` says that the import is an unconditional statement at the top level.
    pub fn add(&mut self, module: Arc<str>, aliases: &[Alias], is_plain: bool, line: usize) {
        let names = aliases.iter().map(|alias| alias.name.as_str());
        let sizes = names.clone().map(|name| size_of::<String>() + name.len());
        if !self.budget.keep(module.len() + sizes.sum::<usize>()) {
            return;
        }
        let is_star = names.clone().any(|name| name == "*");
        let lazy_modules = self.lazy_modules.as_ref();
        let timing = if !is_plain {
            Timing::Sometimes
        } else if !is_star && lazy_modules.is_none_or(|lazy| lazy.contains(&*module)) {
            Timing::UnlessLazy
        } else {
            Timing::Always
        };
        self.all.push(Import {
            module,
            names: names.map(Box::from).collect(),
            timing,
            line,
        });
    }

    /// Takes what is assigned or added to `__lazy_modules__`.
    pub fn add_lazy_modules(&mut self, value: &'a Expr) {
        let names: Option<Vec<&str>> = items(value).iter().map(string).collect();
        match (&mut self.lazy_modules, names) {
            (Some(lazy), Some(names)) => lazy.extend(names),
            _ => self.lazy_modules = None,
        }
    }

    /// Takes a target that is assigned to. `sys.modules["a.b"]` gives the package `a` a module `b`.
    pub fn add_registration(&mut self, target: &Expr) {
        if let Expr::Subscript(item) = target
            && last_name(&item.value) == "modules"
            && let Some((owner, name)) = string(&item.slice).and_then(|key| key.rsplit_once('.'))
        {
            self.add_assignment(owner, Some(name));
        }
    }

    fn add_assignment(&mut self, owner: &str, name: Option<&str>) {
        if self.budget.keep(owner.len() + name.map_or(0, str::len)) {
            self.assignments.push(Assignment {
                owner: owner.into(),
                name: name.map(Box::from),
            });
        }
    }

    /// The intent of a name that `from module import …` binds at the top level, if it is not used.
    ///
    /// `from a import b as b` is a re-export. An `__init__` also offers what it takes from its own
    /// modules, and what it takes from another package and has no other use for.
    pub fn intent_of(&mut self, alias: &'a Alias, module: &str, condition: Condition) -> Intent {
        let identity = self.identity;
        let below = module.strip_prefix(&identity.name);
        let is_own = below.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let is_for_typing = condition == Condition::TypeChecking;
        let stays_if_used = if alias.asname.as_deref() == Some(alias.name.as_str()) {
            true
        } else if !identity.is_package || identity.is_stub {
            return Intent::Incidental;
        } else if is_own {
            !is_for_typing
        } else if is_for_typing || is_part_of_python(top_level_name(module)) {
            return Intent::Incidental;
        } else {
            false
        };
        let name = alias.asname.as_ref().unwrap_or(&alias.name);
        *self.reexports.entry(name).or_default() |= stays_if_used;
        Intent::Reexported
    }

    /// Adds all that depends on the uses of names, to a module that has its definitions.
    pub fn finish(mut self, scopes: &Scopes<'_>, lines: &Lines<'_>, module: &mut Module) {
        self.reexports.retain(|_, stays_if_used| !*stays_if_used);
        for usage in &scopes.uses {
            match usage.kind {
                UseKind::Name(name) if name.ctx.is_load() => {
                    if self.reexports.contains_key(&*name.id)
                        && let Some(binding) = module.definitions.names.get_mut(&*name.id)
                        && binding.intent == Intent::Reexported
                    {
                        binding.intent = Intent::Incidental;
                    }
                }
                UseKind::Call { call, .. } => {
                    if let Some(imported) = scopes.imported_by(call) {
                        self.add(imported.into(), &[], false, lines.number(call));
                    }
                }
                UseKind::SetAttribute { owner, name } => {
                    for owner in scopes.full_names(owner, usage.place.scope) {
                        self.add_assignment(&owner, name);
                    }
                }
                _ => {}
            }
        }
        self.all.shrink_to_fit();
        module.imports = self.all;
        module.assignments = self.assignments;
    }
}

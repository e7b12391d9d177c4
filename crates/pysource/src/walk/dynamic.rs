//! What decides a module's names beside its bindings: `__all__`, `__getattr__`, `globals()` and
//! changes to the import system.

use super::blocks::ScopeId;
use super::lazy::{Tables, answers};
use super::scopes::{Scope, ScopeKind, Scopes};
use super::values::Condition;
use crate::budget::Budget;
use crate::definitions::{DunderAll, Value};
use crate::module::Module;
use crate::syntax::{is_name, items, last_name, string};
use crate::uses::Hint;
use foldhash::HashSet;
use ruff_python_ast::{Expr, ExprCall, Stmt, StmtFunctionDef};
use std::sync::Arc;

const ALL: &str = "__all__";
const GETATTR: &str = "__getattr__";

pub(super) struct DynamicNames<'a> {
    binds_any_name: bool,
    adds_modules: bool,
    dunder_all: Option<DunderAll>,
    /// Each `def __getattr__` at the top level, with its scope.
    getattrs: Vec<(&'a StmtFunctionDef, ScopeId)>,
    /// The inner functions that may become the `__getattr__` of other modules.
    made_getattrs: Vec<&'a StmtFunctionDef>,
    /// The names on which code outside a function sets public attributes.
    patched: HashSet<&'a str>,
    budget: &'a Budget,
}

impl<'a> DynamicNames<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self {
            binds_any_name: false,
            adds_modules: false,
            dunder_all: None,
            getattrs: Vec::new(),
            made_getattrs: Vec::new(),
            patched: HashSet::default(),
            budget,
        }
    }

    pub fn statement(&mut self, statement: &Stmt, scope: &Scope<'_>, condition: Condition) {
        let is_at_top = scope.kind == ScopeKind::Module;
        let (target, value) = match statement {
            Stmt::Assign(it) => (it.targets.first(), Some(&*it.value)),
            Stmt::AnnAssign(it) => (Some(&*it.target), it.value.as_deref()),
            Stmt::AugAssign(it) if is_name(&it.target, ALL) => return self.extend_all(&it.value),
            // A call such as `apipkg.initpkg(__name__, …)` replaces the module.
            Stmt::Expr(it) if !scope.is_in_function && has_argument(&it.value, "__name__") => {
                self.binds_any_name = true;
                self.adds_modules = true;
                return;
            }
            _ => return,
        };
        let (Some(target), Some(value)) = (target, value) else {
            return;
        };
        // Whoever has another name for `sys.modules` can add to it.
        self.adds_modules |= value.as_attribute_expr().is_some_and(|attribute| {
            attribute.attr.as_str() == "modules" && last_name(&attribute.value).ends_with("sys")
        });
        if is_name(target, ALL) && (is_at_top || scope.declarations.contains_key(ALL)) {
            let list = self.dunder_all.get_or_insert_default();
            list.is_uncertain |= !is_at_top || condition != Condition::Always;
            self.extend_all(value);
        }
    }

    /// Takes a `def` in the scope `outer`, whose body has the scope `body`.
    pub fn function(&mut self, function: &'a StmtFunctionDef, outer: &Scope<'_>, body: ScopeId) {
        if outer.kind == ScopeKind::Module && function.name.as_str() == GETATTR {
            self.getattrs.push((function, body));
        } else if outer.is_in_function && may_answer_for_modules(function) {
            self.made_getattrs.push(function);
        }
    }

    pub fn expression(&mut self, expression: &'a Expr, scope: &Scope<'_>) {
        match expression {
            Expr::Name(name) => {
                self.adds_modules |= matches!(name.id.as_str(), "__path__" | "meta_path");
                // setuptools puts a loader of this name in place of an extension's source.
                self.binds_any_name |= name.id == "__bootstrap__";
            }
            Expr::Call(call) => self.call(call, scope),
            Expr::Subscript(item) if last_name(&item.value) == "modules" => {
                // Only looking into `sys.modules` adds no module.
                self.adds_modules |= item.ctx.is_store();
                self.binds_any_name |= is_name(&item.slice, "__name__");
            }
            Expr::Subscript(item) if item.ctx.is_store() && is_name(&item.value, ALL) => {
                self.extend_all(expression);
            }
            Expr::Attribute(attribute) => {
                let name = attribute.attr.as_str();
                self.adds_modules |= match name {
                    "setdefault" | "update" => last_name(&attribute.value) == "modules",
                    _ => matches!(name, "__path__" | "meta_path"),
                };
                // `enum.global_enum` is a decorator, and so need not be called.
                self.binds_any_name |= name == "global_enum";
                if attribute.ctx.is_store() && !name.starts_with('_') {
                    self.patch(&attribute.value, scope);
                }
            }
            _ => {}
        }
        self.binds_any_name |= is_name(expression, "global_enum");
    }

    fn call(&mut self, call: &'a ExprCall, scope: &Scope<'_>) {
        let arguments = &*call.arguments.args;
        let receiver = call.func.as_attribute_expr().map(|method| &*method.value);
        match (last_name(&call.func), arguments) {
            ("globals" | "_convert_", _) => self.binds_any_name = true,
            ("locals" | "vars", []) => {
                self.binds_any_name |= !scope.is_in_function && scope.kind != ScopeKind::Class
            }
            ("exec", _) => self.binds_any_name |= !scope.is_in_function,
            // A module that imports itself can set any name on itself.
            ("import_module" | "__import__", [name, ..]) if is_name(name, "__name__") => {
                self.binds_any_name = true;
            }
            ("get", [name, ..]) if receiver.is_some_and(|it| last_name(it) == "modules") => {
                self.binds_any_name |= is_name(name, "__name__");
            }
            ("setattr", [owner, ..]) => self.patch(owner, scope),
            ("append" | "extend" | "insert", [.., names])
                if receiver.is_some_and(|it| is_name(it, ALL)) =>
            {
                self.extend_all(names);
            }
            _ if arguments.iter().any(|argument| is_name(argument, ALL)) => {
                if let Some(list) = &mut self.dunder_all {
                    list.is_uncertain = true;
                }
            }
            _ => {}
        }
    }

    fn patch(&mut self, owner: &'a Expr, scope: &Scope<'_>) {
        if let Expr::Name(owner) = owner
            && !scope.is_in_function
        {
            self.patched.insert(&owner.id);
        }
    }

    fn extend_all(&mut self, names: &Expr) {
        if let Expr::BinOp(sum) = names {
            self.extend_all(&sum.left);
            return self.extend_all(&sum.right);
        }
        // A list that no assignment here has started comes from an import or the like.
        let list = self.dunder_all.get_or_insert_with(partial_list);
        for item in items(names) {
            match string(item) {
                Some(name) if self.budget.keep(name.len()) => drop(list.names.insert(name.into())),
                _ => list.is_partial |= !is_name(item, ALL) || list.names.is_empty(),
            }
        }
    }

    /// Adds what the `__getattr__` functions serve. Returns whether the module's own serves nothing else.
    fn add_served_names(&self, scopes: &Scopes<'a>, module: &mut Module) -> bool {
        if self.getattrs.is_empty() && self.made_getattrs.is_empty() {
            return false;
        }
        let tables = Tables::of(scopes, self.budget);
        let kept = |names: Vec<&str>| {
            let paid = names
                .into_iter()
                .filter(|name| self.budget.keep(name.len()));
            Vec::from_iter(paid.map(Box::<str>::from))
        };
        let mut is_complete = false;
        let definitions = &mut module.definitions;
        for &(function, scope) in &self.getattrs {
            let found = answers(function, &tables);
            is_complete = found.is_complete && self.getattrs.len() == 1;
            definitions.served.extend(kept(found.served));
            definitions.refused.extend(kept(found.refused));
            for delegate in found.delegates {
                let names = scopes.full_names(delegate, scope);
                definitions
                    .delegates
                    .extend(kept(names.iter().map(String::as_str).collect()));
            }
        }
        for function in self.made_getattrs.iter().filter(|_| scopes.has_uses) {
            let found = answers(function, &tables);
            for (names, is_served) in [(found.refused, false), (found.served, true)] {
                let dotted = kept(names)
                    .into_iter()
                    .map(|name| name.replace(':', ".").into());
                module
                    .uses
                    .served_elsewhere
                    .extend(dotted.map(|name| (name, is_served)));
            }
        }
        is_complete
    }

    /// Adds what was found to a module, whose names must be complete.
    pub fn finish(self, scopes: &Scopes<'a>, module: &mut Module) {
        let serves_only_known = self.add_served_names(scopes, module);
        let definitions = &mut module.definitions;
        for name in self.patched {
            if let Some(binding) = definitions.names.get_mut(name)
                && let Value::Class(class) = &mut binding.value
            {
                let class = Arc::make_mut(class);
                (class.is_dynamic, class.may_gain_methods) = (true, true);
                // The class's hint has a copy of the binding.
                if let Some(Hint::Class(hint)) = binding.hint.map(|it| &mut module.uses.hints[it]) {
                    hint.binding = binding.clone();
                }
            }
        }
        let serves_any_name = match definitions.names.get(GETATTR).map(|it| &it.value) {
            None => false,
            Some(Value::Function(_)) => !serves_only_known,
            Some(_) => true,
        };
        definitions.is_dynamic = self.binds_any_name || serves_any_name;
        definitions.adds_modules = self.adds_modules;
        let is_bound_otherwise = definitions.names.contains_key(ALL);
        definitions.dunder_all = self.dunder_all.or(is_bound_otherwise.then(partial_list));
    }
}

fn partial_list() -> DunderAll {
    DunderAll {
        is_partial: true,
        ..DunderAll::default()
    }
}

fn has_argument(call: &Expr, name: &str) -> bool {
    let calls = call.as_call_expr().into_iter();
    let mut arguments = calls.flat_map(|call| &call.arguments.args);
    arguments.any(|argument| is_name(argument, name))
}

/// Whether a function could be the `__getattr__` that a factory makes for other modules.
fn may_answer_for_modules(function: &StmtFunctionDef) -> bool {
    let raises = |statement: &Stmt| {
        let error = statement.as_raise_stmt().and_then(|it| it.exc.as_deref());
        error.is_some_and(|error| last_name(error) == "AttributeError")
    };
    function.parameters.len() == 1 && function.body.last().is_some_and(raises)
}

//! What decides a module's names beside its bindings: `__all__`, `__getattr__`, `globals()` and
//! changes to the import system.

use super::scopes::{Scope, ScopeKind};
use super::values::Condition;
use crate::budget::Budget;
use crate::module::{Definitions, DunderAll, Value};
use crate::syntax::{is_name, items, last_name, string};
use foldhash::HashSet;
use ruff_python_ast::{CmpOp, Expr, ExprCall, Stmt, StmtFunctionDef};
use std::collections::BTreeSet;
use std::sync::Arc;

const ALL: &str = "__all__";
const GETATTR: &str = "__getattr__";

pub(super) struct DynamicNames<'a> {
    binds_any_name: bool,
    adds_modules: bool,
    dunder_all: Option<DunderAll>,
    /// The names that each `def __getattr__` serves, where they are known.
    served: Vec<Option<BTreeSet<Box<str>>>>,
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
            served: Vec::new(),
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
            Stmt::FunctionDef(function) if is_at_top && function.name.as_str() == GETATTR => {
                let served = served_names(function);
                for name in served.iter().flatten() {
                    self.budget.keep(name.len());
                }
                return self.served.push(served);
            }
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
            ("locals" | "vars", []) | ("exec", _) if !scope.is_in_function => {
                self.binds_any_name = true;
            }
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

    /// Adds what was found to `definitions`, whose names must be complete.
    pub fn finish(mut self, definitions: &mut Definitions) {
        for name in self.patched {
            if let Some(binding) = definitions.names.get_mut(name)
                && let Value::Class(class) = &mut binding.value
                && let Some(class) = Arc::get_mut(class)
            {
                class.is_dynamic = true;
            }
        }
        let served = match definitions.names.get(GETATTR).map(|it| &it.value) {
            None => Some(BTreeSet::new()),
            Some(Value::Function(_)) if self.served.len() == 1 => self.served.pop().flatten(),
            Some(_) => None,
        };
        definitions.is_dynamic = self.binds_any_name || served.is_none();
        definitions.served = served.unwrap_or_default();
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

/// The names that a `__getattr__` serves, if it only tests for some and then raises.
fn served_names(function: &StmtFunctionDef) -> Option<BTreeSet<Box<str>>> {
    let parameter = function.parameters.iter().next()?.name();
    let [before @ .., Stmt::Raise(_)] = &function.body[..] else {
        return None;
    };
    let mut names = BTreeSet::new();
    for statement in before.iter().filter(|it| !cannot_return(it)) {
        let branches = statement.as_if_stmt()?;
        names.extend(served_in_branch(&branches.test, &branches.body, parameter)?);
        for clause in &branches.elif_else_clauses {
            let test = clause.test.as_ref()?;
            names.extend(served_in_branch(test, &clause.body, parameter)?);
        }
    }
    Some(names)
}

fn cannot_return(statement: &Stmt) -> bool {
    matches!(
        statement,
        Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Expr(_) | Stmt::Assign(_) | Stmt::Raise(_)
    )
}

/// The strings of the test `name == "a"` or `name in ("a", "b")`.
fn served_in_branch(test: &Expr, body: &[Stmt], parameter: &str) -> Option<Vec<Box<str>>> {
    let comparison = test.as_compare_expr()?;
    let ([CmpOp::Eq | CmpOp::In], [right]) = (&*comparison.ops, &*comparison.comparators) else {
        return None;
    };
    if !is_name(&comparison.left, parameter) {
        return None;
    }
    let names = items(right).iter().map(|name| string(name).map(Box::from));
    let names = names.collect::<Option<_>>()?;
    // A branch may only be there to say that a name is gone.
    let serves = !body.iter().all(cannot_return);
    Some(if serves { names } else { Vec::new() })
}

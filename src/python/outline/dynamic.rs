//! The names that a module gets in other ways than by its own statements.

use crate::python::syntax::{is_name, items, last_name, string};
use foldhash::HashSet;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{CmpOp, Expr, ExprCall, Stmt, StmtFunctionDef};
use std::collections::BTreeSet;

/// All that an outline takes from a function's body needs one of these words, or its `self`.
pub(in crate::python) fn is_telling_word(word: &[u8]) -> bool {
    matches!(
        word,
        b"global"
            | b"globals"
            | b"global_enum"
            | b"_convert_"
            | b"setattr"
            | b"__setattr__"
            | b"modules"
            | b"meta_path"
            | b"__path__"
    )
}

/// Or else it is from one of these.
pub(in crate::python) fn is_telling_function(name: &[u8]) -> bool {
    matches!(name, b"__getattr__" | b"__new__")
}

/// What is found anywhere in a module, also inside its functions.
#[derive(Default)]
pub(super) struct Survey<'a> {
    pub binds_any_name: bool,
    pub adds_modules: bool,
    /// Those of `global` statements.
    pub globals: Vec<&'a str>,
    /// The names on which the top level sets attributes.
    pub patched: HashSet<&'a str>,
    /// The names that are read. They are noted only for a package.
    pub used: HashSet<&'a str>,
    notes_uses: bool,
    is_in_function: bool,
}

impl<'a> Survey<'a> {
    pub fn of(statements: &'a [Stmt], is_package: bool) -> Self {
        let mut survey = Self {
            notes_uses: is_package,
            ..Self::default()
        };
        survey.visit_body(statements);
        survey
    }

    fn call(&mut self, call: &'a ExprCall) {
        let is_at_top = !self.is_in_function;
        match last_name(&call.func) {
            "globals" | "global_enum" | "_convert_" => self.binds_any_name = true,
            "locals" | "vars" if is_at_top => self.binds_any_name |= call.arguments.is_empty(),
            "exec" if is_at_top => self.binds_any_name = true,
            "setattr" if is_at_top => {
                let owner = call.arguments.args.first().and_then(Expr::as_name_expr);
                self.patched.extend(owner.map(|name| name.id.as_str()));
            }
            _ => {}
        }
    }
}

impl<'a> Visitor<'a> for Survey<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let was_in_function = self.is_in_function;
        match statement {
            Stmt::FunctionDef(_) => self.is_in_function = true,
            Stmt::Global(global) => self
                .globals
                .extend(global.names.iter().map(|it| it.as_str())),
            // As in `apipkg.initpkg(__name__, …)`, which replaces the module.
            Stmt::Expr(expression) if !was_in_function => {
                let call = expression.value.as_call_expr();
                let mut arguments = call.iter().flat_map(|call| &call.arguments.args);
                if arguments.any(|argument| is_name(argument, "__name__")) {
                    self.binds_any_name = true;
                    self.adds_modules = true;
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
        self.is_in_function = was_in_function;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.adds_modules |= may_add_a_module(expression);
        match expression {
            Expr::Name(name) if self.notes_uses && name.ctx.is_load() => {
                self.used.insert(&name.id);
            }
            Expr::Call(call) => self.call(call),
            Expr::Subscript(subscript) if is_name(&subscript.slice, "__name__") => {
                self.binds_any_name |= last_name(&subscript.value) == "modules";
            }
            Expr::Attribute(attribute) if attribute.ctx.is_store() && !self.is_in_function => {
                let owner = attribute.value.as_name_expr();
                let is_public = !attribute.attr.starts_with('_');
                if let Some(owner) = owner
                    && is_public
                {
                    self.patched.insert(&owner.id);
                }
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}

/// Only looking into `sys.modules` adds none.
fn may_add_a_module(expression: &Expr) -> bool {
    match expression {
        Expr::Name(name) => matches!(name.id.as_str(), "__path__" | "meta_path"),
        Expr::Subscript(item) => item.ctx.is_store() && last_name(&item.value) == "modules",
        Expr::Attribute(attribute) => match attribute.attr.as_str() {
            "setdefault" | "update" => last_name(&attribute.value) == "modules",
            name => matches!(name, "__path__" | "meta_path"),
        },
        _ => false,
    }
}

/// The names that a `__getattr__` serves, if it only tests for some and then raises.
pub(super) fn served_names(function: &StmtFunctionDef) -> Option<BTreeSet<Box<str>>> {
    let parameter = function.parameters.iter().next()?.name();
    let (last, before) = function.body.split_last()?;
    if !last.is_raise_stmt() {
        return None;
    }
    let mut names = BTreeSet::new();
    for statement in before {
        match statement {
            Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Expr(_) | Stmt::Assign(_) => {}
            Stmt::If(branches) => {
                names.extend(served_in_branch(&branches.test, &branches.body, parameter)?);
                for clause in &branches.elif_else_clauses {
                    names.extend(served_in_branch(
                        clause.test.as_ref()?,
                        &clause.body,
                        parameter,
                    )?);
                }
            }
            _ => return None,
        }
    }
    Some(names)
}

/// A branch may only be there to say that a name is gone.
fn served_in_branch(test: &Expr, body: &[Stmt], parameter: &str) -> Option<Vec<Box<str>>> {
    let only_raises = matches!(body, [.., Stmt::Raise(_)]) && !body.iter().any(Stmt::is_if_stmt);
    let names = tested_names(test, parameter)?;
    Some(if only_raises { Vec::new() } else { names })
}

/// The strings of `name == "a"` or `name in ("a", "b")`.
fn tested_names(test: &Expr, parameter: &str) -> Option<Vec<Box<str>>> {
    let comparison = test.as_compare_expr()?;
    let ([CmpOp::Eq | CmpOp::In], [right]) = (&*comparison.ops, &*comparison.comparators) else {
        return None;
    };
    if !is_name(&comparison.left, parameter) {
        return None;
    }
    let names = items(right).iter();
    names.map(|name| string(name).map(Box::from)).collect()
}

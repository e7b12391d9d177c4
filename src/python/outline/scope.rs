//! The statements of a module or class under their conditions, and the names that they bind.

use super::definition::{Binding, Bindings, Intent, Meaning, Reference};
use crate::python::syntax::{Lines, dotted, is_name, items, last_name};
use ruff_python_ast::{ExceptHandler, Expr, Stmt, StmtIf};

/// What these give is a module's own business.
const INCIDENTAL_CALLS: [&str; 5] = [
    "TypeVar",
    "TypeVarTuple",
    "ParamSpec",
    "getLogger",
    "get_logger",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Condition {
    Always,
    Sometimes,
    TypeChecking,
}

/// Calls `visit` with each statement that belongs to this scope, also inside blocks.
pub(super) fn walk<'a>(
    statements: &'a [Stmt],
    condition: Condition,
    visit: &mut impl FnMut(&'a Stmt, Condition),
) {
    let inner = condition.max(Condition::Sometimes);
    for statement in statements {
        visit(statement, condition);
        match statement {
            Stmt::If(branches) => walk_branches(branches, condition, visit),
            Stmt::Try(attempt) => {
                walk(&attempt.body, inner, visit);
                for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
                    walk(&handler.body, inner, visit);
                }
                walk(&attempt.orelse, inner, visit);
                walk(&attempt.finalbody, condition, visit);
            }
            Stmt::With(block) => walk(&block.body, inner, visit),
            Stmt::For(block) => {
                walk(&block.body, inner, visit);
                walk(&block.orelse, inner, visit);
            }
            Stmt::While(block) => {
                walk(&block.body, inner, visit);
                walk(&block.orelse, inner, visit);
            }
            Stmt::Match(block) => {
                for case in &block.cases {
                    walk(&case.body, inner, visit);
                }
            }
            _ => {}
        }
    }
}

fn walk_branches<'a>(
    branches: &'a StmtIf,
    condition: Condition,
    visit: &mut impl FnMut(&'a Stmt, Condition),
) {
    let inner = condition.max(Condition::Sometimes);
    if last_name(&branches.test) == "TYPE_CHECKING" {
        walk(&branches.body, Condition::TypeChecking, visit);
    } else if !is_main_guard(&branches.test) {
        walk(&branches.body, inner, visit);
    }
    for clause in &branches.elif_else_clauses {
        walk(&clause.body, inner, visit);
    }
}

fn is_main_guard(test: &Expr) -> bool {
    let Expr::Compare(comparison) = test else {
        return false;
    };
    is_name(&comparison.left, "__name__") && comparison.ops.iter().all(|sign| sign.is_eq())
}

pub(super) struct Scope<'a> {
    pub bindings: Bindings,
    pub lines: &'a Lines,
}

impl<'a> Scope<'a> {
    pub fn new(lines: &'a Lines) -> Self {
        Self {
            bindings: Bindings::new(),
            lines,
        }
    }

    pub fn bind(
        &mut self,
        name: &str,
        line: usize,
        meaning: Meaning,
        intent: Intent,
        condition: Condition,
    ) {
        let binding = Binding {
            meaning,
            intent,
            is_for_type_checkers: condition == Condition::TypeChecking,
            line,
        };
        match self.bindings.get_mut(name) {
            Some(earlier) if condition != Condition::Always => merge(earlier, &binding),
            _ => drop(self.bindings.insert(name.into(), binding)),
        }
    }

    /// Takes what a statement assigns or deletes.
    pub fn assignments(&mut self, statement: &Stmt, condition: Condition) {
        match statement {
            Stmt::Assign(assignment) => {
                for target in &assignment.targets {
                    self.assign(target, Some(&assignment.value), condition);
                }
            }
            Stmt::AnnAssign(assignment) => {
                self.assign(&assignment.target, assignment.value.as_deref(), condition);
            }
            Stmt::TypeAlias(alias) => self.assign(&alias.name, None, condition),
            Stmt::For(block) => self.bind_all(&block.target, Intent::Incidental, condition),
            Stmt::With(block) => {
                for target in block.items.iter().flat_map(|item| &item.optional_vars) {
                    self.bind_all(target, Intent::Incidental, condition);
                }
            }
            Stmt::Delete(deletion) if condition == Condition::Always => {
                let targets = deletion.targets.iter().flat_map(items);
                for name in targets.filter_map(Expr::as_name_expr) {
                    self.bindings.remove(name.id.as_str());
                }
            }
            _ => {}
        }
    }

    fn assign(&mut self, target: &Expr, value: Option<&Expr>, condition: Condition) {
        let (Expr::Name(name), Some(value)) = (target, value) else {
            return self.bind_all(target, Intent::Defined, condition);
        };
        let is_incidental = value.is_call_expr() && INCIDENTAL_CALLS.contains(&last_name(value));
        let intent = if is_incidental {
            Intent::Incidental
        } else {
            Intent::Defined
        };
        let line = self.lines.number(target);
        self.bind(&name.id, line, meaning_of(value), intent, condition);
    }

    fn bind_all(&mut self, target: &Expr, intent: Intent, condition: Condition) {
        match target {
            Expr::Name(name) => {
                let line = self.lines.number(target);
                self.bind(&name.id, line, Meaning::Unknown, intent, condition);
            }
            Expr::Starred(starred) => self.bind_all(&starred.value, intent, condition),
            Expr::Tuple(_) | Expr::List(_) => {
                for item in items(target) {
                    self.bind_all(item, intent, condition);
                }
            }
            _ => {}
        }
    }
}

/// Either binding may be the one that holds.
fn merge(earlier: &mut Binding, later: &Binding) {
    if earlier.meaning != later.meaning {
        earlier.meaning = Meaning::Unknown;
    }
    // The fallback for an import, such as `ssl = None`, is as public as the import.
    if earlier.intent == Intent::Defined || later.intent == Intent::Reexported {
        earlier.intent = later.intent;
    }
    earlier.is_for_type_checkers &= later.is_for_type_checkers;
}

fn meaning_of(value: &Expr) -> Meaning {
    match value {
        Expr::StringLiteral(_)
        | Expr::BytesLiteral(_)
        | Expr::NumberLiteral(_)
        | Expr::BooleanLiteral(_)
        | Expr::List(_)
        | Expr::Tuple(_)
        | Expr::Set(_)
        | Expr::Dict(_) => Meaning::Constant,
        Expr::Call(call) if is_name(&call.func, "property") => Meaning::Property,
        _ => match dotted(value) {
            Some(name) => Meaning::Reference(Reference::Local(name.into())),
            None => Meaning::Unknown,
        },
    }
}

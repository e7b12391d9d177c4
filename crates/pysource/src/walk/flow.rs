//! The part of the walk that goes through branches, loops and handlers.

use super::Walker;
use super::blocks::Opener;
use super::guards::{self, Handled};
use super::scopes::{Origin, UseKind};
use super::values::Condition;
use crate::definitions::Intent;
use crate::syntax::{is_name, items, last_name, string};
use crate::uses::{BlockId, Failures};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{
    self as ast, BoolOp, CmpOp, Comprehension, ExceptHandler, Expr, Stmt, UnaryOp,
};

impl<'a> Walker<'a> {
    /// Opens a block, which lasts until the context is restored. Only uses need blocks.
    pub(super) fn enter(&mut self, opener: Opener<'a>) -> BlockId {
        if self.scopes.has_uses {
            self.context.block = self.scopes.blocks.open(self.context.block, opener);
        }
        self.context.block
    }

    /// Visits something under a condition, and restores the context afterwards.
    fn under<T>(&mut self, condition: Condition, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.context.under(condition), visit)
    }

    fn enter_if(&mut self, test: &'a Expr) -> BlockId {
        let place = self.place();
        self.enter(Opener::If { test, place })
    }

    pub(super) fn if_statement(&mut self, statement: &'a ast::StmtIf) {
        let first = (Some(&*statement.test), &statement.body[..]);
        let clauses = statement.elif_else_clauses.iter();
        let arms = clauses.map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut tests = Vec::new();
        let mut tests_before_an_exit = 0;
        self.under(Condition::Always, |walker| {
            for (test, body) in [first].into_iter().chain(arms) {
                match test {
                    Some(test) => tests.extend(walker.arm(test, body)),
                    None => walker.under(Condition::Sometimes, |it| it.visit_body(body)),
                }
                if walker.exits(body) {
                    tests_before_an_exit = tests.len();
                }
            }
            if let Some((None, body)) = statement.elif_else_clauses.last().map(arm_of)
                && !tests.is_empty()
            {
                walker.scopes.blocks.all[walker.context.block].exits |= walker.exits(body);
            }
        });
        for &(of, _) in &tests[..tests_before_an_exit] {
            self.enter(Opener::After { of });
        }
        if let Some(&(_, test)) = tests.first()
            && self.exits(&statement.body)
        {
            self.narrow(test, false);
        }
    }

    /// Visits an `if` or `elif` clause, and stays in the block of the clauses after it. Gives the
    /// clause's block and test, unless that only asks for a type checker.
    fn arm(&mut self, test: &'a Expr, body: &'a [Stmt]) -> Option<(BlockId, &'a Expr)> {
        self.visit_expr(test);
        if last_name(test) == "TYPE_CHECKING" {
            self.under(Condition::TypeChecking, |walker| {
                walker.enter(Opener::Unevaluated);
                walker.visit_body(body);
            });
            return None;
        }
        let of = self.under(Condition::Sometimes, |walker| {
            if is_main_guard(test) {
                walker.context.table = None;
                walker.context.is_for_programs = true;
            }
            let block = walker.enter_if(test);
            walker.narrow(test, true);
            walker.visit_body(body);
            block
        });
        self.context = self.context.under(Condition::Sometimes);
        if negated(test).is_some_and(|it| last_name(it) == "TYPE_CHECKING") {
            self.enter(Opener::Unevaluated);
            return None;
        }
        self.enter(Opener::Else { of });
        self.narrow(test, false);
        if !self.scopes.has_uses {
            return None;
        }
        self.scopes.blocks.all[of].exits = self.exits(body);
        Some((of, test))
    }

    /// Whether the statements after a body's own statement do not run after that body. A `raise`
    /// outside a function does not count, since it fails the import all the same.
    fn exits(&self, body: &[Stmt]) -> bool {
        match body.last() {
            Some(Stmt::Return(_) | Stmt::Continue(_) | Stmt::Break(_)) => true,
            Some(Stmt::Raise(_)) => self.scopes.all[self.context.position.scope].is_in_function,
            _ => false,
        }
    }

    /// Binds the local name that an `isinstance` tests, for code that runs if the test has `outcome`.
    fn narrow(&mut self, test: &'a Expr, outcome: bool) {
        match test {
            _ if !self.scopes.has_uses => {}
            _ if let Some(inner) = negated(test) => self.narrow(inner, !outcome),
            Expr::BoolOp(chain) if (chain.op == BoolOp::And) == outcome => {
                for operand in &chain.values {
                    self.narrow(operand, outcome);
                }
            }
            Expr::Call(call) if is_name(&call.func, "isinstance") => {
                let place = self.place();
                if let [Expr::Name(name), class] = &*call.arguments.args
                    && self.scopes.all[place.scope].names.contains_key(&*name.id)
                {
                    let origin = Origin::Narrowed {
                        name: &name.id,
                        class,
                        is_instance: outcome,
                    };
                    self.scopes.bind(place.scope, &name.id, origin, place);
                }
            }
            _ => {}
        }
    }

    /// Each operand of `and` and `or` is evaluated only if those before it allow.
    pub(super) fn boolean_chain(&mut self, chain: &'a ast::ExprBoolOp) {
        self.under(Condition::Always, |walker| {
            let mut previous = None;
            for operand in &chain.values {
                if let Some(test) = previous.replace(operand) {
                    walker.enter_if(test);
                    walker.narrow(test, chain.op == BoolOp::And);
                }
                walker.visit_expr(operand);
            }
        });
    }

    pub(super) fn if_expression(&mut self, choice: &'a ast::ExprIf) {
        self.visit_expr(&choice.test);
        for (outcome, value) in [(true, &choice.body), (false, &choice.orelse)] {
            self.under(Condition::Always, |walker| {
                walker.enter_if(&choice.test);
                walker.narrow(&choice.test, outcome);
                walker.visit_expr(value);
            });
        }
    }

    /// Visits the target and the tests of a `for` clause, whose iterable has been visited.
    pub(super) fn comprehension_clause(&mut self, clause: &'a Comprehension) {
        self.loop_target(&clause.target, &clause.iter);
        for test in &clause.ifs {
            self.visit_expr(test);
            self.enter_if(test);
            self.narrow(test, true);
        }
    }

    pub(super) fn for_statement(&mut self, statement: &'a ast::StmtFor) {
        self.visit_expr(&statement.iter);
        self.loop_target(&statement.target, &statement.iter);
        self.define_all(&statement.target, Intent::Incidental);
        self.loop_bodies(&statement.body, &statement.orelse);
    }

    fn loop_target(&mut self, target: &'a Expr, iterable: &'a Expr) {
        match target.as_tuple_expr().map(|tuple| &tuple.elts[..]) {
            Some([first, second]) if !first.is_starred_expr() && !second.is_starred_expr() => {
                self.visit_expr(first);
                self.target(second, Origin::SecondOfElement(iterable));
            }
            _ => {
                self.target(target, Origin::Element(iterable));
                if !iterable.is_call_expr() {
                    self.store(target, iterable);
                }
            }
        }
    }

    pub(super) fn loop_bodies(&mut self, body: &'a [Stmt], orelse: &'a [Stmt]) {
        for (statements, is_loop) in [(body, true), (orelse, false)] {
            self.under(Condition::Sometimes, |walker| {
                walker.context.position.is_in_loop |= is_loop;
                walker.enter(Opener::Unconditioned);
                walker.visit_body(statements);
            });
        }
    }

    pub(super) fn match_statement(&mut self, statement: &'a ast::StmtMatch) {
        self.under(Condition::Sometimes, |walker| {
            walker.visit_expr(&statement.subject);
            for case in &statement.cases {
                walker.under(Condition::Sometimes, |walker| {
                    walker.enter_if(&statement.subject);
                    walker.visit_match_case(case);
                });
            }
        });
    }

    pub(super) fn with_statement(&mut self, statement: &'a ast::StmtWith) {
        let mut caught = Failures::NONE;
        for item in &statement.items {
            let manager = &item.context_expr;
            self.visit_expr(manager);
            let is_async = statement.is_async;
            self.add_use(UseKind::Enter { manager, is_async });
            caught |= guards::swallowed_by(manager);
            if let Some(target) = &item.optional_vars {
                self.target(target, Origin::Entered(manager));
                self.store(target, manager);
                self.define_all(target, Intent::Incidental);
            }
        }
        // Any context manager can swallow an exception, so no definition in the body is sure.
        self.under(Condition::Sometimes, |walker| {
            if caught != Failures::NONE {
                let reraised = Failures::NONE;
                walker.enter(Opener::Try { caught, reraised });
            }
            walker.visit_body(&statement.body);
        });
    }

    pub(super) fn try_statement(&mut self, statement: &'a ast::StmtTry) {
        let Handled { caught, reraised } = guards::handled_by(&statement.handlers);
        let probed = guards::probed_by(&statement.body);
        let mut context = self.context;
        context.position.is_in_try = true;
        let of = self.within(context.under(Condition::Sometimes), |walker| {
            let of = walker.under(Condition::Sometimes, |walker| {
                let block = walker.enter(Opener::Try { caught, reraised });
                walker.visit_body(&statement.body);
                block
            });
            for handler in &statement.handlers {
                walker.under(Condition::Sometimes, |walker| {
                    let ExceptHandler::ExceptHandler(clause) = handler;
                    let caught = guards::caught_as(clause.type_.as_deref());
                    walker.enter(Opener::Fallback { of, caught, probed });
                    walker.visit_except_handler(handler);
                });
            }
            walker.enter(Opener::Success { of });
            walker.visit_body(&statement.orelse);
            of
        });
        self.within(context, |walker| walker.visit_body(&statement.finalbody));

        // The rest of the body is one more handler, or one more `else`, if the other way out returns.
        let mut handlers = statement.handlers.iter();
        if self.exits(&statement.body) || self.exits(&statement.orelse) {
            self.enter(Opener::Fallback { of, caught, probed });
        } else if handlers.any(|ExceptHandler::ExceptHandler(it)| self.exits(&it.body)) {
            self.enter(Opener::Success { of });
        }
    }

    /// Visits an expression that may never be evaluated, and in which a string is no dotted path.
    pub(super) fn annotation(&mut self, annotation: &'a Expr, is_evaluated: bool) {
        self.under(Condition::Always, |walker| {
            walker.context.has_paths = false;
            walker.context.is_annotation = true;
            if !is_evaluated {
                walker.context.sure_scope = None;
                walker.enter(Opener::Unevaluated);
            }
            walker.visit_expr(annotation);
        });
    }
}

fn arm_of(clause: &ast::ElifElseClause) -> (Option<&Expr>, &[Stmt]) {
    (clause.test.as_ref(), &clause.body)
}

fn negated(test: &Expr) -> Option<&Expr> {
    let unary = test.as_unary_op_expr()?;
    (unary.op == UnaryOp::Not).then_some(&*unary.operand)
}

/// Whether a test holds only if the module is run as a program.
fn is_main_guard(test: &Expr) -> bool {
    match test {
        Expr::BoolOp(chain) if chain.op == BoolOp::And => chain.values.iter().any(is_main_guard),
        Expr::Compare(comparison) => match (&*comparison.ops, &*comparison.comparators) {
            ([CmpOp::Eq | CmpOp::In], [right]) => {
                let compares = |name: &Expr, values: &Expr| {
                    let is_main = |it| matches!(string(it), Some("__main__" | "__mp_main__"));
                    is_name(name, "__name__") && items(values).iter().all(is_main)
                };
                compares(&comparison.left, right) || compares(right, &comparison.left)
            }
            _ => false,
        },
        _ => false,
    }
}

//! The errors that Python's compiler finds after parsing, such as a `return` outside a function.
//!
//! ruff has the checks, and is told here where the walk is. Where versions of Python 3 differ, the
//! answer is that of the most lenient one.

use super::blocks::ScopeId;
use super::scopes::{Scope, ScopeKind, Scopes, UseKind};
use crate::budget::Budget;
use crate::module::SyntaxError;
use crate::syntax::Lines;
use ruff_python_ast::{Comprehension, ExceptHandler, Expr, PythonVersion, Stmt, TypeParams};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
    SemanticSyntaxErrorKind, WriteToDebugKind,
};
use ruff_text_size::{Ranged, TextRange};
use std::cell::OnceCell;

/// Where in a module a statement or an expression is.
#[derive(Clone, Copy)]
pub(super) struct Position {
    pub scope: ScopeId,
    pub is_in_loop: bool,
    pub is_in_try: bool,
}

pub(super) struct CompileChecker<'a> {
    checker: SemanticSyntaxChecker,
    first_error: OnceCell<SyntaxError>,
    lines: &'a Lines<'a>,
    budget: &'a Budget,
}

impl<'a> CompileChecker<'a> {
    pub fn new(lines: &'a Lines<'a>, budget: &'a Budget) -> Self {
        Self {
            checker: SemanticSyntaxChecker::new(),
            first_error: OnceCell::new(),
            lines,
            budget,
        }
    }

    pub fn statement(&mut self, statement: &Stmt, position: Position, scopes: &Scopes<'_>) {
        // ruff compares each type parameter with each other one.
        let count = type_parameters(statement).map_or(0, |all| all.len());
        if count > 0 && !self.budget.scan(count.saturating_mul(count)) {
            return;
        }
        if let Stmt::Try(attempt) = statement
            && let Some((_, earlier)) = attempt.handlers.split_last()
        {
            for ExceptHandler::ExceptHandler(handler) in earlier {
                if handler.type_.is_none() {
                    self.report("a bare `except:` must be the last handler", handler);
                }
            }
        }
        self.run(position, scopes, |checker, context| {
            checker.visit_stmt(statement, context);
        });
    }

    pub fn expression(&mut self, expression: &Expr, position: Position, scopes: &Scopes<'_>) {
        // ruff goes over a comprehension again for each clause, and for each one around it.
        let clauses: usize = generators(expression)
            .iter()
            .map(|generator| 1 + generator.ifs.len())
            .sum();
        if clauses > 0
            && !self
                .budget
                .scan(clauses.saturating_mul(2 * length(expression)))
        {
            return;
        }
        self.run(position, scopes, |checker, context| {
            checker.visit_expr(expression, context);
        });
    }

    fn run(
        &mut self,
        position: Position,
        scopes: &Scopes<'_>,
        check: impl FnOnce(&mut SemanticSyntaxChecker, &Context<'_>),
    ) {
        if self.first_error.get().is_none() {
            let scope = &scopes.all[position.scope];
            let context = Context {
                position,
                scope,
                host: scopes.all[scope.host].kind,
                first_error: &self.first_error,
                lines: self.lines,
            };
            check(&mut self.checker, &context);
        }
    }

    fn report(&self, message: &str, node: impl Ranged) {
        self.first_error.get_or_init(|| SyntaxError {
            message: message.to_owned(),
            line: self.lines.number(node),
        });
    }

    /// Adds the checks that need whole scopes, and gives the first error.
    pub fn finish(self, scopes: &Scopes<'_>) -> Option<SyntaxError> {
        for usage in &scopes.uses {
            if let UseKind::Name(name) = usage.kind
                && let Some(declaration) = scopes.all[usage.place.scope].declarations.get(&*name.id)
                && name.start() < declaration.range.start()
            {
                let message = "a name is declared `global` or `nonlocal` after it is used";
                self.report(message, declaration.range);
            }
        }
        for scope in &scopes.all {
            let declarations = scope.declarations.iter();
            let unbound = declarations
                .filter(|(name, it)| !it.is_global && !self.has_outer_binding(name, scope, scopes));
            if let Some(first) = unbound.map(|(_, it)| it.range).min_by_key(Ranged::start) {
                self.report("no enclosing function binds this `nonlocal` name", first);
            }
        }
        self.first_error.into_inner()
    }

    fn has_outer_binding(&self, name: &str, scope: &Scope<'_>, scopes: &Scopes<'_>) -> bool {
        let parent = |scope: &&Scope<'_>| Some(&scopes.all[scope.parent?]);
        let mut outer = std::iter::successors(parent(&scope), parent);
        outer.any(|outer| match outer.kind {
            _ if !self.budget.scan(name.len()) => true,
            ScopeKind::Function { .. } => outer.names.contains_key(name),
            // Python gives methods `__class__`, and rewrites other names that start like it.
            ScopeKind::Class => name.starts_with('_'),
            ScopeKind::Module | ScopeKind::Comprehension { .. } => false,
        })
    }
}

fn length(node: impl Ranged) -> usize {
    node.range().len().to_usize()
}

fn type_parameters(statement: &Stmt) -> Option<&TypeParams> {
    match statement {
        Stmt::FunctionDef(function) => function.type_params.as_deref(),
        Stmt::ClassDef(class) => class.type_params.as_deref(),
        Stmt::TypeAlias(alias) => alias.type_params.as_deref(),
        _ => None,
    }
}

/// The `for` clauses of a comprehension. Any other expression has none.
pub(super) fn generators(expression: &Expr) -> &[Comprehension] {
    match expression {
        Expr::ListComp(list) => &list.generators,
        Expr::SetComp(set) => &set.generators,
        Expr::DictComp(dict) => &dict.generators,
        Expr::Generator(generator) => &generator.generators,
        _ => &[],
    }
}

struct Context<'c> {
    position: Position,
    scope: &'c Scope<'c>,
    /// The kind of the nearest scope that is no comprehension.
    host: ScopeKind,
    first_error: &'c OnceCell<SyntaxError>,
    lines: &'c Lines<'c>,
}

impl SemanticSyntaxContext for Context<'_> {
    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        // Python 3.8 takes `del __debug__`.
        let is_lenient = matches!(
            error.kind,
            SemanticSyntaxErrorKind::WriteToDebug(WriteToDebugKind::Delete(_))
        );
        if !is_lenient {
            self.first_error.get_or_init(|| SyntaxError {
                message: error.to_string(),
                line: self.lines.number(error.range),
            });
        }
    }

    /// Earlier versions refuse some asynchronous comprehensions, and later ones some annotations.
    fn python_version(&self) -> PythonVersion {
        PythonVersion::PY312
    }

    /// Before 3.10, `from __future__ import annotations` forbids nothing.
    fn future_annotations_or_stub(&self) -> bool {
        false
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        match self.host {
            ScopeKind::Function { .. } => Some(LazyImportContext::Function),
            ScopeKind::Class => Some(LazyImportContext::Class),
            _ if self.position.is_in_try => Some(LazyImportContext::TryExceptBlocks),
            _ => None,
        }
    }

    fn source(&self) -> &str {
        self.lines.text
    }

    fn global(&self, name: &str) -> Option<TextRange> {
        let declaration = self.scope.declarations.get(name)?;
        declaration.is_global.then_some(declaration.range)
    }

    /// The binding may come later in the source, so [`CompileChecker::finish`] looks for it.
    fn has_nonlocal_binding(&self, _: &str) -> bool {
        true
    }

    fn is_bound_parameter(&self, name: &str) -> bool {
        let local = self.scope.names.get(name);
        local.is_some_and(|local| local.is_parameter)
    }

    fn in_async_context(&self) -> bool {
        self.host == ScopeKind::Function { is_async: true }
    }

    fn in_await_allowed_context(&self) -> bool {
        self.scope.is_in_generator || matches!(self.host, ScopeKind::Function { .. })
    }

    /// Python 3.7 takes `yield` in a comprehension.
    fn in_yield_allowed_context(&self) -> bool {
        !matches!(self.scope.kind, ScopeKind::Module | ScopeKind::Class)
    }

    /// ruff asks this only for versions before 3.11.
    fn in_sync_comprehension(&self) -> bool {
        false
    }

    fn in_class_body_comprehension(&self) -> bool {
        self.host == ScopeKind::Class
    }

    fn in_module_scope(&self) -> bool {
        self.scope.kind == ScopeKind::Module
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.scope.kind, ScopeKind::Function { .. })
    }

    fn in_generator_context(&self) -> bool {
        self.scope.is_in_generator
    }

    fn in_loop_context(&self) -> bool {
        self.position.is_in_loop
    }

    fn in_notebook(&self) -> bool {
        false
    }
}

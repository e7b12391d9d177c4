//! The one walk over a syntax tree, which gives a [`Module`].
//!
//! The walk visits every statement and expression, also in functions. It binds names in their
//! scopes, keeps the definitions of the module and its classes, and lists the uses of names. The
//! uses are resolved at the end, when all scopes are complete.

mod blocks;
mod bodies;
mod call_graph;
mod capabilities;
mod compile;
mod data_files;
mod dynamic;
mod flow;
mod guards;
mod imports;
mod lazy;
mod new_features;
mod on_import;
mod scopes;
mod statements;
mod tables;
mod terms;
mod uses;
mod values;

use crate::budget::Budget;
use crate::definitions::Intent;
use crate::index::Identity;
use crate::module::{Detail, Module, OnImport};
use crate::syntax::{Lines, is_dotted_path};
use crate::uses::{BlockId, HintId, MODULE_BLOCK};
use blocks::{Opener, Place, ScopeId};
use compile::{CompileChecker, Position};
use data_files::DataFiles;
use dynamic::DynamicNames;
use foldhash::HashSet;
use imports::Imports;
use ruff_python_ast::token::Token;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Decorator, ExceptHandler, Expr, Identifier, Pattern, Stmt};
use ruff_text_size::Ranged;
use scopes::{Label, MODULE_SCOPE, Origin, Scopes, Use, UseKind};
use std::sync::Arc;
use uses::Site;
use values::{Condition, Table};

const MODULE_TABLE: usize = 0;

/// The result is incomplete if the budget is spent.
pub(crate) fn walk(
    statements: &[Stmt],
    tokens: &[Token],
    lines: &Lines<'_>,
    identity: &Identity,
    detail: Detail,
    budget: &Budget,
) -> Module {
    let mut walker = Walker {
        identity,
        lines,
        budget,
        context: Context::at_start_of(MODULE_SCOPE, MODULE_BLOCK, Some(MODULE_TABLE), None),
        scopes: Scopes::new(identity, detail == Detail::Uses, budget),
        sites: Vec::new(),
        evaluates_annotations: !identity.is_stub,
        tables: vec![Table::default()],
        star_imports: Vec::new(),
        globals: Vec::new(),
        has_raised: false,
        on_import: OnImport::default(),
        data_files: DataFiles::new(identity),
        unsure_names: HashSet::default(),
        imports: Imports::new(identity, budget),
        dynamic: DynamicNames::new(budget),
        compile: CompileChecker::new(lines, budget),
    };
    walker.context.sure_scope = (!identity.is_stub).then_some(MODULE_SCOPE);
    walker.visit_body(statements);
    walker.define_globals();

    let mut module = Module {
        on_import: walker.on_import,
        ..Module::default()
    };
    module.definitions.names = walker.tables.swap_remove(MODULE_TABLE).names;
    module.definitions.star_imports = walker.star_imports;
    if detail == Detail::Uses {
        module.uses = uses::build(walker.sites, &walker.scopes, lines, budget);
    }
    walker.dynamic.finish(&walker.scopes, &mut module);
    walker.imports.finish(&walker.scopes, lines, &mut module);
    // Python never compiles a stub.
    if !identity.is_stub {
        module.compile_error = walker.compile.finish(&walker.scopes);
    }
    capabilities::add_calls(&walker.scopes, lines, budget, &mut module);
    capabilities::add_displaced_code(tokens, lines, budget, &mut module);
    module
}

struct Walker<'a> {
    identity: &'a Identity,
    lines: &'a Lines<'a>,
    budget: &'a Budget,
    context: Context<'a>,
    scopes: Scopes<'a>,
    /// The definitions that get a hint, if uses are wanted.
    sites: Vec<Site<'a>>,
    /// `from __future__ import annotations` turns this off.
    evaluates_annotations: bool,
    /// The table of the module, and those of the classes around the current statement.
    tables: Vec<Table>,
    star_imports: Vec<Arc<str>>,
    /// The names of all `global` statements.
    globals: Vec<&'a Identifier>,
    /// Whether the module has come to an unconditional `raise`, after which nothing runs.
    has_raised: bool,
    on_import: OnImport,
    data_files: DataFiles<'a>,
    /// The module's names that are bound under a condition, and so may be stand-ins for older Pythons.
    unsure_names: HashSet<&'a str>,
    imports: Imports<'a>,
    dynamic: DynamicNames<'a>,
    compile: CompileChecker<'a>,
}

/// The scope and the conditions that all statements of one block share.
#[derive(Clone, Copy)]
struct Context<'a> {
    position: Position,
    block: BlockId,
    condition: Condition,
    /// Whether a string may be a dotted path that something imports.
    has_paths: bool,
    is_for_programs: bool,
    /// The module or class whose body is sure to be run on import. What is never evaluated has none.
    sure_scope: Option<ScopeId>,
    is_annotation: bool,
    /// The table that keeps what is defined here. A function has none, and neither has the block
    /// under `if __name__ == "__main__"`.
    table: Option<usize>,
    method: Option<Method<'a>>,
}

/// The method that the current statement is in.
#[derive(Clone, Copy)]
struct Method<'a> {
    name: &'a str,
    /// The name of the first parameter, usually `self`.
    receiver: &'a str,
    class_table: usize,
    class_scope: ScopeId,
}

impl<'a> Context<'a> {
    fn at_start_of(
        scope: ScopeId,
        block: BlockId,
        table: Option<usize>,
        method: Option<Method<'a>>,
    ) -> Self {
        Self {
            position: Position {
                scope,
                is_in_loop: false,
                is_in_try: false,
            },
            block,
            condition: Condition::Always,
            has_paths: true,
            is_for_programs: false,
            sure_scope: None,
            is_annotation: false,
            table,
            method,
        }
    }

    fn under(mut self, condition: Condition) -> Self {
        self.condition = self.condition.max(condition);
        self
    }
}

impl<'a> Visitor<'a> for Walker<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if self.budget.is_spent() {
            return;
        }
        let Context {
            position,
            condition,
            ..
        } = self.context;
        self.compile.statement(statement, position, &self.scopes);
        let scope = &self.scopes.all[position.scope];
        self.dynamic.statement(statement, scope, condition);

        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Assign(it) => self.assignment(&it.targets, Some(&it.value)),
            Stmt::AnnAssign(it) => self.annotated_assignment(it),
            Stmt::Global(it) => self.declare(&it.names, true),
            Stmt::Nonlocal(it) => self.declare(&it.names, false),
            Stmt::If(it) => self.if_statement(it),
            Stmt::Try(it) => self.try_statement(it),
            Stmt::While(it) => {
                self.visit_expr(&it.test);
                self.loop_bodies(&it.body, &it.orelse);
            }
            Stmt::For(it) => self.for_statement(it),
            Stmt::With(it) => self.with_statement(it),
            Stmt::Match(it) => self.match_statement(it),
            Stmt::TypeAlias(alias) => {
                self.within(self.context, |walker| {
                    walker.context.sure_scope = None;
                    walker.enter(Opener::Unevaluated);
                    walker.visit_expr(&alias.value);
                });
                self.target(&alias.name, Origin::Value(&alias.value));
                self.define_all(&alias.name, Intent::Defined);
            }
            _ => {
                visitor::walk_stmt(self, statement);
                self.simple_statement(statement);
            }
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if expression
            .as_name_expr()
            .is_some_and(|it| !it.ctx.is_load())
        {
            return self.target(expression, Origin::Unknown);
        }
        self.check(expression);
        self.note_evaluation(expression);
        match expression {
            Expr::Name(name) => self.add_use(UseKind::Name(name)),
            Expr::Attribute(attribute) => {
                self.visit_expr(&attribute.value);
                let name = attribute.attr.as_str();
                if name == "__dict__" {
                    self.set_attribute(&attribute.value, None, attribute);
                } else if attribute.ctx.is_store() {
                    self.set_attribute(&attribute.value, Some(name), attribute);
                } else {
                    self.add_detailed_use(UseKind::Attribute(attribute));
                }
            }
            Expr::Subscript(item) => {
                self.visit_expr(&item.value);
                self.without_paths(|walker| walker.visit_expr(&item.slice));
                if item.ctx.is_store() {
                    let (owner, key) = (&*item.value, &*item.slice);
                    self.add_use(UseKind::SetItem { owner, key });
                }
            }
            Expr::Call(call) => self.call(call),
            Expr::Named(named) => {
                self.visit_expr(&named.value);
                if let Expr::Name(name) = &*named.target {
                    self.capture(&name.id, name, Origin::Value(&named.value));
                }
            }
            Expr::Lambda(lambda) => {
                let parameters = lambda.parameters.as_deref();
                let context = self.open_function(parameters, false, None, self.context.method);
                self.scopes.all[context.position.scope].label = Label::Lambda(lambda.start());
                self.within(context, |walker| walker.visit_expr(&lambda.body));
            }
            Expr::BoolOp(chain) => self.boolean_chain(chain),
            Expr::If(choice) => self.if_expression(choice),
            Expr::Compare(_) => self.without_paths(|it| visitor::walk_expr(it, expression)),
            Expr::Dict(dict) => {
                for item in &dict.items {
                    self.without_paths(|walker| {
                        item.key.iter().for_each(|it| walker.visit_expr(it))
                    });
                    self.visit_expr(&item.value);
                }
            }
            Expr::StringLiteral(literal) => {
                let (text, range) = (literal.value.to_str(), literal.range);
                if self.scopes.has_uses && self.context.has_paths && is_dotted_path(text) {
                    self.add_use(UseKind::Path { text, range });
                }
            }
            Expr::Yield(it) => {
                visitor::walk_expr(self, expression);
                self.add_detailed_use(UseKind::Yield(it.value.as_deref()));
            }
            Expr::YieldFrom(it) => {
                self.visit_expr(&it.value);
                self.add_detailed_use(UseKind::Yield(None));
            }
            Expr::ListComp(it) => self.comprehension(expression, None, &it.elt),
            Expr::SetComp(it) => self.comprehension(expression, None, &it.elt),
            Expr::Generator(it) => self.comprehension(expression, None, &it.elt),
            Expr::DictComp(it) => self.comprehension(expression, it.key.as_deref(), &it.value),
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_decorator(&mut self, decorator: &'a Decorator) {
        self.visit_expr(&decorator.expression);
        self.add_use(UseKind::Decorator(&decorator.expression));
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.annotation(annotation, self.evaluates_annotations);
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        if let Some(name) = &clause.name {
            let origin = clause
                .type_
                .as_deref()
                .map_or(Origin::Unknown, Origin::Annotation);
            self.capture(name, name, origin);
        }
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        // ruff's check of a pattern goes over the inner ones again for each level.
        self.budget.scan(pattern.range().len().to_usize());
        let captured = match pattern {
            Pattern::MatchAs(it) => it.name.as_ref(),
            Pattern::MatchStar(it) => it.name.as_ref(),
            Pattern::MatchMapping(it) => it.rest.as_ref(),
            _ => None,
        };
        if let Some(name) = captured {
            self.capture(name, name, Origin::Unknown);
        }
        visitor::walk_pattern(self, pattern);
    }
}

impl<'a> Walker<'a> {
    fn within<T>(&mut self, context: Context<'a>, visit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.context, context);
        let result = visit(self);
        self.context = outer;
        result
    }

    fn without_paths(&mut self, visit: impl FnOnce(&mut Self)) {
        let had_paths = std::mem::replace(&mut self.context.has_paths, false);
        visit(self);
        self.context.has_paths = had_paths;
    }

    fn place(&self) -> Place {
        Place {
            scope: self.context.position.scope,
            block: self.context.block,
            clock: self.scopes.clock,
        }
    }

    /// Gives an expression to the checks that see every one.
    fn check(&mut self, expression: &'a Expr) {
        let position = self.context.position;
        self.compile.expression(expression, position, &self.scopes);
        self.dynamic
            .expression(expression, &self.scopes.all[position.scope]);
    }

    /// Adds a site, if uses are wanted, and gives the position that its hint will have.
    fn add_site(&mut self, site: Site<'a>) -> Option<HintId> {
        self.scopes.has_uses.then(|| {
            self.sites.push(site);
            self.sites.len() - 1
        })
    }

    /// Makes room for the hint of a function or class, which its own body refers to.
    fn reserve_site(&mut self, name: &'a str) -> Option<HintId> {
        let scope = self.context.position.scope;
        self.add_site(Site::Variable { scope, name })
    }

    fn add_use(&mut self, kind: UseKind<'a>) {
        let place = self.place();
        let is_for_programs = self.context.is_for_programs;
        self.scopes.uses.push(Use {
            place,
            is_for_programs,
            kind,
        });
    }

    /// Adds a use that only the module's [`Uses`](crate::Uses) need.
    fn add_detailed_use(&mut self, kind: UseKind<'a>) {
        if self.scopes.has_uses {
            self.add_use(kind);
        }
    }
}

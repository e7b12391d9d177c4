//! The one walk over a syntax tree, which gives a [`Module`].
//!
//! The walk visits every statement and expression, also in functions. It binds names in their
//! scopes, keeps the definitions of the module and its classes, and lists the uses of names. The
//! uses are resolved at the end, when all scopes are complete.

mod blocks;
mod capabilities;
mod compile;
mod dynamic;
mod flow;
mod guards;
mod imports;
mod lazy;
mod scopes;
mod terms;
mod uses;
mod values;

use crate::budget::Budget;
use crate::definitions::{Binding, Intent, Reference, Value};
use crate::index::Identity;
use crate::module::{Detail, Module};
use crate::syntax::{Lines, is_dotted_path, is_name, items, last_name, string, top_level_name};
use crate::uses::{BlockId, FunctionKind, HintId, MODULE_BLOCK};
use blocks::{Opener, Place, ScopeId};
use compile::{CompileChecker, Position, generators};
use dynamic::DynamicNames;
use imports::Imports;
use ruff_python_ast::token::Token;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Identifier, Pattern, Stmt};
use ruff_text_size::Ranged;
use scopes::{Declaration, MODULE_SCOPE, Origin, ScopeKind, Scopes, Use, UseKind};
use std::sync::Arc;
use uses::Site;
use values::{Condition, Table};

/// The members of a class that is nested deeper are not kept, since classes are compared and
/// dropped by recursion.
const DEEPEST_CLASS: usize = 16;
const MODULE_TABLE: usize = 0;
/// A string that is given to one of these functions is a label or a type, and is never imported.
const FUNCTIONS_WITHOUT_PATHS: [&str; 14] = [
    "TypeVar",
    "assertLogs",
    "cast",
    "endswith",
    "filterwarnings",
    "find_spec",
    "get",
    "getLogger",
    "get_logger",
    "importorskip",
    "pop",
    "replace",
    "set_module",
    "startswith",
];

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
        imports: Imports::new(identity, budget),
        dynamic: DynamicNames::new(budget),
        compile: CompileChecker::new(lines, budget),
    };
    walker.visit_body(statements);
    walker.define_globals();

    let mut module = Module::default();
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

/// Scopes.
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

    fn function(&mut self, node: &'a ast::StmtFunctionDef) {
        for decorator in &node.decorator_list {
            self.visit_decorator(decorator);
        }
        if let Some(annotation) = &node.returns {
            self.visit_annotation(annotation);
        }
        let place = self.place();
        let outer = &self.scopes.all[place.scope];
        let kind = values::kind_of(node, outer.class.filter(|_| outer.kind == ScopeKind::Class));
        let class_table = self.context.table.filter(|table| *table != MODULE_TABLE);
        let first = node.parameters.iter().next();
        let method = match (class_table, first) {
            (Some(class_table), Some(first)) => Some(Method {
                name: &node.name,
                receiver: first.name(),
                class_table,
                class_scope: place.scope,
            }),
            _ => self.context.method,
        };
        let hint = self.reserve_site(&node.name);
        let context = self.open_function(Some(&node.parameters), node.is_async, hint, method);
        let scope = context.position.scope;
        self.dynamic
            .function(node, &self.scopes.all[place.scope], scope);
        self.within(context, |walker| {
            let receiver = match kind {
                FunctionKind::Method(class) => Some(Origin::Instance(class)),
                FunctionKind::ClassMethod(class) => Some(Origin::Definition(class)),
                FunctionKind::Plain | FunctionKind::StaticMethod(_) => None,
            };
            if let Some((first, origin)) = first.filter(|it| !it.is_variadic()).zip(receiver) {
                walker
                    .scopes
                    .bind(scope, first.name(), origin, walker.place());
            }
            walker.visit_body(&node.body);
        });

        let mut value = Value::Unknown;
        if self.context.table.is_some() || hint.is_some() {
            value = values::of_function(node, class_table.is_some(), self.lines);
        }
        let mut binding = self.binding(&node.name, value, Intent::Defined, hint);
        if let Some(hint) = hint {
            let binding = binding.clone();
            self.sites[hint] = Site::Function {
                node,
                binding,
                kind,
                place,
                scope,
            };
        }
        // The type of a property is that of its getter.
        if values::is_setter(node)
            && let Some(table) = class_table
        {
            let getter = self.tables[table].names.get(node.name.as_str());
            binding.hint = getter.map_or(hint, |getter| getter.hint);
        }
        self.definition(&node.name, binding);
    }

    /// Visits the defaults and annotations, and gives the context of the function's body.
    fn open_function(
        &mut self,
        parameters: Option<&'a ast::Parameters>,
        is_async: bool,
        hint: Option<HintId>,
        method: Option<Method<'a>>,
    ) -> Context<'a> {
        parameters.inspect(|parameters| self.visit_parameters(parameters));
        let place = self.place();
        let scope = self.scopes.open(ScopeKind::Function { is_async }, place);
        for parameter in parameters.into_iter().flatten() {
            let name = parameter.name().as_str();
            let default = parameter.default().map_or(Origin::Unknown, Origin::Default);
            self.scopes.bind(scope, name, default, place).is_parameter = true;
            if let Some(annotation) = parameter.annotation().filter(|_| !parameter.is_variadic()) {
                self.scopes
                    .bind(scope, name, Origin::Annotation(annotation), place);
            }
        }
        let block = self.within(self.context, |walker| walker.enter(Opener::Function(hint)));
        self.scopes.all[scope].block = block;
        Context::at_start_of(scope, block, None, method)
    }

    fn class(&mut self, node: &'a ast::StmtClassDef) {
        for decorator in &node.decorator_list {
            self.visit_decorator(decorator);
        }
        if let Some(arguments) = &node.arguments {
            self.visit_arguments(arguments);
        }
        let place = self.place();
        let scope = self.scopes.open(ScopeKind::Class, place);
        let is_kept = self.context.table.is_some() || self.scopes.has_uses;
        if !is_kept || self.tables.len() > DEEPEST_CLASS {
            self.scopes.all[scope].class = None;
            let context = Context::at_start_of(scope, place.block, None, None);
            self.within(context, |walker| walker.visit_body(&node.body));
            let binding = self.binding(&node.name, Value::Unknown, Intent::Defined, None);
            return self.definition(&node.name, binding);
        }

        let hint = self.reserve_site(&node.name);
        self.scopes.all[scope].class = hint;
        let start = self.budget.used();
        let context = Context::at_start_of(scope, place.block, Some(self.tables.len()), None);
        self.tables.push(Table::default());
        self.within(context, |walker| walker.visit_body(&node.body));
        let table = self.tables.pop().unwrap_or_default();
        let class = table.into_class(node, start, self.lines, self.budget);
        let binding = self.binding(
            &node.name,
            Value::Class(Arc::new(class)),
            Intent::Defined,
            hint,
        );
        if let Some(class) = hint {
            let binding = binding.clone();
            self.sites[class] = Site::Class {
                node,
                binding,
                place,
            };
            if !node.bases().is_empty() {
                let range = node.name.range;
                self.add_use(UseKind::Subclass { class, range });
            }
        }
        self.definition(&node.name, binding);
    }

    fn comprehension(&mut self, whole: &'a Expr, key: Option<&'a Expr>, element: &'a Expr) {
        let Some((first, others)) = generators(whole).split_first() else {
            return;
        };
        // Only the first iterable is evaluated outside the comprehension's scope.
        self.visit_expr(&first.iter);
        let mut context = self.context;
        let is_generator = whole.is_generator_expr();
        let kind = ScopeKind::Comprehension { is_generator };
        context.position.scope = self.scopes.open(kind, self.place());
        self.within(context, |walker| {
            walker.comprehension_clause(first);
            for clause in others {
                walker.visit_expr(&clause.iter);
                walker.comprehension_clause(clause);
            }
            for part in key.into_iter().chain([element]) {
                walker.visit_expr(part);
            }
        });
    }

    fn declare(&mut self, names: &'a [Identifier], is_global: bool) {
        let scope = &mut self.scopes.all[self.context.position.scope];
        for name in names {
            let range = name.range;
            let entry = scope.declarations.entry(name);
            entry.or_insert(Declaration { is_global, range });
        }
        if is_global {
            self.globals.extend(names);
        }
    }
}

/// Imports, assignments and calls.
impl<'a> Walker<'a> {
    /// Whether the current statement runs whenever the module is imported.
    fn is_plain(&self) -> bool {
        let position = self.context.position;
        position.scope == MODULE_SCOPE
            && !position.is_in_try
            && self.context.condition == Condition::Always
            && !self.has_raised
    }

    fn import(&mut self, import: &'a ast::StmtImport) {
        let is_plain = self.is_plain() && !import.is_lazy;
        let line = self.lines.number(import);
        for alias in &import.names {
            let top = top_level_name(&alias.name);
            let (name, module) = match &alias.asname {
                Some(name) => (name.as_str(), alias.name.as_str()),
                None => (top, top),
            };
            let mut value = Value::Unknown;
            if let Some(imported) = self.identity.absolute(0, &alias.name) {
                let imported: Arc<str> = imported.into();
                self.add_import_use(&imported, None, alias);
                self.imports.add(imported, &[], is_plain, line);
                value = Value::Reference(Reference::Module(module.into()));
            }
            self.bind(name, Origin::Module(module));
            self.define(name, alias, value, Intent::Incidental);
        }
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let written = import.module.as_deref().unwrap_or_default();
        let module = self.identity.absolute(import.level as usize, written);
        let module: Arc<str> = module.unwrap_or_default().into();
        if !module.is_empty() {
            let is_plain = self.is_plain() && !import.is_lazy;
            let (module, line) = (Arc::clone(&module), self.lines.number(import));
            self.imports.add(module, &import.names, is_plain, line);
        }
        for alias in &import.names {
            let name = alias.name.as_str();
            self.evaluates_annotations &= (&*module, name) != ("__future__", "annotations");
            self.add_import_use(&module, (name != "*").then_some(name), alias);
            if name != "*" {
                self.import_name(alias, &module);
                continue;
            }
            self.scopes.add_star_import(&module);
            if self.context.table == Some(MODULE_TABLE) {
                self.star_imports.push(Arc::clone(&module));
            }
        }
    }

    fn add_import_use(&mut self, module: &Arc<str>, name: Option<&'a str>, alias: &ast::Alias) {
        if self.scopes.has_uses && !module.is_empty() {
            let (module, range) = (Arc::clone(module), alias.range);
            self.add_use(UseKind::Import {
                module,
                name,
                range,
            });
        }
    }

    fn import_name(&mut self, alias: &'a ast::Alias, module: &Arc<str>) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name);
        let origin = Origin::Imported {
            module: Arc::clone(module),
            name: &alias.name,
        };
        self.bind(name, origin);
        // A class can take a method from a module, as in `class Frame: from ._plot import plot`.
        if self.context.table != Some(MODULE_TABLE) {
            return self.define(name, name, Value::Unknown, Intent::Defined);
        }
        let imports_itself = **module == *self.identity.name && name.id == alias.name.id;
        if imports_itself && self.tables[MODULE_TABLE].names.contains_key(name.as_str()) {
            return;
        }
        let reference = Reference::Imported {
            module: Arc::clone(module),
            name: alias.name.as_str().into(),
        };
        let intent = self
            .imports
            .intent_of(alias, module, self.context.condition);
        self.define(name, name, Value::Reference(reference), intent);
    }

    /// `value` is `None` for an annotation alone.
    fn assignment(&mut self, targets: &'a [Expr], value: Option<&'a Expr>) {
        let first_inner = self.scopes.uses.len();
        if let Some(value) = value {
            self.visit_expr(value);
        }
        for target in targets {
            self.target(target, value.map_or(Origin::Unknown, Origin::Value));
            self.imports.add_registration(target);
            match (target, value) {
                (Expr::Name(name), Some(value)) => {
                    self.add_use(UseKind::Assignment {
                        name,
                        value,
                        first_inner,
                    });
                    self.assign(name, value);
                }
                _ => self.define_all(target, Intent::Defined),
            }
        }
    }

    fn annotated_assignment(&mut self, statement: &'a ast::StmtAnnAssign) {
        let (target, annotation) = (&*statement.target, &*statement.annotation);
        self.assignment(std::slice::from_ref(target), statement.value.as_deref());
        // These say less than the value does.
        let is_vague = !annotation.is_subscript_expr()
            && matches!(
                last_name(annotation),
                "Any" | "Final" | "TypeAlias" | "bool"
            );
        if !is_vague {
            self.bind_target(target, Origin::Annotation(annotation));
        }
        // Python never evaluates the annotation of a local variable.
        let kind = self.scopes.all[self.context.position.scope].kind;
        let is_local = matches!(kind, ScopeKind::Function { .. });
        self.annotation(annotation, self.evaluates_annotations && !is_local);
    }

    /// Visits what is assigned to, and binds it if it is a name or an attribute of `self`.
    fn target(&mut self, target: &'a Expr, origin: Origin<'a>) {
        if let Expr::Name(name) = target {
            self.check(target);
            self.add_use(UseKind::Name(name));
        } else {
            self.visit_expr(target);
        }
        self.bind_target(target, origin);
    }

    fn bind_target(&mut self, target: &'a Expr, origin: Origin<'a>) {
        match (target, self.context.method) {
            (Expr::Name(name), _) => self.bind(&name.id, origin),
            (Expr::Subscript(item), Some(_))
                if let Origin::Value(value) = origin
                    && item.value.is_attribute_expr() =>
            {
                self.bind_target(&item.value, Origin::Item(value));
            }
            (Expr::Attribute(attribute), Some(method))
                if self.scopes.has_uses && is_name(&attribute.value, method.receiver) =>
            {
                let (class, place) = (method.class_scope, self.place());
                self.scopes
                    .store_on_self(class, &attribute.attr, origin, place);
            }
            _ => {}
        }
    }

    fn bind(&mut self, name: &'a str, origin: Origin<'a>) {
        let place = self.place();
        self.scopes.bind(place.scope, name, origin, place);
    }

    fn assign(&mut self, name: &'a ast::ExprName, value: &'a Expr) {
        // Django imports each of these, also those without a dot.
        if name.id.ends_with("INSTALLED_APPS") {
            for app in items(value) {
                if let Some(text) = string(app).filter(|text| !text.contains('.')) {
                    let range = app.range();
                    self.add_detailed_use(UseKind::Path { text, range });
                }
            }
        }
        let Some(table) = self.context.table else {
            return;
        };
        // A value is gone over again for each target, as in `a = b = c = […]`.
        if name.id.starts_with("__") && !self.budget.scan(value.range().len().to_usize()) {
            return;
        }
        if name.id == "__slots__" && table != MODULE_TABLE {
            for slot in items(value).iter().filter_map(string) {
                self.define(slot, name, Value::Unknown, Intent::Defined);
            }
            return;
        }
        if name.id == "__lazy_modules__" {
            self.imports.add_lazy_modules(value);
        }
        let (value, intent) = values::of_assignment(value);
        self.define(&name.id, name, value, intent);
    }

    fn simple_statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Return(it) if let Some(value) = &it.value => {
                self.add_detailed_use(UseKind::Return(value));
            }
            Stmt::AugAssign(it) if is_name(&it.target, "__lazy_modules__") => {
                self.imports.add_lazy_modules(&it.value);
            }
            Stmt::Raise(_) => self.has_raised |= self.is_plain(),
            Stmt::Delete(deletion) if self.context.condition == Condition::Always => {
                let targets = deletion.targets.iter().flat_map(items);
                for name in targets.filter_map(Expr::as_name_expr) {
                    if let Some(table) = self.context.table {
                        self.tables[table].names.remove(name.id.as_str());
                    }
                }
            }
            _ => {}
        }
    }

    fn call(&mut self, call: &'a ast::ExprCall) {
        self.visit_expr(&call.func);
        let first_inner = self.scopes.uses.len();
        if self.scopes.has_uses && FUNCTIONS_WITHOUT_PATHS.contains(&last_name(&call.func)) {
            self.without_paths(|walker| walker.visit_arguments(&call.arguments));
        } else {
            self.visit_arguments(&call.arguments);
        }
        self.add_use(UseKind::Call { call, first_inner });
        match (last_name(&call.func), &*call.arguments.args) {
            ("setattr" | "__setattr__", [owner, name, ..]) => {
                self.set_attribute(owner, string(name), call);
            }
            ("locals" | "vars", []) if let Some(table) = self.context.table => {
                self.tables[table].binds_any_name = true
            }
            ("vars", [owner]) => self.set_attribute(owner, None, call),
            _ => {}
        }
    }

    /// Notes that `owner` gets an attribute. The name is `None` if the source does not show it.
    fn set_attribute(&mut self, owner: &'a Expr, name: Option<&'a str>, node: impl Ranged) {
        self.add_use(UseKind::SetAttribute { owner, name });
        // In `__new__`, the instance can have any name.
        let is_of_instance = |it: &Method<'_>| it.name == "__new__" || is_name(owner, it.receiver);
        let Some(method) = self.context.method.filter(is_of_instance) else {
            return;
        };
        let class = &mut self.tables[method.class_table];
        let Some(name) = name else {
            class.is_dynamic = true;
            return;
        };
        let intent = match method.name {
            "__init__" | "__post_init__" => Intent::Defined,
            _ => Intent::Incidental,
        };
        let earlier = class.attributes.get(name).map(|earlier| earlier.intent);
        let is_news = earlier.is_none_or(|earlier| earlier != intent && intent == Intent::Defined);
        if is_news && self.budget.keep(name.len()) {
            let scope = method.class_scope;
            let binding = Binding {
                value: Value::Unknown,
                intent,
                is_for_type_checkers: false,
                line: self.lines.number(node),
                hint: self.add_site(Site::Variable { scope, name }),
            };
            let class = &mut self.tables[method.class_table];
            class.attributes.insert(name.into(), binding);
        }
    }

    fn add_use(&mut self, kind: UseKind<'a>) {
        let place = self.place();
        self.scopes.uses.push(Use { place, kind });
    }

    /// Adds a use that only the module's [`Uses`](crate::Uses) need.
    fn add_detailed_use(&mut self, kind: UseKind<'a>) {
        if self.scopes.has_uses {
            self.add_use(kind);
        }
    }
}

/// The definitions that the module and its classes keep.
impl<'a> Walker<'a> {
    /// Binds the name of a `def` or a `class`.
    fn definition(&mut self, name: &'a Identifier, binding: Binding) {
        let place = self.place();
        let origin = binding.hint.map_or(Origin::Unknown, Origin::Definition);
        let local = self.scopes.bind(place.scope, name, origin, place);
        local.is_definition |= self.context.condition == Condition::Always;
        self.keep(name, binding);
    }

    /// Binds the name of a `:=`, an `except … as` or a pattern.
    fn capture(&mut self, name: &'a str, node: impl Ranged, origin: Origin<'a>) {
        let place = self.place();
        self.scopes
            .bind(self.scopes.all[place.scope].host, name, origin, place);
        self.define_if_new(name, node);
    }

    fn define_if_new(&mut self, name: &'a str, node: impl Ranged) {
        let table = self.context.table.map(|table| &self.tables[table]);
        let earlier = table.and_then(|table| table.names.get(name));
        if earlier.is_none_or(|earlier| earlier.is_for_type_checkers) {
            self.define(name, node, Value::Unknown, Intent::Incidental);
        }
    }

    /// Defines each name in a target such as `a, *b`.
    fn define_all(&mut self, target: &'a Expr, intent: Intent) {
        match target {
            Expr::Name(name) => self.define(&name.id, name, Value::Unknown, intent),
            Expr::Starred(starred) => self.define_all(&starred.value, intent),
            Expr::Tuple(_) | Expr::List(_) => {
                for item in items(target) {
                    self.define_all(item, intent);
                }
            }
            _ => {}
        }
    }

    /// A function may bind these names at any time, also after a `del`.
    fn define_globals(&mut self) {
        for name in std::mem::take(&mut self.globals) {
            self.define_if_new(name, name);
        }
    }

    fn define(&mut self, name: &'a str, node: impl Ranged, value: Value, intent: Intent) {
        if self.context.table.is_some() {
            let scope = self.scopes.all[self.context.position.scope].host;
            let hint = self.add_site(Site::Variable { scope, name });
            self.keep(name, self.binding(node, value, intent, hint));
        }
    }

    fn binding(
        &self,
        node: impl Ranged,
        value: Value,
        intent: Intent,
        hint: Option<HintId>,
    ) -> Binding {
        Binding {
            value,
            intent,
            is_for_type_checkers: self.context.condition == Condition::TypeChecking,
            line: self.lines.number(node),
            hint,
        }
    }

    fn keep(&mut self, name: &str, binding: Binding) {
        let Some(table) = self.context.table else {
            return;
        };
        let size = match &binding.value {
            Value::Function(function) => function.size(),
            Value::Reference(Reference::Local(text) | Reference::Module(text)) => text.len(),
            Value::Reference(Reference::Imported { name, .. }) => name.len(),
            Value::Class(_) | Value::Property | Value::Constant | Value::Unknown => 0,
        };
        if self.budget.keep(name.len() + size) {
            self.tables[table].bind(name, binding, self.context.condition);
        }
    }
}

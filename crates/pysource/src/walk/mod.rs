//! The one walk over a syntax tree, which gives a [`Module`].
//!
//! The walk visits every statement and expression, also in functions. It binds names in their
//! scopes, keeps the definitions of the module and its classes, and lists the uses of names. The
//! uses are resolved at the end, when all scopes are complete.

mod capabilities;
mod compile;
mod dynamic;
mod imports;
mod scopes;
mod values;

use crate::budget::Budget;
use crate::index::Identity;
use crate::module::{Binding, Intent, Module, Reference, Value};
use crate::syntax::{Lines, is_name, items, last_name, string, top_level_name};
use compile::{CompileChecker, Position, generators};
use dynamic::DynamicNames;
use imports::Imports;
use ruff_python_ast::token::Token;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, CmpOp, ExceptHandler, Expr, Identifier, Pattern, Stmt};
use ruff_text_size::Ranged;
use scopes::{Declaration, MODULE_SCOPE, Origin, ScopeKind, Scopes, Use, UseKind};
use std::sync::Arc;
use values::{Condition, Table};

/// The members of a class that is nested deeper are not kept, since classes are compared and
/// dropped by recursion.
const DEEPEST_CLASS: usize = 16;
const MODULE_TABLE: usize = 0;

/// The result is incomplete if the budget is spent.
pub(crate) fn walk(
    statements: &[Stmt],
    tokens: &[Token],
    lines: &Lines<'_>,
    identity: &Identity,
    budget: &Budget,
) -> Module {
    let mut walker = Walker {
        identity,
        lines,
        budget,
        context: Context::at_start_of(MODULE_SCOPE, Some(MODULE_TABLE), None),
        scopes: Scopes::new(identity, budget),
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
    walker.dynamic.finish(&mut module.definitions);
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
    condition: Condition,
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
}

impl<'a> Context<'a> {
    fn at_start_of(scope: usize, table: Option<usize>, method: Option<Method<'a>>) -> Self {
        Self {
            position: Position {
                scope,
                is_in_loop: false,
                is_in_try: false,
            },
            condition: Condition::Always,
            table,
            method,
        }
    }

    fn under(mut self, condition: Condition) -> Self {
        self.condition = self.condition.max(condition);
        self
    }

    fn in_branch_of(self, test: Option<&Expr>) -> Self {
        match test {
            Some(test) if last_name(test) == "TYPE_CHECKING" => self.under(Condition::TypeChecking),
            Some(test) if is_main_guard(test) => Self {
                table: None,
                ..self.under(Condition::Sometimes)
            },
            _ => self.under(Condition::Sometimes),
        }
    }
}

fn is_main_guard(test: &Expr) -> bool {
    test.as_compare_expr().is_some_and(|comparison| {
        is_name(&comparison.left, "__name__")
            && *comparison.ops == [CmpOp::Eq]
            && comparison.comparators.first().and_then(string) == Some("__main__")
    })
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
            Stmt::AnnAssign(it) => {
                self.assignment(std::slice::from_ref(&it.target), it.value.as_deref());
                self.visit_annotation(&it.annotation);
            }
            Stmt::Global(it) => self.declare(&it.names, true),
            Stmt::Nonlocal(it) => self.declare(&it.names, false),
            Stmt::If(it) => self.branches(it),
            Stmt::Try(it) => self.try_statement(it),
            Stmt::While(it) => {
                self.visit_expr(&it.test);
                self.loop_bodies(&it.body, &it.orelse);
            }
            Stmt::For(it) => {
                self.visit_expr(&it.iter);
                self.visit_expr(&it.target);
                self.define_all(&it.target, Intent::Incidental);
                self.loop_bodies(&it.body, &it.orelse);
            }
            Stmt::With(it) => {
                for item in &it.items {
                    self.visit_with_item(item);
                    if let Some(target) = &item.optional_vars {
                        self.define_all(target, Intent::Incidental);
                    }
                }
                // A context manager can swallow an exception.
                self.block(self.context.under(Condition::Sometimes), &it.body);
            }
            Stmt::Match(_) => {
                let context = self.context.under(Condition::Sometimes);
                self.within(context, |walker| visitor::walk_stmt(walker, statement));
            }
            _ => {
                visitor::walk_stmt(self, statement);
                self.simple_statement(statement);
            }
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let position = self.context.position;
        self.compile.expression(expression, position, &self.scopes);
        self.dynamic
            .expression(expression, &self.scopes.all[position.scope]);

        match expression {
            Expr::Name(name) => {
                if !name.ctx.is_load() {
                    self.scopes.bind(position.scope, &name.id);
                }
                self.add_use(UseKind::Name(name));
            }
            Expr::Attribute(attribute) => {
                self.visit_expr(&attribute.value);
                let name = attribute.attr.as_str();
                if name == "__dict__" {
                    self.set_attribute(&attribute.value, None, attribute);
                } else if attribute.ctx.is_store() {
                    self.set_attribute(&attribute.value, Some(name), attribute);
                }
            }
            Expr::Call(call) => self.call(call),
            Expr::Named(named) => {
                self.visit_expr(&named.value);
                if let Expr::Name(name) = &*named.target {
                    self.capture(&name.id, name);
                    let (host, scope) = (self.scopes.all[position.scope].host, position.scope);
                    let value = &named.value;
                    self.scopes
                        .bind_to(host, &name.id, Origin::Alias { value, scope });
                }
            }
            Expr::Lambda(lambda) => {
                let parameters = lambda.parameters.as_deref();
                let context = self.open_function(parameters, false, self.context.method);
                self.within(context, |walker| walker.visit_expr(&lambda.body));
            }
            Expr::ListComp(it) => self.comprehension(expression, None, &it.elt),
            Expr::SetComp(it) => self.comprehension(expression, None, &it.elt),
            Expr::Generator(it) => self.comprehension(expression, None, &it.elt),
            Expr::DictComp(it) => self.comprehension(expression, it.key.as_deref(), &it.value),
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        if let Some(name) = &clause.name {
            self.capture(name, name);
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
            self.capture(name, name);
        }
        visitor::walk_pattern(self, pattern);
    }
}

/// Blocks and scopes.
impl<'a> Walker<'a> {
    fn within(&mut self, context: Context<'a>, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.context, context);
        visit(self);
        self.context = outer;
    }

    fn block(&mut self, context: Context<'a>, statements: &'a [Stmt]) {
        self.within(context, |walker| walker.visit_body(statements));
    }

    fn branches(&mut self, branches: &'a ast::StmtIf) {
        self.visit_expr(&branches.test);
        let first = self.context.in_branch_of(Some(&branches.test));
        self.block(first, &branches.body);
        for clause in &branches.elif_else_clauses {
            let context = self.context.in_branch_of(clause.test.as_ref());
            self.within(context, |walker| walker.visit_elif_else_clause(clause));
        }
    }

    fn try_statement(&mut self, attempt: &'a ast::StmtTry) {
        let mut context = self.context;
        context.position.is_in_try = true;
        self.within(context.under(Condition::Sometimes), |walker| {
            walker.visit_body(&attempt.body);
            for handler in &attempt.handlers {
                walker.visit_except_handler(handler);
            }
            walker.visit_body(&attempt.orelse);
        });
        self.block(context, &attempt.finalbody);
    }

    fn loop_bodies(&mut self, body: &'a [Stmt], orelse: &'a [Stmt]) {
        let after = self.context.under(Condition::Sometimes);
        let mut inside = after;
        inside.position.is_in_loop = true;
        self.block(inside, body);
        self.block(after, orelse);
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        for decorator in &function.decorator_list {
            self.visit_decorator(decorator);
        }
        if let Some(annotation) = &function.returns {
            self.visit_annotation(annotation);
        }
        let class_table = self.context.table.filter(|table| *table != MODULE_TABLE);
        let method = match (class_table, function.parameters.iter().next()) {
            (Some(class_table), Some(first)) => Some(Method {
                name: &function.name,
                receiver: first.name(),
                class_table,
            }),
            _ => self.context.method,
        };
        let context = self.open_function(Some(&function.parameters), function.is_async, method);
        self.block(context, &function.body);

        let mut value = Value::Unknown;
        if self.context.table.is_some() {
            value = values::of_function(function, class_table.is_some(), self.lines);
        }
        self.definition(&function.name, value);
    }

    /// Visits the defaults and annotations, and gives the context of the function's body.
    fn open_function(
        &mut self,
        parameters: Option<&'a ast::Parameters>,
        is_async: bool,
        method: Option<Method<'a>>,
    ) -> Context<'a> {
        let outer = self.context.position.scope;
        let kind = ScopeKind::Function { is_async };
        let scope = self.scopes.open(kind, Some(outer));
        if let Some(parameters) = parameters {
            self.visit_parameters(parameters);
            self.scopes.all[scope].names.reserve(parameters.len());
            for parameter in parameters {
                let name = parameter.name().as_str();
                self.scopes.bind(scope, name).is_parameter = true;
                if let Some(value) = parameter.default() {
                    let origin = Origin::Alias {
                        value,
                        scope: outer,
                    };
                    self.scopes.bind_to(scope, name, origin);
                }
            }
        }
        Context::at_start_of(scope, None, method)
    }

    fn class(&mut self, class: &'a ast::StmtClassDef) {
        for decorator in &class.decorator_list {
            self.visit_decorator(decorator);
        }
        if let Some(arguments) = &class.arguments {
            self.visit_arguments(arguments);
        }
        let outer = self.context.position.scope;
        let scope = self.scopes.open(ScopeKind::Class, Some(outer));
        if self.context.table.is_none() || self.tables.len() > DEEPEST_CLASS {
            self.block(Context::at_start_of(scope, None, None), &class.body);
            return self.definition(&class.name, Value::Unknown);
        }

        let start = self.budget.used();
        let context = Context::at_start_of(scope, Some(self.tables.len()), None);
        self.tables.push(Table::default());
        self.block(context, &class.body);
        let table = self.tables.pop().unwrap_or_default();
        let value = table.into_class(class, start, self.lines, self.budget);
        self.definition(&class.name, Value::Class(Arc::new(value)));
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
        context.position.scope = self.scopes.open(kind, Some(context.position.scope));
        self.within(context, |walker| {
            walker.visit_expr(&first.target);
            for test in &first.ifs {
                walker.visit_expr(test);
            }
            for generator in others {
                walker.visit_comprehension(generator);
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
                self.imports.add(imported.into(), &[], is_plain, line);
                value = Value::Reference(Reference::Module(module.into()));
            }
            let scope = self.context.position.scope;
            self.scopes.bind_to(scope, name, Origin::Module(module));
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
            if alias.name.as_str() != "*" {
                self.import_name(alias, &module);
                continue;
            }
            self.scopes.add_star_import(&module);
            if self.context.table == Some(MODULE_TABLE) {
                self.star_imports.push(Arc::clone(&module));
            }
        }
    }

    fn import_name(&mut self, alias: &'a ast::Alias, module: &Arc<str>) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name);
        let origin = Origin::Imported {
            module: Arc::clone(module),
            name: &alias.name,
        };
        self.scopes
            .bind_to(self.context.position.scope, name, origin);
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
            self.visit_expr(target);
            self.imports.add_registration(target);
            match (target, value) {
                (Expr::Name(name), Some(value)) => {
                    self.add_use(UseKind::Assignment { name, first_inner });
                    self.assign(name, value);
                }
                _ => self.define_all(target, Intent::Defined),
            }
        }
    }

    fn assign(&mut self, name: &'a ast::ExprName, value: &'a Expr) {
        let scope = self.context.position.scope;
        self.scopes
            .bind_to(scope, &name.id, Origin::Alias { value, scope });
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
            Stmt::TypeAlias(alias) => self.define_all(&alias.name, Intent::Defined),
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
        self.visit_arguments(&call.arguments);
        self.add_use(UseKind::Call { call, first_inner });
        match (last_name(&call.func), &*call.arguments.args) {
            ("setattr" | "__setattr__", [owner, name, ..]) => {
                self.set_attribute(owner, string(name), call);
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
            let binding = Binding {
                value: Value::Unknown,
                intent,
                is_for_type_checkers: false,
                line: self.lines.number(node),
            };
            class.attributes.insert(name.into(), binding);
        }
    }

    fn add_use(&mut self, kind: UseKind<'a>) {
        let scope = self.context.position.scope;
        self.scopes.uses.push(Use { scope, kind });
    }
}

/// The definitions that the module and its classes keep.
impl<'a> Walker<'a> {
    /// Binds the name of a `def` or a `class`.
    fn definition(&mut self, name: &'a Identifier, value: Value) {
        let local = self.scopes.bind(self.context.position.scope, name);
        local.is_definition |= self.context.condition == Condition::Always;
        self.define(name, name, value, Intent::Defined);
    }

    /// Binds the name of a `:=`, an `except … as` or a pattern, and leaves an earlier definition.
    fn capture(&mut self, name: &'a str, node: impl Ranged) {
        let host = self.scopes.all[self.context.position.scope].host;
        self.scopes.bind(host, name);
        let table = self.context.table.map(|table| &self.tables[table]);
        let earlier = table.and_then(|table| table.names.get(name));
        if earlier.is_none_or(|earlier| earlier.is_for_type_checkers) {
            self.define(name, node, Value::Unknown, Intent::Incidental);
        }
    }

    /// Defines each name in a target such as `a, *b`.
    fn define_all(&mut self, target: &Expr, intent: Intent) {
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
            self.capture(name, name);
        }
    }

    fn define(&mut self, name: &str, node: impl Ranged, value: Value, intent: Intent) {
        let Some(table) = self.context.table else {
            return;
        };
        let size = match &value {
            Value::Function(function) => function.size(),
            Value::Reference(Reference::Local(text) | Reference::Module(text)) => text.len(),
            Value::Reference(Reference::Imported { name, .. }) => name.len(),
            Value::Class(_) | Value::Property | Value::Constant | Value::Unknown => 0,
        };
        if self.budget.keep(name.len() + size) {
            let condition = self.context.condition;
            let binding = Binding {
                value,
                intent,
                is_for_type_checkers: condition == Condition::TypeChecking,
                line: self.lines.number(node),
            };
            self.tables[table].bind(name, binding, condition);
        }
    }
}

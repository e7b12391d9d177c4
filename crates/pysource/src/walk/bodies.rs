//! Walking what has a scope of its own: functions, classes and comprehensions.

use super::blocks::Opener;
use super::compile::generators;
use super::scopes::{Declaration, Label, Origin, ScopeKind, UseKind};
use super::uses::Site;
use super::values::{self, Table};
use super::{Context, MODULE_TABLE, Method, Walker};
use crate::definitions::{Intent, Value};
use crate::uses::{FunctionKind, HintId};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Identifier};
use std::sync::Arc;

/// The members of a class that is nested deeper are not kept, since classes are compared and
/// dropped by recursion.
const DEEPEST_CLASS: usize = 16;

impl<'a> Walker<'a> {
    pub(super) fn function(&mut self, node: &'a ast::StmtFunctionDef) {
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
        self.scopes.all[scope].label = Label::Function {
            name: &node.name,
            first_parameter: first.map(|it| it.name().as_str()),
        };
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
    pub(super) fn open_function(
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

    pub(super) fn class(&mut self, node: &'a ast::StmtClassDef) {
        for decorator in &node.decorator_list {
            self.visit_decorator(decorator);
        }
        if let Some(arguments) = &node.arguments {
            self.visit_arguments(arguments);
        }
        let place = self.place();
        let scope = self.scopes.open(ScopeKind::Class, place);
        self.scopes.all[scope].label = Label::Class(&node.name);
        let is_for_programs = self.context.is_for_programs;
        let sure_scope = self.is_sure_to_run().then_some(scope);
        let is_kept = self.context.table.is_some() || self.scopes.has_uses;
        if !is_kept || self.tables.len() > DEEPEST_CLASS {
            self.scopes.all[scope].class = None;
            let mut context = Context::at_start_of(scope, place.block, None, None);
            context.is_for_programs = is_for_programs;
            context.sure_scope = sure_scope;
            self.within(context, |walker| walker.visit_body(&node.body));
            let binding = self.binding(&node.name, Value::Unknown, Intent::Defined, None);
            return self.definition(&node.name, binding);
        }

        let hint = self.reserve_site(&node.name);
        self.scopes.all[scope].class = hint;
        let start = self.budget.used();
        let mut context = Context::at_start_of(scope, place.block, Some(self.tables.len()), None);
        context.is_for_programs = is_for_programs;
        context.sure_scope = sure_scope;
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

    pub(super) fn comprehension(
        &mut self,
        whole: &'a Expr,
        key: Option<&'a Expr>,
        element: &'a Expr,
    ) {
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

    pub(super) fn declare(&mut self, names: &'a [Identifier], is_global: bool) {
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

//! Walking imports, assignments and calls.

use super::call_graph::may_be_called;
use super::scopes::{MODULE_SCOPE, Origin, ScopeKind, UseKind};
use super::uses::Site;
use super::values::{self, Condition};
use super::{MODULE_TABLE, Method, Walker};
use crate::definitions::{Binding, Intent, Reference, Value};
use crate::syntax::{is_name, items, last_name, string, top_level_name};
use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use std::sync::Arc;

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

impl<'a> Walker<'a> {
    /// Whether the current statement runs whenever the module is imported.
    fn is_plain(&self) -> bool {
        let position = self.context.position;
        position.scope == MODULE_SCOPE
            && !position.is_in_try
            && self.context.condition == Condition::Always
            && !self.has_raised
    }

    pub(super) fn import(&mut self, import: &'a ast::StmtImport) {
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

    pub(super) fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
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
    pub(super) fn assignment(&mut self, targets: &'a [Expr], value: Option<&'a Expr>) {
        let first_inner = self.scopes.uses.len();
        if let Some(value) = value {
            self.visit_expr(value);
        }
        for target in targets {
            self.target(target, value.map_or(Origin::Unknown, Origin::Value));
            self.imports.add_registration(target);
            value.inspect(|value| self.store(target, value));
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

    pub(super) fn store(&mut self, target: &'a Expr, value: &'a Expr) {
        if may_be_called(value) {
            self.add_use(UseKind::Store { target, value });
        }
    }

    pub(super) fn annotated_assignment(&mut self, statement: &'a ast::StmtAnnAssign) {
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
    pub(super) fn target(&mut self, target: &'a Expr, origin: Origin<'a>) {
        if let Expr::Name(name) = target {
            self.check(target);
            self.add_use(UseKind::Name(name));
        } else {
            self.visit_expr(target);
        }
        self.bind_target(target, origin);
    }

    pub(super) fn bind_target(&mut self, target: &'a Expr, origin: Origin<'a>) {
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

    pub(super) fn bind(&mut self, name: &'a str, origin: Origin<'a>) {
        self.note_binding(name, &origin);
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
            for item in items(value) {
                if let Some(slot) = string(item) {
                    self.define(slot, item, Value::Unknown, Intent::Defined);
                }
            }
            return;
        }
        if name.id == "__lazy_modules__" {
            self.imports.add_lazy_modules(value);
        }
        let (value, intent) = values::of_assignment(value);
        self.define(&name.id, name, value, intent);
    }

    pub(super) fn simple_statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Return(it) if let Some(value) = &it.value => {
                if value.is_call_expr() || value.is_name_expr() {
                    self.add_use(UseKind::Return(value));
                } else {
                    self.add_detailed_use(UseKind::Return(value));
                }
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

    pub(super) fn call(&mut self, call: &'a ast::ExprCall) {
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
    pub(super) fn set_attribute(
        &mut self,
        owner: &'a Expr,
        name: Option<&'a str>,
        node: impl Ranged,
    ) {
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
}

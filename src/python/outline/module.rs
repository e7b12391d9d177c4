//! From a module's statements to its outline.

use super::classes;
use super::definition::{Intent, Listed, Meaning, Outline, Reference};
use super::dynamic::{Survey, served_names};
use super::functions::{self, Owner};
use super::scope::{Condition, Scope, walk};
use crate::python::index::Source;
use crate::python::standard_library::is_ever_standard_library;
use crate::python::syntax::{Lines, imported_module, is_name, items, string};
use ruff_python_ast::{Expr, Identifier, Stmt, StmtImport, StmtImportFrom};
use std::collections::BTreeSet;
use std::sync::Arc;

const ALL: &str = "__all__";
const GETATTR: &str = "__getattr__";

pub(in crate::python) fn of_module<Place>(
    source: &Source<Place>,
    statements: &[Stmt],
    lines: &Lines,
) -> Outline {
    let mut reader = Reader {
        source,
        survey: Survey::of(statements, source.is_package),
        scope: Scope::new(lines),
        outline: Outline::default(),
        served: None,
    };
    walk(
        statements,
        Condition::Always,
        &mut |statement, condition| {
            reader.statement(statement, condition);
        },
    );
    reader.finish()
}

struct Reader<'a, Place> {
    source: &'a Source<Place>,
    survey: Survey<'a>,
    scope: Scope<'a>,
    outline: Outline,
    /// By `__getattr__`, if they are known.
    served: Option<BTreeSet<Box<str>>>,
}

impl<Place> Reader<'_, Place> {
    fn statement(&mut self, statement: &Stmt, condition: Condition) {
        let lines = self.scope.lines;
        match statement {
            Stmt::FunctionDef(function) => {
                if function.name.as_str() == GETATTR {
                    self.served = served_names(function);
                }
                let meaning = functions::meaning(function, Owner::Module, lines);
                self.bind(&function.name, meaning, Intent::Defined, condition);
            }
            Stmt::ClassDef(class) => {
                let meaning = classes::meaning(class, lines);
                self.bind(&class.name, meaning, Intent::Defined, condition);
            }
            Stmt::Import(import) => self.import(import, condition),
            Stmt::ImportFrom(import) => self.import_from(import, condition),
            _ => {
                if let Some(names) = added_to_all(statement) {
                    add_listed(names, self.outline.listed.get_or_insert_default());
                }
                self.scope.assignments(statement, condition);
            }
        }
    }

    fn bind(&mut self, name: &Identifier, meaning: Meaning, intent: Intent, condition: Condition) {
        let line = self.scope.lines.number(name);
        self.scope.bind(name, line, meaning, intent, condition);
    }

    fn import(&mut self, import: &StmtImport, condition: Condition) {
        for alias in &import.names {
            let top = alias.name.split('.').next().unwrap_or_default();
            let (name, module) = match &alias.asname {
                Some(name) => (name.as_str(), alias.name.as_str()),
                None => (top, top),
            };
            let meaning = Meaning::Reference(Reference::Module(module.into()));
            let line = self.scope.lines.number(alias);
            self.scope
                .bind(name, line, meaning, Intent::Incidental, condition);
        }
    }

    fn import_from(&mut self, import: &StmtImportFrom, condition: Condition) {
        let module = imported_module(import, self.source.package()).unwrap_or_default();
        let module: Arc<str> = module.into();
        for alias in &import.names {
            if alias.name.as_str() == "*" {
                self.outline.star_imports.push(module.to_string());
                continue;
            }
            let name = alias.asname.as_ref().unwrap_or(&alias.name);
            let is_explicit = alias.asname.as_deref() == Some(alias.name.as_str());
            let intent = if is_explicit || self.package_passes_on(name, &module, condition) {
                Intent::Reexported
            } else {
                Intent::Incidental
            };
            let reference = Reference::Imported {
                module: Arc::clone(&module),
                name: alias.name.as_str().into(),
            };
            self.bind(name, Meaning::Reference(reference), intent, condition);
        }
    }

    /// An `__init__` offers what it takes from its own modules, and what it has no other use for.
    fn package_passes_on(&self, name: &str, module: &str, condition: Condition) -> bool {
        if !self.source.is_package || self.source.is_stub {
            return false;
        }
        let below = module.strip_prefix(&self.source.name);
        let is_own = below.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let is_used = self.survey.used.contains(name);
        if is_own {
            return !is_used || condition != Condition::TypeChecking;
        }
        let top = module.split('.').next().unwrap_or_default();
        let is_for_typing = condition == Condition::TypeChecking || top == "typing_extensions";
        !is_used && !is_for_typing && !is_ever_standard_library(top)
    }

    fn finish(mut self) -> Outline {
        for name in self.survey.globals {
            if !self.scope.bindings.contains_key(name) {
                let intent = Intent::Incidental;
                self.scope
                    .bind(name, 1, Meaning::Unknown, intent, Condition::Always);
            }
        }
        let mut outline = self.outline;
        outline.bindings = self.scope.bindings;
        for name in self.survey.patched {
            if let Some(binding) = outline.bindings.get_mut(name)
                && let Meaning::Class(class) = &mut binding.meaning
                && let Some(class) = Arc::get_mut(class)
            {
                class.is_open = true;
            }
        }
        let serves_any_name = outline.bindings.contains_key(GETATTR) && self.served.is_none();
        outline.is_open = self.survey.binds_any_name || serves_any_name;
        outline.adds_modules = self.survey.adds_modules;
        outline.served = self.served.unwrap_or_default();
        outline
    }
}

/// What `__all__ = …`, `__all__ += …` or `__all__.extend(…)` adds.
fn added_to_all(statement: &Stmt) -> Option<&Expr> {
    let (target, value) = match statement {
        Stmt::Assign(assignment) => (assignment.targets.first()?, &*assignment.value),
        Stmt::AugAssign(assignment) => (&*assignment.target, &*assignment.value),
        Stmt::AnnAssign(assignment) => (&*assignment.target, assignment.value.as_deref()?),
        Stmt::Expr(expression) => {
            let call = expression.value.as_call_expr()?;
            let method = call.func.as_attribute_expr()?;
            if !matches!(method.attr.as_str(), "append" | "extend") {
                return None;
            }
            (&*method.value, call.arguments.args.first()?)
        }
        _ => return None,
    };
    is_name(target, ALL).then_some(value)
}

fn add_listed(names: &Expr, listed: &mut Listed) {
    if let Expr::BinOp(sum) = names {
        add_listed(&sum.left, listed);
        return add_listed(&sum.right, listed);
    }
    for item in items(names) {
        match string(item) {
            Some(name) => drop(listed.names.insert(name.into())),
            None => listed.is_partial |= !is_name(item, ALL),
        }
    }
}

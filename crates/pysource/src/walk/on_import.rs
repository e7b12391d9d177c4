//! The part of the walk that fills a module's [`OnImport`](crate::OnImport).

use super::scopes::{MODULE_SCOPE, Origin};
use super::values::Condition;
use super::{Walker, new_features};
use crate::module::{Literal, NewSyntax};
use crate::syntax::{LONGEST_NAME, last_name, string};
use ruff_python_ast::Expr;

impl<'a> Walker<'a> {
    /// Whether the current code is evaluated whenever the module is imported.
    pub(super) fn is_sure_to_run(&self) -> bool {
        let context = &self.context;
        context.sure_scope == Some(context.position.scope)
            && context.condition == Condition::Always
            && !context.position.is_in_try
            && !self.has_raised
    }

    pub(super) fn note_evaluation(&mut self, expression: &'a Expr) {
        if !self.is_sure_to_run() {
            return;
        }
        let (scope, line) = (self.context.position.scope, || {
            self.lines.number(expression)
        });
        if let Expr::Call(call) = expression
            && let Some(path) = self.data_files.read_by(call, &self.scopes, scope)
            && self.budget.keep(path.len())
        {
            self.on_import.data_files.push(Literal {
                text: path.into(),
                line: line(),
            });
        }
        let needed =
            new_features::needed_by(expression, self.context.is_annotation, &self.scopes, scope);
        let needed = needed.filter(|_| !self.unsure_names.contains(first_name(expression)));
        let newest = &mut self.on_import.newest_feature;
        if let Some((since_minor, what)) = needed
            && newest
                .as_ref()
                .is_none_or(|it| it.since_minor < since_minor)
        {
            *newest = Some(NewSyntax {
                what,
                since_minor,
                line: line(),
            });
        }
    }

    pub(super) fn note_binding(&mut self, name: &'a str, origin: &Origin<'a>) {
        let value = match origin {
            // An annotation changes no value.
            Origin::Annotation(_) => return,
            Origin::Value(value) if self.is_sure_to_run() => Some(*value),
            _ => None,
        };
        if self.context.position.scope != MODULE_SCOPE {
            return;
        }
        if !self.is_sure_to_run() {
            self.unsure_names.insert(name);
        }
        self.data_files.bind(name, value, &self.scopes);
        if name == "__version__" {
            self.on_import.version = value.and_then(|value| {
                let text = string(value).filter(|it| it.len() < LONGEST_NAME)?;
                Some(Literal {
                    text: text.into(),
                    line: self.lines.number(value),
                })
            });
        }
    }
}

/// The name that a chain of attributes and subscripts starts with.
fn first_name(mut expression: &Expr) -> &str {
    loop {
        match expression {
            Expr::Attribute(it) => expression = &it.value,
            Expr::Subscript(it) => expression = &it.value,
            other => return last_name(other),
        }
    }
}

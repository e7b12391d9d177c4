//! Entering definitions in the tables that the module and its classes keep.

use super::Walker;
use super::scopes::Origin;
use super::uses::Site;
use super::values::Condition;
use crate::definitions::{Binding, Intent, Reference, Value};
use crate::syntax::items;
use crate::uses::HintId;
use ruff_python_ast::{Expr, Identifier};
use ruff_text_size::Ranged;

impl<'a> Walker<'a> {
    /// Binds the name of a `def` or a `class`.
    pub(super) fn definition(&mut self, name: &'a Identifier, binding: Binding) {
        let place = self.place();
        let origin = binding.hint.map_or(Origin::Unknown, Origin::Definition);
        let local = self.scopes.bind(place.scope, name, origin, place);
        local.is_definition |= self.context.condition == Condition::Always;
        self.keep(name, binding);
    }

    /// Binds the name of a `:=`, an `except … as` or a pattern.
    pub(super) fn capture(&mut self, name: &'a str, node: impl Ranged, origin: Origin<'a>) {
        let place = self.place();
        self.scopes
            .bind(self.scopes.all[place.scope].host, name, origin, place);
        self.define_if_new(name, node);
    }

    pub(super) fn define_if_new(&mut self, name: &'a str, node: impl Ranged) {
        let table = self.context.table.map(|table| &self.tables[table]);
        let earlier = table.and_then(|table| table.names.get(name));
        if earlier.is_none_or(|earlier| earlier.is_for_type_checkers) {
            self.define(name, node, Value::Unknown, Intent::Incidental);
        }
    }

    /// Defines each name in a target such as `a, *b`.
    pub(super) fn define_all(&mut self, target: &'a Expr, intent: Intent) {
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
    pub(super) fn define_globals(&mut self) {
        for name in std::mem::take(&mut self.globals) {
            self.define_if_new(name, name);
        }
    }

    pub(super) fn define(
        &mut self,
        name: &'a str,
        node: impl Ranged,
        value: Value,
        intent: Intent,
    ) {
        if self.context.table.is_some() {
            let scope = self.scopes.all[self.context.position.scope].host;
            let hint = self.add_site(Site::Variable { scope, name });
            self.keep(name, self.binding(node, value, intent, hint));
        }
    }

    pub(super) fn binding(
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

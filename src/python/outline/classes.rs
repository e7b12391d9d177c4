//! What a `class` makes: its members, also those that its methods assign, and its constructor.

use super::definition::{
    Class, Constructor, Function, Intent, Meaning, Parameter, Passing, Reference,
};
use super::functions::{self, Owner};
use super::scope::{Condition, Scope, walk};
use crate::python::syntax::{Lines, dotted, is_name, items, last_name, string};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, Stmt, StmtAnnAssign, StmtClassDef, StmtFunctionDef};
use std::sync::Arc;

/// They add no public member.
const PLAIN_DECORATORS: [&str; 6] = [
    "dataclass",
    "deprecated",
    "final",
    "runtime_checkable",
    "total_ordering",
    "unique",
];
const INITIALIZERS: [&str; 2] = ["__init__", "__post_init__"];

pub(super) fn meaning(definition: &StmtClassDef, lines: &Lines) -> Meaning {
    let mut scope = Scope::new(lines);
    let mut methods = Vec::new();
    walk(
        &definition.body,
        Condition::Always,
        &mut |statement, condition| {
            methods.extend(statement.as_function_def_stmt());
            member(statement, condition, &mut scope);
        },
    );
    follow_aliases(&mut scope);

    let is_customized = is_customized(definition);
    let mut is_open = is_customized
        || scope.bindings.contains_key("__getattr__")
        || scope.bindings.contains_key("__getattribute__");
    let constructor = constructor(definition, is_customized, &scope);
    methods.sort_by_key(|method| !INITIALIZERS.contains(&method.name.as_str()));
    for method in methods {
        is_open |= add_attributes(method, &mut scope);
    }
    Meaning::Class(Arc::new(Class {
        bases: definition.bases().iter().map(base_name).collect(),
        members: scope.bindings,
        constructor,
        is_open,
    }))
}

fn member(statement: &Stmt, condition: Condition, scope: &mut Scope<'_>) {
    let (name, meaning) = match statement {
        Stmt::FunctionDef(method) => (
            &method.name,
            functions::meaning(method, Owner::Class, scope.lines),
        ),
        Stmt::ClassDef(class) => (&class.name, meaning(class, scope.lines)),
        Stmt::Assign(slots) if slots.targets.iter().any(|it| is_name(it, "__slots__")) => {
            let line = scope.lines.number(statement);
            for name in items(&slots.value).iter().filter_map(string) {
                scope.bind(name, line, Meaning::Unknown, Intent::Defined, condition);
            }
            return;
        }
        // As in `class Frame: from ._plot import plot`.
        Stmt::ImportFrom(import) => {
            for alias in &import.names {
                let name = alias.asname.as_ref().unwrap_or(&alias.name);
                let line = scope.lines.number(name);
                scope.bind(name, line, Meaning::Unknown, Intent::Defined, condition);
            }
            return;
        }
        _ => return scope.assignments(statement, condition),
    };
    let line = scope.lines.number(name);
    scope.bind(name, line, meaning, Intent::Defined, condition);
}

/// Gives `get = fetch` the meaning of `fetch`. What is outside the class would gain a `self`.
fn follow_aliases(scope: &mut Scope<'_>) {
    let mut meanings = Vec::new();
    for (name, binding) in &scope.bindings {
        if let Meaning::Reference(Reference::Local(other)) = &binding.meaning {
            let meaning = match scope.bindings.get(other).map(|other| &other.meaning) {
                None | Some(Meaning::Reference(_)) => Meaning::Unknown,
                Some(meaning) => meaning.clone(),
            };
            meanings.push((name.clone(), meaning));
        }
    }
    for (name, meaning) in meanings {
        let entry = scope.bindings.entry(name);
        entry.and_modify(|binding| binding.meaning = meaning);
    }
}

fn base_name(base: &Expr) -> Box<str> {
    let generic = base.as_subscript_expr().map_or(base, |it| &it.value);
    dotted(generic).unwrap_or_default().into()
}

/// Whether a decorator or a metaclass has a hand in it.
fn is_customized(definition: &StmtClassDef) -> bool {
    let mut decorators = definition.decorator_list.iter();
    let mut keywords = definition.keywords().iter();
    decorators.any(|one| !PLAIN_DECORATORS.contains(&last_name(&one.expression)))
        || keywords.any(|keyword| {
            keyword.arg.as_deref() == Some("metaclass") && last_name(&keyword.value) != "ABCMeta"
        })
}

fn constructor(definition: &StmtClassDef, is_customized: bool, scope: &Scope<'_>) -> Constructor {
    let own = scope.bindings.get("__init__");
    if let Some(own) = own.or(scope.bindings.get("__new__")) {
        return match &own.meaning {
            Meaning::Function(function) => Constructor::Known(Arc::clone(function)),
            _ => Constructor::Unknown,
        };
    }
    let mut decorators = definition.decorator_list.iter().map(|one| &one.expression);
    let dataclass = decorators.find(|decorator| last_name(decorator) == "dataclass");
    let mut bases = definition.bases().iter().map(last_name);
    let is_tuple = bases.clone().any(|base| base == "NamedTuple");
    if is_tuple || (dataclass.is_some() && bases.all(|base| base == "Generic")) {
        let is_by_keyword = dataclass.is_some_and(|call| option(call, "kw_only") == Some(true));
        return Constructor::Known(Arc::new(of_fields(definition, is_by_keyword, scope.lines)));
    }
    if is_customized || dataclass.is_some() {
        return Constructor::Unknown;
    }
    Constructor::Inherited
}

fn of_fields(definition: &StmtClassDef, mut is_by_keyword: bool, lines: &Lines) -> Function {
    let mut function = Function::default();
    for field in definition.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
        match last_name(&field.annotation) {
            "ClassVar" => {}
            "KW_ONLY" => is_by_keyword = true,
            _ => function
                .parameters
                .extend(field_parameter(field, is_by_keyword, lines)),
        }
    }
    let parameters = &mut function.parameters;
    parameters.sort_by_key(|parameter| parameter.passing == Passing::ByKeyword);
    function
}

fn field_parameter(field: &StmtAnnAssign, is_by_keyword: bool, lines: &Lines) -> Option<Parameter> {
    let mut parameter = Parameter {
        name: field.target.as_name_expr()?.id.as_str().into(),
        passing: Passing::EitherWay,
        is_required: field.value.is_none(),
        line: lines.number(field),
    };
    let mut own_choice = None;
    if let Some(value @ Expr::Call(call)) = field.value.as_deref()
        && last_name(value) == "field"
    {
        if option(value, "init") == Some(false) {
            return None;
        }
        let lacks = |keyword| call.arguments.find_keyword(keyword).is_none();
        parameter.is_required = lacks("default") && lacks("default_factory");
        own_choice = option(value, "kw_only");
    }
    if own_choice.unwrap_or(is_by_keyword) {
        parameter.passing = Passing::ByKeyword;
    }
    Some(parameter)
}

/// The value of `name=True` or `name=False` in a call.
fn option(call: &Expr, name: &str) -> Option<bool> {
    let keyword = call.as_call_expr()?.arguments.find_keyword(name)?;
    Some(keyword.value.as_boolean_literal_expr()?.value)
}

/// Adds each `self.name` that a method assigns, and says whether it may assign others.
fn add_attributes(method: &StmtFunctionDef, scope: &mut Scope<'_>) -> bool {
    let Some(receiver) = method.parameters.iter().next() else {
        return false;
    };
    let intent = if INITIALIZERS.contains(&method.name.as_str()) {
        Intent::Defined
    } else {
        Intent::Incidental
    };
    let mut finder = AttributeFinder {
        receiver: receiver.name(),
        is_constructing: method.name.as_str() == "__new__",
        intent,
        scope,
        may_assign_any: false,
    };
    finder.visit_body(&method.body);
    finder.may_assign_any
}

struct AttributeFinder<'a, 'b> {
    receiver: &'a str,
    /// Then the instance can have any name.
    is_constructing: bool,
    intent: Intent,
    scope: &'a mut Scope<'b>,
    may_assign_any: bool,
}

impl<'a> Visitor<'a> for AttributeFinder<'_, '_> {
    fn visit_annotation(&mut self, _: &'a Expr) {}

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Attribute(attribute)
                if self.is_constructing || is_name(&attribute.value, self.receiver) =>
            {
                let name = attribute.attr.as_str();
                if attribute.ctx.is_store() && !self.scope.bindings.contains_key(name) {
                    let line = self.scope.lines.number(attribute);
                    self.scope
                        .bind(name, line, Meaning::Unknown, self.intent, Condition::Always);
                }
                self.may_assign_any |= name == "__dict__";
            }
            Expr::Call(call) if matches!(last_name(&call.func), "setattr" | "__setattr__") => {
                let first = call.arguments.args.first();
                self.may_assign_any |= first.is_some_and(|first| is_name(first, self.receiver));
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }
}

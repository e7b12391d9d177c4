//! What a `def` makes.

use super::definition::{Function, Meaning, Parameter, Passing};
use crate::python::syntax::{Lines, last_name};
use ruff_python_ast::{self as ast, StmtFunctionDef};
use std::sync::Arc;

/// They leave the parameters as they are.
const PLAIN_DECORATORS: [&str; 9] = [
    "abstractmethod",
    "cache",
    "classmethod",
    "deprecated",
    "final",
    "lru_cache",
    "no_type_check",
    "override",
    "staticmethod",
];
const PROPERTY_PARTS: [&str; 3] = ["getter", "setter", "deleter"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Owner {
    Module,
    Class,
}

pub(super) fn meaning(definition: &StmtFunctionDef, owner: Owner, lines: &Lines) -> Meaning {
    let decorators = definition.decorator_list.iter();
    let decorators: Vec<&str> = decorators.map(|one| last_name(&one.expression)).collect();
    // An overload is only one of the ways to call it. The implementation follows, but in a stub.
    if decorators.contains(&"overload") {
        return Meaning::Unknown;
    }
    let makes_property = |name: &&str| name.ends_with("property") || PROPERTY_PARTS.contains(name);
    if decorators.iter().any(makes_property) {
        return Meaning::Property;
    }

    let mut parameters = parameters(&definition.parameters, lines);
    let has_self = owner == Owner::Class
        && !decorators.contains(&"staticmethod")
        && definition.parameters.posonlyargs.len() + definition.parameters.args.len() > 0;
    if has_self {
        parameters.remove(0);
    }
    let unknown = decorators
        .into_iter()
        .filter(|name| !PLAIN_DECORATORS.contains(name));
    Meaning::Function(Arc::new(Function {
        parameters,
        is_async: definition.is_async,
        decorators: unknown.map(Box::from).collect(),
    }))
}

fn parameters(all: &ast::Parameters, lines: &Lines) -> Vec<Parameter> {
    let mut parameters = Vec::with_capacity(all.len());
    let mut add = |parameter: &ast::Parameter, passing, is_required| {
        parameters.push(Parameter {
            name: parameter.name.as_str().into(),
            passing,
            is_required,
            line: lines.number(parameter),
        });
    };
    for one in &all.posonlyargs {
        add(&one.parameter, Passing::ByPosition, one.default.is_none());
    }
    for one in &all.args {
        // Before Python 3.8, two underscores were the way to say so.
        let passing = if one.parameter.name.starts_with("__") {
            Passing::ByPosition
        } else {
            Passing::EitherWay
        };
        add(&one.parameter, passing, one.default.is_none());
    }
    if let Some(rest) = &all.vararg {
        add(rest, Passing::OtherPositions, false);
    }
    for one in &all.kwonlyargs {
        add(&one.parameter, Passing::ByKeyword, one.default.is_none());
    }
    if let Some(rest) = &all.kwarg {
        add(rest, Passing::OtherKeywords, false);
    }
    parameters
}

//! The values that `def`, `class` and assignments make, and the table of names that holds them.

use crate::budget::Budget;
use crate::definitions::{Binding, Class, Constructor, Intent, Reference, Value};
use crate::signature::{Function, Parameter, ParameterKind};
use crate::syntax::{Lines, dotted, is_name, last_name};
use crate::uses::{FunctionKind, HintId};
use ruff_python_ast::{self as ast, Expr, Stmt, StmtAnnAssign, StmtClassDef, StmtFunctionDef};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// These decorators leave the parameters of a function as they are.
const PLAIN_FUNCTION_DECORATORS: [&str; 9] = [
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
/// These decorators add no public member to a class.
const PLAIN_CLASS_DECORATORS: [&str; 6] = [
    "dataclass",
    "deprecated",
    "final",
    "runtime_checkable",
    "total_ordering",
    "unique",
];
const PROPERTY_PARTS: [&str; 3] = ["getter", "setter", "deleter"];
/// A name that is bound to the result of one of these functions is not part of the API.
const INCIDENTAL_CALLS: [&str; 5] = [
    "TypeVar",
    "TypeVarTuple",
    "ParamSpec",
    "getLogger",
    "get_logger",
];

/// Whether a statement runs when the module or class around it is made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Condition {
    Always,
    Sometimes,
    /// The statement is under `if TYPE_CHECKING`.
    TypeChecking,
}

/// The names of the module, or of a class whose body is being walked.
#[derive(Default)]
pub(super) struct Table {
    pub names: BTreeMap<Box<str>, Binding>,
    /// The attributes that the methods of a class assign to `self`.
    pub attributes: BTreeMap<Box<str>, Binding>,
    /// Whether a method may assign attributes that its source does not name.
    pub is_dynamic: bool,
    /// Whether the body takes `locals()`, through which it can bind any name.
    pub binds_any_name: bool,
}

impl Table {
    pub fn bind(&mut self, name: &str, binding: Binding, condition: Condition) {
        let Some(earlier) = self.names.get_mut(name) else {
            self.names.insert(name.into(), binding);
            return;
        };
        if condition == Condition::Always {
            *earlier = binding;
            return;
        }
        // Either binding may be the one that holds, unless only type checkers see it.
        if earlier.is_for_type_checkers && !binding.is_for_type_checkers {
            (earlier.value, earlier.hint) = (binding.value, binding.hint);
        } else if earlier.value != binding.value
            && earlier.is_for_type_checkers == binding.is_for_type_checkers
        {
            earlier.value = Value::Unknown;
        }
        // The fallback for an import, such as `ssl = None`, is as public as the import.
        if earlier.intent == Intent::Defined || binding.intent == Intent::Reexported {
            earlier.intent = binding.intent;
        }
        earlier.is_for_type_checkers &= binding.is_for_type_checkers;
    }

    /// Makes the class of which this is the table. `start` is the budget used before its body.
    pub fn into_class(
        mut self,
        definition: &StmtClassDef,
        start: u64,
        lines: &Lines<'_>,
        budget: &Budget,
    ) -> Class {
        self.follow_aliases(budget);
        let is_customized = is_customized(definition);
        let constructor = self.constructor(definition, is_customized, lines);
        if let Constructor::Known(function) = &constructor {
            budget.keep(function.size());
        }
        let may_gain_methods = is_customized
            || self.binds_any_name
            || self.names.contains_key("__getattr__")
            || self.names.contains_key("__getattribute__");
        let bases = Vec::from_iter(definition.bases().iter().map(base_name));
        budget.keep(bases.iter().map(|it| size_of_val(it) + it.len()).sum());
        // A name in the body wins over an attribute.
        self.attributes.append(&mut self.names);
        Class {
            bases,
            members: self.attributes,
            constructor,
            abstract_methods: abstract_methods(definition),
            is_dynamic: self.is_dynamic || may_gain_methods,
            may_gain_methods,
            cost: budget.used() - start,
        }
    }

    /// Gives `get = fetch` the value of `fetch`.
    fn follow_aliases(&mut self, budget: &Budget) {
        let mut values = Vec::new();
        for (name, binding) in &self.names {
            if let Value::Reference(Reference::Local(other)) = &binding.value {
                let value = match self.names.get(other).map(|other| &other.value) {
                    Some(Value::Function(it)) if !budget.scan(it.size()) => return,
                    // A function from outside would gain a `self`. An alias of a nested class would
                    // multiply the work of comparing with each level of nesting.
                    None | Some(Value::Reference(_) | Value::Class(_)) => Value::Unknown,
                    Some(value) => value.clone(),
                };
                values.push((name.clone(), value));
            }
        }
        for (name, value) in values {
            self.names.entry(name).and_modify(|it| it.value = value);
        }
    }

    fn constructor(
        &self,
        definition: &StmtClassDef,
        is_customized: bool,
        lines: &Lines<'_>,
    ) -> Constructor {
        if let Some(own) = self.names.get("__init__").or(self.names.get("__new__")) {
            return match &own.value {
                Value::Function(function) => Constructor::Known(Arc::clone(function)),
                _ => Constructor::Unknown,
            };
        }
        let mut decorators = definition.decorator_list.iter().map(|it| &it.expression);
        let dataclass = decorators.find(|decorator| last_name(decorator) == "dataclass");
        let mut bases = definition.bases().iter().map(last_name);
        let is_tuple = bases.clone().any(|base| base == "NamedTuple");
        if is_tuple || (dataclass.is_some() && bases.all(|base| base == "Generic")) {
            let is_by_keyword = dataclass.and_then(|call| flag(call, "kw_only")) == Some(true);
            let function = constructor_of_fields(definition, is_by_keyword, lines);
            return Constructor::Known(Arc::new(function));
        }
        if is_customized || dataclass.is_some() {
            return Constructor::Unknown;
        }
        Constructor::Inherited
    }
}

/// The value that an assignment gives its name, and whether that name is meant for others.
pub(super) fn of_assignment(value: &Expr) -> (Value, Intent) {
    let value = match value {
        Expr::StringLiteral(_)
        | Expr::BytesLiteral(_)
        | Expr::NumberLiteral(_)
        | Expr::BooleanLiteral(_)
        | Expr::List(_)
        | Expr::Tuple(_)
        | Expr::Set(_)
        | Expr::Dict(_) => Value::Constant,
        Expr::Call(call) if is_name(&call.func, "property") => Value::Property,
        Expr::Call(_) if INCIDENTAL_CALLS.contains(&last_name(value)) => {
            return (Value::Unknown, Intent::Incidental);
        }
        _ => match dotted(value) {
            Some(name) => Value::Reference(Reference::Local(name.into())),
            None => Value::Unknown,
        },
    };
    (value, Intent::Defined)
}

pub(super) fn of_function(
    definition: &StmtFunctionDef,
    is_method: bool,
    lines: &Lines<'_>,
) -> Value {
    let decorators = definition.decorator_list.iter();
    let mut decorators = Vec::from_iter(decorators.map(|it| last_name(&it.expression)));
    // An overload is only one of the ways to call a function. The implementation follows it,
    // except in a stub.
    if decorators.contains(&"overload") {
        return Value::Unknown;
    }
    let makes_property = |name: &&str| name.ends_with("property") || PROPERTY_PARTS.contains(name);
    if decorators.iter().any(makes_property) {
        return Value::Property;
    }

    let all = &definition.parameters;
    let mut parameters = parameters(all, lines);
    let has_positional = all.posonlyargs.len() + all.args.len() > 0;
    if is_method && has_positional && !decorators.contains(&"staticmethod") {
        parameters.remove(0);
    }
    decorators.retain(|name| !PLAIN_FUNCTION_DECORATORS.contains(name));
    Value::Function(Arc::new(Function {
        parameters,
        is_async: definition.is_async,
        decorators: decorators.into_iter().map(Box::from).collect(),
    }))
}

/// How a function is called. `class` is the hint of the class in whose body it is.
pub(super) fn kind_of(definition: &StmtFunctionDef, class: Option<HintId>) -> FunctionKind {
    let has = |name| has_decorator(definition, name);
    let takes_class = matches!(definition.name.as_str(), "__new__" | "__init_subclass__");
    match class {
        None => FunctionKind::Plain,
        Some(class) if has("staticmethod") => FunctionKind::StaticMethod(class),
        Some(class) if has("classmethod") || takes_class => FunctionKind::ClassMethod(class),
        Some(class) => FunctionKind::Method(class),
    }
}

pub(super) fn is_setter(definition: &StmtFunctionDef) -> bool {
    has_decorator(definition, "setter") || has_decorator(definition, "deleter")
}

fn parameters(all: &ast::Parameters, lines: &Lines<'_>) -> Vec<Parameter> {
    let mut parameters = Vec::with_capacity(all.len());
    let mut add = |parameter: &ast::Parameter, kind, is_required| {
        parameters.push(Parameter {
            name: parameter.name.as_str().into(),
            kind,
            is_required,
            line: lines.number(parameter),
        });
    };
    for one in &all.posonlyargs {
        let kind = ParameterKind::PositionalOnly;
        add(&one.parameter, kind, one.default.is_none());
    }
    for one in &all.args {
        // Before Python 3.8, two underscores marked a positional-only parameter.
        let kind = if one.parameter.name.starts_with("__") {
            ParameterKind::PositionalOnly
        } else {
            ParameterKind::PositionalOrKeyword
        };
        add(&one.parameter, kind, one.default.is_none());
    }
    if let Some(rest) = &all.vararg {
        add(rest, ParameterKind::VarPositional, false);
    }
    for one in &all.kwonlyargs {
        let kind = ParameterKind::KeywordOnly;
        add(&one.parameter, kind, one.default.is_none());
    }
    if let Some(rest) = &all.kwarg {
        add(rest, ParameterKind::VarKeyword, false);
    }
    parameters
}

fn abstract_methods(definition: &StmtClassDef) -> BTreeSet<Box<str>> {
    let methods = definition
        .body
        .iter()
        .filter_map(Stmt::as_function_def_stmt);
    let methods = methods.filter(|method| has_decorator(method, "abstractmethod"));
    methods.map(|method| method.name.as_str().into()).collect()
}

fn has_decorator(definition: &StmtFunctionDef, name: &str) -> bool {
    let mut decorators = definition.decorator_list.iter();
    decorators.any(|it| last_name(&it.expression) == name)
}

fn base_name(base: &Expr) -> Box<str> {
    let generic = base.as_subscript_expr().map_or(base, |it| &it.value);
    dotted(generic).unwrap_or_default().into()
}

/// Whether an unknown decorator or a metaclass may change the class.
fn is_customized(definition: &StmtClassDef) -> bool {
    let mut decorators = definition.decorator_list.iter();
    let mut keywords = definition.keywords().iter();
    decorators.any(|it| !PLAIN_CLASS_DECORATORS.contains(&last_name(&it.expression)))
        || keywords.any(|keyword| {
            keyword.arg.as_deref() == Some("metaclass") && last_name(&keyword.value) != "ABCMeta"
        })
}

/// The constructor of a dataclass or a named tuple.
fn constructor_of_fields(
    definition: &StmtClassDef,
    mut is_by_keyword: bool,
    lines: &Lines<'_>,
) -> Function {
    let mut parameters = Vec::new();
    for field in definition.body.iter().filter_map(Stmt::as_ann_assign_stmt) {
        match last_name(&field.annotation) {
            "ClassVar" => {}
            "KW_ONLY" => is_by_keyword = true,
            _ => parameters.extend(field_parameter(field, is_by_keyword, lines)),
        }
    }
    parameters.sort_by_key(|parameter| parameter.kind == ParameterKind::KeywordOnly);
    Function {
        parameters,
        ..Function::default()
    }
}

fn field_parameter(
    field: &StmtAnnAssign,
    mut is_by_keyword: bool,
    lines: &Lines<'_>,
) -> Option<Parameter> {
    let mut is_required = field.value.is_none();
    if let Some(value @ Expr::Call(call)) = field.value.as_deref()
        && last_name(value) == "field"
    {
        if flag(value, "init") == Some(false) {
            return None;
        }
        let lacks = |keyword| call.arguments.find_keyword(keyword).is_none();
        is_required = lacks("default") && lacks("default_factory");
        is_by_keyword = flag(value, "kw_only").unwrap_or(is_by_keyword);
    }
    let kind = if is_by_keyword {
        ParameterKind::KeywordOnly
    } else {
        ParameterKind::PositionalOrKeyword
    };
    Some(Parameter {
        name: field.target.as_name_expr()?.id.as_str().into(),
        kind,
        is_required,
        line: lines.number(field),
    })
}

/// The value of `name=True` or `name=False` in a call.
fn flag(call: &Expr, name: &str) -> Option<bool> {
    let keyword = call.as_call_expr()?.arguments.find_keyword(name)?;
    Some(keyword.value.as_boolean_literal_expr()?.value)
}

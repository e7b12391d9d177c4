//! The value of one comparison of a marker in an environment, as Python's `packaging` finds it.

use super::clause::Clause;
use super::comparison::{Comparison, Operand, Relation};
use super::marker_environment::{MarkerEnvironment, MarkerVariable};
use super::name::PackageName;
use super::operator::Operator;
use crate::format::syntax::lines::strip;
use crate::text::{inert, quote};
use std::borrow::Cow;
use std::collections::BTreeSet;

/// A marker has no value in an environment: a variable is not set, or a comparison is undefined.
///
/// ```
/// use truewheel::{Marker, MarkerEnvironment, MarkerVariable};
///
/// let marker: Marker = "os_name == 'nt'".parse()?;
/// let error = marker.evaluate(&MarkerEnvironment::new()).unwrap_err();
/// assert_eq!(error.missing_variable(), Some(MarkerVariable::OsName));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", inert(message))]
pub struct MarkerError {
    message: String,
    missing_variable: Option<MarkerVariable>,
}

impl MarkerError {
    pub(super) fn new(message: String) -> Self {
        Self {
            message,
            missing_variable: None,
        }
    }

    fn missing(variable: MarkerVariable) -> Self {
        Self {
            message: format!("the environment has no value for {variable}"),
            missing_variable: Some(variable),
        }
    }

    fn undefined(comparison: &Comparison<'_>) -> Self {
        Self::new(format!(
            "`{}` is not defined between {} and {}",
            comparison.relation.as_str(),
            quote(comparison.left.as_str()),
            quote(comparison.right.as_str())
        ))
    }

    /// The variable that the marker needs and the environment lacks, if that is the cause.
    pub fn missing_variable(&self) -> Option<MarkerVariable> {
        self.missing_variable
    }
}

/// What a variable stands for in an environment.
enum Value<'a> {
    Text(&'a str),
    Version(Cow<'a, str>),
    /// `extra`, when more than one is asked for.
    SeveralExtras(&'a BTreeSet<PackageName>),
    /// `extras` or `dependency_groups`.
    Names(&'a BTreeSet<PackageName>),
}

/// The side of a comparison that its variable is on.
#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

pub(super) fn evaluate(
    comparison: &Comparison<'_>,
    environment: &MarkerEnvironment,
) -> Result<bool, MarkerError> {
    let Comparison { left, right, .. } = comparison;
    // Of two variables, `packaging` looks up the first and takes the name of the second for text.
    let outcome = if let Some(value) = look_up(left, environment)? {
        compare(&value, Side::Left, comparison.relation, literal(right)?)
    } else if let Some(value) = look_up(right, environment)? {
        compare(&value, Side::Right, comparison.relation, literal(left)?)
    } else {
        None
    };
    outcome.ok_or_else(|| MarkerError::undefined(comparison))
}

/// Gives `None` for a string.
fn look_up<'a>(
    operand: &Operand<'_>,
    environment: &'a MarkerEnvironment,
) -> Result<Option<Value<'a>>, MarkerError> {
    let extras = &environment.extras;
    let value = match operand {
        Operand::Text(_) => return Ok(None),
        Operand::Variable(variable) => variable_value(*variable, environment)?,
        Operand::Extra if extras.len() > 1 => Value::SeveralExtras(extras),
        Operand::Extra => Value::Text(extras.first().map_or("", PackageName::normalized)),
        Operand::Extras => Value::Names(extras),
        Operand::DependencyGroups => Value::Names(&environment.dependency_groups),
    };
    Ok(Some(value))
}

fn variable_value(
    variable: MarkerVariable,
    environment: &MarkerEnvironment,
) -> Result<Value<'_>, MarkerError> {
    let Some(text) = environment.get(variable) else {
        return Err(MarkerError::missing(variable));
    };
    // A Python that was not built from a tag calls itself `3.13.0+`.
    if variable == MarkerVariable::PythonFullVersion && text.ends_with('+') {
        return Ok(Value::Version(format!("{text}local").into()));
    }
    if variable.is_version() {
        return Ok(Value::Version(text.into()));
    }
    Ok(Value::Text(text))
}

/// PEP 508 has no escapes and `packaging` reads Python's, so a backslash has no one meaning.
fn literal<'a>(operand: &'a Operand<'_>) -> Result<&'a str, MarkerError> {
    let text = operand.as_str();
    if text.contains('\\') {
        let message = format!("tools disagree on the backslash in {}", quote(text));
        return Err(MarkerError::new(message));
    }
    Ok(text)
}

/// Gives `None` where the comparison is undefined.
fn compare(value: &Value<'_>, side: Side, relation: Relation, text: &str) -> Option<bool> {
    match (value, side) {
        (Value::Text(value), Side::Left) => compare_texts(value, relation, text),
        (Value::Text(value), Side::Right) => compare_texts(text, relation, value),
        (Value::Version(value), Side::Left) => compare_versions(value, relation, text),
        (Value::Version(value), Side::Right) => compare_versions(text, relation, value),
        (Value::SeveralExtras(extras), _) => match relation {
            Relation::Sign(Operator::Equal) => Some(has_name(extras, text)),
            Relation::Sign(Operator::NotEqual) => Some(!has_name(extras, text)),
            _ => None,
        },
        (Value::Names(_), Side::Left) => None,
        (Value::Names(names), Side::Right) => match relation {
            Relation::In => Some(has_name(names, text)),
            Relation::NotIn => Some(!has_name(names, text)),
            // A name never equals a set.
            Relation::Sign(operator) => compare_unordered(operator, false),
        },
    }
}

fn has_name(names: &BTreeSet<PackageName>, name: &str) -> bool {
    names.contains(&PackageName::unchecked(name))
}

/// Compares as text where the relation and the right side make no version clause.
fn compare_versions(left: &str, relation: Relation, right: &str) -> Option<bool> {
    let clause = [relation.as_str(), right].concat();
    match Clause::parse(strip(&clause)) {
        Ok(clause) => Some(clause.admits_text(left)),
        Err(_) => compare_texts(left, relation, right),
    }
}

fn compare_texts(left: &str, relation: Relation, right: &str) -> Option<bool> {
    match relation {
        Relation::In => Some(right.contains(left)),
        Relation::NotIn => Some(!right.contains(left)),
        Relation::Sign(operator) => compare_unordered(operator, left == right),
    }
}

/// Only versions have an order. Of anything else, nothing is less than another.
fn compare_unordered(operator: Operator, are_equal: bool) -> Option<bool> {
    match operator {
        Operator::Equal | Operator::LessOrEqual | Operator::GreaterOrEqual => Some(are_equal),
        Operator::NotEqual => Some(!are_equal),
        Operator::Less | Operator::Greater => Some(false),
        Operator::Compatible | Operator::Arbitrary => None,
    }
}

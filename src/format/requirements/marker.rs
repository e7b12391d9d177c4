//! PEP 508 environment markers, and their evaluation by the rules of Python's `packaging`.

use super::comparison::{Comparison, MarkerGrammar, Operand, Relation, STRING_END};
use super::divergence::{self, Divergence};
use super::marker_environment::{MarkerEnvironment, MarkerVariable};
use super::name::PackageName;
use super::specifier::{Clause, Operator};
use crate::error::ParseError;
use crate::format::syntax::bool_expr::{BoolExpr, BoolExprError};
use crate::format::syntax::lines::strip;
use crate::format::syntax::value::{
    SourceText, WIDEST_LIMITS, check_size, compared_by_meaning, parsed_under_limits,
};
use crate::limits::Limits;
use crate::text::{inert, quote};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::convert::Infallible;
use std::sync::Arc;

/// A PEP 508 environment marker, such as `os_name == "nt" and extra == "cli"`. It displays and is
/// serialized as it was written.
///
/// Markers are equal whatever their quotes, spacing, needless parentheses and order of operands.
///
/// ```
/// use truewheel::{Marker, MarkerEnvironment, MarkerVariable};
///
/// let marker: Marker = "python_version >= '3.9' and extra == 'cli'".parse()?;
/// let plain = MarkerEnvironment::new().with(MarkerVariable::PythonVersion, "3.12");
/// assert!(!marker.evaluate(&plain)?);
/// assert!(marker.evaluate(&plain.with_extra("cli".parse()?))?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Marker {
    text: SourceText,
    /// The canonical form, used for equality and hashing.
    canonical: Arc<str>,
    /// The names of the extras, each followed by [`STRING_END`].
    extras: Box<str>,
    needs_extra: bool,
    pub(super) divergence: Option<Divergence>,
}

compared_by_meaning!(Marker, canonical);
parsed_under_limits!(Marker);

impl Marker {
    pub(crate) fn parse_with(text: &str, limits: &Limits) -> Result<Self, ParseError> {
        check_size(text, limits)?;
        Self::parse(&SourceText::new(text), limits).map_err(|error| error.about("marker", text))
    }

    pub(super) fn parse(text: &SourceText, limits: &Limits) -> Result<Self, BoolExprError> {
        let expression = BoolExpr::parse(text, MarkerGrammar::VariableFirst, limits)?;
        let mut canonical = String::with_capacity(text.len());
        expression.write_canonical(&mut canonical, Comparison::write_canonical);
        let Ok(may_hold_without_extras) =
            expression.evaluate(&|comparison| Ok::<_, Infallible>(!comparison.needs_extra()));
        let divergence =
            divergence::of_spacing(text).or_else(|| divergence::of_expression(&expression));
        Ok(Self {
            text: text.part(text.trim()),
            canonical: canonical.into(),
            extras: list_extras(&expression),
            needs_extra: !may_hold_without_extras,
            divergence,
        })
    }

    /// The text that was parsed.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The normalized names that `extra` is compared with, in order.
    pub fn extras(&self) -> Vec<&str> {
        self.extras.split_terminator(STRING_END).collect()
    }

    /// Whether the marker is false everywhere unless an extra is asked for.
    pub fn needs_extra(&self) -> bool {
        self.needs_extra
    }

    /// Whether the marker asks about the machine or its Python, and not only about extras.
    #[cfg(feature = "code")]
    pub(crate) fn depends_on_the_machine(&self) -> bool {
        let is_variable = |operand: &Operand<'_>| matches!(operand, Operand::Variable(_));
        let mut depends = false;
        if let Ok(expression) =
            BoolExpr::parse(&self.text, MarkerGrammar::AsWritten, &WIDEST_LIMITS)
        {
            expression.for_each_term(&mut |it| {
                depends |= is_variable(&it.left) || is_variable(&it.right)
            });
        }
        depends
    }

    #[cfg(feature = "code")]
    pub(crate) fn means_the_same_to_uv(&self) -> bool {
        self.divergence.is_none()
    }

    /// Whether the marker holds in an environment, by the rules of Python's `packaging`.
    ///
    /// `python_version`, `python_full_version`, `implementation_version` and `platform_release` are
    /// compared as versions, and the other variables as text, which has no order. With several
    /// extras, `extra == "name"` holds if the name is among them and `!=` if it is not.
    ///
    /// # Errors
    ///
    /// Evaluation fails if any comparison, even one that cannot change the result, needs a variable
    /// that the environment lacks, is undefined (`os_name ~= "nt"`, or two strings), or has a
    /// backslash.
    pub fn evaluate(&self, environment: &MarkerEnvironment) -> Result<bool, MarkerError> {
        let expression = BoolExpr::parse(&self.text, MarkerGrammar::AsWritten, &WIDEST_LIMITS)
            .map_err(|error| MarkerError::new(error.about("marker", &self.text).to_string()))?;
        expression.evaluate(&|comparison| evaluate_comparison(comparison, environment))
    }
}

fn list_extras(expression: &BoolExpr<Comparison<'_>>) -> Box<str> {
    let mut names = Vec::new();
    expression.for_each_term(&mut |comparison| names.extend(comparison.extra()));
    names.sort_unstable();
    names.dedup();
    let mut list = String::new();
    for name in names {
        list.push_str(name);
        list.push(STRING_END);
    }
    list.into()
}

/// A marker has no value in an environment: a variable is not set, or a comparison is undefined.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", inert(message))]
pub struct MarkerError {
    message: String,
    missing_variable: Option<MarkerVariable>,
}

impl MarkerError {
    fn new(message: String) -> Self {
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

fn evaluate_comparison(
    comparison: &Comparison<'_>,
    environment: &MarkerEnvironment,
) -> Result<bool, MarkerError> {
    let relation = comparison.relation;
    // Of two variables, `packaging` looks up the first and takes the name of the second for text.
    let outcome = if let Some(left) = look_up(&comparison.left, environment)? {
        let right = literal(&comparison.right)?;
        match left {
            Value::Text(left) => compare_texts(left, relation, right),
            Value::Version(left) => compare_versions(&left, relation, right),
            Value::SeveralExtras(extras) => compare_extras(extras, relation, right),
            Value::Names(_) => None,
        }
    } else if let Some(right) = look_up(&comparison.right, environment)? {
        let left = literal(&comparison.left)?;
        match right {
            Value::Text(right) => compare_texts(left, relation, right),
            Value::Version(right) => compare_versions(left, relation, &right),
            Value::SeveralExtras(extras) => compare_extras(extras, relation, left),
            Value::Names(names) => compare_with_set(left, relation, names),
        }
    } else {
        None
    };
    outcome.ok_or_else(|| MarkerError::undefined(comparison))
}

/// The value of an operand in the environment, or `None` if the operand is a string.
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

/// The text of an operand. A backslash is an error, since PEP 508 has no escapes and `packaging`
/// reads those of Python.
fn literal<'a>(operand: &'a Operand<'_>) -> Result<&'a str, MarkerError> {
    let text = operand.as_str();
    if text.contains('\\') {
        let message = format!("tools disagree on the backslash in {}", quote(text));
        return Err(MarkerError::new(message));
    }
    Ok(text)
}

/// This and the other comparisons give `None` for a relation that is undefined.
fn compare_extras(extras: &BTreeSet<PackageName>, relation: Relation, name: &str) -> Option<bool> {
    match relation {
        Relation::Sign(Operator::Equal) => Some(has_name(extras, name)),
        Relation::Sign(Operator::NotEqual) => Some(!has_name(extras, name)),
        _ => None,
    }
}

fn compare_with_set(name: &str, relation: Relation, names: &BTreeSet<PackageName>) -> Option<bool> {
    match relation {
        Relation::In => Some(has_name(names, name)),
        Relation::NotIn => Some(!has_name(names, name)),
        // A name never equals a set.
        Relation::Sign(operator) => compare_unordered(operator, false),
    }
}

fn has_name(names: &BTreeSet<PackageName>, name: &str) -> bool {
    names.contains(&PackageName::unchecked(name))
}

/// Compares as versions, or as text if the relation and the right side do not make a version
/// clause.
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

/// Compares values that are not versions. These have no order, so neither is less than the other.
fn compare_unordered(operator: Operator, are_equal: bool) -> Option<bool> {
    match operator {
        Operator::Equal | Operator::LessOrEqual | Operator::GreaterOrEqual => Some(are_equal),
        Operator::NotEqual => Some(!are_equal),
        Operator::Less | Operator::Greater => Some(false),
        Operator::Compatible | Operator::Arbitrary => None,
    }
}

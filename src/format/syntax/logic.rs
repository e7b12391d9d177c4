//! Expressions of `and`, `or` and parentheses, which markers and licence expressions share.

use crate::error::ParseError;
use crate::format::syntax::scanner::Scanner;
use crate::limits::{Limit, Limits};
use std::collections::BTreeSet;

/// An expression in which grouping, order and repetition of operands make no difference.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Logic<T> {
    Term(T),
    All(BTreeSet<Self>),
    Any(BTreeSet<Self>),
}

/// What stands between the operators.
pub(crate) trait Term: Ord + Sized {
    fn parse(scanner: &mut Scanner<'_>) -> Result<Self, String>;
    fn skip_space(scanner: &mut Scanner<'_>);
    /// Takes `and` or `or` if it comes next.
    fn eat_keyword(scanner: &mut Scanner<'_>, keyword: &str) -> bool;
}

enum Failure {
    Syntax(String),
    TooDeep,
}

impl<T: Term> Logic<T> {
    /// Parses all of `text`. An error calls `whole`, of which it is the end, an invalid `what`.
    pub fn parse(text: &str, what: &str, whole: &str, limits: &Limits) -> Result<Self, ParseError> {
        let (mut scanner, depth) = (Scanner::new(text), limits.get(Limit::Nesting));
        match Self::alternatives(&mut scanner, depth) {
            Ok(logic) if scanner.rest.is_empty() => {
                crate::format::syntax::scanner::check_size(whole, limits)?;
                Ok(logic)
            }
            Ok(_) => Err(ParseError::new(
                what,
                whole,
                scanner.expected("`and`, `or` or the end"),
            )),
            Err(Failure::Syntax(reason)) => Err(ParseError::new(what, whole, reason)),
            Err(Failure::TooDeep) => Err(ParseError::too_deep(whole, depth)),
        }
    }

    fn alternatives(scanner: &mut Scanner<'_>, depth: u64) -> Result<Self, Failure> {
        let (mut any, mut all) = (BTreeSet::new(), BTreeSet::new());
        loop {
            match Self::operand(scanner, depth)? {
                Self::All(inner) => all.extend(inner),
                operand => all.extend([operand]),
            }
            if T::eat_keyword(scanner, "and") {
                continue;
            }
            match Self::group(std::mem::take(&mut all), Self::All) {
                Self::Any(inner) => any.extend(inner),
                operand => any.extend([operand]),
            }
            if !T::eat_keyword(scanner, "or") {
                return Ok(Self::group(any, Self::Any));
            }
        }
    }

    fn operand(scanner: &mut Scanner<'_>, depth: u64) -> Result<Self, Failure> {
        T::skip_space(scanner);
        let operand = if scanner.eat("(") {
            let inner = Self::alternatives(scanner, depth.checked_sub(1).ok_or(Failure::TooDeep)?)?;
            if !scanner.eat(")") {
                return Err(Failure::Syntax(scanner.expected("`)`")));
            }
            inner
        } else {
            Self::Term(T::parse(scanner).map_err(Failure::Syntax)?)
        };
        T::skip_space(scanner);
        Ok(operand)
    }

    fn group(mut operands: BTreeSet<Self>, wrap: fn(BTreeSet<Self>) -> Self) -> Self {
        if operands.len() == 1
            && let Some(only) = operands.pop_first()
        {
            return only;
        }
        wrap(operands)
    }

    pub fn terms(&self) -> Vec<&T> {
        match self {
            Self::Term(term) => vec![term],
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().flat_map(Self::terms).collect()
            }
        }
    }

    /// The expression's value, given that of each term.
    pub fn holds(&self, value: &impl Fn(&T) -> bool) -> bool {
        match self {
            Self::Term(term) => value(term),
            Self::All(operands) => operands.iter().all(|operand| operand.holds(value)),
            Self::Any(operands) => operands.iter().any(|operand| operand.holds(value)),
        }
    }
}

//! The grammar of one comparison in a marker, such as `os_name == "nt"`.

use super::marker_environment::MarkerVariable;
use super::name::normalize;
use super::specifier::Operator;
use crate::format::syntax::bool_expr::Grammar;
use crate::format::syntax::value::Scanner;
use std::borrow::Cow;
use std::mem;

/// No string in a marker has this character, so it can mark where one ends.
pub(super) const STRING_END: char = '\0';

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Comparison<'a> {
    pub left: Operand<'a>,
    pub relation: Relation,
    pub right: Operand<'a>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Operand<'a> {
    Variable(MarkerVariable),
    Extra,
    Extras,
    DependencyGroups,
    /// A string without its quotes. The name of an extra or of a group is normalized.
    Text(Cow<'a, str>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    Sign(Operator),
    In,
    NotIn,
}

/// How the comparisons of a marker are read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MarkerGrammar {
    /// Keeps the order of the operands, for evaluating the marker.
    AsWritten,
    /// Reads `"nt" == os_name` as `os_name == "nt"`, for comparing the marker with others.
    VariableFirst,
}

impl<'a> Grammar<'a> for MarkerGrammar {
    type Term = Comparison<'a>;

    fn term(&self, scanner: &mut Scanner<'a>) -> Result<Comparison<'a>, String> {
        let mut comparison = Comparison::parse(scanner)?;
        if *self == Self::VariableFirst && comparison.can_swap_sides() {
            mem::swap(&mut comparison.left, &mut comparison.right);
        }
        Ok(comparison)
    }

    fn skip_space(&self, scanner: &mut Scanner<'a>) {
        scanner.skip_blanks();
    }

    fn eat_keyword(&self, scanner: &mut Scanner<'a>, keyword: &str) -> bool {
        let mut ahead = *scanner;
        word(&mut ahead) == keyword && scanner.eat(keyword)
    }
}

impl<'a> Comparison<'a> {
    fn parse(scanner: &mut Scanner<'a>) -> Result<Self, String> {
        let mut left = Operand::parse(scanner)?;
        scanner.skip_blanks();
        let Some(relation) = scanner.attempt(Relation::parse) else {
            return Err(scanner.expected("a comparison"));
        };
        scanner.skip_blanks();
        let mut right = Operand::parse(scanner)?;
        if left == Operand::Extra {
            right.normalize_name();
        }
        if let Operand::Extra | Operand::Extras | Operand::DependencyGroups = right {
            left.normalize_name();
        }
        Ok(Self {
            left,
            relation,
            right,
        })
    }

    /// Whether the comparison starts with a string and means the same with its sides swapped. A `*`
    /// is a wildcard only on the right.
    fn can_swap_sides(&self) -> bool {
        let Operand::Text(text) = &self.left else {
            return false;
        };
        self.relation.is_equality() && !text.ends_with('*')
    }

    /// The name in `extra == "name"` or `extra != "name"`.
    pub fn extra(&self) -> Option<&str> {
        if self.left != Operand::Extra || !self.relation.is_equality() {
            return None;
        }
        match &self.right {
            Operand::Text(name) if !name.is_empty() => Some(name),
            _ => None,
        }
    }

    /// Whether the comparison is `extra == "name"`.
    pub fn needs_extra(&self) -> bool {
        self.relation == Relation::Sign(Operator::Equal) && self.extra().is_some()
    }

    /// Appends the canonical form, which only equal comparisons share.
    pub fn write_canonical(&self, out: &mut String) {
        self.left.write_canonical(out);
        out.push_str(self.relation.as_str());
        self.right.write_canonical(out);
    }
}

impl<'a> Operand<'a> {
    fn parse(scanner: &mut Scanner<'a>) -> Result<Self, String> {
        let operand = scanner.attempt(|scanner| match scanner.eat_any(&["'", "\""]) {
            Some(quote) => Self::rest_of_string(scanner, quote),
            None => Self::variable(word(scanner)),
        });
        operand.ok_or_else(|| scanner.expected("a marker variable or a quoted string"))
    }

    fn rest_of_string(scanner: &mut Scanner<'a>, quote: &str) -> Option<Self> {
        let text = scanner.take_while(|c| !quote.starts_with(c));
        if !scanner.eat(quote) || !is_python_literal(text) {
            return None;
        }
        Some(Self::Text(Cow::Borrowed(text)))
    }

    fn variable(name: &str) -> Option<Self> {
        match name {
            "extra" => Some(Self::Extra),
            "extras" => Some(Self::Extras),
            "dependency_groups" => Some(Self::DependencyGroups),
            _ => MarkerVariable::from_name(name).map(Self::Variable),
        }
    }

    fn normalize_name(&mut self) {
        if let Self::Text(text) = self
            && let Cow::Owned(normalized) = normalize(text)
        {
            *text = Cow::Owned(normalized);
        }
    }

    /// A string's text, or a variable's name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Variable(variable) => variable.name(),
            Self::Extra => "extra",
            Self::Extras => "extras",
            Self::DependencyGroups => "dependency_groups",
            Self::Text(text) => text,
        }
    }

    fn write_canonical(&self, out: &mut String) {
        if let Self::Text(_) = self {
            out.push('"');
        }
        out.push_str(self.as_str());
        out.push(STRING_END);
    }
}

impl Relation {
    fn parse(scanner: &mut Scanner<'_>) -> Option<Self> {
        match word(scanner) {
            "" => Operator::take(scanner).map(Self::Sign),
            "in" => Some(Self::In),
            "not" => {
                scanner.skip_blanks();
                (word(scanner) == "in").then_some(Self::NotIn)
            }
            _ => None,
        }
    }

    fn is_equality(self) -> bool {
        matches!(self, Self::Sign(operator) if operator.is_equality())
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Sign(operator) => operator.as_str(),
            Self::In => "in",
            Self::NotIn => "not in",
        }
    }
}

fn word<'a>(scanner: &mut Scanner<'a>) -> &'a str {
    scanner.take_while(|c| c.is_alphanumeric() || matches!(c, '_' | '.'))
}

/// `packaging` reads a quoted string as a Python literal, and so refuses a line break or a broken
/// escape.
fn is_python_literal(text: &str) -> bool {
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if matches!(character, '\n' | '\r' | '\0') {
            return false;
        }
        if character != '\\' {
            continue;
        }
        let hex_digits = match characters.next() {
            None | Some('N' | '\0') => return false,
            Some('x') => 2,
            Some('u') => 4,
            Some('U') => 8,
            Some(_) => 0,
        };
        for _ in 0..hex_digits {
            if !characters.next().is_some_and(|c| c.is_ascii_hexdigit()) {
                return false;
            }
        }
    }
    true
}

//! Small questions about a tree and its text.

use ruff_python_ast::{Expr, Identifier, StmtImportFrom};
use ruff_text_size::Ranged;

/// A longer dotted name is of no real module, and each use of one would cost a copy of it.
pub(super) const LONGEST_NAME: usize = 300;

/// As in a diff, only LF ends a line.
pub(super) struct Lines {
    ends: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        Self {
            ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        }
    }

    /// For a text from which some lines were cut.
    pub fn ending_at(ends: Vec<usize>) -> Self {
        Self { ends }
    }

    /// The number of the line on which a node starts.
    pub fn number(&self, node: impl Ranged) -> usize {
        let start = node.start().to_usize();
        1 + self.ends.partition_point(|end| *end < start)
    }

    /// A line without its end. `text` is the one that these are the lines of.
    pub fn text<'a>(&self, text: &'a str, number: usize) -> &'a str {
        let start = number.checked_sub(2).map_or(0, |last| self.ends[last] + 1);
        &text[start..self.ends.get(number - 1).copied().unwrap_or(text.len())]
    }
}

/// `a.b.c`, if the expression is just that.
pub(super) fn dotted(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Name(name) => Some(name.id.to_string()),
        Expr::Attribute(attribute) => {
            let name = dotted(&attribute.value)? + "." + &attribute.attr;
            (name.len() <= LONGEST_NAME).then_some(name)
        }
        _ => None,
    }
}

/// The `c` of `a.b.c`, also if that is called or subscripted. It is empty for anything else.
pub(super) fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        Expr::Call(call) => last_name(&call.func),
        Expr::Subscript(subscript) => last_name(&subscript.value),
        _ => "",
    }
}

pub(super) fn is_name(expression: &Expr, name: &str) -> bool {
    expression.as_name_expr().is_some_and(|it| it.id == name)
}

pub(super) fn string(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

/// The items of a list, tuple or set, or else the expression alone.
pub(super) fn items(expression: &Expr) -> &[Expr] {
    match expression {
        Expr::List(list) => &list.elts,
        Expr::Tuple(tuple) => &tuple.elts,
        Expr::Set(set) => &set.elts,
        _ => std::slice::from_ref(expression),
    }
}

/// The module of a `from` import in this package, or `None` if its dots lead above the top.
pub(super) fn imported_module(import: &StmtImportFrom, package: &str) -> Option<String> {
    let name = import.module.as_ref().map(Identifier::as_str);
    if import.level == 0 {
        return name.map(str::to_owned);
    }
    let mut package = Some(package).filter(|package| !package.is_empty())?;
    for _ in 1..import.level {
        (package, _) = package.rsplit_once('.')?;
    }
    Some(match name {
        Some(name) => format!("{package}.{name}"),
        None => package.to_owned(),
    })
}

//! Expressions that every Python 3 compiles, and that only a newer one can evaluate.

use super::blocks::ScopeId;
use super::scopes::Scopes;
use crate::library_versions::{first_minor_with, may_be_new};
use crate::syntax::last_name;
use ruff_python_ast::{Expr, Operator};

/// These take `[…]` from Python 3.9 on (PEP 585), and so does everything in `collections.abc`.
const BUILT_IN_GENERICS: [&str; 6] = ["dict", "frozenset", "list", "set", "tuple", "type"];
const OTHER_GENERICS: [&str; 12] = [
    "asyncio.Future",
    "asyncio.Queue",
    "asyncio.Task",
    "collections.ChainMap",
    "collections.Counter",
    "collections.OrderedDict",
    "collections.defaultdict",
    "collections.deque",
    "os.PathLike",
    "queue.Queue",
    "re.Match",
    "re.Pattern",
];
const OTHER_BUILT_IN_TYPES: [&str; 6] = ["bool", "bytes", "complex", "float", "int", "str"];

/// Gives the minor version of the first Python 3 that evaluates an expression, and the words for it.
/// The parts of the expression are not looked at.
pub(super) fn needed_by(
    expression: &Expr,
    is_annotation: bool,
    scopes: &Scopes<'_>,
    scope: ScopeId,
) -> Option<(u8, String)> {
    let is_built_in =
        |it: &Expr, names: &[&str]| names.contains(&last_name(it)) && scopes.is_built_in(it, scope);
    match expression {
        Expr::Subscript(item) if is_built_in(&item.value, &BUILT_IN_GENERICS) => Some((
            9,
            format!("`{}[…]` outside a string", last_name(&item.value)),
        )),
        Expr::Subscript(item) => {
            let name = scopes.only_full_name(&item.value, scope)?;
            let is_generic =
                name.starts_with("collections.abc.") || OTHER_GENERICS.contains(&&*name);
            is_generic.then(|| (9, format!("`{name}[…]` outside a string")))
        }
        Expr::BinOp(union) if union.op == Operator::BitOr => {
            let is_type = |it: &Expr| {
                let base = it.as_subscript_expr().map_or(it, |item| &item.value);
                is_built_in(base, &BUILT_IN_GENERICS) || is_built_in(it, &OTHER_BUILT_IN_TYPES)
            };
            // Outside an annotation, one side may be an object that defines `|` itself.
            let is_plain = |it: &Expr| it.is_none_literal_expr() || is_type(it);
            let [left, right] = [is_plain(&union.left), is_plain(&union.right)];
            let is_union = (left && right) || (is_annotation && (left || right));
            is_union.then(|| (10, "`|` between types outside a string".to_owned()))
        }
        Expr::Attribute(it) if may_be_new(&it.attr) && it.ctx.is_load() => {
            let module = scopes.only_full_name(&it.value, scope)?;
            Some((
                first_minor_with(&module, &it.attr)?,
                format!("`{module}.{}`", it.attr),
            ))
        }
        _ => None,
    }
}

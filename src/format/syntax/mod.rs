//! What the parsers share.

pub(super) mod bool_expr;
pub(super) mod file;
pub(crate) mod lines;
pub(super) mod value;

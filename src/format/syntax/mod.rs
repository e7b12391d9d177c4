//! What the grammars share: lines, a cursor, defects, and expressions of `and` and `or`.

pub(crate) mod defect;
pub(crate) mod file_text;
pub(crate) mod lines;
pub(crate) mod logic;
pub(crate) mod scanner;
pub(crate) mod value;

//! Folding: edits that repeat across a wheel are shown once, and the lines that they wholly explain
//! are taken out.

mod describe;
mod edit;
mod explain;
mod literals;
mod pins;
mod remainder;
mod repeated_edit;
mod select;

pub use repeated_edit::RepeatedEdit;

pub(super) use pins::ProtectedLines;
pub(super) use select::{fold, foldable_lines};

//! The changes that deserve a look, their kinds and groups, and choosing among them.

mod filter;
mod kind;
mod raised;

pub use filter::AlertFilter;
pub use kind::{AlertGroup, AlertKind};
pub use raised::Alert;

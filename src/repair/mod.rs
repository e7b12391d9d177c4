//! Writing a wheel again with a right RECORD and nothing else changed.

mod discrepancy;
mod plan;
mod repairer;
mod result;
mod write;

pub use discrepancy::{Discrepancy, DiscrepancyKind};
pub use repairer::Repairer;
pub use result::Repair;

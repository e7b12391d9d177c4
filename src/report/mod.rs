//! Rules, findings and reports.

mod basis;
mod changed_file;
mod definition;
mod finding;
mod findings;
mod glob;
mod help;
mod level;
mod outcome;
mod policy;
mod rule;
mod summary;
mod target;

pub use changed_file::ChangedFile;
pub use finding::Finding;
pub use glob::Glob;
pub use level::Level;
pub use outcome::{Outcome, TargetKind};
pub use rule::Rule;
pub use summary::Summary;
pub use target::Report;

pub(crate) use basis::{Basis, BytecodeStatus, Interpreter, SiteBasis};
pub(crate) use definition::Remedy;
pub(crate) use findings::Findings;
pub(crate) use help::Help;
pub(crate) use policy::Policy;
pub(crate) use summary::InstalledCounts;
pub(crate) use target::JSON_SCHEMA;

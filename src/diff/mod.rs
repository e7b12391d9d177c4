//! What changed between two wheels?

mod alert;
mod api;
mod change;
#[cfg(feature = "code")]
mod code;
mod delta;
mod differ;
mod files;
mod fold;
mod location;
mod metadata;
mod paths;
mod stream;
pub(crate) mod text;
mod triage;
mod unexamined;

pub use crate::sides::{Side, Sides};
pub use alert::{Alert, AlertFilter, AlertGroup, AlertKind};
pub use api::{ApiChange, ApiChangeKind, ApiDelta};
pub use change::{Change, Direction};
pub use delta::Delta;
pub use differ::{Differ, diff};
pub use files::{Comparison, FileDelta, FileState, diff_records};
pub use fold::RepeatedEdit;
pub use metadata::{
    EntryPointDelta, FieldDelta, MetadataDelta, RequirementDelta, RequirementPart, diff_metadata,
};
pub use stream::DeltaStream;
pub use text::{Hunk, Line, LineKind, diff_text};
pub use unexamined::Unexamined;

pub(crate) use location::Location;

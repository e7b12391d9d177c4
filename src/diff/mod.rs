//! What changed between two wheels?

mod alert;
mod change;
mod delta;
mod differ;
mod files;
mod fold;
mod metadata;
mod sides;
mod stream;
pub(crate) mod text;
mod triage;

pub use alert::{Alert, AlertKind};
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

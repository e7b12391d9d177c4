//! METADATA, WHEEL and entry points, compared by meaning.

mod alerts;
mod entry_points;
mod environments;
mod field_delta;
mod fields;
mod license;
mod license_names;
mod maintainers;
mod metadata_delta;
mod requirement_alerts;
mod requirement_delta;
mod requirements;

pub use entry_points::EntryPointDelta;
pub use field_delta::FieldDelta;
pub use metadata_delta::MetadataDelta;
pub use requirement_delta::{RequirementDelta, RequirementPart};

pub(super) use entry_points::compare_entry_points;
pub(super) use fields::compare_wheel_files;

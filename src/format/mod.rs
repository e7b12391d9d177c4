//! One file for each grammar. Bytes go in; values and defects come out. There is no I/O and no
//! policy here.

#[cfg(feature = "index")]
pub(crate) mod index_page;
pub(crate) mod lock;
mod metadata;
mod requirements;
mod syntax;
mod wheel;

pub(crate) use metadata::{field_grammar, meaning};
pub(crate) use requirements::{divergence, pinned};
pub(crate) use syntax::lines;
pub(crate) use wheel::supported_tags::NEWEST_MINOR;
pub(crate) use wheel::{layout, startup};

pub use crate::error::ParseError;
pub use lock::package::{LockedFile, LockedPackage};
pub use lock::source::PackageSource;
pub use metadata::field::Field;
pub use metadata::field_grammar::{ImportName, ProjectUrl};
pub use metadata::file::Metadata;
pub use metadata::format_version::FormatVersion;
pub use metadata::header::Header;
pub use metadata::headers::Headers;
pub use metadata::license::LicenseExpression;
pub use requirements::evaluation::MarkerError;
pub use requirements::marker::Marker;
pub use requirements::marker_environment::{MarkerEnvironment, MarkerVariable};
pub use requirements::name::PackageName;
pub use requirements::operator::Operator;
pub use requirements::requirement::Requirement;
pub use requirements::specifier::{Specifier, Specifiers, SpecifiersIter};
pub use requirements::version::{PreRelease, Version};
pub use requirements::version_parts::PreReleaseKind;
pub use syntax::defect::{Defect, DefectKind};
pub use wheel::entry_point::EntryPoint;
pub use wheel::entry_points::EntryPoints;
pub use wheel::record::Record;
pub use wheel::record_entry::RecordEntry;
pub use wheel::record_writer::RecordWriter;
pub use wheel::row_check::RowError;
pub use wheel::supported_tags::SupportedTags;
pub use wheel::tag::{Tag, TagSet};
pub use wheel::wheel_file::WheelFile;
pub use wheel::wheel_name::WheelName;

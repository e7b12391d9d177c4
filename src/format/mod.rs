//! Parsers for the files in a wheel, and for the values of Python packaging.
//!
//! | Input | Types |
//! |---|---|
//! | A file in dist-info | [`Metadata`], [`Record`], [`WheelFile`], [`EntryPoints`] |
//! | A requirement or a part of one | [`Requirement`], [`PackageName`], [`Version`], [`Specifiers`], [`Marker`] |
//! | A wheel's file name and tags | [`WheelName`], [`TagSet`], [`SupportedTags`] |
//! | An entry of a [`Lock`](crate::Lock) | [`LockedPackage`], [`LockedFile`], [`PackageSource`] |
//!
//! Parsing a file never fails: the parser reads what it can, and lists each fault as a [`Defect`].
//! A single value comes from [`str::parse`], which gives a [`ParseError`] for invalid text. Nothing
//! here opens a file or judges a wheel; [`Verifier`](crate::Verifier) does that. [`RecordWriter`]
//! writes a RECORD.
//!
//! ```
//! use truewheel::format::Record;
//!
//! let record = Record::parse(b"demo/a.py,,\ndemo/b.py\n");
//! assert_eq!(record.entries().len(), 2);
//! let defect = record.defects()[0].to_string();
//! assert_eq!(defect, "line 2: has 1 field instead of 3 for `demo/b.py`");
//! ```

mod entry_points;
#[cfg(feature = "index")]
pub(crate) mod index_page;
pub(crate) mod layout;
pub(crate) mod lock;
mod metadata;
mod record;
mod record_rows;
mod record_writer;
mod requirements;
pub(crate) mod startup;
mod syntax;
mod tag;
mod wheel_file;
mod wheel_name;

pub(crate) use metadata::{field_grammar, links, meaning};
pub(crate) use requirements::{divergence, pinned};
pub(crate) use syntax::lines;
pub(crate) use tag::NEWEST_MINOR;

pub use crate::error::ParseError;
pub use entry_points::{EntryPoint, EntryPoints};
pub use lock::package::{LockedFile, LockedPackage};
pub use lock::source::PackageSource;
pub use metadata::Metadata;
pub use metadata::field::{Field, FormatVersion};
pub use metadata::field_grammar::{ImportName, ProjectUrl};
pub use metadata::headers::{Header, Headers};
pub use metadata::license::LicenseExpression;
pub use record::{Record, RecordEntry};
pub use record_writer::{RecordWriter, RowError};
pub use requirements::Requirement;
pub use requirements::marker::{Marker, MarkerError};
pub use requirements::marker_environment::{MarkerEnvironment, MarkerVariable};
pub use requirements::name::PackageName;
pub use requirements::specifier::{Operator, Specifier, Specifiers};
pub use requirements::version::{PreRelease, Version};
pub use requirements::version_parts::PreReleaseKind;
pub use syntax::file::{Defect, DefectKind};
pub use tag::{SupportedTags, Tag, TagSet};
pub use wheel_file::WheelFile;
pub use wheel_name::WheelName;

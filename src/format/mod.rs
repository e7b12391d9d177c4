//! One file for each grammar. Bytes go in; values and defects come out. There is no I/O and no policy here.

mod defect;
mod entry_points;
mod field;
pub(crate) mod field_grammar;
pub(crate) mod headers;
pub(crate) mod layout;
mod license;
pub(crate) mod lines;
pub(crate) mod lock;
mod logic;
mod marker;
pub(crate) mod meaning;
mod metadata;
mod name;
mod record;
mod requirement;
mod scanner;
mod specifier;
pub(crate) mod startup;
mod tag;
mod version;
mod wheel_file;
mod wheel_name;

pub use defect::{Defect, DefectKind};
pub use entry_points::{EntryPoint, EntryPoints};
pub use field::{Field, FormatVersion};
pub use field_grammar::{ImportName, ProjectUrl};
pub use headers::{Header, Headers};
pub use license::LicenseExpression;
pub use marker::Marker;
pub use metadata::Metadata;
pub use name::PackageName;
pub use record::{Record, RecordEntry, RecordWriter};
pub use requirement::Requirement;
pub use specifier::Specifiers;
pub use tag::{Tag, TagSet};
pub use version::Version;
pub use wheel_file::WheelFile;
pub use wheel_name::WheelName;

/// For a value that keeps its source text in `text` and means what `$key` returns: shows the one, and
/// compares by the other.
macro_rules! compared_by_meaning {
    ($type:ty, |$value:ident| $key:expr) => {
        impl $type {
            /// The text that was parsed.
            pub fn as_str(&self) -> &str {
                &self.text
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.text)
            }
        }

        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                let [ours, theirs] = [self, other].map(|$value| $key);
                ours == theirs
            }
        }

        impl Eq for $type {}

        impl std::hash::Hash for $type {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                let $value = self;
                $key.hash(state);
            }
        }
    };
}
use compared_by_meaning;

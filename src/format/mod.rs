//! One file for each grammar. Bytes go in; values and defects come out. There is no I/O and no
//! policy here.

pub(crate) mod lock;
mod metadata;
mod requirements;
mod syntax;
mod wheel;

pub(crate) use metadata::{field_grammar, meaning};
pub(crate) use syntax::lines;
pub(crate) use wheel::{layout, startup};

pub use metadata::field::{Field, FormatVersion};
pub use metadata::field_grammar::{ImportName, ProjectUrl};
pub use metadata::file::Metadata;
pub use metadata::headers::{Header, Headers};
pub use metadata::license::LicenseExpression;
pub use requirements::marker::Marker;
pub use requirements::name::PackageName;
pub use requirements::requirement::Requirement;
pub use requirements::specifier::Specifiers;
pub use requirements::version::Version;
pub use syntax::defect::{Defect, DefectKind};
pub use wheel::entry_points::{EntryPoint, EntryPoints};
pub use wheel::record::{Record, RecordEntry};
pub use wheel::record_writer::RecordWriter;
pub use wheel::tag::{Tag, TagSet};
pub use wheel::wheel_file::WheelFile;
pub use wheel::wheel_name::WheelName;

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

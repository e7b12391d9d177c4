//! Lock files: which versions and digests they allow, where their files are, and what needs what.

mod content;
mod error;
mod install_options;
mod logical_lines;
mod options;
pub(crate) mod package;
mod parse;
mod pipfile;
mod reference;
mod requirements;
pub(crate) mod source;
mod toml;
mod toml_entries;
mod toml_tables;
mod via;

pub(crate) use content::{Directive, Edge, Include, LockContent};
pub(crate) use error::LockError;
#[cfg(any(feature = "code", feature = "index"))]
pub(crate) use install_options::SearchPlaces;
pub(crate) use install_options::{InstallOptions, OptionOrigin};
pub(crate) use package::{LockFormat, Scope};
pub(crate) use parse::parse;
#[cfg(any(feature = "code", feature = "index"))]
pub(crate) use reference::sdist_release;
#[cfg(feature = "index")]
pub(crate) use reference::{digest, digests_in_fragment, file_name_at};
pub(crate) use reference::{local_path, wheel_at};

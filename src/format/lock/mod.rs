//! Lock files, reduced to what verification needs: which versions and which digests they allow.

mod content;
mod error;
mod options;
pub(crate) mod package;
mod parse;
mod pipfile;
mod reference;
mod requirements;
mod toml;

pub(crate) use content::{Include, LockContent};
pub(crate) use error::LockError;
pub(crate) use package::Scope;
pub(crate) use parse::parse;
pub(crate) use reference::local_path;

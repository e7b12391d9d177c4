//! The formats of lock files: which versions and digests they allow, where their files are, and
//! what depends on what.

#![cfg_attr(
    not(all(feature = "code", feature = "index")),
    allow(
        dead_code,
        unused_imports,
        reason = "some parts serve only `Reviewer` or `Fetcher`"
    )
)]

mod content;
mod error;
mod file_reference;
mod install_options;
pub(crate) mod package;
mod pip_syntax;
mod pipfile;
mod requirements_txt;
pub(crate) mod source;
mod toml;
mod toml_entries;
mod toml_tables;

pub(crate) use content::{Directive, Edge, Include, LockContent, PackageLine, Purposes};
pub(crate) use error::LockError;
pub(crate) use file_reference::{
    digest, digests_in_fragment, file_name_at, fragment, local_path, sdist_release, wheel_at,
};
pub(crate) use install_options::{InstallOptions, SearchLocations};
pub(crate) use package::{LockFormat, Scope};
#[cfg(feature = "code")]
pub(crate) use toml::has_too_many_tables;

use crate::format::syntax::lines::{BOM, line_at};
use crate::limits::Limits;
use encoding_rs::UTF_8;

/// Parses a lock in any format, which is detected from the content. The file's name would mislead:
/// Rye's requirements.lock is not TOML.
pub(crate) fn parse(bytes: &[u8], limits: &Limits) -> Result<LockContent, LockError> {
    // A byte order mark selects UTF-16, which PowerShell's `>` writes.
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    let is_unreadable = |c: char| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER);
    if let Some(offset) = text.find(is_unreadable) {
        let message = "it is not UTF-8, or UTF-16 with a byte order mark; save it as UTF-8";
        return Err(LockError::new(line_at(text.as_bytes(), offset), message));
    }

    let text = text.trim_start_matches(BOM);
    if text.trim_start().starts_with('{') {
        pipfile::parse(text, limits)
    } else if toml::is_toml(text) {
        toml::parse(text, limits)
    } else {
        requirements_txt::parse(text, limits)
    }
}

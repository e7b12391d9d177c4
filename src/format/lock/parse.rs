//! From the bytes of a lock file to the reader of its format.

use super::content::LockContent;
use super::error::LockError;
use super::{pipfile, requirements, toml};
use crate::format::syntax::lines::{BOM, line_at};
use crate::limits::Limits;
use encoding_rs::UTF_8;

/// The format is told from the content. A name does not tell: Rye's requirements.lock is no TOML.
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
        requirements::parse(text, limits)
    }
}

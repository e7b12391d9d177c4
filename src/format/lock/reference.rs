//! How lock files refer to a file: by its location, and by its digests.

use crate::digest::{Algorithm, Hash};
use crate::error::ParseError;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::version::Version;
use crate::format::syntax::lines::before;
use crate::format::wheel::wheel_name::WheelNameParts;
use percent_encoding::percent_decode_str;

/// A wheel that a lock points to.
pub(super) struct WheelReference {
    pub file_name: Box<str>,
    pub canonical_name: Box<str>,
    pub name: PackageName,
    pub version: Version,
}

/// The wheel that a URL, a path or a file name points to.
pub(super) fn wheel_at(location: &str) -> Option<WheelReference> {
    let path = before(location, &['#', '?']);
    let last_segment = path.rsplit(['/', '\\']).next()?;
    let file_name = percent_decode_str(last_segment).decode_utf8().ok()?;
    let parts = WheelNameParts::parse(&file_name).ok()?;
    Some(WheelReference {
        file_name: file_name.into(),
        canonical_name: parts.canonical().into(),
        name: parts.name,
        version: parts.version,
    })
}

/// A digest in a lock. One of an unknown or weak algorithm proves nothing, and is left out.
pub(super) fn digest(algorithm: &str, hex: &str) -> Result<Option<Hash>, ParseError> {
    match algorithm.parse::<Algorithm>() {
        Ok(algorithm) if !algorithm.is_weak() => Hash::from_hex(algorithm, hex).map(Some),
        _ => Ok(None),
    }
}

/// A digest written as `sha256:hex`.
pub(super) fn prefixed_digest(text: &str) -> Result<Option<Hash>, ParseError> {
    match text.split_once(':') {
        Some((algorithm, hex)) => digest(algorithm, hex),
        None => Err(ParseError::new("digest", text, "expected `sha256:…`")),
    }
}

//! Lock files, reduced to what verification needs: which versions and which digests they allow.

pub(crate) mod requirements;
pub(crate) mod toml;

use super::{PackageName, Specifiers, Version, WheelName, layout};
use crate::digest::{Algorithm, Hash};
use percent_encoding::percent_decode_str;

/// One locked project.
#[derive(Clone, Debug)]
pub(crate) struct Locked {
    pub name: PackageName,
    pub pin: Pin,
    pub files: Vec<LockedFile>,
}

#[derive(Clone, Debug)]
pub(crate) enum Pin {
    Exact(Version),
    /// A line of a requirements file, which may not be a pin at all.
    Requirement(Specifiers),
    /// A folder, a repository or a URL, whose version the lock does not tell.
    Source,
}

#[derive(Clone, Debug)]
pub(crate) struct LockedFile {
    /// Unknown in a requirements file, whose digests stand for any file of the version.
    pub name: Option<WheelName>,
    pub hashes: Vec<Hash>,
}

/// Why a lock file cannot be read.
pub(crate) struct LockFault {
    pub line: usize,
    pub message: String,
}

impl Pin {
    pub fn admits(&self, version: &Version) -> bool {
        match self {
            Self::Exact(pinned) => pinned == version,
            Self::Requirement(specifiers) => specifiers.is_pin() && specifiers.contains(version),
            Self::Source => true,
        }
    }
}

/// Whether a lock is one of the TOML formats. Its name does not tell: Rye's requirements.lock is not.
pub(crate) fn is_toml(text: &str) -> bool {
    let mut lines = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.next().is_some_and(|first| {
        let assignment = first.split_once('=').is_some_and(|(key, value)| {
            key.trim().chars().all(PackageName::allows)
                && !key.starts_with('-')
                && !value.starts_with('=')
        });
        assignment || first.starts_with('[')
    })
}

/// The wheel that a URL, a path or a file name points to.
fn wheel_at(location: &str) -> Option<WheelName> {
    let path = location.split(['#', '?']).next()?.rsplit('\\').next()?;
    percent_decode_str(layout::file_name(path))
        .decode_utf8()
        .ok()?
        .parse()
        .ok()
}

/// A digest in a lock. One of an unknown or weak algorithm proves nothing, and is left out.
fn digest(algorithm: &str, hex: &str) -> Result<Option<Hash>, String> {
    let strong = algorithm
        .parse()
        .ok()
        .filter(|algorithm: &Algorithm| !algorithm.is_weak());
    strong
        .map(|algorithm| Hash::from_hex(algorithm, hex))
        .transpose()
        .map_err(|error| error.to_string())
}

/// A digest written as `sha256:hex`.
fn prefixed_digest(text: &str) -> Result<Option<Hash>, String> {
    let parts = text.split_once(':');
    let (algorithm, hex) =
        parts.ok_or_else(|| format!("expected `sha256:…`, not {}", crate::text::quote(text)))?;
    digest(algorithm, hex)
}

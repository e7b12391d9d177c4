//! How lock files refer to a file: by its location, and by its digests.

use crate::digest::{Algorithm, Hash};
use crate::error::ParseError;
use crate::format::layout::SDIST_SUFFIXES;
use crate::format::syntax::lines::before;
use crate::format::wheel_name::WheelNameParts;
use crate::format::{PackageName, Version};
use percent_encoding::percent_decode_str;
use std::borrow::Cow;
use std::path::PathBuf;

/// The endings of the archives that pip builds. An index accepts only some of them today.
const BUILT_ARCHIVE_SUFFIXES: [&str; 11] = [
    ".zip",
    ".tar",
    ".tar.gz",
    ".tgz",
    ".tar.bz2",
    ".tbz",
    ".tar.xz",
    ".txz",
    ".tlz",
    ".tar.lz",
    ".tar.lzma",
];

/// A wheel that a lock points to.
pub(crate) struct WheelReference {
    pub file_name: Box<str>,
    pub canonical_name: Box<str>,
    pub name: PackageName,
    pub version: Version,
}

impl WheelReference {
    /// Whether this is a wheel of that release, ignoring any local version such as `+cpu`.
    pub(super) fn is_of(&self, name: &PackageName, version: Option<&Version>) -> bool {
        let is_same = |locked: &Version| locked.public() == self.version.public();
        self.name == *name && version.is_some_and(is_same)
    }
}

/// The digests that a lock gives for a file.
#[derive(Default)]
pub(super) struct Digests {
    pub strong: Vec<Hash>,
    /// The digests of weak or unknown algorithms, as `md5:hex`.
    pub weak: Vec<String>,
}

impl Digests {
    pub fn add(&mut self, algorithm: &str, hex: &str) -> Result<(), ParseError> {
        if let Some(hash) = digest(algorithm, hex)? {
            self.strong.push(hash);
        } else {
            let text = format!("{algorithm}:{hex}");
            self.weak.push(text.to_ascii_lowercase());
        }
        Ok(())
    }

    /// Adds a digest written as `sha256:hex`.
    pub fn add_prefixed(&mut self, text: &str) -> Result<(), ParseError> {
        match text.split_once(':') {
            Some((algorithm, hex)) => self.add(algorithm, hex),
            None => Err(ParseError::new("digest", text, "expected `sha256:…`")),
        }
    }
}

/// Whether installers would unpack this file and run its build script.
pub(super) fn is_sdist(location: &str) -> bool {
    let name = file_name_at(location).unwrap_or_default();
    let name = name.to_ascii_lowercase();
    BUILT_ARCHIVE_SUFFIXES.iter().any(|it| name.ends_with(it))
}

/// The last segment of a URL or a path, percent-decoded.
pub(crate) fn file_name_at(location: &str) -> Option<Cow<'_, str>> {
    let path = before(location, &['#', '?']);
    let last_segment = path.rsplit(['/', '\\']).next()?;
    percent_decode_str(last_segment).decode_utf8().ok()
}

/// The path that a `file:` URL or a plain path stands for. Any other URL gives `None`.
pub(crate) fn local_path(location: &str) -> Option<PathBuf> {
    let Some(after_scheme) = location.strip_prefix("file:") else {
        return (!location.contains("://")).then(|| location.into());
    };
    let path = match after_scheme.strip_prefix("//") {
        Some(after_slashes) => after_slashes.trim_start_matches("localhost"),
        None => after_scheme,
    };
    let path = percent_decode_str(before(path, &['#']))
        .decode_utf8()
        .ok()?;
    match path.as_bytes() {
        [b'/', _drive, b':', ..] if cfg!(windows) => Some(path[1..].into()),
        _ => Some(path.as_ref().into()),
    }
}

/// The version in the name of a project's wheel or sdist.
pub(super) fn version_at(location: &str, project: &PackageName) -> Option<Version> {
    if let Some(wheel) = wheel_at(location) {
        return Some(wheel.version);
    }
    let (name, version) = sdist_release(location)?;
    (name == *project).then_some(version)
}

/// The project and the version in the name of an sdist.
pub(crate) fn sdist_release(location: &str) -> Option<(PackageName, Version)> {
    let file_name = file_name_at(location)?;
    let mut suffixes = SDIST_SUFFIXES.iter();
    let stem = suffixes.find_map(|suffix| file_name.strip_suffix(suffix))?;
    let (name, version) = stem.rsplit_once('-')?;
    Some((name.parse().ok()?, version.parse().ok()?))
}

/// The wheel that a URL, a path or a file name points to.
pub(crate) fn wheel_at(location: &str) -> Option<WheelReference> {
    let file_name = file_name_at(location)?;
    let parts = WheelNameParts::parse(&file_name).ok()?;
    Some(WheelReference {
        file_name: file_name.into(),
        canonical_name: parts.canonical().into(),
        name: parts.name,
        version: parts.version,
    })
}

/// Parses a digest. One of an unknown or weak algorithm proves nothing, and gives `None`.
pub(crate) fn digest(algorithm: &str, hex: &str) -> Result<Option<Hash>, ParseError> {
    match algorithm.parse::<Algorithm>() {
        // Indexes write a BLAKE2b digest of 256 bits under the same name.
        Ok(Algorithm::Blake2b) if hex.len() == 2 * Algorithm::Blake2b256.digest_len() => {
            Hash::from_hex(Algorithm::Blake2b256, hex).map(Some)
        }
        Ok(algorithm) if !algorithm.is_weak() => Hash::from_hex(algorithm, hex).map(Some),
        _ => Ok(None),
    }
}

/// The keys and values after a URL's `#`.
pub(crate) fn fragment(url: &str) -> impl Iterator<Item = (&str, &str)> {
    let (_, fragment) = url.split_once('#').unwrap_or_default();
    fragment.split('&').filter_map(|pair| pair.split_once('='))
}

/// The digests in a URL's fragment, such as `#sha256=…`.
pub(crate) fn digests_in_fragment(location: &str) -> Result<Vec<Hash>, ParseError> {
    let mut hashes = Vec::new();
    for (algorithm, hex) in fragment(location) {
        hashes.extend(digest(algorithm, hex)?);
    }
    Ok(hashes)
}

//! The contents of a project's page, which the HTML and the JSON form share.

use crate::digest::Hash;
use crate::format::layout::SDIST_SUFFIXES;
use crate::format::lock::{digest, file_name_at, fragment};
use crate::text::quote;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use std::fmt;

/// The status of a project that its index holds to be malware (PEP 792).
pub(super) const QUARANTINED: &str = "quarantined";

/// What a page says besides its links.
#[derive(Default)]
pub(crate) struct Page {
    /// The URL in a `<base>` tag. Without one, links are relative to the page's own URL.
    pub base: Option<String>,
    pub is_quarantined: bool,
}

/// A link to one file of the project. Serde reads it from an item of `files` in the JSON form.
#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) struct Link {
    #[serde(rename = "filename")]
    pub file_name: String,
    /// The URL may be relative.
    pub url: String,
    /// Digests of weak or unknown algorithms are left out.
    #[serde(default, deserialize_with = "hashes")]
    pub hashes: Vec<Hash>,
    pub requires_python: Option<String>,
    /// The reason for yanking, which may be empty.
    #[serde(default, deserialize_with = "yanked")]
    pub yanked: Option<String>,
    pub upload_time: Option<String>,
    /// The URL of the file's provenance (PEP 740), which may be relative.
    pub provenance: Option<String>,
}

impl Link {
    /// Reads the file name and the digests from a URL. Only a wheel or an sdist gives a link.
    pub fn from_url(url: &str) -> Option<Self> {
        let url = url.trim();
        let file_name = file_name_at(url)?;
        let mut suffixes = SDIST_SUFFIXES.iter().chain(&[".whl"]);
        if !suffixes.any(|suffix| file_name.ends_with(suffix)) {
            return None;
        }
        let mut link = Self {
            file_name: file_name.into_owned(),
            url: url.to_owned(),
            ..Self::default()
        };
        for (algorithm, hex) in fragment(url) {
            add_digest(&mut link.hashes, algorithm, hex);
        }
        Some(link)
    }
}

/// Keeps the first valid digest of each strong algorithm.
fn add_digest(hashes: &mut Vec<Hash>, algorithm: &str, hex: &str) {
    // Skip text too short for a strong digest: a failed parse allocates, and a page can have millions.
    const SHORTEST_DIGEST: usize = 64;
    if hex.len() >= SHORTEST_DIGEST
        && let Ok(Some(hash)) = digest(algorithm, hex)
        && !hashes.iter().any(|it| it.algorithm() == hash.algorithm())
    {
        hashes.push(hash);
    }
}

/// Reads a map of digests one entry at a time, since it can have millions.
fn hashes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Hash>, D::Error> {
    struct HashesVisitor;

    impl<'de> Visitor<'de> for HashesVisitor {
        type Value = Vec<Hash>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("digests by their algorithms")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Vec<Hash>, A::Error> {
            let mut hashes = Vec::new();
            while let Some((algorithm, hex)) = map.next_entry::<String, String>()? {
                add_digest(&mut hashes, &algorithm, &hex);
            }
            Ok(hashes)
        }
    }

    deserializer.deserialize_map(HashesVisitor)
}

/// The value of `yanked` is a boolean, or the reason as a string.
fn yanked<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    struct YankedVisitor;

    impl Visitor<'_> for YankedVisitor {
        type Value = Option<String>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a flag or a reason")
        }

        fn visit_unit<E>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_bool<E>(self, is_yanked: bool) -> Result<Self::Value, E> {
            Ok(is_yanked.then(String::new))
        }

        fn visit_str<E>(self, reason: &str) -> Result<Self::Value, E> {
            Ok((!reason.is_empty()).then(|| reason.to_owned()))
        }
    }

    deserializer.deserialize_any(YankedVisitor)
}

/// Why a page cannot be read. The message is meant to follow the server's name.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PageError {
    #[error("returned a web page that lists no files, such as a sign-in page")]
    NoListing,
    #[error("returned {}, so it is not a package index with the simple API", quote(.0))]
    UnknownMediaType(String),
    #[error("uses version {} of the simple API, but only version 1 is supported", quote(.0))]
    UnknownVersion(String),
    #[error("returned JSON that is not a valid project page (line {}, column {})", .0.line(), .0.column())]
    Json(#[from] serde_json::Error),
}

pub(super) fn check_version(version: &str) -> Result<(), PageError> {
    match version.trim().split('.').next() {
        Some("1") => Ok(()),
        _ => Err(PageError::UnknownVersion(version.to_owned())),
    }
}

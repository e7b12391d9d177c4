//! The errors of fetching, and how they show URLs.
//!
//! The fetcher adds the request to an error last. Messages name a server by its origin alone, since a URL's
//! path or query can hold a token.

use crate::error::{Error, ErrorKind};
use crate::fetch::provider::ONLY_AN_SDIST;
use crate::format::WheelName;
use crate::format::lock::wheel_at;
use crate::text::{host_only, quote, shorten_path, some_of, without_credentials};
use std::fmt::Display;
use std::path::Path;
use url::Url;

/// Unlike [`Error::of_provider`], this keeps the file name that [`redacted`] leaves in a URL.
pub(super) fn fetch_error(kind: ErrorKind, message: impl Display) -> Error {
    Error::new(
        kind,
        Path::new(""),
        without_credentials(&message.to_string()),
    )
}

/// The error for a URL or a path that must not be used. `why` follows the word "is".
pub(super) fn forbidden(location: &str, why: &str) -> Error {
    let location = quote(&host_only(location));
    fetch_error(ErrorKind::Forbidden, format!("{location} is {why}"))
}

pub(super) fn no_index() -> Error {
    fetch_error(
        ErrorKind::NoIndex,
        "no package index is configured to download it from",
    )
}

pub(super) fn not_cached() -> Error {
    let message = "it is not in the cache, and offline mode disables downloads";
    fetch_error(ErrorKind::Offline, message)
}

pub(super) fn not_asked_offline() -> Error {
    fetch_error(
        ErrorKind::Offline,
        "the index is not queried in offline mode",
    )
}

pub(super) fn only_sdist() -> Error {
    fetch_error(ErrorKind::OnlySdist, ONLY_AN_SDIST)
}

/// `wheels` are those that `owner`, a lock or an index, has for other platforms and Pythons.
pub(super) fn no_fitting_wheel(owner: &str, wheels: &[&WheelName]) -> Error {
    let message = match some_of(wheels.iter().map(|name| name.tags())) {
        tags if tags.is_empty() => format!("{owner} has no other wheel for this release"),
        tags => format!("no wheel matches the platform and Python version; {owner} has {tags}"),
    };
    fetch_error(ErrorKind::NoFittingWheel, message)
}

/// The scheme, host and port of a URL.
pub(super) fn origin_of(url: &Url) -> String {
    shorten_path(&url.origin().ascii_serialization()).into_owned()
}

/// The origin of a URL, followed by the file name if that is a wheel's.
pub(super) fn redacted(url: &Url) -> String {
    match wheel_at(url.path()) {
        Some(wheel) => format!("{}/…/{}", origin_of(url), shorten_path(&wheel.file_name)),
        None => origin_of(url),
    }
}

/// Parses an http or https URL. The error is a reason that follows the word "is".
pub(super) fn parse_http_url(text: &str, base: Option<&Url>) -> Result<Url, String> {
    match Url::options().base_url(base).parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err("not an http or https URL".to_owned()),
        Err(error) => Err(format!("not a valid URL ({error})")),
    }
}

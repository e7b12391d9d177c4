//! Errors that do not know yet which request they are about. They name a server by its origin
//! alone, since a URL's path or query can hold a token.

use crate::error::{Error, ErrorKind};
use crate::format::lock::wheel_at;
use crate::text::{shorten_path, without_logins};
use std::fmt::Display;
use url::Url;

pub(super) fn fault(kind: ErrorKind, message: impl Display) -> Error {
    Error::of_provider(kind, "", message)
}

/// The scheme, the host and the port.
pub(super) fn server_of(url: &Url) -> String {
    shorten_path(&url.origin().ascii_serialization()).into_owned()
}

/// The server, and the file name if it is a wheel's.
pub(super) fn shown(url: &Url) -> String {
    match wheel_at(url.path()) {
        Some(wheel) => format!("{}/…/{}", server_of(url), shorten_path(&wheel.file_name)),
        None => server_of(url),
    }
}

/// A text from a lock or from pip, in which each URL ends after its host.
pub(super) fn without_url_paths(text: &str) -> String {
    let text = without_logins(text);
    let words = text.split(' ').map(|word| match word.split_once("://") {
        Some((scheme, rest)) => {
            let host = rest.split(['/', '\\', '?', '#']).next().unwrap_or_default();
            format!("{scheme}://{host}")
        }
        None => word.to_owned(),
    });
    Vec::from_iter(words).join(" ")
}

/// The error's text follows "is".
pub(super) fn web_url(text: &str, base: Option<&Url>) -> Result<Url, String> {
    match Url::options().base_url(base).parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err("no http or https URL".to_owned()),
        Err(error) => Err(format!("no valid URL ({error})")),
    }
}

//! Errors that do not know yet which request they are about.

use crate::error::{Error, ErrorKind};
use crate::text::shorten_path;
use std::fmt::Display;
use url::{Position, Url};

pub(super) fn fault(kind: ErrorKind, message: impl Display) -> Error {
    Error::of_provider(kind, "", message)
}

/// Without its login, and without its query, which is often a signature.
pub(super) fn shown(url: &Url) -> String {
    let rest = &url[Position::BeforeHost..Position::AfterPath];
    shorten_path(&format!("{}://{rest}", url.scheme())).into_owned()
}

/// The error's text follows "is".
pub(super) fn web_url(text: &str, base: Option<&Url>) -> Result<Url, String> {
    match Url::options().base_url(base).parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err("no http or https URL".to_owned()),
        Err(error) => Err(format!("no valid URL ({error})")),
    }
}

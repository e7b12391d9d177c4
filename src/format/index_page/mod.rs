//! A project's page in the simple repository API, as JSON or as HTML.
//!
//! A page can list a million files, so the parsers pass each link to a callback and keep none.

mod html;
mod json;
mod page;

pub(crate) use page::{Link, Page, PageError};

/// The Accept header for the forms that [`parse`] reads.
pub(crate) const ACCEPTED_TYPES: &str = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

pub(crate) fn parse(
    bytes: &[u8],
    media_type: &str,
    on_link: &mut dyn FnMut(Link),
) -> Result<Page, PageError> {
    match media_type {
        "application/vnd.pypi.simple.v1+json" => json::parse(bytes, on_link),
        "application/vnd.pypi.simple.v1+html" | "text/html" => html::parse(bytes, on_link),
        other => Err(PageError::UnknownMediaType(other.to_owned())),
    }
}

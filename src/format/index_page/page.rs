//! What a page says, in either form.

use crate::digest::Hash;
use crate::text::quote;

#[derive(Default)]
pub(crate) struct Page {
    pub links: Vec<Link>,
    /// What relative links start from, if not from the page's own URL.
    pub base: Option<String>,
}

/// A file of the project.
pub(crate) struct Link {
    pub file_name: String,
    /// It may be relative.
    pub url: String,
    /// Without those of weak or unknown algorithms.
    pub hashes: Vec<Hash>,
    pub requires_python: Option<String>,
    /// The reason, which may be empty.
    pub yanked: Option<String>,
    pub upload_time: Option<String>,
}

/// Its text follows the page's URL.
#[derive(Debug, thiserror::Error)]
pub(crate) enum PageError {
    #[error("answers with a web page that lists no file, such as a login page")]
    NoListing,
    #[error("speaks version {} of the simple API, and only 1 is known", quote(.0))]
    UnknownVersion(String),
    #[error("answers with JSON that is no project page (line {}, column {})", .0.line(), .0.column())]
    Json(#[from] serde_json::Error),
}

pub(super) fn check_version(version: &str) -> Result<(), PageError> {
    match version.trim().split('.').next() {
        Some("1") => Ok(()),
        _ => Err(PageError::UnknownVersion(version.to_owned())),
    }
}

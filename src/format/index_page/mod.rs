//! A project's page in the simple repository API, as JSON or as HTML.
//!
//! A page can list a million files. The parsers hand over one link at a time and keep none.

mod html;
mod json;
mod page;

pub(crate) use html::parse_html;
pub(crate) use json::parse_json;
pub(crate) use page::{Link, Page, PageError};

//! A project's page in the simple repository API, as JSON or as HTML.

mod html;
mod json;
mod page;

pub(crate) use html::parse_html;
pub(crate) use json::parse_json;
pub(crate) use page::{Link, Page, PageError};

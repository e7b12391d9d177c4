//! The outputs of `diff`.

pub(super) mod alerts;
mod api;
pub(super) mod file_words;
pub(super) mod html;
mod json;
mod lines;
mod listing;
pub(super) mod markdown;
mod overview;
mod patch;
mod raw;
mod sections;
mod text;

pub use html::delta_html;
pub use json::delta_json;
pub use listing::{delta_listing, stream_listing};
pub use markdown::delta_markdown;
pub use patch::{delta_patch, stream_patch};
pub use text::delta_text;

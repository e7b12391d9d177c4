//! The outputs of `diff`.

mod html;
mod json;
mod lines;
mod markdown;
mod overview;
mod patch;
mod text;

pub use html::delta_html;
pub use json::delta_json;
pub use markdown::delta_markdown;
pub use patch::{delta_listing, delta_patch};
pub use text::delta_text;

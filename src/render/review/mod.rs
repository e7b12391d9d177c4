//! The outputs of `review`.

mod html;
mod json;
mod lists;
mod markdown;
mod table;
mod text;
mod verdict;

pub use html::review_html;
pub use json::review_json;
pub use markdown::review_markdown;
pub use text::review_text;

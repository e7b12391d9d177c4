//! The view for a pull request comment.
//!
//! All text from a wheel stands in code spans and fences, where Markdown, HTML, links and mentions
//! have no effect.

mod edits;
mod hunks;
mod items;
pub(in crate::render) mod page;
pub(in crate::render) mod syntax;
mod view;

pub use view::delta_markdown;

//! One page that needs nothing but itself.

mod files;
pub(in crate::render) mod frame;
mod hunks;
mod links;
pub(in crate::render) mod markup;
pub(in crate::render) mod part;
mod summary;
mod view;

pub use view::delta_html;

//! One page that needs nothing but itself.

mod files;
mod hunks;
mod links;
mod markup;
mod summary;
mod view;

pub use view::delta_html;

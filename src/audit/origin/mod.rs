//! The wheels that distributions were installed from, and where their members went.

mod attach;
mod original;
mod placement;
mod wheelhouse;

pub(super) use attach::attach_wheels;
pub(super) use wheelhouse::Wheelhouse;

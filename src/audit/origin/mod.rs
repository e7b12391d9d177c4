//! The wheels that distributions were installed from, and where their members went.

mod attach;
mod installed_as;
mod original;
mod originals;
mod placement;
mod request;
mod wheelhouse;

pub(super) use attach::attach_wheels;
pub(super) use originals::Originals;
pub(super) use wheelhouse::Wheelhouse;

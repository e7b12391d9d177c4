//! The imports that an upgrade is sure to break.

mod breaks;
mod dependents;
mod importer;
mod losses;
mod modules;
mod new_side;
mod own_code;
mod steps;

pub(super) use new_side::NewSide;
pub(super) use own_code::OwnCode;
pub(super) use steps::search;

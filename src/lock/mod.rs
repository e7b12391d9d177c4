//! A lock with its packages and files, and the comparison of a wheel with it.

mod admission;
mod check;
mod file;
#[cfg(feature = "code")]
mod markers;
mod read;
mod sources;

pub(crate) use admission::{Admission, leaves_open};
pub(crate) use check::check_wheel;
pub use file::{Includes, Lock};
#[cfg(feature = "code")]
pub(crate) use markers::Markers;
pub(crate) use sources::Sources;

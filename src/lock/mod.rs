//! A lock with its packages and files, and the comparison of a wheel with it.

mod check;
mod file;
mod read;

pub(crate) use check::{check_wheel, entries};
pub use file::Lock;

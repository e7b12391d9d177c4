//! A module without the parts that neither its outline nor its conduct depends on. In generated code
//! those are most of it, and cutting them takes a fraction of the time of parsing them.
//!
//! It is only a short cut: whatever is unusual makes it give up, and the module is parsed whole.

mod cuts;
mod tokens;

pub(super) use cuts::{Skeleton, skeleton_of};

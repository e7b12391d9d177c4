//! Digests: algorithms, streaming hashers, and the ways in which RECORD files spell them.

mod algorithm;
mod hash;
mod hasher;
mod sha256;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use algorithm::Algorithm;
pub(crate) use hash::Sha256;
pub use hash::{Hash, Misspelling};
pub use hasher::Hasher;
pub(crate) use sha256::{Sha256Stream, sha256_lanes, sha256_side_by_side};

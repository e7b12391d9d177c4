//! Digests: algorithms, streaming hashers, and the ways in which RECORD files spell them.

mod algorithm;
mod hash;
mod hasher;
#[cfg(target_arch = "x86_64")]
mod lanes;

pub use algorithm::Algorithm;
pub use hash::{Hash, Misspelling};
pub use hasher::Hasher;

/// A bare SHA-256 digest: half the size of a [`Hash`], and kept for every member.
pub(crate) type Sha256 = [u8; 32];

pub(crate) fn sha256(bytes: &[u8]) -> Sha256 {
    <sha2::Sha256 as sha2::Digest>::digest(bytes).into()
}

/// The digests of several messages in their order, two at a time where the processor can.
pub(crate) fn sha256_side_by_side(messages: &[&[u8]]) -> Vec<Sha256> {
    #[cfg(target_arch = "x86_64")]
    if let Some(digests) = lanes::sha256_each(messages) {
        return digests;
    }
    messages.iter().map(|message| sha256(message)).collect()
}

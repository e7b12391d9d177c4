//! Computing, parsing and printing the hashes that RECORD, locks and indexes use.
//!
//! A [`Hash`](struct@Hash) is an [`Algorithm`] with a digest. Compute one from bytes or a reader,
//! or with a [`Hasher`] if the data comes in pieces. RECORD spells a hash in base64, which
//! `Display` writes, while locks and indexes use hexadecimal. Equal digests compare equal however
//! they were spelled, and [`Hash::parse`] also tells of a [`Misspelling`].
//!
//! ```
//! use truewheel::{Algorithm, Hash};
//!
//! let (hash, size) = Hash::of_reader(Algorithm::Sha256, std::io::empty())?;
//! let record_row = format!("demo/__init__.py,{hash},{size}");
//! assert_eq!(record_row, "demo/__init__.py,sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0");
//!
//! let in_a_lock = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
//! assert_eq!(Hash::from_hex(Algorithm::Sha256, in_a_lock)?, hash);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod hash;
mod sha256;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use algorithm::Algorithm;
pub(crate) use hash::Sha256;
pub use hash::{Hash, Hasher, Misspelling};
pub(crate) use sha256::{Sha256Stream, sha256_lanes, sha256_side_by_side};

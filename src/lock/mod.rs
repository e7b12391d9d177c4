//! Lock files, which say what versions and digests may be installed.
//!
//! [`Lock`] reads the locks of pip, uv, Poetry, PDM and Pipenv, and pylock.toml. Iterate over one to
//! get its [`LockedPackage`](crate::LockedPackage)s, or give it to a verifier to check wheels against
//! it. [`Includes`] says which other files a lock may make the library read.
//!
//! ```
//! use truewheel::{Lock, Verifier, Wheel};
//!
//! let verifier = Verifier::new().lock(Lock::open("tests/data/locks/uv.lock")?);
//! let wheel = Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
//! assert!(verifier.verify(&wheel)?.passed());
//! # Ok::<(), truewheel::Error>(())
//! ```

#![cfg_attr(
    not(feature = "code"),
    allow(dead_code, reason = "some parts serve only `Reviewer`")
)]

mod check;
mod lock_file;
#[cfg(feature = "code")]
mod markers;
mod read;
mod unnamed_sources;

pub(crate) use check::{AdmittingEntries, check_wheel, leaves_open};
pub use lock_file::Lock;
#[cfg(feature = "code")]
pub(crate) use markers::MarkerFilter;
pub use read::Includes;
pub(crate) use unnamed_sources::UnnamedSources;

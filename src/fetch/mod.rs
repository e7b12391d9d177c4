//! Getting wheels by name. The rest of the library knows only the [`Provider`] trait.

#![cfg_attr(
    not(all(feature = "code", feature = "index")),
    allow(dead_code, reason = "some parts serve only `Reviewer` or `Fetcher`")
)]

mod choice;
#[cfg(feature = "index")]
mod index;
mod index_file;
mod platforms;
mod provider;
mod request;
mod tag_match;

pub use crate::format::lock::source::{is_html_path, is_lfs_pointer};
pub use choice::WheelChoice;
#[cfg(feature = "index")]
pub use index::{Cache, Fetcher, Network};
pub use index_file::{IndexFile, Publisher};
pub use provider::{FetchSource, Fetched, Provider};
pub use request::WheelRequest;

pub(crate) use provider::SharedProvider;
#[cfg(feature = "code")]
pub(crate) use {
    provider::{ONLY_AN_SDIST, ReleaseFiles, fetch_pairs},
    tag_match::{counterpart, may_replace},
};

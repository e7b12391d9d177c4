//! Getting wheels by name. The rest of the library knows only the trait.

mod choice;
mod cpython;
mod fetched;
#[cfg(feature = "index")]
mod index;
mod likeness;
mod pairs;
mod platforms;
mod provider;
mod request;

pub use choice::WheelChoice;
pub use fetched::{FetchSource, Fetched};
#[cfg(feature = "index")]
pub use index::{Cache, Fetcher, Network};
pub use provider::Provider;
pub use request::WheelRequest;

pub(crate) use provider::SharedProvider;
#[cfg(feature = "code")]
pub(crate) use {
    fetched::{ONLY_AN_SDIST, ReleaseFiles},
    likeness::{is_pure, may_replace},
    pairs::fetch_pairs,
};

//! The trait for whatever gives wheels.

use super::fetched::Fetched;
use super::pairs::fetch_pairs;
use super::request::WheelRequest;
use crate::error::{Error, ErrorKind, Result};
use crate::sides::Sides;
use std::fmt;
use std::sync::Arc;

/// Gives wheels by name. The library uses the network only through one that its caller made.
///
/// `Fetcher`, behind the feature `index`, asks an index or pip. This one has a single wheel:
///
/// ```
/// use truewheel::{Error, ErrorKind, Fetched, Provider, Result, WheelName, WheelRequest};
///
/// struct Shelf(Vec<WheelName>);
///
/// impl Provider for Shelf {
///     fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
///         let find = |request: &WheelRequest| match request.choose(&self.0) {
///             Some(name) => Ok(Fetched::new(name.clone(), format!("fixtures/good/{name}"))),
///             None => Err(Error::of_provider(ErrorKind::NotFound, request, "not on the shelf")),
///         };
///         requests.iter().map(find).collect()
///     }
/// }
///
/// let shelf = Shelf(vec!["demo-1.0-py3-none-any.whl".parse()?]);
/// let wheel = shelf.fetch_one(&"Demo==1.0.0".parse()?)?.target().open()?;
/// assert!(truewheel::Verifier::new().verify(&wheel)?.passed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Provider: Send + Sync {
    /// One result for each request, in their order. They come together so that they can be served
    /// at once. The files must stay in place while the provider lives.
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>>;

    /// The result for a single request.
    fn fetch_one(&self, request: &WheelRequest) -> Result<Fetched> {
        let result = self.fetch(std::slice::from_ref(request)).pop();
        result.unwrap_or_else(|| Err(unanswered(request)))
    }

    /// An old and a new wheel to compare, for the same system and Python as far as there are such.
    fn fetch_pair(&self, old: &WheelRequest, new: &WheelRequest) -> Result<Sides<Fetched>> {
        let requests = Sides {
            old: Some(old.clone()),
            new: Some(new.clone()),
        };
        let fetch = |requests: &[WheelRequest]| self.fetch(requests);
        match fetch_pairs(&[requests], &fetch, &fetch).pop() {
            Some(Sides {
                old: Some(old),
                new: Some(new),
            }) => Sides { old, new }.transpose(),
            _ => Err(unanswered(new)),
        }
    }
}

impl<P: Provider + ?Sized> Provider for Arc<P> {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        P::fetch(self, requests)
    }
}

fn unanswered(request: &WheelRequest) -> Error {
    let cause = "the provider gave no result for it";
    Error::of_provider(ErrorKind::Unavailable, request, cause)
}

/// A caller's provider, as settings keep it.
#[derive(Clone)]
pub(crate) struct SharedProvider(Arc<dyn Provider>);

impl SharedProvider {
    pub fn new(provider: impl Provider + 'static) -> Self {
        Self(Arc::new(provider))
    }

    /// There is a result for each request and of its release, whatever the provider does.
    pub fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        if requests.is_empty() {
            return Vec::new();
        }
        let mut results = self.0.fetch(requests).into_iter();
        let next_for = |request: &WheelRequest| {
            let fetched = results.next().ok_or_else(|| unanswered(request))??;
            if !request.admits(fetched.file_name()) {
                let cause = format!("{} is of another release", fetched.file_name());
                return Err(Error::of_provider(ErrorKind::Unavailable, request, cause));
            }
            Ok(fetched)
        };
        requests.iter().map(next_for).collect()
    }
}

impl fmt::Debug for SharedProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Provider")
    }
}

//! The trait for anything that provides wheels, and what it returns.

use super::index_file::IndexFile;
use super::request::WheelRequest;
use super::tag_match::is_pure;
use crate::error::{Error, ErrorKind, Result};
use crate::format::{Tag, TagSet, WheelName};
use crate::sides::Sides;
use crate::source::{Excerpt, Target};
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

/// The message for a release that has no wheel for any platform.
pub(crate) const ONLY_AN_SDIST: &str = "it has only an sdist, and no wheel";

/// Provides wheels by name. The library uses the network only through a provider from its caller.
///
/// `Fetcher`, behind the feature `index`, asks an index or pip. This provider has a fixed list:
///
/// ```
/// use truewheel::{Error, ErrorKind, Fetched, Provider, Result, WheelName, WheelRequest};
///
/// struct Vendored(Vec<WheelName>);
///
/// impl Provider for Vendored {
///     fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
///         let find = |request: &WheelRequest| match request.choose(&self.0) {
///             Some(name) => Ok(Fetched::new(name.clone(), format!("fixtures/good/{name}"))),
///             None => Err(Error::of_provider(ErrorKind::NotFound, request, "not vendored")),
///         };
///         requests.iter().map(find).collect()
///     }
/// }
///
/// let vendored = Vendored(vec!["demo-1.0-py3-none-any.whl".parse()?]);
/// let wheel = vendored.fetch_one(&"Demo==1.0.0".parse()?)?.target().open()?;
/// assert!(truewheel::Verifier::new().verify(&wheel)?.passed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Provider: Send + Sync {
    /// Returns one result for each request, in order. The requests come together so that they can
    /// be served in parallel. The files must stay in place while the provider lives.
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>>;

    /// Lists the files that the index has for each requested release, as far as the request's lock
    /// admits them. A review learns from this who published a release, and which wheels a lock without
    /// file names stands for.
    ///
    /// The default says that there is no index to ask.
    fn list(&self, requests: &[WheelRequest]) -> Vec<Result<Vec<IndexFile>>> {
        let no_index = |it| {
            Err(Error::of_provider(
                ErrorKind::NoIndex,
                it,
                "the provider has no index to ask",
            ))
        };
        requests.iter().map(no_index).collect()
    }

    /// Fetches a single wheel.
    fn fetch_one(&self, request: &WheelRequest) -> Result<Fetched> {
        let result = self.fetch(std::slice::from_ref(request)).pop();
        result.unwrap_or_else(|| Err(missing_result(request)))
    }

    /// Fetches an old and a new wheel to compare, for the same system and Python if possible.
    fn fetch_pair(&self, old: &WheelRequest, new: &WheelRequest) -> Result<Sides<Fetched>> {
        let requests = Sides { old, new }.map(|request| Some(request.clone()));
        let fetch = |requests: &[WheelRequest]| self.fetch(requests);
        let results = fetch_pairs(&[requests], &fetch, &fetch).pop();
        let or_missing = |result: Option<_>| result.unwrap_or_else(|| Err(missing_result(new)));
        results.unwrap_or_default().map(or_missing).transpose()
    }
}

impl<P: Provider + ?Sized> Provider for Arc<P> {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        P::fetch(self, requests)
    }

    fn list(&self, requests: &[WheelRequest]) -> Vec<Result<Vec<IndexFile>>> {
        P::list(self, requests)
    }
}

fn missing_result(request: &WheelRequest) -> Error {
    let cause = "the provider gave no result for it";
    Error::of_provider(ErrorKind::Unavailable, request, cause)
}

/// A cloneable handle to the caller's `Provider`, which also validates its results.
#[derive(Clone)]
pub(crate) struct SharedProvider(Arc<dyn Provider>);

impl SharedProvider {
    pub fn new(provider: impl Provider + 'static) -> Self {
        Self(Arc::new(provider))
    }

    /// Returns one result for each request. A missing result, or another release, becomes an error.
    pub fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        if requests.is_empty() {
            return Vec::new();
        }
        let mut results = self.0.fetch(requests).into_iter();
        let next_for = |request: &WheelRequest| {
            let fetched = results.next().ok_or_else(|| missing_result(request))??;
            if !request.admits(fetched.file_name()) {
                let cause = match request.file_name() {
                    Some(wanted) => {
                        format!("the provider gave {} for {wanted}", fetched.file_name())
                    }
                    None => format!("{} belongs to a different release", fetched.file_name()),
                };
                return Err(Error::of_provider(ErrorKind::Unavailable, request, cause));
            }
            Ok(fetched)
        };
        requests.iter().map(next_for).collect()
    }

    /// Returns one result for each request.
    pub fn list(&self, requests: &[WheelRequest]) -> Vec<Result<Vec<IndexFile>>> {
        if requests.is_empty() {
            return Vec::new();
        }
        let mut results = self.0.list(requests).into_iter();
        let next_for = |request| {
            results
                .next()
                .unwrap_or_else(|| Err(missing_result(request)))
        };
        requests.iter().map(next_for).collect()
    }
}

impl fmt::Debug for SharedProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Provider")
    }
}

/// A function with the contract of [`Provider::fetch`].
type FetchFn<'a> = &'a dyn Fn(&[WheelRequest]) -> Vec<Result<Fetched>>;

/// Fetches both sides of many upgrades, so that the two wheels of each are for the same system and
/// Python. A side without a request gets no result.
///
/// The new wheels come first, and then the old wheels that are closest to them. Where the two are
/// still not comparable, the new wheel that is closest to the old one is tried.
pub(crate) fn fetch_pairs(
    requests: &[Sides<Option<WheelRequest>>],
    fetch_old: FetchFn<'_>,
    fetch_new: FetchFn<'_>,
) -> Vec<Sides<Option<Result<Fetched>>>> {
    let new = fetch_present(requests.iter().map(|sides| sides.new.clone()), fetch_new);
    let like_new = requests.iter().zip(&new).map(|(sides, new)| {
        let request = sides.old.clone()?;
        match tags_of(new) {
            Some(tags) => Some(request.like(tags.clone())),
            None => Some(request),
        }
    });
    let old = fetch_present(like_new, fetch_old);
    let both = old.into_iter().zip(new);
    let mut results = Vec::from_iter(both.map(|(old, new)| Sides { old, new }));

    let like_old = requests.iter().zip(&results).map(|(sides, fetched)| {
        let old_tags = tags_of(&fetched.old)?;
        if are_comparable(old_tags, tags_of(&fetched.new)?) {
            return None;
        }
        Some(sides.new.clone()?.like(old_tags.clone()))
    });
    let second_tries = fetch_present(like_old, fetch_new);
    for (fetched, second_try) in results.iter_mut().zip(second_tries) {
        if let Some(Ok(_)) = second_try {
            fetched.new = second_try;
        }
    }
    results
}

/// Fetches all the `Some` requests in one call. Each `None` gives `None` at the same index.
fn fetch_present(
    requests: impl Iterator<Item = Option<WheelRequest>>,
    fetch: FetchFn<'_>,
) -> Vec<Option<Result<Fetched>>> {
    let requests = Vec::from_iter(requests);
    let mut results = fetch(&Vec::from_iter(requests.iter().flatten().cloned())).into_iter();
    let result_of = |request: Option<WheelRequest>| request.and_then(|_| results.next());
    requests.into_iter().map(result_of).collect()
}

fn tags_of(result: &Option<Result<Fetched>>) -> Option<&TagSet> {
    Some(result.as_ref()?.as_ref().ok()?.file_name().tags())
}

/// Whether a diff is useful: both wheels are pure or neither is, and they share an ABI tag.
fn are_comparable(old: &TagSet, new: &TagSet) -> bool {
    let has_abi_of_new = |tag: &Tag| new.iter().any(|other| other.abi() == tag.abi());
    is_pure(old) == is_pure(new) && old.iter().any(has_abi_of_new)
}

/// A wheel that a [`Provider`] has put in a file, and what its index says about it.
#[derive(Clone, Debug)]
pub struct Fetched {
    file_name: WheelName,
    path: PathBuf,
    pub(super) excerpt: Option<Excerpt>,
    source: FetchSource,
    pub(super) yanked: Option<String>,
    pub(super) upload_time: Option<String>,
    status_error: Option<Error>,
    /// The files of the release, if a listing of them was seen.
    pub(crate) release: Option<ReleaseFiles>,
    /// The name of the file that uv would install, if that differs from pip's choice.
    pub(crate) taken_by_uv: Option<String>,
}

/// All the files of a release that an installer can choose from.
#[derive(Clone, Debug)]
pub(crate) struct ReleaseFiles {
    pub wheels: Vec<WheelName>,
    pub has_sdist: bool,
}

impl Fetched {
    /// Describes the wheel at `path`. The file itself may have any name.
    pub fn new(file_name: WheelName, path: impl Into<PathBuf>) -> Self {
        Self {
            file_name,
            path: path.into(),
            excerpt: None,
            source: FetchSource::Path,
            yanked: None,
            upload_time: None,
            status_error: None,
            release: None,
            taken_by_uv: None,
        }
    }

    /// Sets where the wheel came from. The default is [`FetchSource::Path`].
    #[must_use]
    pub fn with_source(mut self, source: FetchSource) -> Self {
        self.source = source;
        self
    }

    /// Marks the wheel as yanked. The reason may be empty.
    #[must_use]
    pub fn with_yanked(mut self, reason: impl Into<String>) -> Self {
        self.yanked = Some(reason.into());
        self
    }

    /// Sets the upload time, in the format of RFC 3339.
    #[must_use]
    pub fn with_upload_time(mut self, time: impl Into<String>) -> Self {
        self.upload_time = Some(time.into());
        self
    }

    /// Records why the provider could not find out whether the wheel is yanked.
    #[must_use]
    pub fn with_status_error(mut self, error: Error) -> Self {
        self.status_error = Some(error);
        self
    }

    /// The wheel's file name.
    pub fn file_name(&self) -> &WheelName {
        &self.file_name
    }

    /// The stored file, as a target that has the wheel's file name.
    pub fn target(&self) -> Target {
        let mut target = Target::stored(&self.file_name, &self.path);
        target.excerpt = self.excerpt.clone();
        target
    }

    /// Whether the file has only the wheel's directory and the members that can run as text. Only a
    /// review asks for that.
    pub fn is_excerpt(&self) -> bool {
        self.excerpt.is_some()
    }

    /// Where the wheel came from.
    pub fn source(&self) -> &FetchSource {
        &self.source
    }

    /// The reason for yanking, if the wheel is yanked.
    pub fn yanked(&self) -> Option<&str> {
        self.yanked.as_deref()
    }

    /// The upload time, as the lock or the index writes it.
    pub fn upload_time(&self) -> Option<&str> {
        self.upload_time.as_deref()
    }

    /// Why the yank status is unknown, if the request [asked for it](WheelRequest::wants_status).
    pub fn status_error(&self) -> Option<&Error> {
        self.status_error.as_ref()
    }
}

/// Where a fetched wheel came from. A server is given by its scheme, host and port alone, since
/// the rest of a URL can hold credentials or a token.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FetchSource {
    /// The wheel was in the cache.
    Cache,
    /// The wheel is a local file.
    Path,
    /// The wheel was downloaded by its URL from this server.
    Url(String),
    /// The wheel was downloaded by a link on the index at this server.
    Index(String),
    /// pip downloaded the wheel.
    Pip,
}

impl fmt::Display for FetchSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cache => f.write_str("from the cache"),
            Self::Path => f.write_str("from local files"),
            Self::Url(origin) => write!(f, "by URL from {origin}"),
            Self::Index(origin) => write!(f, "from the index at {origin}"),
            Self::Pip => f.write_str("through pip"),
        }
    }
}

//! The provider that downloads from an index, a URL or pip, and keeps what it gets in a cache.
//!
//! [`Fetcher`] holds the settings and runs many requests at once. `lookup` serves one request.

mod cache;
mod download;
mod errors;
mod excerpt;
mod http;
mod known_file;
mod link_filter;
mod listing;
mod locations;
mod lookup;
mod pip;
mod provenance;
mod search;
mod status;

pub use cache::Cache;
pub use http::Network;

use super::index_file::IndexFile;
use super::provider::{FetchSource, Fetched, Provider};
use super::request::WheelRequest;
use crate::engine::{Engine, Threads, within_open_file_limit};
use crate::error::{ErrorKind, ParseError, Result};
use crate::verify::Verifier;
use http::{Client, ConnectionPools, Outages, parse_index_url};
use locations::{Locations, UserLocations};
use lookup::{Lookup, SharedListings};
use pip::{Pip, PipCommand};
use search::Search;
use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

/// Downloads mostly wait, so their number does not depend on the number of cores.
const MAX_PARALLEL_REQUESTS: usize = 48;
/// A request opens a socket, a file and a DNS lookup, and may leave an idle connection.
const FILES_PER_REQUEST: usize = 4;

type Configure = dyn Fn(Fetcher) -> Result<Fetcher> + Send + Sync;

/// The [`Provider`] that downloads. A file comes from the cache, else from its URL, else from the
/// locations that its lock names, else from the configured index, else through [pip](Self::pip).
///
/// A fetcher has no built-in index and reads no environment variable. A file is kept and returned
/// only if it has the digests that its lock, its index and its URL give.
///
/// ```
/// use truewheel::{Cache, ErrorKind, Fetcher, Provider};
///
/// let folder = tempfile::tempdir()?;
/// let fetcher = Fetcher::new(Cache::new(folder.path())).index("http://localhost:3141/simple")?;
/// let error = fetcher.offline(true).fetch_one(&"demo==1.0".parse()?).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Offline);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Fetcher {
    cache: Cache,
    /// The file lock that keeps the cache from being cleaned, from the first request on.
    cache_lock: Arc<OnceLock<Option<File>>>,
    locations: UserLocations,
    is_offline: bool,
    network: Network,
    outages: Arc<Outages>,
    pip: Option<PipCommand>,
    deferred: Option<DeferredSettings>,
    engine: Engine,
    threads: Arc<Threads>,
}

/// Settings that are read only once a request needs them.
#[derive(Clone)]
struct DeferredSettings {
    configure: Arc<Configure>,
    configured: Arc<OnceLock<Result<Fetcher>>>,
}

impl DeferredSettings {
    fn read(&self, fetcher: &Fetcher) -> &Result<Fetcher> {
        self.configured.get_or_init(|| {
            let mut plain = fetcher.clone();
            plain.deferred = None;
            plain.locations.is_incomplete = false;
            (self.configure)(plain)
        })
    }
}

impl Fetcher {
    /// Creates a fetcher that has no index, no pip and no root certificates yet.
    pub fn new(cache: Cache) -> Self {
        let thread_count = within_open_file_limit(MAX_PARALLEL_REQUESTS, FILES_PER_REQUEST);
        Self {
            cache,
            cache_lock: Arc::default(),
            locations: UserLocations::default(),
            is_offline: false,
            network: Network::new(),
            outages: Arc::default(),
            pip: None,
            deferred: None,
            engine: Engine::default(),
            threads: Threads::new(thread_count),
        }
    }

    /// Sets the index to ask where a lock names none, such as `https://user:password@host/simple`.
    /// The URL's credentials are sent only to that scheme, host and port.
    ///
    /// This index is also the fallback for a lock's own server, if the lock has the file's digest.
    pub fn index(mut self, url: &str) -> Result<Self, ParseError> {
        self.locations.index = Some(parse_index_url(url)?);
        Ok(self)
    }

    /// Sets the index to ask if no [other](Self::index) is set. It is never used as a fallback for a lock's
    /// own server, so the names of private packages do not leak to it.
    pub fn default_index(mut self, url: &str) -> Result<Self, ParseError> {
        self.locations.default_index = Some(parse_index_url(url)?);
        Ok(self)
    }

    /// Adds an index, like pip's `--extra-index-url`. By default the best file is chosen across all indexes.
    pub fn extra_index(mut self, url: &str) -> Result<Self, ParseError> {
        self.locations.extra_indexes.push(parse_index_url(url)?);
        Ok(self)
    }

    /// Adds a directory, or the path or URL of a page of links, like pip's `--find-links`.
    pub fn find_links(mut self, location: impl Into<String>) -> Self {
        self.locations.find_links.push(location.into());
        self
    }

    /// Takes a release from the first index that has it, as uv does, and not the best file of all.
    /// The [extra index](Self::extra_index) that was added last is asked first.
    pub fn first_index_wins(mut self, first_wins: bool) -> Self {
        self.locations.first_index_wins = first_wins;
        self
    }

    /// Lets [pip](Self::pip) download even though an index is set, for settings that only pip can
    /// use, such as a keyring. The locations that a lock names are still asked directly.
    pub fn always_use_pip(mut self, always: bool) -> Self {
        self.locations.always_uses_pip = always;
        self
    }

    /// Adds settings that are slow to read, such as pip's configuration. `configure` gets this
    /// fetcher, and returns the one to continue with.
    ///
    /// `configure` is called at most once, when a request needs the user's indexes, or fails in a
    /// way that more settings could fix. Call this method last.
    pub fn configure_when_needed(
        mut self,
        configure: impl Fn(Self) -> Result<Self> + Send + Sync + 'static,
    ) -> Self {
        self.locations.is_incomplete = true;
        self.deferred = Some(DeferredSettings {
            configure: Arc::new(configure),
            configured: Arc::default(),
        });
        self
    }

    /// Uses only the cache, and the paths in a lock.
    pub fn offline(mut self, offline: bool) -> Self {
        self.is_offline = offline;
        self
    }

    /// Sets root certificates, proxies, credentials, timeouts and retries.
    pub fn network(mut self, network: Network) -> Self {
        if !network.connects_like(&self.network) {
            self.outages = Arc::default();
        }
        self.network = network;
        self
    }

    /// Lets pip download the packages for which no index is known. `command` returns the part
    /// before `download`, such as `python -m pip`. The command is run in an empty directory.
    pub fn pip(mut self, command: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        self.pip = Some(Arc::new(command));
        self
    }

    /// Takes limits, progress, cancellation and the deadline from a verifier. A cancelled fetch
    /// may still wait for a connection attempt to end.
    pub fn verifier(mut self, verifier: &Verifier) -> Self {
        self.engine = verifier.engine.clone();
        self
    }

    /// Fetches with the settings that are known now, without reading the deferred ones.
    fn fetch_now(&self, requests: &[&WheelRequest]) -> Vec<Result<Fetched>> {
        self.with_lookups(requests, |lookups| self.run_lookups(lookups))
    }

    /// Calls `run` with one lookup for each request, and adds the requests to its errors.
    fn with_lookups<T>(
        &self,
        requests: &[&WheelRequest],
        run: impl FnOnce(&[Lookup<'_>]) -> Vec<Result<T>>,
    ) -> Vec<Result<T>> {
        self.cache_lock.get_or_init(|| self.cache.lock_shared());
        let client = Client {
            network: &self.network,
            user_indexes: self.locations.indexes(),
            pools: ConnectionPools::new(&self.network, self.threads.count()),
            outages: &self.outages,
            engine: &self.engine,
        };
        let large_page = Mutex::new(());
        let listings = SharedListings::default();
        let lookups = Vec::from_iter(requests.iter().map(|request| Lookup {
            request,
            locations: Locations::of(request, &self.locations),
            user: &self.locations,
            cache: &self.cache,
            listings: &listings,
            search: Search {
                request,
                client: (!self.is_offline).then_some(&client),
                limits: &self.engine.limits,
                large_page: &large_page,
            },
        }));
        let results = client.interruptibly(|| run(&lookups));
        let with_requests = results.into_iter().zip(requests);
        with_requests
            .map(|(result, request)| result.map_err(|error| error.concerning(request)))
            .collect()
    }

    fn run_lookups(&self, lookups: &[Lookup<'_>]) -> Vec<Result<Fetched>> {
        let results = self.threads.map(lookups, |lookup| {
            self.engine.interruption.check(Path::new(""))?;
            lookup.run()
        });
        let mut for_pip = Vec::new();
        for (lookup, result) in lookups.iter().zip(&results) {
            if let Ok(None) = result {
                for_pip.push(lookup);
            }
        }
        let mut from_pip = self.run_pip(&for_pip).into_iter();
        let fill_in = |result: Result<Option<_>>| result.transpose().or_else(|| from_pip.next());
        results.into_iter().filter_map(fill_in).collect()
    }

    /// Reads all pages side by side, and then all provenance.
    fn run_listings(&self, lookups: &[Lookup<'_>]) -> Vec<Result<Vec<IndexFile>>> {
        let pending = self.threads.map(lookups, Lookup::start_listing);
        let mut links = Vec::new();
        for (lookup, pending) in lookups.iter().zip(&pending) {
            links.extend(
                pending
                    .iter()
                    .flat_map(|it| &it.unread)
                    .map(|link| (lookup, link)),
            );
        }
        let mut publishers = self
            .threads
            .map(&links, |(lookup, link)| lookup.read_provenance(link))
            .into_iter();
        let finished = lookups.iter().zip(pending).map(|(lookup, pending)| {
            let pending = pending?;
            let own = publishers.by_ref().take(pending.unread.len()).collect();
            lookup.finish_listing(pending, own)
        });
        finished.collect()
    }

    fn run_pip(&self, lookups: &[&Lookup<'_>]) -> Vec<Result<Fetched>> {
        // pip is not run until the deferred settings are read, since they may name an index to ask directly.
        let (Some(command), None) = (&self.pip, &self.deferred) else {
            let message = "no index is configured for it, and pip is not available to download it";
            return vec![Err(errors::fetch_error(ErrorKind::NoIndex, message)); lookups.len()];
        };
        let pip = Pip {
            command,
            cache: &self.cache,
            engine: &self.engine,
        };
        let requests = Vec::from_iter(lookups.iter().map(|lookup| lookup.request));
        let downloads = Vec::from_iter(lookups.iter().zip(pip.download(&requests)));
        self.threads.map(&downloads, |(lookup, download)| {
            Ok(lookup.complete_status_from_pip(download.clone()?))
        })
    }

    /// Repeats the requests that `earlier` has failed at, if this fetcher's settings may help.
    fn retry(&self, earlier: &Self, requests: &[&WheelRequest], results: &mut [Result<Fetched>]) {
        let has_other_network = self.network != earlier.network;
        let has_other_mirror = self.locations.index != earlier.locations.index;
        let is_worth_retrying = |position: &usize| match FixableFailure::of(&results[*position]) {
            Some(FixableFailure::NoIndex | FixableFailure::Refused) => true,
            // Retrying a failing server with the same settings would only repeat the wait.
            Some(FixableFailure::Unavailable) => has_other_network || has_other_mirror,
            Some(FixableFailure::Absent) => has_other_network,
            None => false,
        };
        let positions = Vec::from_iter((0..results.len()).filter(is_worth_retrying));
        let retried = self.fetch_now(&Vec::from_iter(positions.iter().map(|at| requests[*at])));
        for (position, second) in positions.into_iter().zip(retried) {
            results[position] = match (&results[position], second) {
                // A file that the first try has downloaded must not be reported as cached.
                (Ok(first), Ok(second)) if *second.source() == FetchSource::Cache => {
                    Ok(second.with_source(first.source().clone()))
                }
                (_, second) => second,
            };
        }
    }
}

impl Provider for Fetcher {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let requests = Vec::from_iter(requests);
        let Some(deferred) = &self.deferred else {
            return self.fetch_now(&requests);
        };
        if let Some(Ok(configured)) = deferred.configured.get() {
            return configured.fetch_now(&requests);
        }
        let mut results = self.fetch_now(&requests);
        if results.iter().all(|it| FixableFailure::of(it).is_none()) {
            return results;
        }

        match deferred.read(self) {
            Ok(configured) => configured.retry(self, &requests, &mut results),
            // The error in the settings is the real reason why no index is known.
            Err(cause) => {
                for (request, result) in requests.into_iter().zip(&mut results) {
                    if let Some(FixableFailure::NoIndex) = FixableFailure::of(result) {
                        let cause = cause.clone().concerning(request);
                        *result = match result {
                            Ok(fetched) => Ok(fetched.clone().with_status_error(cause)),
                            Err(_) => Err(cause),
                        };
                    }
                }
            }
        }
        results
    }

    fn list(&self, requests: &[WheelRequest]) -> Vec<Result<Vec<IndexFile>>> {
        let requests = Vec::from_iter(requests);
        let list_with =
            |fetcher: &Self| fetcher.with_lookups(&requests, |it| fetcher.run_listings(it));
        let Some(deferred) = &self.deferred else {
            return list_with(self);
        };
        if let Some(Ok(configured)) = deferred.configured.get() {
            return list_with(configured);
        }
        let results = list_with(self);
        let mut errors = results.iter().filter_map(|it| it.as_ref().err());
        if errors.any(|it| FixableFailure::of_kind(it.kind()).is_some())
            && let Ok(configured) = deferred.read(self)
        {
            return list_with(configured);
        }
        results
    }
}

impl fmt::Debug for Fetcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let index = self.locations.main_index().map(errors::origin_of);
        f.debug_struct("Fetcher")
            .field("cache", &self.cache)
            .field("index", &index)
            .field("is_offline", &self.is_offline)
            .finish_non_exhaustive()
    }
}

/// A failure to get a file or its status that the deferred settings could fix.
enum FixableFailure {
    /// No index is known. This matters offline too, since the index is part of the cache key.
    NoIndex,
    /// A server wants credentials, or its host is not allowed.
    Refused,
    Unavailable,
    /// Some private indexes hide their projects from a request without credentials.
    Absent,
}

impl FixableFailure {
    fn of(result: &Result<Fetched>) -> Option<Self> {
        let kind = match result {
            Ok(fetched) if fetched.yanked() == Some(status::UNLISTED) => ErrorKind::NotFound,
            Ok(fetched) => fetched.status_error()?.kind(),
            Err(error) => error.kind(),
        };
        Self::of_kind(kind).filter(|_| kind != ErrorKind::Offline || result.is_err())
    }

    fn of_kind(kind: ErrorKind) -> Option<Self> {
        match kind {
            ErrorKind::NoIndex | ErrorKind::Offline => Some(Self::NoIndex),
            ErrorKind::Forbidden | ErrorKind::Unauthorized => Some(Self::Refused),
            ErrorKind::Unavailable => Some(Self::Unavailable),
            ErrorKind::NotFound | ErrorKind::Withdrawn => Some(Self::Absent),
            _ => None,
        }
    }
}

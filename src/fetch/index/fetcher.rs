//! The public face of fetching: its settings, and the work on many requests at once.

use super::cache::Cache;
use super::fault::server_of;
use super::http::{Client, Network, Outages, parse_index_url};
use super::obstacle::Obstacle;
use super::pip::{self, PipCommand};
use super::places::UserPlaces;
use super::route::{Route, Routed};
use super::search::Search;
use crate::error::{ParseError, Result};
use crate::fetch::fetched::{FetchSource, Fetched};
use crate::fetch::provider::Provider;
use crate::fetch::request::WheelRequest;
use crate::source::Engine;
use crate::threads::Threads;
use crate::threads::within_open_file_limit;
use crate::verify::Verifier;
use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

/// Downloads mostly wait, so their number does not go by the cores.
const MOST_AT_A_TIME: usize = 48;
/// A request has a socket, a file and a lookup of its host, and may leave a connection open.
const FILES_FOR_A_REQUEST: usize = 4;

type Configure = dyn Fn(Fetcher) -> Result<Fetcher> + Send + Sync;

/// The [`Provider`] that downloads. A file comes from the cache, else from its URL, else from the
/// places that its lock names, else from the index that is set, else through [pip](Self::pip).
///
/// It has no index of its own and reads no environment variable. Only a file with the digests that
/// its lock, its index and its URL give is kept or given out.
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
    /// The lock that keeps the cache from being cleaned, from the first request on.
    cache_lock: Arc<OnceLock<Option<File>>>,
    places: UserPlaces,
    is_offline: bool,
    network: Network,
    outages: Arc<Outages>,
    pip: Option<PipCommand>,
    deferred: Option<Deferred>,
    engine: Engine,
    threads: Arc<Threads>,
}

/// Settings that are read only once a request needs them.
#[derive(Clone)]
struct Deferred {
    configure: Arc<Configure>,
    configured: Arc<OnceLock<Result<Fetcher>>>,
}

impl Fetcher {
    /// Without an index, pip or any root certificate.
    pub fn new(cache: Cache) -> Self {
        Self {
            cache,
            cache_lock: Arc::default(),
            places: UserPlaces::default(),
            is_offline: false,
            network: Network::new(),
            outages: Arc::default(),
            pip: None,
            deferred: None,
            engine: Engine::default(),
            threads: Threads::new(within_open_file_limit(MOST_AT_A_TIME, FILES_FOR_A_REQUEST)),
        }
    }

    /// Sets the index to ask where a lock names none, such as `https://user:password@host/simple`.
    /// Its login goes only to that scheme, host and port.
    ///
    /// It also stands in for a lock's own server that fails, if the lock has the file's digest.
    pub fn index(mut self, url: &str) -> Result<Self, ParseError> {
        self.places.index = Some(parse_index_url(url)?);
        Ok(self)
    }

    /// Sets the index to ask if no [other](Self::index) is set. It stands in for no server, so the
    /// names of a private index do not reach it.
    pub fn default_index(mut self, url: &str) -> Result<Self, ParseError> {
        self.places.default_index = Some(parse_index_url(url)?);
        Ok(self)
    }

    /// Adds an index whose files compete with those of the main one, like pip's `--extra-index-url`.
    pub fn extra_index(mut self, url: &str) -> Result<Self, ParseError> {
        self.places.extra_indexes.push(parse_index_url(url)?);
        Ok(self)
    }

    /// Adds a folder, or the path or URL of a page of links, like pip's `--find-links`.
    pub fn find_links(mut self, location: impl Into<String>) -> Self {
        self.places.find_links.push(location.into());
        self
    }

    /// Takes a release from the first index that has it, as uv does, and not the best file of all.
    /// The [extra index](Self::extra_index) that was added last is asked first.
    pub fn first_index_wins(mut self, first_wins: bool) -> Self {
        self.places.takes_first_index = first_wins;
        self
    }

    /// Lets [pip](Self::pip) download even though an index is set, for settings that only pip can
    /// use, such as a keyring. The places that a lock names are still asked directly.
    pub fn always_use_pip(mut self, always: bool) -> Self {
        self.places.always_uses_pip = always;
        self
    }

    /// Adds settings that are slow to read, such as pip's configuration. `configure` gets this
    /// fetcher, and gives the one to go on with.
    ///
    /// It is called at most once, when a request needs the user's indexes, or fails in a way that
    /// they could mend. Call this method last.
    pub fn configure_when_needed(
        mut self,
        configure: impl Fn(Self) -> Result<Self> + Send + Sync + 'static,
    ) -> Self {
        self.places.is_partial = true;
        self.deferred = Some(Deferred {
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

    /// Sets root certificates, proxies, logins, the time-out and the retries.
    pub fn network(mut self, network: Network) -> Self {
        if !network.connects_like(&self.network) {
            self.outages = Arc::default();
        }
        self.network = network;
        self
    }

    /// Lets pip download what no index is known for. The function gives the command up to
    /// `download`, which must not depend on the current folder: it is run in an empty one.
    pub fn pip(mut self, command: impl Fn() -> Command + Send + Sync + 'static) -> Self {
        self.pip = Some(Arc::new(command));
        self
    }

    /// Takes limits, progress, cancellation and the deadline from a verifier. A run that is to end
    /// may still wait for a connection to be made.
    pub fn verifier(mut self, verifier: &Verifier) -> Self {
        self.engine = verifier.engine.clone();
        self
    }

    /// Whether this fetcher may get further than `earlier`, which met the obstacle.
    fn may_overcome(&self, obstacle: Obstacle, earlier: &Self) -> bool {
        let has_other_network = self.network != earlier.network;
        match obstacle {
            Obstacle::NoIndex | Obstacle::Refused => true,
            // A server that keeps failing is not worth a second wait, unless a mirror can stand in.
            Obstacle::Unavailable => has_other_network || self.places.index != earlier.places.index,
            Obstacle::Absent => has_other_network,
        }
    }

    fn fetch_as_configured(&self, requests: &[&WheelRequest]) -> Vec<Result<Fetched>> {
        self.cache_lock.get_or_init(|| self.cache.start_using());
        let indexes = self.places.indexes();
        let client = Client::new(
            &self.network,
            &indexes,
            self.threads.count(),
            &self.outages,
            &self.engine,
        );
        let large_page = Mutex::new(());
        let routes = Vec::from_iter(requests.iter().map(|request| Route {
            request,
            cache: &self.cache,
            user: &self.places,
            search: Search {
                request,
                client: (!self.is_offline).then_some(&client),
                limits: &self.engine.limits,
                large_page: &large_page,
            },
        }));
        let results = client.interruptibly(|| self.follow(&routes));
        let with_requests = results.into_iter().zip(requests);
        with_requests
            .map(|(result, request)| result.map_err(|error| error.concerning(request)))
            .collect()
    }

    fn follow(&self, routes: &[Route<'_>]) -> Vec<Result<Fetched>> {
        let routed = self.threads.map(routes, |route| {
            self.engine.interruption.check(Path::new(""))?;
            route.follow()
        });
        let mut for_pip = Vec::new();
        for (route, routed) in routes.iter().zip(&routed) {
            if let Ok(Routed::ToPip) = routed {
                for_pip.push(route);
            }
        }
        let mut from_pip = self.through_pip(&for_pip).into_iter();
        let result_of = |routed| match routed {
            Ok(Routed::Fetched(fetched)) => Some(Ok(*fetched)),
            Ok(Routed::ToPip) => from_pip.next(),
            Err(error) => Some(Err(error)),
        };
        routed.into_iter().filter_map(result_of).collect()
    }

    fn through_pip(&self, routes: &[&Route<'_>]) -> Vec<Result<Fetched>> {
        let downloader = pip::Downloader {
            // The deferred settings may have an index to ask directly.
            command: self.pip.as_ref().filter(|_| self.deferred.is_none()),
            cache: &self.cache,
            engine: &self.engine,
        };
        let requests = Vec::from_iter(routes.iter().map(|route| route.request));
        let downloads = Vec::from_iter(routes.iter().zip(downloader.download(&requests)));
        self.threads.map(&downloads, |(route, download)| {
            Ok(route.add_status(download.clone()?))
        })
    }
}

impl Provider for Fetcher {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let requests = Vec::from_iter(requests);
        let Some(deferred) = &self.deferred else {
            return self.fetch_as_configured(&requests);
        };
        if let Some(Ok(configured)) = deferred.configured.get() {
            return configured.fetch_as_configured(&requests);
        }
        let mut results = self.fetch_as_configured(&requests);
        if !results.iter().any(|result| Obstacle::of(result).is_some()) {
            return results;
        }

        let configured = deferred.configured.get_or_init(|| {
            let mut plain = self.clone();
            plain.deferred = None;
            plain.places.is_partial = false;
            (deferred.configure)(plain)
        });
        let mut again = Vec::new();
        for (request, result) in requests.into_iter().zip(&mut results) {
            match (Obstacle::of(result), configured) {
                (Some(obstacle), Ok(better)) if better.may_overcome(obstacle, self) => {
                    again.push((request, result));
                }
                (Some(Obstacle::NoIndex), Err(cause)) => {
                    let cause = cause.clone().concerning(request);
                    *result = match result {
                        Ok(fetched) => Ok(fetched.clone().with_status_error(cause)),
                        Err(_) => Err(cause),
                    };
                }
                _ => {}
            }
        }
        if let Ok(configured) = configured {
            let (requests, results): (Vec<_>, Vec<_>) = again.into_iter().unzip();
            let second_results = configured.fetch_as_configured(&requests);
            for (result, second) in results.into_iter().zip(second_results) {
                *result = with_first_way(second, result);
            }
        }
        results
    }
}

/// A file that the first try has downloaded is in the cache by the second.
fn with_first_way(second: Result<Fetched>, first: &Result<Fetched>) -> Result<Fetched> {
    match (second, first) {
        (Ok(second), Ok(first)) if *second.source() == FetchSource::Cache => {
            Ok(second.with_source(first.source().clone()))
        }
        (second, _) => second,
    }
}

impl fmt::Debug for Fetcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fetcher")
            .field("cache", &self.cache)
            .field("index", &self.places.main_index().map(server_of))
            .field("is_offline", &self.is_offline)
            .finish_non_exhaustive()
    }
}

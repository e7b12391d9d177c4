//! The public face of fetching: its settings, and the work on many requests at once.

use super::cache::Cache;
use super::fault::web_url;
use super::http::{Client, Network};
use super::listing;
use super::pip::{self, PipCommand};
use super::route::{Route, Routed};
use crate::error::{ParseError, Result};
use crate::fetch::fetched::Fetched;
use crate::fetch::provider::Provider;
use crate::fetch::request::WheelRequest;
use crate::source::Engine;
use crate::threads::Threads;
use crate::verify::Verifier;
use std::fmt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use url::Url;

/// Downloads mostly wait, so their number does not go by the cores. Each has a socket and a file,
/// and macOS allows a process 256 of those.
const AT_A_TIME: usize = 48;

/// The [`Provider`] that downloads. A file comes from the cache, else from its URL, else from the
/// index that is set, else from the one that its lock names, else through [pip](Self::pip).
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
    index: Option<Url>,
    is_offline: bool,
    network: Network,
    pip: Option<PipCommand>,
    engine: Engine,
    threads: Arc<Threads>,
}

impl Fetcher {
    /// Without an index, pip or any root certificate.
    pub fn new(cache: Cache) -> Self {
        Self {
            cache,
            index: None,
            is_offline: false,
            network: Network::new(),
            pip: None,
            engine: Engine::default(),
            threads: Threads::new(AT_A_TIME),
        }
    }

    /// Sets the index to ask, such as `https://user:password@host/simple`. Its login goes only to
    /// that scheme, host and port.
    pub fn index(mut self, url: &str) -> Result<Self, ParseError> {
        // In what is no URL, a login cannot be told from the rest.
        let invalid = |why| match url.rsplit_once('@') {
            Some((_, rest)) => ParseError::new(
                "index",
                &format!("…@{rest}"),
                format!("it is {why}; in a login, `#`, `/` and `?` must be percent-encoded"),
            ),
            None => ParseError::new("index", url, format!("it is {why}")),
        };
        self.index = Some(web_url(url, None).map_err(invalid)?);
        Ok(self)
    }

    /// Uses only the cache, and the paths in a lock.
    pub fn offline(mut self, offline: bool) -> Self {
        self.is_offline = offline;
        self
    }

    /// Sets root certificates, proxies, logins and patience.
    pub fn network(mut self, network: Network) -> Self {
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
    /// may still wait for one [time-out](Network::timeout).
    pub fn verifier(mut self, verifier: &Verifier) -> Self {
        self.engine = verifier.engine.clone();
        self
    }
}

impl Provider for Fetcher {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let client = Client::new(&self.network, self.index.as_ref(), &self.engine);
        let follow = |request| {
            self.engine.interruption.check(Path::new(""))?;
            let route = Route {
                request,
                cache: &self.cache,
                client: (!self.is_offline).then_some(&client),
                set_index: self.index.as_ref(),
            };
            route.follow()
        };
        let routed = self.threads.map(requests, follow);

        let mut for_pip = Vec::new();
        for (request, routed) in requests.iter().zip(&routed) {
            if let Ok(Routed::ToPip) = routed {
                for_pip.push(request);
            }
        }
        let downloader = pip::Downloader {
            command: self.pip.as_ref(),
            cache: &self.cache,
            engine: &self.engine,
        };
        let mut from_pip = downloader.download(&for_pip).into_iter();

        let mut results = Vec::new();
        for (request, routed) in requests.iter().zip(routed) {
            let result = match routed {
                Ok(Routed::Fetched(fetched)) => Some(Ok(*fetched)),
                Ok(Routed::ToPip) => from_pip.next(),
                Err(error) => Some(Err(error)),
            };
            results.extend(result.map(|it| it.map_err(|error| error.concerning(request))));
        }
        results
    }
}

impl fmt::Debug for Fetcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Fetcher")
            .field("cache", &self.cache)
            .field("index", &self.index.as_ref().map(listing::name_of))
            .field("is_offline", &self.is_offline)
            .finish_non_exhaustive()
    }
}

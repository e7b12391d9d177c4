//! An HTTP client for untrusted URLs. It follows redirects, retries, sends credentials only where
//! they belong, and limits the size and the duration of each response.

mod connections;
mod credentials;
mod failure;
mod network;
mod ranges;
mod tls;

pub use network::Network;

pub(super) use connections::ConnectionPools;
pub(super) use failure::Failure;
pub(super) use network::parse_index_url;

use super::errors::{parse_http_url, redacted};
use crate::engine::{Engine, Progress};
use crate::error::{Error, ErrorKind, Result};
use crate::format::index_page::ACCEPTED_TYPES;
use crate::limits::Limit;
use crate::text::size;
use credentials::Auth;
use failure::Retry;
use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};
use ureq::Body;
use ureq::http::{self, StatusCode, header};
use url::{Origin, Position, Url};

const PROVENANCE_TYPES: &str = "application/vnd.pypi.integrity.v1+json, application/json;q=0.5";
const MAX_REDIRECTS: usize = 10;
/// The pause before the first retry. Each further retry doubles it.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MAX_DOUBLINGS: u32 = 6;
const MIN_BYTES_PER_SECOND: u64 = 1 << 10;
const POLL_INTERVAL: Duration = Duration::from_millis(20);
/// After this time an unreachable server is tried again, since a fetcher may live for days.
const OUTAGE_DURATION: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Content {
    Page,
    Provenance,
    Wheel,
    /// These bytes of a wheel, as far as it has them. A server may send the whole wheel instead.
    Range {
        start: u64,
        end: u64,
    },
}

impl Content {
    fn is_of_a_wheel(self) -> bool {
        matches!(self, Self::Wheel | Self::Range { .. })
    }
}

/// A GET request.
#[derive(Clone, Copy)]
pub(super) struct Get<'a> {
    pub url: &'a Url,
    /// The index that links to the URL, and may have credentials for it.
    pub referrer: Option<&'a Url>,
    pub content: Content,
    /// If this is set, only these servers and the user's own may have a private address.
    pub known_servers: Option<&'a [String]>,
}

pub(super) struct Response<B> {
    /// The final URL, after any redirects.
    pub url: Url,
    /// The media type, in lower case and without parameters.
    pub media_type: String,
    /// The size of the whole file, if the body is only the range that was asked for.
    pub whole_size: Option<u64>,
    pub body: B,
}

pub(super) struct Client<'a> {
    pub network: &'a Network,
    pub user_indexes: Vec<&'a Url>,
    pub pools: ConnectionPools<'a>,
    pub outages: &'a Outages,
    pub engine: &'a Engine,
}

impl Client<'_> {
    /// Runs `work`, and closes its connections on cancellation or at the deadline. A blocked read
    /// would otherwise wait for its timeout.
    pub fn interruptibly<T>(&self, work: impl FnOnce() -> T) -> T {
        let interruption = &self.engine.interruption;
        if !interruption.is_possible() {
            return work();
        }
        thread::scope(|scope| {
            let (_until_done, done) = mpsc::channel::<()>();
            let watch = move || {
                while done.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    if interruption.is_due() {
                        self.pools.shut_down();
                    }
                }
            };
            // If the thread cannot start, an interruption only takes effect later.
            let _ = thread::Builder::new().spawn_scoped(scope, watch);
            work()
        })
    }

    /// Sends a request, with retries. Each try writes to a new body from `new_body`.
    pub fn get<B: Write>(
        &self,
        get: Get<'_>,
        new_body: impl Fn() -> Result<B>,
    ) -> Result<Response<B>, Failure> {
        let mut retries = 0;
        loop {
            let mut failure = match self.try_once(get, &new_body) {
                Ok(response) => return Ok(response),
                Err(failure) => failure,
            };
            self.engine.interruption.check(Path::new(""))?;
            let retry_after = match failure.retry {
                Retry::Never => return Err(failure),
                Retry::After(pause) => pause,
                Retry::Unreachable(_) => Duration::ZERO,
            };
            if retries == self.network.retries {
                if retries > 0 {
                    let remark = format!(" (tried {} times)", u64::from(retries) + 1);
                    failure.error = failure.error.with_remark(&remark);
                }
                if let Retry::Unreachable(origin) = &failure.retry {
                    self.outages.add(origin.clone(), failure.error.clone());
                }
                return Err(failure);
            }
            let pause = retry_after.max(FIRST_PAUSE * (1 << retries.min(MAX_DOUBLINGS)));
            self.engine.interruption.sleep(pause)?;
            retries += 1;
        }
    }

    /// Whether the URL's server has recently not responded at all.
    pub fn cannot_reach(&self, url: &Url) -> bool {
        self.outages.error_of(url).is_some()
    }

    fn try_once<B: Write>(
        &self,
        get: Get<'_>,
        new_body: impl Fn() -> Result<B>,
    ) -> Result<Response<B>, Failure> {
        let referrers = Vec::from_iter([get.url].into_iter().chain(get.referrer));
        let mut url = get.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let credentials = &self.network.credentials;
            let mut auth = credentials.auth_for(&url, &referrers, &self.user_indexes);
            let mut response = self.send(&url, &auth, get)?;
            if let (Auth::IfAsked(credentials), StatusCode::UNAUTHORIZED) =
                (&auth, response.status())
            {
                auth = Auth::Always(credentials.clone());
                response = self.send(&url, &auth, get)?;
            }
            let mut range = None;
            if let (Content::Range { start, end }, StatusCode::PARTIAL_CONTENT) =
                (get.content, response.status())
            {
                range = Some(
                    ranges::answered(&response, start..end)
                        .ok_or_else(|| Failure::wrong_range(&url))?,
                );
            }
            if response.status() == StatusCode::OK || range.is_some() {
                let media_type = response.body().mime_type().unwrap_or_default();
                let media_type = media_type.trim().to_ascii_lowercase();
                let mut body = new_body()?;
                let length = range.map(|it| it.length);
                self.receive(&url, response.into_body(), get.content, length, &mut body)?;
                return Ok(Response {
                    url,
                    media_type,
                    whole_size: range.map(|it| it.whole_size),
                    body,
                });
            }
            url = match response.headers().get(header::LOCATION) {
                Some(location) if response.status().is_redirection() => {
                    redirect_target(&url, &String::from_utf8_lossy(location.as_bytes()))?
                }
                _ => return Err(Failure::from_status(&url, &response, &auth)),
            };
        }
        let text = format!("redirects more than {MAX_REDIRECTS} times");
        Err(Failure::permanent(ErrorKind::Unavailable, get.url, &text))
    }

    /// Requests `url`, which is that of `get` or the target of a redirect.
    fn send(&self, url: &Url, auth: &Auth, get: Get<'_>) -> Result<http::Response<Body>, Failure> {
        self.engine.interruption.check(Path::new(""))?;
        if let Some(error) = self.outages.error_of(url) {
            return Err(error.into());
        }
        let Some(agent) = self.pools.for_url(url, !self.may_be_private(url, get))? else {
            return Err(Failure::private_address(url));
        };
        let without_credentials = &url[Position::BeforeHost..Position::AfterQuery];
        let mut request = agent.get(format!("{}://{without_credentials}", url.scheme()));
        request = match get.content {
            Content::Page => request.header(header::ACCEPT, ACCEPTED_TYPES),
            Content::Provenance => request.header(header::ACCEPT, PROVENANCE_TYPES),
            Content::Wheel => request.header(header::ACCEPT_ENCODING, "identity"),
            Content::Range { start, end } => request
                .header(header::ACCEPT_ENCODING, "identity")
                .header(header::RANGE, format!("bytes={start}-{}", end - 1)),
        };
        if let Auth::Always(credentials) = auth {
            request = request.header(header::AUTHORIZATION, &credentials.header);
        }
        request.call().map_err(|it| Failure::from_request(url, it))
    }

    /// In a review, a host may be private only if the user's settings or the old side name it.
    fn may_be_private(&self, url: &Url, get: Get<'_>) -> bool {
        let Some(known_servers) = get.known_servers else {
            return true;
        };
        let has_its_host = |other: &Url| other.host() == url.host();
        let mut allowed = self.network.allowed_hosts.iter();
        let mut known = known_servers.iter().flat_map(|text| Url::parse(text));
        allowed.any(|host| Some(host.as_str()) == url.host_str())
            || self.user_indexes.iter().any(|index| has_its_host(index))
            || known.any(|server| has_its_host(&server))
    }

    /// Copies a body to `out`. The size limit applies to the bytes after any decompression. A range
    /// must have exactly its `length`.
    fn receive(
        &self,
        url: &Url,
        body: Body,
        content: Content,
        length: Option<u64>,
        out: &mut dyn Write,
    ) -> Result<(), Failure> {
        let limit = match content {
            Content::Page => Limit::PageSize,
            Content::Provenance => Limit::ProvenanceSize,
            Content::Wheel | Content::Range { .. } => Limit::Download,
        };
        let allowed = self.engine.limits.get(limit);
        let too_large = || {
            let message = format!("is larger than the limit of {}", size(allowed));
            Failure::from(Error::past_limit(Path::new(&redacted(url)), limit, message))
        };
        let announced = body.content_length().unwrap_or(0);
        if announced > allowed {
            return Err(too_large());
        }
        let report = |step| {
            if content.is_of_a_wheel() {
                (self.engine.on_progress)(step);
            }
        };
        report(Progress::ToDownload { bytes: announced });

        let start = Instant::now();
        let mut reader = body.into_reader();
        let mut buffer = vec![0; 64 << 10];
        let mut received = 0;
        loop {
            self.engine.interruption.check(Path::new(""))?;
            let read = reader.read(&mut buffer);
            let count = read.map_err(|error| Failure::from_body(url, error))?;
            let bytes = count as u64;
            received += bytes;
            if length.is_some_and(|length| received > length || (count == 0 && received < length)) {
                return Err(Failure::wrong_range(url));
            }
            if count == 0 {
                return Ok(());
            }
            if received > allowed {
                return Err(too_large());
            }
            let extra_time = Duration::from_secs(received / MIN_BYTES_PER_SECOND);
            if start.elapsed() > self.network.timeout + extra_time {
                return Err(Failure::too_slow(url));
            }
            let written = out.write_all(&buffer[..count]);
            written.map_err(|error| Error::io(Path::new("the cache"), error))?;
            report(Progress::Downloaded { bytes });
        }
    }
}

fn redirect_target(from: &Url, location: &str) -> Result<Url, Failure> {
    let refuse = |text: &str| Failure::permanent(ErrorKind::Forbidden, from, text);
    let to = parse_http_url(location, Some(from))
        .map_err(|why| refuse(&format!("redirects to a location that is {why}")))?;
    if from.scheme() == "https" && to.scheme() == "http" {
        return Err(refuse("redirects from https to http"));
    }
    Ok(to)
}

/// The servers that did not respond at all, with the time and the error. Remembering them keeps a
/// hundred requests from each waiting for its own timeout.
#[derive(Default)]
pub(super) struct Outages(Mutex<HashMap<Origin, (Instant, Error)>>);

impl Outages {
    fn add(&self, origin: Origin, error: Error) {
        self.current().insert(origin, (Instant::now(), error));
    }

    fn error_of(&self, url: &Url) -> Option<Error> {
        let (_, error) = self.current().get(&url.origin())?.clone();
        Some(error)
    }

    fn current(&self) -> MutexGuard<'_, HashMap<Origin, (Instant, Error)>> {
        let mut outages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        outages.retain(|_, (since, _)| since.elapsed() < OUTAGE_DURATION);
        outages
    }
}

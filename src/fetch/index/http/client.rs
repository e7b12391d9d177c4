//! One GET, with its redirects, its limit and its retries.

use super::agents::Agents;
use super::failure::{Failure, Retry, Sent};
use super::logins::{Login, Logins, Offer};
use super::network::Network;
use super::outages::Outages;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::index::fault::{shown, web_url};
use crate::limits::Limit;
use crate::source::{Engine, Progress};
use crate::text::size;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};
use ureq::Body;
use ureq::http::{self, StatusCode, header};
use url::{Position, Url};

const MOST_REDIRECTS: usize = 10;
/// It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MOST_DOUBLINGS: u32 = 6;
const SLOWEST_BYTES_PER_SECOND: u64 = 1 << 10;
const BETWEEN_INTERRUPTION_CHECKS: Duration = Duration::from_millis(20);
const PAGE_TYPES: &str = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

#[derive(Clone, Copy, PartialEq)]
pub(in crate::fetch::index) enum Content {
    Page,
    Wheel,
}

#[derive(Clone, Copy)]
pub(in crate::fetch::index) struct Get<'a> {
    pub url: &'a Url,
    /// The index that leads to the URL, and may have a login for it.
    pub referrer: Option<&'a Url>,
    pub content: Content,
    /// If there is a list, only these servers and the user's own may have a private address.
    pub known_servers: Option<&'a [String]>,
}

pub(in crate::fetch::index) struct Response<B> {
    /// After any redirects.
    pub url: Url,
    /// In lower case, and without parameters.
    pub media_type: String,
    pub body: B,
}

pub(in crate::fetch::index) struct Client<'a> {
    network: &'a Network,
    agents: Agents<'a>,
    logins: Logins<'a>,
    engine: &'a Engine,
    outages: &'a Outages,
}

impl<'a> Client<'a> {
    /// `indexes` are those that the user has set.
    pub fn new(
        network: &'a Network,
        indexes: &'a [&'a Url],
        kept_connections: usize,
        outages: &'a Outages,
        engine: &'a Engine,
    ) -> Self {
        Self {
            network,
            agents: Agents::new(network, kept_connections),
            logins: Logins {
                by_host: &network.logins,
                of_indexes: &network.index_logins,
                indexes,
            },
            engine,
            outages,
        }
    }

    /// Runs `work`, and cuts its connections once the run is to end. A read would otherwise wait
    /// for its time-out.
    pub fn interruptibly<T>(&self, work: impl FnOnce() -> T) -> T {
        let interruption = &self.engine.interruption;
        if !interruption.is_possible() {
            return work();
        }
        thread::scope(|scope| {
            let (_until_done, done) = mpsc::channel::<()>();
            let watch = move || {
                while done.recv_timeout(BETWEEN_INTERRUPTION_CHECKS)
                    == Err(RecvTimeoutError::Timeout)
                {
                    if interruption.is_due() {
                        self.agents.shut_down();
                    }
                }
            };
            // Without this thread, the run only ends later.
            let _ = thread::Builder::new().spawn_scoped(scope, watch);
            work()
        })
    }

    /// Each try writes to a new body.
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
            let asked = match failure.retry {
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
            let pause = asked.max(FIRST_PAUSE * (1 << retries.min(MOST_DOUBLINGS)));
            self.engine.interruption.sleep(pause)?;
            retries += 1;
        }
    }

    /// Whether its server has given no answer at all.
    pub fn cannot_reach(&self, url: &Url) -> bool {
        self.outages.error_of(url).is_some()
    }

    fn try_once<B: Write>(
        &self,
        get: Get<'_>,
        new_body: impl Fn() -> Result<B>,
    ) -> Result<Response<B>, Failure> {
        let mut url = get.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let (response, sent) = self.ask(&url, get)?;
            if response.status() == StatusCode::OK {
                let media_type = response.body().mime_type().unwrap_or_default();
                let media_type = media_type.trim().to_ascii_lowercase();
                let mut body = new_body()?;
                self.receive(&url, response.into_body(), get.content, &mut body)?;
                return Ok(Response {
                    url,
                    media_type,
                    body,
                });
            }
            url = match response.headers().get(header::LOCATION) {
                Some(location) if response.status().is_redirection() => {
                    redirect(&url, &String::from_utf8_lossy(location.as_bytes()))?
                }
                _ => return Err(Failure::of_status(&url, &response, sent)),
            };
        }
        let words = format!("redirects more than {MOST_REDIRECTS} times");
        Err(Failure::lasting(ErrorKind::Unavailable, get.url, &words))
    }

    /// `url` is that of `get`, or one that it redirects to.
    fn ask(&self, url: &Url, get: Get<'_>) -> Result<(http::Response<Body>, Sent), Failure> {
        let earlier = Vec::from_iter([get.url].into_iter().chain(get.referrer));
        let send = |login| self.send(url, login, get);
        match self.logins.offer(url, &earlier) {
            Offer::None => Ok((send(None)?, Sent::Nothing)),
            Offer::Withheld => Ok((send(None)?, Sent::NothingInTheClear)),
            Offer::AtOnce(login) => Ok((send(Some(login))?, Sent::Login)),
            Offer::IfAsked(login) => match send(None)? {
                response if response.status() != StatusCode::UNAUTHORIZED => {
                    Ok((response, Sent::Nothing))
                }
                _ => Ok((send(Some(login))?, Sent::Login)),
            },
        }
    }

    fn send(
        &self,
        url: &Url,
        login: Option<Login>,
        get: Get<'_>,
    ) -> Result<http::Response<Body>, Failure> {
        self.engine.interruption.check(Path::new(""))?;
        if let Some(error) = self.outages.error_of(url) {
            return Err(error.into());
        }
        let must_be_public = get
            .known_servers
            .is_some_and(|known| !self.is_named(url, known));
        let Some(agent) = self.agents.for_url(url, must_be_public)? else {
            return Err(Failure::private(url));
        };
        let address = format!(
            "{}://{}",
            url.scheme(),
            &url[Position::BeforeHost..Position::AfterQuery]
        );
        let mut request = agent.get(address);
        request = match get.content {
            Content::Page => request.header(header::ACCEPT, PAGE_TYPES),
            Content::Wheel => request.header(header::ACCEPT_ENCODING, "identity"),
        };
        if let Some(login) = login {
            request = request.header(header::AUTHORIZATION, login.header);
        }
        request
            .call()
            .map_err(|error| Failure::of_request(url, error))
    }

    /// Whether the user's settings, or one of the known servers, name the URL's host.
    fn is_named(&self, url: &Url, known_servers: &[String]) -> bool {
        let has_its_host = |other: &Url| other.host() == url.host();
        let mut allowed = self.network.allowed_hosts.iter();
        let mut known = known_servers.iter().flat_map(|text| Url::parse(text));
        allowed.any(|host| Some(host.as_str()) == url.host_str())
            || self.logins.indexes.iter().any(|index| has_its_host(index))
            || known.any(|server| has_its_host(&server))
    }

    /// The limit is on the bytes as they are after any decompression.
    fn receive(
        &self,
        url: &Url,
        body: Body,
        content: Content,
        out: &mut dyn Write,
    ) -> Result<(), Failure> {
        let limit = match content {
            Content::Page => Limit::PageSize,
            Content::Wheel => Limit::Download,
        };
        let allowed = self.engine.limits.get(limit);
        let place = shown(url);
        let too_large = || {
            let message = format!("holds more than the limit of {}", size(allowed));
            Failure::from(Error::past_limit(Path::new(&place), limit, message))
        };
        let announced = body.content_length().unwrap_or(0);
        if announced > allowed {
            return Err(too_large());
        }
        let report = |step| {
            if content == Content::Wheel {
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
            let count = reader
                .read(&mut buffer)
                .map_err(|error| Failure::of_body(url, error))?;
            if count == 0 {
                return Ok(());
            }
            received += count as u64;
            if received > allowed {
                return Err(too_large());
            }
            let earned = Duration::from_secs(received / SLOWEST_BYTES_PER_SECOND);
            if start.elapsed() > self.network.timeout + earned {
                return Err(Failure::too_slow(url));
            }
            let written = out.write_all(&buffer[..count]);
            written.map_err(|error| Error::io(Path::new("the cache"), error))?;
            report(Progress::Downloaded {
                bytes: count as u64,
            });
        }
    }
}

fn redirect(from: &Url, location: &str) -> Result<Url, Failure> {
    let refuse = |words: &str| Failure::lasting(ErrorKind::Forbidden, from, words);
    let to = web_url(location, Some(from))
        .map_err(|why| refuse(&format!("redirects to what is {why}")))?;
    if from.scheme() == "https" && to.scheme() == "http" {
        return Err(refuse("redirects from https to http"));
    }
    Ok(to)
}

//! One GET, with its redirects, its limit and its retries.

use super::agents::Agents;
use super::failure::{Failure, Outlook, Sent};
use super::logins::{Login, Logins, Offer};
use super::network::Network;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::index::fault::{shown, web_url};
use crate::limits::Limit;
use crate::source::{Engine, Progress};
use crate::text::size;
use std::collections::HashMap;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use ureq::Body;
use ureq::http::{self, StatusCode, header};
use url::{Origin, Position, Url};

const MOST_REDIRECTS: usize = 10;
/// It doubles with each retry.
const FIRST_PAUSE: Duration = Duration::from_millis(250);
const MOST_DOUBLINGS: u32 = 6;
const SLOWEST_BYTES_PER_SECOND: u64 = 1 << 10;
const PAGE_TYPES: &str = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1";

#[derive(Clone, Copy, PartialEq)]
pub(in crate::fetch::index) enum Content {
    Page,
    Wheel,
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
    /// So that a hundred requests do not each wait for a server that is down.
    unreachable: Mutex<HashMap<Origin, Error>>,
}

impl<'a> Client<'a> {
    pub fn new(network: &'a Network, set_index: Option<&'a Url>, engine: &'a Engine) -> Self {
        Self {
            network,
            agents: Agents::new(network),
            logins: Logins {
                by_host: &network.logins,
                set_index,
            },
            engine,
            unreachable: Mutex::default(),
        }
    }

    /// Each try writes to a new body. `referrer` may have a login for the URL.
    pub fn get<B: Write>(
        &self,
        url: &Url,
        referrer: Option<&Url>,
        content: Content,
        new_body: impl Fn() -> Result<B>,
    ) -> Result<Response<B>> {
        let mut retries = 0;
        loop {
            if let Some(error) = self.unreachable().get(&url.origin()) {
                return Err(error.clone());
            }
            let Failure { mut error, outlook } =
                match self.try_once(url, referrer, content, new_body()?) {
                    Ok(response) => return Ok(response),
                    Err(failure) => failure,
                };
            let asked = match outlook {
                Outlook::Lasting => return Err(error),
                Outlook::Passing(pause) => pause,
                Outlook::Unreachable => Duration::ZERO,
            };
            if retries == self.network.retries {
                if retries > 0 {
                    error =
                        error.with_remark(&format!(" (tried {} times)", u64::from(retries) + 1));
                }
                if let Outlook::Unreachable = outlook {
                    self.unreachable().insert(url.origin(), error.clone());
                }
                return Err(error);
            }
            let pause = asked.max(FIRST_PAUSE * (1 << retries.min(MOST_DOUBLINGS)));
            self.engine.interruption.sleep(pause)?;
            retries += 1;
        }
    }

    fn unreachable(&self) -> MutexGuard<'_, HashMap<Origin, Error>> {
        self.unreachable
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn try_once<B: Write>(
        &self,
        first: &Url,
        referrer: Option<&Url>,
        content: Content,
        mut body: B,
    ) -> Result<Response<B>, Failure> {
        let earlier = Vec::from_iter([first].into_iter().chain(referrer));
        let mut url = first.clone();
        for _ in 0..=MOST_REDIRECTS {
            let (response, sent) = self.ask(&url, &earlier, content)?;
            if response.status() == StatusCode::OK {
                let media_type = response.body().mime_type().unwrap_or_default();
                let media_type = media_type.trim().to_ascii_lowercase();
                self.receive(&url, response.into_body(), content, &mut body)?;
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
        Err(Failure::lasting(ErrorKind::Unavailable, first, &words))
    }

    fn ask(
        &self,
        url: &Url,
        earlier: &[&Url],
        content: Content,
    ) -> Result<(http::Response<Body>, Sent), Failure> {
        let send = |login| self.send(url, login, content);
        match self.logins.offer(url, earlier) {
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
        content: Content,
    ) -> Result<http::Response<Body>, Failure> {
        self.engine.interruption.check(Path::new(""))?;
        let address = format!(
            "{}://{}",
            url.scheme(),
            &url[Position::BeforeHost..Position::AfterQuery]
        );
        let mut request = self.agents.for_url(url)?.get(address);
        request = match content {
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

//! Why one try failed, in words, and whether another may do better.

use crate::error::{Error, ErrorKind};
use crate::fetch::index::fault::{fault, shown};
use std::io;
use std::time::Duration;
use ureq::http::{Response, StatusCode, header};
use url::Url;

/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Failure {
    pub error: Error,
    pub outlook: Outlook,
}

pub(super) enum Outlook {
    Lasting,
    /// Another try may succeed, after at least this pause.
    Passing(Duration),
    /// Likewise, but there was no answer at all, so other requests would fare no better.
    Unreachable,
}

/// What a request had for a login.
#[derive(Clone, Copy)]
pub(super) enum Sent {
    Login,
    Nothing,
    NothingInTheClear,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            error,
            outlook: Outlook::Lasting,
        }
    }
}

impl Failure {
    pub fn lasting(kind: ErrorKind, url: &Url, words: &str) -> Self {
        fault(kind, format!("{} {words}", shown(url))).into()
    }

    fn unavailable(url: &Url, words: &str, outlook: Outlook) -> Self {
        Self {
            outlook,
            ..Self::lasting(ErrorKind::Unavailable, url, words)
        }
    }

    pub fn of_status<B>(url: &Url, response: &Response<B>, sent: Sent) -> Self {
        let status = response.status();
        let answers = format!("answers {status}");
        match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                Self::lasting(ErrorKind::NotFound, url, &answers)
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                let words = match sent {
                    Sent::Login => "refuses the login",
                    Sent::Nothing => "wants a login, which can be in the index's URL or in netrc",
                    Sent::NothingInTheClear => {
                        "wants a login, and the one in netrc goes over plain http only to the index that is set"
                    }
                };
                Self::lasting(ErrorKind::Unauthorized, url, &format!("{words} ({status})"))
            }
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                let words = format!("is behind a proxy that wants a login ({status})");
                Self::lasting(ErrorKind::Unauthorized, url, &words)
            }
            _ if may_pass(status) && pause_asked(response) <= LONGEST_PAUSE => {
                Self::unavailable(url, &answers, Outlook::Passing(pause_asked(response)))
            }
            _ => Self::lasting(ErrorKind::Unavailable, url, &answers),
        }
    }

    /// Before the head of an answer.
    pub fn of_request(url: &Url, error: ureq::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let unreachable = |why: &str| {
            let words = format!("cannot be reached: {why}");
            Self::unavailable(url, &words, Outlook::Unreachable)
        };
        if let Some(cause) = tls_cause(&error) {
            let words = format!("has no TLS connection that can be trusted: {cause}");
            return Self::lasting(ErrorKind::Unavailable, url, &words);
        }
        match error {
            ureq::Error::Timeout(_) => {
                Self::unavailable(url, "gives no answer in time", Outlook::Unreachable)
            }
            ureq::Error::Io(cause) => match cause.kind() {
                UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe => Self::cut(url),
                _ => unreachable(&cause.to_string()),
            },
            ureq::Error::HostNotFound => unreachable("the host is not known"),
            ureq::Error::ConnectionFailed => unreachable("no connection was made"),
            ureq::Error::ConnectProxyFailed(why) => {
                unreachable(&format!("the proxy failed ({why})"))
            }
            // Their texts could quote a URL.
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                Self::lasting(ErrorKind::Forbidden, url, "is no URL that can be asked for")
            }
            _ => Self::lasting(ErrorKind::Unavailable, url, "does not answer in valid HTTP"),
        }
    }

    pub fn of_body(url: &Url, error: io::Error) -> Self {
        match ureq::Error::from(error) {
            ureq::Error::Timeout(_) => Self::too_slow(url),
            _ => Self::cut(url),
        }
    }

    pub fn too_slow(url: &Url) -> Self {
        Self::unavailable(
            url,
            "sends its answer too slowly",
            Outlook::Passing(Duration::ZERO),
        )
    }

    fn cut(url: &Url) -> Self {
        let words = "cut the connection before the end of its answer";
        Self::unavailable(url, words, Outlook::Passing(Duration::ZERO))
    }
}

fn may_pass(status: StatusCode) -> bool {
    status.is_server_error()
        || matches!(
            status,
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT
        )
}

fn pause_asked<B>(response: &Response<B>) -> Duration {
    let value = response.headers().get(header::RETRY_AFTER);
    let seconds = value.and_then(|value| value.to_str().ok()?.trim().parse().ok());
    Duration::from_secs(seconds.unwrap_or(0))
}

fn tls_cause(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(cause) => Some(cause),
        ureq::Error::Io(cause) => cause.get_ref()?.downcast_ref(),
        _ => None,
    }
}

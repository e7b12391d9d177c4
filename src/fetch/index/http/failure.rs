//! Why one try failed, in words, and whether another may do better.

use super::private::PrivateAddress;
use crate::error::{Error, ErrorKind};
use crate::fetch::index::fault::{fault, shown};
use crate::text::shorten_value;
use std::io;
use std::time::{Duration, SystemTime};
use ureq::http::{Response, StatusCode, header};
use url::{Origin, Url};

/// A server that asks for a longer pause is not waited for.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(in crate::fetch::index) struct Failure {
    pub error: Error,
    pub(super) retry: Retry,
    /// The answer was 404, or the 403 that object stores give for what they do not have.
    pub may_be_absent: bool,
}

pub(super) enum Retry {
    Never,
    /// Another try may succeed, after at least this pause.
    After(Duration),
    /// Likewise, but this server gave no answer at all, so other requests would fare no better.
    Unreachable(Origin),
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
            retry: Retry::Never,
            may_be_absent: false,
        }
    }
}

impl Failure {
    pub fn absent_if(self, may_be_absent: bool) -> Self {
        Self {
            may_be_absent,
            ..self
        }
    }

    pub(super) fn lasting(kind: ErrorKind, url: &Url, words: &str) -> Self {
        fault(kind, format!("{} {words}", shown(url))).into()
    }

    fn unavailable(url: &Url, words: &str, retry: Retry) -> Self {
        Self {
            retry,
            ..Self::lasting(ErrorKind::Unavailable, url, words)
        }
    }

    pub(super) fn of_status<B>(url: &Url, response: &Response<B>, sent: Sent) -> Self {
        let status = response.status();
        let answers = format!("answers {status}");
        match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                Self::lasting(ErrorKind::NotFound, url, &answers).absent_if(true)
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => {
                let may_be_absent = status == StatusCode::FORBIDDEN;
                let words = login_refusal(sent, status, may_be_absent);
                Self::lasting(ErrorKind::Unauthorized, url, &words).absent_if(may_be_absent)
            }
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                let words = format!("is behind a proxy that wants a login ({status})");
                Self::lasting(ErrorKind::Unauthorized, url, &words)
            }
            _ if may_pass(status) && pause_asked(response) <= LONGEST_PAUSE => {
                Self::unavailable(url, &answers, Retry::After(pause_asked(response)))
            }
            _ => Self::lasting(ErrorKind::Unavailable, url, &answers),
        }
    }

    /// Before the head of an answer.
    pub(super) fn of_request(url: &Url, error: ureq::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let unreachable = |why: &str| {
            let words = format!("cannot be reached: {why}");
            Self::unavailable(url, &words, Retry::Unreachable(url.origin()))
        };
        if let Some(cause) = tls_cause(&error) {
            let words = format!("has no TLS connection that can be trusted: {cause}");
            return Self::lasting(ErrorKind::Unavailable, url, &words);
        }
        match error {
            ureq::Error::Other(cause) if cause.is::<PrivateAddress>() => Self::private(url),
            ureq::Error::Timeout(_) => Self::unavailable(
                url,
                "gives no answer in time",
                Retry::Unreachable(url.origin()),
            ),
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

    pub(super) fn private(url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default();
        let words = format!(
            "has a private address, and neither the old side nor your settings name it; \
             if you trust it, pass `--allow-host {}`",
            shorten_value(host)
        );
        Self::lasting(ErrorKind::Forbidden, url, &words)
    }

    pub(super) fn of_body(url: &Url, error: io::Error) -> Self {
        match ureq::Error::from(error) {
            ureq::Error::Timeout(_) => Self::too_slow(url),
            _ => Self::cut(url),
        }
    }

    pub(super) fn too_slow(url: &Url) -> Self {
        Self::unavailable(
            url,
            "sends its answer too slowly",
            Retry::After(Duration::ZERO),
        )
    }

    fn cut(url: &Url) -> Self {
        let words = "cut the connection before the end of its answer";
        Self::unavailable(url, words, Retry::After(Duration::ZERO))
    }
}

fn login_refusal(sent: Sent, status: StatusCode, may_be_absent: bool) -> String {
    let either = if may_be_absent {
        "does not have it, or "
    } else {
        ""
    };
    match sent {
        Sent::Login => format!("{either}refuses the login ({status})"),
        Sent::Nothing => format!(
            "{either}wants a login ({status}); put one in the index's URL, in netrc, or in pip's or \
             uv's settings, since only pip can use a keyring"
        ),
        Sent::NothingInTheClear => format!(
            "{either}wants a login ({status}), and the one in netrc goes over plain http only to \
             the index that is set"
        ),
    }
}

fn may_pass(status: StatusCode) -> bool {
    status.is_server_error()
        || matches!(
            status,
            StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT
        )
}

/// Retry-After has a number of seconds or a date.
fn pause_asked<B>(response: &Response<B>) -> Duration {
    let value = response.headers().get(header::RETRY_AFTER);
    let text = value.and_then(|value| value.to_str().ok());
    let text = text.unwrap_or_default().trim();
    if let Ok(date) = httpdate::parse_http_date(text) {
        return date.duration_since(SystemTime::now()).unwrap_or_default();
    }
    Duration::from_secs(text.parse().unwrap_or(0))
}

fn tls_cause(error: &ureq::Error) -> Option<&rustls::Error> {
    match error {
        ureq::Error::Rustls(cause) => Some(cause),
        ureq::Error::Io(cause) => cause.get_ref()?.downcast_ref(),
        _ => None,
    }
}

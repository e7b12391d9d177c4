//! Why an HTTP request failed, and whether to retry it.

use super::connections::PrivateAddress;
use super::credentials::Auth;
use crate::error::{Error, ErrorKind};
use crate::fetch::index::errors::{fetch_error, redacted};
use crate::text::shorten_value;
use std::io;
use std::time::{Duration, SystemTime};
use ureq::http::{Response, StatusCode, header};
use url::{Origin, Url};

/// A request is not retried if the server asks for a longer pause than this.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(60);

pub(crate) struct Failure {
    pub error: Error,
    pub(super) retry: Retry,
    /// Whether the resource may just not exist. Object stores answer 403 in place of 404.
    pub may_be_absent: bool,
}

pub(super) enum Retry {
    Never,
    /// Another try may succeed, after at least this pause.
    After(Duration),
    /// Another try may succeed, but this server did not respond at all, so other requests to it
    /// would fare no better. After a redirect, the server is the target and not the index.
    Unreachable(Origin),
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
    pub fn absent_if(mut self, may_be_absent: bool) -> Self {
        self.may_be_absent = may_be_absent;
        self
    }

    pub(super) fn permanent(kind: ErrorKind, url: &Url, text: &str) -> Self {
        fetch_error(kind, format!("{} {text}", redacted(url))).into()
    }

    fn transient(url: &Url, text: &str, retry: Retry) -> Self {
        Self {
            retry,
            ..Self::permanent(ErrorKind::Unavailable, url, text)
        }
    }

    pub(super) fn from_status<B>(url: &Url, response: &Response<B>, auth: &Auth) -> Self {
        let status = response.status();
        let answers = format!("returned {status}");
        match status {
            StatusCode::NOT_FOUND | StatusCode::GONE => {
                Self::permanent(ErrorKind::NotFound, url, &answers).absent_if(true)
            }
            StatusCode::UNAUTHORIZED => {
                Self::permanent(ErrorKind::Unauthorized, url, &explain_refusal(status, auth))
            }
            StatusCode::FORBIDDEN => {
                let text = format!("does not have it, or {}", explain_refusal(status, auth));
                Self::permanent(ErrorKind::Unauthorized, url, &text).absent_if(true)
            }
            StatusCode::PROXY_AUTHENTICATION_REQUIRED => {
                let text = format!("is behind a proxy that requires credentials ({status})");
                Self::permanent(ErrorKind::Unauthorized, url, &text)
            }
            _ if is_transient(status) && retry_after(response) <= MAX_RETRY_AFTER => {
                Self::transient(url, &answers, Retry::After(retry_after(response)))
            }
            _ => Self::permanent(ErrorKind::Unavailable, url, &answers),
        }
    }

    /// Classifies an error that came before the headers of a response.
    pub(super) fn from_request(url: &Url, error: ureq::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let no_response = |text: &str| Self::transient(url, text, Retry::Unreachable(url.origin()));
        let unreachable = |why: &str| no_response(&format!("cannot be reached: {why}"));
        if let Some(cause) = tls_cause(&error) {
            let text = format!("failed to establish a trusted TLS connection: {cause}");
            return Self::permanent(ErrorKind::Unavailable, url, &text);
        }
        match error {
            ureq::Error::Other(cause) if cause.is::<PrivateAddress>() => Self::private_address(url),
            ureq::Error::Timeout(_) => no_response("timed out"),
            ureq::Error::Io(cause) => match cause.kind() {
                UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe => {
                    Self::cut_off(url)
                }
                _ => unreachable(&cause.to_string()),
            },
            ureq::Error::HostNotFound => unreachable("the host name cannot be resolved"),
            ureq::Error::ConnectionFailed => unreachable("the connection failed"),
            ureq::Error::ConnectProxyFailed(why) => {
                unreachable(&format!("the proxy failed ({why})"))
            }
            // The messages of these errors are dropped, since they could quote a URL with a token.
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => Self::permanent(
                ErrorKind::Forbidden,
                url,
                "is not a URL that can be requested",
            ),
            _ => Self::permanent(ErrorKind::Unavailable, url, "sent an invalid HTTP response"),
        }
    }

    pub(super) fn private_address(url: &Url) -> Self {
        let host = url.host_str().unwrap_or_default();
        let text = format!(
            "has a private address, and is not in the old lock file or your \
             settings; if you trust it, pass `--allow-host {}`",
            shorten_value(host)
        );
        Self::permanent(ErrorKind::Forbidden, url, &text)
    }

    pub(super) fn from_body(url: &Url, error: io::Error) -> Self {
        match ureq::Error::from(error) {
            ureq::Error::Timeout(_) => Self::too_slow(url),
            _ => Self::cut_off(url),
        }
    }

    pub(super) fn too_slow(url: &Url) -> Self {
        let text = "timed out: it sends its response too slowly";
        Self::transient(url, text, Retry::After(Duration::ZERO))
    }

    pub fn wrong_range(url: &Url) -> Self {
        let text = "returned a different byte range than was requested";
        Self::permanent(ErrorKind::Unavailable, url, text)
    }

    fn cut_off(url: &Url) -> Self {
        let text = "closed the connection before the end of its response";
        Self::transient(url, text, Retry::After(Duration::ZERO))
    }
}

/// `auth` is what the refused request was sent with.
fn explain_refusal(status: StatusCode, auth: &Auth) -> String {
    match auth {
        Auth::Always(_) => format!("rejected the credentials ({status})"),
        Auth::None | Auth::IfAsked(_) => format!(
            "requires credentials ({status}); put them in the index URL, in netrc, or in \
             pip's or uv's settings, since only pip can use a keyring"
        ),
        Auth::Withheld => format!(
            "requires credentials ({status}), but over plain http those in \
             netrc are sent only to the configured index"
        ),
    }
}

fn is_transient(status: StatusCode) -> bool {
    status.is_server_error()
        || status == StatusCode::TOO_MANY_REQUESTS
        || status == StatusCode::REQUEST_TIMEOUT
}

/// The header Retry-After has a number of seconds or a date.
fn retry_after<B>(response: &Response<B>) -> Duration {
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

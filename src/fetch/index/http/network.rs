//! The settings for reaching servers.

use super::logins::{IndexLogin, Login};
use crate::error::ParseError;
use crate::fetch::index::fault::web_url;
use std::collections::HashMap;
use std::fmt;
use std::time::Duration;
use url::Url;

/// How a [`Fetcher`](crate::Fetcher) reaches servers. Nothing is taken from the environment, so
/// https works only once there are [roots](Self::roots).
///
/// ```
/// use std::time::Duration;
///
/// let network = truewheel::Network::new()
///     .proxy_for_https("http://localhost:3128")
///     .no_proxy("localhost,.internal")
///     .login("wheels.internal", "ci", "secret")
///     .timeout(Duration::from_secs(5));
/// assert!(!format!("{network:?}").contains("secret"));
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Network {
    pub(super) roots: Vec<Vec<u8>>,
    pub(super) http_proxy: Option<String>,
    pub(super) https_proxy: Option<String>,
    pub(super) no_proxy: String,
    /// By host, in lower case.
    pub(super) logins: HashMap<String, Login>,
    pub(super) index_logins: Vec<IndexLogin>,
    /// In the spelling of `Url::host_str`.
    pub(super) allowed_hosts: Vec<String>,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
}

impl Default for Network {
    fn default() -> Self {
        Self::new()
    }
}

impl Network {
    /// No root, proxy or login, a time-out of 15 s, and 3 retries.
    pub fn new() -> Self {
        Self {
            roots: Vec::new(),
            http_proxy: None,
            https_proxy: None,
            no_proxy: String::new(),
            logins: HashMap::new(),
            index_logins: Vec::new(),
            allowed_hosts: Vec::new(),
            timeout: Duration::from_secs(15),
            retries: 3,
        }
    }

    /// Adds certificates to trust, each in DER, such as those that the crate rustls-native-certs
    /// finds.
    pub fn roots(mut self, certificates: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let certificates = certificates.into_iter();
        self.roots
            .extend(certificates.map(|der| der.as_ref().to_vec()));
        self
    }

    /// Sets the proxy for http URLs. It is itself an http or https URL, and may have a login.
    pub fn proxy_for_http(mut self, url: impl Into<String>) -> Self {
        self.http_proxy = Some(url.into());
        self
    }

    /// Likewise for https URLs.
    pub fn proxy_for_https(mut self, url: impl Into<String>) -> Self {
        self.https_proxy = Some(url.into());
        self
    }

    /// Names the hosts that are reached directly, with commas between them. Each stands for its
    /// subdomains too and may have a port; `*` stands for all.
    pub fn no_proxy(mut self, hosts: impl Into<String>) -> Self {
        self.no_proxy = hosts.into();
        self
    }

    /// Adds the login for a host, as netrc has it. It goes to the index that is set and to https on
    /// its usual port. Other ports of https, and loopback, get it if they ask.
    pub fn login(mut self, host: &str, user: &str, password: &str) -> Self {
        let login = Login::new(user.as_bytes(), password.as_bytes());
        self.logins.insert(host.to_ascii_lowercase(), login);
        self
    }

    /// Adds the login in a URL such as `https://user:password@host/simple`. It goes to that scheme,
    /// host and port alone, and of several such the nearest by its path goes. A URL without a login adds none.
    pub fn login_in(mut self, url: &str) -> Result<Self, ParseError> {
        let url = parse_index_url(url)?;
        if let Some(login) = Login::in_url(&url) {
            self.index_logins.push(IndexLogin { url, login });
        }
        Ok(self)
    }

    /// Like [`login_in`](Self::login_in), for a login that is not in the URL.
    pub fn login_at(mut self, url: &str, user: &str, password: &str) -> Result<Self, ParseError> {
        let login = Login::new(user.as_bytes(), password.as_bytes());
        let url = parse_index_url(url)?;
        self.index_logins.push(IndexLogin { url, login });
        Ok(self)
    }

    /// Lets a review reach this host, given by its name or by a URL, even if its address is private.
    /// Otherwise the old side or an index that is set has to name it.
    pub fn allow_host(mut self, host: &str) -> Result<Self, ParseError> {
        let scheme = if host.contains("://") { "" } else { "http://" };
        let url = parse_index_url(&format!("{scheme}{host}"))?;
        self.allowed_hosts.extend(url.host_str().map(str::to_owned));
        Ok(self)
    }

    /// The longest wait for a connection, and for the next bytes on it. After that time an answer
    /// must also have come at 1 KiB/s or more.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(Duration::from_secs(u32::MAX.into()));
        self
    }

    /// How often a request is repeated after a fault that may pass.
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Whether a server that gives no answer under one gives none under the other.
    pub(in crate::fetch::index) fn connects_like(&self, other: &Self) -> bool {
        self.http_proxy == other.http_proxy
            && self.https_proxy == other.https_proxy
            && self.no_proxy == other.no_proxy
            && self.timeout == other.timeout
    }
}

/// Its error quotes none of the text, since in what is no URL a token cannot be told from the rest.
pub(in crate::fetch::index) fn parse_index_url(url: &str) -> Result<Url, ParseError> {
    web_url(url, None).map_err(|why| {
        let hint = if url.contains('@') {
            "; in a login, `#`, `/` and `?` must be percent-encoded"
        } else {
            ""
        };
        ParseError::new("index", "…", format!("it is {why}{hint}"))
    })
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network")
            .field("roots", &self.roots.len())
            .field("timeout", &self.timeout)
            .field("retries", &self.retries)
            .finish_non_exhaustive()
    }
}

//! The settings for connections: root certificates, proxies, credentials, timeouts and retries.

use super::credentials::{CredentialStore, Credentials};
use crate::error::ParseError;
use crate::fetch::index::errors::parse_http_url;
use std::fmt;
use std::time::Duration;
use url::Url;

/// How a [`Fetcher`](crate::Fetcher) connects to servers. Nothing is read from the environment, so
/// https works only once [root certificates](Self::roots) are added.
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Network {
    pub(super) roots: Vec<Vec<u8>>,
    pub(super) http_proxy: Option<String>,
    pub(super) https_proxy: Option<String>,
    pub(super) no_proxy: String,
    pub(super) credentials: CredentialStore,
    /// Each host is in the form of `Url::host_str`.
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
    /// Starts with a timeout of 15 s, 3 retries, and no certificates, proxies or credentials.
    pub fn new() -> Self {
        Self {
            roots: Vec::new(),
            http_proxy: None,
            https_proxy: None,
            no_proxy: String::new(),
            credentials: CredentialStore::default(),
            allowed_hosts: Vec::new(),
            timeout: Duration::from_secs(15),
            retries: 3,
        }
    }

    /// Adds root certificates in DER, such as those that the crate rustls-native-certs finds.
    pub fn roots(mut self, certificates: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let certificates = certificates.into_iter().map(|der| der.as_ref().to_vec());
        self.roots.extend(certificates);
        self
    }

    /// Sets the proxy for http URLs. The proxy is an http or https URL, and may have credentials.
    pub fn proxy_for_http(mut self, url: impl Into<String>) -> Self {
        self.http_proxy = Some(url.into());
        self
    }

    /// Sets the proxy for https URLs, in the same form.
    pub fn proxy_for_https(mut self, url: impl Into<String>) -> Self {
        self.https_proxy = Some(url.into());
        self
    }

    /// Sets the hosts that bypass the proxies, separated by commas. Each includes its subdomains
    /// and may have a port. `*` stands for all hosts.
    pub fn no_proxy(mut self, hosts: impl Into<String>) -> Self {
        self.no_proxy = hosts.into();
        self
    }

    /// Adds netrc credentials for a host. They are always sent to the configured indexes and to https on its
    /// default port. Other https ports and loopback addresses get them only after a 401 response.
    pub fn netrc_credentials(mut self, host: &str, user: &str, password: &str) -> Self {
        let credentials = Credentials::new(user.as_bytes(), password.as_bytes());
        let host = host.to_ascii_lowercase();
        self.credentials.by_host.insert(host, credentials);
        self
    }

    /// Adds any credentials in a URL such as `https://user:password@host/simple`. They are sent only to that
    /// scheme, host and port. Among several URLs on one server, the longest common path wins.
    pub fn credentials_in_url(mut self, url: &str) -> Result<Self, ParseError> {
        let url = parse_index_url(url)?;
        if let Some(credentials) = Credentials::in_url(&url) {
            self.credentials.by_index.push((url, credentials));
        }
        Ok(self)
    }

    /// Works like [`credentials_in_url`](Self::credentials_in_url), for credentials that are not in the URL.
    pub fn index_credentials(
        mut self,
        url: &str,
        user: &str,
        password: &str,
    ) -> Result<Self, ParseError> {
        let url = parse_index_url(url)?;
        let credentials = Credentials::new(user.as_bytes(), password.as_bytes());
        self.credentials.by_index.push((url, credentials));
        Ok(self)
    }

    /// Lets a review reach this host, given by its name or by a URL, even if its address is private.
    /// Otherwise only the private hosts of the old side and of the configured indexes are allowed.
    pub fn allow_host(mut self, host: &str) -> Result<Self, ParseError> {
        let scheme = if host.contains("://") { "" } else { "http://" };
        let url = parse_index_url(&format!("{scheme}{host}"))?;
        self.allowed_hosts.extend(url.host_str().map(str::to_owned));
        Ok(self)
    }

    /// Sets the timeout for connecting and for each read. A response that takes longer than this in total
    /// must also average at least 1 KiB/s.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = timeout.min(Duration::from_secs(u32::MAX.into()));
        self
    }

    /// Sets how often a request is repeated after a transient failure.
    pub fn retries(mut self, retries: u32) -> Self {
        self.retries = retries;
        self
    }

    /// Whether both have the same proxies and timeout, so that a server unreachable for one is so for both.
    pub(crate) fn connects_like(&self, other: &Self) -> bool {
        self.http_proxy == other.http_proxy
            && self.https_proxy == other.https_proxy
            && self.no_proxy == other.no_proxy
            && self.timeout == other.timeout
    }
}

/// Errors omit the URL, since a token could be anywhere in an invalid one.
pub(crate) fn parse_index_url(url: &str) -> Result<Url, ParseError> {
    parse_http_url(url, None).map_err(|why| {
        let hint = if url.contains('@') {
            "; in a user name or password, `#`, `/` and `?` must be percent-encoded"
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

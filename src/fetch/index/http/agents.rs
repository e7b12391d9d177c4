//! The pools of connections: direct, and through each proxy.

use super::network::Network;
use super::private::{PublicResolver, is_known_to_be_private};
use super::tls::TlsConnector;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::index::fault::{fault, web_url};
use percent_encoding::percent_decode_str;
use std::sync::OnceLock;
use ureq::unversioned::resolver::{DefaultResolver, Resolver};
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, TcpConnector};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::Url;

/// The head of an answer may take so many time-outs in all.
const TIMEOUTS_FOR_A_HEAD: u32 = 2;

/// Each is made when it is first needed, so that a proxy that is not used cannot be at fault.
pub(super) struct Agents<'a> {
    network: &'a Network,
    kept_connections: usize,
    direct: OnceLock<Agent>,
    direct_to_public_hosts: OnceLock<Agent>,
    proxied_http: OnceLock<Result<Agent>>,
    proxied_https: OnceLock<Result<Agent>>,
}

impl<'a> Agents<'a> {
    pub fn new(network: &'a Network, kept_connections: usize) -> Self {
        Self {
            network,
            kept_connections,
            direct: OnceLock::new(),
            direct_to_public_hosts: OnceLock::new(),
            proxied_http: OnceLock::new(),
            proxied_https: OnceLock::new(),
        }
    }

    /// `None` if the host must be public, and is known not to be.
    pub fn for_url(&self, url: &Url, must_be_public: bool) -> Result<Option<&Agent>> {
        let (proxy, proxied) = match url.scheme() {
            "https" => (&self.network.https_proxy, &self.proxied_https),
            _ => (&self.network.http_proxy, &self.proxied_http),
        };
        let proxy = proxy
            .as_ref()
            .filter(|_| !is_exempt(url, &self.network.no_proxy));
        let agent = match proxy {
            Some(_) if must_be_public && is_known_to_be_private(url) => return Ok(None),
            Some(proxy) => {
                let new = || Ok(self.agent(Some(parse_proxy(proxy)?), DefaultResolver::default()));
                proxied.get_or_init(new).as_ref().map_err(Error::clone)?
            }
            None if must_be_public => self
                .direct_to_public_hosts
                .get_or_init(|| self.agent(None, PublicResolver::default())),
            None => self
                .direct
                .get_or_init(|| self.agent(None, DefaultResolver::default())),
        };
        Ok(Some(agent))
    }

    /// Makes every read and write that is waiting fail.
    pub fn shut_down(&self) {
        let direct = [&self.direct, &self.direct_to_public_hosts].map(OnceLock::get);
        let proxied = [&self.proxied_http, &self.proxied_https].map(|it| it.get()?.as_ref().ok());
        for agent in direct.into_iter().chain(proxied).flatten() {
            agent.clone().shutdown();
        }
    }

    fn agent(&self, proxy: Option<Proxy>, resolver: impl Resolver) -> Agent {
        let timeout = self.network.timeout;
        let config = Agent::config_builder()
            .proxy(proxy)
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("truewheel/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections(self.kept_connections)
            .max_idle_connections_per_host(self.kept_connections)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout))
            .timeout_recv_response(Some(timeout * TIMEOUTS_FOR_A_HEAD))
            .build();
        let connector =
            ().chain(ConnectProxyConnector::default())
                .chain(TcpConnector::default())
                .chain(TlsConnector::new(&self.network.roots));
        Agent::with_parts(config, connector, resolver)
    }
}

/// No error quotes it, since it may have a password in any place.
fn parse_proxy(text: &str) -> Result<Proxy> {
    let unusable = |why: &str| {
        fault(
            ErrorKind::Unavailable,
            format!("the proxy that is set is {why}"),
        )
    };
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url = web_url(&format!("{scheme}{text}"), None).map_err(|why| unusable(&why))?;
    let protocol = match url.scheme() {
        "https" => ProxyProtocol::Https,
        _ => ProxyProtocol::Http,
    };
    let mut proxy = Proxy::builder(protocol)
        .host(url.host_str().unwrap_or_default())
        .port(url.port_or_known_default().unwrap_or_default());
    let decode = |text| percent_decode_str(text).decode_utf8_lossy();
    if !url.username().is_empty() {
        let password = decode(url.password().unwrap_or_default());
        proxy = proxy.username(&decode(url.username())).password(&password);
    }
    proxy.build().map_err(|_| unusable("no valid URL"))
}

fn is_exempt(url: &Url, no_proxy: &str) -> bool {
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let spellings = [host.trim_matches(['[', ']']), host, &with_port];
    no_proxy
        .to_ascii_lowercase()
        .split(',')
        .map(str::trim)
        .any(|entry| {
            let domain = entry.trim_start_matches(['*', '.']);
            let is_within = |name: &&str| *name == domain || name.ends_with(&format!(".{domain}"));
            entry == "*" || (!domain.is_empty() && spellings.iter().any(is_within))
        })
}

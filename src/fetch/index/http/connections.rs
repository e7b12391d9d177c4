//! Opening connections: directly or through a proxy, and for an untrusted lock only to public
//! addresses.

use super::network::Network;
use super::tls::TlsConnector;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::index::errors::{fetch_error, parse_http_url};
use percent_encoding::percent_decode_str;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::OnceLock;
use std::time::Duration;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, NextTimeout, TcpConnector};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::{Host, Url};

/// The headers of a response may take this many times the timeout in total.
const HEADER_TIMEOUT_FACTOR: u32 = 2;
/// This timeout is short because a machine behind a proxy may have no DNS at all.
const DNS_TIMEOUT_BEHIND_PROXY: Duration = Duration::from_secs(2);

/// Each pool is created on first use, so that an invalid proxy that is not needed causes no error.
pub(crate) struct ConnectionPools<'a> {
    network: &'a Network,
    max_idle: usize,
    direct: OnceLock<Agent>,
    public_only: OnceLock<Agent>,
    proxied_http: OnceLock<Result<Agent>>,
    proxied_https: OnceLock<Result<Agent>>,
}

impl<'a> ConnectionPools<'a> {
    pub fn new(network: &'a Network, max_idle: usize) -> Self {
        Self {
            network,
            max_idle,
            direct: OnceLock::new(),
            public_only: OnceLock::new(),
            proxied_http: OnceLock::new(),
            proxied_https: OnceLock::new(),
        }
    }

    /// Returns `None` if the host must be public, and is known to be private.
    pub(super) fn for_url(&self, url: &Url, must_be_public: bool) -> Result<Option<&Agent>> {
        let (proxy, proxied) = match url.scheme() {
            "https" => (&self.network.https_proxy, &self.proxied_https),
            _ => (&self.network.http_proxy, &self.proxied_http),
        };
        let agent = match proxy {
            Some(proxy) if !bypasses_proxy(url, &self.network.no_proxy) => {
                if must_be_public && is_known_to_be_private(url) {
                    return Ok(None);
                }
                let new = || Ok(self.agent(Some(parse_proxy(proxy)?), DefaultResolver::default()));
                proxied.get_or_init(new).as_ref().map_err(Error::clone)?
            }
            _ if must_be_public => self
                .public_only
                .get_or_init(|| self.agent(None, PublicResolver::default())),
            _ => self
                .direct
                .get_or_init(|| self.agent(None, DefaultResolver::default())),
        };
        Ok(Some(agent))
    }

    /// Makes every blocked read and write fail.
    pub fn shut_down(&self) {
        let direct = [&self.direct, &self.public_only].map(OnceLock::get);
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
            .max_idle_connections(self.max_idle)
            .max_idle_connections_per_host(self.max_idle)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout))
            .timeout_recv_response(Some(timeout * HEADER_TIMEOUT_FACTOR))
            .build();
        let connector =
            ().chain(ConnectProxyConnector::default())
                .chain(TcpConnector::default())
                .chain(TlsConnector::new(&self.network.roots));
        Agent::with_parts(config, connector, resolver)
    }
}

/// Errors omit the proxy URL, which may contain a password.
fn parse_proxy(text: &str) -> Result<Proxy> {
    let unusable = |why: &str| {
        let message = format!("the configured proxy is {why}");
        fetch_error(ErrorKind::Unavailable, message)
    };
    let scheme = if text.contains("://") { "" } else { "http://" };
    let url = parse_http_url(&format!("{scheme}{text}"), None).map_err(|why| unusable(&why))?;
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
    proxy.build().map_err(|_| unusable("not a valid URL"))
}

fn bypasses_proxy(url: &Url, no_proxy: &str) -> bool {
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let spellings = [host.trim_matches(['[', ']']), host, &with_port];
    no_proxy.to_ascii_lowercase().split(',').any(|entry| {
        let domain = entry.trim().trim_start_matches(['*', '.']);
        let is_within = |name: &&str| *name == domain || name.ends_with(&format!(".{domain}"));
        entry.trim() == "*" || (!domain.is_empty() && spellings.iter().any(is_within))
    })
}

#[derive(Debug, thiserror::Error)]
#[error("the host has a private address")]
pub(super) struct PrivateAddress;

/// Refuses a host with a private address. The connection uses the very addresses that were
/// checked, which prevents DNS rebinding.
#[derive(Debug, Default)]
struct PublicResolver(DefaultResolver);

impl Resolver for PublicResolver {
    fn resolve(
        &self,
        uri: &Uri,
        config: &Config,
        timeout: NextTimeout,
    ) -> Result<ResolvedSocketAddrs, ureq::Error> {
        let addresses = self.0.resolve(uri, config, timeout)?;
        if addresses.iter().any(|address| is_private(address.ip())) {
            return Err(ureq::Error::Other(Box::new(PrivateAddress)));
        }
        Ok(addresses)
    }
}

/// Checks a host that a proxy will resolve itself. A name that this machine cannot resolve is left
/// to the proxy's own rules.
fn is_known_to_be_private(url: &Url) -> bool {
    let name = match url.host() {
        Some(Host::Domain(name)) => name,
        Some(Host::Ipv4(address)) => return is_private(address.into()),
        Some(Host::Ipv6(address)) => return is_private(address.into()),
        None => return true,
    };
    if name.trim_end_matches('.').rsplit('.').next() == Some("localhost") {
        return true;
    }
    let Ok(uri) = format!("http://{name}").parse::<Uri>() else {
        return false;
    };
    let timeout = NextTimeout {
        after: DNS_TIMEOUT_BEHIND_PROXY.into(),
        ..NextTimeout::default()
    };
    let config = Config::builder().proxy(None).build();
    let resolved = PublicResolver::default().resolve(&uri, &config, timeout);
    matches!(resolved, Err(ureq::Error::Other(_)))
}

fn is_private(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_private_v4(address),
        IpAddr::V6(address) => is_private_v6(address),
    }
}

fn is_private_v4(address: Ipv4Addr) -> bool {
    // Some clouds have their metadata service in the last two ranges.
    let is_reserved = matches!(
        address.octets(),
        [0, ..] | [100, 64..128, ..] | [192, 0, 0, _]
    );
    is_reserved
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_broadcast()
        || address.is_multicast()
}

fn is_private_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and IPv4-compatible addresses embed an IPv4 address in their last 32 bits.
        [0x64, 0xff9b, ..] | [0, 0, 0, 0, 0, 0, ..] => {
            is_private_v4(Ipv4Addr::from_bits(address.to_bits() as u32))
        }
        // These are the site-local and the multicast addresses.
        [0xfec0..=0xffff, ..] => true,
        _ => address.is_unique_local() || address.is_unicast_link_local(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// No request is made: these hosts are judged by their text.
    #[test]
    fn every_spelling_of_a_private_address_is_private() {
        let is_refused =
            |host: &str| is_known_to_be_private(&Url::parse(&format!("http://{host}/")).unwrap());
        let private = "127.0.0.2 127.1 0x7f000001 2130706433 0.0.0.0 10.1.2.3 172.31.0.1 192.168.0.1 \
                       169.254.0.1 100.64.0.1 [::1] [::] [::ffff:10.0.0.1] [64:ff9b::10.0.0.1] \
                       [fd00::1] [fe80::1] [fec0::1] localhost LOCALHOST. wheels.localhost";
        for host in private.split_whitespace() {
            assert!(is_refused(host), "{host}");
        }
        for host in ["192.0.2.1", "[2001:db8::1]", "[64:ff9b::192.0.2.1]"] {
            assert!(!is_refused(host), "{host}");
        }
    }
}

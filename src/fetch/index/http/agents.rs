//! The pools of connections: direct, and through each proxy.

use super::network::Network;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::index::fault::{fault, web_url};
use percent_encoding::percent_decode_str;
use std::sync::{Arc, OnceLock};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::Url;

const KEPT_CONNECTIONS: usize = 48;
/// The head of an answer may take so many time-outs in all.
const TIMEOUTS_FOR_A_HEAD: u32 = 2;

/// Each is made when it is first needed, so that a proxy that is not used cannot be at fault.
pub(super) struct Agents<'a> {
    network: &'a Network,
    direct: OnceLock<Agent>,
    proxied_http: OnceLock<Result<Agent>>,
    proxied_https: OnceLock<Result<Agent>>,
}

impl<'a> Agents<'a> {
    pub fn new(network: &'a Network) -> Self {
        Self {
            network,
            direct: OnceLock::new(),
            proxied_http: OnceLock::new(),
            proxied_https: OnceLock::new(),
        }
    }

    pub fn for_url(&self, url: &Url) -> Result<&Agent> {
        let (proxy, proxied) = match url.scheme() {
            "https" => (&self.network.https_proxy, &self.proxied_https),
            _ => (&self.network.http_proxy, &self.proxied_http),
        };
        match proxy {
            Some(proxy) if !is_exempt(url, &self.network.no_proxy) => {
                let agent = proxied.get_or_init(|| Ok(self.agent(Some(parse_proxy(proxy)?))));
                agent.as_ref().map_err(Error::clone)
            }
            _ => Ok(self.direct.get_or_init(|| self.agent(None))),
        }
    }

    fn agent(&self, proxy: Option<Proxy>) -> Agent {
        let roots = self.network.roots.iter();
        let roots = roots.map(|der| Certificate::from_der(der).to_owned());
        #[expect(
            deprecated,
            reason = "the other provider adds post-quantum keys, and minutes to each build"
        )]
        let ring = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::Specific(Arc::new(roots.collect())))
            .unversioned_rustls_crypto_provider(Arc::new(ring));
        let timeout = self.network.timeout;
        Agent::config_builder()
            .tls_config(tls.build())
            .proxy(proxy)
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("truewheel/", env!("CARGO_PKG_VERSION")))
            .max_idle_connections(KEPT_CONNECTIONS)
            .max_idle_connections_per_host(KEPT_CONNECTIONS)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout))
            .timeout_recv_response(Some(timeout * TIMEOUTS_FOR_A_HEAD))
            .build()
            .new_agent()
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

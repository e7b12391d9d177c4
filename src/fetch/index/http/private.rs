//! Keeping a request that a new lock chose out of the machine's own network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::time::Duration;
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{DefaultResolver, ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::NextTimeout;
use url::{Host, Url};

/// A machine behind a proxy may have no name service at all.
const LOOKUP_BEHIND_A_PROXY: Duration = Duration::from_secs(2);

#[derive(Debug, thiserror::Error)]
#[error("the host has a private address")]
pub(super) struct PrivateAddress;

/// Refuses a host with a private address. The connection is made to the very addresses that were
/// checked, so a name cannot answer otherwise the second time.
#[derive(Debug, Default)]
pub(super) struct PublicResolver(DefaultResolver);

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

/// For a request through a proxy, which looks the host up itself. A name that this machine does not
/// know is left to the proxy's own rules.
pub(super) fn is_known_to_be_private(url: &Url) -> bool {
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
        after: LOOKUP_BEHIND_A_PROXY.into(),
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
        // NAT64 and the old compatible form stand for the IPv4 address at their end.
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
    fn every_spelling_of_an_inner_address_is_private() {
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

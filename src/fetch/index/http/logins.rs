//! Which login may go to which server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use percent_encoding::percent_decode_str;
use std::collections::HashMap;
use url::{Host, Origin, Url};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Login {
    /// The value of the Authorization header.
    pub header: String,
    has_password: bool,
}

impl Login {
    pub fn new(user: &[u8], password: &[u8]) -> Self {
        Self {
            header: format!("Basic {}", BASE64.encode([user, b":", password].concat())),
            has_password: !password.is_empty(),
        }
    }

    pub fn in_url(url: &Url) -> Option<Self> {
        if url.username().is_empty() && url.password().is_none() {
            return None;
        }
        let decode = |text| Vec::from_iter(percent_decode_str(text));
        Some(Self::new(
            &decode(url.username()),
            &decode(url.password().unwrap_or_default()),
        ))
    }
}

pub(super) enum Offer {
    None,
    AtOnce(Login),
    IfAsked(Login),
    /// There is one for the host, but anyone on the way could read it.
    Withheld,
}

pub(super) struct Logins<'a> {
    pub by_host: &'a HashMap<String, Login>,
    pub by_origin: &'a HashMap<Origin, Login>,
    /// The indexes that the user has set.
    pub indexes: &'a [&'a Url],
}

impl Logins<'_> {
    /// `earlier` are the URLs that led to this one. A login in one holds for its origin alone.
    pub fn offer(&self, url: &Url, earlier: &[&Url]) -> Offer {
        let has_its_origin = |other: &&&Url| other.origin() == url.origin();
        let urls = [&url].into_iter().chain(earlier).chain(self.indexes);
        let in_urls = urls
            .filter(has_its_origin)
            .filter_map(|it| Login::in_url(it));
        let mut logins = Vec::from_iter(in_urls);
        logins.extend(self.by_origin.get(&url.origin()).cloned());
        if let Some(login) = logins.iter().find(|login| login.has_password) {
            return Offer::AtOnce(login.clone());
        }
        // A user without a password may be a token. As in pip, netrc comes before it.
        let is_of_an_index = self.indexes.iter().any(|index| has_its_origin(&index));
        match (self.offer_for_host(url, is_of_an_index), logins.first()) {
            (Offer::None | Offer::Withheld, Some(login)) => Offer::AtOnce(login.clone()),
            (offer, _) => offer,
        }
    }

    fn offer_for_host(&self, url: &Url, is_of_an_index: bool) -> Offer {
        let Some(login) = url.host_str().and_then(|host| self.by_host.get(host)) else {
            return Offer::None;
        };
        // Such a login names no scheme or port, and a lock can name any.
        let is_https = url.scheme() == "https";
        if is_of_an_index || (is_https && url.port().is_none()) {
            Offer::AtOnce(login.clone())
        } else if is_https || is_loopback(url) {
            Offer::IfAsked(login.clone())
        } else {
            Offer::Withheld
        }
    }
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_for_a_host_does_not_go_out_in_the_clear_on_the_word_of_a_lock() {
        let by_host = HashMap::from([("wheels.test".to_owned(), Login::new(b"me", b"key"))]);
        let index = Url::parse("http://wheels.test:8080/simple").unwrap();
        let logins = Logins {
            by_host: &by_host,
            by_origin: &HashMap::new(),
            indexes: &[&index],
        };
        let offer = |url| logins.offer(&Url::parse(url).unwrap(), &[]);
        assert!(matches!(
            offer("http://wheels.test:8080/a"),
            Offer::AtOnce(_)
        ));
        assert!(matches!(
            offer("https://WHEELS.test:443/a"),
            Offer::AtOnce(_)
        ));
        assert!(matches!(
            offer("https://wheels.test:8443/a"),
            Offer::IfAsked(_)
        ));
        assert!(matches!(offer("http://wheels.test/a"), Offer::Withheld));
        assert!(matches!(
            offer("https://wheels.test.other.test/a"),
            Offer::None
        ));
    }
}

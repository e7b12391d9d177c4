//! Which login may go to which server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use percent_encoding::percent_decode_str;
use std::cmp::Reverse;
use std::collections::HashMap;
use url::{Host, Url};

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

#[derive(Clone, PartialEq, Eq)]
pub(super) struct IndexLogin {
    pub url: Url,
    pub login: Login,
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
    pub of_indexes: &'a [IndexLogin],
    /// The indexes that the user has set.
    pub indexes: &'a [&'a Url],
}

impl Logins<'_> {
    /// `earlier` are the URLs that led to this one. A login in one holds for its origin alone.
    pub fn offer(&self, url: &Url, earlier: &[&Url]) -> Offer {
        let has_its_origin = |other: &&&Url| other.origin() == url.origin();
        let leading = Vec::from_iter([&url].into_iter().chain(earlier).filter(has_its_origin));
        let mut logins = Vec::from_iter(leading.iter().filter_map(|it| Login::in_url(it)));

        // One server can have several indexes, each with a login of its own.
        let in_urls = self
            .indexes
            .iter()
            .filter_map(|it| Some((*it, Login::in_url(it)?)));
        let given = self.of_indexes.iter().map(|it| (&it.url, it.login.clone()));
        let mut known = Vec::from_iter(in_urls.chain(given).filter(|(it, _)| has_its_origin(&it)));
        known.sort_by_key(|(index, _)| {
            Reverse(leading.iter().map(|it| shared_segments(it, index)).max())
        });
        logins.extend(known.into_iter().map(|(_, login)| login));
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

/// How many segments their paths start with alike.
fn shared_segments(a: &Url, b: &Url) -> usize {
    let pairs = a.path().split('/').zip(b.path().split('/'));
    pairs.take_while(|(a, b)| a == b).count()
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
    fn each_index_on_a_server_gets_its_own_login() {
        let at = |path: &str| Url::parse(&format!("https://wheels.test/{path}")).unwrap();
        let of_indexes = ["a", "b"].map(|feed| IndexLogin {
            url: at(&format!("{feed}/simple")),
            login: Login::new(feed.as_bytes(), b"key"),
        });
        let logins = Logins {
            by_host: &HashMap::new(),
            of_indexes: &of_indexes,
            indexes: &[],
        };
        for own in &of_indexes {
            let page = own.url.join("simple/demo/").unwrap();
            for offer in [
                logins.offer(&page, &[]),
                logins.offer(&at("files/x"), &[&own.url]),
            ] {
                assert!(matches!(offer, Offer::AtOnce(login) if login == own.login));
            }
        }
    }

    #[test]
    fn a_login_for_a_host_does_not_go_out_in_the_clear_on_the_word_of_a_lock() {
        let by_host = HashMap::from([("wheels.test".to_owned(), Login::new(b"me", b"key"))]);
        let index = Url::parse("http://wheels.test:8080/simple").unwrap();
        let logins = Logins {
            by_host: &by_host,
            of_indexes: &[],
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

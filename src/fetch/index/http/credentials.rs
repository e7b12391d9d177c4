//! Deciding which credentials may be sent to which server.

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use percent_encoding::percent_decode_str;
use std::cmp::Reverse;
use std::collections::HashMap;
use url::{Host, Url};

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Credentials {
    /// The value of the Authorization header.
    pub header: String,
    has_password: bool,
}

impl Credentials {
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
        let password = decode(url.password().unwrap_or_default());
        Some(Self::new(&decode(url.username()), &password))
    }
}

/// Whether and when a request sends credentials.
pub(super) enum Auth {
    None,
    Always(Credentials),
    /// The credentials are sent only after a response of 401.
    IfAsked(Credentials),
    /// netrc has credentials for the host, but plain http would expose them.
    Withheld,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct CredentialStore {
    /// The entries of netrc, by host in lower case.
    pub by_host: HashMap<String, Credentials>,
    pub by_index: Vec<(Url, Credentials)>,
}

impl CredentialStore {
    /// `referrers` are the URLs that led to `url`, and `user_indexes` are those that the user has
    /// set. The credentials in any URL are valid for its origin alone.
    pub fn auth_for(&self, url: &Url, referrers: &[&Url], user_indexes: &[&Url]) -> Auth {
        let is_same_origin = |other: &Url| other.origin() == url.origin();
        let mut trail = [&[url], referrers].concat();
        trail.retain(|it| is_same_origin(it));
        let mut candidates = Vec::from_iter(trail.iter().filter_map(|it| Credentials::in_url(it)));

        // One server can have several indexes with different credentials. The longest common path wins.
        let mut indexes = Vec::new();
        for index in user_indexes {
            indexes.extend(Credentials::in_url(index).map(|it| (*index, it)));
        }
        indexes.extend(self.by_index.iter().map(|(index, it)| (index, it.clone())));
        indexes.retain(|(index, _)| is_same_origin(index));
        let nearness = |index: &Url| trail.iter().map(|it| shared_segments(it, index)).max();
        indexes.sort_by_key(|(index, _)| Reverse(nearness(index)));
        candidates.extend(indexes.into_iter().map(|(_, credentials)| credentials));
        if let Some(credentials) = candidates.iter().find(|it| it.has_password) {
            return Auth::Always(credentials.clone());
        }
        // A user name without a password may be a token. As in pip, netrc comes before it.
        let is_user_index = user_indexes.iter().any(|index| is_same_origin(index));
        match (self.auth_from_netrc(url, is_user_index), candidates.first()) {
            (Auth::None | Auth::Withheld, Some(token)) => Auth::Always(token.clone()),
            (auth, _) => auth,
        }
    }

    fn auth_from_netrc(&self, url: &Url, is_user_index: bool) -> Auth {
        let Some(credentials) = url.host_str().and_then(|host| self.by_host.get(host)) else {
            return Auth::None;
        };
        // netrc matches by host alone, and an untrusted lock can choose any scheme and port.
        let is_https = url.scheme() == "https";
        if is_user_index || (is_https && url.port().is_none()) {
            Auth::Always(credentials.clone())
        } else if is_https || is_loopback(url) {
            Auth::IfAsked(credentials.clone())
        } else {
            Auth::Withheld
        }
    }
}

/// The number of leading path segments that two URLs share.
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
    fn each_index_on_a_server_gets_its_own_credentials() {
        let at = |path: &str| Url::parse(&format!("https://wheels.test/{path}")).unwrap();
        let mut store = CredentialStore::default();
        for feed in ["a", "b"] {
            let credentials = Credentials::new(feed.as_bytes(), b"key");
            store
                .by_index
                .push((at(&format!("{feed}/simple")), credentials));
        }
        for (index, own) in &store.by_index {
            let page = index.join("simple/demo/").unwrap();
            for auth in [
                store.auth_for(&page, &[], &[]),
                store.auth_for(&at("files/x"), &[index], &[]),
            ] {
                assert!(matches!(auth, Auth::Always(sent) if sent == *own));
            }
        }
    }

    #[test]
    fn a_lock_cannot_make_netrc_credentials_go_over_plain_http() {
        let mut store = CredentialStore::default();
        let credentials = Credentials::new(b"me", b"key");
        store.by_host.insert("wheels.test".to_owned(), credentials);
        let index = Url::parse("http://wheels.test:8080/simple").unwrap();
        let auth = |url| store.auth_for(&Url::parse(url).unwrap(), &[], &[&index]);
        assert!(matches!(auth("http://wheels.test:8080/a"), Auth::Always(_)));
        assert!(matches!(auth("https://WHEELS.test:443/a"), Auth::Always(_)));
        assert!(matches!(
            auth("https://wheels.test:8443/a"),
            Auth::IfAsked(_)
        ));
        assert!(matches!(auth("http://wheels.test/a"), Auth::Withheld));
        assert!(matches!(
            auth("https://wheels.test.other.test/a"),
            Auth::None
        ));
    }
}

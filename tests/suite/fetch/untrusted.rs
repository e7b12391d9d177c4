//! Where credentials go, and where a lock or an index can lead.

use super::{FILE, bare, fetcher, get, release, stored};
use crate::scratch;
use crate::support::put;
use crate::support::server::{Fault, Server};
use sha2::Digest;
use std::path::Path;
use truewheel::fetch::FetchSource;
use truewheel::{ErrorKind, Fetched, Fetcher, Lock, Network, Provider, Result, WheelRequest};

fn of_lock(fetcher: &Fetcher, folder: &Path, place: &str) -> Result<Fetched> {
    let sha256 = hex::encode(sha2::Sha256::digest(release("1.0").bytes()));
    let text = format!(
        "lock-version = '1.0'\n[[packages]]\nname = 'demo'\nversion = '1.0'\n\
         wheels = [{{name = '{FILE}', {place}, hashes = {{sha256 = '{sha256}'}}}}]\n"
    );
    let lock = Lock::open(put(folder, "pylock.toml", text)).unwrap();
    fetcher.fetch_one(&WheelRequest::of_locked(&lock, &lock.packages()[0]).unwrap())
}

#[test]
fn a_login_goes_only_to_its_origin_and_is_never_written() {
    let (private, mirror) = (Server::of([&release("1.0")]), Server::of([&release("1.0")]));
    private.state().login = Some("me:s3/cret");
    private.fail(FILE, [Fault::Redirect(mirror.url(FILE))]);
    let cache = scratch();
    let with_login = |login: &str| {
        bare(&cache)
            .index(&private.index().replace("//", &format!("//{login}@")))
            .unwrap()
    };

    let refused = get(&with_login("me:s3%2Fcrets"), "demo==1.0").unwrap_err();
    assert!(
        refused.to_string().contains("rejected the credentials"),
        "{refused}"
    );
    private.fail(FILE, [Fault::Redirect(mirror.url(FILE))]);
    let fetcher = with_login("me:s3%2Fcret");
    let fetched = get(&fetcher, "demo==1.0").unwrap();
    of_lock(
        &fetcher,
        scratch().path(),
        &format!("url = '{}'", mirror.url(FILE)),
    )
    .unwrap();
    assert_eq!(mirror.state().log, [(format!("/files/{FILE}"), false)]);

    let mut written = format!("{refused:?} {fetched:?} {fetcher:?}");
    for path in stored(&cache) {
        written += &String::from_utf8_lossy(&std::fs::read(path).unwrap());
    }
    assert!(!written.contains("s3%2F") && !written.contains("s3/") && !written.contains("bWU6czM"));
}

#[test]
fn a_login_for_a_host_goes_to_a_locks_server_only_if_it_asks() {
    let server = Server::of([&release("1.0")]);
    for login in [None, Some("me:key")] {
        let cache = scratch();
        server.state().login = login;
        let fetcher =
            bare(&cache).network(Network::new().netrc_credentials("127.0.0.1", "me", "key"));
        of_lock(
            &fetcher,
            cache.path(),
            &format!("url = '{}'", server.url(FILE)),
        )
        .unwrap();
        assert_eq!(server.state().log.last().unwrap().1, login.is_some());
    }
}

#[test]
fn a_lock_leads_only_to_the_web_and_into_its_own_folder() {
    let (cache, top) = (scratch(), scratch());
    let project = top.path().join("project");
    let outside = release("1.0").write(top.path());
    release("1.0").write(&project.join("vendor"));
    let fetch = |place: &str| of_lock(&bare(&cache), &project, place);
    assert_eq!(
        *fetch(&format!("path = 'vendor/{FILE}'")).unwrap().source(),
        FetchSource::Path
    );

    let outside = outside.display();
    let mut places = vec![
        format!("path = '../{FILE}'"),
        format!("path = '{outside}'"),
        format!("url = 'file://{outside}'"),
        format!("url = 'ftp://127.0.0.1/{FILE}'"),
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(top.path(), project.join("link")).unwrap();
        places.push(format!("path = 'link/{FILE}'"));
    }
    for place in places {
        assert_eq!(
            fetch(&place).unwrap_err().kind(),
            ErrorKind::Forbidden,
            "{place}"
        );
    }
}

#[test]
fn a_file_that_is_not_the_locks_is_not_kept() {
    let server = Server::of([&release("1.0").tampered()]);
    let cache = scratch();
    let error = of_lock(
        &bare(&cache),
        scratch().path(),
        &format!("url = '{}'", server.url(FILE)),
    )
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DigestMismatch);
    assert!(stored(&cache).is_empty());
}

#[test]
fn the_set_index_stands_in_for_a_locks_server_that_is_down() {
    let (down, mirror) = (Server::of([]), Server::of([&release("1.0")]));
    down.fail(FILE, [Fault::Status(503)]);
    let (fetcher, cache) = fetcher(&mirror);
    let fetched = of_lock(
        &fetcher,
        cache.path(),
        &format!("url = '{}'", down.url(FILE)),
    );
    assert_eq!(
        *fetched.unwrap().source(),
        FetchSource::Index(mirror.origin.clone())
    );
}

#[test]
fn a_name_on_an_index_does_not_become_a_path() {
    let server = Server::of([&release("1.0")]);
    let files = [
        format!("../../{FILE}"),
        "demo-1.0-py3-none-any/../../x.whl".to_owned(),
    ]
    .map(|name| serde_json::json!({"filename": name, "url": server.url(FILE), "hashes": {}}));
    let page = serde_json::json!({"meta": {"api-version": "1.0"}, "files": files}).to_string();
    server.fail(
        "demo",
        [Fault::Body(
            "application/vnd.pypi.simple.v1+json",
            page.into(),
        )],
    );
    let (fetcher, _cache) = fetcher(&server);
    assert!(get(&fetcher, "demo==1.0").is_err());
    assert!(server.downloads().is_empty());
}

#[test]
fn a_user_without_a_password_is_a_token_unless_netrc_has_the_host() {
    let server = Server::of([&release("1.0")]);
    for (login, network) in [
        ("me:", Network::new()),
        (
            "me:key",
            Network::new().netrc_credentials("127.0.0.1", "me", "key"),
        ),
    ] {
        server.state().login = Some(login);
        let cache = scratch();
        let fetcher = bare(&cache).network(network);
        let fetcher = fetcher.index(&server.index().replace("//", "//me@"));
        get(&fetcher.unwrap(), "demo==1.0").unwrap();
    }
}

#[test]
fn no_message_has_the_path_of_an_index() {
    let server = Server::of([&release("1.0")]);
    let secret = format!("{}/t0ken/simple", server.origin);
    let page = |text: &str| Fault::Body("text/html", text.into());
    let link = format!("<a href='{}/t0ken/{FILE}?t0ken'>", server.origin);
    for fault in [
        Fault::Status(404),
        Fault::Status(401),
        Fault::Status(403),
        Fault::Status(503),
        Fault::Cut,
        Fault::Redirect(format!("{}/t0ken", server.origin)),
        Fault::Body("image/png", Vec::new()),
        page("Sign in"),
        page("<h1>Links for demo</h1>"),
        page("<a href='demo-1.0-cp27-none-win32.whl'>"),
        page(&link),
    ] {
        server.fail("demo", [fault]);
        server.fail("t0ken", [Fault::Status(500)]);
        let cache = scratch();
        let error = get(&bare(&cache).index(&secret).unwrap(), "demo==1.0").unwrap_err();
        let text = format!("{error} {error:?}");
        assert!(
            text.contains(&server.origin) && !text.contains("t0ken"),
            "{text}"
        );
    }
}

#[test]
fn the_debug_form_of_network_settings_has_no_credentials() {
    let network = Network::new()
        .proxy_for_https("http://me:secret@proxy.test")
        .netrc_credentials("wheels.test", "me", "secret");
    let text = format!("{network:?}");
    assert!(
        !text.contains("secret") && !text.contains("Basic"),
        "{text}"
    );
}

#[test]
fn a_review_shows_only_the_host_of_a_url_in_a_providers_error() {
    use truewheel::{Error, Fetched, Lock, Provider, Result, Reviewer, WheelRequest};

    struct Failing;

    impl Provider for Failing {
        fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
            let url = "https://me:s3cret@wheels.test:8443/s3cret/demo?key=s3cret";
            let error = Error::of_provider(ErrorKind::Unavailable, url, format!("{url} is down"));
            vec![Err(error); requests.len()]
        }
    }

    let lock = |text: &str| Lock::from_bytes("lock", text.as_bytes()).unwrap().into();
    let reviewer = Reviewer::new().provider(Failing);
    let review = reviewer.review(&lock("demo==1"), &lock("demo==2")).unwrap();
    let json = serde_json::to_string(&review).unwrap();
    assert!(json.contains("https://wheels.test:8443 is down"), "{json}");
    assert!(!json.contains("s3cret"), "{json}");
}

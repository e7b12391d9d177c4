//! Each way in which a server can fail has its message, and leaves nothing in the cache.

use super::{FILE, bare, fetcher, get, release, stored};
use crate::scratch;
use crate::support::server::{Fault, Server};
use std::time::Duration;
use truewheel::{CancellationToken, ErrorKind, Limit, Limits, Network, Provider, Verifier};

#[test]
fn each_fault_has_its_own_message() {
    use ErrorKind::{DigestMismatch, Forbidden, NotFound, Unauthorized, Unavailable};
    let page = |kind, text: &str| Fault::Body(kind, text.into());
    let json = "application/vnd.pypi.simple.v1+json";
    let cases = [
        ("demo", Fault::Status(404), NotFound, "has no project demo"),
        (
            "demo",
            Fault::Status(403),
            Unauthorized,
            "does not have it, or requires credentials",
        ),
        ("demo", Fault::Status(401), Unauthorized, "keyring"),
        ("demo", Fault::Status(503), Unavailable, "returned 503"),
        ("demo", Fault::Cut, Unavailable, "closed the connection"),
        (
            "demo",
            page("text/html", "<form>Sign in</form>"),
            Unauthorized,
            "sign-in page",
        ),
        (
            "demo",
            page("image/png", ""),
            Unavailable,
            "is not a package index",
        ),
        (
            "demo",
            page(json, &"[".repeat(100_000)),
            Unavailable,
            "not a valid project page",
        ),
        (FILE, Fault::Status(404), NotFound, "returned 404"),
        (FILE, Fault::Cut, Unavailable, "closed the connection"),
        (
            FILE,
            page("text/html", "<html>Sign in"),
            Unauthorized,
            "sign-in page",
        ),
        (
            FILE,
            page("text/html", "\u{feff}\n<html>Sign in"),
            Unauthorized,
            "sign-in page",
        ),
        (
            FILE,
            Fault::Body("", release("1.0").tampered().bytes()),
            DigestMismatch,
            "digest that the index gives",
        ),
        (
            FILE,
            Fault::Redirect(format!("/files/{FILE}")),
            Unavailable,
            "redirects more than",
        ),
        (
            FILE,
            Fault::Redirect("file:///etc/passwd".into()),
            Forbidden,
            "not an http or https URL",
        ),
    ];
    for (name, fault, kind, words) in cases {
        let server = Server::of([&release("1.0")]);
        let (fetcher, cache) = fetcher(&server);
        server.fail(name, vec![fault; 20]);
        let error = get(&fetcher, "demo==1.0").unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(words),
            "{words}: {error:?}"
        );
        assert!(stored(&cache).is_empty(), "{words}");
        server.fail(name, []);
        assert!(get(&fetcher, "demo==1.0").is_ok());
    }
}

#[test]
fn a_transient_failure_is_retried() {
    let server = Server::of([&release("1.0")]);
    let (fetcher, _cache) = fetcher(&server);
    server.fail("demo", [Fault::Status(429)]);
    server.fail(FILE, [Fault::Cut]);
    assert!(get(&fetcher.network(Network::new().retries(1)), "demo==1.0").is_ok());
    assert_eq!(server.downloads(), [FILE, FILE]);
}

#[test]
fn a_server_that_asks_for_a_long_pause_is_not_asked_again() {
    for (pause, is_retried) in [
        ("0", true),
        ("3600", false),
        ("Sun, 06 Nov 1994 08:49:37 GMT", true),
        ("Fri, 01 Jan 2100 00:00:00 GMT", false),
    ] {
        let server = Server::of([&release("1.0")]);
        let (fetcher, _cache) = fetcher(&server);
        server.fail("demo", [Fault::RetryAfter(pause)]);
        let result = get(&fetcher.network(Network::new().retries(1)), "demo==1.0");
        assert_eq!(result.is_ok(), is_retried, "{pause}");
    }
}

#[test]
fn cancelling_ends_a_download_that_has_stalled_and_leaves_no_part() {
    let server = Server::of([&release("1.0")]);
    server.fail(FILE, [Fault::Stall]);
    let (fetcher, cache) = fetcher(&server);
    let token = CancellationToken::new();
    let fetcher = fetcher
        .network(Network::new().timeout(Duration::from_secs(3600)))
        .verifier(&Verifier::new().cancellation(token.clone()));
    std::thread::scope(|scope| {
        let run = scope.spawn(|| get(&fetcher, "demo==1.0"));
        while stored(&cache).is_empty() && !run.is_finished() {
            std::thread::yield_now();
        }
        token.cancel();
        assert_eq!(
            run.join().unwrap().unwrap_err().kind(),
            ErrorKind::Cancelled
        );
    });
    assert!(stored(&cache).is_empty());
}

#[test]
fn a_silent_server_is_given_up() {
    let server = Server::of([&release("1.0")]);
    let (fetcher, _cache) = fetcher(&server);
    server.fail("demo", [Fault::Silence]);
    let network = Network::new()
        .retries(0)
        .timeout(Duration::from_millis(100));
    let error = get(&fetcher.network(network), "demo==1.0").unwrap_err();
    assert!(error.to_string().contains("timed out"), "{error}");
}

#[test]
fn a_redirect_to_a_dead_host_marks_that_host_as_down_and_not_the_index() {
    let (index, dead) = (Server::of(&["1.0", "1.1"].map(release)), Server::of([]));
    index.fail(FILE, vec![Fault::Redirect(dead.url(FILE)); 2]);
    dead.fail(FILE, vec![Fault::Silence; 2]);
    let (fetcher, _cache) = fetcher(&index);
    let fetcher = fetcher.network(Network::new().retries(0).timeout(Duration::from_secs(2)));
    for _ in 0..2 {
        let error = get(&fetcher, "demo==1.0").unwrap_err();
        assert!(error.to_string().contains(&dead.origin), "{error}");
        get(&fetcher, "demo==1.1").unwrap();
    }
    assert_eq!(dead.downloads(), [FILE], "the dead host is waited for once");
}

#[test]
fn pages_and_downloads_have_limits() {
    let server = Server::of([&release("1.0")]);
    for limit in [Limit::PageSize, Limit::Download] {
        let (fetcher, cache) = fetcher(&server);
        let fetcher = fetcher.verifier(&Verifier::new().limits(Limits::new().with(limit, 100)));
        assert_eq!(get(&fetcher, "demo==1.0").unwrap_err().limit(), Some(limit));
        assert!(stored(&cache).is_empty());
    }
}

#[test]
fn one_failure_stops_no_other_request() {
    let server = Server::of(&["1.0", "1.1"].map(release));
    let (fetcher, _cache) = fetcher(&server);
    let requests = ["demo==1.0", "domo==1.0", "demo==1.1"].map(|text| text.parse().unwrap());
    assert!(
        fetcher
            .fetch(&requests)
            .iter()
            .map(Result::is_ok)
            .eq([true, false, true])
    );
}

#[test]
fn a_cancelled_run_asks_for_nothing() {
    let server = Server::of([&release("1.0")]);
    let (fetcher, _cache) = fetcher(&server);
    let token = CancellationToken::new();
    token.cancel();
    let fetcher = fetcher.verifier(&Verifier::new().cancellation(token));
    assert_eq!(
        get(&fetcher, "demo==1.0").unwrap_err().kind(),
        ErrorKind::Cancelled
    );
    assert!(server.state().log.is_empty());
}

#[test]
fn there_is_no_index_but_the_callers() {
    assert_eq!(
        get(&bare(&scratch()), "demo==1.0").unwrap_err().kind(),
        ErrorKind::NoIndex
    );
}

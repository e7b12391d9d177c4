//! A review against servers: which of them it may contact, and what their listings say.

use super::{facts, lock, plain, sha256};
use crate::scratch;
use crate::support::server::{Fault, Server};
use crate::support::uv_lock::lock_text_on;
use crate::support::{Built, project};
use truewheel::fetch::WheelChoice;
use truewheel::{Cache, Fetcher, Network, Review, Reviewer};

fn review_with(old: &str, new: &str, adapt: impl Fn(Fetcher) -> Fetcher) -> Review {
    let cache = scratch();
    let fetcher = Fetcher::new(Cache::new(cache.path())).network(Network::new().retries(0));
    let reviewer = Reviewer::new().provider(adapt(fetcher));
    reviewer.review(&lock(old), &lock(new)).unwrap()
}

/// The same server, under a name that a lock with its address does not have.
fn by_name(text: &str) -> String {
    text.replace("127.0.0.1", "localhost")
}

#[test]
fn a_new_lock_cannot_lead_to_a_private_host_that_nobody_else_names() {
    let (old, new) = (plain("demo", "1"), plain("demo", "2"));
    let (known, inner) = (Server::of([&old, &new]), Server::of([&new]));
    let before = lock_text_on(&known, &old);
    let moved = by_name(&lock_text_on(&inner, &new));
    let (index, url) = (by_name(&inner.index()), by_name(&inner.url(&new.file_name)));
    let link = format!("<a href='{url}'>");
    let on_known = format!("-i {}\ndemo==2", known.index());
    let redirect = Fault::Redirect(url.clone());

    for (after, fault) in [
        (moved.clone(), None),
        (format!("-i {index}\ndemo==2"), None),
        (format!("{on_known}\n--extra-index-url {index}"), None),
        (format!("--no-index\n-f {index}\ndemo==2"), None),
        (format!("demo @ {url}"), None),
        (
            on_known.clone(),
            Some(("demo", Fault::Body("text/html", link.into()))),
        ),
        (
            lock_text_on(&known, &new),
            Some((new.file_name.as_str(), redirect)),
        ),
    ] {
        if let Some((name, fault)) = fault {
            known.fail(name, [fault]);
        }
        let review = review_with(&before, &after, |it| it);
        let error = review.packages()[0].error().expect(&after).to_string();
        assert!(error.contains("--allow-host localhost"), "{error}");
        assert!(inner.state().log.is_empty(), "{after}");
    }

    let through_proxy = |it: Fetcher| it.network(Network::new().proxy_for_http(&inner.origin));
    assert!(!review_with("", &moved, through_proxy).is_complete());
    assert!(inner.state().log.is_empty());

    let allowed = |it: Fetcher| it.network(Network::new().allow_host("LOCALHOST").unwrap());
    assert!(review_with(&before, &moved, allowed).is_complete());
    assert!(review_with(&before, &moved, |it| it.index(&index).unwrap()).is_complete());
    assert!(review_with(&by_name(&before), &moved, |it| it).is_complete());
}

#[test]
fn a_release_that_its_index_has_dropped_is_yanked() {
    let (old, new) = (plain("demo", "1"), plain("demo", "2"));
    let server = Server::of([&old, &new]);
    let page = |text: &str| Fault::Body("text/html", text.into());
    let without_release = page("<a href='demo-1-py3-none-any.whl'>");
    let quarantined = page("<meta name=pypi:project-status content=quarantined>");
    let (before, after) = (lock_text_on(&server, &old), lock_text_on(&server, &new));
    for fault in [without_release.clone(), quarantined, Fault::Status(404)] {
        server.fail("demo", [fault]);
        let review = review_with(&before, &after, |it| it);
        assert_eq!(facts(&review), ["demo 1 2 upgraded compared yanked"]);
    }

    server.fail("demo", [without_release]);
    let pinned = format!(
        "-i {}\ndemo==2 --hash=sha256:{}",
        server.index(),
        sha256(&new)
    );
    let review = review_with(&before, &pinned, |it| it);
    assert_eq!(facts(&review), ["demo 1 2 upgraded incomplete yanked"]);

    // uv writes a page of `--find-links` as if it were an index.
    server.fail("demo", [Fault::Status(404)]);
    server.fail("simple", [page(&format!("<a href='{}'>", new.file_name))]);
    let review = review_with(&before, &after, |it| it);
    assert_eq!(facts(&review), ["demo 1 2 upgraded compared"]);
}

#[test]
fn the_index_tells_when_a_requirement_is_left_with_its_sdist() {
    let for_python_2 = project("demo", "2")
        .build()
        .named("demo-2-py2-none-any.whl");
    let (old, new) = (plain("demo", "1"), plain("demo", "3"));
    let server = Server::of([&old, &for_python_2, &new]);
    server.add("demo-2.tar.gz", Vec::new(), false);
    server.add("demo-3.tar.gz", Vec::new(), false);
    let of_sdist = "--hash=sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
    let with_wheel = |wheel: &Built| format!("demo==3 {of_sdist} --hash=sha256:{}", sha256(wheel));

    for choice in [
        WheelChoice::new(),
        WheelChoice::new().python("3.12").unwrap(),
    ] {
        let is_missing = |old: &str, new: &str| {
            let cache = scratch();
            let fetcher = Fetcher::new(Cache::new(cache.path())).index(&server.index());
            let reviewer = Reviewer::new()
                .provider(fetcher.unwrap())
                .choice(choice.clone());
            let review = reviewer.review(&lock(old), &lock(new)).unwrap();
            facts(&review).concat().contains("wheel-missing")
        };
        let elsewhere = "demo==2 ; python_version < '3'";
        assert!(!is_missing("", elsewhere) && is_missing(elsewhere, "demo==2"));
        assert!(!is_missing("demo==2 ; python_version > '3'", "demo==2"));
        assert!(is_missing("demo==1", "demo==2") && is_missing("", "demo==2"));
        assert!(!is_missing("demo==1", "demo==3") && !is_missing("demo==2", "demo==3"));
        assert!(is_missing(
            &with_wheel(&new),
            &format!("demo==3 {of_sdist}")
        ));
        assert!(!is_missing(
            &format!("demo==3 {of_sdist}"),
            &with_wheel(&new)
        ));
    }
}

#[test]
fn a_file_that_only_uv_would_take_from_an_extra_index_is_an_alert() {
    let (old, new) = (plain("demo", "1"), plain("demo", "2"));
    let main = Server::of([&old, &new]);
    for (file_name, is_other) in [
        ("demo-2.tar.gz", true),
        ("demo-2-py30-none-any.whl", true),
        ("demo-2-py2-none-any.whl", false),
        (&new.file_name, false),
    ] {
        let extra = Server::of([]);
        extra.add(file_name, new.bytes(), false);
        let options = format!("-i {}\n--extra-index-url {}", main.index(), extra.index());
        let [before, after] = [1, 2].map(|version| format!("{options}\ndemo=={version}"));
        let review = review_with(&before, &after, |it| it);
        let says_so = review.alerts().any(|it| it.to_string().contains(file_name));
        assert!(review.is_complete() && says_so == is_other, "{file_name}");
    }
}

#[test]
fn a_digest_under_a_false_name_is_not_passed_over() {
    let shown = plain("demo", "1");
    let hooked = project("demo", "1").file("z.pth", "import z\n").build();
    let hooked = hooked.named("demo-1-1-py3-none-any.whl");
    let server = Server::of([&shown, &hooked]);
    for false_name in ["notes.txt", "demo-1.tar.gz", "demo-1-py2-none-any.whl"] {
        let file =
            |name: &str, wheel| format!("{{file = '{name}', hash = 'sha256:{}'}}", sha256(wheel));
        let files = [file(&shown.file_name, &shown), file(false_name, &hooked)].join(", ");
        let poetry = format!(
            "[[package]]\nname = 'demo'\nversion = '1'\nfiles = [{files}]\n[metadata]\nlock-version = '2.1'\n"
        );
        let review = review_with("", &poetry, |it| it.index(&server.index()).unwrap());
        assert!(
            facts(&review)[0].contains("incomplete integrity-failed"),
            "{false_name}"
        );
    }
}

#[test]
fn a_release_without_a_wheel_is_asked_about_too() {
    let server = Server::of([]);
    for (version, is_yanked) in [(1, false), (2, false), (3, true)] {
        server.add(&format!("demo-{version}.tar.gz"), Vec::new(), is_yanked);
    }
    let requirement = |version| format!("-i {}\ndemo=={version}", server.index());
    let of_uv = |version| {
        let (index, url) = (
            server.index(),
            server.url(&format!("demo-{version}.tar.gz")),
        );
        format!(
            "version = 1\n[[package]]\nname = 'demo'\nversion = '{version}'\n\
             source = {{registry = '{index}'}}\nsdist = {{url = '{url}'}}"
        )
    };
    for lock in [&requirement as &dyn Fn(u8) -> String, &of_uv] {
        let review = |version| facts(&review_with(&lock(1), &lock(version), |it| it));
        assert_eq!(review(2), ["demo 1 2 upgraded skipped"]);
        assert_eq!(review(3), ["demo 1 3 upgraded skipped yanked"]);
    }
    server.fail("demo", [Fault::Status(503)]);
    let review = review_with(&of_uv(1), &of_uv(2), |it| it);
    assert_eq!(review.of_unknown_status().count(), 1);
}

//! Which indexes and `--find-links` locations are searched, and whose file wins.

use super::{FILE, bare, fetcher, get, get_locked, release, sha256};
use crate::scratch;
use crate::support::put;
use crate::support::server::{Fault, Server};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;
use truewheel::fetch::FetchSource;
use truewheel::{ErrorKind, Fetched, Network, Result};

fn name_of(result: Result<Fetched>) -> String {
    result.unwrap().file_name().to_string()
}

fn bytes_of(result: Result<Fetched>) -> Vec<u8> {
    std::fs::read(result.unwrap().target().path()).unwrap()
}

#[test]
fn an_extra_index_competes_with_the_main_one() {
    let (plain, local, twin) = (
        release("1.0"),
        release("1.0+cpu"),
        release("1.0").tampered(),
    );
    let (main, with_local, with_twin) = (
        Server::of([&plain]),
        Server::of([&local]),
        Server::of([&twin]),
    );
    let (fetcher, cache) = fetcher(&main);
    let locked = |extra: &Server, pin: &str| {
        let text = format!("--extra-index-url {}\n{pin}\n", extra.index());
        get_locked(&fetcher, cache.path(), &text)
    };
    assert_eq!(name_of(locked(&with_local, "demo==1.0")), local.file_name);
    assert_eq!(name_of(locked(&with_local, "demo===1.0")), FILE);
    let vouched = format!("demo==1.0 --hash=sha256:{}", sha256(&plain));
    assert_eq!(name_of(locked(&with_local, &vouched)), FILE);
    assert_eq!(name_of(locked(&Server::of([]), "demo==1.0")), FILE);
    // Of two files with one name, pip takes the later index's.
    assert_eq!(bytes_of(locked(&with_twin, "demo==1.0")), twin.bytes());
}

#[test]
fn with_the_rule_of_uv_the_first_index_that_has_the_release_wins() {
    let (main, extra) = (
        Server::of([&release("1.0+cpu")]),
        Server::of([&release("1.0")]),
    );
    let (fetcher, _cache) = fetcher(&main);
    let fetcher = fetcher.extra_index(&extra.index()).unwrap();
    assert_eq!(
        name_of(get(&fetcher, "demo==1.0")),
        release("1.0+cpu").file_name
    );
    assert_eq!(
        name_of(get(&fetcher.first_index_wins(true), "demo==1.0")),
        FILE
    );
}

#[test]
fn a_place_that_fails_is_passed_over_only_if_it_can_add_no_file() {
    let (main, extra) = (Server::of([&release("1.0")]), Server::of([]));
    let locked = |status, hashes: &str| {
        let (fetcher, cache) = fetcher(&main);
        extra.fail("demo", [Fault::Status(status)]);
        let text = format!("--extra-index-url {}\ndemo==1.0 {hashes}\n", extra.index());
        get_locked(&fetcher, cache.path(), &text)
            .map(drop)
            .map_err(|it| it.kind())
    };
    let listed = format!("--hash=sha256:{}", sha256(&release("1.0")));
    let unlisted = format!("{listed} --hash=sha256:{}", "0".repeat(64));
    assert_eq!(locked(503, ""), Err(ErrorKind::Unavailable));
    assert_eq!(locked(401, &unlisted), Err(ErrorKind::Unauthorized));
    assert_eq!(locked(503, &listed), Ok(()));
    // An index on an object store answers so for a project that it lacks.
    assert_eq!(locked(403, ""), Ok(()));
}

#[test]
fn a_locks_own_index_comes_before_the_one_that_is_set() {
    let (own, mirror) = (Server::of([]), Server::of([&release("1.0")]));
    own.add(FILE, release("1.0").bytes(), true);
    let (fetcher, cache) = fetcher(&mirror);
    let poetry = format!(
        "[[package]]\nname = 'demo'\nversion = '1.0'\nfiles = [{{file = '{FILE}', hash = 'sha256:{}'}}]\n\
         source = {{type = 'legacy', url = '{}', reference = 'own'}}\n[metadata]\nlock-version = '2.1'\n",
        sha256(&release("1.0")),
        own.index()
    );
    // The second time, the file is in the cache.
    for text in [&poetry, &poetry, &format!("-i {}\ndemo==1.0", own.index())] {
        assert!(
            get_locked(&fetcher, cache.path(), text)
                .unwrap()
                .yanked()
                .is_some()
        );
    }
    assert!(mirror.state().log.is_empty());

    // Without a digest, nothing shows that the mirror has the same file.
    own.fail("demo", [Fault::Status(503)]);
    let unvouched = get_locked(
        &fetcher,
        cache.path(),
        &format!("-i {}\ndemo==1.0", own.index()),
    );
    assert_eq!(unvouched.unwrap_err().kind(), ErrorKind::Unavailable);
}

#[test]
fn a_variable_in_a_locks_index_is_not_expanded() {
    let server = Server::of([&release("1.0")]);
    server.state().login = Some("me:key");
    let cache = scratch();
    let with_login = bare(&cache)
        .index(&server.index().replace("//", "//me:key@"))
        .unwrap();
    for index in [
        server.index().replace("//", "//${TOKEN}@"),
        "https://${HOST}/simple".into(),
    ] {
        let text = format!("-i {index}\ndemo==1.0");
        assert!(get_locked(&bare(&cache), cache.path(), &text).is_err());
        get_locked(&with_login, cache.path(), &text).unwrap();
    }
}

#[test]
fn local_links_are_searched_under_the_locks_folder_and_offline() {
    let (server, top) = (Server::of([&release("1.0")]), scratch());
    let (fetcher, _cache) = fetcher(&server);
    let (folder, own) = (top.path().join("app"), release("1.0").tampered());
    own.write(&folder.join("wheels"));
    own.write(top.path());
    put(&folder, "links.html", format!("<a href='wheels/{FILE}'>"));
    put(
        &folder,
        "simple/demo/index.html",
        format!("<a href='../../wheels/{FILE}'>"),
    );
    put(&folder, "out.html", format!("<a href='../{FILE}'>"));
    let locked = |options: &str, is_offline| {
        let fetcher = fetcher.clone().offline(is_offline);
        get_locked(&fetcher, &folder, &format!("{options}\ndemo==1.0"))
    };
    for options in [
        "--no-index\n-f wheels",
        "--no-index\n-f links.html",
        "-i ./simple",
    ] {
        for is_offline in [false, true] {
            assert_eq!(bytes_of(locked(options, is_offline)), own.bytes());
        }
    }
    for options in [
        "--no-index\n-f ..",
        "--no-index\n-f out.html",
        "--no-index\n-f ~/wheels",
    ] {
        assert_eq!(
            locked(options, false).unwrap_err().kind(),
            ErrorKind::Forbidden
        );
    }
    assert!(
        locked("--no-index", false).is_err() && locked("--no-index\n-f absent", false).is_err()
    );
    assert!(server.state().log.is_empty());
}

#[test]
fn a_page_on_a_server_cannot_lead_to_a_local_file() {
    let (server, folder) = (Server::of([]), scratch());
    let link = format!(
        "<a href='file://{}'>",
        release("1.0").write(folder.path()).display()
    );
    server.fail("links", [Fault::Body("text/html", link.into())]);
    let text = format!("--no-index\n-f {}/links\ndemo==1.0", server.origin);
    let error = get_locked(&bare(&folder), folder.path(), &text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Forbidden);
}

#[test]
fn slow_settings_are_read_once_and_only_when_needed() {
    let (server, cache) = (Server::of(&["1.0", "1.1"].map(release)), scratch());
    let calls = Arc::new(AtomicUsize::new(0));
    let (counter, index) = (Arc::clone(&calls), server.index());
    let fetcher = bare(&cache).configure_when_needed(move |fetcher| {
        counter.fetch_add(1, Ordering::Relaxed);
        Ok(fetcher.default_index(&index).unwrap())
    });
    get(&fetcher, &server.url(FILE)).unwrap();
    assert_eq!(calls.load(Ordering::Relaxed), 0);
    let by_name = get(&fetcher, "demo==1.1").unwrap();
    assert_eq!(*by_name.source(), FetchSource::Index(server.origin.clone()));
    get(&fetcher, "demo==1.0").unwrap();
    assert_eq!(calls.load(Ordering::Relaxed), 1);
}

#[test]
fn a_file_that_a_page_vouches_for_beats_one_in_a_folder() {
    let (listed, local, twin) = (release("1.0"), release("1.0+x"), release("1.0").tampered());
    let (fetcher, folder) = fetcher(&Server::of([&listed]));
    local.write(&folder.path().join("higher"));
    twin.write(&folder.path().join("twin"));
    let locked = |text: &str| get_locked(&fetcher, folder.path(), text);
    let hashes = format!(
        "--hash=sha256:{} --hash=sha256:{}",
        sha256(&listed),
        sha256(&local)
    );
    assert_eq!(name_of(locked("-f higher\ndemo==1.0")), local.file_name);
    assert_eq!(
        name_of(locked(&format!("-f higher\ndemo==1.0 {hashes}"))),
        FILE
    );
    assert_eq!(bytes_of(locked("-f twin\ndemo==1.0")), listed.bytes());
}

#[test]
fn the_users_links_count_beside_a_locks_places_and_win_a_tie_for_uv() {
    let (own, server) = (release("1.0").tampered(), Server::of([&release("1.0")]));
    let (fetcher, folder) = fetcher(&server);
    let links = folder.path().join("links");
    own.write(&links);
    let fetcher = fetcher
        .find_links(links.to_str().unwrap())
        .find_links("absent");
    let air_gapped = get_locked(&fetcher, folder.path(), "--no-index\ndemo==1.0");
    assert_eq!(bytes_of(air_gapped), own.bytes());
    let higher = release("1.1+x");
    higher.write(&links);
    let with_index = format!("-i {}\ndemo==1.1", server.index());
    assert_eq!(
        name_of(get_locked(&fetcher, folder.path(), &with_index)),
        higher.file_name
    );
    assert_eq!(bytes_of(get(&fetcher, "demo==1.0")), release("1.0").bytes());
    assert_eq!(
        bytes_of(get(&fetcher.first_index_wins(true), "demo==1.0")),
        own.bytes()
    );
}

#[test]
fn an_extra_index_with_a_variable_is_not_taken_for_the_main_one() {
    let (main, extra) = (
        Server::of([&release("1.0")]),
        Server::of([&release("1.0+x")]),
    );
    let (fetcher, folder) = fetcher(&main);
    let text = format!("--extra-index-url {}/${{TOKEN}}\ndemo==1.0", extra.origin);
    let error = get_locked(&fetcher, folder.path(), &text).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Forbidden);
    let fetcher = fetcher.extra_index(&extra.index()).unwrap();
    assert_eq!(
        name_of(get_locked(&fetcher, folder.path(), &text)),
        release("1.0+x").file_name
    );
}

#[test]
fn an_index_that_hides_a_project_is_asked_again_with_a_login() {
    let (server, cache) = (Server::of([&release("1.0")]), scratch());
    server.fail("demo", [Fault::Status(404)]);
    let index = server.index();
    let text = format!(
        "[[package]]\nname = 'demo'\nversion = '1.0'\nfiles = []\n\
         source = {{type = 'legacy', url = '{index}', reference = 'own'}}\n[metadata]\nlock-version = '2.1'\n"
    );
    let fetcher = bare(&cache).configure_when_needed(move |fetcher| {
        Ok(fetcher.network(
            Network::new()
                .index_credentials(&index, "me", "key")
                .unwrap(),
        ))
    });
    get_locked(&fetcher, cache.path(), &text).unwrap();
    assert!(server.state().log.last().unwrap().1);
}

#[test]
fn a_mirror_without_digests_stands_in_and_a_silent_index_is_waited_for_once() {
    let (silent, mirror) = (Server::of([]), Server::of([&release("1.0")]));
    silent.fail("demo", vec![Fault::Silence; 2]);
    let page = format!("<a href='/files/{FILE}'>");
    mirror.fail("demo", vec![Fault::Body("text/html", page.into()); 2]);
    let (fetcher, folder) = fetcher(&mirror);
    let fetcher = fetcher.network(Network::new().retries(0).timeout(Duration::from_secs(2)));
    let text = format!(
        "-i {}\ndemo==1.0 --hash=sha256:{}",
        silent.index(),
        sha256(&release("1.0"))
    );
    for _ in 0..2 {
        assert_eq!(name_of(get_locked(&fetcher, folder.path(), &text)), FILE);
    }
    assert_eq!(silent.state().log.len(), 1);
}

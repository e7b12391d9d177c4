//! The cache: offline, damaged, shared and cleaned.

use super::{FILE, bare, fetcher, get, release, stored};
use crate::support::put;
use crate::support::server::Server;
use std::path::Path;
use truewheel::fetch::FetchSource;
use truewheel::{Algorithm, Cache, ErrorKind, Hash};

#[test]
fn offline_there_is_only_what_was_fetched() {
    let server = Server::of(&["1.0", "1.1"].map(release));
    let (fetcher, _cache) = fetcher(&server);
    let requests = [
        "demo==1.0".to_owned(),
        "demo@latest".to_owned(),
        server.url(FILE),
    ];
    let offline = fetcher.clone().offline(true);
    for request in &requests {
        assert_eq!(
            get(&offline, request).unwrap_err().kind(),
            ErrorKind::Offline
        );
        get(&fetcher, request).unwrap();
        server.downloads();
        assert_eq!(
            *get(&offline, request).unwrap().source(),
            FetchSource::Cache
        );
        assert!(server.state().log.is_empty());
    }
    assert_eq!(
        *get(&fetcher, "demo==1.0").unwrap().source(),
        FetchSource::Cache
    );
    assert!(server.downloads().is_empty());
}

#[test]
fn a_damaged_or_unknown_entry_is_fetched_again() {
    let server = Server::of([&release("1.0")]);
    let (fetcher, cache) = fetcher(&server);
    get(&fetcher, "demo==1.0").unwrap();
    let damages: [fn(&mut Vec<u8>); 3] = [
        |it| it.truncate(it.len() - 9),
        |it| it[70] ^= 1,
        |it| *it = b"{\"format\": 7}\n".to_vec(),
    ];
    for damage in damages {
        for path in stored(&cache) {
            let mut bytes = std::fs::read(&path).unwrap();
            damage(&mut bytes);
            std::fs::write(path, bytes).unwrap();
        }
        assert_eq!(
            get(&fetcher.clone().offline(true), "demo==1.0")
                .unwrap_err()
                .kind(),
            ErrorKind::Offline
        );
        let fetched = get(&fetcher, "demo==1.0").unwrap();
        assert_eq!(
            std::fs::read(fetched.target().path()).unwrap(),
            release("1.0").bytes()
        );
    }
}

#[test]
fn several_runs_share_it() {
    let server = Server::of([&release("1.0")]);
    let (fetcher, cache) = fetcher(&server);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                get(&fetcher, "demo==1.0")
                    .unwrap()
                    .target()
                    .open()
                    .unwrap()
                    .inspect()
                    .unwrap()
            });
        }
    });
    assert_eq!(
        stored(&cache).len(),
        2,
        "the wheel, and the index's listing"
    );
}

/// A child process that another test is starting can hold a copy of the lock for a moment.
fn clean_once_unused(folder: &Path) -> u64 {
    loop {
        match Cache::new(folder).clean() {
            Err(error) if error.kind() == ErrorKind::Io(std::io::ErrorKind::WouldBlock) => {}
            result => return result.unwrap(),
        }
    }
}

#[test]
fn the_part_that_a_killed_run_left_is_removed_once_no_run_can_own_it() {
    let server = Server::of([&release("1.0")]);
    let (first, cache) = fetcher(&server);
    let part = || put(cache.path(), "truewheel-v1/wheels/unfinished-1", "part");
    let left = part();
    get(&first, "demo==1.0").unwrap();
    assert!(!left.exists());

    let in_progress = part();
    get(&bare(&cache), &server.url(FILE)).unwrap();
    assert!(in_progress.exists());
}

/// Writes demo 1.0 and its listing at `location` into a cache, in the format of the first release.
fn put_listing(cache: &Path, location: &str) {
    let wheel = release("1.0");
    let digest = |bytes: &[u8]| Hash::of_bytes(Algorithm::Sha256, bytes);
    let sha256 = digest(&wheel.bytes());
    let top = cache.join("truewheel-v1");
    put(&top, &format!("wheels/{}", sha256.to_hex()), wheel.bytes());
    let json = format!(
        r#"[{{"file_name":"{FILE}","sha256":"{sha256}","yanked":null,"upload_time":null}}]"#
    );
    let key = digest(format!("{location}\ndemo\n1").as_bytes()).to_hex();
    let text = format!("{}\n{json}", digest(json.as_bytes()));
    put(&top, &format!("answers/{key}"), text);
}

#[test]
fn a_listing_in_the_format_of_the_first_release_is_read() {
    // What came through pip is found under whichever index pip is set to.
    for location in ["http://index.test/simple", "pip"] {
        let cache = crate::scratch();
        put_listing(cache.path(), location);
        let fetcher = bare(&cache).index("http://index.test/simple/").unwrap();
        get(&fetcher.offline(true), "demo==1.0").unwrap();
    }
}

#[test]
fn long_index_urls_that_differ_only_at_their_end_share_no_listing() {
    let cache = crate::scratch();
    let url = |end: &str| format!("http://index.test/{}/{end}", "x".repeat(300));
    put_listing(cache.path(), &url("a"));
    let get_from = |url: &str| get(&bare(&cache).index(url).unwrap().offline(true), "demo==1.0");
    get_from(&url("a")).unwrap();
    assert_eq!(get_from(&url("b")).unwrap_err().kind(), ErrorKind::Offline);
}

#[test]
fn cleaning_removes_only_what_is_ours() {
    let server = Server::of([&release("1.0")]);
    let (fetcher, cache) = fetcher(&server);
    let wheel = get(&fetcher, "demo==1.0").unwrap().target();
    let mut others = [
        put(cache.path(), FILE, "mine"),
        put(wheel.path().parent().unwrap(), "notes.txt", "mine"),
    ];
    let refusal = Cache::new(cache.path()).clean().unwrap_err();
    assert_eq!(
        refusal.kind(),
        ErrorKind::Io(std::io::ErrorKind::WouldBlock)
    );
    assert!(wheel.path().exists(), "the fetcher that gave it is alive");
    drop(fetcher);
    assert!(clean_once_unused(cache.path()) > release("1.0").bytes().len() as u64);
    let mut left = stored(&cache);
    left.sort();
    others.sort();
    assert_eq!(left, others);
}

//! The cache: offline, damaged, shared and cleaned.

use super::{FILE, fetcher, get, release, stored};
use crate::server::Server;
use crate::support::put;
use truewheel::{Cache, ErrorKind, Way};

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
        assert_eq!(*get(&offline, request).unwrap().way(), Way::Cache);
        assert!(server.state().log.is_empty());
    }
    assert_eq!(*get(&fetcher, "demo==1.0").unwrap().way(), Way::Cache);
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
    assert_eq!(stored(&cache).len(), 2, "the wheel, and the index's answer");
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
    assert!(Cache::new(cache.path()).clean().unwrap() > release("1.0").bytes().len() as u64);
    let mut left = stored(&cache);
    left.sort();
    others.sort();
    assert_eq!(left, others);
}

//! Getting wheels by name from servers on loopback.

mod audit;
mod cache;
mod choice;
mod faults;
mod locations;
mod pages;
mod untrusted;

use crate::scratch;
use crate::support::server::Server;
use crate::support::server::stored;
use crate::support::{put, release, sha256, tagged};
use std::path::Path;
use tempfile::TempDir;
use truewheel::{Cache, Fetched, Fetcher, Lock, Network, Provider, Result, WheelRequest};

const FILE: &str = "demo-1.0-py3-none-any.whl";

/// A fetcher that has no index and does not retry, so that it never pauses.
fn bare(cache: &TempDir) -> Fetcher {
    Fetcher::new(Cache::new(cache.path())).network(Network::new().retries(0))
}

fn fetcher(server: &Server) -> (Fetcher, TempDir) {
    let cache = scratch();
    (bare(&cache).index(&server.index()).unwrap(), cache)
}

fn get(fetcher: &Fetcher, request: &str) -> Result<Fetched> {
    fetcher.fetch_one(&request.parse().unwrap())
}

/// Writes a lock with this text into the folder, and fetches its first package.
fn get_locked(fetcher: &Fetcher, folder: &Path, text: &str) -> Result<Fetched> {
    let lock = Lock::open(put(folder, "lock", text)).unwrap();
    let request = WheelRequest::of_locked(&lock, &lock.packages()[0]).unwrap();
    fetcher.fetch_one(&request.with_status())
}

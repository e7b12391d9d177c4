//! Getting wheels by name from servers on loopback.

mod audit;
mod cache;
mod choice;
#[cfg(feature = "cli")]
mod cli;
mod faults;
#[cfg(all(feature = "cli", unix))]
mod installers;
mod pages;
mod places;
mod untrusted;

use crate::scratch;
use crate::server::Server;
use crate::support::{Built, WHEEL, project, put};
use sha2::Digest;
use std::path::Path;
use tempfile::TempDir;
use truewheel::{Cache, Fetched, Fetcher, Lock, Network, Provider, Result, WheelRequest};

const FILE: &str = "demo-1.0-py3-none-any.whl";

fn tagged(version: &str, tag: &str) -> Built {
    let wheel = project("demo", version).info("WHEEL", WHEEL.replace("py3-none-any", tag));
    wheel.build().named(&format!("demo-{version}-{tag}.whl"))
}

fn release(version: &str) -> Built {
    project("demo", version).build()
}

/// Without an index, and without the pauses of retries.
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

/// The one package of a lock with this text in the folder.
fn get_locked(fetcher: &Fetcher, folder: &Path, text: &str) -> Result<Fetched> {
    let lock = Lock::open(put(folder, "lock", text)).unwrap();
    let request = WheelRequest::of_locked(&lock, &lock.packages()[0]).unwrap();
    fetcher.fetch_one(&request.with_status())
}

fn sha256(wheel: &Built) -> String {
    hex::encode(sha2::Sha256::digest(wheel.bytes()))
}

fn stored(cache: &TempDir) -> Vec<std::path::PathBuf> {
    let entries = walkdir::WalkDir::new(cache).into_iter().flatten();
    entries
        .filter(|it| it.file_type().is_file() && it.file_name() != "lock")
        .map(|it| it.into_path())
        .collect()
}

//! A fetcher that can say afterwards which ways it took, and which flag would have helped.

use crate::console::Console;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard, PoisonError};
use truewheel::{ErrorKind, Fetched, Fetcher, Limit, Provider, Result, Way, WheelRequest};

/// More are only counted.
const MOST_NAMED: usize = 2;

pub struct TellingFetcher {
    fetcher: Fetcher,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// By file name. A file that is asked for again comes from the cache, which says nothing new.
    ways: BTreeMap<String, Way>,
    yanked: BTreeSet<String>,
    hints: BTreeSet<&'static str>,
}

impl TellingFetcher {
    pub fn new(fetcher: Fetcher) -> Self {
        Self {
            fetcher,
            log: Mutex::default(),
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// On standard error.
    pub fn tell(&self, console: &Console) {
        let log = std::mem::take(&mut *self.log());
        let mut by_way: BTreeMap<&Way, Vec<&str>> = BTreeMap::new();
        for (file_name, way) in &log.ways {
            by_way.entry(way).or_default().push(file_name);
        }
        for (way, names) in by_way {
            let wheels = match names.len() {
                count if count > MOST_NAMED => format!("{count} wheels"),
                _ => names.join(" and "),
            };
            console.complain("fetched", &format!("{wheels} {way}"));
        }
        for warning in &log.yanked {
            console.complain("warning", warning);
        }
        for hint in log.hints {
            console.complain("help", hint);
        }
    }
}

impl Provider for TellingFetcher {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let results = self.fetcher.fetch(requests);
        let mut log = self.log();
        for (request, result) in requests.iter().zip(&results) {
            match result {
                Ok(fetched) => {
                    let way = log.ways.entry(fetched.file_name().to_string());
                    way.or_insert_with(|| fetched.way().clone());
                    // For a lock, that is an alert of `review`.
                    if request.locked().is_none() {
                        log.yanked.extend(yanking(fetched));
                    }
                }
                Err(error) => log.hints.extend(hint(error)),
            }
        }
        results
    }
}

fn yanking(fetched: &Fetched) -> Option<String> {
    let reason = fetched.yanked()?;
    let colon = if reason.is_empty() { "" } else { ": " };
    Some(format!("{} is yanked{colon}{reason}", fetched.file_name()))
}

fn hint(error: &truewheel::Error) -> Option<&'static str> {
    match error.kind() {
        ErrorKind::NoIndex => Some("name an index with `--index-url`, or put a pip on PATH"),
        ErrorKind::Offline => {
            Some("run it once without `--offline`, with the same index and cache")
        }
        _ if error.limit() == Some(Limit::Download) => {
            Some("`--max-download` raises the limit on one wheel")
        }
        _ => None,
    }
}

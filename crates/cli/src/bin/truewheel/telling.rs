//! A fetcher that can say afterwards which ways it took, and which flag would have helped.

use crate::console::Console;
use crate::signals::{self, CleanUp};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use truewheel::fetch::FetchSource;
use truewheel::{ErrorKind, Fetched, Fetcher, Limit, Provider, Result, Verifier, WheelRequest};
use truewheel_cli::{FetchSettings, SetupError};

/// More are only counted.
const MOST_NAMED: usize = 2;

pub struct TellingFetcher {
    fetcher: Fetcher,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// By file name. A file that is asked for again comes from the cache, which says nothing new.
    ways: BTreeMap<String, FetchSource>,
    note: Option<String>,
    yanked: BTreeSet<String>,
    hints: BTreeSet<&'static str>,
}

impl TellingFetcher {
    /// Nothing of the `audited` environments is run.
    pub fn new(
        settings: &FetchSettings,
        verifier: &Verifier,
        audited: &[PathBuf],
    ) -> Result<Arc<Self>, SetupError> {
        let verifier = verifier.clone().cancellation(signals::token());
        let log = Log {
            note: settings.note(),
            ..Log::default()
        };
        Ok(Arc::new(Self {
            fetcher: settings.fetcher(&verifier, audited)?,
            log: Mutex::new(log),
        }))
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// On standard error.
    pub fn tell(&self, console: &Console) {
        let log = std::mem::take(&mut *self.log());
        let mut by_way: BTreeMap<&FetchSource, Vec<&str>> = BTreeMap::new();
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
        if let Some(note) = &log.note {
            console.complain("note", note);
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
        let _clean_up = CleanUp::begin();
        let results = self.fetcher.fetch(requests);
        let mut log = self.log();
        for (request, result) in requests.iter().zip(&results) {
            match result {
                Ok(fetched) => {
                    let way = log.ways.entry(fetched.file_name().to_string());
                    way.or_insert_with(|| fetched.source().clone());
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
        ErrorKind::NoIndex => {
            Some("name an index with `--index-url`, or put a pip or a uv on PATH")
        }
        ErrorKind::Offline => {
            Some("run it once without `--offline`, with the same index and cache")
        }
        _ if error.limit() == Some(Limit::Download) => {
            Some("`--max-download` raises the limit on one wheel")
        }
        _ => None,
    }
}

//! A fetcher that can say afterwards where its wheels came from, and which flag would have avoided an error.

use crate::frontend::{Frontend, Notice};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use truewheel::fetch::{FetchSource, IndexFile};
use truewheel::{ErrorKind, Fetched, Fetcher, Limit, Provider, Result, WheelRequest};

/// If more wheels than this come from one source, they are counted and not named.
const MOST_NAMED: usize = 2;

pub struct LoggingFetcher {
    fetcher: Fetcher,
    frontend: Arc<dyn Frontend>,
    log: Mutex<Log>,
}

#[derive(Default)]
struct Log {
    /// Where each file was first fetched from. Later requests are cache hits, and are not recorded.
    sources: BTreeMap<String, FetchSource>,
    note: Option<String>,
    yanked: BTreeSet<String>,
    hints: BTreeSet<&'static str>,
}

impl LoggingFetcher {
    /// `note` is something that the user should know about the machine's settings.
    pub fn new(fetcher: Fetcher, frontend: Arc<dyn Frontend>, note: Option<String>) -> Self {
        let log = Mutex::new(Log {
            note,
            ..Log::default()
        });
        Self {
            fetcher,
            frontend,
            log,
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the log to the front end, and empties it.
    pub fn report(&self) {
        let log = std::mem::take(&mut *self.log());
        let mut by_source: BTreeMap<&FetchSource, Vec<&str>> = BTreeMap::new();
        for (file_name, source) in &log.sources {
            by_source.entry(source).or_default().push(file_name);
        }
        for (source, names) in by_source {
            let wheels = match names.len() {
                count if count > MOST_NAMED => format!("{count} wheels"),
                _ => names.join(" and "),
            };
            self.frontend
                .notify(Notice::Fetched, &format!("{wheels} {source}"));
        }
        if let Some(note) = &log.note {
            self.frontend.notify(Notice::Note, note);
        }
        for warning in &log.yanked {
            self.frontend.notify(Notice::Warning, warning);
        }
        for hint in log.hints {
            self.frontend.notify(Notice::Help, hint);
        }
    }
}

impl Provider for LoggingFetcher {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let _exit_guard = self.frontend.delay_exit();
        let results = self.fetcher.fetch(requests);
        let mut log = self.log();
        for (request, result) in requests.iter().zip(&results) {
            match result {
                Ok(fetched) => {
                    let source = log.sources.entry(fetched.file_name().to_string());
                    source.or_insert_with(|| fetched.source().clone());
                    // For a locked wheel, yanking is an alert of `review`.
                    if request.locked().is_none() {
                        log.yanked.extend(yank_warning(fetched));
                    }
                }
                Err(error) => log.hints.extend(hint(error)),
            }
        }
        results
    }

    fn list(&self, requests: &[WheelRequest]) -> Vec<Result<Vec<IndexFile>>> {
        self.fetcher.list(requests)
    }
}

fn yank_warning(fetched: &Fetched) -> Option<String> {
    let reason = fetched.yanked()?;
    let colon = if reason.is_empty() { "" } else { ": " };
    Some(format!("{} is yanked{colon}{reason}", fetched.file_name()))
}

fn hint(error: &truewheel::Error) -> Option<&'static str> {
    match error.kind() {
        ErrorKind::NoIndex => Some("pass an index with `--index-url`, or put pip or uv on PATH"),
        ErrorKind::Offline => {
            Some("run it once without `--offline`, with the same index and cache")
        }
        _ if error.limit() == Some(Limit::Download) => {
            Some("raise the size limit for one wheel with `--max-download`")
        }
        _ => None,
    }
}

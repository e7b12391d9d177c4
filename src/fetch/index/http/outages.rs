//! The servers that gave no answer at all, so that a hundred requests do not each wait for one.

use crate::error::Error;
use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use url::{Origin, Url};

/// After this time a server is tried again, since a fetcher may live for days.
const REMEMBERED: Duration = Duration::from_secs(120);

#[derive(Default)]
pub(in crate::fetch::index) struct Outages(Mutex<HashMap<Origin, Outage>>);

struct Outage {
    since: Instant,
    error: Error,
}

impl Outages {
    pub(super) fn add(&self, origin: Origin, error: Error) {
        let since = Instant::now();
        self.current().insert(origin, Outage { since, error });
    }

    pub(super) fn error_of(&self, url: &Url) -> Option<Error> {
        Some(self.current().get(&url.origin())?.error.clone())
    }

    fn current(&self) -> MutexGuard<'_, HashMap<Origin, Outage>> {
        let mut outages = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        outages.retain(|_, outage| outage.since.elapsed() < REMEMBERED);
        outages
    }
}

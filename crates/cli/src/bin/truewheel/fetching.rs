//! The flags for fetching.

use crate::console::Console;
use crate::telling::TellingFetcher;
use clap::Args;
use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use truewheel::fetch::WheelChoice;
use truewheel::{Cache, Provider, Verifier};
use truewheel_cli::{ByName, FetchSettings, SetupError};

#[derive(Args)]
#[command(next_help_heading = "Fetching")]
pub struct FetchArgs {
    /// The index to ask where a lock names none [default: $TRUEWHEEL_INDEX_URL, or else the indexes that your pip
    /// or uv is set to]
    #[arg(long, value_name = "URL")]
    index_url: Option<String>,
    #[command(flatten)]
    cache: CacheArgs,
    /// Use only the cache
    #[arg(long)]
    offline: bool,
    /// In `review`, let the new lock lead to this host although its address is private [default: the hosts that the
    /// old side and your settings name]
    #[arg(long, value_name = "HOST")]
    allow_host: Vec<String>,
}

impl FetchArgs {
    pub fn settings(&self) -> FetchSettings {
        FetchSettings {
            index_url: self.index_url.clone(),
            cache_dir: self.cache.cache_dir.clone(),
            offline: self.offline,
            allowed_hosts: self.allow_host.clone(),
            ..FetchSettings::default()
        }
    }
}

#[derive(Args)]
pub struct CacheArgs {
    /// Where downloads are kept [default: $TRUEWHEEL_CACHE_DIR, or `truewheel` in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
}

impl CacheArgs {
    pub fn cache(self) -> Result<Cache, SetupError> {
        let settings = FetchSettings {
            cache_dir: self.cache_dir,
            ..FetchSettings::default()
        };
        settings.cache()
    }
}

#[derive(Args)]
#[command(next_help_heading = "Fetching")]
pub struct ChoiceArgs {
    /// Take the wheel for this platform, such as `win_amd64` [default: one like the other side, a pure one, or
    /// this machine's]
    #[arg(long, value_name = "TAG")]
    platform: Option<String>,
    /// Take the wheel for this CPython; `3.14t` is a free-threaded build [default: that of the other side, or the newest]
    #[arg(long, value_name = "X.Y")]
    python_version: Option<String>,
}

impl ChoiceArgs {
    pub fn choice(&self) -> Result<WheelChoice, SetupError> {
        truewheel_cli::choice(self.platform.as_deref(), self.python_version.as_deref())
    }
}

// For a command that takes wheels by name.
#[derive(Args)]
pub struct ByNameArgs {
    #[command(flatten)]
    fetch: FetchArgs,
    #[command(flatten)]
    choice: ChoiceArgs,
    /// While it lives, `cache clean` leaves its wheels alone.
    #[arg(skip)]
    fetcher: RefCell<Option<Arc<TellingFetcher>>>,
}

impl ByNameArgs {
    /// Afterwards it says how the wheels came, if `work` has fetched any.
    pub fn with<T>(
        &self,
        verifier: &Verifier,
        console: &Console,
        work: impl FnOnce(&ByName<'_>) -> Result<T, SetupError>,
    ) -> Result<T, SetupError> {
        let provider = || -> Result<Arc<dyn Provider>, SetupError> {
            let fetcher = TellingFetcher::new(&self.fetch.settings(), verifier, &[])?;
            self.fetcher.replace(Some(Arc::clone(&fetcher)));
            Ok(fetcher)
        };
        let result = work(&ByName {
            choice: self.choice.choice()?,
            verifier,
            provider: &provider,
        });
        if let Some(fetcher) = &*self.fetcher.borrow() {
            fetcher.tell(console);
        }
        result
    }
}

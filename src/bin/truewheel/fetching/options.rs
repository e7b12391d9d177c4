//! The flags for fetching. None comes from pyproject.toml, which a pull request controls.

use super::telling::TellingFetcher;
use super::variable::variable;
use super::{network, pip};
use crate::failure::Failure;
use clap::Args;
use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use truewheel::{Cache, Fetcher, ParseError, Verifier, WheelChoice};

const INDEX_VARIABLES: [&str; 4] = [
    "TRUEWHEEL_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "PIP_INDEX_URL",
];

#[derive(Args)]
#[command(next_help_heading = "Fetching")]
pub struct FetchArgs {
    /// The index to ask [default: $TRUEWHEEL_INDEX_URL, $UV_DEFAULT_INDEX, $UV_INDEX_URL, $PIP_INDEX_URL, the
    /// lock's, or else whatever pip uses]
    #[arg(long, value_name = "URL")]
    index_url: Option<String>,
    #[command(flatten)]
    cache: CacheArgs,
    /// Use only the cache
    #[arg(long)]
    offline: bool,
}

impl FetchArgs {
    /// Nothing of the `audited` environments is run.
    pub fn fetcher(
        &self,
        verifier: &Verifier,
        audited: &[PathBuf],
    ) -> Result<Arc<TellingFetcher>, Failure> {
        let mut fetcher = Fetcher::new(self.cache.cache()?)
            .verifier(verifier)
            .offline(self.offline);
        if let Some(IndexSetting { name, url }) = self.index() {
            let blame = |error| Failure::Usage(format!("{name}: {error}"));
            fetcher = fetcher.index(&url).map_err(blame)?;
        }
        if !self.offline {
            fetcher = fetcher.network(network::from_environment()?);
            if let Some(pip) = pip::find(audited) {
                fetcher = fetcher.pip(move || pip.command());
            }
        }
        Ok(Arc::new(TellingFetcher::new(fetcher)))
    }

    fn index(&self) -> Option<IndexSetting> {
        if let Some(url) = self.index_url.clone() {
            return Some(IndexSetting {
                name: "--index-url",
                url,
            });
        }
        let name = INDEX_VARIABLES
            .into_iter()
            .find(|name| variable(name).is_some())?;
        let value = variable(name)?;
        // uv lets an index have a name, as in `internal=https://…`.
        let url = match value.split_once('=') {
            Some((label, url)) if !label.contains([':', '/']) => url.to_owned(),
            _ => value,
        };
        // pip can read a folder as an index, and finds this setting itself.
        let is_only_for_pip =
            name == "PIP_INDEX_URL" && !url.to_ascii_lowercase().starts_with("http");
        (!is_only_for_pip).then_some(IndexSetting { name, url })
    }
}

struct IndexSetting {
    /// Of the flag or the variable.
    name: &'static str,
    url: String,
}

#[derive(Args)]
pub struct CacheArgs {
    /// Where downloads are kept [default: $TRUEWHEEL_CACHE_DIR, or `truewheel` in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
}

impl CacheArgs {
    pub fn cache(&self) -> Result<Cache, Failure> {
        let from_variable = || env::var_os("TRUEWHEEL_CACHE_DIR").filter(|it| !it.is_empty());
        let folder = self
            .cache_dir
            .clone()
            .or_else(|| from_variable().map(PathBuf::from));
        match folder.or_else(|| Some(dirs::cache_dir()?.join("truewheel"))) {
            Some(folder) => Ok(Cache::new(folder)),
            None => Err(Failure::Usage(
                "this user has no cache folder; name one with `--cache-dir`".into(),
            )),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Fetching")]
pub struct ChoiceArgs {
    /// Take the wheel for this platform, such as `win_amd64` [default: one like the other side, a pure one, or
    /// this machine's]
    #[arg(long, value_name = "TAG")]
    platform: Option<String>,
    /// Take the wheel for this CPython [default: that of the other side, or the newest]
    #[arg(long, value_name = "X.Y")]
    python_version: Option<String>,
}

impl ChoiceArgs {
    pub fn choice(&self) -> Result<WheelChoice, Failure> {
        let usage = |error: ParseError| Failure::Usage(error.to_string());
        let mut choice = WheelChoice::new();
        if let Some(platform) = &self.platform {
            choice = choice.platform(platform).map_err(usage)?;
        }
        if let Some(version) = &self.python_version {
            choice = choice.python(version).map_err(usage)?;
        }
        Ok(choice)
    }
}

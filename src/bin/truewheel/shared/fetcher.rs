//! Setting up a fetcher. No setting comes from pyproject.toml, which a pull request controls.

use super::setup_error::SetupError;
use super::variable::variable;
use super::{network, pip};
use std::env;
use std::path::PathBuf;
use truewheel::{Cache, Fetcher, ParseError, Verifier, WheelChoice};

const INDEX_VARIABLES: [&str; 4] = [
    "TRUEWHEEL_INDEX_URL",
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "PIP_INDEX_URL",
];

/// What is not given comes from the environment.
#[derive(Default)]
pub struct FetchSettings {
    pub index_url: Option<String>,
    pub cache_dir: Option<PathBuf>,
    pub offline: bool,
}

struct IndexSetting {
    /// Of the flag or the variable.
    name: &'static str,
    url: String,
}

impl FetchSettings {
    /// Nothing of the `audited` environments is run.
    pub fn fetcher(&self, verifier: &Verifier, audited: &[PathBuf]) -> Result<Fetcher, SetupError> {
        let mut fetcher = Fetcher::new(self.cache()?)
            .verifier(verifier)
            .offline(self.offline);
        if let Some(IndexSetting { name, url }) = self.index() {
            let blame = |error| SetupError::Usage(format!("{name}: {error}"));
            fetcher = fetcher.index(&url).map_err(blame)?;
        }
        if !self.offline {
            fetcher = fetcher.network(network::from_environment()?);
            if let Some(pip) = pip::find(audited) {
                fetcher = fetcher.pip(move || pip.command());
            }
        }
        Ok(fetcher)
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

    pub fn cache(&self) -> Result<Cache, SetupError> {
        let from_variable = || env::var_os("TRUEWHEEL_CACHE_DIR").filter(|it| !it.is_empty());
        let folder = self
            .cache_dir
            .clone()
            .or_else(|| from_variable().map(PathBuf::from));
        match folder.or_else(|| Some(dirs::cache_dir()?.join("truewheel"))) {
            Some(folder) => Ok(Cache::new(folder)),
            None => Err(SetupError::Usage(
                "this user has no cache folder; name one with `--cache-dir`".into(),
            )),
        }
    }
}

pub fn choice(
    platform: Option<&str>,
    python_version: Option<&str>,
) -> Result<WheelChoice, SetupError> {
    let usage = |error: ParseError| SetupError::Usage(error.to_string());
    let mut choice = WheelChoice::new();
    if let Some(platform) = platform {
        choice = choice.platform(platform).map_err(usage)?;
    }
    if let Some(version) = python_version {
        choice = choice.python(version).map_err(usage)?;
    }
    Ok(choice)
}

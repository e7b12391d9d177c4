//! Setting up a fetcher. No index comes from pyproject.toml, which a pull request controls.

mod installer;
mod machine;
mod pip_settings;
mod uv_settings;

use super::network;
use super::setup_error::SetupError;
use super::variable::{path_variable, variable};
use machine::Machine;
use std::fs;
use std::path::PathBuf;
use truewheel::fetch::WheelChoice;
use truewheel::format::{PackageSource, ParseError};
use truewheel::{Cache, Fetcher, Lock, Network, Verifier};
use uv_settings::Index;

pub(super) const PYPROJECT: &str = "pyproject.toml";
const INDEX_VARIABLE: &str = "TRUEWHEEL_INDEX_URL";

/// What is not given comes from the environment.
#[derive(Clone, Default)]
pub struct FetchSettings {
    pub index_url: Option<String>,
    pub cache_dir: Option<PathBuf>,
    pub offline: bool,
    pub allowed_hosts: Vec<String>,
    pub project_indexes: Vec<Index>,
}

impl FetchSettings {
    /// uv's variables give logins by an index's name, and only pyproject.toml has its URL. That
    /// counts only for an index of the trusted lock, or a pull request could have a login sent
    /// anywhere.
    pub fn with_project(mut self, pyproject: &str, trusted: &Lock) -> Self {
        let is_locked = |index: &Index| {
            let is_same =
                |url: &String| url.trim_end_matches('/') == index.url.trim_end_matches('/');
            let mut sources = trusted.iter().map(|entry| entry.source());
            sources.any(|source| matches!(source, PackageSource::Index(url) if is_same(url)))
        };
        self.project_indexes = Index::all_in_project(pyproject);
        self.project_indexes.retain(is_locked);
        self
    }

    /// Likewise with the pyproject.toml that lies beside a lock.
    pub fn with_project_beside(self, trusted: Option<&Lock>) -> Self {
        let Some(lock) = trusted else {
            return self;
        };
        let path = lock.path().with_file_name(PYPROJECT);
        // Reading a FIFO would never end.
        match path.is_file().then(|| fs::read_to_string(path)) {
            Some(Ok(pyproject)) => self.with_project(&pyproject, lock),
            _ => self,
        }
    }

    /// Nothing of the `audited` environments is run.
    pub fn fetcher(&self, verifier: &Verifier, audited: &[PathBuf]) -> Result<Fetcher, SetupError> {
        let blame = |name| move |error: ParseError| SetupError::Usage(format!("{name}: {error}"));
        let mut network = if self.offline {
            Network::new()
        } else {
            network::from_environment()
        };
        for host in &self.allowed_hosts {
            network = network.allow_host(host).map_err(blame("--allow-host"))?;
        }
        let mut fetcher = Fetcher::new(self.cache()?)
            .verifier(verifier)
            .offline(self.offline)
            .network(network.clone());
        let by_option = self.index_url.clone().map(|url| ("--index-url", url));
        let index = by_option.or_else(|| Some((INDEX_VARIABLE, variable(INDEX_VARIABLE)?)));
        if let Some((name, url)) = &index {
            fetcher = fetcher.index(url).map_err(blame(name))?;
        }
        let machine = Machine {
            audited: audited.to_vec(),
            network,
            has_index: index.is_some(),
            project_indexes: self.project_indexes.clone(),
        };
        Ok(fetcher.configure_when_needed(move |fetcher| machine.configure(fetcher)))
    }

    /// What the user should know of the machine's settings.
    #[allow(dead_code, reason = "the Python package has nowhere to print a note")]
    pub fn note(&self) -> Option<String> {
        let path = network::unreadable_netrc().filter(|_| !self.offline)?;
        let path = path.display();
        Some(format!(
            "{path} cannot be read as a netrc file, so its logins are not used"
        ))
    }

    pub fn cache(&self) -> Result<Cache, SetupError> {
        let folder = self
            .cache_dir
            .clone()
            .or_else(|| path_variable("TRUEWHEEL_CACHE_DIR"));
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

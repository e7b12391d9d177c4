//! Setting up a fetcher from the options, the environment variables, and the settings of the user's pip and uv.
//!
//! No index comes from pyproject.toml, which a pull request controls.

mod indexes;
mod log;
mod network;
mod pip;
mod program;
mod uv;

pub use log::LoggingFetcher;

use crate::environment::{path_variable, variable};
use crate::frontend::{Error, Frontend};
use crate::rules::PYPROJECT;
use pip::PipSettings;
use program::Program;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use truewheel::fetch::WheelChoice;
use truewheel::format::{PackageSource, ParseError};
use truewheel::{Cache, ErrorKind, Fetcher, Lock, Network, Verifier};
use uv::{Index, UvSettings};

const INDEX_VARIABLE: &str = "TRUEWHEEL_INDEX_URL";

/// The options for fetching. The environment supplies what they leave out.
#[derive(Default)]
pub struct FetchSettings {
    pub index_url: Option<String>,
    pub cache_dir: Option<PathBuf>,
    pub offline: bool,
    pub allowed_hosts: Vec<String>,
    pub choice: WheelChoice,
    /// The indexes that the project has names for. The runner fills this in.
    pub project_indexes: Vec<Index>,
}

impl FetchSettings {
    /// Records the named indexes of pyproject.toml, since uv's variables give credentials by index name. A
    /// URL must also be in the `trusted` lock, or a pull request could send the credentials anywhere.
    pub(crate) fn add_project(&mut self, pyproject: &str, trusted: &Lock) {
        let is_locked = |index: &Index| {
            let is_same =
                |url: &String| url.trim_end_matches('/') == index.url.trim_end_matches('/');
            let mut sources = trusted.iter().map(|entry| entry.source());
            sources.any(|source| matches!(source, PackageSource::Index(url) if is_same(url)))
        };
        self.project_indexes = Index::all_in_project(pyproject);
        self.project_indexes.retain(is_locked);
    }

    /// Calls `add_project` with the pyproject.toml that lies beside the lock.
    pub(crate) fn add_project_beside(&mut self, trusted: &Lock) {
        let path = trusted.path().with_file_name(PYPROJECT);
        // Reading a FIFO could block forever.
        if path.is_file()
            && let Ok(pyproject) = fs::read_to_string(path)
        {
            self.add_project(&pyproject, trusted);
        }
    }

    /// Makes a fetcher that never runs a pip or uv from one of the `audited` environments.
    pub(crate) fn fetcher(
        &self,
        verifier: &Verifier,
        audited: &[PathBuf],
        frontend: &Arc<dyn Frontend>,
    ) -> Result<LoggingFetcher, Error> {
        let blame = |name| move |error: ParseError| Error::Usage(format!("{name}: {error}"));
        let (mut network, note) = if self.offline {
            (Network::new(), None)
        } else {
            network::from_environment()
        };
        for host in &self.allowed_hosts {
            network = network.allow_host(host).map_err(blame("--allow-host"))?;
        }
        let mut fetcher = Fetcher::new(cache(self.cache_dir.clone())?)
            .verifier(&verifier.clone().cancellation(frontend.cancellation()))
            .offline(self.offline)
            .network(network.clone());
        let by_option = self.index_url.clone().map(|url| ("--index-url", url));
        let index = by_option.or_else(|| Some((INDEX_VARIABLE, variable(INDEX_VARIABLE)?)));
        if let Some((name, url)) = &index {
            fetcher = fetcher.index(url).map_err(blame(name))?;
        }
        let setup = InstallerSetup {
            audited: audited.to_vec(),
            network,
            has_index: index.is_some(),
            project_indexes: self.project_indexes.clone(),
        };
        let fetcher = fetcher.configure_when_needed(move |fetcher| setup.configure(fetcher));
        Ok(LoggingFetcher::new(fetcher, Arc::clone(frontend), note))
    }
}

/// The cache in this folder, or else in `TRUEWHEEL_CACHE_DIR` or under the user's cache folder.
pub fn cache(folder: Option<PathBuf>) -> Result<Cache, Error> {
    let folder = folder.or_else(|| path_variable("TRUEWHEEL_CACHE_DIR"));
    match folder.or_else(|| Some(dirs::cache_dir()?.join("truewheel"))) {
        Some(folder) => Ok(Cache::new(folder)),
        None => Err(Error::Usage(
            "cannot find this user's cache directory; pass one with `--cache-dir`".into(),
        )),
    }
}

/// Parses the options that choose among the wheels of a release.
pub fn wheel_choice(
    platform: Option<&str>,
    python: Option<&str>,
) -> Result<WheelChoice, ParseError> {
    let mut choice = WheelChoice::new();
    if let Some(platform) = platform {
        choice = choice.platform(platform)?;
    }
    if let Some(version) = python {
        choice = choice.python(version)?;
    }
    Ok(choice)
}

/// Gives a fetcher the settings of the user's pip and uv. Asking pip is slow, so this waits until the fetcher
/// needs them.
struct InstallerSetup {
    /// No pip or uv from these environments is run.
    audited: Vec<PathBuf>,
    network: Network,
    /// An option has named the index, so the installers only add credentials, certificates and a proxy.
    has_index: bool,
    /// The indexes that the project has names for, and for which uv's variables may have credentials.
    project_indexes: Vec<Index>,
}

impl InstallerSetup {
    fn configure(&self, mut fetcher: Fetcher) -> truewheel::Result<Fetcher> {
        let pip = Program::find(&["pip", "pip3"], &self.audited);
        let has_pip = pip.is_some() || PipSettings::is_chosen_by_variables();
        let follows_pip = has_pip && !UvSettings::is_chosen_by_variables();
        let pip_settings = PipSettings::read(pip.as_ref(), follows_pip && !self.has_index);
        let uv_settings = match UvSettings::read() {
            Err(_) if follows_pip || self.has_index => UvSettings::default(),
            settings => settings.map_err(unusable("uv"))?,
        };
        fetcher = fetcher.network(self.network_with(&pip_settings, &uv_settings));
        if self.has_index {
            return Ok(fetcher);
        }
        if !follows_pip {
            let mut indexes = uv_settings.indexes_to_ask(|| self.default_index_of_uv());
            indexes.add_competing(PipSettings::extra_indexes_in_variables());
            return indexes.apply(fetcher, false).map_err(unusable("uv"));
        }

        let mut indexes = pip_settings.indexes_to_ask();
        indexes.add_competing(UvSettings::extra_indexes_in_variables());
        fetcher = indexes
            .apply(fetcher, pip.is_some())
            .map_err(unusable("pip"))?;
        let Some(pip) = pip else {
            return Ok(fetcher);
        };
        Ok(fetcher
            .always_use_pip(pip_settings.needs_pip())
            .pip(move || {
                let mut command = pip.command();
                pip_settings.pass_to(&mut command);
                command
            }))
    }

    fn default_index_of_uv(&self) -> Option<String> {
        let uv = Program::find(&["uv"], &self.audited)?;
        uv.start(&["pip", "install", "--help"])?.default_index()
    }

    fn network_with(&self, pip_settings: &PipSettings, uv_settings: &UvSettings) -> Network {
        let mut network = self.network.clone();
        if let Some(bundle) = pip_settings
            .get("cert")
            .filter(|_| variable("PIP_CERT").is_none())
        {
            network = network::with_bundle(network, &bundle);
        }
        if let Some(proxy) = pip_settings
            .get("proxy")
            .filter(|it| !it.starts_with("socks"))
        {
            network = network.proxy_for_http(&proxy).proxy_for_https(proxy);
        }

        let mut indexes = Vec::from_iter(
            pip_settings
                .index_urls()
                .iter()
                .map(|url| Index::parse(url)),
        );
        indexes.extend(uv_settings.indexes());
        for index in &indexes {
            network = network.clone().allow_host(&index.url).unwrap_or(network);
        }
        // An index that is a folder, or no URL at all, has no credentials.
        for index in indexes.iter().chain(&self.project_indexes) {
            let with_login = match index.credentials() {
                Some((user, password)) => network
                    .clone()
                    .index_credentials(&index.url, &user, &password),
                None => network.clone().credentials_in_url(&index.url),
            };
            network = with_login.unwrap_or(network);
        }
        network
    }
}

fn unusable<E: Display>(installer: &'static str) -> impl Fn(E) -> truewheel::Error {
    move |cause| {
        let subject = format!("the settings of {installer}");
        truewheel::Error::of_provider(ErrorKind::Unavailable, subject, cause)
    }
}

//! Giving a fetcher the settings of the user's pip and uv, once it needs them.

use super::installer::{default_index_in_help, output_of, start};
use super::pip_settings::PipSettings;
use super::uv_settings::{Index, UvSettings};
use crate::variable::variable;
use crate::{network, pip};
use std::fmt::Display;
use std::path::PathBuf;
use truewheel::{Error, ErrorKind, Fetcher, Network, Result};

pub(super) struct Machine {
    /// Nothing of these environments is run.
    pub audited: Vec<PathBuf>,
    pub network: Network,
    /// An option has named the index, so the installers only add logins, certificates and a proxy.
    pub has_index: bool,
    /// The indexes that the project has names for, and uv's variables may have logins for.
    pub project_indexes: Vec<Index>,
}

impl Machine {
    pub fn configure(&self, mut fetcher: Fetcher) -> Result<Fetcher> {
        let pip = pip::find(&self.audited);
        let has_pip = pip.is_some() || PipSettings::is_chosen_by_variables();
        let follows_pip = has_pip && !UvSettings::is_chosen_by_variables();
        let of_pip = PipSettings::read(pip.as_ref(), follows_pip && !self.has_index);
        let of_uv = match UvSettings::read() {
            Err(_) if follows_pip || self.has_index => UvSettings::default(),
            settings => settings.map_err(unusable("uv"))?,
        };
        fetcher = fetcher.network(self.network_with(&of_pip, &of_uv));
        if self.has_index {
            return Ok(fetcher);
        }
        if !follows_pip {
            let mut installer = of_uv.installer(|| self.default_index_of_uv());
            installer.add_rivals(PipSettings::extra_indexes_in_variables());
            return installer.apply(fetcher, false).map_err(unusable("uv"));
        }

        let mut installer = of_pip.installer();
        installer.add_rivals(UvSettings::extra_indexes_in_variables());
        fetcher = installer
            .apply(fetcher, pip.is_some())
            .map_err(unusable("pip"))?;
        let Some(pip) = pip else {
            return Ok(fetcher);
        };
        Ok(fetcher.always_use_pip(of_pip.needs_pip()).pip(move || {
            let mut command = pip.command();
            of_pip.pass_to(&mut command);
            command
        }))
    }

    fn default_index_of_uv(&self) -> Option<String> {
        let uv = pip::find_uv(&self.audited)?;
        let help = output_of(start(uv.command(), &["pip", "install", "--help"]));
        default_index_in_help(&help)
    }

    fn network_with(&self, of_pip: &PipSettings, of_uv: &UvSettings) -> Network {
        let mut network = self.network.clone();
        if let Some(bundle) = of_pip
            .get("cert")
            .filter(|_| variable("PIP_CERT").is_none())
        {
            network = network::with_bundle(network, &bundle);
        }
        if let Some(proxy) = of_pip.get("proxy").filter(|it| !it.starts_with("socks")) {
            network = network.proxy_for_http(&proxy).proxy_for_https(proxy);
        }

        let mut indexes = Vec::from_iter(of_pip.index_urls().iter().map(|url| Index::parse(url)));
        indexes.extend(of_uv.indexes());
        for index in &indexes {
            network = network.clone().allow_host(&index.url).unwrap_or(network);
        }
        // An index that is a folder, or no URL at all, has no login.
        for index in indexes.iter().chain(&self.project_indexes) {
            let with_login = match index.login() {
                Some((user, password)) => network.clone().login_at(&index.url, &user, &password),
                None => network.clone().login_in(&index.url),
            };
            network = with_login.unwrap_or(network);
        }
        network
    }
}

fn unusable<E: Display>(installer: &'static str) -> impl Fn(E) -> Error {
    move |cause| {
        let subject = format!("the settings of {installer}");
        Error::of_provider(ErrorKind::Unavailable, subject, cause)
    }
}

//! The environments that a path stands for: itself, or all that are under it.

use super::links::Links;
use super::prefix::{candidates, sites_in};
use super::site::{Site, VENV_CONFIG};
use super::sites::Sites;
use super::tree;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::source::{Engine, files};
use foldhash::HashSet;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Every Linux system has one of these.
const SIGNS_OF_A_SYSTEM: [&str; 3] = ["etc/os-release", "usr/lib/os-release", "etc/passwd"];

pub(crate) struct Environment {
    /// As the user would write it.
    pub shown: PathBuf,
    /// At least one.
    pub sites: Sites,
    /// The folder that links cannot leave, since it is `/` to them.
    pub confinement: Option<PathBuf>,
}

impl Environment {
    /// At least one, with the errors of the folders that could not be searched.
    pub fn all_at(path: &Path, engine: &Engine) -> Result<Vec<Result<Self>>> {
        let real = path.canonicalize().at(path)?;
        if !real.is_dir() {
            return Err(Error::new(
                ErrorKind::NotAnEnvironment,
                path,
                advice_for_file(path),
            ));
        }
        // With /lib linked to /usr/lib, the root of a system also looks like a prefix.
        if !is_system(&real) && !has_usr_and_is_no_environment(&real) {
            let image = real.ancestors().find(|folder| is_system(folder));
            let sites = sites_in(path, &real, image.filter(|root| root.parent().is_some()))?;
            if !sites.all().is_empty() {
                return Ok(vec![Ok(Self {
                    shown: path.to_owned(),
                    sites,
                    confinement: None,
                })]);
            }
        }

        let found = Self::all_under(path, &real, engine)?;
        if found.is_empty() {
            let cause = "there is no site-packages in it, and no installed distribution";
            return Err(Error::new(ErrorKind::NotAnEnvironment, path, cause));
        }
        Ok(found)
    }

    fn all_under(shown: &Path, root: &Path, engine: &Engine) -> Result<Vec<Result<Self>>> {
        let found = tree::search(root, engine)?;
        let show = |path: &Path| shown.join(path.strip_prefix(root).unwrap_or(path));
        // What is planted in a virtual environment must not change where its links lead.
        let is_confining = root.parent().is_some() && !files::is_there(&root.join(VENV_CONFIG));

        // The search follows no link, but Python reaches an environment's site through one.
        let links = Links::new(is_confining.then_some(root));
        let mut by_path = BTreeMap::new();
        for prefix in &found.virtual_environments {
            // A folder that cannot be listed is among the errors of the search.
            for candidate in candidates(prefix).unwrap_or_default() {
                engine.interruption.check(root)?;
                if let Some(path) = links.route(&candidate, &|_| ()).end
                    && path.is_dir()
                {
                    let site = Site::at_place(show(&path), candidate, path, prefix, Some(root));
                    by_path.insert(site.path.clone(), site);
                }
            }
        }
        for path in found.sites {
            let site = || Site::new(show(&path), path.clone(), &path, Some(root));
            by_path.entry(path.clone()).or_insert_with(site);
        }
        let mut by_prefix: BTreeMap<PathBuf, Sites> = BTreeMap::new();
        for site in by_path.into_values() {
            by_prefix.entry(site.prefix.clone()).or_default().add(site);
        }

        let prefixes: Arc<HashSet<PathBuf>> = Arc::new(by_prefix.keys().cloned().collect());
        let mut environments = Vec::from_iter(found.errors.into_iter().map(Err));
        for (prefix, mut sites) in by_prefix {
            sites.neighbours = Arc::clone(&prefixes);
            environments.push(Ok(Self {
                shown: show(&prefix),
                sites,
                confinement: is_confining.then(|| root.to_owned()),
            }));
        }
        Ok(environments)
    }
}

fn is_system(folder: &Path) -> bool {
    let mut signs = SIGNS_OF_A_SYSTEM.iter();
    signs.any(|sign| files::is_there(&folder.join(sign)))
}

/// A wheel's data can put a `usr` into any environment.
fn has_usr_and_is_no_environment(folder: &Path) -> bool {
    let has = |name: &str| files::is_there(&folder.join(name));
    has("usr/lib") && !has(VENV_CONFIG) && !has("conda-meta")
}

fn advice_for_file(path: &Path) -> &'static str {
    let name = files::name_of(path).to_ascii_lowercase();
    if name.ends_with(".whl") {
        "this is a wheel, which is verified, not audited; name the environment that it is installed in"
    } else if name.contains(".tar") || name.ends_with(".tgz") || name.ends_with(".zip") {
        "this is an archive; unpack it, and name that folder (for an image, unpack its exported \
         file system, not its layers)"
    } else {
        "this is a file; name the folder of an environment, and unpack an archive first"
    }
}

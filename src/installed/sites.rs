//! Finding site-packages from the layout of folders alone, without starting Python.

use super::names::{is_distribution, is_python};
use super::site::Site;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::layout::DIST_INFO;
use crate::source::files;
use foldhash::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

const SITE_NAMES: [&str; 2] = ["site-packages", "dist-packages"];
const LIB_NAMES: [&str; 3] = ["lib", "lib64", "Lib"];

/// The sites of one environment, each once.
#[derive(Default)]
pub(crate) struct Sites {
    list: Vec<Site>,
    positions: HashMap<OsString, usize>,
    /// The bytes of the longest path among them.
    longest_path: usize,
}

impl Sites {
    /// Those of a virtual environment or a prefix, or the folder itself if it is one.
    pub fn find(environment: &Path) -> Result<Self> {
        let root = environment.canonicalize().at(environment)?;
        let children = files::children(environment)?;
        let mut sites = Self::default();
        if is_named(&root, &SITE_NAMES) {
            sites.add(as_site(environment, &root));
            return Ok(sites);
        }

        for candidate in candidates(environment)? {
            if let Some(site) = site_at(&candidate, environment, &root)? {
                sites.add(site);
            }
        }
        // Neither a planted layout nor a stray egg-info may draw the audit away from what is
        // installed.
        let has_dist_info = children
            .iter()
            .any(|child| files::name_of(child).ends_with(DIST_INFO));
        let has_only_eggs =
            sites.list.is_empty() && children.iter().any(|child| is_distribution(child));
        if has_dist_info || has_only_eggs {
            sites.add(as_site(environment, &root));
        }

        if sites.list.is_empty() {
            let cause = "there is no site-packages in it, and no installed distribution";
            return Err(Error::new(ErrorKind::NotAnEnvironment, environment, cause));
        }
        Ok(sites)
    }

    /// lib64 is often a link to lib, and conda links python3.1 to python3.11, so a site can be
    /// found twice.
    fn add(&mut self, site: Site) {
        if self.is_site(&site.path) {
            return;
        }
        let path = site.path.as_os_str();
        self.longest_path = self.longest_path.max(path.len());
        self.positions.insert(path.to_owned(), self.list.len());
        self.list.push(site);
    }

    pub fn all(&self) -> &[Site] {
        &self.list
    }

    pub fn is_site(&self, folder: &Path) -> bool {
        self.positions.contains_key(folder.as_os_str())
    }

    /// The innermost site that a path is in.
    pub fn containing(&self, path: &Path) -> Option<&Site> {
        let position = path
            .ancestors()
            .skip(1)
            .map(Path::as_os_str)
            .filter(|folder| folder.len() <= self.longest_path)
            .find_map(|folder| self.positions.get(folder))?;
        Some(&self.list[*position])
    }

    /// The other sites of the same Python. purelib and platlib can be in lib and lib64.
    pub fn twins<'a>(&'a self, site: &'a Site) -> impl Iterator<Item = &'a Site> {
        let python = |site: &'a Site| site.path.parent().and_then(Path::file_name);
        self.list.iter().filter(move |other| {
            python(other) == python(site) && other.prefix == site.prefix && other.path != site.path
        })
    }
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    names.contains(&&*files::name_of(path))
}

/// Every place in a prefix at which some layout has a site.
fn candidates(environment: &Path) -> Result<Vec<PathBuf>> {
    let mut candidates = Vec::new();
    // Debian keeps what pip installs under /usr/local.
    for base in [environment.to_owned(), environment.join("local")] {
        for lib_name in LIB_NAMES {
            let lib = base.join(lib_name);
            let mut parents = Vec::new();
            if lib.is_dir() {
                parents = files::children(&lib)?;
                parents.retain(|folder| is_python(folder));
            }
            parents.push(lib);
            for parent in parents {
                candidates.extend(SITE_NAMES.map(|name| parent.join(name)));
            }
        }
    }
    Ok(candidates)
}

/// The site at a candidate, if that leads to a folder inside the environment. `root` is the
/// environment without links.
fn site_at(candidate: &Path, environment: &Path, root: &Path) -> Result<Option<Site>> {
    let path = match candidate.canonicalize() {
        Ok(path) => path,
        Err(error) if files::is_absent(error.kind()) => return Ok(None),
        Err(error) => return Err(Error::io(candidate, error)),
    };
    let Ok(inside) = path.strip_prefix(root) else {
        return Ok(None);
    };
    if !path.is_dir() {
        return Ok(None);
    }
    Ok(Some(Site {
        shown: environment.join(inside),
        prefix: implied_prefix(&path).unwrap_or(root).to_owned(),
        path,
    }))
}

/// The folder that the user named, taken as a site.
fn as_site(environment: &Path, root: &Path) -> Site {
    Site {
        shown: environment.to_owned(),
        prefix: implied_prefix(root).unwrap_or(root).to_owned(),
        path: root.to_owned(),
    }
}

/// The prefix above `lib/pythonX.Y/site-packages` or `Lib/site-packages`.
fn implied_prefix(site: &Path) -> Option<&Path> {
    let mut lib = site.parent()?;
    if is_python(lib) {
        lib = lib.parent()?;
    }
    if is_named(site, &SITE_NAMES) && is_named(lib, &LIB_NAMES) {
        lib.parent()
    } else {
        None
    }
}

//! The sites of one environment.

use super::site::Site;
use foldhash::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Each site once.
#[derive(Default)]
pub(crate) struct Sites {
    list: Vec<Site>,
    positions: HashMap<OsString, usize>,
    /// The bytes of the longest path among them.
    longest_path: usize,
    /// The prefixes of all the environments that were found along with it.
    pub(super) neighbours: Arc<HashSet<PathBuf>>,
}

impl Sites {
    /// lib64 is often a link to lib, and conda links python3.1 to python3.11, so a site can be
    /// found twice.
    pub(super) fn add(&mut self, site: Site) {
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

    /// The first site of each prefix. Its report has what concerns the prefix as a whole.
    pub fn first_of_each_prefix(&self) -> impl Iterator<Item = &Site> {
        let mut seen = HashSet::default();
        let sites = self.list.iter().filter(|site| !site.is_target_folder());
        sites.filter(move |site| seen.insert(&site.prefix))
    }

    pub fn is_site(&self, folder: &Path) -> bool {
        self.positions.contains_key(folder.as_os_str())
    }

    /// Whether a folder within a site is searched by itself.
    pub(super) fn has_own_report(&self, folder: &Path) -> bool {
        self.is_site(folder) || self.neighbours.contains(folder)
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

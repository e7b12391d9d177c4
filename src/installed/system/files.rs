//! The files of all system packages whose lists still hold.

use super::package::{Package, SystemFile};
use super::{conda, dpkg};
use crate::error::Result;
use crate::installed::names::is_distribution;
use crate::installed::reader::Reader;
use crate::installed::sites::Sites;
use foldhash::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// By the path's bytes, which hash several times as fast as its components.
#[derive(Default)]
pub(crate) struct SystemFiles(HashMap<OsString, SystemFile>);

impl SystemFiles {
    /// `is_trusted` is given the distributions that a package has, and tells whether its list is to
    /// count.
    pub fn read(
        sites: &Sites,
        reader: &Reader<'_>,
        is_trusted: impl Fn(&[PathBuf]) -> bool,
    ) -> Result<Self> {
        let mut all = Self::default();
        let mut add_if_current = |package: Package| {
            let distributions = distributions_of(&package, sites);
            // pip may since have removed or replaced a package, which leaves its list stale.
            let is_current = distributions.iter().all(|folder| reader.exists(folder));
            if is_current && is_trusted(&distributions) {
                all.add(package);
            }
        };
        let mut prefixes = HashSet::default();
        for site in sites.all() {
            dpkg::read(site, reader, &mut add_if_current)?;
            // conda installs nothing into a virtual environment, so a list there was planted.
            if prefixes.insert(&site.prefix) && !site.is_virtual() {
                conda::read(site, sites, reader, &mut add_if_current)?;
            }
        }
        Ok(all)
    }

    fn add(&mut self, package: Package) {
        for file in package.files {
            let listed = SystemFile {
                manager: package.manager,
                hash: file.hash,
            };
            self.0.insert(file.path.into(), listed);
        }
    }

    pub fn get(&self, path: &Path) -> Option<&SystemFile> {
        self.0.get(path.as_os_str())
    }

    pub fn contains(&self, path: &Path) -> bool {
        self.get(path).is_some()
    }

    /// In no order.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.keys().map(Path::new)
    }
}

/// The dist-info folders and eggs that a package has files in.
fn distributions_of(package: &Package, sites: &Sites) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for file in &package.files {
        if let Some(site) = sites.containing(&file.path)
            && let Ok(inside) = file.path.strip_prefix(&site.path)
            && let Some(top) = inside.iter().next()
            && is_distribution(Path::new(top))
        {
            folders.push(site.path.join(top));
        }
    }
    folders.sort();
    folders.dedup();
    folders
}

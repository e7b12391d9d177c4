use super::distribution::{Distribution, Expected};
use crate::installed::site::Site;
use crate::installed::system::SystemFiles;
use crate::limits::Limits;
use foldhash::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Who accounts for which files.
pub(super) struct Known<'a> {
    pub distributions: &'a [Distribution<'a>],
    pub system: &'a SystemFiles,
    pub limits: &'a Limits,
    /// By the path's bytes, which hash several times as fast as its components.
    owners: HashMap<&'a OsStr, Vec<(&'a Distribution<'a>, &'a Expected)>>,
}

impl<'a> Known<'a> {
    pub fn new(
        distributions: &'a [Distribution<'a>],
        system: &'a SystemFiles,
        limits: &'a Limits,
    ) -> Self {
        let mut owners: HashMap<&OsStr, Vec<_>> = HashMap::default();
        owners.reserve(
            distributions
                .iter()
                .map(|distribution| distribution.files.len())
                .sum(),
        );
        for distribution in distributions {
            for file in &distribution.files {
                owners
                    .entry(file.path.as_os_str())
                    .or_insert_with(|| Vec::with_capacity(1))
                    .push((distribution, file));
            }
        }
        Self {
            distributions,
            system,
            limits,
            owners,
        }
    }

    /// Every path that some distribution accounts for.
    pub fn listed(&self) -> impl Iterator<Item = &'a Path> {
        self.owners.keys().copied().map(Path::new)
    }

    /// The distributions that account for a path, each with what it says of it.
    pub fn listings(
        &self,
        path: &Path,
    ) -> impl Iterator<Item = (&'a Distribution<'a>, &'a Expected)> {
        self.owners
            .get(path.as_os_str())
            .into_iter()
            .flatten()
            .copied()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.owners.contains_key(path.as_os_str()) || self.system.contains_key(path)
    }

    /// The files in a site that only dpkg or conda lists, in order.
    pub fn system_only(&self, site: &Site) -> Vec<&Path> {
        let paths = self.system.keys().map(PathBuf::as_path);
        let mut paths = Vec::from_iter(paths.filter(|path| {
            path.starts_with(&site.path) && !self.owners.contains_key(path.as_os_str())
        }));
        paths.sort();
        paths
    }
}

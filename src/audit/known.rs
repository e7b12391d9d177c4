use super::distribution::{Distribution, Expected};
use crate::limits::Limits;
use crate::source::environment::Site;
use crate::source::system::SystemFiles;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// Who accounts for which files.
pub(super) struct Known<'a> {
    pub distributions: &'a [Distribution<'a>],
    pub system: &'a SystemFiles,
    pub limits: &'a Limits,
    owners: HashMap<&'a Path, Vec<(&'a Distribution<'a>, &'a Expected)>>,
}

impl<'a> Known<'a> {
    pub fn new(distributions: &'a [Distribution<'a>], system: &'a SystemFiles, limits: &'a Limits) -> Self {
        let mut owners: HashMap<&Path, Vec<_>> = HashMap::default();
        for distribution in distributions {
            for file in &distribution.files {
                owners.entry(&file.path).or_default().push((distribution, file));
            }
        }
        Self { distributions, system, limits, owners }
    }

    /// Every path that some distribution accounts for.
    pub fn listed(&self) -> impl Iterator<Item = &'a Path> {
        self.owners.keys().copied()
    }

    /// The distributions that account for a path, each with what it says of it.
    pub fn listings(&self, path: &Path) -> impl Iterator<Item = (&'a Distribution<'a>, &'a Expected)> {
        self.owners.get(path).into_iter().flatten().copied()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.owners.contains_key(path) || self.system.contains_key(path)
    }

    /// The files in a site that only dpkg or conda lists, in order.
    pub fn system_only(&self, site: &Site) -> Vec<&Path> {
        let paths = self.system.keys().map(PathBuf::as_path);
        let mut paths = Vec::from_iter(
            paths.filter(|path| path.starts_with(&site.path) && !self.owners.contains_key(path)),
        );
        paths.sort();
        paths
    }
}

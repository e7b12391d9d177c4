//! Which distributions and package managers list each file, across the whole environment.

use super::distribution::{Distribution, ExpectedFile};
use crate::error::Result;
use crate::installed::{Reader, Site, SystemFiles};
use foldhash::{HashMap, HashMapExt, HashSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::OnceLock;

/// A distribution that lists a file, with its entry for that file.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub distribution: &'a Distribution<'a>,
    pub expected: &'a ExpectedFile,
}

impl Owner<'_> {
    /// The path of the file as this distribution's findings show it.
    pub fn label(&self) -> String {
        self.distribution.site.label(self.expected.path())
    }
}

/// A file that at least one distribution lists.
pub(super) struct OwnedFile<'a> {
    pub path: &'a Path,
    pub owners: Vec<Owner<'a>>,
}

/// Paths are keyed by their bytes, which hash several times as fast as their components.
pub(super) struct Owners<'a> {
    /// The distributions, sorted by site and then by name.
    pub distributions: &'a [Distribution<'a>],
    pub system: &'a SystemFiles,
    by_site: HashMap<&'a Path, &'a [Distribution<'a>]>,
    /// Each listed file once, in the order in which the distributions list them.
    files: Vec<OwnedFile<'a>>,
    positions: HashMap<&'a OsStr, usize>,
    /// For each site, the paths that only dpkg or conda lists.
    system_only: HashMap<&'a Path, Vec<&'a Path>>,
    /// The folders of the listed files, computed only if a distribution has no RECORD.
    folders: OnceLock<HashSet<&'a OsStr>>,
}

impl<'a> Owners<'a> {
    pub fn new(
        distributions: &'a [Distribution<'a>],
        system: &'a SystemFiles,
        reader: &Reader<'a>,
    ) -> Result<Self> {
        let count = distributions.iter().map(|one| one.files.all().len()).sum();
        let mut owners = Self {
            distributions,
            system,
            by_site: distributions
                .chunk_by(|a, b| a.site.path == b.site.path)
                .map(|in_one_site| (in_one_site[0].site.path.as_path(), in_one_site))
                .collect(),
            files: Vec::with_capacity(count),
            positions: HashMap::with_capacity(count),
            system_only: HashMap::new(),
            folders: OnceLock::new(),
        };
        for distribution in distributions {
            for expected in distribution.files.all() {
                reader.check()?;
                owners.add(Owner {
                    distribution,
                    expected,
                });
            }
        }
        for path in system.paths() {
            reader.check()?;
            if owners.of(path).is_empty()
                && let Some(site) = reader.sites.containing(path)
            {
                owners.system_only.entry(&site.path).or_default().push(path);
            }
        }
        for paths in owners.system_only.values_mut() {
            paths.sort_unstable();
        }
        Ok(owners)
    }

    fn add(&mut self, owner: Owner<'a>) {
        let path = owner.expected.path();
        let next = self.files.len();
        let position = *self.positions.entry(path.as_os_str()).or_insert(next);
        if position == next {
            let owners = vec![owner];
            self.files.push(OwnedFile { path, owners });
        } else {
            self.files[position].owners.push(owner);
        }
    }

    pub fn distributions_in(&self, site: &Site) -> &'a [Distribution<'a>] {
        let found = self.by_site.get(site.path.as_path());
        found.copied().unwrap_or_default()
    }

    pub fn files(&self) -> &[OwnedFile<'a>] {
        &self.files
    }

    /// The distributions that list a path.
    pub fn of(&self, path: &Path) -> &[Owner<'a>] {
        match self.positions.get(path.as_os_str()) {
            Some(&position) => &self.files[position].owners,
            None => &[],
        }
    }

    /// Whether a distribution or a package manager lists a path.
    pub fn is_listed(&self, path: &Path) -> bool {
        self.positions.contains_key(path.as_os_str()) || self.system.contains(path)
    }

    /// Whether a distribution lists a file directly in this folder.
    pub fn has_file_in(&self, folder: &Path) -> bool {
        let folders = self.folders.get_or_init(|| {
            let parents = self.files.iter().filter_map(|file| file.path.parent());
            parents.map(Path::as_os_str).collect()
        });
        folders.contains(folder.as_os_str())
    }

    /// The sorted paths in a site that only dpkg or conda lists.
    pub fn system_only(&self, site: &Site) -> &[&'a Path] {
        let paths = self.system_only.get(site.path.as_path());
        paths.map_or(&[], Vec::as_slice)
    }
}

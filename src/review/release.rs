//! One version of one project, as a side of the review has it.

use crate::digest::Hash;
use crate::format::{LockedPackage, PackageName, PackageSource, Version, WheelName};
use crate::lock::Lock;
use std::collections::HashSet;

/// Real releases have up to about 200.
const MOST_WHEELS: usize = 500;

pub(super) struct Release<'a> {
    pub name: PackageName,
    /// `None` for a range, and for a source whose version the lock does not tell.
    pub version: Option<Version>,
    /// `None` in a folder.
    pub entry: Option<&'a LockedPackage>,
    pub files: Vec<ReleaseFile>,
}

pub(super) struct ReleaseFile {
    pub identity: Identity,
    pub wheel_name: Option<String>,
    pub digests: Vec<Hash>,
    pub location: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// With a spelling that all names of this wheel share.
    Wheel(String),
    Sdist,
    /// A requirements file does not say what its digests are of.
    Unknown,
}

impl<'a> Release<'a> {
    /// All that the lock installs. A constraint counts where it pins what a line asks for.
    pub fn all_in(lock: &'a Lock) -> Vec<Self> {
        let mut releases = Vec::new();
        for entries in lock.packages().chunk_by(|a, b| a.name() == b.name()) {
            if !entries.iter().any(|entry| entry.is_wanted) {
                continue;
            }
            let is_exact =
                |entry: &&LockedPackage| entry.version().is_some() || entry.specifiers().is_none();
            let mut telling = Vec::from_iter(entries.iter().filter(is_exact));
            if telling.is_empty() {
                telling.extend(entries.first());
            }
            // Several lines for one version stand for the same files, unless they say otherwise.
            let with_files = telling.iter().filter(|entry| !entry.files().is_empty());
            let with_files: HashSet<_> = with_files
                .map(|entry| (entry.version(), entry.source()))
                .collect();
            let mut seen = HashSet::new();
            for entry in telling {
                let release = (entry.version(), entry.source());
                let says_less = entry.files().is_empty() && with_files.contains(&release);
                if !says_less && seen.insert((release, Vec::from_iter(entry.hashes()))) {
                    releases.push(Self::of_entry(entry));
                }
            }
        }
        releases
    }

    fn of_entry(entry: &'a LockedPackage) -> Self {
        let mut files = Vec::new();
        for file in entry.files() {
            let name = file.canonical_name().map(str::to_owned);
            files.push(ReleaseFile {
                identity: name.map_or(Identity::Unknown, Identity::Wheel),
                wheel_name: file.name().map(str::to_owned),
                digests: file.hashes().to_vec(),
                location: file.location().map(str::to_owned),
            });
        }
        if let Some(sdist) = &entry.sdist {
            files.push(ReleaseFile {
                identity: Identity::Sdist,
                wheel_name: None,
                digests: sdist.hashes.to_vec(),
                location: sdist.location.as_deref().map(str::to_owned),
            });
        }
        Self {
            name: entry.name().clone(),
            version: entry.version().cloned(),
            entry: Some(entry),
            files,
        }
    }

    pub fn source(&self) -> Option<&'a PackageSource> {
        self.entry.map(LockedPackage::source)
    }

    pub fn digests(&self) -> impl Iterator<Item = Hash> {
        self.files
            .iter()
            .flat_map(|file| file.digests.iter().copied())
    }

    pub fn names_a_wheel(&self) -> bool {
        self.files
            .iter()
            .any(|file| matches!(file.identity, Identity::Wheel(_)))
    }

    pub fn has_only_sdist(&self) -> bool {
        !self.files.is_empty()
            && self
                .files
                .iter()
                .all(|file| file.identity == Identity::Sdist)
    }

    pub fn wheel_names(&self) -> Vec<WheelName> {
        let files = self.files.iter().take(MOST_WHEELS);
        files
            .filter_map(|file| file.wheel_name.as_ref()?.parse().ok())
            .collect()
    }

    /// Whether it lets a file be installed that the old one did not. Taking a digest away does so too.
    pub fn has_file_beyond(&self, old: &Self) -> bool {
        if old.files.is_empty() {
            return false;
        }
        if self.files.is_empty() {
            // A lock that names its files is compared with one in another format here.
            return old
                .files
                .iter()
                .all(|file| file.identity == Identity::Unknown);
        }
        let known: HashSet<Hash> = old.digests().collect();
        let unvouched = old.files.iter().filter(|file| file.digests.is_empty());
        let unvouched: HashSet<_> = unvouched
            .map(|file| (&file.identity, &file.location))
            .collect();
        let is_known = |file: &ReleaseFile| match file.identity {
            Identity::Unknown => {
                known.is_empty() || file.digests.iter().all(|it| known.contains(it))
            }
            _ => {
                file.digests.iter().any(|it| known.contains(it))
                    || unvouched.contains(&(&file.identity, &file.location))
            }
        };
        !self.files.iter().all(is_known)
    }

    /// Whether its digests can tell its files from those of the other.
    pub fn shares_an_algorithm(&self, other: &Self) -> bool {
        let algorithms: HashSet<_> = other.digests().map(|it| it.algorithm()).collect();
        self.digests()
            .any(|it| algorithms.contains(&it.algorithm()))
    }
}

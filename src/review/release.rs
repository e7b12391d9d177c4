//! One version of one project, as a side of the review has it.

use crate::digest::Hash;
use crate::format::{LockedPackage, PackageName, PackageSource, Version};
use crate::lock::Lock;
use std::collections::HashSet;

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
    pub digests: Vec<Hash>,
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
                digests: file.hashes().to_vec(),
            });
        }
        if let Some(sdist) = &entry.sdist {
            files.push(ReleaseFile {
                identity: Identity::Sdist,
                digests: sdist.hashes.to_vec(),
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

    /// Whether it has a digest that the other lacks. Digests by other algorithms show nothing.
    pub fn has_file_beyond(&self, other: &Self) -> bool {
        let known: HashSet<Hash> = other.digests().collect();
        let algorithms: HashSet<_> = known.iter().map(Hash::algorithm).collect();
        self.digests()
            .any(|digest| algorithms.contains(&digest.algorithm()) && !known.contains(&digest))
    }
}

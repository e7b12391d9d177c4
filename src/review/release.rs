//! One version of one project, as a side of the review has it.

use crate::digest::Hash;
use crate::format::lock::Scope;
use crate::format::lock::package::LockedSdist;
use crate::format::{LockedPackage, PackageName, PackageSource, Specifiers, Version, WheelName};
use crate::lock::Lock;
use std::collections::HashSet;

/// The most wheels of a release that are looked at. Real releases have up to about 200.
pub(super) const MOST_WHEELS: usize = 500;

pub(super) struct Release<'a> {
    pub name: PackageName,
    /// The version, or `None` for a range and for a source whose version the lock does not tell.
    pub version: Option<Version>,
    /// The lock's entry, or `None` if the side is a folder.
    pub entry: Option<&'a LockedPackage>,
    pub files: Vec<ReleaseFile>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct ReleaseFile {
    pub identity: Identity,
    pub wheel_name: Option<String>,
    pub digests: Vec<Hash>,
    pub location: Option<String>,
}

impl ReleaseFile {
    /// Whether both have one name and the same digests, or else the same place.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.identity == other.identity
            && self.digests == other.digests
            && (!self.digests.is_empty() || self.location == other.location)
    }
}

/// Which file of a release this is. Files of two sides with the same identity are counterparts.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    /// A wheel, by its canonical file name.
    Wheel(String),
    Sdist,
    /// A second sdist, or any other file that is no wheel, by its name.
    Other(String),
    /// A requirements file does not say what its digests are of.
    Unknown,
}

impl<'a> Release<'a> {
    /// All releases that the lock installs. A constraint counts where it pins what a line asks for.
    pub fn all_in(lock: &'a Lock) -> Vec<Self> {
        let mut releases = Vec::new();
        for entries in lock.packages().chunk_by(|a, b| a.name() == b.name()) {
            if !entries.iter().any(|entry| entry.is_wanted) {
                continue;
            }
            let mut seen = HashSet::new();
            for entry in deciding_entries(entries) {
                let release = Self::of_entry(entry);
                let range = entry.specifiers().filter(|_| entry.version().is_none());
                let source = (entry.source(), &entry.subdirectory, &entry.index_name);
                let files = (
                    release.files.clone(),
                    &entry.weak_digests,
                    &entry.zstd_copies,
                );
                let range = range.map(Specifiers::as_str);
                if seen.insert((entry.version(), range, source, files)) {
                    releases.push(release);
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
        let other_file = |identity, file: &LockedSdist| ReleaseFile {
            identity,
            wheel_name: None,
            digests: file.hashes.to_vec(),
            location: file.location.as_deref().map(str::to_owned),
        };
        if let Some(sdist) = &entry.sdist {
            files.push(other_file(Identity::Sdist, sdist));
        }
        for file in &entry.further_files {
            files.push(other_file(Identity::Other(file.name.to_string()), file));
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

    /// Whether the lock names this wheel but has no digest for it. Some indexes give digests for only
    /// some wheels of a release, and uv locks what it gets.
    pub fn locks_without_digest(&self, wheel: &WheelName) -> bool {
        let identity = Identity::Wheel(wheel.parts().canonical());
        let named = Vec::from_iter(self.files.iter().filter(|it| it.identity == identity));
        self.entry.is_some() && !named.is_empty() && named.iter().all(|it| it.digests.is_empty())
    }

    pub fn has_only_sdist(&self) -> bool {
        let is_source =
            |it: &ReleaseFile| matches!(it.identity, Identity::Sdist | Identity::Other(_));
        !self.files.is_empty() && self.files.iter().all(is_source)
    }

    pub fn wheel_names(&self) -> Vec<WheelName> {
        let files = self.files.iter().take(MOST_WHEELS);
        files
            .filter_map(|file| file.wheel_name.as_ref()?.parse().ok())
            .collect()
    }

    /// Whether this release lets a file be installed that the old one did not. Taking a digest away
    /// has that effect too.
    pub fn has_file_beyond(&self, old: &Self) -> bool {
        if old.files.is_empty() {
            return false;
        }
        if self.files.is_empty() {
            // A lock that names its files may be compared with a format that has none.
            let is_unnamed = |file: &ReleaseFile| file.identity == Identity::Unknown;
            return self.has_format_of(old) || old.files.iter().all(is_unnamed);
        }
        let known: HashSet<Hash> = old.digests().collect();
        let without_digest = old.files.iter().filter(|file| file.digests.is_empty());
        let without_digest: HashSet<_> = without_digest
            .map(|file| (&file.identity, &file.location))
            .collect();
        let mut wheels = HashSet::new();
        for file in &old.files {
            wheels.extend(file.digests.iter().map(|digest| (&file.identity, digest)));
        }
        let has_wheel_names = old.names_a_wheel();
        let is_known = |file: &ReleaseFile| {
            let mut digests = file.digests.iter();
            let has_known_digest = match file.identity {
                Identity::Unknown => {
                    return known.is_empty() || digests.all(|it| known.contains(it));
                }
                // Under another name, a wheel is installed on other machines.
                Identity::Wheel(_) if has_wheel_names => {
                    digests.any(|it| wheels.contains(&(&file.identity, it)))
                }
                _ => digests.any(|it| known.contains(it)),
            };
            has_known_digest || without_digest.contains(&(&file.identity, &file.location))
        };
        !self.files.iter().all(is_known)
    }

    /// Whether a weak digest is new or gone, where the old release had digests.
    pub fn has_other_weak_digests(&self, old: &Self) -> bool {
        let (Some(old_entry), Some(new_entry)) = (old.entry, self.entry) else {
            return false;
        };
        let (before, now) = (&old_entry.weak_digests, &new_entry.weak_digests);
        if !self.has_format_of(old) || (before.is_empty() && old.digests().next().is_none()) {
            return false;
        }
        let known = HashSet::<_>::from_iter(before);
        if !now.iter().all(|digest| known.contains(digest)) {
            return true;
        }
        let covered = HashSet::<&str>::from_iter(now.iter().map(|it| &*it.file));
        let strong = HashSet::<Hash>::from_iter(old.digests());
        let mut without_digest = HashSet::new();
        for (name, hashes) in new_entry.named_digests() {
            if !hashes.iter().any(|hash| strong.contains(hash)) && !covered.contains(name) {
                without_digest.insert(name);
            }
        }
        before.iter().any(|it| without_digest.contains(&*it.file))
    }

    /// Whether a file has kept a digest and gained another. pip takes a file that matches either.
    pub fn has_further_digest(&self, old: &Self) -> bool {
        let known: HashSet<Hash> = old.digests().collect();
        let has_both = |file: &ReleaseFile| {
            file.identity != Identity::Unknown
                && file.digests.iter().any(|it| known.contains(it))
                && !file.digests.iter().all(|it| known.contains(it))
        };
        self.has_format_of(old) && self.files.iter().any(has_both)
    }

    /// Whether the installer checks the release's files against digests, wherever they come from.
    pub fn is_pinned_by_digests(&self) -> bool {
        self.digests().next().is_some() && self.entry.is_none_or(LockedPackage::has_checked_digests)
    }

    /// Whether both releases come from locks of one format.
    pub fn has_format_of(&self, other: &Self) -> bool {
        let entries = self.entry.zip(other.entry);
        entries.is_some_and(|(own, other)| own.format == other.format)
    }

    /// Whether both releases have digests of one algorithm, so that their files can be told apart.
    pub fn shares_an_algorithm(&self, other: &Self) -> bool {
        let algorithms: HashSet<_> = other.digests().map(|it| it.algorithm()).collect();
        self.digests()
            .any(|it| algorithms.contains(&it.algorithm()))
    }
}

/// The URLs and paths of an entry's wheels and sdist.
pub(super) fn file_locations(entry: &LockedPackage) -> impl Iterator<Item = &str> {
    let wheels = entry.files().iter().filter_map(|file| file.location());
    wheels.chain(entry.sdist.as_ref().and_then(|it| it.location.as_deref()))
}

/// The entries of one project, without the lines that another line makes more exact.
fn deciding_entries(entries: &[LockedPackage]) -> Vec<&LockedPackage> {
    let is_exact =
        |entry: &LockedPackage| entry.version().is_some() || entry.specifiers().is_none();
    let mut pinned_scopes = HashSet::new();
    let mut with_digests = HashSet::new();
    for entry in entries {
        if entry.scope != Scope::Alternative && is_exact(entry) {
            pinned_scopes.insert(&entry.scope);
            if !entry.files().is_empty() {
                with_digests.insert((&entry.scope, entry.version(), entry.source()));
            }
        }
    }
    // A line under a marker says nothing for the machines on which that marker is false.
    let is_deciding = |entry: &&LockedPackage| {
        let mut scopes = [&Scope::Everywhere, &entry.scope].into_iter();
        if !is_exact(entry) {
            return entry.is_wanted && !scopes.any(|scope| pinned_scopes.contains(scope));
        }
        !entry.files().is_empty()
            || !entry.weak_digests.is_empty()
            || !scopes.any(|scope| with_digests.contains(&(scope, entry.version(), entry.source())))
    };
    entries.iter().filter(is_deciding).collect()
}

//! Finding changes in files that a lock has without a digest, by path or through a local `--find-links`
//! or index. Such files can change while the lock stays the same, so their bytes are compared.

use super::pairing::Package;
use super::release::{Release, file_locations};
use super::result::PackageChange;
use super::side::ReviewSide;
use super::sources::is_project_folder;
use crate::digest::{Algorithm, Hash};
use crate::error::{ErrorKind, Result};
use crate::fetch::{Fetched, WheelChoice};
use crate::format::lock::{local_path, sdist_release, wheel_at};
use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use crate::sides::Sides;
use crate::source::files;
use crate::text::some_of;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Marks each unchanged package whose local files differ as rebuilt. Gives a note on the packages whose
/// files cannot be compared.
pub(super) fn find_rebuilt(
    packages: &mut [Package<'_>],
    sides: &Sides<ReviewSide<'_>>,
    choice: &WheelChoice,
) -> Option<String> {
    let old_side = LocalFiles::of(sides.old.lock()?);
    let new_side = LocalFiles::of(sides.new.lock()?);
    let mut not_compared = Vec::new();
    let mut behind_pages = Vec::new();
    for package in packages {
        let (Some(old), Some(new)) = (package.old, package.new) else {
            continue;
        };
        if package.change != PackageChange::Unchanged || new.digests().next().is_some() {
            continue;
        }
        match (old_side.digests_of(old), new_side.digests_of(new)) {
            (Some(before), Some(now)) if before != now => package.change = PackageChange::Rebuilt,
            (Some(_), Some(_)) if new_side.has_pages_for(new) => behind_pages.push(package),
            (Some(_), Some(_)) => {}
            _ => not_compared.push(package.name),
        }
    }

    // A page can link to anything, so only a search tells which file is installed.
    let before = wheel_digests(behind_pages.iter().map(|it| it.old), &sides.old, choice);
    let now = wheel_digests(behind_pages.iter().map(|it| it.new), &sides.new, choice);
    for (package, (before, now)) in behind_pages.into_iter().zip(before.into_iter().zip(now)) {
        let has_no_wheel = matches!(now, Err(ErrorKind::OnlySdist | ErrorKind::NoFittingWheel));
        if before != now || (now.is_err() && !has_no_wheel) {
            package.change = PackageChange::Rebuilt;
        } else if has_no_wheel {
            not_compared.push(package.name);
        }
    }

    let names = some_of(not_compared);
    (!names.is_empty()).then(|| {
        format!(
            "the lock has no hash for {names}, and the local file cannot be \
             compared, so a change to that file would not be detected"
        )
    })
}

/// For each release, the digest of its wheel, or the reason why there is none.
fn wheel_digests<'a>(
    releases: impl Iterator<Item = Option<&'a Release<'a>>>,
    side: &ReviewSide<'_>,
    choice: &WheelChoice,
) -> Vec<Result<Option<Hash>, ErrorKind>> {
    let request_for = |release| Ok(side.request(release)?.choice(choice.clone()));
    let asked: Vec<Result<_>> = releases.flatten().map(request_for).collect();
    let requests = Vec::from_iter(asked.iter().flatten().cloned());
    let mut results = side.fetch(&requests).into_iter();
    let digest = |fetched: Fetched| sha256_of(fetched.target().path());
    let answers = asked.into_iter().filter_map(|request| match request {
        Ok(_) => results.next(),
        Err(error) => Some(Err(error)),
    });
    answers
        .map(|result| result.map(digest).map_err(|error| error.kind()))
        .collect()
}

fn sha256_of(path: &Path) -> Option<Hash> {
    files::hash(path, Algorithm::Sha256).ok()
}

/// The local files that one lock can refer to.
struct LocalFiles {
    folder: PathBuf,
    /// The files in the lock's local `--find-links`, or `None` if one of those cannot be read.
    linked: Option<Vec<PathBuf>>,
    has_local_extra_index: bool,
}

impl LocalFiles {
    fn of(lock: &Lock) -> Self {
        let places = lock.search_locations();
        let mut side = Self {
            folder: lock.folder(),
            linked: None,
            has_local_extra_index: places.extra_indexes.iter().any(|it| is_local(it)),
        };
        let list = |path: PathBuf| match side.confined(&side.folder.join(path))? {
            folder if folder.is_dir() => files::children(&folder).ok(),
            page => Some(vec![page]),
        };
        let local = places.find_links.iter().filter_map(|it| local_path(it));
        let listed: Option<Vec<_>> = local.map(list).collect();
        side.linked = listed.map(|folders| folders.concat());
        side
    }

    /// The real path, or `None` if the path is absent or leads out of the lock's folder.
    fn confined(&self, path: &Path) -> Option<PathBuf> {
        let real_path = path.canonicalize().ok()?;
        let is_inside = real_path.starts_with(self.folder.canonicalize().ok()?);
        is_inside.then_some(real_path)
    }

    /// Whether the release is searched for on a local page of links or in a local index.
    fn has_pages_for(&self, release: &Release<'_>) -> bool {
        let is_page = |path: &PathBuf| {
            let name = files::name_of(path).to_ascii_lowercase();
            name.ends_with(".html") || name.ends_with(".htm")
        };
        let has_pages = self.has_local_extra_index || self.linked.iter().flatten().any(is_page);
        match release.source() {
            _ if release.version.is_none() => false,
            Some(PackageSource::Index(index)) => has_pages || is_local(index),
            Some(PackageSource::DefaultIndex) => has_pages,
            _ => false,
        }
    }

    /// The names and digests of the release's local files, or `None` if one cannot be read.
    fn digests_of(&self, release: &Release<'_>) -> Option<HashSet<(String, Hash)>> {
        let mut digests = HashSet::new();
        for path in self.paths_of(release.entry?)? {
            let name = files::name_of(&path).into_owned();
            digests.insert((name, sha256_of(&self.confined(&path)?)?));
        }
        Some(digests)
    }

    fn paths_of(&self, entry: &LockedPackage) -> Option<Vec<PathBuf>> {
        let mut locations = Vec::from_iter(file_locations(entry));
        match entry.source() {
            PackageSource::Path(path) if locations.is_empty() && !is_project_folder(entry) => {
                locations.push(path);
            }
            PackageSource::DefaultIndex | PackageSource::Index(_) if locations.is_empty() => {
                let linked = self.linked.as_ref()?.iter();
                return Some(linked.filter(|it| is_file_of(entry, it)).cloned().collect());
            }
            _ => {}
        }
        let paths = locations.into_iter().filter_map(local_path);
        Some(paths.map(|path| self.folder.join(path)).collect())
    }
}

fn is_local(location: &str) -> bool {
    !location.contains("${") && local_path(location).is_some()
}

fn is_file_of(entry: &LockedPackage, path: &Path) -> bool {
    let file_name = files::name_of(path);
    let of_wheel = wheel_at(&file_name).map(|wheel| (wheel.name, wheel.version));
    let release = of_wheel.or_else(|| sdist_release(&file_name));
    release.is_some_and(|(name, version)| name == *entry.name() && entry.admits(&version))
}

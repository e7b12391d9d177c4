//! Wheels that a lock has by path or through a `--find-links` folder, and without a digest. They can
//! change while the lock stays the same, so their bytes are compared.

use super::pairing::Package;
use super::release::Release;
use super::sources::is_project_folder;
use super::supply::Supplies;
use super::words::PackageChange;
use crate::digest::{Algorithm, Hash};
use crate::format::lock::{local_path, wheel_at};
use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use crate::source::{Engine, Wheel, files};
use crate::text::some_of;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Marks each unchanged package whose local wheels differ as rebuilt. It gives a note on those whose
/// files cannot be compared.
pub(super) fn find_rebuilt(
    packages: &mut [Package<'_>],
    supplies: &Supplies<'_>,
    engine: &Engine,
) -> Option<String> {
    let old_side = LocalFiles::of(supplies.old.lock()?, engine);
    let new_side = LocalFiles::of(supplies.new.lock()?, engine);
    let mut unseen = Vec::new();
    for package in packages {
        let (Some(old), Some(new)) = (package.old, package.new) else {
            continue;
        };
        if package.change != PackageChange::Unchanged || new.digests().next().is_some() {
            continue;
        }
        match (old_side.digests_of(old), new_side.digests_of(new)) {
            (Some(before), Some(now)) if before == now => {}
            (Some(_), Some(_)) => package.change = PackageChange::Rebuilt,
            _ => unseen.push(package.name),
        }
    }
    let names = some_of(unseen);
    (!names.is_empty()).then(|| {
        format!(
            "the lock has no digest for {names}, and a local file that cannot be compared, so a change \
             to that file is not seen"
        )
    })
}

struct LocalFiles<'a> {
    folder: PathBuf,
    /// What its `--find-links` folders hold. `None` if one of them cannot be read.
    linked: Option<Vec<PathBuf>>,
    engine: &'a Engine,
}

impl<'a> LocalFiles<'a> {
    fn of(lock: &Lock, engine: &'a Engine) -> Self {
        let mut side = Self {
            folder: lock.folder(),
            linked: None,
            engine,
        };
        let links = lock.search_places().find_links.iter();
        let list = |path: PathBuf| files::children(&side.inside(&side.folder.join(path))?).ok();
        let listed: Option<Vec<_>> = links.filter_map(|it| local_path(it)).map(list).collect();
        side.linked = listed.map(|folders| folders.concat());
        side
    }

    /// `None` for a path that is absent, or leads out of the lock's folder.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        let real_path = path.canonicalize().ok()?;
        let is_inside = real_path.starts_with(self.folder.canonicalize().ok()?);
        is_inside.then_some(real_path)
    }

    /// `None` if one of the release's local files is no wheel that can be read.
    fn digests_of(&self, release: &Release<'_>) -> Option<HashSet<(String, Hash)>> {
        let mut digests = HashSet::new();
        for path in self.paths_of(release.entry?)? {
            let name = wheel_at(&files::name_of(&path))?.canonical_name;
            let wheel = Wheel::open(self.inside(&path)?).ok()?;
            digests.insert((
                name.into(),
                wheel.hash(Algorithm::Sha256, self.engine).ok()?,
            ));
        }
        Some(digests)
    }

    fn paths_of(&self, entry: &LockedPackage) -> Option<Vec<PathBuf>> {
        let mut locations = Vec::from_iter(entry.files().iter().filter_map(|it| it.location()));
        match entry.source() {
            PackageSource::Path(path) if locations.is_empty() && !is_project_folder(entry) => {
                locations.push(path);
            }
            PackageSource::DefaultIndex | PackageSource::Index(_) if locations.is_empty() => {
                let is_its_wheel = |path: &&PathBuf| {
                    wheel_at(&files::name_of(path))
                        .is_some_and(|it| it.name == *entry.name() && entry.admits(&it.version))
                };
                let linked = self.linked.as_ref()?.iter();
                return Some(linked.filter(is_its_wheel).cloned().collect());
            }
            _ => {}
        }
        let paths = locations.into_iter().filter_map(local_path);
        Some(paths.map(|path| self.folder.join(path)).collect())
    }
}

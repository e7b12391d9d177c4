//! Which new release takes the place of which old one.

use super::release::Release;
use super::result::PackageChange;
use crate::format::{PackageName, PackageSource};
use crate::sides::Sides;
use std::collections::BTreeMap;

/// An old release and the new one that takes its place. At least one of them is there.
pub(super) struct Package<'a> {
    pub name: &'a PackageName,
    pub change: PackageChange,
    pub old: Option<&'a Release<'a>>,
    pub new: Option<&'a Release<'a>>,
}

/// The releases of one project.
type Versions<'a> = Sides<Vec<&'a Release<'a>>>;

/// Pairs the releases of both sides. The result is sorted by name, and then by version.
pub(super) fn pair<'a>(old: &'a [Release<'a>], new: &'a [Release<'a>]) -> Vec<Package<'a>> {
    let mut projects: BTreeMap<&PackageName, Versions<'a>> = BTreeMap::new();
    for release in old {
        projects.entry(&release.name).or_default().old.push(release);
    }
    for release in new {
        projects.entry(&release.name).or_default().new.push(release);
    }
    let mut packages = Vec::new();
    for (name, mut versions) in projects {
        versions.old.sort_by_key(|release| &release.version);
        versions.new.sort_by_key(|release| &release.version);
        let start = packages.len();
        pair_versions(name, &versions, &mut packages);
        packages[start..].sort_by_key(|package| package.new.or(package.old).map(|it| &it.version));
    }
    packages
}

/// Pairs the releases of one project. A lock for several Pythons or systems can have several.
fn pair_versions<'a>(
    name: &'a PackageName,
    versions: &Versions<'a>,
    packages: &mut Vec<Package<'a>>,
) {
    let mut add = |old, new| {
        let change = change(old, new);
        packages.push(Package {
            name,
            change,
            old,
            new,
        });
    };
    let mut added = Vec::new();
    for &new in &versions.new {
        let same_version = of_version(new, &versions.old).iter().copied();
        match same_version
            .min_by_key(|old| (has_other_files(old, new), old.source() != new.source()))
        {
            Some(old) => add(Some(old), Some(new)),
            None => added.push(new),
        }
    }
    let mut removed = versions.old.clone();
    removed.retain(|old| of_version(old, &versions.new).is_empty());

    if removed.len() == added.len() {
        for (old, new) in removed.into_iter().zip(added) {
            add(Some(old), Some(new));
        }
        return;
    }
    // An additional version is an upgrade on the machines that now install it.
    let candidates = if removed.is_empty() {
        &versions.old
    } else {
        &removed
    };
    let mut is_replaced = vec![false; candidates.len()];
    for new in added {
        let nearest = candidates
            .partition_point(|old| old.version <= new.version)
            .saturating_sub(1);
        add(candidates.get(nearest).copied(), Some(new));
        if let Some(is_replaced) = is_replaced.get_mut(nearest) {
            *is_replaced = true;
        }
    }
    for (old, is_replaced) in removed.iter().zip(is_replaced) {
        if !is_replaced {
            add(Some(*old), None);
        }
    }
}

/// The most entries of one version that are tried as a release's counterpart. Real locks have a few.
const MOST_ENTRIES: usize = 16;

fn of_version<'r, 'a>(
    release: &Release<'_>,
    sorted: &'r [&'a Release<'a>],
) -> &'r [&'a Release<'a>] {
    let start = sorted.partition_point(|other| other.version < release.version);
    let end = sorted.partition_point(|other| other.version <= release.version);
    &sorted[start..end.min(start + MOST_ENTRIES)]
}

fn change(old: Option<&Release<'_>>, new: Option<&Release<'_>>) -> PackageChange {
    let (old, new) = match (old, new) {
        (Some(old), Some(new)) => (old, new),
        (None, _) => return PackageChange::Added,
        (_, None) => return PackageChange::Removed,
    };
    match (&old.version, &new.version) {
        (Some(old), Some(new)) if new > old => PackageChange::Upgraded,
        (Some(old), Some(new)) if new < old => PackageChange::Downgraded,
        _ if old.version != new.version || has_other_files(old, new) => PackageChange::Rebuilt,
        _ => PackageChange::Unchanged,
    }
}

/// Whether two releases of one version install other files. Fewer wheels are no change, as long as
/// one is left.
fn has_other_files(old: &Release<'_>, new: &Release<'_>) -> bool {
    if new.has_file_beyond(old)
        || new.has_other_weak_digests(old)
        || new.has_further_digest(old)
        || (old.names_a_wheel() && new.has_only_sdist())
    {
        return true;
    }
    let (Some(old_entry), Some(new_entry)) = (old.entry, new.entry) else {
        return false;
    };
    let is_pinned_by_digests = old.is_pinned_by_digests() && new.is_pinned_by_digests();
    let (old_source, new_source) = (old_entry.source(), new_entry.source());
    // Some formats name the default index and others leave it out. So this raises no `source-changed`, and only the
    // wheels can show that the index is the same.
    let may_have_left_the_default =
        !new.has_format_of(old) && *old_source == PackageSource::DefaultIndex;
    let are_both_indexes = old_source.is_index() && new_source.is_index();
    let is_moved = old_source != new_source && (!are_both_indexes || may_have_left_the_default);
    let has_other_range = new.version.is_none() && old_entry.specifiers() != new_entry.specifiers();
    let has_other_subdirectory =
        new.has_format_of(old) && old_entry.subdirectory != new_entry.subdirectory;
    (is_moved && !is_pinned_by_digests) || has_other_range || has_other_subdirectory
}

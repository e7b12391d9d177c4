//! Which new release takes the place of which old one.

use super::release::Release;
use super::words::PackageChange;
use crate::format::PackageName;
use std::cmp::Ordering;
use std::collections::BTreeMap;

/// At least one side is there.
pub(super) struct Package<'a> {
    pub name: &'a PackageName,
    pub change: PackageChange,
    pub old: Option<&'a Release<'a>>,
    pub new: Option<&'a Release<'a>>,
}

#[derive(Default)]
struct Versions<'a> {
    old: Vec<&'a Release<'a>>,
    new: Vec<&'a Release<'a>>,
}

/// By name, and then by version.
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

/// A lock for several Pythons or systems can have several versions of one project.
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
    let mut arrived = Vec::new();
    for &new in &versions.new {
        let same_version = of_version(new, &versions.old).iter().copied();
        match same_version
            .min_by_key(|old| (has_other_files(old, new), old.source() != new.source()))
        {
            Some(old) => add(Some(old), Some(new)),
            None => arrived.push(new),
        }
    }
    let mut gone = versions.old.clone();
    gone.retain(|old| of_version(old, &versions.new).is_empty());

    if gone.len() == arrived.len() {
        for (old, new) in gone.into_iter().zip(arrived) {
            add(Some(old), Some(new));
        }
        return;
    }
    // A further version is an upgrade for those who get it.
    let candidates = if gone.is_empty() {
        &versions.old
    } else {
        &gone
    };
    let mut is_replaced = vec![false; candidates.len()];
    for new in arrived {
        let nearest = candidates
            .partition_point(|old| old.version <= new.version)
            .saturating_sub(1);
        add(candidates.get(nearest).copied(), Some(new));
        if let Some(is_replaced) = is_replaced.get_mut(nearest) {
            *is_replaced = true;
        }
    }
    for (old, is_replaced) in gone.iter().zip(is_replaced) {
        if !is_replaced {
            add(Some(*old), None);
        }
    }
}

/// Real locks have a few entries for one version. Of more, only these are tried as its counterpart.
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
    match old
        .version
        .as_ref()
        .zip(new.version.as_ref())
        .map(|(old, new)| new.cmp(old))
    {
        Some(Ordering::Greater) => PackageChange::Upgraded,
        Some(Ordering::Less) => PackageChange::Downgraded,
        _ if old.version != new.version || has_other_files(old, new) => PackageChange::Rebuilt,
        _ => PackageChange::Unchanged,
    }
}

/// For one version. Fewer wheels are no change, as long as one is left.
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
    let is_moved = old_source != new_source && !(old_source.is_index() && new_source.is_index());
    let has_other_range = new.version.is_none() && old_entry.specifiers() != new_entry.specifiers();
    let has_other_folder =
        new.has_format_of(old) && old_entry.subdirectory != new_entry.subdirectory;
    (is_moved && !is_pinned_by_digests) || has_other_range || has_other_folder
}

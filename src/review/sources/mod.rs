//! The alerts about where packages come from. A message names a URL by its host alone, since its
//! path can hold a token.

mod options;
mod place;

pub(super) use place::{index_key, is_project_folder};

use super::pairing::Package;
use super::release::{Release, file_locations};
use super::result::{PackageChange, PackageReview};
use crate::diff::AlertKind;
use crate::format::lock::source::server_of;
use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use crate::text::host_only;
use crate::wording::Wording;
use place::{Place, is_searched_for, place};
use std::collections::{BTreeSet, HashSet};

pub(super) struct SourceChanges<'a> {
    old: &'a Lock,
    new: &'a Lock,
    old_places: HashSet<Place>,
    old_servers: BTreeSet<String>,
    /// Whether uv would search other places than pip under the options of the new lock.
    is_read_otherwise_by_uv: bool,
}

impl<'a> SourceChanges<'a> {
    pub fn new(old: &'a Lock, new: &'a Lock) -> Self {
        Self {
            old,
            new,
            old_places: old.iter().map(place).collect(),
            old_servers: old.iter().flat_map(servers).collect(),
            is_read_otherwise_by_uv: new.options.is_read_otherwise_by_uv(),
        }
    }

    /// Adds the alerts for the lines of the lock that belong to no package.
    pub fn add_project_alerts(&self, project: &mut PackageReview) {
        options::add_alerts(project, self.old, self.new);
    }

    /// Adds the alerts that the two entries of a package raise, before any file is looked at.
    pub fn add_package_alerts(&self, review: &mut PackageReview, package: &Package<'_>) {
        let Some(new) = package.new.and_then(|release| release.entry) else {
            return;
        };
        let old = package.old.and_then(|release| release.entry);
        let is_changed = package.change != PackageChange::Unchanged;
        let source = match old {
            Some(old) => self.changed_source(old, new),
            None => self.unfamiliar_source(new),
        };
        let source = source
            .or_else(|| new_zstd_copy(old, new))
            .or_else(|| self.other_search_of_uv(new).filter(|_| is_changed));
        if let Some(wording) = source {
            review.raise(AlertKind::SourceChanged, wording);
        }
        if let Some((old, new)) = package.old.zip(package.new)
            && let Some(wording) = other_digests(old, new)
        {
            review.raise(AlertKind::SameVersionChanged, wording);
        }
    }

    /// Describes how the source of a package that both locks have has changed.
    fn changed_source(&self, old: &LockedPackage, new: &LockedPackage) -> Option<Wording> {
        // The path to the project's own package changes whenever its lock moves.
        let is_needed_by_others = self
            .new
            .dependents(new.name())
            .is_some_and(|it| it.iter().any(|it| *it != new.name()));
        if is_project_folder(old) && is_project_folder(new) && !is_needed_by_others {
            return None;
        }
        let places = [place(old), place(new)];
        // Some formats name the default index, and others leave it out.
        let may_be_same = matches!(
            places,
            [Place::DefaultIndex, Place::Index(_)] | [Place::Index(_), Place::DefaultIndex]
        ) && !self.old.has_same_format(self.new);
        if places[0] != places[1] && !may_be_same {
            let (earlier, now) = (describe(old.source()), describe(new.source()));
            if earlier.as_str() == now.as_str() {
                return Some(Wording::new("it now comes from another path on ").then(&now));
            }
            let wording = Wording::new("it now comes from ").then(&now);
            return Some(wording.words(", but previously came from ").then(&earlier));
        }
        if self.old.has_same_format(self.new) {
            if old.subdirectory != new.subdirectory {
                return Some(Wording::new(
                    "it is now built from another subdirectory of its source",
                ));
            }
            if let Some((earlier, now)) = old.index_name.as_ref().zip(new.index_name.as_ref())
                && !earlier.eq_ignore_ascii_case(now)
            {
                let wording = Wording::new("it now comes from the index named ").value(now);
                return Some(wording.words(", but previously came from ").value(earlier));
            }
        }
        let server = new_server(new, &servers(old))?;
        let wording = Wording::new("its files are now on ")
            .value(&host_only(&server))
            .words(", but were previously on ");
        let earlier = Vec::from_iter(servers(old).iter().map(|server| host_only(server)));
        Some(wording.values(earlier.iter().map(String::as_str)))
    }

    /// Describes the source of an added package, if no package of the old lock came from there.
    fn unfamiliar_source(&self, new: &LockedPackage) -> Option<Wording> {
        let is_known = match place(new) {
            Place::DefaultIndex => true,
            // A project's own folder is a part of the pull request.
            Place::Other(_) if is_project_folder(new) => true,
            Place::Index(_)
                if self.old_places.is_empty() || !self.old.has_same_format(self.new) =>
            {
                true
            }
            place => self.old_places.contains(&place),
        };
        let start = if is_known {
            let server = new_server(new, &self.old_servers)?;
            Wording::new("its files are on ").value(&host_only(&server))
        } else if server_of(&new.source().to_string()).is_some() {
            Wording::new("it comes from a location on ").then(&describe(new.source()))
        } else {
            Wording::new("it comes from ").then(&describe(new.source()))
        };
        Some(start.words(", which no package used before"))
    }

    /// Warns that uv may install another wheel than the compared one, which is the one that pip takes.
    fn other_search_of_uv(&self, new: &LockedPackage) -> Option<Wording> {
        let words = "it has no hash, and uv would search different locations for it than pip; put \
             `--index-url` first, and each option on its own line outside constraints files";
        let may_differ = self.is_read_otherwise_by_uv && is_searched_for(new);
        may_differ.then(|| Wording::new(words))
    }
}

/// Describes a new zstd copy of a wheel, which uv may install in place of the compared file.
fn new_zstd_copy(old: Option<&LockedPackage>, new: &LockedPackage) -> Option<Wording> {
    let known = HashSet::<_>::from_iter(old.iter().flat_map(|old| &old.zstd_copies));
    let copy = new.zstd_copies.iter().find(|copy| !known.contains(copy))?;
    let start = Wording::new("uv may install a zstd copy of ").name(&copy.file);
    Some(start.words(", which is not examined"))
}

/// Describes a change to one version's digests that no comparison of wheels can explain.
fn other_digests(old: &Release<'_>, new: &Release<'_>) -> Option<Wording> {
    if old.version != new.version {
        None
    } else if new.has_other_weak_digests(old) {
        Some(Wording::new(
            "the version is the same, but a weak hash such as md5 has changed",
        ))
    } else if new.has_further_digest(old) {
        let words = "the version is the same, but a file has an additional hash; \
             pip accepts a file that matches either";
        Some(Wording::new(words))
    } else {
        None
    }
}

fn describe(source: &PackageSource) -> Wording {
    match source {
        PackageSource::DefaultIndex => Wording::new("the default index"),
        _ => Wording::of_name(&source.to_string()),
    }
}

/// The servers of an entry's files. A lock can name a trusted index and have the files elsewhere.
fn servers(entry: &LockedPackage) -> BTreeSet<String> {
    let further = entry.further_files.iter();
    let locations = file_locations(entry).chain(further.filter_map(|it| it.location.as_deref()));
    locations.filter_map(server_of).collect()
}

/// The first of an entry's servers that is not known. If no server is known, none counts as new.
fn new_server(entry: &LockedPackage, known: &BTreeSet<String>) -> Option<String> {
    if known.is_empty() {
        return None;
    }
    servers(entry)
        .into_iter()
        .find(|server| !known.contains(server))
}

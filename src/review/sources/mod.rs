//! The alerts about where packages come from. A message names a URL by its host alone, since its
//! path can hold a token.

mod place;
mod project;

use super::pairing::Package;
use super::release::Release;
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind};
use crate::format::lock::source::{host_only, server_of};
use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use crate::wording::Wording;
pub(super) use place::is_project_folder;
use place::{Place, is_searched_for, place};
use std::collections::{BTreeSet, HashSet};

pub(super) struct Sources<'a> {
    old: &'a Lock,
    new: &'a Lock,
    old_places: HashSet<Place>,
    old_servers: BTreeSet<String>,
    is_read_otherwise_by_uv: bool,
}

impl<'a> Sources<'a> {
    pub fn new(old: &'a Lock, new: &'a Lock) -> Self {
        Self {
            old,
            new,
            old_places: old.iter().map(place).collect(),
            old_servers: old.iter().flat_map(servers).collect(),
            is_read_otherwise_by_uv: new.options.is_read_otherwise_by_uv(),
        }
    }

    /// The alerts for the lines that belong to no package.
    pub fn of_project(&self) -> Vec<Alert> {
        project::alerts(self.old, self.new)
    }

    /// The alerts that the two entries of a package raise, before any file is looked at.
    pub fn alert(&self, package: &Package<'_>) -> Vec<Alert> {
        use AlertKind::{SameVersionChanged, SourceChanged};
        let Some(new) = package.new.and_then(|release| release.entry) else {
            return Vec::new();
        };
        let old = package.old.and_then(|release| release.entry);
        let is_changed = package.change != PackageChange::Unchanged;
        let source = match old {
            Some(old) => self.of_kept(old, new),
            None => self.of_added(new),
        };
        let source = source
            .or_else(|| new_zstd_copy(old, new))
            .or_else(|| self.other_search_of_uv(new).filter(|_| is_changed));
        let releases = package.old.zip(package.new);
        let wordings = [
            (SourceChanged, source),
            (
                SameVersionChanged,
                releases.and_then(|(old, new)| other_digests(old, new)),
            ),
        ];
        let alert = |(kind, wording): (_, Option<_>)| Some(Alert::new(kind, None, wording?));
        wordings.into_iter().filter_map(alert).collect()
    }

    fn of_kept(&self, old: &LockedPackage, new: &LockedPackage) -> Option<Wording> {
        let places = [place(old), place(new)];
        // Some formats spell out the default index, and others leave it out.
        let may_be_same = matches!(
            places,
            [Place::DefaultIndex, Place::Index(_)] | [Place::Index(_), Place::DefaultIndex]
        ) && !self.old.has_same_format(self.new);
        if places[0] != places[1] && !may_be_same {
            let (earlier, now) = (spell(old.source()), spell(new.source()));
            if earlier.as_str() == now.as_str() {
                return Some(Wording::new("it now comes from another path on ").then(&now));
            }
            let wording = Wording::new("it now comes from ").then(&now);
            return Some(wording.words(", and came from ").then(&earlier));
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
                return Some(wording.words(", and came from ").value(earlier));
            }
        }
        let server = new_server(new, &servers(old))?;
        let wording = Wording::new("its files are now on ")
            .value(&host_only(&server))
            .words(", and were on ");
        let earlier = Vec::from_iter(servers(old).iter().map(|server| host_only(server)));
        Some(wording.values(earlier.iter().map(String::as_str)))
    }

    fn of_added(&self, new: &LockedPackage) -> Option<Wording> {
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
            Wording::new("it comes from a place on ").then(&spell(new.source()))
        } else {
            Wording::new("it comes from ").then(&spell(new.source()))
        };
        Some(start.words(", which no package used before"))
    }

    /// The wheel that is compared is the one that pip would take.
    fn other_search_of_uv(&self, new: &LockedPackage) -> Option<Wording> {
        let words = "it has no digest, and uv would search other places for it than pip; \
                     put `--index-url` first, and each option on its own line outside constraints files";
        let may_differ = self.is_read_otherwise_by_uv && is_searched_for(new);
        may_differ.then(|| Wording::new(words))
    }
}

fn new_zstd_copy(old: Option<&LockedPackage>, new: &LockedPackage) -> Option<Wording> {
    let known = HashSet::<_>::from_iter(old.iter().flat_map(|old| &old.zstd_copies));
    let copy = new.zstd_copies.iter().find(|copy| !known.contains(copy))?;
    let start = Wording::new("uv may install a zstd copy of ").name(&copy.file);
    Some(start.words(", which is not examined"))
}

/// For digests of one version that no comparison of wheels can explain.
fn other_digests(old: &Release<'_>, new: &Release<'_>) -> Option<Wording> {
    if old.version != new.version {
        None
    } else if new.has_other_weak_digests(old) {
        Some(Wording::new(
            "the version is the same, and a weak digest such as md5 has changed",
        ))
    } else if new.has_further_digest(old) {
        let words = "the version is the same, and a file has a further digest; \
                     pip takes a file that matches either";
        Some(Wording::new(words))
    } else {
        None
    }
}

fn spell(source: &PackageSource) -> Wording {
    match source {
        PackageSource::DefaultIndex => Wording::new("the default index"),
        _ => Wording::of_name(&source.to_string()),
    }
}

/// A lock can name a trusted index, and have the files somewhere else.
fn servers(entry: &LockedPackage) -> BTreeSet<String> {
    let locations = entry.files().iter().filter_map(|file| file.location());
    let others = entry.sdist.iter().chain(&entry.further_files);
    let of_others = others.filter_map(|file| file.location.as_deref());
    locations.chain(of_others).filter_map(server_of).collect()
}

/// `None` too if no server is known to compare with.
fn new_server(entry: &LockedPackage, known: &BTreeSet<String>) -> Option<String> {
    if known.is_empty() {
        return None;
    }
    servers(entry)
        .into_iter()
        .find(|server| !known.contains(server))
}

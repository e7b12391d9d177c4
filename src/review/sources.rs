//! The alerts about where packages come from. A message names a URL by its host alone, since its
//! path can hold a token.

use super::pairing::Package;
use super::release::Release;
use super::words::PackageChange;
use crate::diff::{Alert, AlertKind};
use crate::format::lines::before;
use crate::format::lock::source::{host_only, server_of, split_at_path};
use crate::format::lock::{Scope, SearchPlaces, sdist_release, wheel_at};
use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use crate::text::without_query;
use crate::wording::Wording;
use std::collections::{BTreeSet, HashSet};

/// A source without what an upgrade changes in any case: the file, the version and the revision.
#[derive(PartialEq, Eq, Hash)]
enum Place {
    DefaultIndex,
    Index(String),
    Other(String),
}

pub(super) struct Sources<'a> {
    old: &'a Lock,
    new: &'a Lock,
    old_places: HashSet<Place>,
    old_servers: BTreeSet<String>,
}

impl<'a> Sources<'a> {
    pub fn new(old: &'a Lock, new: &'a Lock) -> Self {
        Self {
            old,
            new,
            old_places: old.iter().map(place).collect(),
            old_servers: old.iter().flat_map(servers).collect(),
        }
    }

    /// The alerts that the two entries of a package raise, before any file is looked at.
    pub fn alert(&self, package: &Package<'_>) -> Vec<Alert> {
        use AlertKind::{SameVersionChanged, SourceChanged, WheelMissing};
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
            (
                WheelMissing,
                self.built_by_option(new).filter(|_| is_changed),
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
        let may_differ = self.new.options.is_read_otherwise_by_uv() && is_searched_for(new);
        may_differ.then(|| Wording::new(words))
    }

    /// A `--no-binary` that is new has an alert of its own, for the project.
    fn built_by_option(&self, new: &LockedPackage) -> Option<Wording> {
        let is_built = |lock: &Lock| lock.options.builds.includes(new.name().normalized());
        let words = "the lock forbids its wheels, so installing it runs its build script";
        (is_on_an_index(new) && is_built(self.old) && is_built(self.new))
            .then(|| Wording::new(words))
    }

    /// For the lines of a requirements file that belong to no package.
    pub fn of_project(&self) -> Vec<Alert> {
        let (old, new) = (&self.old.options, &self.new.options);
        let mut alerts = Vec::new();
        let mut raise = |kind, wording| alerts.push(Alert::new(kind, None, wording));
        let mut raise_for = |words, places: BTreeSet<&String>| {
            for place in places {
                let wording = Wording::new(words).value(&host_only(place));
                raise(AlertKind::SourceChanged, wording);
            }
        };

        // An index that pip dropped before is news once pip searches it.
        let mut places = new_among(&old.other_indexes, &new.other_indexes, index_key);
        places.extend(new_among(
            old.places.others(),
            new.places.others(),
            index_key,
        ));
        let has_new_place = !places.is_empty();
        raise_for("any package may now come from ", places);
        let hosts = new_among(&old.trusted_hosts, &new.trusted_hosts, str::to_owned);
        raise_for("no certificate is now checked for ", hosts);
        if self.old.has_same_format(self.new) {
            let mut sources = new_among(
                self.old.unnamed_sources(),
                self.new.unnamed_sources(),
                str::to_owned,
            );
            sources.retain(|source| *source != ".");
            raise_for("the lock now installs whatever is at ", sources);
            let [earlier, now] = [self.old, self.new].map(sources_of_constraints);
            raise_for(
                "a constraint now takes a package from ",
                new_among(earlier, now, str::to_owned),
            );
            if !has_new_place && self.searches_otherwise() {
                let words = "the lock now searches other indexes or folders, or in another order, \
                             so a package without a digest may come from elsewhere";
                raise(AlertKind::SourceChanged, Wording::new(words));
            }
        }
        for name in new.builds.beyond(&old.builds) {
            let words = "installing now runs the build script, and takes no wheel, for ";
            raise(AlertKind::WheelMissing, Wording::new(words).value(name));
        }
        alerts
    }

    /// Another `--index-url` does not count here, since each package has an alert for that.
    fn searches_otherwise(&self) -> bool {
        let (old, new) = (&self.old.options, &self.new.options);
        let index = |places: &SearchPlaces| places.index.as_deref().map(index_key);
        let search = |places: &SearchPlaces| {
            let others = Vec::from_iter(places.others().map(|place| index_key(place)));
            (places.no_index, index(places), others)
        };
        index(&old.places) == index(&new.places)
            && (search(&old.places) != search(&new.places)
                || search(&old.places_of_uv) != search(&new.places_of_uv))
            && self.new.iter().any(is_searched_for)
    }
}

fn new_among<'a>(
    old: impl IntoIterator<Item = &'a String>,
    new: impl IntoIterator<Item = &'a String>,
    key: fn(&str) -> String,
) -> BTreeSet<&'a String> {
    let known = HashSet::<String>::from_iter(old.into_iter().map(|text| key(text)));
    let is_new = |text: &&String| !known.contains(&key(text));
    new.into_iter().filter(is_new).collect()
}

/// The URLs and paths that constraints give for projects that only other packages ask for.
fn sources_of_constraints(lock: &Lock) -> Vec<&String> {
    let mut sources = Vec::new();
    for entries in lock.packages().chunk_by(|a, b| a.name() == b.name()) {
        if entries
            .iter()
            .any(|it| it.is_wanted || it.scope == Scope::Alternative)
        {
            continue;
        }
        for entry in entries {
            use PackageSource::{Path, Repository, Url};
            if let Url(source) | Repository(source) | Path(source) = entry.source() {
                sources.push(source);
            }
        }
    }
    sources
}

fn is_on_an_index(entry: &LockedPackage) -> bool {
    matches!(
        entry.source(),
        PackageSource::DefaultIndex | PackageSource::Index(_)
    )
}

/// Whether the places that are searched decide which file is installed.
fn is_searched_for(entry: &LockedPackage) -> bool {
    is_on_an_index(entry) && entry.files().is_empty()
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

pub(super) fn is_project_folder(entry: &LockedPackage) -> bool {
    let PackageSource::Path(path) = entry.source() else {
        return false;
    };
    let is_file = wheel_at(path).is_some() || sdist_release(path).is_some();
    !is_file && entry.files().is_empty() && !entry.has_sdist()
}

fn spell(source: &PackageSource) -> Wording {
    match source {
        PackageSource::DefaultIndex => Wording::new("the default index"),
        _ => Wording::of_name(&source.to_string()),
    }
}

fn place(entry: &LockedPackage) -> Place {
    match entry.source() {
        PackageSource::DefaultIndex => Place::DefaultIndex,
        PackageSource::Index(url) => Place::Index(index_key(url)),
        PackageSource::Repository(url) => {
            let (server, path) = split_at_path(url).unwrap_or((String::new(), url));
            // With `..`, what looks like a revision leads to another repository.
            let is_plain = !path.contains("..") && !path.to_ascii_lowercase().contains("%2e");
            let ends: &[char] = if is_plain { &['@', '#', '?'] } else { &['#'] };
            // In `git@host:path`, the first `@` ends a user's name.
            let is_scp_like = server.is_empty() && before(path, &[':', '/']).contains('@');
            let path = if is_scp_like {
                path.replacen('@', " ", 1)
            } else {
                path.to_owned()
            };
            Place::Other(server + before(&path, ends))
        }
        PackageSource::Path(path) if is_project_folder(entry) => Place::Other(path.clone()),
        PackageSource::Url(location) | PackageSource::Path(location) => {
            let (server, path) = split_at_path(location).unwrap_or((String::new(), location));
            let (folder, _file) = before(path, &['#', '?'])
                .rsplit_once('/')
                .unwrap_or_default();
            let is_version = |segment: &str| {
                let version = entry.version();
                version.is_some_and(|it| segment.trim_start_matches('v') == it.as_str())
            };
            let segments = Vec::from_iter(folder.split('/').filter(|segment| !is_version(segment)));
            Place::Other(server + &segments.join("/"))
        }
    }
}

/// The same for all spellings of one index or folder, with any login.
fn index_key(location: &str) -> String {
    let (server, path) = split_at_path(location).unwrap_or((String::new(), location));
    server + without_query(path).trim_end_matches('/')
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

//! The alerts about where packages come from.

use super::pairing::Package;
use super::release::Release;
use crate::diff::{Alert, AlertKind};
use crate::format::lock::{sdist_release, wheel_at};
use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use crate::text::{without_logins, without_query};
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

    pub fn alert(&self, package: &Package<'_>) -> Option<Alert> {
        let new = package.new?.entry?;
        let wording = match package.old.and_then(|old: &Release<'_>| old.entry) {
            Some(old) => self.of_kept(old, new)?,
            None => self.of_added(new)?,
        };
        Some(Alert::new(AlertKind::SourceChanged, None, wording))
    }

    fn of_kept(&self, old: &LockedPackage, new: &LockedPackage) -> Option<Wording> {
        let places = [place(old), place(new)];
        // Some formats spell out the default index, and others leave it out.
        let may_be_same = matches!(
            places,
            [Place::DefaultIndex, Place::Index(_)] | [Place::Index(_), Place::DefaultIndex]
        ) && !self.old.has_same_format(self.new);
        if places[0] != places[1] && !may_be_same {
            let wording = Wording::new("it now comes from ").then(&spell(new.source()));
            return Some(wording.words(", and came from ").then(&spell(old.source())));
        }
        let server = new_server(new, &servers(old))?;
        let wording = Wording::new("its files are now on ")
            .value(&server)
            .words(", and were on ");
        Some(wording.values(servers(old).iter().map(String::as_str)))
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
            Wording::new("its files are on ").value(&new_server(new, &self.old_servers)?)
        } else {
            Wording::new("it comes from ").then(&spell(new.source()))
        };
        Some(start.words(", which no package used before"))
    }

    /// For the lines of a requirements file that belong to no package.
    pub fn of_project(&self) -> Vec<Alert> {
        use AlertKind::{SourceChanged, WheelMissing};
        let mut alerts = Vec::new();
        let mut raise = |kind, words, values_of: fn(&Lock) -> &[String]| {
            let known: HashSet<&String> = values_of(self.old).iter().collect();
            let is_news =
                |text: &&String| !known.contains(text) && !matches!(text.as_str(), "." | ":none:");
            for text in values_of(self.new).iter().filter(is_news) {
                let wording = Wording::new(words).value(without_query(&without_logins(text)));
                alerts.push(Alert::new(kind, None, wording));
            }
        };
        raise(
            SourceChanged,
            "any package may now come from ",
            Lock::other_indexes,
        );
        raise(
            SourceChanged,
            "no certificate is now checked for ",
            |lock| &lock.options.trusted_hosts,
        );
        if self.old.has_same_format(self.new) {
            raise(
                SourceChanged,
                "the lock now installs whatever is at ",
                Lock::unnamed_sources,
            );
        }
        for name in self.new.options.builds.beyond(&self.old.options.builds) {
            let words = "installing now runs the build script, and takes no wheel, for ";
            alerts.push(Alert::new(
                WheelMissing,
                None,
                Wording::new(words).value(name),
            ));
        }
        alerts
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
    let text = entry.source().to_string();
    match entry.source() {
        PackageSource::DefaultIndex => Place::DefaultIndex,
        PackageSource::Index(_) => Place::Index(text.trim_end_matches('/').to_ascii_lowercase()),
        PackageSource::Repository(_) => {
            let server = server_of(&text)
                .map_or(0, |server| server.len())
                .min(text.len());
            let mut revision = text
                .match_indices(['@', '#', '?'])
                .map(|(position, _)| position);
            Place::Other(
                text[..revision
                    .find(|position| *position >= server)
                    .unwrap_or(text.len())]
                    .to_owned(),
            )
        }
        PackageSource::Path(_) if is_project_folder(entry) => Place::Other(text),
        PackageSource::Url(_) | PackageSource::Path(_) => {
            let address = text.split(['#', '?']).next().unwrap_or_default();
            let (folder, _file) = address.rsplit_once('/').unwrap_or_default();
            let is_version = |segment: &str| {
                entry
                    .version()
                    .is_some_and(|it| segment.trim_start_matches('v') == it.as_str())
            };
            Place::Other(
                Vec::from_iter(folder.split('/').filter(|segment| !is_version(segment))).join("/"),
            )
        }
    }
}

/// A lock can name a trusted index, and have the files somewhere else.
fn servers(entry: &LockedPackage) -> BTreeSet<String> {
    let locations = entry.files().iter().filter_map(|file| file.location());
    let of_sdist = entry
        .sdist
        .as_ref()
        .and_then(|sdist| sdist.location.as_deref());
    locations.chain(of_sdist).filter_map(server_of).collect()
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

/// The scheme, host and port, as a browser would find them.
fn server_of(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_once("://")?;
    let authority = rest.split(['/', '\\', '?', '#']).next()?;
    let host = authority.rsplit('@').next()?;
    Some(format!("{scheme}://{host}").to_ascii_lowercase())
}

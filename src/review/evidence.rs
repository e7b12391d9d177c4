//! The digest of what raised an alert, by which an acceptance is tied to the bytes that were read.
//!
//! Users store these digests, so what goes into them is part of the file's format. Nothing in them
//! depends on the wording of a message or on the machine, which decides the wheel that is shown.

use super::fetching::FetchedPackage;
use super::listed_files::ListedFiles;
use super::release::file_locations;
use super::result::PackageReview;
use super::sources::index_key;
use crate::diff::{Alert, AlertKind};
use crate::digest::{Algorithm, Hash, Hasher};
use crate::format::layout::file_name;
use crate::format::lock::source::server_of;
use crate::lock::Lock;
use crate::source::files;
use crate::text::without_credentials;
use crate::wording::Part;
use std::collections::BTreeSet;

pub(super) fn add_to_package(
    review: &mut PackageReview,
    fetched: &FetchedPackage<'_>,
    listed: &ListedFiles,
) {
    if review.alerts.is_empty() {
        return;
    }
    let release = fetched.package.new;
    let entry = release.and_then(|it| it.entry);
    let mut digests = BTreeSet::from_iter(
        release
            .iter()
            .flat_map(|it| it.digests())
            .map(|it| it.to_hex()),
    );
    if digests.is_empty() {
        let files = listed.new.iter().flatten().flatten();
        digests.extend(files.filter_map(|it| it.sha256).map(|it| it.to_hex()));
    }
    if digests.is_empty()
        && let Some(wheel) = fetched.new_wheel()
    {
        digests.extend(files::hash(wheel.target().path(), Algorithm::Sha256).map(|it| it.to_hex()));
    }
    // A repository has no digest, and its source has the revision.
    let source = entry.map(|it| {
        it.source()
            .location()
            .map(without_credentials)
            .unwrap_or_default()
    });
    let mut places = BTreeSet::from_iter(
        entry
            .into_iter()
            .flat_map(file_locations)
            .filter_map(server_of),
    );
    places.extend(source);
    for alert in &mut review.alerts {
        let counts_places = alert.kind() == AlertKind::SourceChanged || digests.is_empty();
        let places = places.iter().filter(|_| counts_places);
        alert.digest = Some(digest(alert, digests.iter().chain(places)));
    }
}

/// The project's alerts are about its own code, and about the lines of its lock that name no package.
pub(super) fn add_to_project(project: &mut PackageReview, lock: Option<&Lock>) {
    let mut places = Vec::new();
    if let Some(lock) = lock {
        let options = &lock.options;
        let indexes = options
            .places
            .index
            .iter()
            .chain(&options.other_indexes)
            .chain(options.places.others());
        places.extend(indexes.map(|it| index_key(it)));
        places.extend(options.trusted_hosts.iter().cloned());
        places.extend(
            lock.unnamed_sources()
                .iter()
                .map(|it| without_credentials(it)),
        );
        let of_constraints = lock
            .iter()
            .filter(|it| !it.is_wanted)
            .filter_map(|it| it.source().location());
        places.extend(of_constraints.map(without_credentials));
    }
    for alert in &mut project.alerts {
        let places = places
            .iter()
            .filter(|_| alert.kind() == AlertKind::SourceChanged);
        alert.digest = Some(digest(alert, places));
    }
}

fn digest<'a>(alert: &Alert, context: impl Iterator<Item = &'a String>) -> Hash {
    let mut hasher = Hasher::new(Algorithm::Sha256);
    for part in [alert.kind().id().to_owned()]
        .into_iter()
        .chain(subject(alert))
        .chain(context.cloned())
    {
        hasher.update(format!("{}:{part}\n", part.len()).as_bytes());
    }
    hasher.finish()
}

/// What tells an alert from the others of its kind and package.
fn subject(alert: &Alert) -> Vec<String> {
    let mut parts = Vec::from_iter(alert.name().map(str::to_owned));
    if let Some(broken) = alert.broken_use() {
        // The path of the project's own file depends on the folder that the review runs in.
        parts.push(file_name(&alert.path().unwrap_or_default().replace('\\', "/")).to_owned());
        parts.push(broken.source().to_owned());
        parts.push(broken.package().normalized().to_owned());
        parts.extend(broken.version().map(|it| it.canonical()));
        return parts;
    }
    use AlertKind::{
        BytecodeAdded, CapabilityAdded, CodeHidden, PluginAdded, RunsOnImport, StartupHookAdded,
        StartupHookChanged, UrlDependencyAdded, WheelMissing,
    };
    match alert.kind() {
        BytecodeAdded => parts.extend(alert.path().map(str::to_owned)),
        CapabilityAdded | CodeHidden | RunsOnImport | StartupHookAdded | StartupHookChanged => {
            parts.extend(alert.path().map(str::to_owned));
            parts.extend(alert.line().map(|it| it.to_string()));
            parts.extend(alert.text_digest.map(|it| it.to_hex()));
        }
        // These quote an entry point, a requirement, or a name after `--no-binary`.
        PluginAdded | UrlDependencyAdded | WheelMissing => {
            parts.extend(
                alert
                    .wording
                    .parts()
                    .into_iter()
                    .filter_map(|part| match part {
                        Part::Literal(text) => Some(text.to_owned()),
                        Part::Words(_) => None,
                    }),
            );
        }
        _ => {}
    }
    parts
}

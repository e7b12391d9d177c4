//! The alerts for the lines of a lock that belong to no package, such as `--extra-index-url`.

use super::place::{index_key, is_searched_for};
use crate::diff::AlertKind;
use crate::format::PackageSource;
use crate::format::lock::{Scope, SearchLocations};
use crate::lock::Lock;
use crate::review::result::PackageReview;
use crate::text::host_only;
use crate::wording::Wording;
use std::collections::{BTreeSet, HashSet};

pub(super) fn add_alerts(project: &mut PackageReview, old_lock: &Lock, new_lock: &Lock) {
    let (old, new) = (&old_lock.options, &new_lock.options);
    let mut raise_for = |words, places: BTreeSet<&String>| {
        for place in places {
            let wording = Wording::new(words).value(&host_only(place));
            project.raise(AlertKind::SourceChanged, wording);
        }
    };

    // An index that the old lock named but pip ignored counts as new once pip searches it.
    let mut places = new_among(&old.other_indexes, &new.other_indexes, index_key);
    places.extend(new_among(
        old.places.others(),
        new.places.others(),
        index_key,
    ));
    let has_new_place = !places.is_empty();
    raise_for("any package may now come from ", places);
    let hosts = new_among(&old.trusted_hosts, &new.trusted_hosts, str::to_owned);
    raise_for("TLS certificates are no longer verified for ", hosts);
    if old_lock.has_same_format(new_lock) {
        let mut sources = new_among(
            old_lock.unnamed_sources(),
            new_lock.unnamed_sources(),
            str::to_owned,
        );
        sources.retain(|source| *source != ".");
        raise_for("the lock now installs whatever is at ", sources);
        let [earlier, now] = [old_lock, new_lock].map(sources_of_constraints);
        raise_for(
            "a constraint now takes a package from ",
            new_among(earlier, now, str::to_owned),
        );
        if !has_new_place && searches_otherwise(old_lock, new_lock) {
            let words = "the lock now searches other indexes or directories, or in another order, \
                 so a package without a hash may come from elsewhere";
            project.raise(AlertKind::SourceChanged, Wording::new(words));
        }
    }
    for name in new.builds.beyond(&old.builds) {
        let words = "installing now runs the build script instead of using a wheel for ";
        project.raise(AlertKind::WheelMissing, Wording::new(words).value(name));
    }
}

/// Whether a package without a digest is now searched for in other places, or in another order.
/// Another `--index-url` does not count here, since each package has an alert for that.
fn searches_otherwise(old_lock: &Lock, new_lock: &Lock) -> bool {
    let (old, new) = (&old_lock.options, &new_lock.options);
    let index = |places: &SearchLocations| places.index.as_deref().map(index_key);
    let search = |places: &SearchLocations| {
        let others = Vec::from_iter(places.others().map(|place| index_key(place)));
        (places.no_index, index(places), others)
    };
    index(&old.places) == index(&new.places)
        && (search(&old.places) != search(&new.places)
            || search(&old.places_of_uv) != search(&new.places_of_uv))
        && new_lock.iter().any(is_searched_for)
}

/// The items of `new` whose key no item of `old` has.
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

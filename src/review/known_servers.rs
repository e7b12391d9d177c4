//! The servers that the old side names. Whoever writes the new lock must not choose which other
//! private hosts the reviewing machine sends requests to.

use crate::format::{LockedPackage, PackageSource};
use crate::lock::Lock;
use std::collections::BTreeSet;
use std::sync::Arc;

/// Each is the start of a URL, up to its path.
pub(super) fn of_old_side(lock: Option<&Lock>) -> Arc<[String]> {
    let Some(lock) = lock else {
        return Arc::default();
    };
    let mut locations = Vec::from_iter(lock.iter().flat_map(locations_of));
    locations.extend(lock.search_places().index.as_deref());
    locations.extend(lock.other_indexes().iter().map(String::as_str));
    let servers = BTreeSet::from_iter(locations.into_iter().filter_map(without_path));
    servers.into_iter().map(str::to_owned).collect()
}

fn locations_of(entry: &LockedPackage) -> Vec<&str> {
    let mut locations = Vec::from_iter(entry.files().iter().filter_map(|file| file.location()));
    locations.extend(entry.sdist.as_ref().and_then(|it| it.location.as_deref()));
    if let PackageSource::Index(url) | PackageSource::Url(url) = entry.source() {
        locations.push(url);
    }
    locations
}

fn without_path(url: &str) -> Option<&str> {
    let (_, after_scheme) = url.split_once("://")?;
    let path_length = after_scheme
        .find('/')
        .map_or(0, |start| after_scheme.len() - start);
    Some(&url[..url.len() - path_length])
}

//! The listed files as they are on disk. Each is read once, however many distributions list it.

use super::owners::{Owner, Owners};
use super::startup_hooks;
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::installed::scripts::Script;
use crate::installed::{FileState, HashRequest, Reader, SiteListing, hash_files};
use crate::limits::Limit;
use foldhash::{HashMap, HashMapExt, HashSet};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::OnceLock;

pub(super) struct InstalledFile<'a> {
    pub path: &'a Path,
    pub state: FileState,
    /// Boxed to save memory, since most files need nothing but their hashes.
    details: OnceLock<Box<Details<'a>>>,
}

#[derive(Default)]
struct Details<'a> {
    hook: OnceLock<Result<Option<String>>>,
    script: OnceLock<Option<Script>>,
    writers: OnceLock<Writers<'a>>,
}

/// For a file that several distributions list, the first one whose copy matches what is on disk.
#[derive(Clone, Copy, Default)]
pub(super) struct Writers<'a> {
    pub by_wheel: Option<Owner<'a>>,
    pub by_wheel_or_record: Option<Owner<'a>>,
}

impl<'a> InstalledFile<'a> {
    fn details(&self) -> &Details<'a> {
        self.details.get_or_init(Box::default)
    }

    /// Describes how the file runs at start-up, if it does.
    pub fn hook(&self, label: &str, reader: &Reader<'_>) -> Result<Option<String>> {
        let describe = || startup_hooks::describe(self.path, label, reader);
        self.details().hook.get_or_init(describe).clone()
    }

    /// The parsed file, if it is a script whose shebang only names an interpreter.
    pub fn script(&self, reader: &Reader<'_>) -> Option<&Script> {
        let parse = || Script::parse(&reader.read_unparsed(self.path, Limit::MetadataSize).ok()?);
        self.details().script.get_or_init(parse).as_ref()
    }

    /// Calls `find` the first time, and returns the cached result after that.
    pub fn writers(&self, find: impl FnOnce() -> Writers<'a>) -> Writers<'a> {
        *self.details().writers.get_or_init(find)
    }
}

pub(super) struct InstalledFiles<'a>(HashMap<&'a OsStr, InstalledFile<'a>>);

impl<'a> InstalledFiles<'a> {
    /// Hashes every listed file with each algorithm that RECORD, a wheel or a package manager uses.
    pub fn read(
        owners: &Owners<'a>,
        listings: &[SiteListing<'_>],
        reader: &Reader<'_>,
    ) -> Result<Self> {
        let requests = hash_requests(owners, listings, reader)?;
        let states = hash_files(&requests, reader)?;
        let mut files = HashMap::with_capacity(requests.len());
        for (request, state) in requests.iter().zip(states) {
            reader.check()?;
            let file = InstalledFile {
                path: request.path,
                state,
                details: OnceLock::new(),
            };
            files.insert(request.path.as_os_str(), file);
        }
        Ok(Self(files))
    }

    /// `path` must be one that a distribution lists, or that a package manager lists in a site.
    pub fn get(&self, path: &Path) -> &InstalledFile<'a> {
        &self.0[path.as_os_str()]
    }
}

fn hash_requests<'a>(
    owners: &Owners<'a>,
    listings: &[SiteListing<'_>],
    reader: &Reader<'_>,
) -> Result<Vec<HashRequest<'a>>> {
    let mut regular_files = HashSet::default();
    for listing in listings {
        regular_files.reserve(listing.entries.len());
        for entry in listing.all_entries().filter(|entry| entry.kind.is_file()) {
            regular_files.insert(entry.path.as_os_str());
        }
    }
    let request = |path: &'a Path, file_owners: &[Owner<'_>]| {
        let packaged_hash = owners.system.get(path).and_then(|file| file.hash);
        let first_row = file_owners
            .first()
            .and_then(|owner| owner.expected.rows.first());
        HashRequest {
            path,
            algorithms: algorithms(file_owners, packaged_hash),
            likely_size: first_row.and_then(|row| row.size).unwrap_or(0),
            is_known_regular: regular_files.contains(path.as_os_str()),
        }
    };

    let mut requests = Vec::with_capacity(owners.files().len());
    for file in owners.files() {
        reader.check()?;
        requests.push(request(file.path, &file.owners));
    }
    for listing in listings {
        for path in owners.system_only(listing.site) {
            requests.push(request(path, &[]));
        }
    }
    Ok(requests)
}

fn algorithms(owners: &[Owner<'_>], packaged_hash: Option<Hash>) -> Vec<Algorithm> {
    let listed_hashes = owners.iter().flat_map(|owner| owner.expected.hashes());
    let mut algorithms = Vec::new();
    for hash in listed_hashes.chain(packaged_hash) {
        if !algorithms.contains(&hash.algorithm()) {
            algorithms.push(hash.algorithm());
        }
    }
    algorithms
}

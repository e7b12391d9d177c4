//! Copying the local files of a lock out of git: its archives by path, and its `--find-links` folders.

use crate::git::{self, Revision};
use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};
use tempfile::TempDir;
use truewheel::fetch::is_html_path;
use truewheel::format::{LockedFile, PackageSource};
use truewheel::{Algorithm, Hash, Limit, Limits, Lock};

const ARCHIVE_SUFFIXES: [&str; 3] = [".whl", ".tar.gz", ".zip"];

/// Copies the files of the lock in `folder` to a temporary folder. Returns `None` if it has no local files.
pub(super) fn copy(
    lock: &Lock,
    revision: &Revision,
    folder: &Path,
    limits: &Limits,
) -> io::Result<Option<TempDir>> {
    let places = local_locations(lock);
    let mut paths = archives_by_path(lock);
    if paths.is_empty() && places.is_empty() {
        return Ok(None);
    }
    for place in places {
        paths.extend(linked_files(revision, folder, &place)?);
        paths.extend(is_html_path(&place).then_some(place));
    }
    // A page can link to a file anywhere under the lock's folder.
    if paths.iter().any(|path| is_html_path(path)) {
        paths.extend(linked_files(revision, folder, Path::new(""))?);
    }

    let copies = tempfile::tempdir()?;
    for path in paths {
        let in_tree = folder.join(&path);
        // Skip a file that is not in git. The review reports it later if it is needed.
        let Ok(Some(blob)) = revision.find_file(&in_tree) else {
            continue;
        };
        let bytes = blob.read(limits.get(Limit::Download).saturating_add(1))?;
        let copy = copies.path().join(path);
        fs::create_dir_all(copy.with_file_name(""))?;
        match file_for_lfs_pointer(&bytes, &in_tree) {
            Some(file) => fs::copy(file, copy).map(drop)?,
            None => fs::write(copy, bytes)?,
        }
    }
    Ok(Some(copies))
}

/// The archives under one of the lock's local locations, and the pages that pip reads there.
fn linked_files(revision: &Revision, folder: &Path, place: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for path in revision.files_under(&folder.join(place))? {
        let is_near = path.components().count() <= 2;
        let path = place.join(path);
        let text = path.to_string_lossy();
        if is_archive(&text) || (is_near && is_html_path(&path)) {
            // A crafted tree can have an entry that is named `..`.
            paths.extend(under_the_lock(&text));
        }
    }
    Ok(paths)
}

fn is_archive(location: &str) -> bool {
    ARCHIVE_SUFFIXES.iter().any(|it| location.ends_with(it))
}

/// Resolves a Git LFS pointer to the file with its SHA-256, in the working tree or in the LFS store.
fn file_for_lfs_pointer(bytes: &[u8], in_tree: &Path) -> Option<PathBuf> {
    let pointer = str::from_utf8(bytes.strip_prefix(b"version https://git-lfs")?).ok()?;
    let hex = pointer
        .lines()
        .find_map(|it| it.strip_prefix("oid sha256:"))?;
    let sha256 = Hash::from_hex(Algorithm::Sha256, hex).ok()?;
    let has_digest = |path: &PathBuf| {
        let hash = || Hash::of_reader(Algorithm::Sha256, fs::File::open(path)?);
        path.is_file() && hash().is_ok_and(|(actual, _)| actual == sha256)
    };
    let mut candidates = [in_tree.to_owned()].into_iter().chain(git::lfs_object(hex));
    candidates.find(has_digest)
}

fn archives_by_path(lock: &Lock) -> BTreeSet<PathBuf> {
    let mut locations = Vec::new();
    for entry in lock {
        locations.extend(entry.files().iter().filter_map(LockedFile::location));
        if let PackageSource::Path(path) = entry.source() {
            locations.push(path);
        }
    }
    let archives = locations.into_iter().filter(|it| is_archive(it));
    archives.filter_map(under_the_lock).collect()
}

/// The lock's `--find-links` locations, and any of its indexes that is a folder.
fn local_locations(lock: &Lock) -> BTreeSet<PathBuf> {
    let mut locations = Vec::from_iter(lock.other_indexes());
    for entry in lock {
        if let PackageSource::Index(index) = entry.source() {
            locations.push(index);
        }
    }
    locations
        .into_iter()
        .filter_map(|it| under_the_lock(it))
        .collect()
}

/// Normalizes a path from the lock's folder. Returns `None` for a URL, and for a path that leaves the folder.
fn under_the_lock(location: &str) -> Option<PathBuf> {
    let mut inside = PathBuf::new();
    for part in Path::new(location).components() {
        match part {
            Component::CurDir => {}
            Component::Normal(name) if !location.contains(':') => inside.push(name),
            Component::ParentDir if inside.pop() => {}
            _ => return None,
        }
    }
    Some(inside)
}

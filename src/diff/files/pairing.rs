//! Pairs each old file with the new file that it became.

use super::file_delta::{FileDelta, FileState, NamedFile};
use crate::diff::change::Change;
use crate::engine::Interruption;
use crate::format::Record;
use crate::format::layout::{DATA, DIST_INFO, file_name, is_library, split_top};
use crate::sides::Sides;
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// Compares what two RECORD files claim, without their wheels. The deltas have no hunks.
///
/// Rows whose hashes use different algorithms count as modified, since their content cannot be shown to be equal.
pub fn diff_records(old: &Record, new: &Record) -> Vec<FileDelta> {
    let files = Sides { old, new }.map(listed_files);
    pair(files.as_ref().map(Vec::as_slice), &Interruption::default()).changed
}

fn listed_files(record: &Record) -> Vec<NamedFile<'_>> {
    let mut files = Vec::new();
    for row in record.entries() {
        if !row.path().ends_with('/') {
            files.push(NamedFile {
                path: row.path(),
                state: FileState::of_row(row),
            });
        }
    }
    files
}

/// The files that differ between two sides. Both lists are sorted by path.
#[derive(Default)]
pub(in crate::diff) struct PairedFiles {
    pub changed: Vec<FileDelta>,
    /// Unchanged files whose path differs only because their `.dist-info` or `.data` directory was renamed.
    pub moved: Vec<FileDelta>,
}

type FilesByPath<'a> = BTreeMap<&'a str, &'a NamedFile<'a>>;

/// Pairs files by path, then the remaining ones by content, and then libraries by their names. The result is unfinished if the run is interrupted.
pub(super) fn pair(files: Sides<&[NamedFile<'_>]>, interruption: &Interruption) -> PairedFiles {
    let by_path = files.map(|files| index_by_path(files, interruption));
    let mut renamed_folders = Vec::new();
    for suffix in [DIST_INFO, DATA] {
        renamed_folders.extend(renamed_folder(&by_path, suffix));
    }

    let mut paired = PairedFiles::default();
    let mut unpaired: Sides<Vec<&NamedFile<'_>>> = Sides::default();
    let mut new_files = by_path.new;
    for old in interruption.until_due(by_path.old.into_values()) {
        let Some(new) = new_files.remove(&*expected_path(old.path, &renamed_folders)) else {
            unpaired.old.push(old);
            continue;
        };
        if !old.state.is_same(&new.state) {
            let modified = FileDelta::new(Change::Modified, Some(old), Some(new));
            paired.changed.push(modified);
        } else if old.path != new.path {
            let moved = FileDelta::new(Change::Renamed, Some(old), Some(new));
            paired.moved.push(moved);
        }
    }
    unpaired.new.extend(new_files.into_values());

    let mut add = |change, old, new| paired.changed.push(FileDelta::new(change, old, new));
    for rename in interruption.until_due(take_renames(&mut unpaired, interruption)) {
        add(Change::Renamed, Some(rename.old), Some(rename.new));
    }
    for library in interruption.until_due(unpaired.take_partners(|file| library_key(file.path))) {
        add(Change::Modified, Some(library.old), Some(library.new));
    }
    for old in interruption.until_due(unpaired.old) {
        add(Change::Removed, Some(old), None);
    }
    for new in interruption.until_due(unpaired.new) {
        add(Change::Added, None, Some(new));
    }

    paired.changed.sort_by(|a, b| a.path().cmp(b.path()));
    paired.moved.sort_by(|a, b| a.path().cmp(b.path()));
    paired
}

/// Indexes files by path. If a path occurs twice, the last file wins, as it does when pip installs the wheel.
fn index_by_path<'a>(files: &'a [NamedFile<'a>], interruption: &Interruption) -> FilesByPath<'a> {
    let mut by_path = BTreeMap::new();
    for file in interruption.until_due(files) {
        by_path.insert(file.path, file);
    }
    by_path
}

/// The old and new name of a dist-info or data directory, if each side has just one that the other lacks.
fn renamed_folder<'a>(files: &Sides<FilesByPath<'a>>, suffix: &str) -> Option<Sides<&'a str>> {
    let folders = files.as_ref().map(|files| top_folders(files, suffix));
    let only_old: Vec<_> = folders.old.difference(&folders.new).copied().collect();
    let only_new: Vec<_> = folders.new.difference(&folders.old).copied().collect();
    match (only_old.as_slice(), only_new.as_slice()) {
        (&[old], &[new]) => Some(Sides { old, new }),
        _ => None,
    }
}

fn top_folders<'a>(files: &FilesByPath<'a>, suffix: &str) -> BTreeSet<&'a str> {
    let tops = files
        .keys()
        .filter_map(|path| Some(path.split_once('/')?.0));
    tops.filter(|top| top.ends_with(suffix)).collect()
}

/// The path at which the new wheel has an old file, unless that file was renamed or removed.
fn expected_path<'a>(old_path: &'a str, renamed_folders: &[Sides<&str>]) -> Cow<'a, str> {
    let (top, rest) = split_top(old_path);
    match renamed_folders.iter().find(|folder| folder.old == top) {
        Some(folder) => Cow::Owned(format!("{}/{rest}", folder.new)),
        None => Cow::Borrowed(old_path),
    }
}

/// Removes and returns pairs of files with the same content, preferring those that also have the same file name.
fn take_renames<'a>(
    unpaired: &mut Sides<Vec<&'a NamedFile<'a>>>,
    interruption: &Interruption,
) -> Vec<Sides<&'a NamedFile<'a>>> {
    let content_of = |file: &NamedFile<'_>| {
        // All empty files have the same bytes, and pairing them would only mislead.
        if file.state.size() == Some(0) || interruption.is_due() {
            return None;
        }
        Some((file.state.hash()?, file.state.is_link()))
    };
    let mut renames =
        unpaired.take_partners(|file| Some((content_of(file)?, file_name(file.path))));
    renames.extend(unpaired.take_partners(content_of));
    renames
}

/// A library's path without what changes from build to build. auditwheel and delvewheel add a hash to
/// the name, as in `libssl-2a5143d4.so.3`, and mypyc names its shared module after one.
fn library_key(path: &str) -> Option<(&str, &str)> {
    const SHORTEST_HASH: usize = 8;
    const MYPYC: &str = "__mypyc";
    let is_hash =
        |text: &str| text.len() >= SHORTEST_HASH && text.bytes().all(|it| it.is_ascii_hexdigit());
    if !is_library(path) {
        return None;
    }
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let stem = name.split('.').next().unwrap_or_default();
    if stem.strip_suffix(MYPYC).is_some_and(is_hash) {
        return Some((folder, MYPYC));
    }
    let has_hash = name.split(['-', '.']).skip(1).any(is_hash);
    has_hash.then(|| (folder, stem.split('-').next().unwrap_or_default()))
}

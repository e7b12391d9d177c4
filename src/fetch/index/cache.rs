//! The folder of downloads. Each entry is written whole or not at all, and checked when it is read.

use super::answer::{Listed, Question};
use super::expected::{HashedFile, hash_file};
use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, Result};
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Another format gets another name, so that no release misreads another's entries.
const FORMAT_FOLDER: &str = "truewheel-v1";
const WHEELS: &str = "wheels";
const ANSWERS: &str = "answers";
const UNFINISHED_PREFIX: &str = "unfinished-";

/// Where a [`Fetcher`](crate::Fetcher) keeps wheels by their digests, and what each index said of a
/// release. Several runs can use one at once. It holds no login and no URL.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// std::fs::write(folder.path().join("notes.txt"), "not ours")?;
/// assert_eq!(truewheel::Cache::new(folder.path()).clean()?, 0);
/// assert!(folder.path().join("notes.txt").exists());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// The folder is made when the first entry is written, and may hold other things.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
        }
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Removes every entry and nothing else, and gives the number of bytes that they had.
    pub fn clean(&self) -> Result<u64> {
        let top = self.folder.join(FORMAT_FOLDER);
        let mut bytes = 0;
        // What a link leads to is not known to be ours.
        let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|it| it.is_dir());
        for shelf in [top.join(WHEELS), top.join(ANSWERS)] {
            if is_folder(&top) && is_folder(&shelf) {
                for path in files::children(&shelf)? {
                    bytes += remove_if_entry(&path)?;
                }
                remove_if_empty(&shelf);
            }
        }
        remove_if_empty(&top);
        Ok(bytes)
    }

    fn shelf(&self, name: &str) -> PathBuf {
        self.folder.join(FORMAT_FOLDER).join(name)
    }

    /// `None` if it is absent or damaged.
    pub(super) fn wheel(&self, sha256: Hash) -> Option<HashedFile> {
        let path = self.shelf(WHEELS).join(sha256.to_hex());
        let is_sound = hash_file(&path, Algorithm::Sha256).ok()? == sha256;
        is_sound.then_some(HashedFile { path, sha256 })
    }

    /// It is removed when it is dropped, unless it is [kept](Self::keep_wheel).
    pub(super) fn start_wheel(&self) -> Result<NamedTempFile> {
        self.start(WHEELS)
    }

    pub(super) fn keep_wheel(&self, file: NamedTempFile, sha256: Hash) -> Result<HashedFile> {
        let path = self.shelf(WHEELS).join(sha256.to_hex());
        match file.persist(&path) {
            Ok(_) => Ok(HashedFile { path, sha256 }),
            // Windows does not replace a file that another run has open.
            Err(failure) => self
                .wheel(sha256)
                .ok_or_else(|| Error::io(&path, failure.error)),
        }
    }

    /// It is empty if the entry is absent, damaged, or in a form that is not known.
    pub(super) fn answer(&self, question: &Question) -> Vec<Listed> {
        let path = self.shelf(ANSWERS).join(question.0.to_hex());
        let bytes = files::read(&path, Limit::MetadataSize, &Limits::new()).unwrap_or_default();
        let Some(line_end) = memchr::memchr(b'\n', &bytes) else {
            return Vec::new();
        };
        let (first_line, json) = bytes.split_at(line_end + 1);
        if first_line != digest_line(json).as_bytes() {
            return Vec::new();
        }
        serde_json::from_slice(json).unwrap_or_default()
    }

    /// A cache that cannot be written still serves what it has, so a failure here is no error.
    pub(super) fn keep_answer(&self, question: &Question, files: &[Listed]) {
        let write = || -> Option<()> {
            let json = serde_json::to_vec(files).ok()?;
            let mut file = self.start(ANSWERS).ok()?;
            file.write_all(digest_line(&json).as_bytes()).ok()?;
            file.write_all(&json).ok()?;
            file.persist(self.shelf(ANSWERS).join(question.0.to_hex()))
                .ok()?;
            Some(())
        };
        if self.answer(question) != files {
            write();
        }
    }

    fn start(&self, shelf: &str) -> Result<NamedTempFile> {
        let folder = self.shelf(shelf);
        let made = fs::create_dir_all(&folder)
            .and_then(|()| NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, &folder));
        made.at(&self.folder)
            .map_err(|error| error.with_remark("; the cache must be a folder that can be written"))
    }
}

/// The first line of an answer.
fn digest_line(json: &[u8]) -> String {
    format!("{}\n", Hash::of_bytes(Algorithm::Sha256, json))
}

fn remove_if_entry(path: &Path) -> Result<u64> {
    let name = files::name_of(path);
    let is_ours =
        name.starts_with(UNFINISHED_PREFIX) || Hash::from_hex(Algorithm::Sha256, &name).is_ok();
    let remove = || -> io::Result<u64> {
        let metadata = path.symlink_metadata()?;
        if !is_ours || metadata.is_dir() {
            return Ok(0);
        }
        fs::remove_file(path)?;
        Ok(metadata.len())
    };
    match remove() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(0),
        result => result.at(path),
    }
}

fn remove_if_empty(folder: &Path) {
    // It fails for one that is not empty.
    let _ = fs::remove_dir(folder);
}

//! The folder of downloads. Each entry is written whole or not at all, and checked when it is read.

use super::answer::{Listed, Question};
use super::expected::HashedFile;
use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, Result};
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Another format gets another name, so that no release misreads another's entries.
const FORMAT_FOLDER: &str = "truewheel-v1";
const WHEELS: &str = "wheels";
const ANSWERS: &str = "answers";
/// Each run holds a shared lock on this file, and cleaning holds it alone.
const LOCK: &str = "lock";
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
    ///
    /// While a [`Fetcher`](crate::Fetcher) that has used the cache is alive, in any process, nothing
    /// is removed, and the error's kind is `Io(WouldBlock)`.
    pub fn clean(&self) -> Result<u64> {
        if !is_real_folder(&self.top()) {
            return Ok(0);
        }
        let lock = self.open_lock();
        if let Ok(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            let cause = io::Error::new(io::ErrorKind::WouldBlock, "a run is using the cache");
            return Err(Error::io(&self.folder, cause));
        }
        let bytes = self.remove(is_entry)?;
        for shelf in [WHEELS, ANSWERS] {
            // It fails for a folder that holds something else, which is to stay.
            let _ = fs::remove_dir(self.shelf(shelf));
        }
        Ok(bytes)
    }

    /// Keeps [`clean`](Self::clean) out until the file is closed. `None` where the cache cannot be
    /// written or its file system has no locks, which is no reason not to read it.
    pub(super) fn start_using(&self) -> Option<File> {
        fs::create_dir_all(self.top()).ok()?;
        let lock = self.open_lock().ok()?;
        // No other run is going on, so the unfinished files are those of runs that were killed.
        if lock.try_lock().is_ok() {
            let _ = self.remove(|name| name.starts_with(UNFINISHED_PREFIX));
            lock.unlock().ok()?;
        }
        lock.lock_shared().ok()?;
        Some(lock)
    }

    /// The file is never removed, since two runs could then lock two different files.
    fn open_lock(&self) -> io::Result<File> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        options.open(self.top().join(LOCK))
    }

    /// Gives the number of bytes that the files had.
    fn remove(&self, has_name: impl Fn(&str) -> bool) -> Result<u64> {
        let mut bytes = 0;
        for shelf in [self.shelf(WHEELS), self.shelf(ANSWERS)] {
            if is_real_folder(&self.top()) && is_real_folder(&shelf) {
                for path in files::children(&shelf)? {
                    if has_name(&files::name_of(&path)) {
                        bytes += remove_file(&path)?;
                    }
                }
            }
        }
        Ok(bytes)
    }

    fn top(&self) -> PathBuf {
        self.folder.join(FORMAT_FOLDER)
    }

    fn shelf(&self, name: &str) -> PathBuf {
        self.top().join(name)
    }

    /// `None` if it is absent or damaged.
    pub(super) fn wheel(&self, sha256: Hash) -> Option<HashedFile> {
        let path = self.shelf(WHEELS).join(sha256.to_hex());
        let is_sound = files::hash(&path, Algorithm::Sha256).ok()? == sha256;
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

    /// Like `keep_answer`. Where the index gives no digests, those of earlier downloads stay.
    pub(super) fn add_answer(&self, question: &Question, mut files: Vec<Listed>) {
        let earlier = self.answer(question);
        for file in files.iter_mut().filter(|file| file.sha256.is_none()) {
            let same = earlier.iter().find(|it| it.file_name == file.file_name);
            file.sha256 = same.and_then(|it| it.sha256);
        }
        self.keep_answer(question, &files);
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

/// What a link leads to is not known to be ours.
fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_dir())
}

fn is_entry(name: &str) -> bool {
    name.starts_with(UNFINISHED_PREFIX) || Hash::from_hex(Algorithm::Sha256, name).is_ok()
}

fn remove_file(path: &Path) -> Result<u64> {
    let remove = || -> io::Result<u64> {
        let metadata = path.symlink_metadata()?;
        if metadata.is_dir() {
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

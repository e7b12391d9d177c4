//! The cache of wheels and listings. Each entry is written atomically, and checked when it is read.

use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, Result};
use crate::fetch::provider::Fetched;
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use crate::limits::{Limit, Limits};
use crate::source::files;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;

/// Change this name whenever the cache format changes, so that no version misreads another's entries.
const FORMAT_DIR: &str = "truewheel-v1";
const WHEELS_DIR: &str = "wheels";
const LISTINGS_DIR: &str = "answers";
/// Each run holds a shared lock on this file, and cleaning holds an exclusive one.
const LOCK_FILE: &str = "lock";
const UNFINISHED_PREFIX: &str = "unfinished-";

/// The key of a release's listing: a hash of the location, the project and the version.
pub(super) struct CacheKey(Hash);

impl CacheKey {
    /// `location` stands for the indexes, the URL or pip. It must not contain credentials.
    pub fn new(location: &str, request: &WheelRequest) -> Self {
        let version = request.version().map(|version| version.canonical());
        Self::for_version(location, request, version.as_deref().unwrap_or("latest"))
    }

    pub fn for_version(location: &str, request: &WheelRequest, version: &str) -> Self {
        let text = format!("{location}\n{}\n{version}", request.name().normalized());
        Self(Hash::of_bytes(Algorithm::Sha256, text.as_bytes()))
    }
}

/// What an index, a URL or pip said about one wheel. A listing is stored as a JSON array of these,
/// so the field names are part of the cache's format, and no field may hold a URL.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct WheelInfo {
    pub file_name: WheelName,
    /// Some indexes give no digest. It is then filled in once the file is downloaded.
    pub sha256: Option<Hash>,
    pub yanked: Option<String>,
    pub upload_time: Option<String>,
    /// Whether the release also has an sdist.
    #[serde(default)]
    pub has_sdist: bool,
}

impl WheelInfo {
    pub fn downloaded(file_name: WheelName, sha256: Hash) -> Self {
        Self {
            file_name,
            sha256: Some(sha256),
            yanked: None,
            upload_time: None,
            has_sdist: false,
        }
    }

    /// Copies the yank reason and the upload time to a fetched wheel, as far as they are known.
    pub fn add_status(&self, mut fetched: Fetched) -> Fetched {
        fetched.yanked = self.yanked.clone().or(fetched.yanked);
        fetched.upload_time = self.upload_time.clone().or(fetched.upload_time);
        fetched
    }
}

/// A file whose SHA-256 has just been computed.
pub(super) struct HashedFile {
    pub path: PathBuf,
    pub sha256: Hash,
}

/// Where a [`Fetcher`](crate::Fetcher) keeps wheels by their digests, and what each index listed
/// for a release. Several processes can use one cache at once. It holds no credentials and no URL.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    /// Uses this directory, which is created on first use and may hold other files.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self { folder }
    }

    /// The directory that the cache was created with.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Removes every entry and nothing else, and returns the number of bytes freed.
    ///
    /// While a [`Fetcher`](crate::Fetcher) that has used the cache is alive, in any process, nothing
    /// is removed, and the error's kind is `Io(WouldBlock)`.
    pub fn clean(&self) -> Result<u64> {
        if !is_real_dir(&self.root()) {
            return Ok(0);
        }
        let lock = self.open_lock();
        if let Ok(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            let cause = io::Error::new(io::ErrorKind::WouldBlock, "a run is using the cache");
            return Err(Error::io(&self.folder, cause));
        }
        let bytes = self.remove_files(is_entry_name)?;
        for dir in [WHEELS_DIR, LISTINGS_DIR] {
            // This fails if the directory holds other files, which must stay.
            let _ = fs::remove_dir(self.root().join(dir));
        }
        Ok(bytes)
    }

    /// Blocks [`clean`](Self::clean) until the returned file is closed. A cache that is read-only,
    /// or whose file system has no locks, gives `None` and can still be read.
    pub(super) fn lock_shared(&self) -> Option<File> {
        fs::create_dir_all(self.root()).ok()?;
        let lock = self.open_lock().ok()?;
        // If no other run is active, any unfinished files were left by runs that were killed.
        if lock.try_lock().is_ok() {
            let _ = self.remove_files(|name| name.starts_with(UNFINISHED_PREFIX));
            lock.unlock().ok()?;
        }
        lock.lock_shared().ok()?;
        Some(lock)
    }

    /// The lock file is never removed, since two runs could then lock two different files.
    fn open_lock(&self) -> io::Result<File> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        options.open(self.root().join(LOCK_FILE))
    }

    /// Removes the files whose names match, and returns the number of bytes freed.
    fn remove_files(&self, matches: impl Fn(&str) -> bool) -> Result<u64> {
        let mut bytes = 0;
        for dir in [WHEELS_DIR, LISTINGS_DIR].map(|name| self.root().join(name)) {
            if is_real_dir(&self.root()) && is_real_dir(&dir) {
                for path in files::children(&dir)? {
                    if matches(&files::name_of(&path)) {
                        bytes += remove_file(&path)?;
                    }
                }
            }
        }
        Ok(bytes)
    }

    fn root(&self) -> PathBuf {
        self.folder.join(FORMAT_DIR)
    }

    fn entry_path(&self, dir: &str, hash: Hash) -> PathBuf {
        self.root().join(dir).join(hash.to_hex())
    }

    /// Returns `None` if the wheel is absent or damaged.
    pub(super) fn wheel(&self, sha256: Hash) -> Option<HashedFile> {
        let path = self.entry_path(WHEELS_DIR, sha256);
        let is_intact = files::hash(&path, Algorithm::Sha256).ok()? == sha256;
        is_intact.then_some(HashedFile { path, sha256 })
    }

    /// The file is removed when dropped, unless it is passed to [`Self::finish_wheel`].
    pub(super) fn start_wheel(&self) -> Result<NamedTempFile> {
        self.temporary_file(WHEELS_DIR)
    }

    pub(super) fn finish_wheel(&self, file: NamedTempFile, sha256: Hash) -> Result<HashedFile> {
        let path = self.entry_path(WHEELS_DIR, sha256);
        match file.persist(&path) {
            Ok(_) => Ok(HashedFile { path, sha256 }),
            // Windows does not replace a file that another run has open.
            Err(failure) => self.wheel(sha256).ok_or(Error::io(&path, failure.error)),
        }
    }

    /// The list is empty if the entry is absent, damaged, or in an unknown format.
    pub(super) fn listing(&self, key: &CacheKey) -> Vec<WheelInfo> {
        let path = self.entry_path(LISTINGS_DIR, key.0);
        let bytes = files::read(&path, Limit::MetadataSize, &Limits::new()).unwrap_or_default();
        let json_start = memchr::memchr(b'\n', &bytes).map_or(0, |line_end| line_end + 1);
        let (first_line, json) = bytes.split_at(json_start);
        if first_line != checksum_line(json).as_bytes() {
            return Vec::new();
        }
        serde_json::from_slice(json).unwrap_or_default()
    }

    /// A failure to write is ignored, since a read-only cache can still serve what it has.
    pub(super) fn save_listing(&self, key: &CacheKey, wheels: &[WheelInfo]) {
        let write = || -> Option<File> {
            let json = serde_json::to_vec(wheels).ok()?;
            let mut file = self.temporary_file(LISTINGS_DIR).ok()?;
            file.write_all(checksum_line(&json).as_bytes()).ok()?;
            file.write_all(&json).ok()?;
            file.persist(self.entry_path(LISTINGS_DIR, key.0)).ok()
        };
        if self.listing(key) != wheels {
            write();
        }
    }

    /// Saves a listing, but keeps the digests of earlier downloads where the index gives none.
    pub(super) fn update_listing(&self, key: &CacheKey, mut wheels: Vec<WheelInfo>) {
        let earlier = self.listing(key);
        for wheel in wheels.iter_mut().filter(|wheel| wheel.sha256.is_none()) {
            let same = earlier.iter().find(|it| it.file_name == wheel.file_name);
            wheel.sha256 = same.and_then(|it| it.sha256);
        }
        self.save_listing(key, &wheels);
    }

    fn temporary_file(&self, dir: &str) -> Result<NamedTempFile> {
        let dir = self.root().join(dir);
        let file = fs::create_dir_all(&dir)
            .and_then(|()| NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, &dir));
        file.at(&self.folder)
            .map_err(|error| error.with_remark("; the cache must be a folder that can be written"))
    }
}

/// The first line of a stored listing, by which damage to the JSON is detected.
fn checksum_line(json: &[u8]) -> String {
    format!("{}\n", Hash::of_bytes(Algorithm::Sha256, json))
}

/// A symbolic link does not count, since its target may belong to someone else.
fn is_real_dir(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_dir())
}

fn is_entry_name(name: &str) -> bool {
    name.starts_with(UNFINISHED_PREFIX) || Hash::from_hex(Algorithm::Sha256, name).is_ok()
}

/// Returns the size of the file. A directory, or a file that is already gone, counts as 0.
fn remove_file(path: &Path) -> Result<u64> {
    let removed = match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => Ok(0),
        Ok(metadata) => fs::remove_file(path).map(|()| metadata.len()),
        Err(error) => Err(error),
    };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(0),
        result => result.at(path),
    }
}

//! The cache of wheels and listings. Each entry is written atomically, and checked when it is read.

use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, Result};
use crate::fetch::provider::Fetched;
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use crate::limits::{Limit, Limits};
use crate::source::{Excerpt, files};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::NamedTempFile;

/// Change this name whenever the cache format changes, so that no version misreads another's entries.
const FORMAT_DIR: &str = "truewheel-v1";
const WHEELS_DIR: &str = "wheels";
const LISTINGS_DIR: &str = "answers";
/// Each run holds a shared lock on this file, and cleaning holds an exclusive one.
const LOCK_FILE: &str = "lock";
const UNFINISHED_PREFIX: &str = "unfinished-";

/// The key of what a location said of a release: a hash of the location, the project and the version.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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

    /// The key of the release's files with their publishers.
    pub fn for_files(self) -> Self {
        self.with("files")
    }

    /// The key of an excerpt. Nothing proves that its bytes are those of the wheel with this digest,
    /// so it is used only for the location that it came from.
    pub fn for_excerpt(self, sha256: Hash) -> Self {
        self.with(&format!("excerpt of {}", sha256.to_hex()))
    }

    fn with(self, subject: &str) -> Self {
        let text = format!("{}\n{subject}", self.0.to_hex());
        Self(Hash::of_bytes(Algorithm::Sha256, text.as_bytes()))
    }
}

/// The entry for an excerpt, whose bytes are stored like those of a wheel.
#[derive(PartialEq, Serialize, Deserialize)]
struct StoredExcerpt {
    sha256: Hash,
    excerpt: Excerpt,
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

/// A file whose SHA-256 has just been computed, or an excerpt with the SHA-256 that its wheel should have.
pub(super) struct HashedFile {
    pub path: PathBuf,
    pub sha256: Hash,
    pub excerpt: Option<Excerpt>,
}

impl HashedFile {
    pub fn whole(path: PathBuf, sha256: Hash) -> Self {
        Self {
            path,
            sha256,
            excerpt: None,
        }
    }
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
            let cause = io::Error::new(
                io::ErrorKind::WouldBlock,
                "another truewheel run is using the cache",
            );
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
        is_intact.then_some(HashedFile::whole(path, sha256))
    }

    /// The file is removed when dropped, unless it is passed to [`Self::finish_wheel`].
    pub(super) fn start_wheel(&self) -> Result<NamedTempFile> {
        self.temporary_file(WHEELS_DIR)
    }

    pub(super) fn finish_wheel(&self, file: NamedTempFile, sha256: Hash) -> Result<HashedFile> {
        let path = self.entry_path(WHEELS_DIR, sha256);
        match file.persist(&path) {
            Ok(_) => Ok(HashedFile::whole(path, sha256)),
            // Windows does not replace a file that another run has open.
            Err(failure) => self.wheel(sha256).ok_or(Error::io(&path, failure.error)),
        }
    }

    /// The excerpt of the wheel with this digest, unless it is absent or damaged.
    pub(super) fn excerpt(&self, release: CacheKey, sha256: Hash) -> Option<HashedFile> {
        let stored: StoredExcerpt = self.read(&release.for_excerpt(sha256))?;
        let path = self.wheel(stored.sha256)?.path;
        let excerpt = Some(stored.excerpt);
        Some(HashedFile {
            path,
            sha256,
            excerpt,
        })
    }

    /// Stores a file from [`Self::start_wheel`] as an excerpt of the wheel with this digest.
    pub(super) fn finish_excerpt(
        &self,
        file: NamedTempFile,
        excerpt: Excerpt,
        release: CacheKey,
        sha256: Hash,
    ) -> Result<HashedFile> {
        let own_sha256 = files::hash(file.path(), Algorithm::Sha256)?;
        let path = self.finish_wheel(file, own_sha256)?.path;
        let stored = StoredExcerpt {
            sha256: own_sha256,
            excerpt,
        };
        self.save(&release.for_excerpt(sha256), &stored);
        let excerpt = Some(stored.excerpt);
        Ok(HashedFile {
            path,
            sha256,
            excerpt,
        })
    }

    /// Returns `None` if the entry is absent, damaged, or in an unknown format.
    pub(super) fn read<T: DeserializeOwned>(&self, key: &CacheKey) -> Option<T> {
        let path = self.entry_path(LISTINGS_DIR, key.0);
        let bytes = files::read(&path, Limit::MetadataSize, &Limits::new()).ok()?;
        let (first_line, json) = bytes.split_at(memchr::memchr(b'\n', &bytes)? + 1);
        if first_line != checksum_line(json).as_bytes() {
            return None;
        }
        serde_json::from_slice(json).ok()
    }

    /// A failure to write is ignored, since a read-only cache can still serve what it has.
    pub(super) fn save<T: Serialize + DeserializeOwned + PartialEq>(
        &self,
        key: &CacheKey,
        value: &T,
    ) {
        let write = || -> Option<File> {
            let json = serde_json::to_vec(value).ok()?;
            let mut file = self.temporary_file(LISTINGS_DIR).ok()?;
            file.write_all(checksum_line(&json).as_bytes()).ok()?;
            file.write_all(&json).ok()?;
            file.persist(self.entry_path(LISTINGS_DIR, key.0)).ok()
        };
        if self.read(key).as_ref() != Some(value) {
            write();
        }
    }

    /// The list is empty if the cache has none.
    pub(super) fn listing(&self, key: &CacheKey) -> Vec<WheelInfo> {
        self.read(key).unwrap_or_default()
    }

    /// Saves a listing, but keeps the digests of earlier downloads where the index gives none.
    pub(super) fn update_listing(&self, key: &CacheKey, mut wheels: Vec<WheelInfo>) {
        // The wheels of one release are fetched side by side, and each adds its own digest.
        static UPDATING: Mutex<()> = Mutex::new(());
        let _guard = UPDATING.lock();
        let earlier = self.listing(key);
        for wheel in wheels.iter_mut().filter(|wheel| wheel.sha256.is_none()) {
            let same = earlier.iter().find(|it| it.file_name == wheel.file_name);
            wheel.sha256 = same.and_then(|it| it.sha256);
        }
        self.save(key, &wheels);
    }

    fn temporary_file(&self, dir: &str) -> Result<NamedTempFile> {
        let dir = self.root().join(dir);
        let file = fs::create_dir_all(&dir)
            .and_then(|()| NamedTempFile::with_prefix_in(UNFINISHED_PREFIX, &dir));
        file.at(&self.folder)
            .map_err(|error| error.with_remark("; the cache must be a writable directory"))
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

//! Getting one file, and checking it against the digests that its lock, index or URL gives. A file
//! that fails a check never enters the cache.

use super::cache::{Cache, CacheKey, HashedFile};
use super::errors::{fetch_error, redacted};
use super::excerpt::{RangeReader, Received};
use super::http::{Client, Content, Get};
use crate::digest::{Algorithm, Hash, Hasher};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::lock::source::{is_lfs_pointer, is_web_page};
use crate::format::{LockedFile, WheelName};
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use url::Url;

/// Enough bytes to distinguish a web page or a Git LFS pointer from a wheel.
const SNIFFED_BYTES: u64 = 4096;

/// The digests that one source (lock, index or URL) gives for a file. If there are none, every file passes.
pub(super) struct ExpectedDigests {
    /// The lock, the index or the URL, as a message names it.
    given_by: &'static str,
    hashes: Vec<Hash>,
    /// Whether one match is enough, as in a requirements file. Otherwise all must match.
    are_alternatives: bool,
}

impl ExpectedDigests {
    pub fn all(given_by: &'static str, hashes: &[Hash]) -> Self {
        Self {
            given_by,
            hashes: hashes.to_vec(),
            are_alternatives: false,
        }
    }

    /// Returns `None` if the lock names its files, and this one is not among them.
    pub fn from_lock(request: &WheelRequest, file_name: &WheelName) -> Option<Self> {
        let files = request.locked().map_or(&[][..], |entry| entry.files());
        if !request.lock_names_files() {
            return Some(Self {
                given_by: "the lock",
                hashes: files.iter().flat_map(LockedFile::hashes).copied().collect(),
                are_alternatives: true,
            });
        }
        Some(Self::all(
            "the lock",
            locked_file(request, file_name)?.hashes(),
        ))
    }

    /// The SHA-256 that the file must have, if there is exactly one.
    fn sha256(&self) -> Option<Hash> {
        if self.are_alternatives && self.hashes.len() > 1 {
            return None;
        }
        sha256_among(&self.hashes)
    }

    /// Whether a file with this SHA-256 may pass. Other algorithms need the file itself.
    pub fn may_match(&self, sha256: &Hash) -> bool {
        self.is_satisfied(|hash| hash.algorithm() != Algorithm::Sha256 || hash == sha256)
    }

    fn is_satisfied(&self, matches: impl Fn(&Hash) -> bool) -> bool {
        if self.are_alternatives && !self.hashes.is_empty() {
            self.hashes.iter().any(matches)
        } else {
            self.hashes.iter().all(matches)
        }
    }

    fn check(&self, file_name: &WheelName, file: &HashedFile) -> Result<()> {
        // Only a whole file has digests of other algorithms.
        if file.excerpt.is_some() && self.may_match(&file.sha256) {
            return Ok(());
        }
        let mut actual = vec![file.sha256];
        for algorithm in self.hashes.iter().map(Hash::algorithm) {
            if !actual.iter().any(|hash| hash.algorithm() == algorithm) {
                actual.push(files::hash(&file.path, algorithm)?);
            }
        }
        if self.is_satisfied(|hash| actual.contains(hash)) {
            return Ok(());
        }
        let (given_by, sha256) = (self.given_by, file.sha256.to_hex());
        let message = format!(
            "{file_name} does not have the digest that {given_by} gives; it has sha256:{sha256}"
        );
        Err(fetch_error(ErrorKind::DigestMismatch, message))
    }
}

fn locked_file<'a>(request: &'a WheelRequest, file_name: &WheelName) -> Option<&'a LockedFile> {
    let name = file_name.parts().canonical();
    let mut files = request.locked()?.files().iter();
    files.find(|it| it.canonical_name() == Some(&name))
}

pub(super) fn sha256_among(hashes: &[Hash]) -> Option<Hash> {
    let is_sha256 = |hash: &Hash| hash.algorithm() == Algorithm::Sha256;
    hashes.iter().copied().find(is_sha256)
}

/// A wheel to get from the cache, a path or a URL, with all the digests that it must have.
pub(super) struct Download<'a> {
    pub file_name: &'a WheelName,
    pub expected: &'a [ExpectedDigests],
    pub cache: &'a Cache,
    /// The key of the release at its location, if an excerpt will do.
    pub excerpt_key: Option<CacheKey>,
}

impl Download<'_> {
    /// The cache can be searched only for a file whose SHA-256 is known.
    pub fn find_in_cache(&self) -> Result<Option<HashedFile>> {
        let file = self.sha256().and_then(|sha256| self.find_by_digest(sha256));
        file.map(|file| self.checked(file)).transpose()
    }

    /// Finds a file without checking it against the expected digests.
    pub fn find_by_digest(&self, sha256: Hash) -> Option<HashedFile> {
        let excerpt = || self.cache.excerpt(self.excerpt_key?, sha256);
        self.cache.wheel(sha256).or_else(excerpt)
    }

    fn sha256(&self) -> Option<Hash> {
        self.expected.iter().find_map(ExpectedDigests::sha256)
    }

    /// Checks a local file where it is, without copying it into the cache.
    pub fn check_local(&self, path: PathBuf) -> Result<HashedFile> {
        if is_lfs_pointer(&first_bytes(&path)?) {
            let message = format!(
                "{} is only a Git LFS pointer here; get the file with `git lfs fetch` or `git lfs pull`",
                self.file_name
            );
            return Err(fetch_error(ErrorKind::NotFound, message));
        }
        let sha256 = files::hash(&path, Algorithm::Sha256)?;
        self.checked(HashedFile::whole(path, sha256))
    }

    /// Downloads the file into the cache. `index` links to the URL, and may have credentials for it.
    pub fn get(
        &self,
        url: &Url,
        index: Option<&Url>,
        request: &WheelRequest,
        client: &Client<'_>,
    ) -> Result<HashedFile> {
        let get = Get {
            url,
            referrer: index,
            content: Content::Wheel,
            known_servers: request.known_servers.as_deref(),
        };
        // An excerpt is kept under the wheel's digest, so without one the wheel is downloaded whole.
        if let Some((key, sha256)) = self.excerpt_key.zip(self.sha256()) {
            let reader = RangeReader::new(self.file_name, get, client, self.cache.start_wheel()?);
            let locked_size = locked_file(request, self.file_name).and_then(|it| it.stated_size);
            match reader.read(locked_size)? {
                Received::Excerpt(file, excerpt) => {
                    return self.cache.finish_excerpt(file, excerpt, key, sha256);
                }
                Received::Whole(file) => {
                    let sha256 = files::hash(file.path(), Algorithm::Sha256)?;
                    return self.finish_download(file, sha256, url);
                }
                Received::Nothing => {}
            }
        }
        let response = client.get(get, || self.start());
        let partial = response.map_err(|failure| failure.error)?.body;
        self.finish_download(partial.file, partial.hasher.finish(), url)
    }

    fn finish_download(&self, file: NamedTempFile, sha256: Hash, url: &Url) -> Result<HashedFile> {
        if is_web_page(&first_bytes(file.path())?) {
            let url = redacted(url);
            let message =
                format!("{url} returned a web page, such as a sign-in page, instead of a wheel");
            return Err(fetch_error(ErrorKind::Unauthorized, message));
        }
        self.finish(file, sha256)
    }

    /// Copies a file that pip has downloaded into the cache.
    pub fn copy(&self, path: &Path, limits: &Limits) -> Result<HashedFile> {
        let (mut file, metadata) = files::open(path).at(path)?;
        if let Err(excess) = limits.check(Limit::Download, metadata.len()) {
            return Err(Error::excess(Path::new(self.file_name.as_str()), excess));
        }
        let mut partial = self.start()?;
        io::copy(&mut file, &mut partial).at(self.cache.folder())?;
        self.finish(partial.file, partial.hasher.finish())
    }

    pub fn checked(&self, file: HashedFile) -> Result<HashedFile> {
        for digests in self.expected {
            digests.check(self.file_name, &file)?;
        }
        Ok(file)
    }

    fn start(&self) -> Result<PartialFile> {
        Ok(PartialFile {
            file: self.cache.start_wheel()?,
            hasher: Hasher::new(Algorithm::Sha256),
        })
    }

    fn finish(&self, file: NamedTempFile, sha256: Hash) -> Result<HashedFile> {
        self.checked(HashedFile::whole(file.path().to_owned(), sha256))?;
        self.cache.finish_wheel(file, sha256)
    }
}

fn first_bytes(path: &Path) -> Result<Vec<u8>> {
    let (file, _) = files::open(path).at(path)?;
    let mut start = Vec::new();
    file.take(SNIFFED_BYTES).read_to_end(&mut start).at(path)?;
    Ok(start)
}

/// A temporary file in the cache that is hashed while it is written.
struct PartialFile {
    file: NamedTempFile,
    hasher: Hasher,
}

impl Write for PartialFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.hasher.update(bytes);
        self.file.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

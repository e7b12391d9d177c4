//! Bringing a file into the cache. One that fails a check never gets there.

use super::cache::Cache;
use super::expected::{Expected, HashedFile};
use super::fault::{fault, shown};
use super::http::{Client, Content, Get};
use crate::digest::{Algorithm, Hasher};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::NamedTempFile;
use url::Url;

const LFS_POINTER_START: &[u8] = b"version https://git-lfs";

pub(super) struct Download<'a> {
    pub file_name: &'a WheelName,
    pub expected: &'a [Expected],
    pub cache: &'a Cache,
}

/// A file on its way into the cache.
struct Arrival {
    file: NamedTempFile,
    hasher: Hasher,
    first_byte: Option<u8>,
}

impl Write for Arrival {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.first_byte = self
            .first_byte
            .or(bytes.trim_ascii_start().first().copied());
        self.hasher.update(bytes);
        self.file.write_all(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Download<'_> {
    /// `None` unless its digest is known, and the cache has it.
    pub fn find_in_cache(&self) -> Result<Option<HashedFile>> {
        let sha256 = self.expected.iter().find_map(Expected::sha256);
        let Some(file) = sha256.and_then(|sha256| self.cache.wheel(sha256)) else {
            return Ok(None);
        };
        self.check(&file)?;
        Ok(Some(file))
    }

    /// A local file is checked where it is, and not copied into the cache.
    pub fn check_local(&self, path: PathBuf) -> Result<HashedFile> {
        let (file, _) = files::open(&path).at(&path)?;
        let mut start = Vec::new();
        let length = LFS_POINTER_START.len() as u64;
        file.take(length).read_to_end(&mut start).at(&path)?;
        if start == LFS_POINTER_START {
            let message = format!(
                "{} is only a Git LFS pointer here; get the file with `git lfs fetch` or `git lfs pull`",
                self.file_name
            );
            return Err(fault(ErrorKind::NotFound, message));
        }
        let sha256 = files::hash(&path, Algorithm::Sha256)?;
        let file = HashedFile { path, sha256 };
        self.check(&file)?;
        Ok(file)
    }

    /// `index` is the one that leads to the URL, and may have a login for it.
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
            known_servers: request.known_servers(),
        };
        let arrival = client
            .get(get, || self.start())
            .map_err(|failure| failure.error)?
            .body;
        if arrival.first_byte == Some(b'<') {
            let message = format!(
                "{} answers with a web page, such as a login page, and no wheel",
                shown(url)
            );
            return Err(fault(ErrorKind::Unauthorized, message));
        }
        self.finish(arrival)
    }

    pub fn copy(&self, path: &Path, limits: &Limits) -> Result<HashedFile> {
        let (mut file, metadata) = files::open(path).at(path)?;
        if let Err(excess) = limits.check(Limit::Download, metadata.len()) {
            return Err(Error::excess(Path::new(self.file_name.as_str()), excess));
        }
        let mut arrival = self.start()?;
        io::copy(&mut file, &mut arrival).at(self.cache.folder())?;
        self.finish(arrival)
    }

    fn check(&self, file: &HashedFile) -> Result<()> {
        let mut expected = self.expected.iter();
        expected.try_for_each(|digests| digests.check(self.file_name, file))
    }

    fn start(&self) -> Result<Arrival> {
        Ok(Arrival {
            file: self.cache.start_wheel()?,
            hasher: Hasher::new(Algorithm::Sha256),
            first_byte: None,
        })
    }

    fn finish(&self, arrival: Arrival) -> Result<HashedFile> {
        let sha256 = arrival.hasher.finish();
        let path = arrival.file.path().to_owned();
        self.check(&HashedFile { path, sha256 })?;
        self.cache.keep_wheel(arrival.file, sha256)
    }
}

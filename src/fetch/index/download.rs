//! Bringing a file into the cache. One that fails a check never gets there.

use super::cache::Cache;
use super::expected::{Expected, HashedFile};
use super::fault::{fault, shown};
use super::http::{Client, Content};
use crate::digest::{Algorithm, Hasher};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::WheelName;
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::io::{self, Write};
use std::path::Path;
use tempfile::NamedTempFile;
use url::Url;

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

    /// `index` is the one that leads to the URL, and may have a login for it.
    pub fn get(&self, url: &Url, index: Option<&Url>, client: &Client<'_>) -> Result<HashedFile> {
        let arrival = client
            .get(url, index, Content::Wheel, || self.start())?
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

    pub fn check(&self, file: &HashedFile) -> Result<()> {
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

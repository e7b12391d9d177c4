//! Keeping only the links of the requested release while pages are parsed, within fixed limits.

use super::download::sha256_among;
use super::errors::fetch_error;
use crate::error::{ErrorKind, Result};
use crate::fetch::index_file::IndexFile;
use crate::fetch::request::WheelRequest;
use crate::format::index_page::Link;
use crate::format::lock::{sdist_release, wheel_at};
use crate::format::{PackageName, Specifiers, Version};
use crate::text::{shorten, shorten_value, size, without_credentials};
use std::cmp::Ordering;

/// Real releases have up to about 200 wheels.
pub(super) const MAX_FILES: usize = 2_000;
/// A longer reason for yanking is cut.
pub(super) const MAX_YANK_REASON: usize = 300;
/// No file system allows a longer name.
const MAX_FILE_NAME: usize = 255;
const MAX_REQUIRES_PYTHON: usize = 500;
/// The links of a real release have under 100 KiB.
const MAX_URL_BYTES: usize = 2 << 20;

/// A link to a file of the requested release.
#[derive(Clone)]
pub(super) struct FoundLink {
    pub link: Link,
    pub version: Version,
    /// The position of the link's location among those that were searched.
    pub location: usize,
    /// Whether the file was found in a local directory, so its digest was computed and not read from a page.
    pub is_in_directory: bool,
}

impl FoundLink {
    pub fn is_wheel(&self) -> bool {
        self.link.file_name.ends_with(".whl")
    }

    /// The file, without its publishers.
    pub fn index_file(&self) -> IndexFile {
        IndexFile {
            sha256: sha256_among(&self.link.hashes),
            yanked: self.link.yanked.clone(),
            ..IndexFile::new(&self.link.file_name)
        }
    }

    /// Whether a page gives one of the lock's digests for this file.
    pub fn has_locked_digest(&self, request: &WheelRequest) -> bool {
        let mut locked = request.locked_digests();
        !self.is_in_directory && locked.any(|it| self.link.hashes.contains(it))
    }

    /// As in pip, a Requires-Python that cannot be parsed excludes nothing.
    pub fn admits_a_python_of(&self, request: &WheelRequest) -> bool {
        let required = self.link.requires_python.as_deref();
        let Some(Ok(required)) = required.map(str::parse::<Specifiers>) else {
            return true;
        };
        request.pythons().iter().any(|it| it.satisfies(&required))
    }
}

pub(super) struct LinkFilter<'a> {
    request: &'a WheelRequest,
    pub found: Vec<FoundLink>,
    url_bytes: usize,
    is_past_a_limit: bool,
    /// The best release so far for `@latest`: whether it is final, and then its version.
    latest: Option<(bool, Version)>,
}

impl<'a> LinkFilter<'a> {
    pub fn new(request: &'a WheelRequest) -> Self {
        Self {
            request,
            found: Vec::new(),
            url_bytes: 0,
            is_past_a_limit: false,
            latest: None,
        }
    }

    pub fn wants(&self, file_name: &str) -> bool {
        version_in(file_name, self.request.name())
            .is_some_and(|version| self.request.admits_version(&version))
    }

    /// Keeps the link if it is wanted. The other arguments are as in [`FoundLink`].
    pub fn add(&mut self, link: Link, location: usize, is_in_directory: bool) {
        if self.is_past_a_limit {
            return;
        }
        let version = version_in(&link.file_name, self.request.name());
        let Some(version) = version.filter(|it| self.request.admits_version(it)) else {
            return;
        };
        let found = FoundLink {
            link: shortened(link),
            version,
            location,
            is_in_directory,
        };
        if self.request.version().is_none() && !self.track_latest(&found) {
            return;
        }
        let Link {
            url, provenance, ..
        } = &found.link;
        self.url_bytes += url.len() + provenance.as_ref().map_or(0, String::len);
        self.is_past_a_limit = self.found.len() == MAX_FILES || self.url_bytes > MAX_URL_BYTES;
        if !self.is_past_a_limit {
            self.found.push(found);
        }
    }

    /// Returns whether the link is of the newest release so far that is not yanked and admits the
    /// chosen Python. If that release is new, the links of the previous one are dropped.
    fn track_latest(&mut self, found: &FoundLink) -> bool {
        let rank = Some((!found.version.is_prerelease(), found.version.public()));
        let order = rank.cmp(&self.latest);
        let is_usable = || {
            found.link.yanked.is_none()
                && (self.request.choice.python.is_none() || found.admits_a_python_of(self.request))
                && (!found.is_wheel() || wheel_at(&found.link.file_name).is_some())
        };
        if order == Ordering::Less || !is_usable() {
            return false;
        }
        if order == Ordering::Greater {
            self.found.clear();
            self.url_bytes = 0;
            self.latest = rank;
        }
        true
    }

    pub fn finish(self) -> Result<Vec<FoundLink>> {
        if self.is_past_a_limit {
            let bytes = size(MAX_URL_BYTES as u64);
            let message =
                format!("the release has more than {MAX_FILES} files, or over {bytes} of URLs");
            return Err(fetch_error(ErrorKind::LimitExceeded, message));
        }
        Ok(self.found)
    }
}

fn shortened(link: Link) -> Link {
    let reason = |text: String| shorten(&without_credentials(&text), MAX_YANK_REASON).into_owned();
    let is_short = |text: &String| text.len() <= MAX_REQUIRES_PYTHON;
    Link {
        yanked: link.yanked.map(reason),
        upload_time: link.upload_time.map(|it| shorten_value(&it).into_owned()),
        requires_python: link.requires_python.filter(is_short),
        ..link
    }
}

/// The version in the name of a wheel or an sdist of the project. The rest of a wheel's name is
/// parsed only once the file is kept.
fn version_in(file_name: &str, project: &PackageName) -> Option<Version> {
    if file_name.len() > MAX_FILE_NAME {
        return None;
    }
    let (name, version) = if file_name.ends_with(".whl") {
        let mut parts = file_name.split('-');
        (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?)
    } else {
        sdist_release(file_name)?
    };
    (name == *project).then_some(version)
}

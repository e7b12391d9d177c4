//! Keeping, of all the links that pages have, only those of the release that is asked for.

use super::answer::LONGEST_REASON;
use super::fault::fault;
use super::known_file::MOST_FILES;
use crate::error::{ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::index_page::Link;
use crate::format::lock::{sdist_release, wheel_at};
use crate::format::{PackageName, Specifiers, Version};
use crate::text::{shorten, shorten_value, size, without_logins};
use std::cmp::Ordering;

/// No file system takes a longer name.
const LONGEST_FILE_NAME: usize = 255;
const LONGEST_REQUIRES_PYTHON: usize = 500;
/// The links of a real release have under 100 KiB.
const MOST_BYTES_OF_URLS: usize = 2 << 20;

/// A link, and the position of its place among those that were searched.
#[derive(Clone)]
pub(super) struct Found {
    pub link: Link,
    pub version: Version,
    pub place: usize,
    /// It is a file in a folder, and no page gives its digest.
    pub is_in_folder: bool,
}

impl Found {
    pub fn is_wheel(&self) -> bool {
        self.link.file_name.ends_with(".whl")
    }

    /// Whether its page gives one of the lock's digests for it.
    pub fn has_locked_digest(&self, request: &WheelRequest) -> bool {
        !self.is_in_folder
            && request
                .locked_digests()
                .any(|it| self.link.hashes.contains(it))
    }

    /// As in pip, a Requires-Python that cannot be parsed excludes nothing.
    pub fn admits_a_python_of(&self, request: &WheelRequest) -> bool {
        let required = self.link.requires_python.as_deref();
        let Some(Ok(required)) = required.map(str::parse::<Specifiers>) else {
            return true;
        };
        let pythons = request.choice.pythons(request.locked_pythons());
        pythons.iter().any(|python| python.meets(&required))
    }
}

pub(super) struct Selection<'a> {
    request: &'a WheelRequest,
    pub found: Vec<Found>,
    url_bytes: usize,
    is_past_a_limit: bool,
    /// For `@latest`: the best release so far. A final release beats any pre-release.
    latest: Option<(bool, Version)>,
}

impl<'a> Selection<'a> {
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

    /// Adds a link of a page.
    pub fn add(&mut self, link: Link, place: usize) {
        self.consider(link, place, false);
    }

    pub fn add_file_in_folder(&mut self, link: Link, place: usize) {
        self.consider(link, place, true);
    }

    fn consider(&mut self, link: Link, place: usize, is_in_folder: bool) {
        if self.is_past_a_limit {
            return;
        }
        let version = version_in(&link.file_name, self.request.name());
        let Some(version) = version.filter(|it| self.request.admits_version(it)) else {
            return;
        };
        let found = Found {
            link: shortened(link),
            version,
            place,
            is_in_folder,
        };
        if self.request.version().is_none() && !self.is_of_the_latest(&found) {
            return;
        }
        self.url_bytes += found.link.url.len();
        self.is_past_a_limit =
            self.found.len() == MOST_FILES || self.url_bytes > MOST_BYTES_OF_URLS;
        if !self.is_past_a_limit {
            self.found.push(found);
        }
    }

    /// Whether it is of the newest release so far that is not yanked, and admits any Python that
    /// was chosen. The links of an older release are dropped.
    fn is_of_the_latest(&mut self, found: &Found) -> bool {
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

    pub fn finish(self) -> Result<Vec<Found>> {
        if self.is_past_a_limit {
            let bytes = size(MOST_BYTES_OF_URLS as u64);
            let message =
                format!("the release has more than {MOST_FILES} files, or over {bytes} of URLs");
            return Err(fault(ErrorKind::LimitExceeded, message));
        }
        Ok(self.found)
    }
}

fn shortened(link: Link) -> Link {
    let reason = |text: String| shorten(&without_logins(&text), LONGEST_REASON).into_owned();
    Link {
        yanked: link.yanked.map(reason),
        upload_time: link.upload_time.map(|it| shorten_value(&it).into_owned()),
        requires_python: link
            .requires_python
            .filter(|text| text.len() <= LONGEST_REQUIRES_PYTHON),
        ..link
    }
}

/// `None` for a file that is no wheel or sdist of the project. The rest of a wheel's name is parsed
/// only once the file is kept.
fn version_in(file_name: &str, project: &PackageName) -> Option<Version> {
    if file_name.len() > LONGEST_FILE_NAME {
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

//! What an index, a URL or pip said of a release. The cache keeps it, so it has no URL in it.

use super::expected::Expected;
use crate::digest::{Algorithm, Hash};
use crate::fetch::fetched::{Fetched, ReleaseFiles};
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use serde::{Deserialize, Serialize};

/// A longer reason for yanking is cut.
pub(super) const LONGEST_REASON: usize = 300;

/// The key of an answer in the cache: a hash of the place, the project and the version.
pub(super) struct Question(pub Hash);

impl Question {
    /// `place` has no login.
    pub fn new(place: &str, request: &WheelRequest) -> Self {
        let version = request.version().map(|version| version.canonical());
        Self::of_version(place, request, version.as_deref().unwrap_or("latest"))
    }

    pub fn of_version(place: &str, request: &WheelRequest, version: &str) -> Self {
        let text = format!("{place}\n{}\n{version}", request.name().normalized());
        Self(Hash::of_bytes(Algorithm::Sha256, text.as_bytes()))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
    pub file_name: WheelName,
    /// Some indexes give none. It is then known once the file has been downloaded.
    pub sha256: Option<Hash>,
    pub yanked: Option<String>,
    pub upload_time: Option<String>,
    /// Whether the release also has an sdist.
    #[serde(default)]
    pub has_sdist: bool,
}

impl Listed {
    pub fn downloaded(file_name: WheelName, sha256: Hash) -> Self {
        Self {
            file_name,
            sha256: Some(sha256),
            yanked: None,
            upload_time: None,
            has_sdist: false,
        }
    }

    /// Whether the request's lock may vouch for it, as far as that shows without the file.
    pub fn is_admitted_by_lock(&self, request: &WheelRequest) -> bool {
        Expected::of_lock(request, &self.file_name)
            .is_some_and(|expected| self.sha256.as_ref().is_none_or(|it| expected.may_be(it)))
    }

    fn may_serve(&self, request: &WheelRequest) -> bool {
        let is_unwanted = self
            .sha256
            .is_some_and(|it| request.unwanted().contains(&it));
        !is_unwanted && self.is_admitted_by_lock(request)
    }

    pub fn add_status(&self, mut fetched: Fetched) -> Fetched {
        if let Some(reason) = &self.yanked {
            fetched = fetched.with_yanked(reason);
        }
        if let Some(time) = &self.upload_time {
            fetched = fetched.with_upload_time(time);
        }
        fetched
    }
}

/// The position of the file to take. A yanked one is taken only if no other fits.
pub(super) fn choose(files: &[&Listed], request: &WheelRequest) -> Option<usize> {
    let serving = Vec::from_iter(files.iter().filter(|file| file.may_serve(request)));
    let first_choices = serving
        .iter()
        .filter(|file| file.yanked.is_none() || request.requires_likeness());
    let chosen = request
        .choose_fitting(&Vec::from_iter(first_choices.map(|file| &file.file_name)))
        .or_else(|| request.choose(serving.iter().map(|file| &file.file_name)))?;
    files
        .iter()
        .position(|file| std::ptr::eq(&file.file_name, chosen))
}

/// The files that the request's lock lets an installer choose from.
pub(super) fn release_files(files: &[Listed], request: &WheelRequest) -> ReleaseFiles {
    let admitted = files.iter().filter(|it| it.is_admitted_by_lock(request));
    ReleaseFiles {
        wheels: admitted.map(|file| file.file_name.clone()).collect(),
        has_sdist: files.iter().any(|file| file.has_sdist),
    }
}

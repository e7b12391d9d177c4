//! What an index, a URL or pip said of a release. The cache keeps it, so it has no URL in it.

use super::expected::Expected;
use crate::digest::{Algorithm, Hash};
use crate::fetch::fetched::Fetched;
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use serde::{Deserialize, Serialize};

/// A longer reason for yanking is cut.
pub(super) const LONGEST_REASON: usize = 300;

/// Who said it, and of what.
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
}

impl Listed {
    pub fn downloaded(file_name: WheelName, sha256: Hash) -> Self {
        Self {
            file_name,
            sha256: Some(sha256),
            yanked: None,
            upload_time: None,
        }
    }

    /// Whether the request's lock may vouch for it, as far as that shows without the file.
    pub fn may_serve(&self, request: &WheelRequest) -> bool {
        let Some(expected) = Expected::of_lock(request, &self.file_name) else {
            return false;
        };
        let fits = |sha256| expected.may_be(sha256) && !request.unwanted().contains(sha256);
        self.sha256.as_ref().is_none_or(fits)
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

/// The position of the file to take. A yanked one is taken only if no other will do.
pub(super) fn choose(files: &[Listed], request: &WheelRequest) -> Option<usize> {
    let serving = Vec::from_iter(files.iter().filter(|file| file.may_serve(request)));
    let is_first_choice = |file: &&&Listed| file.yanked.is_none() || request.requires_likeness();
    let first_choices = serving.iter().filter(is_first_choice);
    let chosen = request
        .choose(first_choices.map(|file| &file.file_name))
        .or_else(|| request.choose(serving.iter().map(|file| &file.file_name)))?;
    files
        .iter()
        .position(|file| std::ptr::eq(&file.file_name, chosen))
}

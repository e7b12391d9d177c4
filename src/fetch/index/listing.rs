//! The files of one release that a search has found, and which of them an installer takes.

use super::cache::WheelInfo;
use super::download::{ExpectedDigests, sha256_among};
use super::errors::{fetch_error, no_fitting_wheel, only_sdist};
use super::link_filter::{FoundLink, MAX_FILES};
use super::locations::{LocationKind, Locations};
use crate::digest::Hash;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::index_file::IndexFile;
use crate::fetch::provider::ReleaseFiles;
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use std::collections::HashSet;

/// Real wheels have under 20 tags.
const MAX_TAGS: usize = 100;
/// The reason for yanking that is reported for every file of a quarantined project.
pub(super) const QUARANTINED: &str = "its index has quarantined the project";

pub(super) struct Listing {
    /// The names of the locations that were searched, for messages.
    searched: String,
    /// Of equally good wheels, an installer takes the one that is earlier in this list.
    wheels: Vec<ListedWheel>,
    sdists: Vec<FoundLink>,
    pub is_quarantined: bool,
}

pub(super) struct ListedWheel {
    pub info: WheelInfo,
    pub found: FoundLink,
}

impl Listing {
    /// `found` must be in the order in which pip searches the locations.
    pub fn new(
        searched: String,
        mut found: Vec<FoundLink>,
        request: &WheelRequest,
    ) -> Result<Self> {
        // On a tie, pip takes the last file, and the tools whose locks list file names take the first.
        if !request.lock_names_files() {
            // pip sees the files in directories before those on any page.
            found.sort_by_key(|it| !it.is_in_directory);
            found.reverse();
        }
        Self::preferring_first(searched, found)
    }

    /// Makes the listing for an installer that takes the first of equally good files.
    pub fn preferring_first(searched: String, found: Vec<FoundLink>) -> Result<Self> {
        let (links, sdists): (Vec<_>, Vec<_>) = found.into_iter().partition(FoundLink::is_wheel);
        let mut wheels = Vec::new();
        for (file_name, found) in parse_wheel_names(links, |it| &it.link.file_name)? {
            let info = WheelInfo {
                file_name,
                sha256: sha256_among(&found.link.hashes),
                yanked: found.link.yanked.clone(),
                upload_time: found.link.upload_time.clone(),
                has_sdist: !sdists.is_empty(),
            };
            wheels.push(ListedWheel { info, found });
        }
        Ok(Self {
            searched,
            wheels,
            sdists,
            is_quarantined: false,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.wheels.is_empty() && self.sdists.is_empty()
    }

    /// The part of the listing that the cache stores.
    pub fn wheel_infos(&self) -> Vec<WheelInfo> {
        self.wheels.iter().map(|it| it.info.clone()).collect()
    }

    fn wheel_links(&self) -> impl Iterator<Item = &FoundLink> {
        self.wheels.iter().map(|wheel| &wheel.found)
    }

    pub fn all_links(&self) -> impl Iterator<Item = &FoundLink> {
        self.wheel_links().chain(&self.sdists)
    }

    /// The wheel that an installer takes, or the reason why it takes none.
    pub fn choose(&self, request: &WheelRequest) -> Result<&ListedWheel> {
        if self.is_empty() {
            return Err(self.no_such_release(request));
        }
        self.check_locked_names(request)?;
        let mut wheels = self.wheels_for_python(request);
        let mut sdists = self.admitted_sdists(request);
        if self.offers_a_locked_file(&wheels, request) {
            wheels.retain(|wheel| wheel.found.has_locked_digest(request));
            sdists.retain(|sdist| sdist.has_locked_digest(request));
        }
        let infos = Vec::from_iter(wheels.iter().map(|wheel| &wheel.info));
        let Some(position) = choose_wheel(&infos, request) else {
            return Err(self.why_no_wheel(&infos, request));
        };
        // pip takes the highest version first, and only then prefers a wheel.
        let version = infos[position].file_name.version();
        let is_higher = |sdist: &FoundLink| sdist.version > *version && sdist.link.yanked.is_none();
        if request.locked().is_some() && sdists.into_iter().any(is_higher) {
            let message = "its highest local version has only an sdist";
            return Err(fetch_error(ErrorKind::OnlySdist, message));
        }
        Ok(wheels[position])
    }

    /// Poetry takes any file that has one of the lock's digests, whatever name the lock gives it.
    fn check_locked_names(&self, request: &WheelRequest) -> Result<()> {
        let Some(entry) = request.locked().filter(|_| request.lock_names_files()) else {
            return Ok(());
        };
        let mut locked: HashSet<_> = entry.hashes().collect();
        let other_files = entry.sdist.iter().chain(&entry.further_files);
        locked.extend(other_files.flat_map(|it| &it.hashes));
        for ListedWheel { info, found } in &self.wheels {
            let has_locked_digest = found.link.hashes.iter().any(|it| locked.contains(it));
            if has_locked_digest && !lock_admits(request, info) {
                let name = &info.file_name;
                let message =
                    format!("the lock has the digest of {name} under another file's name");
                return Err(fetch_error(ErrorKind::DigestMismatch, message));
            }
        }
        Ok(())
    }

    /// The name of the file that uv installs, if that is not `chosen`. uv asks the extra indexes
    /// first, and takes all of a project's files from the first one that has the project.
    pub fn other_choice_of_uv(
        &self,
        chosen: &ListedWheel,
        locations: &Locations,
        request: &WheelRequest,
    ) -> Option<String> {
        let mut extra_indexes = locations.positions_of(LocationKind::Index).skip(1);
        let first = extra_indexes.find(|index| self.all_links().any(|it| it.location == *index))?;
        let mut asked = Vec::from_iter(locations.positions_of(LocationKind::FindLinks));
        asked.push(first);
        if asked.contains(&chosen.found.location) {
            return None;
        }
        let seen_by_uv = self.all_links().filter(|it| asked.contains(&it.location));
        let listing = Self::preferring_first(String::new(), seen_by_uv.cloned().collect()).ok()?;
        match listing.choose(request).map(|wheel| &wheel.info) {
            // `choose` falls back on a wheel that does not fit, where uv builds the sdist.
            Ok(other) if request.choose_fitting(&[&other.file_name]).is_some() => {
                let digests = chosen.info.sha256.zip(other.sha256);
                let has_other_bytes = digests.is_some_and(|(a, b)| a != b);
                let differs = has_other_bytes || chosen.info.file_name != other.file_name;
                differs.then(|| other.file_name.to_string())
            }
            _ => {
                let sdists = listing.admitted_sdists(request);
                Some(sdists.first()?.link.file_name.clone())
            }
        }
    }

    /// Whether a page gives one of the lock's digests for a file that can be installed. pip and uv
    /// then take no file whose digest is not listed, whatever its version and its tags.
    fn offers_a_locked_file(&self, wheels: &[&ListedWheel], request: &WheelRequest) -> bool {
        if request.lock_names_files() || !request.unwanted().is_empty() {
            return false;
        }
        let is_locked = |found: &FoundLink| found.has_locked_digest(request);
        let locked = wheels.iter().filter(|wheel| is_locked(&wheel.found));
        let chosen = request.choose(locked.map(|wheel| &wheel.info.file_name));
        chosen.is_some() || self.sdists.iter().any(is_locked)
    }

    /// The wheels whose Requires-Python an installer accepts. If it accepts no file of the release,
    /// all wheels count, since the release was asked for by its version.
    fn wheels_for_python(&self, request: &WheelRequest) -> Vec<&ListedWheel> {
        let is_accepted = |found: &FoundLink| found.admits_a_python_of(request);
        let mut wheels = Vec::from_iter(&self.wheels);
        if !request.requires_tag_match() && self.all_links().any(is_accepted) {
            wheels.retain(|wheel| is_accepted(&wheel.found));
        }
        wheels
    }

    /// The sdists that the request's lock may allow.
    fn admitted_sdists(&self, request: &WheelRequest) -> Vec<&FoundLink> {
        let is_admitted = |sdist: &&FoundLink| admits_sdist(request, &sdist.link.hashes);
        self.sdists.iter().filter(is_admitted).collect()
    }

    /// Whether each of the lock's digests has a file here, so that no other location can add one.
    pub fn has_all_locked_files(&self, request: &WheelRequest) -> bool {
        let is_listed = |hash| self.all_links().any(|it| it.link.hashes.contains(hash));
        request.has_locked_digest() && request.locked_digests().all(is_listed)
    }

    /// Whether no wheel's link has a digest, so that only a download can be checked against a lock.
    pub fn has_no_digests(&self) -> bool {
        self.wheel_links().all(|found| found.link.hashes.is_empty())
    }

    /// The reason for yanking, if all sdists are yanked, or all wheels of a release without one.
    pub fn yank_reason(&self, request: &WheelRequest) -> Option<String> {
        let mut files = self.admitted_sdists(request);
        if files.is_empty() {
            files.extend(self.wheel_links());
        }
        let reasons: Option<Vec<_>> = files.iter().map(|it| it.link.yanked.clone()).collect();
        reasons?.pop()
    }

    pub fn find(&self, file_name: &WheelName) -> Option<&WheelInfo> {
        let name = file_name.parts().canonical();
        let mut infos = self.wheels.iter().map(|wheel| &wheel.info);
        infos.find(|info| info.file_name.parts().canonical() == name)
    }

    fn no_such_release(&self, request: &WheelRequest) -> Error {
        let (searched, project) = (&self.searched, request.name().normalized());
        let message = if self.is_quarantined {
            format!("{searched} has quarantined {project}")
        } else {
            format!("{searched} has {project}, but no such release")
        };
        // A digest in the lock shows that the release existed once.
        if request.wants_status() && (self.is_quarantined || request.has_locked_digest()) {
            return fetch_error(ErrorKind::Withdrawn, message);
        }
        fetch_error(ErrorKind::NotFound, message)
    }

    fn why_no_wheel(&self, wheels: &[&WheelInfo], request: &WheelRequest) -> Error {
        let searched = &self.searched;
        let admitted = wheels.iter().filter(|wheel| lock_admits(request, wheel));
        let admitted = Vec::from_iter(admitted.map(|wheel| &wheel.file_name));
        let has_sdist = !self.admitted_sdists(request).is_empty();
        if admitted.is_empty() && has_sdist {
            return only_sdist();
        }
        if admitted.is_empty() && request.has_locked_digest() {
            let message = format!("no wheel of it on {searched} has a digest that the lock gives");
            return fetch_error(ErrorKind::DigestMismatch, message);
        }
        // A wheel fits but the request rejects its digest. This is not `OnlySdist`: an installer can use it.
        if request.choose(admitted.iter().copied()).is_some() {
            return no_fitting_wheel(searched, &[]);
        }
        let error = no_fitting_wheel(searched, &admitted);
        if has_sdist && request.locked().is_some() && !request.requires_tag_match() {
            return fetch_error(ErrorKind::OnlySdist, error.message());
        }
        error
    }
}

/// Whether the request's lock may allow the wheel, as far as that shows without the file.
fn lock_admits(request: &WheelRequest, wheel: &WheelInfo) -> bool {
    admits_wheel(request, &wheel.file_name, wheel.sha256)
}

fn admits_wheel(request: &WheelRequest, name: &WheelName, sha256: Option<Hash>) -> bool {
    ExpectedDigests::from_lock(request, name)
        .is_some_and(|expected| sha256.is_none_or(|it| expected.may_match(&it)))
}

/// Like [`lock_admits`], for a wheel or an sdist.
pub(super) fn admits_file(request: &WheelRequest, file: &IndexFile) -> bool {
    match file.wheel_name() {
        Some(name) => admits_wheel(request, &name, file.sha256),
        None => admits_sdist(request, file.sha256.as_slice()),
    }
}

fn admits_sdist(request: &WheelRequest, hashes: &[Hash]) -> bool {
    request.locked().is_some_and(|entry| entry.has_sdist())
        || !request.has_locked_digest()
        || hashes.is_empty()
        || request.locked_digests().any(|it| hashes.contains(it))
}

/// The position of the wheel to take. A yanked wheel is taken only if no other fits.
pub(super) fn choose_wheel(wheels: &[&WheelInfo], request: &WheelRequest) -> Option<usize> {
    let is_wanted = |wheel: &WheelInfo| {
        request
            .unwanted()
            .iter()
            .all(|it| wheel.sha256 != Some(*it))
    };
    let mut candidates = wheels.to_vec();
    candidates.retain(|wheel| is_wanted(wheel) && lock_admits(request, wheel));
    let mut preferred = candidates.clone();
    preferred.retain(|wheel| wheel.yanked.is_none() || request.requires_tag_match());
    let chosen = request
        .choose_fitting(&Vec::from_iter(preferred.iter().map(|it| &it.file_name)))
        .or_else(|| request.choose(candidates.iter().map(|it| &it.file_name)))?;
    // Two locations can list the same file name, so the wheel is found by pointer equality.
    let is_chosen = |wheel: &&WheelInfo| std::ptr::eq(&wheel.file_name, chosen);
    wheels.iter().position(is_chosen)
}

/// The files that the request's lock lets an installer choose from.
pub(super) fn release_files(wheels: &[WheelInfo], request: &WheelRequest) -> ReleaseFiles {
    let admitted = wheels.iter().filter(|wheel| lock_admits(request, wheel));
    ReleaseFiles {
        wheels: admitted.map(|wheel| wheel.file_name.clone()).collect(),
        has_sdist: wheels.iter().any(|wheel| wheel.has_sdist),
    }
}

/// Pairs each wheel among the files with its parsed name, and drops the other files.
pub(super) fn parse_wheel_names<T>(
    mut files: Vec<T>,
    name_of: impl Fn(&T) -> &str,
) -> Result<Vec<(WheelName, T)>> {
    if files.len() > MAX_FILES {
        let message = format!("the release has more than {MAX_FILES} files");
        return Err(fetch_error(ErrorKind::LimitExceeded, message));
    }
    files.retain(|file| tag_count(name_of(file)) <= MAX_TAGS);
    let parse = |file: T| Some((name_of(&file).parse::<WheelName>().ok()?, file));
    Ok(files.into_iter().filter_map(parse).collect())
}

/// Counts the tags without expanding them, since a short name can stand for thousands.
fn tag_count(file_name: &str) -> usize {
    let parts = file_name.trim_end_matches(".whl").rsplit('-').take(3);
    let counts = parts.map(|part| part.split('.').count());
    counts.fold(1, usize::saturating_mul)
}

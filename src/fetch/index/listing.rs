//! The files of one release that a search has found, and the one that an installer takes.

use super::answer::{self, Listed};
use super::expected::sha256_among;
use super::fault::fault;
use super::known_file::{none_fits, only_sdist, parse_names};
use super::selection::Found;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;

pub(super) struct Listing {
    /// The places that were searched, for messages.
    pub places: String,
    /// Of equally good wheels, an installer takes the earlier one.
    pub wheels: Vec<Listed>,
    /// One for each wheel.
    pub links: Vec<Found>,
    sdists: Vec<Found>,
    pub is_quarantined: bool,
}

impl Listing {
    /// `found` is in the order in which pip comes upon the files.
    pub fn new(places: String, mut found: Vec<Found>, request: &WheelRequest) -> Result<Self> {
        // pip takes the last of equally good files. The tools whose locks name files take the first.
        if !request.lock_names_files() {
            found.reverse();
        }
        let (wheels, sdists): (Vec<_>, Vec<_>) = found.into_iter().partition(Found::is_wheel);
        let mut listing = Self {
            places,
            wheels: Vec::new(),
            links: Vec::new(),
            sdists,
            is_quarantined: false,
        };
        for (file_name, found) in parse_names(wheels, |it: &Found| &it.link.file_name)? {
            listing.wheels.push(Listed {
                file_name,
                sha256: sha256_among(&found.link.hashes),
                yanked: found.link.yanked.clone(),
                upload_time: found.link.upload_time.clone(),
                has_sdist: !listing.sdists.is_empty(),
            });
            listing.links.push(found);
        }
        Ok(listing)
    }

    pub fn is_empty(&self) -> bool {
        self.wheels.is_empty() && self.sdists.is_empty()
    }

    /// The position of the wheel to take.
    pub fn choose(&self, request: &WheelRequest) -> Result<usize> {
        if self.is_empty() {
            return Err(self.no_such_release(request));
        }
        let usable = self.usable(request);
        let wheels = Vec::from_iter(usable.iter().map(|position| &self.wheels[*position]));
        let Some(chosen) = answer::choose(&wheels, request) else {
            return Err(self.why_none(&wheels, request));
        };
        // pip takes the highest version first, and only then prefers a wheel.
        let version = wheels[chosen].file_name.version();
        let is_higher = |sdist: &Found| sdist.version > *version && sdist.link.yanked.is_none();
        if request.locked().is_some() && self.admitted_sdists(request).any(is_higher) {
            let message = "its highest local version has only an sdist";
            return Err(fault(ErrorKind::OnlySdist, message));
        }
        Ok(usable[chosen])
    }

    /// The positions of the wheels whose Requires-Python an installer accepts. If no file of the
    /// release has such a one, the release was still asked for by its version.
    fn usable(&self, request: &WheelRequest) -> Vec<usize> {
        let admits = |found: &Found| found.admits_a_python_of(request);
        let takes_all =
            request.requires_likeness() || !self.links.iter().chain(&self.sdists).any(admits);
        let positions = 0..self.links.len();
        positions
            .filter(|position| takes_all || admits(&self.links[*position]))
            .collect()
    }

    fn admitted_sdists(&self, request: &WheelRequest) -> impl Iterator<Item = &Found> {
        let locked = Vec::from_iter(request.locked_digests());
        let is_named = request.locked().is_some_and(|entry| entry.has_sdist());
        self.sdists.iter().filter(move |sdist| {
            let hashes = &sdist.link.hashes;
            let may_be_locked = hashes.is_empty() || hashes.iter().any(|it| locked.contains(&it));
            is_named || locked.is_empty() || may_be_locked
        })
    }

    /// Whether it has a file for each of the lock's digests, so that no other place can add one.
    pub fn has_all_locked_files(&self, request: &WheelRequest) -> bool {
        let all = || self.links.iter().chain(&self.sdists);
        let is_listed = |hash| all().any(|found| found.link.hashes.contains(hash));
        request.is_vouched_for() && request.locked_digests().all(is_listed)
    }

    pub fn find(&self, file_name: &WheelName) -> Option<&Listed> {
        let name = file_name.parts().canonical();
        let mut wheels = self.wheels.iter();
        wheels.find(|listed| listed.file_name.parts().canonical() == name)
    }

    fn no_such_release(&self, request: &WheelRequest) -> Error {
        let (places, project) = (&self.places, request.name().normalized());
        // A digest in the lock shows that the release was there once.
        let is_withdrawn = self.is_quarantined || request.is_vouched_for();
        let kind = if is_withdrawn && request.wants_status() {
            ErrorKind::Withdrawn
        } else {
            ErrorKind::NotFound
        };
        if self.is_quarantined {
            return fault(kind, format!("{places} has quarantined {project}"));
        }
        fault(kind, format!("{places} has {project}, but no such release"))
    }

    fn why_none(&self, wheels: &[&Listed], request: &WheelRequest) -> Error {
        let admitted = wheels.iter().filter(|it| it.is_admitted_by_lock(request));
        let admitted = Vec::from_iter(admitted.map(|it| &it.file_name));
        let has_sdist = self.admitted_sdists(request).next().is_some();
        if admitted.is_empty() && has_sdist {
            return only_sdist();
        }
        if admitted.is_empty() && request.is_vouched_for() {
            let places = &self.places;
            let message = format!("no wheel of it on {places} has a digest that the lock gives");
            return fault(ErrorKind::DigestMismatch, message);
        }
        // A wheel that the caller does not want again can still be installed.
        if request.choose(admitted.iter().copied()).is_some() {
            return none_fits(&self.places, [].into_iter());
        }
        let error = none_fits(&self.places, admitted.into_iter());
        if has_sdist && request.locked().is_some() && !request.requires_likeness() {
            return fault(ErrorKind::OnlySdist, error.message());
        }
        error
    }
}

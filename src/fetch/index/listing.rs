//! The files of one release that a search has found, and the one that an installer takes.

use super::answer::{self, Listed};
use super::expected::sha256_among;
use super::fault::fault;
use super::known_file::{none_fits, only_sdist, parse_names};
use super::places::{Layout, Places};
use super::selection::Found;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use std::collections::HashSet;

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
            // pip comes upon the files in folders before those on any page.
            found.sort_by_key(|it| !it.is_in_folder);
            found.reverse();
        }
        Self::in_order(places, found)
    }

    /// Of equally good files in `found`, the installer takes the first.
    pub fn in_order(places: String, found: Vec<Found>) -> Result<Self> {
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
        self.check_locked_names(request)?;
        let mut usable = self.usable(request);
        let mut sdists = Vec::from_iter(self.admitted_sdists(request));
        if self.offers_a_locked_file(&usable, request) {
            usable.retain(|position| self.links[*position].has_locked_digest(request));
            sdists.retain(|sdist| sdist.has_locked_digest(request));
        }
        let wheels = Vec::from_iter(usable.iter().map(|position| &self.wheels[*position]));
        let Some(chosen) = answer::choose(&wheels, request) else {
            return Err(self.why_none(&wheels, request));
        };
        // pip takes the highest version first, and only then prefers a wheel.
        let version = wheels[chosen].file_name.version();
        let is_higher = |sdist: &Found| sdist.version > *version && sdist.link.yanked.is_none();
        if request.locked().is_some() && sdists.into_iter().any(is_higher) {
            let message = "its highest local version has only an sdist";
            return Err(fault(ErrorKind::OnlySdist, message));
        }
        Ok(usable[chosen])
    }

    /// Poetry takes any file that has one of the lock's digests, whatever name the lock gives it.
    fn check_locked_names(&self, request: &WheelRequest) -> Result<()> {
        let Some(entry) = request.locked().filter(|_| request.lock_names_files()) else {
            return Ok(());
        };
        let others = entry.sdist.iter().chain(&entry.further_files);
        let locked: HashSet<_> = entry
            .hashes()
            .chain(others.flat_map(|it| &it.hashes))
            .collect();
        for (wheel, found) in self.wheels.iter().zip(&self.links) {
            let has_locked_digest = found.link.hashes.iter().any(|it| locked.contains(it));
            if has_locked_digest && !wheel.is_admitted_by_lock(request) {
                let name = &wheel.file_name;
                let message =
                    format!("the lock has the digest of {name} under another file's name");
                return Err(fault(ErrorKind::DigestMismatch, message));
            }
        }
        Ok(())
    }

    /// The file that uv installs, if that is not the wheel at `chosen`. uv asks the extra indexes
    /// first, and takes all of a project's files from the first one that has it.
    pub fn other_choice_of_uv(
        &self,
        chosen: usize,
        places: &Places,
        request: &WheelRequest,
    ) -> Option<String> {
        let all = || self.links.iter().chain(&self.sdists);
        let mut extra_indexes = places.positions_of(Layout::Index).into_iter().skip(1);
        let first = extra_indexes.find(|place| all().any(|found| found.place == *place))?;
        let mut asked = places.positions_of(Layout::Links);
        asked.push(first);
        if asked.contains(&self.links[chosen].place) {
            return None;
        }
        let found = all().filter(|found| asked.contains(&found.place));
        let of_uv = Self::in_order(String::new(), found.cloned().collect()).ok()?;
        // Without a wheel that fits, `choose` gives any.
        let is_installable = |position: usize| {
            request
                .choose_fitting(&[&of_uv.wheels[position].file_name])
                .is_some()
        };
        match of_uv.choose(request) {
            Ok(position) if is_installable(position) => {
                let (own, other) = (&self.wheels[chosen], &of_uv.wheels[position]);
                let has_other_bytes = own.sha256.zip(other.sha256).is_some_and(|(a, b)| a != b);
                let differs = has_other_bytes || own.file_name != other.file_name;
                differs.then(|| other.file_name.to_string())
            }
            _ => Some(
                of_uv
                    .admitted_sdists(request)
                    .next()?
                    .link
                    .file_name
                    .clone(),
            ),
        }
    }

    /// Whether a page gives one of the lock's digests for a file that can be installed. pip and uv
    /// then take no file whose digest is not listed, whatever its version and its tags.
    fn offers_a_locked_file(&self, usable: &[usize], request: &WheelRequest) -> bool {
        if request.lock_names_files() || !request.unwanted().is_empty() {
            return false;
        }
        let locked = usable
            .iter()
            .filter(|it| self.links[**it].has_locked_digest(request));
        let names = Vec::from_iter(locked.map(|position| &self.wheels[*position].file_name));
        request.choose(names).is_some()
            || self.sdists.iter().any(|it| it.has_locked_digest(request))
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

    /// Whether its places give no digests, so that only a download can be checked against a lock.
    pub fn has_no_digests(&self) -> bool {
        self.links.iter().all(|found| found.link.hashes.is_empty())
    }

    /// The reason, if the sdist is yanked, or all the wheels of a release that has no sdist.
    pub fn yanking_of_source(&self, request: &WheelRequest) -> Option<String> {
        let mut files = Vec::from_iter(self.admitted_sdists(request));
        if files.is_empty() {
            files.extend(&self.links);
        }
        let reasons: Option<Vec<_>> = files.iter().map(|it| it.link.yanked.clone()).collect();
        reasons?.pop()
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

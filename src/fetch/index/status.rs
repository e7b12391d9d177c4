//! Asking an index whether it still stands by a file that was had without it.

use super::answer::Question;
use super::cache::Cache;
use super::fault::fault;
use super::known_file::only_sdist;
use super::listing::Listing;
use super::places::{Layout, Places, UserPlaces, no_index};
use super::search::Search;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::fetched::Fetched;
use crate::format::{LockedPackage, PackageSource};

pub(super) const QUARANTINED: &str = "its index has quarantined the project";
pub(super) const UNLISTED: &str = "its index no longer lists it";

pub(super) struct Status<'a> {
    pub search: &'a Search<'a>,
    pub cache: &'a Cache,
    pub user: &'a UserPlaces,
}

impl Status<'_> {
    /// Adds the yanking and the upload time, or the reason why they are not known.
    pub fn add_to(&self, fetched: Fetched) -> Fetched {
        let request = self.search.request;
        if !request.wants_status() || !request.is_of_an_index() {
            return fetched;
        }
        match self.ask(fetched.clone()) {
            Ok(fetched) => fetched,
            Err(error) => {
                let error = self.unless_only_pip_can_ask(error);
                fetched.with_status_error(error.concerning(request))
            }
        }
    }

    /// For a release without a wheel to fetch: `Withdrawn` if it is yanked, `OnlySdist` if it is
    /// not, and otherwise the reason why that is not known.
    pub fn of_release_without_wheel(&self) -> Error {
        let request = self.search.request;
        let ask = || {
            let places = self.places()?;
            self.search.client.ok_or_else(not_asked_offline)?;
            let listing = self.listing(&places, |listing| !listing.is_empty())?;
            Ok(match listing {
                Some(listing) if listing.is_quarantined => Some(QUARANTINED.to_owned()),
                Some(listing) if !listing.is_empty() => listing.yanking_of_source(request),
                _ if self.may_be_from_elsewhere() => return Err(lacks_it(&places)),
                _ => Some(UNLISTED.to_owned()),
            })
        };
        match ask() {
            Ok(Some(reason)) => {
                let colon = if reason.is_empty() { "" } else { ": " };
                fault(
                    ErrorKind::Withdrawn,
                    format!("{request} is yanked{colon}{reason}"),
                )
            }
            Ok(None) => only_sdist(),
            Err(error) => self.unless_only_pip_can_ask(error),
        }
    }

    /// A login that only pip has is no failure of the index.
    fn unless_only_pip_can_ask(&self, error: Error) -> Error {
        let is_left_to_pip = self.user.always_uses_pip && !self.names_its_index();
        if is_left_to_pip && error.kind() == ErrorKind::Unauthorized {
            return fault(ErrorKind::NoIndex, "only pip can log in to its index");
        }
        error
    }

    fn places(&self) -> Result<Places> {
        let mut places = Places::of(self.search.request, self.user)?;
        if places.are_the_users {
            places = places.only(|place| place.layout == Layout::Index);
        }
        if places.list.is_empty() {
            return Err(no_index());
        }
        Ok(places)
    }

    fn ask(&self, fetched: Fetched) -> Result<Fetched> {
        let request = self.search.request;
        let places = self.places()?;
        let question = Question::new(&places.cache_name(), request);
        let Some(client) = self.search.client else {
            let saved = self.cache.answer(&question);
            let fetched = match saved.iter().find(|it| it.file_name == *fetched.file_name()) {
                Some(listed) => listed.add_status(fetched),
                None => fetched,
            };
            return Ok(fetched.with_status_error(not_asked_offline().concerning(request)));
        };

        let mut result = self.listing(&places, |it| it.find(fetched.file_name()).is_some());
        // A machine that reaches only its mirror gets its files there too.
        if places.usable().any(|place| client.cannot_reach(&place.url))
            && let Some(mirror) = Places::of_mirror(self.user)
            && let Ok(listing) = self.search.run(&mirror)
            && listing.find(fetched.file_name()).is_some()
        {
            result = Ok(Some(listing));
        }
        let listing = result?;
        let fetched = fetched.without_yanked();
        if listing.as_ref().is_some_and(|it| it.is_quarantined) {
            return Ok(fetched.with_yanked(QUARANTINED));
        }
        if let Some(listing) = &listing
            && let Some(listed) = listing.find(fetched.file_name())
        {
            self.cache.add_answer(&question, listing.wheels.clone());
            return Ok(listed.add_status(fetched));
        }
        if self.may_be_from_elsewhere() {
            return Err(lacks_it(&places));
        }
        Ok(fetched.with_yanked(UNLISTED))
    }

    /// `None` if no place has the project.
    fn listing(
        &self,
        places: &Places,
        has_it: impl Fn(&Listing) -> bool,
    ) -> Result<Option<Listing>> {
        let error = match self.search.run(places) {
            Ok(listing) => return Ok(Some(listing)),
            Err(error) => error,
        };
        // uv.lock writes a page of `--find-links` just as it writes an index.
        if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Unauthorized)
            && self.names_its_index()
            && let Ok(listing) = self.search.run(&places.as_links())
            && has_it(&listing)
        {
            return Ok(Some(listing));
        }
        match error.kind() {
            ErrorKind::NotFound => Ok(None),
            _ => Err(error),
        }
    }

    fn names_its_index(&self) -> bool {
        let source = self.search.request.locked().map(LockedPackage::source);
        matches!(source, Some(PackageSource::Index(_)))
    }

    /// pylock.toml may give a file's URL and no index, and pip may have found a file by a link.
    fn may_be_from_elsewhere(&self) -> bool {
        let has_urls = self.search.request.locked().is_some_and(|entry| {
            let has_sdist_url = entry.sdist.as_ref().is_some_and(|it| it.location.is_some());
            has_sdist_url || entry.files().iter().any(|it| it.location().is_some())
        });
        !self.names_its_index() && (has_urls || !self.user.find_links.is_empty())
    }
}

fn lacks_it(places: &Places) -> Error {
    let message = format!("the lock names no index, and {} lacks it", places.names());
    fault(ErrorKind::NotFound, message)
}

pub(super) fn not_asked_offline() -> Error {
    fault(ErrorKind::Offline, "offline, no index is asked")
}

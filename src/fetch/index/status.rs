//! Asking an index for the status of a file that was obtained without it: whether the file is
//! yanked, quarantined or no longer listed, and when it was uploaded.

use super::cache::CacheKey;
use super::errors::{fetch_error, no_index, not_asked_offline, only_sdist};
use super::listing::{Listing, QUARANTINED};
use super::locations::{Location, Locations};
use super::lookup::Lookup;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::provider::Fetched;
use crate::format::{LockedPackage, PackageSource};

/// The reason for yanking that is reported for a file that has gone from its index.
pub(super) const UNLISTED: &str = "its index no longer lists it";

impl Lookup<'_> {
    /// Adds the status, or the reason why it is unknown, if the request asks for it.
    pub fn add_status(&self, fetched: Fetched) -> Fetched {
        if !self.request.wants_status() || !self.request.is_from_index() {
            return fetched;
        }
        self.ask_about_wheel(fetched.clone())
            .unwrap_or_else(|error| {
                fetched.with_status_error(self.no_index_if_pip_only(error).concerning(self.request))
            })
    }

    /// A release without a wheel always gives an error: `Withdrawn` if it is yanked, `OnlySdist` if
    /// it is not, and otherwise the reason why that is unknown.
    pub fn status_without_wheel(&self) -> Error {
        match self.yank_reason_of_release() {
            Ok(Some(reason)) => {
                let colon = if reason.is_empty() { "" } else { ": " };
                let message = format!("{} is yanked{colon}{reason}", self.request);
                fetch_error(ErrorKind::Withdrawn, message)
            }
            Ok(None) => only_sdist(),
            Err(error) => self.no_index_if_pip_only(error),
        }
    }

    fn yank_reason_of_release(&self) -> Result<Option<String>> {
        let locations = self.locations_to_ask()?;
        self.search.client.ok_or_else(not_asked_offline)?;
        Ok(match self.listing(&locations, |it| !it.is_empty())? {
            Some(listing) if listing.is_quarantined => Some(QUARANTINED.to_owned()),
            Some(listing) if !listing.is_empty() => listing.yank_reason(self.request),
            _ => Some(self.reason_for_absence(&locations)?),
        })
    }

    fn ask_about_wheel(&self, mut fetched: Fetched) -> Result<Fetched> {
        let locations = self.locations_to_ask()?;
        let key = CacheKey::new(&locations.for_cache_key(), self.request);
        if self.search.client.is_none() {
            let cached = self.cache.listing(&key);
            if let Some(info) = cached
                .iter()
                .find(|it| it.file_name == *fetched.file_name())
            {
                fetched = info.add_status(fetched);
            }
            return Ok(fetched.with_status_error(not_asked_offline().concerning(self.request)));
        }

        let has_the_wheel = |listing: &Listing| listing.find(fetched.file_name()).is_some();
        let result = self.listing_or_mirror(&locations, has_the_wheel);
        fetched.yanked = None;
        if let Some(listing) = result? {
            if listing.is_quarantined {
                return Ok(fetched.with_yanked(QUARANTINED));
            }
            if let Some(info) = listing.find(fetched.file_name()) {
                self.cache.update_listing(&key, listing.wheel_infos());
                return Ok(info.add_status(fetched));
            }
        }
        Ok(fetched.with_yanked(self.reason_for_absence(&locations)?))
    }

    /// If the index is unreachable, asks the user's mirror, which is where this machine installs from.
    pub fn listing_or_mirror(
        &self,
        locations: &Locations,
        is_useful: impl Fn(&Listing) -> bool,
    ) -> Result<Option<Listing>> {
        let result = self.listing(locations, &is_useful);
        if let Some(client) = self.search.client
            && locations.usable().any(|it| client.cannot_reach(&it.url))
            && let Some(mirror) = self.user.mirror()
            && let Ok(listing) = self.search.run(&mirror)
            && is_useful(&listing)
        {
            return Ok(Some(listing));
        }
        result
    }

    /// Turns `Unauthorized` into `NoIndex` if only pip has the credentials, since the index is not at fault.
    pub fn no_index_if_pip_only(&self, error: Error) -> Error {
        let is_left_to_pip = self.user.always_uses_pip && !self.lock_names_index();
        if is_left_to_pip && error.kind() == ErrorKind::Unauthorized {
            return fetch_error(
                ErrorKind::NoIndex,
                "only pip has the credentials for its index",
            );
        }
        error
    }

    pub fn locations_to_ask(&self) -> Result<Locations> {
        let mut locations = self.locations.clone()?;
        if locations.are_all_from_user {
            locations = locations.filtered(Location::is_index);
        }
        if locations.list.is_empty() {
            return Err(no_index());
        }
        Ok(locations)
    }

    /// Returns `None` if no location has the project.
    fn listing(
        &self,
        locations: &Locations,
        is_useful: impl Fn(&Listing) -> bool,
    ) -> Result<Option<Listing>> {
        let error = match self.search.run(locations) {
            Ok(listing) => return Ok(Some(listing)),
            Err(error) => error,
        };
        // Retry as `--find-links`, since uv.lock records such a page the same way as an index.
        if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::Unauthorized)
            && self.lock_names_index()
            && let Ok(listing) = self.search.run(&locations.as_find_links())
            && is_useful(&listing)
        {
            return Ok(Some(listing));
        }
        match error.kind() {
            ErrorKind::NotFound => Ok(None),
            _ => Err(error),
        }
    }

    fn lock_names_index(&self) -> bool {
        let source = self.request.locked().map(LockedPackage::source);
        matches!(source, Some(PackageSource::Index(_)))
    }

    /// A file that the indexes lack counts as yanked, unless it may never have been on them:
    /// pylock.toml can give a URL and no index, and pip can find a file through `--find-links`.
    fn reason_for_absence(&self, locations: &Locations) -> Result<String> {
        let has_urls = self.request.locked().is_some_and(|entry| {
            let has_sdist_url = entry.sdist.as_ref().is_some_and(|it| it.location.is_some());
            has_sdist_url || entry.files().iter().any(|it| it.location().is_some())
        });
        if !self.lock_names_index() && (has_urls || !self.user.find_links.is_empty()) {
            let names = locations.names();
            let message = format!("the lock names no index, and it is not on {names}");
            return Err(fetch_error(ErrorKind::NotFound, message));
        }
        Ok(UNLISTED.to_owned())
    }
}

//! Serving one request: from the cache, else by its URL, else from the locations that an installer
//! would search, else through pip. The methods that ask for a file's status are in `status`.

use super::cache::{Cache, CacheKey, HashedFile, WheelInfo};
use super::download::{Download, ExpectedDigests};
use super::errors::{fetch_error, not_asked_offline, not_cached, origin_of, parse_http_url};
use super::known_file::{FileLocation, KnownFile};
use super::listing::{ListedWheel, Listing, QUARANTINED, choose_wheel, release_files};
use super::locations::{Location, Locations, UserLocations, url_for_cache_key};
use super::pip;
use super::search::Search;
use crate::error::ErrorKind::{Forbidden, NotFound, Unauthorized, Unavailable, Withdrawn};
use crate::error::{Error, Result};
use crate::fetch::provider::{FetchSource, Fetched};
use crate::fetch::request::{Wanted, WheelRequest};
use crate::format::WheelName;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use url::Url;

/// One request, with all that is needed to serve it.
pub(super) struct Lookup<'a> {
    pub request: &'a WheelRequest,
    /// The locations to search. An error here is reported only if the request needs a search.
    pub locations: Result<Locations>,
    pub user: &'a UserLocations,
    pub cache: &'a Cache,
    pub search: Search<'a>,
    pub listings: &'a SharedListings,
}

/// The listings that the requests for single files share, since a release can have a hundred wheels.
#[derive(Default)]
pub(super) struct SharedListings(Mutex<HashMap<CacheKey, Arc<ListingSlot>>>);

/// The first request fills this, and the others wait for it.
type ListingSlot = OnceLock<Result<Arc<Listing>>>;

impl Lookup<'_> {
    /// Returns `None` if the request is left to pip, which gets all such requests together.
    pub fn run(&self) -> Result<Option<Fetched>> {
        if self.request.wanted == Wanted::Status {
            return Err(self.status_without_wheel());
        }
        if let Some(file) = KnownFile::of(self.request)?
            && let Some(mut fetched) = self.get_known_file(&file)?
        {
            fetched.upload_time = file.upload_time.or(fetched.upload_time);
            return Ok(Some(fetched));
        }
        let locations = self.locations.as_ref().map_err(Error::clone)?;
        if locations.are_all_from_user && (self.user.always_uses_pip || locations.list.is_empty()) {
            // pip needs a run for each set of tags, so a file that is known by name is first sought without it.
            if self.request.file_name().is_some()
                && let Ok(fetched) = self.get_by_name(locations)
            {
                return Ok(Some(fetched));
            }
            return self.cached_from_pip();
        }
        match self.get_by_name(locations) {
            Ok(fetched) => Ok(Some(fetched)),
            Err(error) if self.pip_may_succeed(&error, locations) => self.cached_from_pip(),
            Err(error) => self.fall_back_on_mirror(error, locations).map(Some),
        }
    }

    /// Whether the failed location may be one of the user's that only pip can use. The lock's
    /// digest then shows whether pip has got a file that the lock allows.
    fn pip_may_succeed(&self, error: &Error, locations: &Locations) -> bool {
        matches!(error.kind(), Unauthorized | Unavailable)
            && self.user.always_uses_pip
            && locations.include_user_indexes
            && self.request.has_locked_digest()
    }

    /// Adds what pip does not report: the upload time, and the yank status of a file that pip may
    /// have found through `--find-links`.
    pub fn complete_status_from_pip(&self, mut fetched: Fetched) -> Fetched {
        let with_status = self.add_status(fetched.clone());
        if !self.user.find_links.is_empty() || self.user.indexes().is_empty() {
            return with_status;
        }
        fetched.upload_time = with_status.upload_time.or(fetched.upload_time);
        fetched
    }

    fn is_offline(&self) -> bool {
        self.search.client.is_none()
    }

    fn first_index(&self) -> Option<&Url> {
        let mut locations = self.locations.as_ref().ok()?.usable();
        Some(&locations.find(|it| it.is_index())?.url)
    }

    fn asks_an_index_for_status(&self) -> bool {
        self.request.wants_status() && !self.is_offline() && self.first_index().is_some()
    }

    /// Returns `None` if the file has to be searched for by its name.
    fn get_known_file(&self, known: &KnownFile) -> Result<Option<Fetched>> {
        let with_status = |fetched| Ok(Some(self.add_status(fetched)));
        let location = known.checked_location(self.request);
        let key_location = match &location {
            Ok(Some(FileLocation::Url(url))) => url_for_cache_key(url),
            _ => String::new(),
        };
        let download = self.download_of(&known.file_name, &known.expected, &key_location);
        let location = match location {
            // A forbidden location is an error whether or not the cache has the file.
            Err(error) if error.kind() == Forbidden => return Err(error),
            Ok(Some(FileLocation::Path(path))) => {
                let file = download.check_local(path)?;
                return Ok(Some(Fetched::new(known.file_name.clone(), file.path)));
            }
            // The index has to be asked anyway, and its listing decides which file is installed.
            Ok(None) if self.asks_an_index_for_status() => return Ok(None),
            location => location,
        };
        if let Some(file) = download.find_in_cache()? {
            return with_status(fetched(&known.file_name, file, FetchSource::Cache));
        }
        let Some(FileLocation::Url(url)) = location? else {
            return Ok(None);
        };

        let Some(client) = self.search.client else {
            let mut cached = self.cached(&key_location)?;
            if let Some(mirror) = self
                .user
                .mirror()
                .filter(|_| cached.is_none() && self.request.takes_an_excerpt)
            {
                cached = self.cached(&mirror.for_cache_key())?;
            }
            return with_status(cached.ok_or_else(not_cached)?);
        };
        match download.get(&url, self.first_index(), self.request, client) {
            Ok(file) => {
                let key = CacheKey::new(&key_location, self.request);
                let info = WheelInfo::downloaded(known.file_name.clone(), file.sha256);
                self.cache.save(&key, &vec![info]);
                let source = FetchSource::Url(origin_of(&url));
                with_status(fetched(&known.file_name, file, source))
            }
            Err(error) => self
                .fall_back_on_mirror(error, &Locations::default())
                .map(Some),
        }
    }

    /// Tries the user's index after the locations in `tried` have failed with `error`. The lock's
    /// digest shows whether that index has the same file.
    fn fall_back_on_mirror(&self, error: Error, tried: &Locations) -> Result<Fetched> {
        let was_tried = |index: &Url| tried.usable().any(|location| location.url == *index);
        if matches!(error.kind(), Unavailable | Unauthorized | Forbidden)
            && self.request.has_locked_digest()
            && self.request.is_from_index()
            && !self.user.index.as_ref().is_some_and(was_tried)
            && let Some(mirror) = self.user.mirror()
            && let Ok(listing) = self.shared_listing(&mirror)
            && self.has_the_file_to_install(&listing)
            && let Ok(fetched) = self.get_from_listing(&listing, &mirror)
        {
            return Ok(fetched);
        }
        Err(error)
    }

    /// Whether a mirror's listing is usable. A partial mirror could yield a wheel that is not installed.
    fn has_the_file_to_install(&self, listing: &Listing) -> bool {
        match KnownFile::of(self.request) {
            Ok(Some(file)) => listing.find(&file.file_name).is_some(),
            _ => listing.has_all_locked_files(self.request) || listing.has_no_digests(),
        }
    }

    /// Returns the result of an earlier run of pip, or `None` if pip has to run.
    fn cached_from_pip(&self) -> Result<Option<Fetched>> {
        // The status needs pip even for a cached file, since only pip may be able to reach the index.
        if (self.is_offline() || self.request.has_locked_digest())
            && !self.asks_an_index_for_status()
            && let Some(cached) = self.cached(pip::KEY_LOCATION)?
        {
            return Ok(Some(self.add_status(cached)));
        }
        if self.is_offline() {
            return Err(not_cached());
        }
        Ok(None)
    }

    fn get_by_name(&self, locations: &Locations) -> Result<Fetched> {
        if self.is_offline() {
            return self.get_by_name_offline(locations);
        }
        // Use the cache only with a locked digest. Without one, the index may now serve a different file.
        let mut cached = None;
        if self.request.has_locked_digest() {
            cached = self.cached(&locations.for_cache_key())?;
        }
        if !self.request.wants_status()
            && let Some(cached) = cached
        {
            return Ok(cached);
        }
        let error = match self.search_and_get(locations) {
            Ok(fetched) => return Ok(fetched),
            Err(error) => error,
        };
        match (cached, error.kind()) {
            (Some(cached), NotFound | Withdrawn) => Ok(self.add_status(cached)),
            (Some(cached), Unauthorized | Unavailable) => {
                Ok(cached.with_status_error(error.concerning(self.request)))
            }
            _ => Err(error),
        }
    }

    fn get_by_name_offline(&self, locations: &Locations) -> Result<Fetched> {
        // A local file may be a better match than the index's, so check it before the cached listing.
        let local = self.search.run(&locations.filtered(Location::is_local));
        let has_local_files = local.is_ok_and(|listing| !listing.is_empty());
        if has_local_files || locations.usable().all(Location::is_local) {
            return self.search_and_get(locations);
        }
        let mut cached = self.cached(&locations.for_cache_key())?;
        if cached.is_none() && locations.are_all_from_user {
            cached = self.cached(pip::KEY_LOCATION)?;
        }
        if cached.is_none()
            && (self.request.has_locked_digest() || locations.are_all_from_user)
            && let Some(mirror) = self.user.mirror()
        {
            cached = self.cached(&mirror.for_cache_key())?;
        }
        let cached = cached.ok_or_else(not_cached)?;
        if !self.request.wants_status() {
            return Ok(cached);
        }
        Ok(cached.with_status_error(not_asked_offline().concerning(self.request)))
    }

    fn search_and_get(&self, locations: &Locations) -> Result<Fetched> {
        self.get_from_listing(&*self.shared_listing(locations)?, locations)
    }

    fn shared_listing(&self, locations: &Locations) -> Result<Arc<Listing>> {
        let search = || self.search.run(locations).map(Arc::new);
        if self.request.file_name().is_none() {
            return search();
        }
        let key = CacheKey::new(&locations.for_cache_key(), self.request);
        let mut listings = self
            .listings
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(listings.entry(key).or_default());
        drop(listings);
        slot.get_or_init(search).clone()
    }

    /// `key_location` stands for the place that the file comes from.
    fn download_of<'d>(
        &'d self,
        file_name: &'d WheelName,
        expected: &'d [ExpectedDigests],
        key_location: &str,
    ) -> Download<'d> {
        let request = self.request;
        Download {
            file_name,
            expected,
            cache: self.cache,
            excerpt_key: request
                .takes_an_excerpt
                .then(|| CacheKey::new(key_location, request)),
        }
    }

    /// Gets the wheel that an installer would take, and saves the listing in the cache.
    fn get_from_listing(&self, listing: &Listing, locations: &Locations) -> Result<Fetched> {
        let request = self.request;
        let chosen = listing.choose(request)?;
        let (file, source) = self.download(chosen, locations)?;
        let mut wheels = listing.wheel_infos();
        if let Some(info) = wheels.iter_mut().find(|info| **info == chosen.info) {
            info.sha256 = Some(file.sha256);
        }
        let file_name = &chosen.info.file_name;
        let mut fetched = chosen.info.add_status(fetched(file_name, file, source));
        fetched.release = Some(release_files(&wheels, request));
        if !locations.are_all_from_user {
            fetched.taken_by_uv = listing.other_choice_of_uv(chosen, locations, request);
        }
        if listing.is_quarantined {
            fetched = fetched.with_yanked(QUARANTINED);
        }

        if !locations.usable().all(Location::is_local) {
            let key_location = locations.for_cache_key();
            if request.version().is_none() {
                let version = file_name.version().public().canonical();
                let key = CacheKey::for_version(&key_location, request, &version);
                self.cache.update_listing(&key, wheels.clone());
            }
            let key = CacheKey::new(&key_location, request);
            self.cache.update_listing(&key, wheels);
        }
        Ok(fetched)
    }

    fn download(
        &self,
        wheel: &ListedWheel,
        locations: &Locations,
    ) -> Result<(HashedFile, FetchSource)> {
        let (file_name, link) = (&wheel.info.file_name, &wheel.found.link);
        let location = locations.list[wheel.found.location].clone()?;
        let mut expected = Vec::from_iter(ExpectedDigests::from_lock(self.request, file_name));
        expected.push(ExpectedDigests::all("the index", &link.hashes));
        let download = self.download_of(file_name, &expected, &locations.for_cache_key());
        if location.is_local()
            && let Ok(url) = Url::parse(&link.url)
            && url.scheme() == "file"
        {
            let file = download.check_local(location.checked_path(&url)?)?;
            return Ok((file, FetchSource::Path));
        }
        let url = parse_http_url(&link.url, None).map_err(|why| {
            let message = format!("the link to {file_name} on {} is {why}", location.name());
            fetch_error(Forbidden, message)
        })?;
        if let Some(file) = download.find_in_cache()? {
            return Ok((file, FetchSource::Cache));
        }
        let client = self.search.client.ok_or_else(not_cached)?;
        let file = download.get(&url, Some(&location.url), self.request, client)?;
        Ok((file, FetchSource::Index(location.name())))
    }

    /// Chooses a wheel from a cached listing, and returns it if the cache also has the file.
    fn cached(&self, key_location: &str) -> Result<Option<Fetched>> {
        let request = self.request;
        let wheels = self.cache.listing(&CacheKey::new(key_location, request));
        let Some(position) = choose_wheel(&Vec::from_iter(&wheels), request) else {
            return Ok(None);
        };
        let info = &wheels[position];
        // A listing from pip has only the files that it has downloaded, so there may be a better one.
        if !self.is_offline() && request.choose_fitting(&[&info.file_name]).is_none() {
            return Ok(None);
        }
        let expected = ExpectedDigests::from_lock(request, &info.file_name);
        let download = self.download_of(&info.file_name, expected.as_slice(), key_location);
        let Some(file) = info
            .sha256
            .and_then(|sha256| download.find_by_digest(sha256))
        else {
            return Ok(None);
        };
        let file = download.checked(file)?;
        let mut fetched = info.add_status(fetched(&info.file_name, file, FetchSource::Cache));
        fetched.release = Some(release_files(&wheels, request));
        Ok(Some(fetched))
    }
}

fn fetched(file_name: &WheelName, file: HashedFile, source: FetchSource) -> Fetched {
    let mut fetched = Fetched::new(file_name.clone(), file.path).with_source(source);
    fetched.excerpt = file.excerpt;
    fetched
}

//! The way of one request: the cache, else its URL, else the places that an installer would search,
//! else pip.

use super::answer::{self, Listed, Question};
use super::cache::Cache;
use super::download::Download;
use super::expected::{Expected, HashedFile};
use super::fault::{fault, server_of, web_url};
use super::known_file::{KnownFile, Location};
use super::listing::Listing;
use super::pip;
use super::places::{self, Layout, Place, Places, UserPlaces};
use super::search::{Search, offline};
use super::status::{QUARANTINED, Status, not_asked_offline};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::fetched::{FetchSource, Fetched};
use crate::fetch::request::WheelRequest;
use crate::format::WheelName;
use url::Url;

pub(super) enum Routed {
    Fetched(Box<Fetched>),
    /// pip gets all such requests together.
    ToPip,
}

impl From<Fetched> for Routed {
    fn from(fetched: Fetched) -> Self {
        Self::Fetched(Box::new(fetched))
    }
}

pub(super) struct Route<'a> {
    pub request: &'a WheelRequest,
    pub cache: &'a Cache,
    pub user: &'a UserPlaces,
    pub search: Search<'a>,
}

impl Route<'_> {
    pub fn follow(&self) -> Result<Routed> {
        if self.request.wants_only_status() {
            return Err(self.status().of_release_without_wheel());
        }
        if let Some(file) = KnownFile::of(self.request)?
            && let Some(mut fetched) = self.known_file(&file)?
        {
            if let Some(time) = file.upload_time {
                fetched = fetched.with_upload_time(time);
            }
            return Ok(fetched.into());
        }
        let places = Places::of(self.request, self.user)?;
        if self.leaves_to_pip(&places) {
            return self.through_pip();
        }
        match self.by_name(&places) {
            Ok(fetched) => Ok(fetched.into()),
            Err(error) if self.may_be_for_pip(&error, &places) => self.through_pip(),
            Err(error) => Ok(self.on_mirror(error, &places)?.into()),
        }
    }

    /// Whether the place that has failed may be one of the user's that only pip can use. The lock's
    /// digest shows whether pip then gets a file that the lock admits.
    fn may_be_for_pip(&self, error: &Error, places: &Places) -> bool {
        matches!(
            error.kind(),
            ErrorKind::Unauthorized | ErrorKind::Unavailable
        ) && self.user.always_uses_pip
            && places.has_the_users
            && self.request.is_vouched_for()
    }

    /// For a file from pip. pip says whether a file of an index is yanked, but not its age, and
    /// nothing of a file that it finds by a link.
    pub fn add_status(&self, fetched: Fetched) -> Fetched {
        let with_status = self.status().add_to(fetched.clone());
        if !self.user.find_links.is_empty() || self.user.indexes().is_empty() {
            return with_status;
        }
        match with_status.upload_time() {
            Some(time) => fetched.with_upload_time(time),
            None => fetched,
        }
    }

    fn status(&self) -> Status<'_> {
        Status {
            search: &self.search,
            cache: self.cache,
            user: self.user,
        }
    }

    fn leaves_to_pip(&self, places: &Places) -> bool {
        places.are_the_users && (self.user.always_uses_pip || places.list.is_empty())
    }

    fn asks_an_index_for_status(&self) -> bool {
        let has_index = |places: Places| !places.positions_of(Layout::Index).is_empty();
        self.request.wants_status()
            && self.search.client.is_some()
            && self.places().is_some_and(has_index)
    }

    /// `None` if it has to be looked for by its name.
    fn known_file(&self, file: &KnownFile) -> Result<Option<Fetched>> {
        let download = Download {
            file_name: &file.file_name,
            expected: &file.expected,
            cache: self.cache,
        };
        let done = |found, way| {
            let fetched = fetched(&file.file_name, found, way);
            Ok(Some(self.status().add_to(fetched)))
        };
        // What is refused is so whether or not the cache has the file.
        let location = match file.location(self.request) {
            Err(error) if error.kind() == ErrorKind::Forbidden => return Err(error),
            location => location,
        };
        match location {
            Ok(Some(Location::Path(path))) => {
                let found = download.check_local(path)?;
                return Ok(Some(fetched(&file.file_name, found, FetchSource::Path)));
            }
            // The index has to be asked anyway, and its listing decides which file is installed.
            Ok(None) if self.asks_an_index_for_status() => return Ok(None),
            _ => {}
        }
        if let Some(found) = download.find_in_cache()? {
            return done(found, FetchSource::Cache);
        }
        let Some(Location::Url(url)) = location? else {
            return Ok(None);
        };

        let question = Question::new(&places::cache_name(&url), self.request);
        let Some(client) = self.search.client else {
            let saved = self.saved(&question)?.ok_or_else(offline)?;
            return Ok(Some(self.status().add_to(saved)));
        };
        let places = self.places().unwrap_or_default();
        let index = places.usable().find(|it| it.layout == Layout::Index);
        match download.get(&url, index.map(|it| &it.url), self.request, client) {
            Ok(found) => {
                let listed = Listed::downloaded(file.file_name.clone(), found.sha256);
                self.cache.keep_answer(&question, &[listed]);
                done(found, FetchSource::Url(server_of(&url)))
            }
            Err(error) => self.on_mirror(error, &Places::default()).map(Some),
        }
    }

    fn places(&self) -> Option<Places> {
        Places::of(self.request, self.user).ok()
    }

    /// The index that is set may have what the lock's own servers do not give, and the lock's
    /// digest tells. `tried` are the places that have failed with the error.
    fn on_mirror(&self, error: Error, tried: &Places) -> Result<Fetched> {
        use ErrorKind::{Forbidden, Unauthorized, Unavailable};
        let was_tried = |index: &Url| tried.usable().any(|place| place.url == *index);
        if matches!(error.kind(), Unavailable | Unauthorized | Forbidden)
            && self.request.is_vouched_for()
            && self.request.is_of_an_index()
            && !self.user.index.as_ref().is_some_and(was_tried)
            && let Some(mirror) = Places::of_mirror(self.user)
            && let Ok(listing) = self.search.run(&mirror)
            && self.has_the_file_to_install(&listing)
            && let Ok(fetched) = self.take(listing, &mirror)
        {
            return Ok(fetched);
        }
        Err(error)
    }

    /// A mirror that lacks some files of the release would have another wheel compared.
    fn has_the_file_to_install(&self, listing: &Listing) -> bool {
        match KnownFile::of(self.request) {
            Ok(Some(file)) => listing.find(&file.file_name).is_some(),
            _ => listing.has_all_locked_files(self.request) || listing.has_no_digests(),
        }
    }

    fn through_pip(&self) -> Result<Routed> {
        let is_offline = self.search.client.is_none();
        // pip runs even for a file in the cache if it may be alone in reaching the index.
        if (is_offline || self.request.is_vouched_for())
            && !self.asks_an_index_for_status()
            && let Some(saved) = self.saved(&Question::new(pip::PLACE, self.request))?
        {
            return Ok(self.status().add_to(saved).into());
        }
        if is_offline {
            return Err(offline());
        }
        Ok(Routed::ToPip)
    }

    fn by_name(&self, places: &Places) -> Result<Fetched> {
        let question = Question::new(&places.cache_name(), self.request);
        if self.search.client.is_none() {
            return self.without_network(places, &question);
        }
        // Without a digest from a lock, only the index knows which file the name stands for today.
        let mut saved = None;
        if self.request.is_vouched_for() {
            saved = self.saved(&question)?;
        }
        if !self.request.wants_status()
            && let Some(saved) = saved
        {
            return Ok(saved);
        }
        let listing = self.search.run(places);
        let error = match listing.and_then(|listing| self.take(listing, places)) {
            Ok(fetched) => return Ok(fetched),
            Err(error) => error,
        };
        use ErrorKind::{NotFound, Unauthorized, Unavailable, Withdrawn};
        match (saved, error.kind()) {
            (Some(saved), NotFound | Withdrawn) => Ok(self.status().add_to(saved)),
            (Some(saved), Unauthorized | Unavailable) => {
                Ok(saved.with_status_error(error.concerning(self.request)))
            }
            _ => Err(error),
        }
    }

    fn without_network(&self, places: &Places, question: &Question) -> Result<Fetched> {
        // A local file competes with those of an index, so an earlier answer cannot decide alone.
        let local = self.search.run(&places.only(Place::is_local));
        let has_local_files = local.is_ok_and(|listing| !listing.is_empty());
        if has_local_files || places.usable().all(Place::is_local) {
            return self.take(self.search.run(places)?, places);
        }
        let mut saved = self.saved(question)?;
        if saved.is_none() && places.are_the_users {
            saved = self.saved(&Question::new(pip::PLACE, self.request))?;
        }
        if saved.is_none()
            && (self.request.is_vouched_for() || places.are_the_users)
            && let Some(mirror) = Places::of_mirror(self.user)
        {
            saved = self.saved(&Question::new(&mirror.cache_name(), self.request))?;
        }
        let saved = saved.ok_or_else(offline)?;
        if !self.request.wants_status() {
            return Ok(saved);
        }
        Ok(saved.with_status_error(not_asked_offline().concerning(self.request)))
    }

    /// Gets the wheel that an installer would take, and keeps the listing in the cache.
    fn take(&self, mut listing: Listing, places: &Places) -> Result<Fetched> {
        let position = listing.choose(self.request)?;
        let taken_by_uv = listing.other_choice_of_uv(position, places, self.request);
        let (found, way) = self.download(&listing, position, places)?;
        listing.wheels[position].sha256 = Some(found.sha256);
        let listed = &listing.wheels[position];
        let mut fetched = listed.add_status(fetched(&listed.file_name, found, way));
        fetched.release = Some(answer::release_files(&listing.wheels, self.request));
        if !places.are_the_users {
            fetched.taken_by_uv = taken_by_uv;
        }
        if listing.is_quarantined {
            fetched = fetched.with_yanked(QUARANTINED);
        }

        if !places.usable().all(Place::is_local) {
            let place = places.cache_name();
            let version = fetched.file_name().version().public().canonical();
            if self.request.version().is_none() {
                let question = Question::of_version(&place, self.request, &version);
                self.cache.add_answer(&question, listing.wheels.clone());
            }
            self.cache
                .add_answer(&Question::new(&place, self.request), listing.wheels);
        }
        Ok(fetched)
    }

    fn download(
        &self,
        listing: &Listing,
        position: usize,
        places: &Places,
    ) -> Result<(HashedFile, FetchSource)> {
        let file_name = &listing.wheels[position].file_name;
        let found = &listing.links[position];
        let place = places.list[found.place].as_ref().map_err(Error::clone)?;
        let mut expected = Vec::from_iter(Expected::of_lock(self.request, file_name));
        expected.push(Expected::all("the index", &found.link.hashes));
        let download = Download {
            file_name,
            expected: &expected,
            cache: self.cache,
        };
        if place.is_local()
            && let Ok(url) = Url::parse(&found.link.url)
            && url.scheme() == "file"
        {
            return Ok((
                download.check_local(place.local_file(&url)?)?,
                FetchSource::Path,
            ));
        }
        let url = web_url(&found.link.url, None).map_err(|why| {
            let message = format!("the link to {file_name} on {} is {why}", place.name());
            fault(ErrorKind::Forbidden, message)
        })?;
        if let Some(file) = download.find_in_cache()? {
            return Ok((file, FetchSource::Cache));
        }
        let client = self.search.client.ok_or_else(offline)?;
        let file = download.get(&url, Some(&place.url), self.request, client)?;
        Ok((file, FetchSource::Index(place.name())))
    }

    /// The file that an earlier answer leads to, if the cache has it.
    fn saved(&self, question: &Question) -> Result<Option<Fetched>> {
        let files = self.cache.answer(question);
        let chosen = answer::choose(&Vec::from_iter(&files), self.request);
        let Some(listed) = chosen.map(|position| &files[position]) else {
            return Ok(None);
        };
        // An answer from pip has only the files that it was asked for, so there may be a better one.
        let is_online = self.search.client.is_some();
        if is_online && self.request.choose_fitting(&[&listed.file_name]).is_none() {
            return Ok(None);
        }
        let Some(found) = listed.sha256.and_then(|sha256| self.cache.wheel(sha256)) else {
            return Ok(None);
        };
        if let Some(expected) = Expected::of_lock(self.request, &listed.file_name) {
            expected.check(&listed.file_name, &found)?;
        }
        let mut fetched = listed.add_status(fetched(&listed.file_name, found, FetchSource::Cache));
        fetched.release = Some(answer::release_files(&files, self.request));
        Ok(Some(fetched))
    }
}

fn fetched(file_name: &WheelName, file: HashedFile, way: FetchSource) -> Fetched {
    Fetched::new(file_name.clone(), file.path).with_source(way)
}

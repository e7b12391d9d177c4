//! The way of one request: the cache, else its URL, else an index, else pip.

use super::answer::{self, Listed, Question};
use super::cache::Cache;
use super::download::Download;
use super::expected::{Expected, HashedFile, hash_file};
use super::fault::{fault, shown, web_url};
use super::http::Client;
use super::known_file::{KnownFile, Place};
use super::listing::{self, Listing};
use super::pip;
use crate::digest::Algorithm;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::fetched::{Fetched, Way};
use crate::fetch::request::WheelRequest;
use crate::format::{LockedPackage, PackageSource, WheelName};
use crate::text::quote;
use url::Url;

pub(super) enum Routed {
    Fetched(Box<Fetched>),
    /// pip gets all such requests together.
    ToPip,
}

pub(super) struct Route<'a> {
    pub request: &'a WheelRequest,
    pub cache: &'a Cache,
    /// `None` when offline.
    pub client: Option<&'a Client<'a>>,
    pub set_index: Option<&'a Url>,
}

impl Route<'_> {
    pub fn follow(&self) -> Result<Routed> {
        if let Some(file) = KnownFile::of(self.request)?
            && let Some(mut fetched) = self.known_file(&file)?
        {
            if let Some(time) = file.upload_time {
                fetched = fetched.with_upload_time(time);
            }
            return Ok(Routed::Fetched(fetched.into()));
        }
        self.by_name()
    }

    /// `None` if it has to be looked for by its name.
    fn known_file(&self, file: &KnownFile) -> Result<Option<Fetched>> {
        let download = Download {
            file_name: &file.file_name,
            expected: &file.expected,
            cache: self.cache,
        };
        let done = |found, way| Ok(Some(self.add_status(fetched(&file.file_name, found, way))));
        // What is refused is so whether or not the cache has the file.
        let place = match file.place(self.request) {
            Err(error) if error.kind() == ErrorKind::Forbidden => return Err(error),
            place => place,
        };
        if let Ok(Some(Place::Path(path))) = place {
            let sha256 = hash_file(&path, Algorithm::Sha256)?;
            let found = HashedFile { path, sha256 };
            download.check(&found)?;
            return done(found, Way::Path);
        }
        if let Some(found) = download.find_in_cache()? {
            return done(found, Way::Cache);
        }
        let Some(Place::Url(url)) = place? else {
            return Ok(None);
        };

        let question = Question::new(&shown(&url), self.request);
        let Some(client) = self.client else {
            return self.saved(&question)?.ok_or_else(offline).map(Some);
        };
        let index = self.index_of_lock().ok().flatten();
        match download.get(&url, index.as_ref(), client) {
            Ok(found) => {
                let listed = Listed::downloaded(file.file_name.clone(), found.sha256);
                self.cache.keep_answer(&question, &[listed]);
                done(found, Way::Url(url.origin().ascii_serialization()))
            }
            // A mirror may have what the lock's own server does not give, and the digest tells.
            Err(error) if self.has_mirror() && error.kind() == ErrorKind::Unavailable => {
                match self.by_name() {
                    Ok(Routed::Fetched(fetched)) => Ok(Some(*fetched)),
                    _ => Err(error),
                }
            }
            Err(error) => Err(error),
        }
    }

    fn by_name(&self) -> Result<Routed> {
        let index = self.index()?;
        let place = index
            .as_ref()
            .map_or(pip::PLACE.to_owned(), listing::name_of);
        let question = Question::new(&place, self.request);
        let done = |fetched: Fetched| Ok(Routed::Fetched(fetched.into()));
        let Some(client) = self.client else {
            return done(self.saved(&question)?.ok_or_else(offline)?);
        };
        // Without a digest from a lock, only the index knows which file the name stands for today.
        let mut saved = None;
        if self.is_vouched_for() {
            saved = self.saved(&question)?;
        }
        match (index, saved) {
            (None, None) => Ok(Routed::ToPip),
            (None, Some(saved)) => done(saved),
            (Some(_), Some(saved)) => done(self.add_status(saved)),
            (Some(index), None) => done(self.on_index(&index, client)?),
        }
    }

    fn on_index(&self, index: &Url, client: &Client<'_>) -> Result<Fetched> {
        let listing = Listing::ask(index, self.request, client)?;
        let chosen = listing.choose(self.request)?;
        let mut files = listing.wheels.clone();
        let listed = &mut files[chosen.position];
        let mut expected = Vec::from_iter(Expected::of_lock(self.request, &listed.file_name));
        expected.push(Expected::all("the index", chosen.hashes));
        let download = Download {
            file_name: &listed.file_name,
            expected: &expected,
            cache: self.cache,
        };
        let place = listing::name_of(index);
        let (found, way) = match download.find_in_cache()? {
            Some(found) => (found, Way::Cache),
            None => (
                download.get(&chosen.url, Some(index), client)?,
                Way::Index(place.clone()),
            ),
        };
        listed.sha256 = Some(found.sha256);
        let fetched = listed.add_status(fetched(&listed.file_name, found, way));

        let version = fetched.file_name().version().canonical();
        self.keep(
            &Question::of_version(&place, self.request, &version),
            files.clone(),
        );
        self.keep(&Question::new(&place, self.request), files);
        Ok(fetched)
    }

    /// Where the index gives no digests, those of earlier downloads stay.
    fn keep(&self, question: &Question, mut files: Vec<Listed>) {
        let earlier = self.cache.answer(question);
        for file in files.iter_mut().filter(|file| file.sha256.is_none()) {
            let same = earlier.iter().find(|it| it.file_name == file.file_name);
            file.sha256 = same.and_then(|it| it.sha256);
        }
        self.cache.keep_answer(question, &files);
    }

    /// The file that an earlier answer leads to, if the cache has it.
    fn saved(&self, question: &Question) -> Result<Option<Fetched>> {
        let files = self.cache.answer(question);
        let Some(listed) = answer::choose(&files, self.request).map(|it| &files[it]) else {
            return Ok(None);
        };
        // An answer from pip has only the files that it was asked for, so there may be a better one.
        if self.client.is_some() && self.request.choose_fitting(&[&listed.file_name]).is_none() {
            return Ok(None);
        }
        let Some(found) = listed.sha256.and_then(|sha256| self.cache.wheel(sha256)) else {
            return Ok(None);
        };
        if let Some(expected) = Expected::of_lock(self.request, &listed.file_name) {
            expected.check(&listed.file_name, &found)?;
        }
        Ok(Some(listed.add_status(fetched(
            &listed.file_name,
            found,
            Way::Cache,
        ))))
    }

    /// For a file that was had without its index.
    fn add_status(&self, fetched: Fetched) -> Fetched {
        if !self.request.wants_status() || !self.is_of_an_index() {
            return fetched;
        }
        match self.status_of(fetched.file_name()) {
            Ok(listed) => listed.add_status(fetched.without_yanked()),
            Err(error) => fetched.with_status_error(error.concerning(self.request)),
        }
    }

    fn status_of(&self, file_name: &WheelName) -> Result<Listed> {
        let index = self.index()?;
        let place = index
            .as_ref()
            .map_or(pip::PLACE.to_owned(), listing::name_of);
        let question = Question::new(&place, self.request);
        let (files, why_absent) = match (&index, self.client) {
            (Some(index), Some(client)) => {
                let files = Listing::ask(index, self.request, client)?.wheels;
                self.keep(&question, files.clone());
                (files, format!("{place} does not list {file_name}"))
            }
            (Some(_), None) => (
                self.cache.answer(&question),
                format!("offline, {place} is not asked"),
            ),
            (None, _) => (
                self.cache.answer(&question),
                "no index is known to ask".to_owned(),
            ),
        };
        let listed = files.into_iter().find(|it| it.file_name == *file_name);
        listed.ok_or_else(|| fault(ErrorKind::NotFound, why_absent))
    }

    fn index(&self) -> Result<Option<Url>> {
        match self.set_index {
            Some(index) => Ok(Some(index.clone())),
            None => self.index_of_lock(),
        }
    }

    fn index_of_lock(&self) -> Result<Option<Url>> {
        let Some(PackageSource::Index(text)) = self.source() else {
            return Ok(None);
        };
        let refuse = |why| {
            fault(
                ErrorKind::Forbidden,
                format!("the lock's index {} is {why}", quote(text)),
            )
        };
        if text.contains("${") {
            return Err(refuse(
                "spelled with a variable, which a lock does not get; set the index".to_owned(),
            ));
        }
        web_url(text, None).map(Some).map_err(refuse)
    }

    fn source(&self) -> Option<&PackageSource> {
        self.request.locked().map(LockedPackage::source)
    }

    fn is_of_an_index(&self) -> bool {
        use PackageSource::{DefaultIndex, Index};
        self.request.url().is_none()
            && matches!(self.source(), None | Some(DefaultIndex | Index(_)))
    }

    fn is_vouched_for(&self) -> bool {
        let entry = self.request.locked();
        entry.is_some_and(|entry| entry.hashes().next().is_some())
    }

    fn has_mirror(&self) -> bool {
        self.set_index.is_some() && self.is_of_an_index() && self.is_vouched_for()
    }
}

fn fetched(file_name: &WheelName, file: HashedFile, way: Way) -> Fetched {
    Fetched::new(file_name.clone(), file.path).with_way(way)
}

fn offline() -> Error {
    fault(
        ErrorKind::Offline,
        "the cache does not have it, and nothing is downloaded offline",
    )
}

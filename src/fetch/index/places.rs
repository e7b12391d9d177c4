//! The indexes and `--find-links` locations in which an installer would search for a package.

use super::fault::{fault, server_of, web_url, without_url_paths};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::lock::local_path;
use crate::format::{LockedPackage, PackageSource};
use crate::source::files;
use crate::text::{quote, shorten_path, without_logins};
use std::path::{Path, PathBuf};
use url::{Position, Url};

/// Each place costs a request for every package.
const MOST_PLACES_OF_A_LOCK: usize = 20;

/// The places that the user's own settings name. They are trusted.
#[derive(Clone, Default, PartialEq)]
pub(super) struct UserPlaces {
    pub index: Option<Url>,
    /// The installer's built-in index, which counts if no other is set.
    pub default_index: Option<Url>,
    pub extra_indexes: Vec<Url>,
    pub find_links: Vec<String>,
    pub takes_first_index: bool,
    pub always_uses_pip: bool,
    /// The settings that are slow to read may add to these.
    pub is_partial: bool,
}

impl UserPlaces {
    pub fn main_index(&self) -> Option<&Url> {
        self.index.as_ref().or(self.default_index.as_ref())
    }

    pub fn indexes(&self) -> Vec<&Url> {
        let main = self.main_index().into_iter();
        main.chain(&self.extra_indexes).collect()
    }

    /// The index on the same server as a URL with a variable in its path.
    fn index_beside(&self, text: &str) -> Option<&Url> {
        let origin = Url::parse(&without_logins(text)).ok()?.origin();
        self.indexes().into_iter().find(|it| it.origin() == origin)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    /// It has a page for each project.
    Index,
    /// It is one page, or one folder, with the files of all projects.
    Links,
}

#[derive(Clone)]
pub(super) struct Place {
    /// A local folder or file has a `file:` URL.
    pub url: Url,
    pub layout: Layout,
    /// The folder of the lock that names it, which its local files must not leave.
    lock_folder: Option<PathBuf>,
}

impl Place {
    fn new(url: Url, layout: Layout) -> Self {
        Self {
            url,
            layout,
            lock_folder: None,
        }
    }

    fn of_user(text: &str, layout: Layout) -> Result<Self> {
        let url = match local_path(text) {
            Some(path) => file_url(&std::path::absolute(&path).at(&path)?)?,
            None => web_url(text, None).map_err(|why| refuse(text, &why))?,
        };
        Ok(Self::new(url, layout))
    }

    /// `stand_in` is the user's index that an index with a variable in its URL is taken to be.
    fn of_lock(text: &str, layout: Layout, folder: &Path, stand_in: Option<&Url>) -> Result<Self> {
        // A lock gets no variable's value. The user's settings can have the login for its server.
        let expanded = if text.contains("${") {
            without_logins(text)
        } else {
            text.to_owned()
        };
        if expanded.contains("${") {
            let why = "spelled with a variable, which a lock does not get; name that index with \
                       `--index-url`, or as an extra index of pip or uv";
            let index = stand_in.ok_or_else(|| refuse(text, why))?;
            return Ok(Self::new(index.clone(), layout));
        }
        let Some(path) = local_path(&expanded) else {
            let url = web_url(&expanded, None).map_err(|why| refuse(text, &why))?;
            return Ok(Self::new(url, layout));
        };
        let folder = folder.canonicalize().at(folder)?;
        match files::kept_under(&folder, &folder.join(path)) {
            Some(path) if !text.starts_with('~') => Ok(Self {
                url: file_url(&path)?,
                layout,
                lock_folder: Some(folder),
            }),
            _ => Err(refuse(text, "not under the lock's folder")),
        }
    }

    pub fn is_local(&self) -> bool {
        self.url.scheme() == "file"
    }

    /// The real path of a `file:` URL that this place leads to.
    pub fn local_file(&self, url: &Url) -> Result<PathBuf> {
        let forbidden = || refuse(&self.name(), "a place that leads out of the lock's folder");
        let path = url.to_file_path().map_err(|()| forbidden())?;
        let Some(folder) = &self.lock_folder else {
            return Ok(path);
        };
        let inside = files::kept_under(folder, &path).ok_or_else(forbidden)?;
        let shown = inside.strip_prefix(folder).unwrap_or(&inside);
        let real_path = inside.canonicalize().at(shown)?;
        if !real_path.starts_with(folder) {
            return Err(forbidden());
        }
        Ok(real_path)
    }

    /// For messages: a server without its path, or a folder as its lock spells it.
    pub fn name(&self) -> String {
        let path = match self.url.to_file_path() {
            Ok(path) if self.is_local() => path,
            _ => return server_of(&self.url),
        };
        let inside = self.lock_folder.as_ref().map(|it| path.strip_prefix(it));
        match inside {
            Some(Ok(inside)) => Path::new(".").join(inside).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

/// A URL as the cache knows it: without its login, and without its query, which is often a signature.
pub(super) fn cache_name(url: &Url) -> String {
    let rest = &url[Position::BeforeHost..Position::AfterPath];
    shorten_path(&format!("{}://{rest}", url.scheme())).into_owned()
}

fn file_url(path: &Path) -> Result<Url> {
    Url::from_file_path(path).map_err(|()| refuse(&path.to_string_lossy(), "no usable path"))
}

fn refuse(text: &str, why: &str) -> Error {
    let text = quote(&without_url_paths(text));
    fault(ErrorKind::Forbidden, format!("{text} is {why}"))
}

#[derive(Default)]
pub(super) struct Places {
    /// In pip's order: the `--find-links`, the index, and the extra indexes. A place that cannot
    /// be asked has its error.
    pub list: Vec<Result<Place>>,
    /// As in uv, the extra indexes come first, and the first index that has the release wins.
    pub takes_first_index: bool,
    /// The user's own indexes are among them.
    pub has_the_users: bool,
    /// The lock names none of them, so pip can be asked in their place.
    pub are_the_users: bool,
}

impl Places {
    /// The error is `NoIndex` if the lock adds places to an index that is not known.
    pub fn of(request: &WheelRequest, user: &UserPlaces) -> Result<Self> {
        let folder = request.lock_folder().unwrap_or(Path::new("."));
        let index = |text: &String, otherwise: Option<&Url>| {
            let stand_in = user.index_beside(text).or(otherwise);
            Place::of_lock(text, Layout::Index, folder, stand_in)
        };
        let locked = request.search_places().cloned().unwrap_or_default();
        let added = locked.find_links.len() + locked.extra_indexes.len();
        if added > MOST_PLACES_OF_A_LOCK {
            let message = format!(
                "the lock has more than {MOST_PLACES_OF_A_LOCK} extra indexes and `--find-links`"
            );
            return Err(fault(ErrorKind::LimitExceeded, message));
        }

        // pip keeps the user's links beside the lock's own index, or in place of any.
        let keeps_only_links = locked.no_index || locked.index.is_some();
        // Without the user's logins, a place that hides its files would be passed over unnoticed.
        if user.is_partial && (added > 0 || keeps_only_links) {
            return Err(no_index());
        }

        let mut places = Self::default();
        if keeps_only_links {
            places.add_the_users_links(user);
        }
        for text in &locked.find_links {
            places
                .list
                .push(Place::of_lock(text, Layout::Links, folder, None));
        }
        match request.locked().map(LockedPackage::source) {
            _ if locked.no_index => return Ok(places),
            Some(PackageSource::Index(text)) => places.list.push(index(text, user.index.as_ref())),
            _ if added > 0 && user.main_index().is_none() && !user.always_uses_pip => {
                return Err(no_index());
            }
            _ => {
                places.add_the_users_links(user);
                let indexes = user.indexes().into_iter().cloned();
                places
                    .list
                    .extend(indexes.map(|url| Ok(Place::new(url, Layout::Index))));
                places.has_the_users = true;
                places.are_the_users = added == 0;
                places.takes_first_index = user.takes_first_index && places.are_the_users;
            }
        }
        for text in &locked.extra_indexes {
            places.list.push(index(text, user.extra_indexes.first()));
        }
        Ok(places)
    }

    /// The index that the user has set, which is often a mirror.
    pub fn of_mirror(user: &UserPlaces) -> Option<Self> {
        let place = Place::new(user.index.clone()?, Layout::Index);
        Some(Self::from(vec![Ok(place)]))
    }

    /// As in pip, a folder that is not there is passed over.
    fn add_the_users_links(&mut self, user: &UserPlaces) {
        let is_there = |text: &&String| local_path(text).is_none_or(|path| path.exists());
        let links = user.find_links.iter().filter(is_there);
        self.list
            .extend(links.map(|text| Place::of_user(text, Layout::Links)));
    }

    pub fn usable(&self) -> impl Iterator<Item = &Place> {
        self.list.iter().flatten()
    }

    /// The positions of those with this layout.
    pub fn positions_of(&self, layout: Layout) -> Vec<usize> {
        let has_it = |position: &usize| {
            self.list[*position]
                .as_ref()
                .is_ok_and(|it| it.layout == layout)
        };
        (0..self.list.len()).filter(has_it).collect()
    }

    /// Those that `is_kept`, without any that cannot be asked.
    pub fn only(&self, is_kept: impl Fn(&Place) -> bool) -> Self {
        let kept = self.usable().filter(|place| is_kept(place));
        Self::from(Vec::from_iter(kept.cloned().map(Ok)))
    }

    /// The same indexes, each taken for one page of links.
    pub fn as_links(&self) -> Self {
        let as_links = |place: &Place| {
            Ok(Place {
                layout: Layout::Links,
                ..place.clone()
            })
        };
        Self::from(Vec::from_iter(self.usable().map(as_links)))
    }

    /// What their answers are kept under. Local places are read anew each time, and do not count.
    pub fn cache_name(&self) -> String {
        let name_of = |place: &Place| cache_name(&place.url).trim_end_matches('/').to_owned();
        let remote = self.usable().filter(|place| !place.is_local());
        Vec::from_iter(remote.map(name_of)).join(" ")
    }

    pub fn names(&self) -> String {
        let mut names = Vec::from_iter(self.usable().map(Place::name));
        names.dedup();
        names.join(" or ")
    }
}

impl From<Vec<Result<Place>>> for Places {
    fn from(list: Vec<Result<Place>>) -> Self {
        Self {
            list,
            ..Self::default()
        }
    }
}

pub(super) fn no_index() -> Error {
    fault(ErrorKind::NoIndex, "no index is known to ask for it")
}

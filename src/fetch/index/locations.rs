//! The indexes and `--find-links` locations in which an installer would search for a package.

use super::errors::{fetch_error, forbidden, no_index, origin_of, parse_http_url};
use crate::error::{AtPath, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::lock::local_path;
use crate::format::{LockedPackage, PackageSource};
use crate::source::files;
use crate::text::without_credentials;
use std::path::{Path, PathBuf};
use url::{Position, Url};

/// The number of locations that a lock may add. Each costs an HTTP request for every package.
const MAX_ADDED_BY_LOCK: usize = 20;

/// The locations in the user's own settings, which are trusted.
#[derive(Clone, Default)]
pub(super) struct UserLocations {
    pub index: Option<Url>,
    /// The installer's built-in index, which is used if `index` is not set.
    pub default_index: Option<Url>,
    pub extra_indexes: Vec<Url>,
    pub find_links: Vec<String>,
    pub first_index_wins: bool,
    pub always_uses_pip: bool,
    /// Whether deferred settings may still add locations and credentials.
    pub is_incomplete: bool,
}

impl UserLocations {
    pub fn main_index(&self) -> Option<&Url> {
        self.index.as_ref().or(self.default_index.as_ref())
    }

    pub fn indexes(&self) -> Vec<&Url> {
        let main = self.main_index().into_iter();
        main.chain(&self.extra_indexes).collect()
    }

    /// The index that the user has set, to be searched alone. It is often a mirror.
    pub fn mirror(&self) -> Option<Locations> {
        let index = Location::new(self.index.clone()?, LocationKind::Index);
        Some(Locations::from_iter([index]))
    }

    fn index_on_same_server(&self, url: &str) -> Option<&Url> {
        let origin = Url::parse(&without_credentials(url)).ok()?.origin();
        self.indexes().into_iter().find(|it| it.origin() == origin)
    }

    /// As in pip, a directory that does not exist is skipped.
    fn existing_find_links(&self) -> impl Iterator<Item = Result<Location>> {
        let exists = |text: &&String| local_path(text).is_none_or(|path| path.exists());
        self.find_links.iter().filter(exists).map(|text| {
            let url = match local_path(text) {
                Some(path) => file_url(&std::path::absolute(&path).at(&path)?)?,
                None => parse_http_url(text, None).map_err(|why| forbidden(text, &why))?,
            };
            Ok(Location::new(url, LocationKind::FindLinks))
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum LocationKind {
    /// An index has one page for each project.
    Index,
    /// One page or one directory has the files of all projects.
    FindLinks,
}

#[derive(Clone)]
pub(super) struct Location {
    /// A local directory or file has a `file:` URL.
    pub url: Url,
    pub kind: LocationKind,
    /// If a lock names this local location, its files must stay under the lock's directory.
    lock_dir: Option<PathBuf>,
}

impl Location {
    pub fn new(url: Url, kind: LocationKind) -> Self {
        Self {
            url,
            kind,
            lock_dir: None,
        }
    }

    /// `substitute` is the user's index that replaces an index with a variable in its URL.
    fn from_lock(
        text: &str,
        kind: LocationKind,
        dir: &Path,
        substitute: Option<&Url>,
    ) -> Result<Self> {
        // Variables are never expanded for a lock. The user's settings can supply the credentials.
        let plain = if text.contains("${") {
            without_credentials(text)
        } else {
            text.to_owned()
        };
        if plain.contains("${") {
            let why = "written with an environment variable, which is not expanded in \
                 a lock file; pass that index with `--index-url`, or configure \
                 it as an extra index in pip or uv";
            let index = substitute.ok_or_else(|| forbidden(text, why))?;
            return Ok(Self::new(index.clone(), kind));
        }
        let Some(path) = local_path(&plain) else {
            let url = parse_http_url(&plain, None).map_err(|why| forbidden(text, &why))?;
            return Ok(Self::new(url, kind));
        };
        let dir = dir.canonicalize().at(dir)?;
        match files::normalize_within(&dir, &dir.join(path)) {
            Some(path) if !text.starts_with('~') => Ok(Self {
                url: file_url(&path)?,
                kind,
                lock_dir: Some(dir),
            }),
            _ => Err(forbidden(text, "outside the lock file's directory")),
        }
    }

    pub fn is_local(&self) -> bool {
        self.url.scheme() == "file"
    }

    pub fn is_index(&self) -> bool {
        self.kind == LocationKind::Index
    }

    /// Resolves a `file:` URL that this location links to, and checks that it may be read.
    pub fn checked_path(&self, url: &Url) -> Result<PathBuf> {
        let outside = || {
            forbidden(
                &self.name(),
                "a location that points outside the lock file's directory",
            )
        };
        let path = url.to_file_path().map_err(|()| outside())?;
        let Some(dir) = &self.lock_dir else {
            return Ok(path);
        };
        let inside = files::normalize_within(dir, &path).ok_or_else(outside)?;
        let shown = inside.strip_prefix(dir).unwrap_or(&inside);
        let real_path = inside.canonicalize().at(shown)?;
        if !real_path.starts_with(dir) {
            return Err(outside());
        }
        Ok(real_path)
    }

    /// The name for messages: a server's origin, or a path relative to the lock that names it.
    pub fn name(&self) -> String {
        let path = match self.url.to_file_path() {
            Ok(path) if self.is_local() => path,
            _ => return origin_of(&self.url),
        };
        match self.lock_dir.as_ref().map(|dir| path.strip_prefix(dir)) {
            Some(Ok(inside)) => Path::new(".").join(inside).display().to_string(),
            _ => path.display().to_string(),
        }
    }
}

/// The form of a URL in a cache key: without credentials, and without the query, which is often a
/// signature. Any change to this form makes the listings in existing caches unreachable.
pub(super) fn url_for_cache_key(url: &Url) -> String {
    let rest = &url[Position::BeforeHost..Position::AfterPath];
    format!("{}://{rest}", url.scheme())
}

fn file_url(path: &Path) -> Result<Url> {
    Url::from_file_path(path).map_err(|()| forbidden(&path.to_string_lossy(), "not a usable path"))
}

/// All the locations to search for one request.
#[derive(Clone, Default)]
pub(super) struct Locations {
    /// The `--find-links`, the index and the extra indexes, in pip's order. A location that cannot
    /// be used is an error here.
    pub list: Vec<Result<Location>>,
    /// Whether, as in uv, the extra indexes come first and the first one with the release wins.
    pub first_index_wins: bool,
    pub include_user_indexes: bool,
    /// Whether the lock names none of the locations, so that pip would search the same ones.
    pub are_all_from_user: bool,
}

impl Locations {
    /// Combines the locations of the request's lock with the user's. The error is `NoIndex` if the
    /// lock adds to user settings that are not known.
    pub fn of(request: &WheelRequest, user: &UserLocations) -> Result<Self> {
        let locked = request.search_locations().cloned().unwrap_or_default();
        let added = locked.find_links.len() + locked.extra_indexes.len();
        if added > MAX_ADDED_BY_LOCK {
            let message = format!(
                "the lock has more than {MAX_ADDED_BY_LOCK} extra indexes and `--find-links`"
            );
            return Err(fetch_error(ErrorKind::LimitExceeded, message));
        }
        let replaces_indexes = locked.no_index || locked.index.is_some();
        // Wait for the user's credentials: without them, a private location may look empty and be skipped.
        if user.is_incomplete && (added > 0 || replaces_indexes) {
            return Err(no_index());
        }

        let dir = request.lock_folder().unwrap_or(Path::new("."));
        let locked_index = |text: &String, fallback: Option<&Url>| {
            let substitute = user.index_on_same_server(text).or(fallback);
            Location::from_lock(text, LocationKind::Index, dir, substitute)
        };
        let mut locations = Self::default();
        let list = &mut locations.list;
        // pip keeps the user's `--find-links` beside the lock's own index, and with `--no-index`.
        if replaces_indexes {
            list.extend(user.existing_find_links());
        }
        for text in &locked.find_links {
            list.push(Location::from_lock(
                text,
                LocationKind::FindLinks,
                dir,
                None,
            ));
        }
        match request.locked().map(LockedPackage::source) {
            _ if locked.no_index => return Ok(locations),
            Some(PackageSource::Index(text)) => list.push(locked_index(text, user.index.as_ref())),
            _ if added > 0 && user.main_index().is_none() && !user.always_uses_pip => {
                return Err(no_index());
            }
            _ => {
                list.extend(user.existing_find_links());
                for url in user.indexes() {
                    list.push(Ok(Location::new(url.clone(), LocationKind::Index)));
                }
                locations.include_user_indexes = true;
                locations.are_all_from_user = added == 0;
                locations.first_index_wins = user.first_index_wins && added == 0;
            }
        }
        for text in &locked.extra_indexes {
            list.push(locked_index(text, user.extra_indexes.first()));
        }
        Ok(locations)
    }

    pub fn usable(&self) -> impl Iterator<Item = &Location> {
        self.list.iter().flatten()
    }

    pub fn positions_of(&self, kind: LocationKind) -> impl Iterator<Item = usize> {
        let is_of_kind = move |at: &usize| self.list[*at].as_ref().is_ok_and(|it| it.kind == kind);
        (0..self.list.len()).filter(is_of_kind)
    }

    pub fn filtered(&self, is_kept: impl Fn(&Location) -> bool) -> Self {
        self.usable().filter(|it| is_kept(it)).cloned().collect()
    }

    /// The same locations, each read as one page of links.
    pub fn as_find_links(&self) -> Self {
        let convert = |location: &Location| Location {
            kind: LocationKind::FindLinks,
            ..location.clone()
        };
        self.usable().map(convert).collect()
    }

    /// The locations as a cache key has them. Local ones are read anew each time, and are left out.
    pub fn for_cache_key(&self) -> String {
        let text_of = |it: &Location| url_for_cache_key(&it.url).trim_end_matches('/').to_owned();
        let remote = self.usable().filter(|location| !location.is_local());
        Vec::from_iter(remote.map(text_of)).join(" ")
    }

    pub fn names(&self) -> String {
        let mut names = Vec::from_iter(self.usable().map(Location::name));
        names.dedup();
        names.join(" or ")
    }
}

impl FromIterator<Location> for Locations {
    fn from_iter<I: IntoIterator<Item = Location>>(locations: I) -> Self {
        Self {
            list: locations.into_iter().map(Ok).collect(),
            ..Self::default()
        }
    }
}

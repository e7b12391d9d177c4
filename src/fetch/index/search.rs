//! Reading indexes and `--find-links` locations to list the files of a release.

use super::errors::{fetch_error, not_cached, origin_of};
use super::http::{Client, Content, Failure, Get};
use super::link_filter::LinkFilter;
use super::listing::Listing;
use super::locations::{Location, Locations};
use crate::digest::Algorithm;
use crate::error::{ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::index_page::{self, Link, Page, PageError};
use crate::format::lock::source::is_html_path;
use crate::limits::{Limit, Limits};
use crate::source::files;
use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use url::Url;

/// Only one page at a time may grow past this size, so that memory does not grow with the number
/// of requests.
const LARGE_PAGE: usize = 2 << 20;
/// A longer `<base>` is ignored, since each link that is kept gets a copy of it.
const MAX_BASE_LENGTH: usize = 2048;

pub(super) struct Search<'a> {
    pub request: &'a WheelRequest,
    /// There is no client in offline mode.
    pub client: Option<&'a Client<'a>>,
    pub limits: &'a Limits,
    /// The one request that has a large page in memory holds this lock.
    pub large_page: &'a Mutex<()>,
}

impl<'a> Search<'a> {
    /// The listing is empty if some location has the project, but none has the release.
    ///
    /// Unlike pip, this does not skip a location that fails: on another day, that location may
    /// provide the file that gets installed.
    pub fn run(&self, locations: &Locations) -> Result<Listing> {
        let is_index = |entry: &Result<Location>| entry.as_ref().is_ok_and(Location::is_index);
        let mut order = Vec::from_iter(locations.list.iter().enumerate());
        if locations.first_index_wins {
            // uv reads its `--find-links` first, and then the indexes from the last extra one on.
            order.reverse();
            order.sort_by_key(|(_, entry)| is_index(entry));
        }
        let mut filter = LinkFilter::new(self.request);
        let (mut has_project, mut is_quarantined) = (false, false);
        // A refusal is a 403 or a page without links, which may only mean that the project is absent.
        let (mut first_failure, mut first_refusal) = (None, None);
        for (position, entry) in order {
            match self.read(entry, position, &mut filter) {
                Ok(page) => {
                    has_project = true;
                    is_quarantined |= page.is_quarantined;
                }
                Err(failure) => {
                    filter.found.retain(|found| found.location != position);
                    if !failure.may_be_absent {
                        first_failure.get_or_insert(failure.error);
                    } else if failure.error.kind() == ErrorKind::Unauthorized {
                        first_refusal.get_or_insert(failure.error);
                    }
                }
            }
            let has_release = filter.found.iter().any(|found| found.location == position);
            if locations.first_index_wins && is_index(entry) && has_release {
                break;
            }
        }

        let mut listing = if locations.first_index_wins {
            Listing::preferring_first(locations.names(), filter.finish()?)?
        } else {
            Listing::new(locations.names(), filter.finish()?, self.request)?
        };
        listing.is_quarantined = is_quarantined;
        match (first_failure, first_refusal) {
            (Some(error), _) if !listing.has_all_locked_files(self.request) => Err(error),
            _ if has_project => Ok(listing),
            (_, Some(error)) => Err(error),
            _ => {
                let project = self.request.name().normalized();
                let message = match locations.names().as_str() {
                    "" => "the lock has `--no-index`, and no `--find-links`".to_owned(),
                    names => format!("{names} has no project {project}"),
                };
                Err(fetch_error(ErrorKind::NotFound, message))
            }
        }
    }

    fn read(
        &self,
        entry: &Result<Location>,
        position: usize,
        filter: &mut LinkFilter<'a>,
    ) -> Result<Page, Failure> {
        let location = entry.clone()?;
        let mut url = location.url.clone();
        if location.is_index() {
            let project = self.request.name().normalized();
            url.set_path(&format!("{}/{project}/", url.path().trim_end_matches('/')));
        }
        let mut reader = LocationReader {
            search: self,
            location: &location,
            position,
            filter,
        };
        if location.is_local() {
            reader.read_local(&url)
        } else {
            reader.read_remote(&url)
        }
    }
}

/// Passes the links of one location to the filter.
struct LocationReader<'a, 'search> {
    search: &'a Search<'search>,
    location: &'a Location,
    position: usize,
    filter: &'a mut LinkFilter<'search>,
}

impl LocationReader<'_, '_> {
    fn read_remote(&mut self, url: &Url) -> Result<Page, Failure> {
        let search = self.search;
        let get = Get {
            url,
            referrer: None,
            content: Content::Page,
            known_servers: search.request.known_servers.as_deref(),
        };
        let response = search.client.ok_or_else(not_cached)?.get(get, || {
            Ok(PageBuffer {
                bytes: Vec::new(),
                large_page: search.large_page,
                guard: None,
            })
        })?;
        let page = self.add_page(&response.body.bytes, &response.media_type, &response.url);
        page.map_err(|error| {
            let has_no_links = error.kind() == ErrorKind::Unauthorized;
            Failure::from(error).absent_if(has_no_links)
        })
    }

    fn read_local(&mut self, url: &Url) -> Result<Page, Failure> {
        let location = self.location;
        let path = location.checked_path(&location.url)?;
        if location.is_index() {
            let page = url.join("index.html").unwrap_or_else(|_| url.clone());
            return self.read_local_page(&page).map_err(|error| {
                let is_absent = matches!(error.kind(), ErrorKind::Io(it) if files::is_absent(it));
                Failure::from(error).absent_if(is_absent)
            });
        }
        if !path.is_dir() {
            return Ok(self.read_local_page(url)?);
        }
        for child in files::children(&path)?.iter().rev() {
            let Ok(url) = Url::from_file_path(child) else {
                continue;
            };
            if is_html_path(child) {
                self.read_local_page(&url)?;
            } else if let Some(mut link) = Link::from_url(url.as_str())
                && self.filter.wants(&link.file_name)
            {
                let path = location.checked_path(&url)?;
                link.hashes = vec![files::hash(&path, Algorithm::Sha256)?];
                self.filter.add(link, self.position, true);
            }
        }
        Ok(Page::default())
    }

    fn read_local_page(&mut self, url: &Url) -> Result<Page> {
        let path = self.location.checked_path(url)?;
        let _guard = lock(self.search.large_page);
        let bytes = files::read(&path, Limit::PageSize, self.search.limits)?;
        self.add_page(&bytes, "text/html", url)
    }

    /// Adds the links of the page at `url`, and makes their URLs absolute.
    fn add_page(&mut self, bytes: &[u8], media_type: &str, url: &Url) -> Result<Page> {
        let is_local = self.location.is_local();
        let mut on_link = |link| self.filter.add(link, self.position, false);
        let page = match index_page::parse(bytes, media_type, &mut on_link) {
            Ok(page) => page,
            Err(PageError::NoListing) if is_local => Page::default(),
            Err(error) => {
                let kind = match error {
                    PageError::NoListing => ErrorKind::Unauthorized,
                    _ => ErrorKind::Unavailable,
                };
                let name = if is_local {
                    self.location.name()
                } else {
                    origin_of(url)
                };
                return Err(fetch_error(kind, format!("{name} {error}")));
            }
        };

        let base = page.base.as_ref().filter(|it| it.len() <= MAX_BASE_LENGTH);
        let base = base.and_then(|base| url.join(base).ok());
        for found in self
            .filter
            .found
            .iter_mut()
            .filter(|it| it.location == self.position)
        {
            for link in [&mut found.link.url]
                .into_iter()
                .chain(&mut found.link.provenance)
            {
                // A link that is no valid URL stays as it is, and is reported if it is needed.
                if let Ok(absolute) = base.as_ref().unwrap_or(url).join(link) {
                    *link = absolute.into();
                }
            }
        }
        Ok(page)
    }
}

/// The body of a page, which takes the lock for large pages before it grows past [`LARGE_PAGE`].
struct PageBuffer<'a> {
    bytes: Vec<u8>,
    large_page: &'a Mutex<()>,
    guard: Option<MutexGuard<'a, ()>>,
}

impl Write for PageBuffer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.guard.is_none() && self.bytes.len() + bytes.len() > LARGE_PAGE {
            self.guard = Some(lock(self.large_page));
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn lock(mutex: &Mutex<()>) -> MutexGuard<'_, ()> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Asking indexes and `--find-links` locations for the files of a release.

use super::fault::{fault, server_of};
use super::http::{Client, Content, Failure, Get};
use super::listing::Listing;
use super::places::{Layout, Place, Places};
use super::selection::Selection;
use crate::digest::Algorithm;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::index_page::{Link, Page, PageError, parse_html, parse_json};
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::quote;
use std::io::{self, Write};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use url::Url;

/// Only one page at a time may grow past this size, so that memory does not go by the number of
/// requests.
const LARGE_PAGE: usize = 2 << 20;
/// Each link that is kept gets a copy of a page's `<base>`.
const LONGEST_BASE: usize = 2048;

pub(super) struct Search<'a> {
    pub request: &'a WheelRequest,
    /// `None` when offline.
    pub client: Option<&'a Client<'a>>,
    pub limits: &'a Limits,
    /// Held by the one request that has a large page in memory.
    pub large_page: &'a Mutex<()>,
}

/// What the places have answered so far, besides their links.
#[derive(Default)]
struct Answers {
    has_project: bool,
    is_quarantined: bool,
    /// An answer of 403 or a page without links, which may only mean that the project is not there.
    refusal: Option<Error>,
    failure: Option<Error>,
}

impl Search<'_> {
    /// The listing is empty if a place has the project, and none has the release.
    ///
    /// Unlike pip, it does not pass over a place that fails: that may have the file which is
    /// installed on another day.
    pub fn run(&self, places: &Places) -> Result<Listing> {
        let is_index =
            |place: &Result<Place>| place.as_ref().is_ok_and(|it| it.layout == Layout::Index);
        let mut order = Vec::from_iter(places.list.iter().enumerate());
        if places.takes_first_index {
            // uv reads its `--find-links` first, and then the indexes from the last extra one on.
            order.reverse();
            order.sort_by_key(|(_, place)| is_index(place));
        }
        let mut selection = Selection::new(self.request);
        let mut answers = Answers::default();
        for (position, place) in order {
            let read = match place {
                Ok(place) => self.read(place, position, &mut selection),
                Err(error) => Err(error.clone().into()),
            };
            match read {
                Ok(page) => {
                    answers.has_project = true;
                    answers.is_quarantined |= page.is_quarantined;
                }
                Err(failure) => {
                    selection.found.retain(|found| found.place != position);
                    answers.add(failure);
                }
            }
            let has_release = selection.found.iter().any(|found| found.place == position);
            if places.takes_first_index && is_index(place) && has_release {
                break;
            }
        }

        let found = selection.finish()?;
        let mut listing = if places.takes_first_index {
            Listing::in_order(places.names(), found)?
        } else {
            Listing::new(places.names(), found, self.request)?
        };
        listing.is_quarantined = answers.is_quarantined;
        match (answers.failure, answers.refusal) {
            (Some(error), _) if !listing.has_all_locked_files(self.request) => Err(error),
            (_, Some(error)) if !answers.has_project => Err(error),
            _ if !answers.has_project => {
                let project = self.request.name().normalized();
                let message = match places.names() {
                    names if names.is_empty() => {
                        "the lock has `--no-index`, and no `--find-links`".into()
                    }
                    names => format!("{names} has no project {project}"),
                };
                Err(fault(ErrorKind::NotFound, message))
            }
            _ => Ok(listing),
        }
    }

    fn read(
        &self,
        place: &Place,
        position: usize,
        selection: &mut Selection<'_>,
    ) -> Result<Page, Failure> {
        let mut url = place.url.clone();
        if place.layout == Layout::Index {
            let project = self.request.name().normalized();
            url.set_path(&format!("{}/{project}/", url.path().trim_end_matches('/')));
        }
        let mut links = Links {
            selection,
            place,
            position,
        };
        if place.is_local() {
            return self.read_local(&url, &mut links);
        }
        let client = self.client.ok_or_else(offline)?;
        let get = Get {
            url: &url,
            referrer: None,
            content: Content::Page,
            known_servers: self.request.known_servers(),
        };
        let new_body = || {
            Ok(PageBody {
                bytes: Vec::new(),
                large_page: self.large_page,
                turn: None,
            })
        };
        let response = client.get(get, new_body)?;
        let page = links.add_page(&response.body.bytes, &response.media_type, &response.url);
        page.map_err(|error| {
            let has_no_links = error.kind() == ErrorKind::Unauthorized;
            Failure::from(error).absent_if(has_no_links)
        })
    }

    fn read_local(&self, url: &Url, links: &mut Links<'_, '_>) -> Result<Page, Failure> {
        let place = links.place;
        let path = place.local_file(&place.url)?;
        if place.layout == Layout::Index {
            let page = url.join("index.html").unwrap_or_else(|_| url.clone());
            return self.read_local_page(&page, links).map_err(|error| {
                let is_absent = matches!(error.kind(), ErrorKind::Io(it) if files::is_absent(it));
                Failure::from(error).absent_if(is_absent)
            });
        }
        if !path.is_dir() {
            return Ok(self.read_local_page(url, links)?);
        }
        for child in files::children(&path)?.iter().rev() {
            let Ok(url) = Url::from_file_path(child) else {
                continue;
            };
            if is_html(child) {
                self.read_local_page(&url, links)?;
            } else if let Some(mut link) = Link::to(url.as_str())
                && links.selection.wants(&link.file_name)
            {
                link.hashes = vec![files::hash(&place.local_file(&url)?, Algorithm::Sha256)?];
                links.selection.add_file_in_folder(link, links.position);
            }
        }
        Ok(Page::default())
    }

    fn read_local_page(&self, url: &Url, links: &mut Links<'_, '_>) -> Result<Page> {
        let path = links.place.local_file(url)?;
        let _turn = self
            .large_page
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let bytes = files::read(&path, Limit::PageSize, self.limits)?;
        links.add_page(&bytes, "text/html", url)
    }
}

impl Answers {
    fn add(&mut self, failure: Failure) {
        let slot = match (failure.may_be_absent, failure.error.kind()) {
            (true, ErrorKind::Unauthorized) => &mut self.refusal,
            (true, _) => return,
            (false, _) => &mut self.failure,
        };
        slot.get_or_insert(failure.error);
    }
}

/// Where the links of one place go.
struct Links<'a, 'request> {
    selection: &'a mut Selection<'request>,
    place: &'a Place,
    position: usize,
}

impl Links<'_, '_> {
    /// Adds the page's links to the release, and makes their URLs absolute.
    fn add_page(&mut self, bytes: &[u8], media_type: &str, url: &Url) -> Result<Page> {
        let name = if self.place.is_local() {
            self.place.name()
        } else {
            server_of(url)
        };
        let mut on_link = |link| self.selection.add(link, self.position);
        let parsed = match media_type {
            "application/vnd.pypi.simple.v1+json" => parse_json(bytes, &mut on_link),
            "application/vnd.pypi.simple.v1+html" | "text/html" => parse_html(bytes, &mut on_link),
            other => {
                let other = quote(other);
                let message =
                    format!("{name} answers with {other}, and is no index with the simple API");
                return Err(fault(ErrorKind::Unavailable, message));
            }
        };
        let page = match parsed {
            Ok(page) => page,
            Err(PageError::NoListing) if self.place.is_local() => Page::default(),
            Err(error @ PageError::NoListing) => {
                return Err(fault(ErrorKind::Unauthorized, format!("{name} {error}")));
            }
            Err(error) => return Err(fault(ErrorKind::Unavailable, format!("{name} {error}"))),
        };

        let base = page.base.as_deref().filter(|it| it.len() <= LONGEST_BASE);
        let base = base.and_then(|base| url.join(base).ok());
        let own = self.selection.found.iter_mut();
        for found in own.filter(|found| found.place == self.position) {
            // A link that is no URL is reported if its file is chosen.
            if let Ok(absolute) = base.as_ref().unwrap_or(url).join(&found.link.url) {
                found.link.url = absolute.into();
            }
        }
        Ok(page)
    }
}

fn is_html(path: &Path) -> bool {
    let is_html = |ending: &std::ffi::OsStr| {
        ending.eq_ignore_ascii_case("html") || ending.eq_ignore_ascii_case("htm")
    };
    path.extension().is_some_and(is_html)
}

struct PageBody<'a> {
    bytes: Vec<u8>,
    large_page: &'a Mutex<()>,
    turn: Option<MutexGuard<'a, ()>>,
}

impl Write for PageBody<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.turn.is_none() && self.bytes.len() + bytes.len() > LARGE_PAGE {
            let turn = self.large_page.lock();
            self.turn = Some(turn.unwrap_or_else(PoisonError::into_inner));
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn offline() -> Error {
    let message = "the cache does not have it, and nothing is downloaded offline";
    fault(ErrorKind::Offline, message)
}

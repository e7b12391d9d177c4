//! Asking an index for the files of a release.

use super::answer::{self, LONGEST_REASON, Listed};
use super::expected::sha256_among;
use super::fault::{fault, shown, web_url};
use super::http::{Client, Content, Response};
use super::known_file::{none_fits, only_sdist, parse_names};
use crate::digest::Hash;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::request::WheelRequest;
use crate::format::index_page::{Link, Page, PageError, parse_html, parse_json};
use crate::format::lock::{sdist_release, wheel_at};
use crate::format::{PackageName, Specifiers, Version};
use crate::text::{quote, shorten, shorten_value, without_logins};
use url::Url;

/// The files of one release.
pub(super) struct Listing {
    index: String,
    base: Url,
    pub wheels: Vec<Listed>,
    /// One for each wheel.
    links: Vec<Link>,
    sdists: Vec<Link>,
}

pub(super) struct Chosen<'a> {
    pub position: usize,
    pub url: Url,
    pub hashes: &'a [Hash],
}

/// An index as messages and the cache know it.
pub(super) fn name_of(index: &Url) -> String {
    shown(index).trim_end_matches('/').to_owned()
}

impl Listing {
    pub fn ask(index: &Url, request: &WheelRequest, client: &Client<'_>) -> Result<Self> {
        let mut url = index.clone();
        let project = request.name().normalized();
        url.set_path(&format!(
            "{}/{project}/",
            index.path().trim_end_matches('/')
        ));
        let index = name_of(index);
        let response = match client.get(&url, None, Content::Page, || Ok(Vec::new())) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let message = format!("{index} has no project {project}");
                return Err(fault(ErrorKind::NotFound, message));
            }
            response => response?,
        };
        let is_wanted = |file_name: &str| {
            version_in(file_name, request.name()).is_some_and(|it| request.admits_version(&it))
        };
        let Page { mut links, base } = parse(&response, is_wanted)?;
        if request.version().is_none() {
            links = of_latest(links, request);
        }
        if links.is_empty() {
            let message = format!("{index} has {project}, but no such release");
            return Err(fault(ErrorKind::NotFound, message));
        }

        let (wheels, sdists) = links
            .into_iter()
            .partition(|it| it.file_name.ends_with(".whl"));
        let base = base.and_then(|base| web_url(&base, Some(&response.url)).ok());
        let mut listing = Self {
            index,
            base: base.unwrap_or(response.url),
            wheels: Vec::new(),
            links: Vec::new(),
            sdists,
        };
        for (file_name, link) in parse_names(wheels, |link: &Link| &link.file_name)? {
            let reason = link.yanked.as_deref().map(without_logins);
            listing.wheels.push(Listed {
                file_name,
                sha256: sha256_among(&link.hashes),
                yanked: reason.map(|it| shorten(&it, LONGEST_REASON).into_owned()),
                upload_time: link
                    .upload_time
                    .as_deref()
                    .map(|it| shorten_value(it).into_owned()),
            });
            listing.links.push(link);
        }
        Ok(listing)
    }

    pub fn choose(&self, request: &WheelRequest) -> Result<Chosen<'_>> {
        let position =
            answer::choose(&self.wheels, request).ok_or_else(|| self.why_none(request))?;
        let link = &self.links[position];
        let url = web_url(&link.url, Some(&self.base)).map_err(|why| {
            let message = format!("the link to {} on {} is {why}", link.file_name, self.index);
            fault(ErrorKind::Forbidden, message)
        })?;
        let hashes = &link.hashes;
        Ok(Chosen {
            position,
            url,
            hashes,
        })
    }

    fn why_none(&self, request: &WheelRequest) -> Error {
        let locked = request
            .locked()
            .into_iter()
            .flat_map(|entry| entry.hashes());
        let locked = Vec::from_iter(locked.filter(|hash| !request.unwanted().contains(hash)));
        let is_of_sdist = |hash: &&Hash| self.sdists.iter().any(|it| it.hashes.contains(hash));
        let locks_only_sdists = !locked.is_empty() && locked.iter().all(is_of_sdist);
        if self.wheels.is_empty() || locks_only_sdists {
            return only_sdist();
        }
        let serving = Vec::from_iter(self.wheels.iter().filter(|it| it.may_serve(request)));
        if serving.is_empty() && !locked.is_empty() {
            let message = format!(
                "no wheel of it on {} has a digest that the lock gives",
                self.index
            );
            return fault(ErrorKind::DigestMismatch, message);
        }
        none_fits(&self.index, serving.iter().map(|it| &it.file_name))
    }
}

fn parse(response: &Response<Vec<u8>>, is_wanted: impl Fn(&str) -> bool) -> Result<Page> {
    let url = shown(&response.url);
    let parsed = match &*response.media_type {
        "application/vnd.pypi.simple.v1+json" => parse_json(&response.body, is_wanted),
        "application/vnd.pypi.simple.v1+html" | "text/html" => {
            parse_html(&response.body, is_wanted)
        }
        other => {
            let message = format!(
                "{url} answers with {}, and is no index with the simple API",
                quote(other)
            );
            return Err(fault(ErrorKind::Unavailable, message));
        }
    };
    parsed.map_err(|error| {
        let kind = match error {
            PageError::NoListing => ErrorKind::Unauthorized,
            _ => ErrorKind::Unavailable,
        };
        fault(kind, format!("{url} {error}"))
    })
}

/// `None` for a file that is no wheel or sdist of the project.
fn version_in(file_name: &str, project: &PackageName) -> Option<Version> {
    let of_wheel = wheel_at(file_name).map(|wheel| (wheel.name, wheel.version));
    let (name, version) = of_wheel.or_else(|| sdist_release(file_name))?;
    (name == *project).then_some(version)
}

/// The files of the newest release that is not yanked, and admits any Python that was chosen.
fn of_latest(mut links: Vec<Link>, request: &WheelRequest) -> Vec<Link> {
    links.retain(|link| link.yanked.is_none());
    let python = request
        .choice
        .python
        .map(|it| format!("{}.{}.99", it.major, it.minor));
    if let Some(Ok(python)) = python.map(|text| text.parse::<Version>()) {
        links.retain(|link| {
            match link
                .requires_python
                .as_deref()
                .map(str::parse::<Specifiers>)
            {
                Some(Ok(required)) => required.contains(&python),
                _ => true,
            }
        });
    }
    let version_of = |link: &Link| version_in(&link.file_name, request.name());
    let versions = links.iter().filter_map(version_of);
    let latest = versions.max_by_key(|version| (!version.is_prerelease(), version.clone()));
    links.retain(|link| version_of(link) == latest);
    links
}

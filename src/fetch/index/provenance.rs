//! Listing the files of a release with their publishers, which come from each file's provenance (PEP 740).
//!
//! The index's word is taken. No signature is checked.

use super::cache::CacheKey;
use super::errors::{fetch_error, not_asked_offline, origin_of, parse_http_url};
use super::http::{Content, Get};
use super::listing::admits_file;
use super::lookup::Lookup;
use crate::error::{ErrorKind, Result};
use crate::fetch::index_file::{IndexFile, Publisher};
use serde::Deserialize;
use serde::de::IgnoredAny;
use url::Url;

const KNOWN_VERSION: u64 = 1;
/// Real files have one publisher.
const MOST_PUBLISHERS: usize = 8;

/// The files of one release, some of whose provenance is still to be read.
pub(super) struct PendingFiles {
    key: CacheKey,
    files: Vec<IndexFile>,
    pub unread: Vec<ProvenanceLink>,
}

pub(super) struct ProvenanceLink {
    /// The file's position in its release.
    position: usize,
    url: String,
    /// The index that has the link, and may have credentials for it.
    index: Option<Url>,
}

impl Lookup<'_> {
    /// Reads the release's page. The provenance of a file that the cache knows is not read again.
    pub fn start_listing(&self) -> Result<PendingFiles> {
        let locations = self.locations_to_ask()?;
        let key = CacheKey::new(&locations.for_cache_key(), self.request).for_files();
        let cached: Option<Vec<IndexFile>> = self.cache.read(&key);
        let mut pending = PendingFiles {
            key,
            files: Vec::new(),
            unread: Vec::new(),
        };
        if self.search.client.is_none() {
            pending.files = cached.ok_or_else(not_asked_offline)?;
            return Ok(pending);
        }
        let listing = self.listing_or_mirror(&locations, |it| !it.is_empty());
        let listing = listing.map_err(|error| self.no_index_if_pip_only(error))?;
        for found in listing.iter().flat_map(|it| it.all_links()) {
            let mut file = found.index_file();
            let is_same = |it: &&IndexFile| {
                (&it.name, it.sha256) == (&file.name, file.sha256) && it.sha256.is_some()
            };
            if let Some(url) = found.link.provenance.clone() {
                match cached
                    .iter()
                    .flatten()
                    .find(is_same)
                    .filter(|it| !it.publishers.is_empty())
                {
                    Some(known) => file.publishers = known.publishers.clone(),
                    None => pending.unread.push(ProvenanceLink {
                        position: pending.files.len(),
                        url,
                        index: locations
                            .list
                            .get(found.location)
                            .and_then(|it| Some(it.as_ref().ok()?.url.clone())),
                    }),
                }
            }
            pending.files.push(file);
        }
        Ok(pending)
    }

    pub fn read_provenance(&self, link: &ProvenanceLink) -> Result<Vec<Publisher>> {
        let url = parse_http_url(&link.url, None).map_err(|why| {
            fetch_error(
                ErrorKind::Forbidden,
                format!("the link to its provenance is {why}"),
            )
        })?;
        let get = Get {
            url: &url,
            referrer: link.index.as_ref(),
            content: Content::Provenance,
            known_servers: self.request.known_servers.as_deref(),
        };
        let client = self.search.client.ok_or_else(not_asked_offline)?;
        let response =
            client
                .get(get, || Ok(Vec::new()))
                .map_err(|failure| match failure.error.kind() {
                    // The page has promised the provenance, so its absence is a fault of the index.
                    ErrorKind::NotFound => {
                        fetch_error(ErrorKind::Unavailable, failure.error.message())
                    }
                    _ => failure.error,
                });
        let body = response
            .map_err(|error| error.with_remark(", when asked for a file's provenance"))?
            .body;
        publishers_in(&body).ok_or_else(|| {
            let message = format!(
                "{} returned provenance that is malformed, or is not version {KNOWN_VERSION} of PEP 740",
                origin_of(&url)
            );
            fetch_error(ErrorKind::Unavailable, message)
        })
    }

    /// `publishers` has one result for each unread link. Gives the files that the request's lock admits.
    pub fn finish_listing(
        &self,
        pending: PendingFiles,
        publishers: Vec<Result<Vec<Publisher>>>,
    ) -> Result<Vec<IndexFile>> {
        let PendingFiles {
            key,
            mut files,
            unread,
        } = pending;
        for (link, publishers) in unread.iter().zip(publishers) {
            files[link.position].publishers = publishers?;
        }
        self.cache.save(&key, &files);
        files.retain(|file| admits_file(self.request, file));
        Ok(files)
    }
}

#[derive(Deserialize)]
struct Provenance {
    version: u64,
    attestation_bundles: Vec<Bundle>,
}

#[derive(Deserialize)]
struct Bundle {
    publisher: PublisherFields,
    attestations: Vec<IgnoredAny>,
}

/// Each kind of publisher has its own fields.
#[derive(Deserialize)]
struct PublisherFields {
    kind: String,
    repository: Option<String>,
    email: Option<String>,
    project_id: Option<String>,
    organization: Option<String>,
}

fn publishers_in(json: &[u8]) -> Option<Vec<Publisher>> {
    let provenance: Provenance = serde_json::from_slice(json).ok()?;
    if provenance.version != KNOWN_VERSION {
        return None;
    }
    let bundles = provenance.attestation_bundles.into_iter();
    let attested = bundles
        .filter(|it| !it.attestations.is_empty())
        .take(MOST_PUBLISHERS);
    let publishers = attested.map(|Bundle { publisher, .. }| {
        let identity = publisher
            .repository
            .or(publisher.email)
            .or(publisher.project_id)
            .or(publisher.organization);
        Publisher::new(&publisher.kind, &identity.unwrap_or_default())
    });
    Some(publishers.collect())
}

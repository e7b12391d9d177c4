//! A side of the review: its releases, and the way to their wheels.

use super::known_servers;
use super::packages::{Form, Packages};
use super::release::{Identity, Release};
use super::shelf::Shelf;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, ONLY_AN_SDIST, SharedProvider, WheelRequest};
use crate::format::{PackageName, PackageSource, Version};
use crate::lock::{self, Lock};
use crate::sides::Sides;
use crate::source::{Engine, Wheel};
use crate::text::quote;
use std::sync::Arc;

pub(super) enum Supply<'a> {
    Lock {
        lock: &'a Lock,
        provider: Option<&'a SharedProvider>,
        known_servers: Arc<[String]>,
    },
    Folder(Shelf),
}

impl<'a> Supply<'a> {
    pub fn of_both(
        packages: Sides<&'a Packages>,
        provider: Option<&'a SharedProvider>,
        engine: &Engine,
    ) -> Result<Sides<Self>> {
        let known_servers = known_servers::of_old_side(packages.old.lock());
        packages
            .map(|side| Self::of(side, provider, Arc::clone(&known_servers), engine))
            .transpose()
    }

    fn of(
        packages: &'a Packages,
        provider: Option<&'a SharedProvider>,
        known_servers: Arc<[String]>,
        engine: &Engine,
    ) -> Result<Self> {
        Ok(match &packages.0 {
            Form::Lock(lock) => Self::Lock {
                lock,
                provider,
                known_servers,
            },
            Form::Folder(folder) => Self::Folder(Shelf::read(folder, engine)?),
            Form::None => Self::Folder(Shelf::default()),
        })
    }

    pub fn lock(&self) -> Option<&'a Lock> {
        match self {
            Self::Lock { lock, .. } => Some(lock),
            Self::Folder(_) => None,
        }
    }

    /// Whether the lock has `--no-binary` for it.
    pub fn builds(&self, name: &PackageName) -> bool {
        let lock = self.lock();
        lock.is_some_and(|lock| lock.options.builds.includes(name.normalized()))
    }

    pub fn releases(&self) -> Vec<Release<'_>> {
        match self {
            Self::Lock { lock, .. } => Release::all_in(lock),
            Self::Folder(shelf) => shelf.releases(),
        }
    }

    /// The error says why it is sure that the release has no wheel.
    pub fn request(&self, release: &Release<'_>) -> Result<WheelRequest> {
        let none = |kind, reason: &str| Err(Error::of_provider(kind, &release.name, reason));
        if release.has_only_sdist() {
            return none(ErrorKind::OnlySdist, ONLY_AN_SDIST);
        }
        let Some(version) = release.version.clone() else {
            let reason = match release.source() {
                None | Some(PackageSource::DefaultIndex | PackageSource::Index(_)) => {
                    "the lock pins no version of it".to_owned()
                }
                Some(source) => format!(
                    "it is built from {}, and has no wheel",
                    quote(&source.to_string())
                ),
            };
            return none(ErrorKind::NoFittingWheel, &reason);
        };
        Ok(self.request_for(release, version))
    }

    /// For a release without a wheel to fetch. `None` unless it is pinned on an index.
    pub fn status_request(&self, release: &Release<'_>) -> Option<WheelRequest> {
        let request = self.request_for(release, release.version.clone()?);
        request.is_of_an_index().then(|| request.only_status())
    }

    fn request_for(&self, release: &Release<'_>, version: Version) -> WheelRequest {
        let request = WheelRequest::new(release.name.clone(), version);
        match (self, release.entry) {
            (
                Self::Lock {
                    lock,
                    known_servers,
                    ..
                },
                Some(entry),
            ) => request
                .locked_by(lock, entry)
                .with_known_servers(Arc::clone(known_servers)),
            _ => request,
        }
    }

    pub fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let no_provider = |request| {
            let cause = "the reviewer has no provider to ask for it";
            Err(Error::of_provider(ErrorKind::NoIndex, request, cause))
        };
        match self {
            Self::Lock {
                provider: Some(provider),
                ..
            } => provider.fetch(requests),
            Self::Lock { provider: None, .. } => requests.iter().map(no_provider).collect(),
            Self::Folder(shelf) => requests.iter().map(|request| shelf.take(request)).collect(),
        }
    }

    /// A provider may be anyone's, so the lock's digest is checked here too, on the open file.
    pub fn open(
        &self,
        release: Option<&Release<'_>>,
        fetched: &Fetched,
        engine: &Engine,
    ) -> Result<Wheel> {
        let wheel = fetched.target().open()?;
        let has_digests = release
            .and_then(|it| it.entry)
            .is_some_and(|entry| entry.hashes().next().is_some());
        if has_digests
            && !release.is_some_and(|it| is_locked_without_digest(it, fetched))
            && let Some(lock) = self.lock()
            && let Some(finding) = lock::check_wheel(lock, &wheel, engine)?
        {
            return Err(Error::new(
                ErrorKind::DigestMismatch,
                wheel.path(),
                finding.message(),
            ));
        }
        Ok(wheel)
    }
}

/// Some indexes give digests for only some wheels of a release, and uv locks what it gets.
pub(super) fn is_locked_without_digest(release: &Release<'_>, fetched: &Fetched) -> bool {
    let identity = Identity::Wheel(fetched.file_name().parts().canonical());
    let named = Vec::from_iter(release.files.iter().filter(|it| it.identity == identity));
    release.entry.is_some() && !named.is_empty() && named.iter().all(|it| it.digests.is_empty())
}

/// Whether an error says that there is no wheel, and not that one could not be had.
pub(super) fn has_no_wheel(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::OnlySdist | ErrorKind::NoFittingWheel
    )
}

//! A side of the review: its releases, and the way to their wheels.

use super::packages::{Form, Packages};
use super::release::Release;
use super::shelf::Shelf;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::{Fetched, SharedProvider, WheelRequest};
use crate::format::PackageSource;
use crate::lock::{self, Lock};
use crate::source::{Engine, Wheel};
use crate::text::quote;

pub(super) enum Supply<'a> {
    Lock {
        lock: &'a Lock,
        provider: Option<&'a SharedProvider>,
    },
    Folder(Shelf),
}

pub(super) struct Supplies<'a> {
    pub old: Supply<'a>,
    pub new: Supply<'a>,
}

impl<'a> Supply<'a> {
    pub fn of(
        packages: &'a Packages,
        provider: Option<&'a SharedProvider>,
        engine: &Engine,
    ) -> Result<Self> {
        Ok(match &packages.0 {
            Form::Lock(lock) => Self::Lock { lock, provider },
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
            return none(ErrorKind::OnlySdist, "it has only an sdist, and no wheel");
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
        let request = WheelRequest::new(release.name.clone(), version);
        Ok(match self.lock().zip(release.entry) {
            Some((lock, entry)) => request.locked_by(lock, entry),
            None => request,
        })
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

/// Whether an error says that there is no wheel, and not that one could not be had.
pub(super) fn has_no_wheel(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::OnlySdist | ErrorKind::NoFittingWheel
    )
}

//! The old or the new side of a review: its releases, and how to get their wheels.

use super::release::{Release, file_locations};
use super::result::ListedAt;
use super::roles::Roles;
use super::wheel_dir::WheelDir;
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::fetch::{Fetched, ONLY_AN_SDIST, SharedProvider, WheelRequest};
use crate::format::lock::source::server_of;
use crate::format::{PackageName, PackageSource, Version};
use crate::limits::{Limit, Limits};
use crate::lock::{self, Includes, Lock};
use crate::source::{Wheel, files};
use crate::text::quote;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The packages before or after an upgrade: a lock, or a folder of wheels.
#[derive(Clone, Debug)]
pub struct Packages {
    form: Form,
    pyproject: Option<String>,
    directory: Option<PathBuf>,
}

#[derive(Clone, Debug)]
enum Form {
    Lock(Box<Lock>),
    Folder(PathBuf),
    None,
}

impl Packages {
    /// Opens a folder, which is searched for wheels, or a lock. A lock is not trusted, so the files
    /// that it includes must be under its own folder.
    pub fn open(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let path = path.as_ref();
        if path.metadata().at(path)?.is_dir() {
            return Ok(Self::new(Form::Folder(path.to_owned())));
        }
        Lock::open_with(path, limits, Includes::UnderItsFolder).map(Self::from)
    }

    /// No package at all, as before a project's first lock.
    pub fn none() -> Self {
        Self::new(Form::None)
    }

    fn new(form: Form) -> Self {
        Self {
            form,
            pyproject: None,
            directory: None,
        }
    }

    /// Sets the text of the project's pyproject.toml, which tells its direct dependencies. The default
    /// is the file beside a lock that was opened from disk.
    #[must_use]
    pub fn with_pyproject(mut self, text: impl Into<String>) -> Self {
        self.pyproject = Some(text.into());
        self
    }

    /// Sets the directory in which the user has the lock, if it was read from a copy. Annotations then point there.
    #[must_use]
    pub fn with_directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = Some(directory.into());
        self
    }

    /// The line of the lock that names a release, or else the whole lock.
    pub(super) fn listing_of(
        &self,
        name: Option<&PackageName>,
        version: Option<&Version>,
    ) -> Option<ListedAt> {
        let lock = self.lock()?;
        let found = name.and_then(|name| lock.line_of(name, version));
        let path = found.map_or(lock.path(), |(path, _)| path);
        let moved = || {
            Some(
                self.directory
                    .as_ref()?
                    .join(path.strip_prefix(lock.path().parent()?).ok()?),
            )
        };
        Some(ListedAt {
            path: moved().unwrap_or_else(|| path.to_owned()),
            line: found.map(|(_, line)| line),
        })
    }

    pub(super) fn roles(&self, limits: &Limits) -> Roles {
        let Some(lock) = self.lock() else {
            return Roles::default();
        };
        let beside_the_lock = || {
            let path = lock
                .is_on_disk
                .then(|| lock.folder().join("pyproject.toml"))?;
            String::from_utf8(files::read(&path, Limit::MetadataSize, limits).ok()?).ok()
        };
        Roles::of(
            lock,
            self.pyproject.clone().or_else(beside_the_lock).as_deref(),
        )
    }

    /// The lock, unless the packages are a folder or none.
    pub fn lock(&self) -> Option<&Lock> {
        match &self.form {
            Form::Lock(lock) => Some(lock),
            Form::Folder(_) | Form::None => None,
        }
    }
}

impl From<Lock> for Packages {
    fn from(lock: Lock) -> Self {
        Self::new(Form::Lock(Box::new(lock)))
    }
}

/// One side's `Packages`, with what is needed to get their wheels.
pub(super) enum ReviewSide<'a> {
    Lock {
        lock: &'a Lock,
        provider: Option<&'a SharedProvider>,
        known_servers: Arc<[String]>,
    },
    Folder(WheelDir),
}

impl<'a> ReviewSide<'a> {
    pub fn new(
        packages: &'a Packages,
        provider: Option<&'a SharedProvider>,
        known_servers: &Arc<[String]>,
        engine: &Engine,
    ) -> Result<Self> {
        Ok(match &packages.form {
            Form::Lock(lock) => Self::Lock {
                lock,
                provider,
                known_servers: Arc::clone(known_servers),
            },
            Form::Folder(folder) => Self::Folder(WheelDir::read(folder, engine)?),
            Form::None => Self::Folder(WheelDir::default()),
        })
    }

    pub fn lock(&self) -> Option<&'a Lock> {
        match self {
            Self::Lock { lock, .. } => Some(lock),
            Self::Folder(_) => None,
        }
    }

    /// Whether the lock has `--no-binary` for the project.
    pub fn builds_from_source(&self, name: &PackageName) -> bool {
        let lock = self.lock();
        lock.is_some_and(|lock| lock.options.builds.includes(name.normalized()))
    }

    pub fn releases(&self) -> Vec<Release<'_>> {
        match self {
            Self::Lock { lock, .. } => Release::all_in(lock),
            Self::Folder(folder) => folder.releases(),
        }
    }

    /// The request for a release's wheel. `Err` says why the release surely has no wheel.
    pub fn request(&self, release: &Release<'_>) -> Result<WheelRequest> {
        let none = |kind, reason: &str| Err(Error::of_provider(kind, &release.name, reason));
        if release.has_only_sdist() {
            return none(ErrorKind::OnlySdist, ONLY_AN_SDIST);
        }
        let Some(version) = release.version.clone() else {
            let reason = match release.source() {
                None | Some(PackageSource::DefaultIndex | PackageSource::Index(_)) => {
                    "the lock does not pin its version".to_owned()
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

    /// The request that only asks whether a release without a wheel is yanked. There is none unless
    /// the release is pinned on an index.
    pub fn status_request(&self, release: &Release<'_>) -> Option<WheelRequest> {
        let request = self.request_for(release, release.version.clone()?);
        (self.lock().is_some() && request.is_from_index()).then(|| request.only_status())
    }

    fn request_for(&self, release: &Release<'_>, version: Version) -> WheelRequest {
        let request = WheelRequest::new(release.name.clone(), version);
        if let Self::Lock {
            lock,
            known_servers,
            ..
        } = self
            && let Some(entry) = release.entry
        {
            let request = request.locked_by(lock, entry);
            return request.with_known_servers(Arc::clone(known_servers));
        }
        request
    }

    pub fn fetch(&self, requests: &[WheelRequest]) -> Vec<Result<Fetched>> {
        let no_provider = |request| {
            let cause = "the `Reviewer` has no provider to download it with";
            Err(Error::of_provider(ErrorKind::NoIndex, request, cause))
        };
        match self {
            Self::Lock {
                provider: Some(provider),
                ..
            } => provider.fetch(requests),
            Self::Lock { provider: None, .. } => requests.iter().map(no_provider).collect(),
            Self::Folder(folder) => requests
                .iter()
                .map(|request| folder.find(request))
                .collect(),
        }
    }

    /// Opens a fetched wheel. A provider may be anyone's, so the lock's digest is checked here too,
    /// on the open file. Only a `Fetcher` can give an excerpt.
    pub fn open(
        &self,
        release: Option<&Release<'_>>,
        fetched: &Fetched,
        engine: &Engine,
    ) -> Result<Wheel> {
        let wheel = fetched.target().open()?;
        if let (Some(lock), Some(release)) = (self.lock(), release)
            && release.entry.is_some_and(|it| it.hashes().next().is_some())
            && !fetched.is_excerpt()
            && !release.locks_without_digest(fetched.file_name())
            && let Some(finding) = lock::check_wheel(lock, &wheel, engine)?
        {
            let kind = ErrorKind::DigestMismatch;
            return Err(Error::new(kind, wheel.path(), finding.message()));
        }
        Ok(wheel)
    }
}

/// The servers that the old side names, each as a URL without a path. Whoever writes the new lock
/// must not choose which other private hosts the reviewing machine sends requests to.
pub(super) fn known_servers(old: &Packages) -> Arc<[String]> {
    let Some(lock) = old.lock() else {
        return Arc::default();
    };
    let mut urls = Vec::from_iter(lock.search_locations().index.as_deref());
    urls.extend(lock.other_indexes().iter().map(String::as_str));
    for entry in lock.iter() {
        urls.extend(file_locations(entry));
        if let PackageSource::Index(url) | PackageSource::Url(url) = entry.source() {
            urls.push(url);
        }
    }
    let servers = BTreeSet::from_iter(urls.into_iter().filter_map(server_of));
    servers.into_iter().collect()
}

/// Whether an error says that there is no wheel, and not that fetching one failed.
pub(super) fn has_no_wheel(error: &Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::OnlySdist | ErrorKind::NoFittingWheel
    )
}

//! What a provider is asked for.

use super::choice::WheelChoice;
use super::likeness::{self, Likeness};
use crate::digest::Hash;
use crate::error::ParseError;
#[cfg(feature = "index")]
use crate::format::lock::SearchPlaces;
use crate::format::lock::wheel_at;
use crate::format::{LockedPackage, PackageName, Specifiers, TagSet, Version, WheelName};
use crate::lock::Lock;
use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

/// One wheel to fetch. It is parsed from `name==version`, `name@latest` or a wheel's URL, and never
/// from a bare name. It displays as its release, without any URL.
///
/// ```
/// use truewheel::{WheelName, WheelRequest};
///
/// let names: Vec<WheelName> = vec![
///     "demo-1.0-py3-none-any.whl".parse()?,
///     "demo-1.0-cp312-cp312-win_amd64.whl".parse()?,
/// ];
/// let request: WheelRequest = "demo==1.0".parse()?;
/// assert_eq!(request.choose(&names), Some(&names[0]));
/// assert_eq!(request.like("cp313-cp313-win_amd64".parse()?).choose(&names), Some(&names[1]));
/// assert!("demo".parse::<WheelRequest>().is_err());
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct WheelRequest {
    name: PackageName,
    version: Option<Version>,
    url: Option<String>,
    locked: Option<Locked>,
    pub(super) likeness: Option<Likeness>,
    pub(super) choice: WheelChoice,
    unwanted: Vec<Hash>,
    status: Status,
    /// In a review: the URLs of the servers that the old side names.
    #[cfg_attr(
        not(any(feature = "code", feature = "index")),
        expect(
            dead_code,
            reason = "only a review sets it, and only a fetcher reads it"
        )
    )]
    known_servers: Option<Arc<[String]>>,
}

/// Whether the caller asks if the release is yanked.
#[derive(Clone, Copy, PartialEq)]
enum Status {
    NotWanted,
    Wanted,
    /// The release is known to have no wheel to fetch, so the answer is an error in any case.
    #[cfg(any(feature = "code", feature = "index"))]
    OnlyWanted,
}

#[derive(Clone)]
struct Locked {
    entry: LockedPackage,
    folder: PathBuf,
    requires_python: Option<Specifiers>,
    #[cfg(feature = "index")]
    search_places: SearchPlaces,
}

impl WheelRequest {
    /// A wheel of this release.
    pub fn new(name: PackageName, version: Version) -> Self {
        Self {
            version: Some(version),
            ..Self::latest(name)
        }
    }

    /// A wheel of the newest release that is not yanked. That is a pre-release only if all are.
    pub fn latest(name: PackageName) -> Self {
        Self {
            name,
            version: None,
            url: None,
            locked: None,
            likeness: None,
            choice: WheelChoice::new(),
            unwanted: Vec::new(),
            status: Status::NotWanted,
            known_servers: None,
        }
    }

    /// A wheel that an entry of a lock vouches for. `None` if the entry pins no version.
    pub fn of_locked(lock: &Lock, entry: &LockedPackage) -> Option<Self> {
        let request = Self::new(entry.name().clone(), entry.version()?.clone());
        Some(request.locked_by(lock, entry))
    }

    pub(crate) fn locked_by(mut self, lock: &Lock, entry: &LockedPackage) -> Self {
        self.locked = Some(Locked {
            entry: entry.clone(),
            folder: lock.folder(),
            requires_python: lock.requires_python().cloned(),
            #[cfg(feature = "index")]
            search_places: lock.search_places().clone(),
        });
        self
    }

    /// Prefers the wheel that is most like one with these tags.
    pub fn like(mut self, tags: TagSet) -> Self {
        self.likeness = Some(Likeness::preferred(tags));
        self
    }

    /// Takes only a wheel that may have been installed with these tags in its WHEEL file.
    pub(crate) fn only_like(mut self, tags: TagSet, build: Option<&str>) -> Self {
        self.likeness = Some(Likeness::required(tags, build));
        self
    }

    /// Takes only a wheel for the platform or the Python that is chosen, if one is.
    pub fn choice(mut self, choice: WheelChoice) -> Self {
        self.choice = choice;
        self
    }

    /// Takes no file with one of these digests.
    pub fn except(mut self, digests: impl IntoIterator<Item = Hash>) -> Self {
        self.unwanted.extend(digests);
        self
    }

    /// Asks whether the file is yanked, even if it can be had without its index.
    pub fn with_status(mut self) -> Self {
        self.status = Status::Wanted;
        self
    }

    /// For a release without a fitting wheel. The error is `Withdrawn` if it is yanked.
    #[cfg(feature = "code")]
    pub(crate) fn only_status(mut self) -> Self {
        self.status = Status::OnlyWanted;
        self
    }

    /// Whether it comes from an index, and not from a URL, a path or a repository.
    #[cfg(any(feature = "code", feature = "index"))]
    pub(crate) fn is_of_an_index(&self) -> bool {
        self.url.is_none() && self.locked().is_none_or(|entry| entry.source().is_index())
    }

    /// Lets it lead to a private address only on one of these servers, or on one of the user's own.
    #[cfg(feature = "code")]
    pub(crate) fn with_known_servers(mut self, urls: Arc<[String]>) -> Self {
        self.known_servers = Some(urls);
        self
    }

    /// The project.
    pub fn name(&self) -> &PackageName {
        &self.name
    }

    /// The version, or `None` for the latest.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// The URL that it was parsed from, with any login.
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    /// Its entry in a lock, whose URLs and paths are not to be trusted.
    pub fn locked(&self) -> Option<&LockedPackage> {
        Some(&self.locked.as_ref()?.entry)
    }

    /// The folder that the paths of that entry start from.
    pub fn lock_folder(&self) -> Option<&Path> {
        Some(&self.locked.as_ref()?.folder)
    }

    /// The digests of files that will not do.
    pub fn unwanted(&self) -> &[Hash] {
        &self.unwanted
    }

    /// Whether the caller wants to know if the file is yanked.
    pub fn wants_status(&self) -> bool {
        self.status != Status::NotWanted
    }

    /// Whether a file is of the project and the version. As in pip, `==1.0` admits `1.0+cpu`.
    pub fn admits(&self, file: &WheelName) -> bool {
        *file.name() == self.name && self.admits_version(file.version())
    }

    pub(super) fn admits_version(&self, version: &Version) -> bool {
        match &self.version {
            None => true,
            Some(own) if own == version => true,
            Some(own) => *own == version.public() && self.admits_local(version),
        }
    }

    /// A requirement's `==1.0` admits `1.0+cpu`, and the exact version of another lock does not.
    fn admits_local(&self, version: &Version) -> bool {
        let is_locked_out = self.locked().is_some_and(|entry| !entry.admits(version));
        !self.requires_likeness() && (self.lock_names_files() || !is_locked_out)
    }

    pub(super) fn lock_names_files(&self) -> bool {
        let files = self.locked().map_or(&[][..], LockedPackage::files);
        files.iter().any(|file| file.name().is_some())
    }

    /// The Pythons that its lock is for, if that says.
    pub(super) fn locked_pythons(&self) -> Option<&Specifiers> {
        self.locked.as_ref()?.requires_python.as_ref()
    }

    pub(super) fn requires_likeness(&self) -> bool {
        self.likeness.as_ref().is_some_and(|it| it.is_required)
    }

    /// The wheel to take among those that it [admits](Self::admits). As in pip, the tags decide
    /// which wheels fit, and of those a local version such as `1.0+cpu` wins over `1.0`. Of equally
    /// good wheels it takes the first.
    ///
    /// That is the one for the [`choice`](Self::choice), if there is one. Otherwise it is one
    /// [`like`](Self::like) the other side's, a pure one, or this machine's for the newest CPython.
    /// Failing those, any will do for a lock or for a comparison.
    pub fn choose<'a>(
        &self,
        files: impl IntoIterator<Item = &'a WheelName>,
    ) -> Option<&'a WheelName> {
        let files = Vec::from_iter(files);
        let fitting = self.choose_fitting(&files);
        if fitting.is_some() || self.requires_likeness() || self.choice.is_set() {
            return fitting;
        }
        let takes_any = self.locked.is_some() || self.likeness.is_some();
        let files = self.by_version(&files).into_iter().flatten();
        files
            .filter(|file| takes_any || likeness::is_pure(file.tags()))
            .min_by_key(|file| Reverse(likeness::preference(file)))
    }

    /// Like `choose`, without its last resort.
    pub(super) fn choose_fitting<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let versions = self.by_version(files);
        let first_by = |pick: &dyn Fn(&[&'a WheelName]) -> Option<&'a WheelName>| {
            versions.iter().find_map(|files| pick(files))
        };
        let alike = |files: &[&'a WheelName]| self.likeness.as_ref()?.closest(files);
        let best = |files: &[&'a WheelName]| self.choice.best(files, self.locked_pythons());
        let best_pure = |files: &[&'a WheelName]| {
            let pure = files.iter().filter(|file| likeness::is_pure(file.tags()));
            best(&Vec::from_iter(pure.copied()))
        };

        if self.requires_likeness() {
            return first_by(&alike);
        }
        let chosen = if self.choice.is_set() {
            first_by(&best)
        } else if self.is_like_a_special_wheel() {
            first_by(&|files| alike(files).or_else(|| best_pure(files))).or_else(|| first_by(&best))
        } else {
            first_by(&|files| best_pure(files).or_else(|| best(files)))
        };
        chosen.or_else(|| first_by(&|files| self.choice.best_for_another_python(files)))
    }

    /// Whether the other side's wheel is for a platform or for Python 2. One that any Python 3
    /// takes says nothing of which wheel is wanted.
    fn is_like_a_special_wheel(&self) -> bool {
        self.likeness.as_ref().is_some_and(|likeness| {
            let mut tags = likeness.tags.iter();
            !likeness::is_pure(&likeness.tags) || tags.all(|tag| tag.python().starts_with("py2"))
        })
    }

    /// The files of the newest release, in one group for each local version, the highest first.
    fn by_version<'a>(&self, files: &[&'a WheelName]) -> Vec<Vec<&'a WheelName>> {
        let mut files = files.to_vec();
        files.retain(|file| self.admits(file));
        let newest = files.iter().map(|file| file.version().public()).max();
        files.retain(|file| Some(file.version().public()) == newest);
        // Among the files that a lock names, installers go by the tags alone.
        if self.lock_names_files() {
            return vec![files];
        }
        files.sort_by(|a, b| b.version().cmp(a.version()));
        let groups = files.chunk_by(|a, b| a.version() == b.version());
        groups.map(<[_]>::to_vec).collect()
    }

    fn of_url(url: &str) -> Result<Self, ParseError> {
        let Some(wheel) = wheel_at(url) else {
            let reason = "it does not end in a wheel's file name";
            return Err(ParseError::new("URL of a wheel", url, reason));
        };
        Ok(Self {
            url: Some(url.to_owned()),
            ..Self::new(wheel.name, wheel.version)
        })
    }
}

/// What only the fetcher asks.
#[cfg(feature = "index")]
impl WheelRequest {
    pub(super) fn known_servers(&self) -> Option<&[String]> {
        self.known_servers.as_deref()
    }

    pub(super) fn search_places(&self) -> Option<&SearchPlaces> {
        Some(&self.locked.as_ref()?.search_places)
    }

    pub(super) fn locked_digests(&self) -> impl Iterator<Item = &Hash> {
        self.locked().into_iter().flat_map(LockedPackage::hashes)
    }

    /// Whether its lock has a digest, so that any place may give the file.
    pub(super) fn is_vouched_for(&self) -> bool {
        self.locked_digests().next().is_some()
    }

    pub(super) fn wants_only_status(&self) -> bool {
        self.status == Status::OnlyWanted
    }
}

impl FromStr for WheelRequest {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let lower = text.to_ascii_lowercase();
        if lower.starts_with("http://") || lower.starts_with("https://") {
            return Self::of_url(text);
        }
        if let Some((name, url)) = text.split_once('@')
            && name.trim().parse::<PackageName>().is_ok()
            && url.trim_start().starts_with("http")
        {
            return url.trim().parse();
        }
        if let Some((name, version)) = text.split_once("==") {
            return Ok(Self::new(name.trim().parse()?, version.trim().parse()?));
        }
        match text.split_once('@') {
            Some((name, word)) if word.trim().eq_ignore_ascii_case("latest") => {
                Ok(Self::latest(name.trim().parse()?))
            }
            _ => {
                let reason = "expected `name==version`, `name@latest`, or an http or https URL";
                Err(ParseError::new("wheel to fetch", text, reason))
            }
        }
    }
}

impl fmt::Display for WheelRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.version {
            Some(version) => write!(f, "{}=={version}", self.name),
            None => write!(f, "{}@latest", self.name),
        }
    }
}

impl fmt::Debug for WheelRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WheelRequest({self})")
    }
}

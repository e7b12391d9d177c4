//! The request that a provider gets, and which of a release's wheels satisfies it.

use super::choice::{CPython, WheelChoice};
use super::tag_match::{TagMatch, is_pure, tie_break};
use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::lock::{SearchLocations, wheel_at};
use crate::format::{LockedPackage, PackageName, Specifiers, TagSet, Version, WheelName};
use crate::lock::Lock;
use std::cmp::Reverse;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

/// A request for one wheel, parsed from `name==version`, `name@latest` or a wheel's URL. A bare
/// name is an error. `Display` shows the release and never a URL.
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
    lock: Option<LockContext>,
    pub(super) tag_match: Option<TagMatch>,
    pub(super) choice: WheelChoice,
    unwanted: Vec<Hash>,
    /// The one wheel that will do.
    file: Option<WheelName>,
    /// Whether an excerpt will do for a large wheel.
    pub(super) takes_an_excerpt: bool,
    pub(super) wanted: Wanted,
    /// The URLs of the servers that the old side of a review names.
    pub(super) known_servers: Option<Arc<[String]>>,
}

/// Whether the caller wants the file, its yank status, or both.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wanted {
    File,
    FileAndStatus,
    /// The release is known to have no wheel to fetch, so the result is an error in any case.
    Status,
}

/// A package's entry in a lock, with the settings of the lock that affect fetching.
#[derive(Clone)]
struct LockContext {
    entry: LockedPackage,
    folder: PathBuf,
    requires_python: Option<Specifiers>,
    search_locations: SearchLocations,
}

impl WheelRequest {
    /// Requests a wheel of this release.
    pub fn new(name: PackageName, version: Version) -> Self {
        Self {
            version: Some(version),
            ..Self::latest(name)
        }
    }

    /// Requests the newest release that is not yanked. That is a pre-release only if all are.
    pub fn latest(name: PackageName) -> Self {
        Self {
            name,
            version: None,
            url: None,
            lock: None,
            tag_match: None,
            choice: WheelChoice::new(),
            unwanted: Vec::new(),
            file: None,
            takes_an_excerpt: false,
            wanted: Wanted::File,
            known_servers: None,
        }
    }

    /// Requests a wheel that a lock's entry allows. Returns `None` if the entry pins no version.
    pub fn of_locked(lock: &Lock, entry: &LockedPackage) -> Option<Self> {
        let request = Self::new(entry.name().clone(), entry.version()?.clone());
        Some(request.locked_by(lock, entry))
    }

    pub(crate) fn locked_by(mut self, lock: &Lock, entry: &LockedPackage) -> Self {
        self.lock = Some(LockContext {
            entry: entry.clone(),
            folder: lock.folder(),
            requires_python: lock.requires_python().cloned(),
            search_locations: lock.search_locations().clone(),
        });
        self
    }

    /// Prefers the wheel whose tags are closest to these.
    pub fn like(mut self, tags: TagSet) -> Self {
        self.tag_match = Some(TagMatch {
            tags,
            build: None,
            is_required: false,
        });
        self
    }

    /// Accepts only a wheel that may have been installed with these tags in its WHEEL file.
    pub(crate) fn only_like(mut self, tags: TagSet, build: Option<&str>) -> Self {
        self.tag_match = Some(TagMatch {
            tags,
            build: build.map(str::to_owned),
            is_required: true,
        });
        self
    }

    /// Accepts only the wheel of this name.
    pub(crate) fn only_file(mut self, file: &WheelName) -> Self {
        self.file = Some(file.clone());
        self.only_like(file.tags().clone(), file.build())
    }

    /// Lets a `Fetcher` give only the directory and the members that can run as text, if the wheel is large.
    pub(crate) fn or_an_excerpt(mut self) -> Self {
        self.takes_an_excerpt = true;
        self
    }

    /// Accepts only a wheel for the chosen platform and Python, as far as they are set.
    pub fn choice(mut self, choice: WheelChoice) -> Self {
        self.choice = choice;
        self
    }

    /// Rejects every file that has one of these digests.
    pub(crate) fn except(mut self, digests: impl IntoIterator<Item = Hash>) -> Self {
        self.unwanted.extend(digests);
        self
    }

    /// Also asks whether the file is yanked, even if fetching it needs no index.
    pub fn with_status(mut self) -> Self {
        self.wanted = Wanted::FileAndStatus;
        self
    }

    /// Asks only whether a release without a fitting wheel is yanked. If so, the error is `Withdrawn`.
    pub(crate) fn only_status(mut self) -> Self {
        self.wanted = Wanted::Status;
        self
    }

    /// Whether the package comes from an index, and not from a URL, a path or a repository.
    pub(crate) fn is_from_index(&self) -> bool {
        self.url.is_none() && self.locked().is_none_or(|entry| entry.source().is_index())
    }

    /// Forbids private addresses, except on these servers and on the user's own.
    pub(crate) fn with_known_servers(mut self, urls: Arc<[String]>) -> Self {
        self.known_servers = Some(urls);
        self
    }

    /// The project's name.
    pub fn name(&self) -> &PackageName {
        &self.name
    }

    /// The requested version, or `None` for the latest.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// The wheel's file name, if no other wheel of the release will do. [`choose`](Self::choose) obeys it.
    pub fn file_name(&self) -> Option<&WheelName> {
        self.file.as_ref()
    }

    /// The URL that the request was parsed from, including any credentials.
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    /// The package's entry in a lock. The entry's URLs and paths are untrusted input.
    pub fn locked(&self) -> Option<&LockedPackage> {
        Some(&self.lock.as_ref()?.entry)
    }

    /// The directory that the paths in the lock's entry are relative to.
    pub fn lock_folder(&self) -> Option<&Path> {
        Some(&self.lock.as_ref()?.folder)
    }

    /// The digests of files that the caller does not want.
    pub fn unwanted(&self) -> &[Hash] {
        &self.unwanted
    }

    /// Whether the caller wants to know if the file is yanked.
    pub fn wants_status(&self) -> bool {
        self.wanted != Wanted::File
    }

    /// Whether a file is of the requested release, and has the requested [name](Self::file_name) if
    /// there is one. As in pip, `==1.0` admits `1.0+cpu`.
    pub fn admits(&self, file: &WheelName) -> bool {
        let is_named = |wanted: &WheelName| wanted.parts().canonical() == file.parts().canonical();
        *file.name() == self.name
            && self.admits_version(file.version())
            && self.file.as_ref().is_none_or(is_named)
    }

    pub(super) fn admits_version(&self, version: &Version) -> bool {
        match &self.version {
            None => true,
            Some(own) if own == version => true,
            Some(own) => *own == version.public() && self.admits_local(version),
        }
    }

    /// `==1.0` in a requirements file admits `1.0+cpu`. The exact version in other locks does not.
    fn admits_local(&self, version: &Version) -> bool {
        let is_locked_out = self.locked().is_some_and(|entry| !entry.admits(version));
        let is_for_an_install = self.requires_tag_match() && self.file.is_none();
        !is_for_an_install && (self.lock_names_files() || !is_locked_out)
    }

    pub(super) fn lock_names_files(&self) -> bool {
        let files = self.locked().map_or(&[][..], LockedPackage::files);
        files.iter().any(|file| file.name().is_some())
    }

    /// The Pythons to choose a wheel for, newest first.
    pub(super) fn pythons(&self) -> Vec<CPython> {
        let locked = self
            .lock
            .as_ref()
            .and_then(|it| it.requires_python.as_ref());
        self.choice.pythons(locked)
    }

    pub(super) fn search_locations(&self) -> Option<&SearchLocations> {
        Some(&self.lock.as_ref()?.search_locations)
    }

    pub(super) fn locked_digests(&self) -> impl Iterator<Item = &Hash> {
        self.locked().into_iter().flat_map(LockedPackage::hashes)
    }

    /// With a digest in the lock, the file can safely come from any server.
    pub(super) fn has_locked_digest(&self) -> bool {
        self.locked_digests().next().is_some()
    }

    pub(super) fn requires_tag_match(&self) -> bool {
        self.tag_match.as_ref().is_some_and(|it| it.is_required)
    }

    /// Chooses among the wheels that the request [admits](Self::admits). As in pip, the tags decide
    /// which wheels fit, and among those a local version such as `1.0+cpu` wins over `1.0`. Of
    /// equally good wheels, the first wins.
    ///
    /// A [`choice`](Self::choice) of platform or Python decides if there is one. Otherwise the order
    /// is a wheel [`like`](Self::like) the other side's, a pure one, and this machine's for the
    /// newest CPython. If none of those exists, any wheel will do for a lock or for a comparison.
    pub fn choose<'a>(
        &self,
        files: impl IntoIterator<Item = &'a WheelName>,
    ) -> Option<&'a WheelName> {
        let files = Vec::from_iter(files);
        let fitting = self.choose_fitting(&files);
        if fitting.is_some() || self.requires_tag_match() || self.choice.is_set() {
            return fitting;
        }
        let accepts_any = self.lock.is_some() || self.tag_match.is_some();
        let files = self.by_local_version(&files).into_iter().flatten();
        files
            .filter(|file| accepts_any || is_pure(file.tags()))
            .min_by_key(|file| Reverse(tie_break(file)))
    }

    /// Chooses like [`choose`](Self::choose), but never falls back on a wheel that does not fit.
    pub(super) fn choose_fitting<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let versions = self.by_local_version(files);
        let first_by = |pick: &dyn Fn(&[&'a WheelName]) -> Option<&'a WheelName>| {
            versions.iter().find_map(|files| pick(files))
        };
        let pythons = self.pythons();
        let closest = |files: &[&'a WheelName]| self.tag_match.as_ref()?.closest(files);
        let best = |files: &[&'a WheelName]| self.choice.best_wheel(&pythons, files);
        let best_pure = |files: &[&'a WheelName]| {
            let pure = files.iter().filter(|file| is_pure(file.tags()));
            best(&Vec::from_iter(pure.copied()))
        };

        if self.requires_tag_match() {
            return first_by(&closest);
        }
        let chosen = if self.choice.is_set() {
            first_by(&best)
        } else if self.tag_match.as_ref().is_some_and(TagMatch::is_specific) {
            let closest_or_pure = first_by(&|files| closest(files).or_else(|| best_pure(files)));
            closest_or_pure.or_else(|| first_by(&best))
        } else {
            first_by(&|files| best_pure(files).or_else(|| best(files)))
        };
        chosen.or_else(|| first_by(&|files| self.choice.best_for_any_python(files)))
    }

    /// The files of the newest release, in one group for each local version, the highest first.
    fn by_local_version<'a>(&self, files: &[&'a WheelName]) -> Vec<Vec<&'a WheelName>> {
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

    fn from_url(url: &str) -> Result<Self, ParseError> {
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

impl FromStr for WheelRequest {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let lower = text.to_ascii_lowercase();
        if lower.starts_with("http://") || lower.starts_with("https://") {
            return Self::from_url(text);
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

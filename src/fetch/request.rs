//! What a provider is asked for.

use super::choice::WheelChoice;
use super::likeness::{self, Likeness};
use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::lock::wheel_at;
use crate::format::{LockedPackage, PackageName, TagSet, Version, WheelName};
use crate::lock::Lock;
use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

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
/// # Ok::<(), truewheel::ParseError>(())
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
    wants_status: bool,
}

#[derive(Clone)]
struct Locked {
    entry: LockedPackage,
    folder: PathBuf,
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
            wants_status: false,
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
        self.wants_status = true;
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
        self.wants_status
    }

    /// Whether a file is of the project and the version. As in pip, `==1.0` admits `1.0+cpu`.
    pub fn admits(&self, file: &WheelName) -> bool {
        *file.name() == self.name && self.admits_version(file.version())
    }

    pub(super) fn admits_version(&self, version: &Version) -> bool {
        match &self.version {
            None => true,
            Some(own) if own == version => true,
            Some(own) => !self.requires_likeness() && *own == version.public(),
        }
    }

    pub(super) fn requires_likeness(&self) -> bool {
        self.likeness.as_ref().is_some_and(|it| it.is_required)
    }

    /// The wheel to take among those that it [admits](Self::admits), of the very version if that is
    /// there, or else of the newest.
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
        let is_picky = self.requires_likeness() || self.choice.is_set();
        if is_picky || (self.locked.is_none() && self.likeness.is_none()) {
            return fitting;
        }
        fitting.or_else(|| self.of_one_release(&files).first().copied())
    }

    /// Like `choose`, without its last resort.
    pub(super) fn choose_fitting<'a>(&self, files: &[&'a WheelName]) -> Option<&'a WheelName> {
        let files = self.of_one_release(files);
        let alike = self.likeness.as_ref().and_then(|it| it.closest(&files));
        if self.requires_likeness() {
            return alike;
        }
        if self.choice.is_set() {
            return self.choice.best(&files);
        }
        let pure = files.iter().find(|file| likeness::is_pure(file.tags()));
        alike.or(pure.copied()).or_else(|| self.choice.best(&files))
    }

    /// In the order of preference.
    fn of_one_release<'a>(&self, files: &[&'a WheelName]) -> Vec<&'a WheelName> {
        let mut files = files.to_vec();
        files.retain(|file| self.admits(file));
        let versions = files.iter().map(|file| file.version());
        let version = versions.max_by_key(|it| (Some(*it) == self.version(), *it));
        files.retain(|file| Some(file.version()) == version);
        likeness::sort_by_preference(&mut files);
        files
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

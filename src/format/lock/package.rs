//! One package of a lock, and its files.

use super::file_reference::Digests;
use super::source::PackageSource;
use crate::digest::Hash;
use crate::format::requirements::pinned::{Candidate, Pinned};
use crate::format::{Marker, PackageName, Specifiers, Version};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::fmt;

/// One entry of a [`Lock`](crate::Lock). A project has one for each version, or for each line of a
/// requirements or constraints file.
///
/// An entry displays as a requirement. Serde writes the fields `name`, `version`, `specifiers` and
/// `files`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockedPackage {
    pub(super) name: PackageName,
    pub(super) pin: Pin,
    pub(super) files: Vec<LockedFile>,
    pub(crate) scope: Scope,
    /// The marker of an entry in pylock.toml or Pipfile.lock.
    pub(super) marker: Option<Box<str>>,
    /// Whether the lock asks for the package to be installed, which a constraint does not.
    pub(crate) is_wanted: bool,
    pub(crate) source: PackageSource,
    pub(crate) sdist: Option<LockedSdist>,
    /// Any other files that are not wheels, such as a second sdist.
    pub(crate) further_files: Vec<LockedSdist>,
    /// The folder that is built, inside its repository or archive.
    pub(crate) subdirectory: Option<Box<str>>,
    /// The name by which Poetry looks its index up. It ignores the URL in the lock.
    pub(crate) index_name: Option<Box<str>>,
    /// Weak digests cannot verify a file, but a change in one shows that the file has changed.
    pub(crate) weak_digests: Vec<FileDigest>,
    /// The compressed copies of the wheels, which some versions of uv install in their place.
    pub(crate) zstd_copies: Vec<FileDigest>,
    pub(crate) format: LockFormat,
}

/// The kind of lock that an entry is from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum LockFormat {
    #[default]
    Requirements,
    Pylock,
    Uv,
    Poetry,
    Pdm,
    Pipfile,
}

/// A digest as the lock spells it, which is only ever compared with another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FileDigest {
    /// The file's name, which is empty if the digest stands for any file of the release.
    pub file: Box<str>,
    pub digest: Box<str>,
}

impl FileDigest {
    pub(super) fn new(file: &str, digest: &str) -> Self {
        Self {
            file: file.into(),
            digest: digest.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct LockedSdist {
    pub name: Box<str>,
    pub hashes: Box<[Hash]>,
    pub location: Option<Box<str>>,
}

/// How an entry combines with the other entries of the same project.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Scope {
    /// An entry of a TOML or JSON lock. A wheel needs to match only one such entry.
    Alternative,
    /// A line of a requirements file. A wheel must meet all of these.
    Everywhere,
    /// A line with a marker. For at least one marker, a wheel must match all the lines that have it.
    Where(Box<Marker>),
}

/// What an entry says of the version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pin {
    Exact(Box<Pinned>),
    /// A line of a requirements file, which may not be a pin at all.
    Requirement {
        specifiers: Specifiers,
        pinned: Option<Box<Pinned>>,
    },
    /// A folder, a repository or a URL, whose version the lock does not tell.
    Source,
}

impl Pin {
    pub fn exact(version: Version) -> Self {
        Self::Exact(Box::new(Pinned::exactly(version)))
    }

    pub fn requirement(specifiers: Specifiers) -> Self {
        Self::Requirement {
            pinned: Pinned::from_specifiers(&specifiers).map(Box::new),
            specifiers,
        }
    }

    fn pinned(&self) -> Option<&Pinned> {
        match self {
            Self::Exact(pinned) => Some(pinned),
            Self::Requirement { pinned, .. } => pinned.as_deref(),
            Self::Source => None,
        }
    }
}

impl LockedPackage {
    pub(super) fn new(name: PackageName, pin: Pin) -> Self {
        Self {
            name,
            pin,
            files: Vec::new(),
            scope: Scope::Alternative,
            marker: None,
            is_wanted: true,
            source: PackageSource::DefaultIndex,
            sdist: None,
            further_files: Vec::new(),
            subdirectory: None,
            index_name: None,
            weak_digests: Vec::new(),
            zstd_copies: Vec::new(),
            format: LockFormat::default(),
        }
    }

    /// Makes an entry whose digests are not tied to file names, and may match any file of the release.
    pub(super) fn with_digests(name: PackageName, pin: Pin, digests: Digests) -> Self {
        let mut package = Self::new(name, pin);
        if !digests.strong.is_empty() {
            package.files.push(LockedFile {
                name: None,
                canonical_name: None,
                hashes: digests.strong.into(),
                stated_size: None,
                is_size_binding: false,
                location: None,
                upload_time: None,
            });
        }
        package.add_weak_digests("", digests.weak);
        package
    }

    pub(super) fn add_weak_digests(&mut self, file: &str, digests: Vec<String>) {
        let digests = digests.iter().map(|digest| FileDigest::new(file, digest));
        self.weak_digests.extend(digests);
    }

    /// The project.
    pub fn name(&self) -> &PackageName {
        &self.name
    }

    /// The locked version. A range has none, nor has a folder, a repository or a URL whose version
    /// the lock does not tell.
    pub fn version(&self) -> Option<&Version> {
        self.pin.pinned()?.version.as_ref()
    }

    /// The version clauses of a line of a requirements file.
    pub fn specifiers(&self) -> Option<&Specifiers> {
        match &self.pin {
            Pin::Requirement { specifiers, .. } => Some(specifiers),
            Pin::Exact(_) | Pin::Source => None,
        }
    }

    /// Whether the entry locks this version. A range locks none, and a source of unknown version matches any.
    pub fn admits(&self, version: &Version) -> bool {
        self.admits_candidate(&Candidate::new(version))
    }

    pub(crate) fn admits_candidate(&self, candidate: &Candidate) -> bool {
        match self.pin.pinned() {
            Some(pinned) => pinned.admits(candidate),
            None => self.pin == Pin::Source,
        }
    }

    /// Whether the entry is a range that contains this version.
    pub(crate) fn has_in_range(&self, version: &Version) -> bool {
        match &self.pin {
            Pin::Requirement { specifiers, pinned } => {
                pinned.is_none() && specifiers.contains(version)
            }
            Pin::Exact(_) | Pin::Source => false,
        }
    }

    /// The entry's wheels. The digests on a line of a requirements file make one file without a
    /// name.
    pub fn files(&self) -> &[LockedFile] {
        &self.files
    }

    /// The marker under which the package is installed, in the formats whose installers go by one.
    pub(crate) fn marker(&self) -> Option<&str> {
        match &self.scope {
            Scope::Where(marker) => Some(marker.as_str()),
            Scope::Alternative | Scope::Everywhere => self.marker.as_deref(),
        }
    }

    /// Where the package comes from.
    pub fn source(&self) -> &PackageSource {
        &self.source
    }

    /// Whether the lock names an sdist of the package. A requirements file names no file of an
    /// index.
    pub fn has_sdist(&self) -> bool {
        self.sdist.is_some()
    }

    /// The strong digests of each file, under the same names as in `weak_digests`.
    pub(crate) fn named_digests(&self) -> Vec<(&str, &[Hash])> {
        let mut files = Vec::new();
        for file in &self.files {
            files.push((file.canonical_name().unwrap_or_default(), file.hashes()));
        }
        for file in self.sdist.iter().chain(&self.further_files) {
            files.push((&file.name, &file.hashes));
        }
        if files.is_empty() {
            return vec![("", &[])];
        }
        files
    }

    /// Whether the installer checks the digests: never for a repository, and in Pipenv only for an index.
    pub(crate) fn has_checked_digests(&self) -> bool {
        match self.source {
            PackageSource::DefaultIndex | PackageSource::Index(_) => true,
            PackageSource::Url(_) | PackageSource::Path(_) => self.format != LockFormat::Pipfile,
            PackageSource::Repository(_) => false,
        }
    }

    /// The digests of all the entry's files.
    pub fn hashes(&self) -> impl Iterator<Item = &Hash> {
        self.files.iter().flat_map(LockedFile::hashes)
    }
}

impl fmt::Display for LockedPackage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.specifiers(), self.version()) {
            (Some(specifiers), _) => write!(f, "{}{specifiers}", self.name),
            (None, Some(version)) => write!(f, "{}=={version}", self.name),
            (None, None) => write!(f, "{}", self.name),
        }
    }
}

impl Serialize for LockedPackage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("LockedPackage", 4)?;
        fields.serialize_field("name", self.name())?;
        fields.serialize_field("version", &self.version())?;
        fields.serialize_field("specifiers", &self.specifiers())?;
        fields.serialize_field("files", self.files())?;
        fields.end()
    }
}

/// A file of a [`LockedPackage`]. It is serialized as its `name` and `hashes`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LockedFile {
    pub(super) name: Option<Box<str>>,
    #[serde(skip)]
    pub(super) canonical_name: Option<Box<str>>,
    pub(super) hashes: Box<[Hash]>,
    #[serde(skip)]
    pub(crate) stated_size: Option<u64>,
    /// Only pylock.toml has installers check a size.
    #[serde(skip)]
    pub(super) is_size_binding: bool,
    #[serde(skip)]
    pub(super) location: Option<Box<str>>,
    #[serde(skip)]
    pub(super) upload_time: Option<Box<str>>,
}

impl LockedFile {
    /// The size in bytes, if installers must check it, as in pylock.toml.
    pub fn size(&self) -> Option<u64> {
        self.stated_size.filter(|_| self.is_size_binding)
    }

    /// The file's URL, or its path from the lock's folder, as the lock spells it.
    pub fn location(&self) -> Option<&str> {
        self.location.as_deref()
    }

    /// The time of the upload as the lock spells it, which should follow RFC 3339.
    pub fn upload_time(&self) -> Option<&str> {
        self.upload_time.as_deref()
    }

    /// The file name, which parses as a [`WheelName`](crate::WheelName). A requirements file and
    /// Pipfile.lock give none, since their digests stand for any file of the version.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The digests, without those of weak or unknown algorithms. All those of a named file must
    /// match, while those of an unnamed one are alternatives.
    pub fn hashes(&self) -> &[Hash] {
        &self.hashes
    }

    /// The normalized file name, for comparing different spellings.
    pub(crate) fn canonical_name(&self) -> Option<&str> {
        self.canonical_name.as_deref()
    }
}

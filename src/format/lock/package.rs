//! One package of a lock, and its files.

use crate::digest::Hash;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::specifier::Specifiers;
use crate::format::requirements::version::Version;
use crate::format::wheel::wheel_name::{WheelName, WheelNameParts};
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::fmt;

/// One entry of a [`Lock`](crate::Lock). A project has one for each version that the lock allows.
///
/// It displays as a requirement, and is serialized as its `name`, `version`, `specifiers` and
/// `files`.
///
/// ```
/// let lock = truewheel::Lock::from_bytes("requirements.txt", b"Demo == 1.0\nidna>=3\n")?;
/// let [demo, idna] = lock.packages() else { panic!() };
/// assert_eq!(demo.version(), Some(&"1.0".parse()?));
/// assert_eq!((idna.version(), &*idna.to_string()), (None, "idna>=3"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LockedPackage {
    pub(super) name: PackageName,
    pub(super) pin: Pin,
    pub(super) files: Vec<LockedFile>,
}

/// What an entry says of the version.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pin {
    Exact(Box<Version>),
    /// A line of a requirements file, which may not be a pin at all.
    Requirement {
        specifiers: Specifiers,
        version: Option<Box<Version>>,
    },
    /// A folder, a repository or a URL, whose version the lock does not tell.
    Source,
}

impl Pin {
    pub fn exact(version: Version) -> Self {
        Self::Exact(Box::new(version))
    }

    pub fn requirement(specifiers: Specifiers) -> Self {
        Self::Requirement {
            version: specifiers.pinned_version().map(Box::new),
            specifiers,
        }
    }
}

impl LockedPackage {
    /// The project.
    pub fn name(&self) -> &PackageName {
        &self.name
    }

    /// The version that is locked. It is `None` for a range, and for a folder, a repository or a
    /// URL whose version the lock does not tell.
    pub fn version(&self) -> Option<&Version> {
        match &self.pin {
            Pin::Exact(version) => Some(version),
            Pin::Requirement { version, .. } => version.as_deref(),
            Pin::Source => None,
        }
    }

    /// The version clauses of a line of a requirements file.
    pub fn specifiers(&self) -> Option<&Specifiers> {
        match &self.pin {
            Pin::Requirement { specifiers, .. } => Some(specifiers),
            Pin::Exact(_) | Pin::Source => None,
        }
    }

    /// Whether the entry locks this version. A range locks none, and a source of unknown version
    /// stands for any.
    pub fn admits(&self, version: &Version) -> bool {
        match &self.pin {
            Pin::Exact(pinned) => **pinned == *version,
            Pin::Requirement { specifiers, .. } => {
                specifiers.is_pin() && specifiers.contains(version)
            }
            Pin::Source => true,
        }
    }

    /// Its wheels. The digests on a line of a requirements file make one file without a name.
    pub fn files(&self) -> &[LockedFile] {
        &self.files
    }

    /// The digests of all its files.
    pub fn hashes(&self) -> impl Iterator<Item = &Hash> {
        self.files.iter().flat_map(LockedFile::hashes)
    }
}

impl fmt::Display for LockedPackage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pin {
            Pin::Exact(version) => write!(f, "{}=={version}", self.name),
            Pin::Requirement { specifiers, .. } => write!(f, "{}{specifiers}", self.name),
            Pin::Source => write!(f, "{}", self.name),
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
///
/// ```
/// let lock = truewheel::Lock::open("tests/data/locks/uv.lock")?;
/// let file = &lock.entries(&"demo".parse()?)[0].files()[0];
/// assert_eq!(file.name(), Some("demo-1.0-py3-none-any.whl"));
/// assert_eq!(file.hashes()[0].algorithm(), truewheel::Algorithm::Sha256);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct LockedFile {
    pub(super) name: Option<Box<str>>,
    pub(super) hashes: Box<[Hash]>,
}

impl LockedFile {
    /// The file name, which parses as a [`WheelName`]. It is `None` in a requirements file, whose
    /// digests stand for any file of the version.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its digests, but for those of weak or unknown algorithms. Those of a named file must all
    /// hold, and the others are alternatives.
    pub fn hashes(&self) -> &[Hash] {
        &self.hashes
    }

    /// Whether the lock gives it this name, in any spelling.
    pub(crate) fn is_named(&self, wheel: &WheelName) -> bool {
        let Some(name) = self.name() else {
            return false;
        };
        WheelNameParts::parse(name).is_ok_and(|parts| parts == *wheel.parts())
    }
}

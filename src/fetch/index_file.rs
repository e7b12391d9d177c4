//! What an index says of one file of a release.

use crate::digest::Hash;
use crate::format::WheelName;
use crate::text::{shorten, shorten_value};
use serde::{Deserialize, Serialize};
use std::fmt;

/// A wheel or an sdist, as [`Provider::list`](crate::Provider::list) gives it.
// The cache stores these, so the field names are part of its format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct IndexFile {
    /// The file name.
    pub name: String,
    /// The SHA-256 that the index gives.
    pub sha256: Option<Hash>,
    /// The reason for yanking, if the file is yanked.
    pub yanked: Option<String>,
    /// The publishers in the file's provenance (PEP 740). A file without provenance has none.
    pub publishers: Vec<Publisher>,
}

impl IndexFile {
    /// Describes a file of which only the name is known.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            sha256: None,
            yanked: None,
            publishers: Vec::new(),
        }
    }

    /// The parsed name, if the file is a wheel.
    pub fn wheel_name(&self) -> Option<WheelName> {
        self.name.parse().ok()
    }
}

/// Who uploaded a file, by the word of its index. `Display` gives both parts, unescaped.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Publisher {
    kind: String,
    identity: String,
}

impl Publisher {
    /// Describes a publisher. Very long parts are cut.
    pub fn new(kind: &str, identity: &str) -> Self {
        const LONGEST_IDENTITY: usize = 300;
        Self {
            kind: shorten_value(kind).into_owned(),
            identity: shorten(identity, LONGEST_IDENTITY).into_owned(),
        }
    }

    /// The service that vouches for the upload, such as `GitHub`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// The repository, or else the account or project, at that service.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Whether both are the same. The services ignore letter case.
    pub fn is_same(&self, other: &Self) -> bool {
        self.kind.eq_ignore_ascii_case(&other.kind)
            && self.identity.eq_ignore_ascii_case(&other.identity)
    }
}

impl fmt::Display for Publisher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(format!("{} {}", self.kind, self.identity).trim_end())
    }
}

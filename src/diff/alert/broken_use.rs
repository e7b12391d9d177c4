//! The details of an alert about a line that an upgrade breaks, and their JSON.

use crate::format::{PackageName, Version};
use serde::ser::{Serialize, SerializeStruct, Serializer};

/// What a review knows of a broken line, beside the alert's path, line and name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BrokenUse {
    pub(crate) package: PackageName,
    pub(crate) version: Option<Version>,
    pub(crate) source: String,
    /// The broken line and those around it, each with its number.
    pub(crate) context: Vec<(usize, String)>,
    pub(crate) other_lines: Vec<usize>,
    pub(crate) old_signature: Option<String>,
    pub(crate) new_signature: Option<String>,
    pub(crate) moved_to: Option<String>,
    pub(crate) reached_by: Option<ReachedBy>,
}

/// What is sure to run a line of a dependency, through imports and calls that have no condition.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReachedBy {
    /// Importing the dependency's top-level package.
    Import,
    /// Running the dependency's command of this name.
    Command(String),
    /// Importing a module that the project's own code imports.
    Project,
    /// None of those is sure to run the line, though any may.
    NothingKnown,
}

impl BrokenUse {
    /// The package whose change breaks the line.
    pub fn package(&self) -> &PackageName {
        &self.package
    }

    /// That package's new version, unless it is removed.
    pub fn version(&self) -> Option<&Version> {
        self.version.as_ref()
    }

    /// The line of source, without its indentation and perhaps shortened. The text is not escaped.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The later lines of the same file that break on the same name.
    pub fn other_lines(&self) -> &[usize] {
        &self.other_lines
    }

    /// For a call or an override, the signature before the upgrade. A long one has `…` for the
    /// parameters that did not change.
    pub fn old_signature(&self) -> Option<&str> {
        self.old_signature.as_deref()
    }

    /// The signature after the upgrade, likewise.
    pub fn new_signature(&self) -> Option<&str> {
        self.new_signature.as_deref()
    }

    /// The dotted name under which the package now has the same thing, if it has moved.
    pub fn moved_to(&self) -> Option<&str> {
        self.moved_to.as_deref()
    }

    /// What is sure to run the line, or `None` for a line of the project's own code.
    pub fn reached_by(&self) -> Option<&ReachedBy> {
        self.reached_by.as_ref()
    }
}

impl Serialize for BrokenUse {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (reached_by, command) = match &self.reached_by {
            Some(ReachedBy::Import) => (Some("import"), None),
            Some(ReachedBy::Command(name)) => (Some("command"), Some(name)),
            Some(ReachedBy::Project) => (Some("project"), None),
            Some(ReachedBy::NothingKnown) => (Some("unknown"), None),
            None => (None, None),
        };
        let mut json = serializer.serialize_struct("BrokenUse", 9)?;
        json.serialize_field("package", self.package.normalized())?;
        json.serialize_field("version", &self.version().map(Version::as_str))?;
        json.serialize_field("source", &self.source)?;
        json.serialize_field("other_lines", &self.other_lines)?;
        json.serialize_field("old_signature", &self.old_signature)?;
        json.serialize_field("new_signature", &self.new_signature)?;
        json.serialize_field("moved_to", &self.moved_to)?;
        json.serialize_field("reached_by", &reached_by)?;
        json.serialize_field("command", &command)?;
        json.end()
    }
}

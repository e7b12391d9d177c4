//! Finds which release a directory's pyproject.toml describes.

use crate::format::{PackageName, Version, WheelName};
use crate::limits::{Limit, Limits};
use crate::source::files;
use serde::Deserialize;
use std::path::Path;

#[derive(Deserialize)]
struct Document {
    project: Option<Project>,
    tool: Option<Tools>,
}

#[derive(Deserialize)]
struct Tools {
    poetry: Option<Project>,
}

#[derive(Deserialize)]
pub(crate) struct Project {
    name: Option<PackageName>,
    version: Option<Version>,
}

impl Project {
    /// Reads the name and version. Returns `None` if pyproject.toml cannot be read or describes no project.
    pub fn in_folder(folder: &Path, limits: &Limits) -> Option<Self> {
        let bytes =
            files::read(&folder.join("pyproject.toml"), Limit::MetadataSize, limits).ok()?;
        let document: Document = toml::from_slice(&bytes).ok()?;
        document
            .project
            .or(document.tool.and_then(|tools| tools.poetry))
    }

    /// Picks the release that matches the current source, since `dist` often still holds wheels of earlier versions.
    pub fn release_among(
        self,
        wheels: impl Iterator<Item = WheelName>,
    ) -> Option<(PackageName, Version)> {
        let name = self.name?;
        let own = wheels.filter(|wheel| *wheel.name() == name);
        let versions = own.map(|wheel| wheel.version().clone());
        // Build plugins that take the version from git leave a placeholder such as `0.0.0` in the file.
        let stated = self
            .version
            .filter(|version| version.release().iter().any(|number| *number > 0));
        let newest = versions
            .filter(|version| stated.as_ref().is_none_or(|stated| stated == version))
            .max()?;
        Some((name, newest))
    }
}

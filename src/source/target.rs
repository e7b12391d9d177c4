//! The targets of a run over many wheels.

use super::excerpt::Excerpt;
use super::files;
use super::wheel::Wheel;
use crate::error::{AtPath, Error, Result};
use crate::format::WheelName;
use std::path::{Path, PathBuf};

/// A wheel, an unpacked wheel or a folder of wheels, for
/// [`Verifier::verify_all`](crate::Verifier::verify_all). Any path converts to a target.
#[derive(Clone, Debug)]
pub struct Target {
    path: PathBuf,
    /// The wheel's name, if it is stored under another one, as in a cache.
    file_name: Option<String>,
    /// Which parts of the archive the file has, if it does not have all.
    pub(crate) excerpt: Option<Excerpt>,
    /// Why the wheel is unavailable.
    pub(crate) failure: Option<Error>,
}

impl<P: AsRef<Path>> From<P> for Target {
    fn from(path: P) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            file_name: None,
            excerpt: None,
            failure: None,
        }
    }
}

impl Target {
    /// The wheel `file_name`, whose file at `path` may have another name, as in a cache.
    pub fn stored(file_name: &WheelName, path: impl AsRef<Path>) -> Self {
        Self {
            file_name: Some(file_name.to_string()),
            ..Self::from(path)
        }
    }

    /// A wheel that is unavailable, as after a failed download. Its report will be incomplete.
    pub fn failed(error: Error) -> Self {
        Self {
            path: error.path().to_owned(),
            file_name: None,
            excerpt: None,
            failure: Some(error),
        }
    }

    /// The target for one result of a search for wheels.
    pub(crate) fn of_found(result: Result<PathBuf>) -> Self {
        result.map_or_else(Self::failed, Self::from)
    }

    /// Where the wheel or folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Opens the target as [`Wheel::open`] does. A [failed](Self::failed) target returns its error.
    pub fn open(&self) -> Result<Wheel> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        let Some(file_name) = &self.file_name else {
            return Wheel::open(&self.path);
        };
        let (file, _) = files::open(&self.path).at(&self.path)?;
        match self.excerpt.clone() {
            Some(excerpt) => Ok(Wheel::from_excerpt(file_name, file, excerpt)),
            None => Wheel::from_file(file_name, file),
        }
    }

    /// The name or path by which reports refer to the target.
    pub(crate) fn shown(&self) -> &Path {
        self.file_name.as_deref().map_or(&self.path, Path::new)
    }

    /// The path to search for wheels, or `None` for a stored or failed target, which is a single wheel.
    pub(crate) fn searchable_path(&self) -> Option<&Path> {
        (self.file_name.is_none() && self.failure.is_none()).then_some(&self.path)
    }
}

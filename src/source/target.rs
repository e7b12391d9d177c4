//! Where a wheel is, and what it is called if its path does not say.

use super::files;
use super::wheel::Wheel;
use crate::error::{AtPath, Error, Result};
use crate::format::WheelName;
use std::path::{Path, PathBuf};

/// Something for [`Verifier::verify_all`](crate::Verifier::verify_all) to look at. Any path converts
/// to a target: that of a wheel, an unpacked wheel, or a folder to search for wheels.
#[derive(Clone, Debug)]
pub struct Target {
    path: PathBuf,
    /// The wheel's name, if it is stored under another one, as in a cache.
    file_name: Option<String>,
    /// Why the wheel could not be had.
    failure: Option<Error>,
}

impl<P: AsRef<Path>> From<P> for Target {
    fn from(path: P) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            file_name: None,
            failure: None,
        }
    }
}

impl Target {
    /// The file at `path`, as the wheel of this name.
    pub fn stored(file_name: &WheelName, path: impl AsRef<Path>) -> Self {
        Self {
            file_name: Some(file_name.to_string()),
            ..Self::from(path)
        }
    }

    /// A wheel that could not be had, as after a failed download. It gets an incomplete report.
    pub fn failed(error: Error) -> Self {
        Self {
            path: error.path().to_owned(),
            file_name: None,
            failure: Some(error),
        }
    }

    /// Where the wheel or folder is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The path and the wheel's name, which together tell two targets apart.
    pub(crate) fn key(&self) -> (&Path, Option<&str>) {
        (&self.path, self.file_name.as_deref())
    }

    pub(crate) fn into_result(self) -> Result<Self> {
        match self.failure {
            Some(error) => Err(error),
            None => Ok(self),
        }
    }

    /// Like [`Wheel::open`].
    pub fn open(&self) -> Result<Wheel> {
        if let Some(error) = &self.failure {
            return Err(error.clone());
        }
        let Some(file_name) = &self.file_name else {
            return Wheel::open(&self.path);
        };
        let (file, _) = files::open(&self.path).at(&self.path)?;
        Wheel::from_file(file_name, file)
    }

    /// What reports call it.
    pub(crate) fn shown(&self) -> &Path {
        self.file_name.as_deref().map_or(&self.path, Path::new)
    }

    /// `None` if it is stored under another name, and so can only be one wheel file.
    pub(crate) fn plain_path(&self) -> Option<&Path> {
        self.file_name.is_none().then_some(&self.path)
    }
}

//! Where a wheel is, and what it is called if its path does not say.

use super::files;
use super::wheel::Wheel;
use crate::error::{AtPath, Result};
use crate::format::WheelName;
use std::path::{Path, PathBuf};

/// A wheel that is not open yet: a path, or a file that is stored under another name, as in a cache.
///
/// ```
/// use truewheel::Target;
///
/// let name = "other-1.0-py3-none-any.whl".parse()?;
/// let target = Target::stored(&name, "fixtures/good/demo-1.0-py3-none-any.whl");
/// assert!(target.open()?.path().ends_with("other-1.0-py3-none-any.whl"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    path: PathBuf,
    file_name: Option<String>,
}

impl Target {
    /// A wheel, an unpacked wheel, or a folder to search for wheels.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            file_name: None,
        }
    }

    /// The file at `path`, as the wheel of this name.
    pub fn stored(file_name: &WheelName, path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            file_name: Some(file_name.to_string()),
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Like [`Wheel::open`].
    pub fn open(&self) -> Result<Wheel> {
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

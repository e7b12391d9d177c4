//! One side of a review, as the caller names it.

use crate::error::{AtPath, Result};
use crate::limits::Limits;
use crate::lock::{Includes, Lock};
use std::path::{Path, PathBuf};

/// The packages before or after an upgrade: a lock, or a folder of wheels.
///
/// ```
/// use truewheel::{Limits, Lock, Packages};
///
/// let locked = Packages::from(Lock::from_bytes("requirements.txt", b"demo==1.0\n")?);
/// let at_hand = Packages::open("fixtures/good", &Limits::new())?;
/// assert!(locked.lock().is_some() && at_hand.lock().is_none());
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Packages(pub(super) Form);

#[derive(Clone, Debug)]
pub(super) enum Form {
    Lock(Box<Lock>),
    Folder(PathBuf),
    None,
}

impl Packages {
    /// A folder, which is searched for wheels, or a lock. That is not trusted, so the files that it
    /// includes must be under its own folder.
    pub fn open(path: impl AsRef<Path>, limits: &Limits) -> Result<Self> {
        let path = path.as_ref();
        if path.metadata().at(path)?.is_dir() {
            return Ok(Self(Form::Folder(path.to_owned())));
        }
        Lock::open_with(path, limits, Includes::UnderItsFolder).map(Self::from)
    }

    /// No package at all, as before a project's first lock.
    pub fn none() -> Self {
        Self(Form::None)
    }

    /// The lock, if it is one.
    pub fn lock(&self) -> Option<&Lock> {
        match &self.0 {
            Form::Lock(lock) => Some(lock),
            Form::Folder(_) | Form::None => None,
        }
    }
}

impl From<Lock> for Packages {
    fn from(lock: Lock) -> Self {
        Self(Form::Lock(Box::new(lock)))
    }
}

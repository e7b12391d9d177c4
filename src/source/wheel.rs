use super::files;
use super::storage::Storage;
use crate::error::{AtPath, Error, ErrorKind, Result};
use std::fmt;
use std::path::{Path, PathBuf};

/// A wheel to examine: a file, bytes in memory, or an unpacked folder.
///
/// Opening parses nothing, so it succeeds for a file that is no wheel at all; verifying then says what it is.
/// Nothing is ever extracted to disk.
pub struct Wheel {
    path: PathBuf,
    /// `None` for a folder.
    storage: Option<Storage>,
}

impl Wheel {
    /// Opens a wheel file, or a folder that holds an unpacked wheel.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.is_dir() {
            return Ok(Self {
                path: path.to_owned(),
                storage: None,
            });
        }
        let (file, metadata) = files::open(path).at(path)?;
        Ok(Self {
            path: path.to_owned(),
            storage: Some(Storage::File(file, metadata.len())),
        })
    }

    /// Takes a wheel that is in memory, such as an upload. The bytes are not copied; pass an `Arc<[u8]>` or
    /// `Bytes` to keep them for storing afterwards.
    ///
    /// The name is checked against the content. It is an error only if it has a folder in it: such a name
    /// must not be used to store the wheel.
    pub fn from_bytes(
        file_name: impl AsRef<str>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        let path = PathBuf::from(file_name.as_ref());
        if file_name.as_ref().contains(['/', '\\']) {
            return Err(Error::new(
                ErrorKind::NotAWheel,
                &path,
                "a wheel's file name cannot have a folder in it",
            ));
        }
        Ok(Self {
            path,
            storage: Some(Storage::Memory(Box::new(bytes))),
        })
    }

    /// The path that it was opened from, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Treats an open wheel as if it were at another path.
    pub(crate) fn named(self, path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            ..self
        }
    }

    /// `None` for a folder, whose name says nothing about its content.
    pub(crate) fn file_name(&self) -> Option<String> {
        self.storage
            .as_ref()
            .map(|_| files::name_of(&self.path).into_owned())
    }

    pub(crate) fn storage(&self) -> Option<&Storage> {
        self.storage.as_ref()
    }

    pub(crate) fn hash(
        &self,
        algorithm: crate::Algorithm,
        _engine: &super::Engine,
    ) -> Result<crate::Hash> {
        let not_a_file = || Error::new(ErrorKind::NotAWheel, &self.path, "a folder has no digest");
        self.storage()
            .ok_or_else(not_a_file)?
            .hash(algorithm)
            .at(&self.path)
    }

    pub(crate) fn is_file(&self) -> bool {
        matches!(self.storage, Some(Storage::File(..)))
    }
}

impl fmt::Debug for Wheel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Wheel").field(&self.path).finish()
    }
}

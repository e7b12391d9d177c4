//! Opening a wheel from a path, a file, a reader or bytes.

use super::discover;
use super::excerpt::Excerpt;
use super::files;
use super::storage::Storage;
use crate::digest::{Algorithm, Hash};
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::report::TargetKind;
use same_file::Handle;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// The size of the buffer for reading a whole archive in order.
const READ_BUFFER: usize = 128 << 10;

/// A wheel to examine: a path, an open file, any reader that can seek, or bytes in memory.
///
/// Opening parses nothing, so it succeeds for a file that is no wheel at all; verifying then says
/// what it is. Nothing is ever extracted to disk.
///
/// ```
/// use truewheel::{Verifier, Wheel};
///
/// let upload = std::fs::File::open("fixtures/good/demo-1.0-py3-none-any.whl")?;
/// let wheel = Wheel::from_file("other-1.0-py3-none-any.whl", upload)?;
/// let report = Verifier::new().verify(&wheel)?;
/// assert_eq!(report.findings()[0].rule(), truewheel::Rule::NameMismatch);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Wheel {
    path: PathBuf,
    origin: Origin,
}

enum Origin {
    /// The file at the path.
    Path(Storage),
    /// Bytes from the caller, for which the path is only a name.
    Given(Storage),
    /// The folder at the path.
    Folder,
}

impl Wheel {
    /// Opens a wheel file, or a folder that holds an unpacked wheel.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref().to_owned();
        if path.is_dir() {
            return Ok(Self {
                path,
                origin: Origin::Folder,
            });
        }
        if path.as_os_str() == "-" && !files::entry_exists(&path) {
            let cause = "a wheel cannot come from standard input, since a ZIP is read from its end; \
                 save it under its wheel file name, and pass that path";
            let kind = ErrorKind::Io(io::ErrorKind::NotFound);
            return Err(Error::new(kind, &path, cause));
        }
        let (file, metadata) = files::open(&path).at(&path)?;
        Ok(Self {
            path,
            origin: Origin::Path(Storage::of_file(file, metadata.len())),
        })
    }

    /// Like [`open`](Self::open), but a folder such as `dist` stands for the one wheel file in it.
    /// A folder with no wheel, or with several, is an error.
    pub fn find(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(discover::only_wheel(path.as_ref())?)
    }

    /// Takes a wheel that is in memory, such as an upload. The bytes are not copied; pass an
    /// `Arc<[u8]>` or `Bytes` to keep them for storing afterwards.
    ///
    /// Verifying checks the name against the content. A name with a folder in it is an error here,
    /// and must not be used to store the wheel.
    pub fn from_bytes(
        file_name: impl AsRef<str>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        Ok(Self::from_bytes_at(bare_name(file_name.as_ref())?, bytes))
    }

    /// Treats bytes as if they were at `path`.
    pub(crate) fn from_bytes_at(
        path: PathBuf,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Self {
        Self {
            path,
            origin: Origin::Given(Storage::of_bytes(bytes)),
        }
    }

    /// Takes an open regular file under the name that a client gave, which is treated as by
    /// [`from_bytes`](Self::from_bytes). Pass a [`File::try_clone`] to keep the file.
    ///
    /// The whole file is the wheel, wherever its cursor is. All threads read it at once.
    pub fn from_file(file_name: impl AsRef<str>, file: File) -> Result<Self> {
        Self::from_file_at(bare_name(file_name.as_ref())?, file)
    }

    /// Takes any reader that can seek, under a name that is treated as by
    /// [`from_bytes`](Self::from_bytes).
    ///
    /// The whole stream is the wheel, wherever its cursor is. Threads take turns to read it, so
    /// prefer [`from_file`](Self::from_file) for a file. An error of the reader is an [`Error`],
    /// never a finding.
    pub fn from_reader(
        file_name: impl AsRef<str>,
        reader: impl Read + Seek + Send + 'static,
    ) -> Result<Self> {
        let path = bare_name(file_name.as_ref())?;
        let storage = Storage::of_reader(reader).at(&path)?;
        Ok(Self {
            path,
            origin: Origin::Given(storage),
        })
    }

    /// Treats an open file as if it were at `path`.
    pub(crate) fn from_file_at(path: PathBuf, file: File) -> Result<Self> {
        let metadata = files::regular_metadata(&file).at(&path)?;
        Ok(Self {
            path,
            origin: Origin::Given(Storage::of_file(file, metadata.len())),
        })
    }

    /// Takes a file that holds only parts of an archive. The members that it lacks cannot be read.
    pub(crate) fn from_excerpt(file_name: &str, file: File, excerpt: Excerpt) -> Self {
        Self {
            path: file_name.into(),
            origin: Origin::Given(Storage::of_excerpt(file, excerpt)),
        }
    }

    pub(crate) fn is_excerpt(&self) -> bool {
        self.storage().is_some_and(Storage::is_excerpt)
    }

    /// The path that the wheel was opened from, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The wheel's file name. An unpacked wheel has none, since its folder can have any name.
    pub(crate) fn file_name(&self) -> Option<String> {
        if self.is_folder() {
            return None;
        }
        Some(files::name_of(&self.path).into_owned())
    }

    /// The size of the archive in bytes, or 0 for a folder.
    pub(crate) fn size(&self) -> u64 {
        self.storage().map_or(0, Storage::len)
    }

    pub(crate) fn is_folder(&self) -> bool {
        matches!(self.origin, Origin::Folder)
    }

    /// Whether the wheel is a file that was opened by its path, so that a `.metadata` file may be next to it.
    pub(crate) fn is_at_its_path(&self) -> bool {
        matches!(self.origin, Origin::Path(_))
    }

    pub(crate) fn kind(&self) -> TargetKind {
        if self.is_folder() {
            TargetKind::UnpackedWheel
        } else {
            TargetKind::Wheel
        }
    }

    /// Whether the wheel is read from the same file that `path` leads to.
    pub(crate) fn is_same_file_as(&self, path: &Path) -> io::Result<bool> {
        let Some(file) = self.storage().and_then(Storage::file) else {
            return Ok(false);
        };
        Ok(path.is_file() && Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?)
    }

    /// The digest of the whole archive.
    pub(crate) fn hash(&self, algorithm: Algorithm, engine: &Engine) -> Result<Hash> {
        let hashed = Hash::of_reader(algorithm, self.whole_archive(engine)?);
        let (hash, _size) = engine.interruption.explain(hashed, &self.path)?;
        Ok(hash)
    }

    /// Copies the whole archive. Errors name `output_path`.
    pub(crate) fn copy_to(
        &self,
        mut output: impl Write,
        output_path: &Path,
        engine: &Engine,
    ) -> Result<()> {
        let copied = io::copy(&mut self.whole_archive(engine)?, &mut output);
        engine.interruption.explain(copied, output_path)?;
        Ok(())
    }

    pub(super) fn whole_archive<'a>(
        &'a self,
        engine: &'a Engine,
    ) -> Result<BufReader<impl Read + 'a>> {
        let reader = engine.interruption.reader(self.archive()?.whole());
        Ok(BufReader::with_capacity(READ_BUFFER, reader))
    }

    pub(super) fn storage(&self) -> Option<&Storage> {
        match &self.origin {
            Origin::Path(storage) | Origin::Given(storage) => Some(storage),
            Origin::Folder => None,
        }
    }

    /// Like `storage`, for work that cannot be done on a folder.
    pub(super) fn archive(&self) -> Result<&Storage> {
        let cause = "this is a directory, not a wheel file";
        self.storage()
            .ok_or_else(|| Error::new(ErrorKind::NotAWheel, &self.path, cause))
    }
}

fn bare_name(file_name: &str) -> Result<PathBuf> {
    let path = PathBuf::from(file_name);
    if file_name.contains(['/', '\\']) {
        let cause = "a wheel's file name cannot have a directory in it";
        return Err(Error::new(ErrorKind::NotAWheel, &path, cause));
    }
    Ok(path)
}

impl fmt::Debug for Wheel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Wheel").field(&self.path).finish()
    }
}

//! Helpers for files and paths. Only regular files are opened, whatever a path turns out to be.

use crate::digest::{Algorithm, Hash};
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::limits::{Limit, Limits};
use std::borrow::Cow;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufReader, Read};
use std::path::{Component, Path, PathBuf};

/// The digest of a regular file.
pub(crate) fn hash(path: &Path, algorithm: Algorithm) -> Result<Hash> {
    let (file, _) = open(path).at(path)?;
    let reader = BufReader::with_capacity(128 << 10, file);
    let (hash, _size) = Hash::of_reader(algorithm, reader).at(path)?;
    Ok(hash)
}

/// Opens a regular file, following links. Anything else is rejected, since a FIFO could block
/// forever and opening a device can have side effects.
pub(crate) fn open(path: &Path) -> io::Result<(File, Metadata)> {
    require_regular(&fs::metadata(path)?)?;
    open_listed(path)
}

/// Opens a path that a listing of its folder has already shown to be a regular file.
pub(crate) fn open_listed(path: &Path) -> io::Result<(File, Metadata)> {
    let mut options = OpenOptions::new();
    // A FIFO may have replaced the file since the listing, so open without blocking.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
    let file = options.read(true).open(path)?;
    let metadata = regular_metadata(&file)?;
    Ok((file, metadata))
}

/// The metadata of an open file, which must be a regular one.
pub(super) fn regular_metadata(file: &File) -> io::Result<Metadata> {
    let metadata = file.metadata()?;
    require_regular(&metadata)?;
    Ok(metadata)
}

fn require_regular(metadata: &Metadata) -> io::Result<()> {
    if metadata.is_file() {
        return Ok(());
    }
    Err(io::Error::new(
        io::ErrorKind::InvalidInput,
        "not a regular file",
    ))
}

/// A file's Unix type and permission bits, or 0 on other systems.
#[cfg(unix)]
pub(crate) fn mode(metadata: &Metadata) -> u32 {
    std::os::unix::fs::MetadataExt::mode(metadata)
}

#[cfg(not(unix))]
pub(crate) fn mode(_: &Metadata) -> u32 {
    0
}

/// Reads a regular file whose size is within a limit.
pub(crate) fn read(path: &Path, limit: Limit, limits: &Limits) -> Result<Vec<u8>> {
    let (file, metadata) = open(path).at(path)?;
    let size = metadata.len();
    limits
        .check(limit, size)
        .map_err(|excess| Error::excess(path, excess))?;
    let mut bytes = Vec::with_capacity(usize::try_from(size).unwrap_or(0));
    file.take(size).read_to_end(&mut bytes).at(path)?;
    Ok(bytes)
}

/// Turns the error for a path that does not exist into `None`.
pub(crate) fn if_present<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(found) => Ok(Some(found)),
        Err(error) if matches!(error.kind(), ErrorKind::Io(kind) if is_absent(kind)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Whether an error means that nothing is at the path, or that nothing can be.
pub(crate) fn is_absent(kind: io::ErrorKind) -> bool {
    matches!(
        kind,
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename
    )
}

/// The entries of a folder, sorted.
pub(crate) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).at(folder)? {
        paths.push(entry.at(folder)?.path());
    }
    paths.sort();
    Ok(paths)
}

/// A path with the platform's own separators and no needless ones, so that equal paths have equal
/// bytes.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    path.components().collect()
}

/// Resolves `.` and `..` lexically, as Python's `abspath` does.
pub(crate) fn normalize_path(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for segment in path.components() {
        match segment {
            Component::CurDir => {}
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain
}

/// Resolves `.` and `..` lexically in a path that was joined to `folder`. Returns `None` if the
/// path leaves the folder.
pub(crate) fn normalize_within(folder: &Path, path: &Path) -> Option<PathBuf> {
    let mut inside = PathBuf::new();
    for segment in path.strip_prefix(folder).ok()?.components() {
        match segment {
            Component::CurDir => {}
            Component::Normal(name) => inside.push(name),
            Component::ParentDir if inside.pop() => {}
            _ => return None,
        }
    }
    Some(folder.join(inside))
}

/// An absolute path as a relative one, to be put under another root.
pub(crate) fn without_root(path: &Path) -> &Path {
    let root = path.ancestors().last().unwrap_or(path);
    path.strip_prefix(root).unwrap_or(path)
}

/// Whether anything is at a path, even a broken link.
pub(crate) fn entry_exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The last segment of a path, as text.
pub(crate) fn name_of(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// A path relative to a folder, with `/` on every platform.
pub(crate) fn relative(path: &Path, folder: &Path) -> String {
    let pairs = path.components().zip(folder.components());
    let shared = pairs.take_while(|(ours, theirs)| ours == theirs).count();
    let steps_up = folder.components().count() - shared;
    let mut segments = vec![Cow::Borrowed(".."); steps_up];
    for segment in path.components().skip(shared) {
        segments.push(segment.as_os_str().to_string_lossy());
    }
    segments.join("/")
}

pub(crate) fn walk_error(error: walkdir::Error, root: &Path) -> Error {
    let path = error.path().unwrap_or(root).to_owned();
    let cause = error
        .into_io_error()
        .unwrap_or_else(|| io::Error::other("the links form a loop"));
    Error::io(&path, cause)
}

/// The error for a file that is no longer what it was when it was listed or first read.
pub(crate) fn changed_while_read() -> io::Error {
    io::Error::new(
        io::ErrorKind::UnexpectedEof,
        "the file changed while it was being read",
    )
}

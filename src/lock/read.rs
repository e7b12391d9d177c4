//! Reads a lock file, and the files that it includes.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lock::{self, Include, LockContent, LockError, local_path};
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::{shorten_path, without_logins};
use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq, Eq, Hash)]
struct IncludedFile {
    path: PathBuf,
    is_constraints: bool,
}

/// Which files a lock may include.
#[derive(Clone, Copy)]
enum Reach<'a> {
    Anywhere,
    Under(&'a Path),
}

impl Reach<'_> {
    /// The same for all spellings of one file.
    fn identity(self, path: &Path) -> PathBuf {
        match self {
            Self::Anywhere => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            Self::Under(_) => path.to_owned(),
        }
    }
}

/// The content of a file and of all that it includes.
pub(super) fn from_path(path: &Path, limits: &Limits) -> Result<LockContent> {
    let bytes = read_to_limit(path, limits)?;
    let mut read = |path: &Path| files::read(path, Limit::MetadataSize, limits);
    with_includes(path, &bytes, Reach::Anywhere, &mut read, limits)
}

/// Likewise, where the caller reads the files, and only those under the first one's folder.
pub(super) fn confined(
    path: &Path,
    limits: &Limits,
    read_file: &mut dyn FnMut(&Path) -> io::Result<Vec<u8>>,
) -> Result<LockContent> {
    let mut read = |path: &Path| read_file(path).at(path);
    let bytes = read(path)?;
    let folder = path.parent().unwrap_or(path);
    with_includes(path, &bytes, Reach::Under(folder), &mut read, limits)
}

/// Likewise from the file system, where no link may lead out of that folder.
#[cfg(feature = "code")]
pub(super) fn untrusted(path: &Path, limits: &Limits) -> Result<LockContent> {
    let real_folder = folder_of(path)?;
    let mut read = |path: &Path| {
        if !path.canonicalize().at(path)?.starts_with(&real_folder) {
            let cause = "this is a link that leads out of the lock's folder";
            return Err(Error::new(ErrorKind::InvalidLock, path, cause));
        }
        files::read(path, Limit::MetadataSize, limits)
    };
    // An error quotes a line, and may end up in a public log.
    let bytes = if path.is_file() {
        read(path)?
    } else {
        read_to_limit(path, limits)?
    };
    let folder = path.parent().unwrap_or(path);
    with_includes(path, &bytes, Reach::Under(folder), &mut read, limits)
}

/// Each file is read once, and together they must keep within the size of one.
fn with_includes(
    path: &Path,
    bytes: &[u8],
    reach: Reach<'_>,
    read: &mut dyn FnMut(&Path) -> Result<Vec<u8>>,
    limits: &Limits,
) -> Result<LockContent> {
    let mut total_size = bytes.len() as u64;
    let mut whole = parse(path, bytes, limits)?;

    let mut pending = locate(&whole.includes, path, reach)?;
    let mut seen = HashSet::from([IncludedFile {
        path: reach.identity(path),
        is_constraints: false,
    }]);
    while let Some(file) = pending.pop() {
        let real_file = IncludedFile {
            path: reach.identity(&file.path),
            is_constraints: file.is_constraints,
        };
        if !seen.insert(real_file) {
            continue;
        }
        let bytes = read(&file.path)?;
        total_size += bytes.len() as u64;
        if let Err(excess) = limits.check(Limit::MetadataSize, total_size) {
            let message = format!("with the files that it includes, it {excess}");
            return Err(Error::past_limit(path, excess.limit, message));
        }
        let mut content = parse(&file.path, &bytes, limits)?;
        if file.is_constraints {
            content.turn_into_constraints();
        }
        pending.extend(locate(&content.includes, &file.path, reach)?);
        whole.append(content);
    }
    Ok(whole)
}

/// The content of a lock in memory. `name` is for messages.
pub(super) fn from_bytes(name: &Path, bytes: &[u8], limits: &Limits) -> Result<LockContent> {
    let content = parse(name, bytes, limits)?;
    if let Some(include) = content.includes.first() {
        let error = LockError::new(include.line, "a lock in memory cannot include a file");
        return Err(unreadable(name, error));
    }
    Ok(content)
}

/// The file that the user names may be a pipe, whose size shows only as it is read.
fn read_to_limit(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
    if path.is_file() {
        return files::read(path, Limit::MetadataSize, limits);
    }
    let past_limit = limits.get(Limit::MetadataSize).saturating_add(1);
    let mut bytes = Vec::new();
    let pipe = File::open(path).at(path)?;
    pipe.take(past_limit).read_to_end(&mut bytes).at(path)?;
    Ok(bytes)
}

fn parse(path: &Path, bytes: &[u8], limits: &Limits) -> Result<LockContent> {
    limits
        .check(Limit::MetadataSize, bytes.len() as u64)
        .map_err(|excess| Error::excess(path, excess))?;
    lock::parse(bytes, limits).map_err(|error| unreadable(path, error))
}

/// The folder that a lock's relative paths start from, without links. For a pipe it is the current
/// one.
pub(super) fn folder_of(path: &Path) -> Result<PathBuf> {
    let folder = if path.is_file() {
        path.with_file_name(".")
    } else {
        PathBuf::from(".")
    };
    folder.canonicalize().at(path)
}

/// The files that `including` names, once for each spelling.
fn locate(includes: &[Include], including: &Path, reach: Reach<'_>) -> Result<Vec<IncludedFile>> {
    if includes.is_empty() {
        return Ok(Vec::new());
    }
    let folder = match reach {
        // From the real folder, paths do not grow longer with each file of a chain.
        Reach::Anywhere => folder_of(including)?,
        Reach::Under(_) => including.parent().unwrap_or(including).to_owned(),
    };
    let mut spellings = HashSet::new();
    let mut located = Vec::new();
    for include in includes {
        if !spellings.insert((&include.file, include.is_constraints)) {
            continue;
        }
        let path = local_path(&include.file).map(|path| folder.join(path));
        let (path, fault) = match reach {
            Reach::Anywhere => (path.filter(|it| it.is_file()), "is not a local file"),
            Reach::Under(top) => (
                path.and_then(|path| files::kept_under(top, &path)),
                "is not under the lock's folder",
            ),
        };
        let Some(path) = path else {
            let name = without_logins(&include.file);
            let message = format!("it includes {}, which {fault}", shorten_path(&name));
            return Err(unreadable(including, LockError::new(include.line, message)));
        };
        located.push(IncludedFile {
            path,
            is_constraints: include.is_constraints,
        });
    }
    Ok(located)
}

fn unreadable(path: &Path, cause: LockError) -> Error {
    let message = format!("cannot read the lock: {}", cause.message);
    let error = match cause.limit {
        Some(limit) => Error::past_limit(path, limit, message),
        None => Error::new(ErrorKind::InvalidLock, path, message),
    };
    error.at_line(cause.line)
}

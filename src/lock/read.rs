//! Reads a lock file, and the files that it includes.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lock::{self, Include, LockContent, LockError, local_path};
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::shorten_path;
use std::collections::HashSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq, Eq, Hash)]
struct IncludedFile {
    path: PathBuf,
    is_constraints: bool,
}

/// The content of a file and of all that it includes. Each file is read once, and together they
/// must keep within the size of one.
pub(super) fn from_path(path: &Path, limits: &Limits) -> Result<LockContent> {
    let bytes = read_to_limit(path, limits)?;
    let mut total_size = bytes.len() as u64;
    let mut whole = parse(path, &bytes, limits)?;

    let mut pending = locate(&whole.includes, path)?;
    let mut seen = HashSet::new();
    if let Ok(real_path) = path.canonicalize() {
        seen.insert(IncludedFile {
            path: real_path,
            is_constraints: false,
        });
    }
    while let Some(file) = pending.pop() {
        let real_file = IncludedFile {
            path: file.path.canonicalize().at(&file.path)?,
            is_constraints: file.is_constraints,
        };
        if !seen.insert(real_file) {
            continue;
        }
        let bytes = files::read(&file.path, Limit::MetadataSize, limits)?;
        total_size += bytes.len() as u64;
        if let Err(excess) = limits.check(Limit::MetadataSize, total_size) {
            let message = format!("with the files that it includes, it {excess}");
            return Err(Error::past_limit(path, excess.limit, message));
        }
        let mut content = parse(&file.path, &bytes, limits)?;
        if file.is_constraints {
            content.turn_into_constraints();
        }
        whole.packages.extend(content.packages);
        whole.unnamed_sources.extend(content.unnamed_sources);
        pending.extend(locate(&content.includes, &file.path)?);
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
fn locate(includes: &[Include], including: &Path) -> Result<Vec<IncludedFile>> {
    if includes.is_empty() {
        return Ok(Vec::new());
    }
    // From the real folder, paths do not grow longer with each file of a chain.
    let folder = folder_of(including)?;
    let mut spellings = HashSet::new();
    let mut located = Vec::new();
    for include in includes {
        if !spellings.insert((&include.file, include.is_constraints)) {
            continue;
        }
        match local_path(&include.file).map(|path| folder.join(path)) {
            Some(path) if path.is_file() => located.push(IncludedFile {
                path,
                is_constraints: include.is_constraints,
            }),
            _ => {
                let name = shorten_path(&include.file);
                let message = format!("it includes {name}, which is not a local file");
                return Err(unreadable(including, LockError::new(include.line, message)));
            }
        }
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

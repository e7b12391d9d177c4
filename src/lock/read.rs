//! Reads the packages of a lock file, and of the files that it includes.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::LockedPackage;
use crate::format::lines::{BOM, line_at};
use crate::format::lock::error::LockError;
use crate::format::lock::requirements::{Include, RequirementsFile};
use crate::format::lock::toml;
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::shorten;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The packages of a file and of all that it includes. Each file is read once, and together they
/// must keep within the size of one.
pub(super) fn from_path(path: &Path, limits: &Limits) -> Result<Vec<LockedPackage>> {
    let mut packages = Vec::new();
    let mut total_size = 0;
    let mut seen = HashSet::from([path.canonicalize().at(path)?]);
    let mut pending = vec![path.to_owned()];
    while let Some(file) = pending.pop() {
        let bytes = files::read(&file, Limit::MetadataSize, limits)?;
        total_size += bytes.len() as u64;
        if let Err(excess) = limits.check(Limit::MetadataSize, total_size) {
            let message = format!("with the files that it includes, it {excess}");
            return Err(Error::past_limit(path, excess.limit, message));
        }
        let content = parse(&bytes, limits).map_err(|error| unreadable(&file, error))?;
        packages.extend(content.packages);
        for included in locate(&content.includes, &file)? {
            if seen.insert(included.canonicalize().at(&included)?) {
                pending.push(included);
            }
        }
    }
    Ok(packages)
}

/// The packages of a lock in memory. `name` is for messages.
pub(super) fn from_bytes(name: &Path, bytes: &[u8], limits: &Limits) -> Result<Vec<LockedPackage>> {
    limits
        .check(Limit::MetadataSize, bytes.len() as u64)
        .map_err(|excess| Error::excess(name, excess))?;
    let content = parse(bytes, limits).map_err(|error| unreadable(name, error))?;
    if let Some(include) = content.includes.first() {
        let error = LockError::new(include.line, "a lock in memory cannot include a file");
        return Err(unreadable(name, error));
    }
    Ok(content.packages)
}

/// A TOML lock reads like a requirements file that includes nothing.
fn parse(bytes: &[u8], limits: &Limits) -> Result<RequirementsFile, LockError> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = line_at(bytes, error.valid_up_to());
        LockError::new(line, "it is not UTF-8; save it as UTF-8")
    })?;
    let text = text.trim_start_matches(BOM);
    if !toml::is_toml(text) {
        return RequirementsFile::parse(text, limits);
    }
    Ok(RequirementsFile {
        packages: toml::parse(text, limits)?,
        includes: Vec::new(),
    })
}

/// The paths of the files that `including` names, once for each spelling.
fn locate(includes: &[Include], including: &Path) -> Result<Vec<PathBuf>> {
    if includes.is_empty() {
        return Ok(Vec::new());
    }
    // From the real folder, paths do not grow longer with each file of a chain.
    let folder = including.with_file_name(".").canonicalize().at(including)?;
    let mut spellings = HashSet::new();
    let mut paths = Vec::new();
    for include in includes {
        if !spellings.insert(&include.file) {
            continue;
        }
        let path = folder.join(&include.file);
        if !path.is_file() {
            let name = shorten(&include.file, 300);
            let message = format!("it includes {name}, which is not a local file");
            return Err(unreadable(including, LockError::new(include.line, message)));
        }
        paths.push(path);
    }
    Ok(paths)
}

fn unreadable(path: &Path, cause: LockError) -> Error {
    let message = format!("cannot read the lock: {}", cause.message);
    let error = match cause.limit {
        Some(limit) => Error::past_limit(path, limit, message),
        None => Error::new(ErrorKind::InvalidLock, path, message),
    };
    error.at_line(cause.line)
}

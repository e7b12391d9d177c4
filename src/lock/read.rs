//! Reads a lock file, and the files that it includes.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lock::{
    self, Directive, Include, LockContent, LockError, LockFormat, local_path,
};
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::{host_only, shorten_path};
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::Read;
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// When a file is included again, each directive adds this many bytes, plus its values, to the total size.
const SIZE_OF_REPEATED_LINE: u64 = 8;

/// Which files a lock may include with `-r` and `-c`.
///
/// An error quotes a line of the file at fault, and may end up in a public log. So a lock that
/// could name any path could leak a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Includes {
    /// Only files under the lock's own folder. No link may lead out of that folder, and that goes
    /// for the lock itself too.
    UnderItsFolder,
    /// Any file, as pip allows. Choose this only for a lock that you trust.
    Anywhere,
}

impl Includes {
    /// The key that identifies a file, however its path is spelled.
    fn key(self, path: &Path, is_constraints: bool) -> FileKey {
        let path = match self {
            Self::UnderItsFolder => path.to_owned(),
            Self::Anywhere => real_if_present(path),
        };
        FileKey {
            path,
            is_constraints,
        }
    }

    /// The folder that a file's relative paths start from.
    fn folder_of(self, path: &Path) -> Result<PathBuf> {
        match self {
            // The files may not be on disk, so the parent is computed lexically.
            Self::UnderItsFolder => Ok(path.parent().unwrap_or(path).to_owned()),
            // Canonicalizing keeps paths from growing along a chain of includes.
            Self::Anywhere => real_folder_of(path),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct FileKey {
    path: PathBuf,
    is_constraints: bool,
}

/// Reads a lock from a file or a pipe, with all that it includes.
pub(super) fn from_disk(path: &Path, limits: &Limits, includes: Includes) -> Result<LockContent> {
    let read = |file: &Path| {
        if includes == Includes::UnderItsFolder {
            let real_file = file.canonicalize().at(file)?;
            if !real_file.starts_with(real_folder_of(path)?) {
                let message = "this is a link that points outside the lock file's \
                     directory; move the file into that directory";
                return Err(Error::new(ErrorKind::InvalidLock, file, message));
            }
        }
        files::read(file, Limit::MetadataSize, limits)
    };
    let bytes = if path.is_file() {
        read(path)?
    } else {
        read_pipe(path, limits)?
    };
    with_includes(path, &bytes, limits, includes, read)
}

/// A file whose directives are being followed.
struct OpenFile {
    path: PathBuf,
    key: FileKey,
    /// The folder that the file's relative paths start from.
    folder: PathBuf,
    directives: Rc<[Directive]>,
    next: usize,
    is_under_constraints: bool,
    is_repeat: bool,
}

/// Parses a lock, and follows its includes in pip's order. Each file is read once, but its options
/// count wherever it is included. All of that together must keep within the size limit of one file.
pub(super) fn with_includes(
    path: &Path,
    bytes: &[u8],
    limits: &Limits,
    includes: Includes,
    mut read: impl FnMut(&Path) -> Result<Vec<u8>>,
) -> Result<LockContent> {
    let mut whole = parse(path, bytes, limits)?;
    if whole.directives.is_empty() {
        return Ok(whole);
    }
    let mut total_size = bytes.len() as u64;
    let mut count = |size: u64| {
        total_size += size;
        let within_limit = limits.check(Limit::MetadataSize, total_size);
        within_limit.map_err(|excess| {
            let message = format!("with the files that it includes, it {excess}");
            Error::past_limit(path, excess.limit, message)
        })
    };

    let top_folder = includes.folder_of(path)?;
    let top = OpenFile {
        path: path.to_owned(),
        key: includes.key(path, false),
        folder: top_folder.clone(),
        directives: mem::take(&mut whole.directives).into(),
        next: 0,
        is_under_constraints: false,
        is_repeat: false,
    };
    let mut directives_by_file: HashMap<FileKey, Rc<[Directive]>> = HashMap::new();
    let mut being_followed = HashSet::from([top.key.clone()]);
    let mut stack = vec![top];
    while let Some(file) = stack.last_mut() {
        let directives = Rc::clone(&file.directives);
        let Some(directive) = directives.get(file.next) else {
            being_followed.remove(&file.key);
            stack.pop();
            continue;
        };
        file.next += 1;
        if file.is_repeat {
            count(SIZE_OF_REPEATED_LINE + directive.size() as u64)?;
        }
        let include = match directive {
            Directive::Include(include) => include,
            Directive::Options(line) => {
                let relative = file.folder.strip_prefix(&top_folder);
                let folder = relative.unwrap_or(&file.folder);
                whole.options.apply(line, folder, file.is_under_constraints);
                continue;
            }
        };

        let path = locate(include, file, includes, &top_folder)?;
        let key = includes.key(&path, include.is_constraints);
        if !being_followed.insert(key.clone()) {
            continue;
        }
        let is_repeat = directives_by_file.contains_key(&key);
        if !is_repeat {
            let bytes = read(&path)?;
            count(bytes.len() as u64)?;
            let mut content = parse_included(&path, &bytes, include, limits)?;
            directives_by_file.insert(key.clone(), mem::take(&mut content.directives).into());
            whole.append(content, &path);
        }
        let included = OpenFile {
            folder: includes.folder_of(&path)?,
            path,
            directives: Rc::clone(&directives_by_file[&key]),
            key,
            next: 0,
            is_under_constraints: file.is_under_constraints || include.is_constraints,
            is_repeat,
        };
        stack.push(included);
    }
    Ok(whole)
}

fn parse_included(
    path: &Path,
    bytes: &[u8],
    include: &Include,
    limits: &Limits,
) -> Result<LockContent> {
    let mut content = parse(path, bytes, limits)?;
    if content.format != LockFormat::Requirements {
        let error = LockError::new(1, "only a requirements file can be included");
        return Err(unreadable(path, error));
    }
    if include.is_constraints {
        content.turn_into_constraints();
    }
    Ok(content)
}

/// Parses a lock in memory, which cannot include files. `name` is for messages.
pub(super) fn from_bytes(name: &Path, bytes: &[u8], limits: &Limits) -> Result<LockContent> {
    let mut content = parse(name, bytes, limits)?;
    for directive in mem::take(&mut content.directives) {
        match directive {
            Directive::Options(line) => content.options.apply(&line, Path::new(""), false),
            Directive::Include(include) => {
                let error = LockError::new(include.line, "a lock in memory cannot include a file");
                return Err(unreadable(name, error));
            }
        }
    }
    Ok(content)
}

/// Reads a pipe up to one byte past the limit, since its size shows only as it is read.
fn read_pipe(path: &Path, limits: &Limits) -> Result<Vec<u8>> {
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

/// The folder that a lock's relative paths start from, with links resolved. For a pipe, this is the
/// current folder.
pub(super) fn real_folder_of(path: &Path) -> Result<PathBuf> {
    let folder = if path.is_file() {
        path.with_file_name(".")
    } else {
        PathBuf::from(".")
    };
    folder.canonicalize().at(path)
}

/// Resolves the links in a path, if the path exists.
pub(super) fn real_if_present(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Finds the file that a line of `including` names, if the lock may include it.
fn locate(
    include: &Include,
    including: &OpenFile,
    includes: Includes,
    top_folder: &Path,
) -> Result<PathBuf> {
    let refuse = |fault: &str| {
        let name = host_only(&include.file);
        let message = format!("it includes {}, which {fault}", shorten_path(&name));
        unreadable(&including.path, LockError::new(include.line, message))
    };
    let path = local_path(&include.file).map(|path| including.folder.join(path));
    match (path, includes) {
        (Some(path), Includes::UnderItsFolder) => files::normalize_within(top_folder, &path)
            .ok_or_else(|| {
                refuse("is outside the lock file's directory; move the file into that directory")
            }),
        (Some(path), Includes::Anywhere) if path.is_file() => Ok(path),
        _ => Err(refuse("is not a local file")),
    }
}

fn unreadable(path: &Path, cause: LockError) -> Error {
    let message = format!("cannot read the lock: {}", cause.message);
    let error = match cause.limit {
        Some(limit) => Error::past_limit(path, limit, message),
        None => Error::new(ErrorKind::InvalidLock, path, message),
    };
    error.at_line(cause.line)
}

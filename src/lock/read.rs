//! Reads a lock file, and the files that it includes.

use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::format::lock::source::host_only;
use crate::format::lock::{
    self, Directive, Include, LockContent, LockError, LockFormat, OptionOrigin, local_path,
};
use crate::limits::{Limit, Limits};
use crate::source::files;
use crate::text::shorten_path;
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Read};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// What following one line again costs, beside the bytes of its values.
const SIZE_OF_REPEATED_LINE: u64 = 8;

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
    fn identity(self, path: &Path, is_constraints: bool) -> IncludedFile {
        let path = match self {
            Self::Anywhere => path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            Self::Under(_) => path.to_owned(),
        };
        IncludedFile {
            path,
            is_constraints,
        }
    }

    fn folder_of(self, path: &Path) -> Result<PathBuf> {
        match self {
            // From the real folder, paths do not grow longer with each file of a chain.
            Self::Anywhere => folder_of(path),
            Self::Under(_) => Ok(path.parent().unwrap_or(path).to_owned()),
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

/// A file whose directives are being followed.
struct OpenFile {
    path: PathBuf,
    identity: IncludedFile,
    /// Where its relative paths start.
    folder: PathBuf,
    directives: Rc<[Directive]>,
    next: usize,
    is_under_constraints: bool,
    is_repeat: bool,
}

/// Follows includes in pip's order. Each file is read once, but its options count wherever it is
/// included. All of that together must keep within the size of one file.
fn with_includes(
    path: &Path,
    bytes: &[u8],
    reach: Reach<'_>,
    read: &mut dyn FnMut(&Path) -> Result<Vec<u8>>,
    limits: &Limits,
) -> Result<LockContent> {
    let mut whole = parse(path, bytes, limits)?;
    if whole.directives.is_empty() {
        return Ok(whole);
    }
    let mut total_size = bytes.len() as u64;
    let mut count = |size: u64| {
        total_size += size;
        limits
            .check(Limit::MetadataSize, total_size)
            .map_err(|excess| {
                let message = format!("with the files that it includes, it {excess}");
                Error::past_limit(path, excess.limit, message)
            })
    };

    let top_folder = reach.folder_of(path)?;
    let top = OpenFile {
        path: path.to_owned(),
        identity: reach.identity(path, false),
        folder: top_folder.clone(),
        directives: mem::take(&mut whole.directives).into(),
        next: 0,
        is_under_constraints: false,
        is_repeat: false,
    };
    let mut known: HashMap<IncludedFile, Rc<[Directive]>> = HashMap::new();
    let mut open = HashSet::from([top.identity.clone()]);
    let mut stack = vec![top];
    while let Some(file) = stack.last_mut() {
        let directives = Rc::clone(&file.directives);
        let Some(directive) = directives.get(file.next) else {
            open.remove(&file.identity);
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
                let origin = OptionOrigin {
                    folder: file
                        .folder
                        .strip_prefix(&top_folder)
                        .unwrap_or(&file.folder),
                    is_under_constraints: file.is_under_constraints,
                };
                whole.options.apply(line, &origin);
                continue;
            }
        };

        let path = locate(include, file, reach)?;
        let identity = reach.identity(&path, include.is_constraints);
        if !open.insert(identity.clone()) {
            continue;
        }
        let is_repeat = known.contains_key(&identity);
        if !is_repeat {
            let bytes = read(&path)?;
            count(bytes.len() as u64)?;
            let mut content = parse_included(&path, &bytes, include, limits)?;
            known.insert(identity.clone(), mem::take(&mut content.directives).into());
            whole.append(content);
        }
        let included = OpenFile {
            folder: reach.folder_of(&path)?,
            path,
            directives: Rc::clone(&known[&identity]),
            identity,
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

/// The content of a lock in memory. `name` is for messages.
pub(super) fn from_bytes(name: &Path, bytes: &[u8], limits: &Limits) -> Result<LockContent> {
    let mut content = parse(name, bytes, limits)?;
    let origin = OptionOrigin {
        folder: Path::new(""),
        is_under_constraints: false,
    };
    for directive in mem::take(&mut content.directives) {
        match directive {
            Directive::Options(line) => content.options.apply(&line, &origin),
            Directive::Include(include) => {
                let error = LockError::new(include.line, "a lock in memory cannot include a file");
                return Err(unreadable(name, error));
            }
        }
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

/// The file that a line of `including` names.
fn locate(include: &Include, including: &OpenFile, reach: Reach<'_>) -> Result<PathBuf> {
    let path = local_path(&include.file).map(|path| including.folder.join(path));
    let (path, fault) = match reach {
        Reach::Under(top) if path.is_some() => (
            path.and_then(|path| files::kept_under(top, &path)),
            "is not under the lock's folder",
        ),
        _ => (path.filter(|it| it.is_file()), "is not a local file"),
    };
    path.ok_or_else(|| {
        let name = host_only(&include.file);
        let message = format!("it includes {}, which {fault}", shorten_path(&name));
        unreadable(&including.path, LockError::new(include.line, message))
    })
}

fn unreadable(path: &Path, cause: LockError) -> Error {
    let message = format!("cannot read the lock: {}", cause.message);
    let error = match cause.limit {
        Some(limit) => Error::past_limit(path, limit, message),
        None => Error::new(ErrorKind::InvalidLock, path, message),
    };
    error.at_line(cause.line)
}

//! The two sides of a review: paths, `REV:PATH`, or the lock of the current folder and its past.

mod vendored;

use super::fetcher::{FetchSettings, PYPROJECT};
use super::git::Revision;

use super::setup_error::SetupError;
use std::io;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use truewheel::{Limit, Limits, Lock, Packages};

/// A requirements file counts only if there is none of these, since it is often exported from one.
const LOCK_NAMES: [&str; 5] = [
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "pylock.toml",
];
const DEFAULT_BASE: &str = "HEAD";
const REQUIREMENTS: &str = "requirements.txt";

pub struct Side {
    pub packages: Packages,
    pub note: Option<String>,
    /// For a lock in git, the pyproject.toml beside it in that revision.
    pyproject: Option<String>,
    /// The local files of a lock in git.
    _copies: Option<TempDir>,
}

impl Side {
    /// For the old side, whose indexes may get the logins in uv's variables.
    pub fn add_logins_to(&self, settings: FetchSettings) -> FetchSettings {
        match self.pyproject.as_ref().zip(self.packages.lock()) {
            Some((pyproject, lock)) => settings.with_project(pyproject, lock),
            None => settings.with_project_beside(self.packages.lock()),
        }
    }
}

impl From<Packages> for Side {
    fn from(packages: Packages) -> Self {
        Self {
            packages,
            note: None,
            pyproject: None,
            _copies: None,
        }
    }
}

/// Without a new side, the old one is a lock to compare with itself at the base.
pub fn read(
    old: Option<&Path>,
    new: Option<&Path>,
    base: Option<&str>,
    limits: &Limits,
) -> Result<[Side; 2], SetupError> {
    let lock = match (old, new) {
        (Some(old), Some(new)) => return Ok([named(old, limits)?, named(new, limits)?]),
        (Some(lock), None) | (None, Some(lock)) => lock.to_owned(),
        (None, None) => lock_of_this_folder()?,
    };
    let new = Packages::open(&lock, limits)?;
    Ok([
        at_base(&lock, base.unwrap_or(DEFAULT_BASE), limits)?,
        new.into(),
    ])
}

/// A path, if there is one of this name, and else `REV:PATH`.
fn named(argument: &Path, limits: &Limits) -> Result<Side, SetupError> {
    let in_git = argument.to_str().and_then(|text| text.split_once(':'));
    let Some((revision, path)) = in_git.filter(|_| !argument.exists() && !argument.is_absolute())
    else {
        return Ok(Packages::open(argument, limits)?.into());
    };
    let found = Revision::find(revision)?;
    // As in git, only a path that starts with a dot starts from the current folder.
    let path = if path.starts_with("./") || path.starts_with("../") {
        PathBuf::from(path)
    } else {
        Revision::top().map_err(about(argument))?.join(path)
    };
    in_revision(&found, revision, &path, limits)
}

fn at_base(lock: &Path, base: &str, limits: &Limits) -> Result<Side, SetupError> {
    let revision = Revision::find(base)?;
    let from_here = std::env::current_dir()
        .ok()
        .and_then(|here| lock.strip_prefix(here).ok());
    let lock = from_here.unwrap_or(lock);
    if lock.is_absolute() || lock.is_dir() {
        let message = "name an old and a new side, or one lock under the current folder";
        return Err(SetupError::Usage(message.into()));
    }
    if revision.find_file(lock).map_err(about(lock))?.is_some() {
        return in_revision(&revision, base, lock, limits);
    }
    Ok(Side {
        note: Some(format!(
            "{base} has no {}, so all its packages are added",
            lock.display()
        )),
        ..Packages::none().into()
    })
}

fn in_revision(
    revision: &Revision,
    name: &str,
    path: &Path,
    limits: &Limits,
) -> Result<Side, SetupError> {
    let read = |path: &Path, limit| match revision.find_file(path)? {
        Some(blob) => blob.read(limits.get(limit).saturating_add(1)),
        None => Err(io::Error::new(
            io::ErrorKind::NotFound,
            "that revision has no such file",
        )),
    };
    let lock = match Lock::from_files(path, limits, |path| read(path, Limit::MetadataSize)) {
        Ok(lock) => lock,
        Err(error) if error.limit().is_some() => return Err(error.into()),
        Err(error) => return Err(SetupError::Usage(format!("{name}:{error}"))),
    };
    let pyproject = read(&path.with_file_name(PYPROJECT), Limit::MetadataSize).ok();
    let pyproject = pyproject.and_then(|bytes| String::from_utf8(bytes).ok());
    let folder = path.parent().unwrap_or(path);
    let Some(copies) = vendored::copy(&lock, revision, folder, limits).map_err(about(path))? else {
        return Ok(Side {
            pyproject,
            ..Packages::from(lock).into()
        });
    };

    // The working tree may no longer have those files, so the lock is read as if it lay beside the copies.
    let from_git = |path: &Path| {
        read(
            &folder.join(path.strip_prefix(copies.path()).unwrap_or(path)),
            Limit::MetadataSize,
        )
    };
    let lock = Lock::from_files(
        copies.path().join(path.file_name().unwrap_or_default()),
        limits,
        from_git,
    )?;
    Ok(Side {
        packages: lock.into(),
        note: None,
        pyproject,
        _copies: Some(copies),
    })
}

fn about(path: &Path) -> impl FnOnce(io::Error) -> SetupError {
    move |error| SetupError::Usage(format!("{}: {error}", path.display()))
}

fn lock_of_this_folder() -> Result<PathBuf, SetupError> {
    let is_here = |name: &&str| Path::new(name).is_file();
    let mut found = Vec::from_iter(LOCK_NAMES.into_iter().filter(is_here));
    if found.is_empty() && is_here(&REQUIREMENTS) {
        found.push(REQUIREMENTS);
    }
    match found[..] {
        [only] => Ok(only.into()),
        [] => Err(SetupError::Usage(format!(
            "there is no {} or {REQUIREMENTS} here; name a lock, or an old and a new side",
            LOCK_NAMES.join(", ")
        ))),
        _ => Err(SetupError::Usage(format!(
            "there are {} here; name the one to review",
            found.join(" and ")
        ))),
    }
}

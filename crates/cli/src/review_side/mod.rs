//! The two sides of a review: paths, `REV:PATH`, or the lock of the current folder now and at a base revision.

mod accepted;
mod lock_name;
mod vendored;

pub(crate) use accepted::AcceptedFiles;

use crate::environment::repository_of;
use crate::fetch::FetchSettings;
use crate::frontend::{Error, Frontend, Notice};
use crate::git::Revision;
use crate::rules::PYPROJECT;
use std::io;
use std::path::{Path, PathBuf};
use tempfile::TempDir;
use truewheel::diff::Sides;
use truewheel::{Limit, Limits, Lock, Packages};

const DEFAULT_BASE: &str = "HEAD";

pub struct Side {
    pub packages: Packages,
    /// For a lock in git, the pyproject.toml beside it in that revision.
    pyproject: Option<String>,
    in_git: Option<InGit>,
    /// The local files of a lock in git.
    _copies: Option<TempDir>,
}

/// Where a lock is in git.
struct InGit {
    revision: Revision,
    /// The revision as the user has named it.
    name: String,
    path: PathBuf,
}

impl Side {
    /// Lets this side's indexes use the credentials in uv's variables. Only the old side is trusted for this.
    pub fn add_project_to(&self, settings: &mut FetchSettings) {
        match (self.packages.lock(), &self.pyproject) {
            (Some(lock), Some(pyproject)) => settings.add_project(pyproject, lock),
            (Some(lock), None) => settings.add_project_beside(lock),
            (None, _) => {}
        }
    }
}

impl From<Packages> for Side {
    fn from(packages: Packages) -> Self {
        Self {
            packages,
            pyproject: None,
            in_git: None,
            _copies: None,
        }
    }
}

/// Reads both sides. If fewer than two are given, one lock is compared with its version at `base`.
pub fn read(
    old: Option<&Path>,
    new: Option<&Path>,
    base: Option<&str>,
    limits: &Limits,
    frontend: &dyn Frontend,
) -> Result<Sides<Side>, Error> {
    let lock = match (old, new) {
        (Some(old), Some(new)) => {
            return Sides { old, new }.map(|it| named(it, limits)).transpose();
        }
        (Some(lock), None) | (None, Some(lock)) => lock.to_owned(),
        (None, None) => lock_name::in_this_folder()?,
    };
    let new = Packages::open(&lock, limits)?.into();
    let old = at_base(&lock, base.unwrap_or(DEFAULT_BASE), limits, frontend)?;
    Ok(Sides { old, new })
}

/// Reads an argument as a path if that exists, and otherwise as `REV:PATH`.
fn named(argument: &Path, limits: &Limits) -> Result<Side, Error> {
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
        Revision::top().map_err(at_path(argument))?.join(path)
    };
    in_revision(found, revision, &path, limits)
}

fn at_base(
    lock: &Path,
    base: &str,
    limits: &Limits,
    frontend: &dyn Frontend,
) -> Result<Side, Error> {
    let here = std::env::current_dir().unwrap_or_default();
    let lock = lock.strip_prefix(&here).unwrap_or(lock);
    if lock.is_absolute() || lock.is_dir() {
        let message = "pass both OLD and NEW, or one lock file under the current directory";
        return Err(Error::Usage(message.into()));
    }
    // The base would seem to lack a lock that is in a submodule, and no line could then be found to break.
    let folder = here.join(lock.parent().unwrap_or(lock));
    if repository_of(&folder) != repository_of(&here) {
        let why = "is not in the git repository of the current directory; run the review in the lock file's directory";
        return Err(Error::Usage(format!("{} {why}", lock.display())));
    }
    let revision = Revision::find(base)?;
    if revision.find_file(lock).map_err(at_path(lock))?.is_some() {
        return in_revision(revision, base, lock, limits);
    }

    let missing = format!("{base} has no {}", lock.display());
    if let Some(earlier) = lock_name::at_base(lock, &revision).map_err(at_path(lock))? {
        let note = format!(
            "{missing}, so its {} is the old lock file",
            earlier.display()
        );
        frontend.notify(Notice::Note, &note);
        return in_revision(revision, base, &earlier, limits);
    }
    let advice =
        format!("if it replaces another lock file, pass `{base}:./THAT-FILE` and the new file");
    let note = format!("{missing}, so all its packages count as added; {advice}");
    frontend.notify(Notice::Note, &note);
    Ok(Packages::none().into())
}

fn in_revision(
    revision: Revision,
    name: &str,
    path: &Path,
    limits: &Limits,
) -> Result<Side, Error> {
    let read = |path: &Path| match revision.find_file(path)? {
        Some(blob) => blob.read(limits.get(Limit::MetadataSize).saturating_add(1)),
        None => Err(io::Error::new(
            io::ErrorKind::NotFound,
            "that revision has no such file",
        )),
    };
    let mut lock = match Lock::from_files(path, limits, read) {
        Ok(lock) => lock,
        Err(error) if error.limit().is_some() => return Err(error.into()),
        Err(error) => return Err(Error::Usage(format!("{name}:{error}"))),
    };
    let pyproject = read(&path.with_file_name(PYPROJECT)).ok();
    let pyproject = pyproject.and_then(|bytes| String::from_utf8(bytes).ok());
    let folder = path.parent().unwrap_or(path);
    let copies = vendored::copy(&lock, &revision, folder, limits).map_err(at_path(path))?;
    if let Some(copies) = &copies {
        // The working tree may no longer have those files, so the lock is read as if it lay beside the copies.
        let from_git = |path: &Path| {
            let relative = path.strip_prefix(copies.path()).unwrap_or(path);
            read(&folder.join(relative))
        };
        let beside_copies = copies.path().join(path.file_name().unwrap_or_default());
        lock = Lock::from_files(beside_copies, limits, from_git)?;
    }
    Ok(Side {
        packages: Packages::from(lock)
            .with_pyproject(pyproject.clone().unwrap_or_default())
            .with_directory(folder),
        pyproject,
        in_git: Some(InGit {
            revision,
            name: name.to_owned(),
            path: path.to_owned(),
        }),
        _copies: copies,
    })
}

fn at_path(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| Error::Usage(format!("{}: {error}", path.display()))
}

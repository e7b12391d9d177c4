//! The two sides of a review: paths, `REV:PATH`, or the lock of the current folder and its past.

use super::git::Revision;
use super::setup_error::SetupError;
use std::path::{Path, PathBuf};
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

/// Without a new side, the old one is a lock to compare with itself at the base.
pub fn read(
    old: Option<&Path>,
    new: Option<&Path>,
    base: Option<&str>,
    limits: &Limits,
) -> Result<(Packages, Packages), SetupError> {
    let lock = match (old, new) {
        (Some(old), Some(new)) => return Ok((named(old, limits)?, named(new, limits)?)),
        (Some(lock), None) | (None, Some(lock)) => lock.to_owned(),
        (None, None) => lock_of_this_folder()?,
    };
    let new = Packages::open(&lock, limits)?;
    Ok((at_base(&lock, base.unwrap_or(DEFAULT_BASE), limits)?, new))
}

/// A path, if there is one of this name, and else `REV:PATH`.
fn named(argument: &Path, limits: &Limits) -> Result<Packages, SetupError> {
    let in_git = argument.to_str().and_then(|text| text.split_once(':'));
    let Some((revision, path)) = in_git.filter(|_| !argument.exists() && !argument.is_absolute())
    else {
        return Ok(Packages::open(argument, limits)?);
    };
    let found = Revision::find(revision)?;
    // As in git, only a path that starts with a dot starts from the current folder.
    let path = if path.starts_with("./") || path.starts_with("../") {
        PathBuf::from(path)
    } else {
        Revision::top()
            .map_err(|error| SetupError::Usage(error.to_string()))?
            .join(path)
    };
    in_revision(&found, revision, &path, limits)
}

/// A lock that the revision lacks is empty there, so all its packages are added.
fn at_base(lock: &Path, base: &str, limits: &Limits) -> Result<Packages, SetupError> {
    let revision = Revision::find(base)?;
    let from_here = std::env::current_dir()
        .ok()
        .and_then(|here| lock.strip_prefix(here).ok());
    let lock = from_here.unwrap_or(lock);
    if lock.is_absolute() || lock.is_dir() {
        let message = "name an old and a new side, or one lock under the current folder";
        return Err(SetupError::Usage(message.into()));
    }
    if !revision
        .has(lock)
        .map_err(|error| SetupError::Usage(error.to_string()))?
    {
        return Ok(Packages::none());
    }
    in_revision(&revision, base, lock, limits)
}

fn in_revision(
    revision: &Revision,
    name: &str,
    path: &Path,
    limits: &Limits,
) -> Result<Packages, SetupError> {
    let past_limit = limits.get(Limit::MetadataSize).saturating_add(1);
    match Lock::from_files(path, limits, |path| revision.read(path, past_limit)) {
        Ok(lock) => Ok(lock.into()),
        Err(error) if error.limit().is_some() => Err(error.into()),
        Err(error) => Err(SetupError::Usage(format!("{name}:{error}"))),
    }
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

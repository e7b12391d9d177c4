//! The two sides of a review: paths, `REV:PATH`, or the lock of the current folder and its past.

use crate::failure::Failure;
use crate::git::Revision;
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
const REQUIREMENTS: &str = "requirements.txt";

/// A path, if there is one of this name, and else `REV:PATH`.
pub fn named(argument: &Path, limits: &Limits) -> Result<Packages, Failure> {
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
            .map_err(|error| Failure::Usage(error.to_string()))?
            .join(path)
    };
    in_revision(&found, revision, &path, limits)
}

/// A lock that the revision lacks is empty there, so all its packages are added.
pub fn at_base(lock: &Path, base: &str, limits: &Limits) -> Result<Packages, Failure> {
    let revision = Revision::find(base)?;
    let from_here = std::env::current_dir()
        .ok()
        .and_then(|here| lock.strip_prefix(here).ok());
    let lock = from_here.unwrap_or(lock);
    if lock.is_absolute() || lock.is_dir() {
        let message = "name an old and a new side, or one lock under the current folder";
        return Err(Failure::Usage(message.into()));
    }
    if !revision
        .has(lock)
        .map_err(|error| Failure::Usage(error.to_string()))?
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
) -> Result<Packages, Failure> {
    let past_limit = limits.get(Limit::MetadataSize).saturating_add(1);
    match Lock::from_files(path, limits, |path| revision.read(path, past_limit)) {
        Ok(lock) => Ok(lock.into()),
        Err(error) if error.limit().is_some() => Err(error.into()),
        Err(error) => Err(Failure::Usage(format!("{name}:{error}"))),
    }
}

pub fn lock_of_this_folder() -> Result<PathBuf, Failure> {
    let is_here = |name: &&str| Path::new(name).is_file();
    let mut found = Vec::from_iter(LOCK_NAMES.into_iter().filter(is_here));
    if found.is_empty() && is_here(&REQUIREMENTS) {
        found.push(REQUIREMENTS);
    }
    match found[..] {
        [only] => Ok(only.into()),
        [] => Err(Failure::Usage(format!(
            "there is no {} or {REQUIREMENTS} here; name a lock, or an old and a new side",
            LOCK_NAMES.join(", ")
        ))),
        _ => Err(Failure::Usage(format!(
            "there are {} here; name the one to review",
            found.join(" and ")
        ))),
    }
}

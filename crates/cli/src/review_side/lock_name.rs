//! Finding the lock that the user has not named: the one in the current folder, or a lock's predecessor at the base.

use crate::frontend::Error;
use crate::git::Revision;
use std::io;
use std::path::{Path, PathBuf};

/// requirements.txt is used only if none of these exists, since it is often exported from one of them.
const LOCK_NAMES: [&str; 5] = [
    "uv.lock",
    "poetry.lock",
    "pdm.lock",
    "Pipfile.lock",
    "pylock.toml",
];
const REQUIREMENTS: &str = "requirements.txt";

pub(super) fn in_this_folder() -> Result<PathBuf, Error> {
    let found = main_locks(|name| Path::new(name).is_file());
    match found[..] {
        [only] => Ok(only.into()),
        [] => Err(Error::Usage(format!(
            "there is no {} or {REQUIREMENTS} here; pass a lock file, or both OLD and NEW",
            LOCK_NAMES.join(", ")
        ))),
        _ => Err(Error::Usage(format!(
            "there are {} here; pass the one to review",
            found.join(" and ")
        ))),
    }
}

/// The file that the base has in place of a lock which it lacks. Either the project has moved to another tool, or the
/// lock was renamed.
///
/// A lock that was added beside the main one, such as an export, has no predecessor. It may lack packages that the
/// project still gets from the main one.
pub(super) fn at_base(lock: &Path, base: &Revision) -> io::Result<Option<PathBuf>> {
    let beside = |name: &str| lock.with_file_name(name);
    let now = main_locks(|name| beside(name).is_file());
    let before = main_locks(|name| matches!(base.find_file(&beside(name)), Ok(Some(_))));
    match (&now[..], &before[..]) {
        // This comes first, or a change could choose its old side by moving any lock, such as test data, here.
        ([now], [before]) if lock.ends_with(now) => Ok(Some(beside(before))),
        _ => base.earlier_path(lock),
    }
}

/// The names of the files in one folder that could be its main lock.
fn main_locks(exists: impl Fn(&str) -> bool) -> Vec<&'static str> {
    let mut found = Vec::from_iter(LOCK_NAMES.into_iter().filter(|name| exists(name)));
    if found.is_empty() && exists(REQUIREMENTS) {
        found.push(REQUIREMENTS);
    }
    found
}

//! Finding the file of accepted alerts, as it is now and as it was before the change.

use super::{InGit, Side, at_path};
use crate::frontend::Error;
use crate::options::ReviewOptions;
use std::path::{Path, PathBuf};
use truewheel::diff::Sides;
use truewheel::review::AcceptedAlerts;
use truewheel::{Limit, Limits};

pub(crate) struct AcceptedFiles {
    pub new: Option<AcceptedAlerts>,
    /// Without this, every entry counts as new.
    pub base: Option<AcceptedAlerts>,
    /// Where `--accept` writes, if that is given.
    pub path_to_write: Option<PathBuf>,
    /// What a command with `--accept` needs beside the present options, with a space before it.
    pub missing_option: String,
}

impl AcceptedFiles {
    pub fn read(
        sides: &Sides<Side>,
        options: &ReviewOptions,
        limits: &Limits,
    ) -> Result<Self, Error> {
        // The user has named this file, so a link to it is followed.
        let named = options.accepted.as_ref().map(|it| {
            it.canonicalize()
                .ok()
                .filter(|_| it.is_symlink())
                .unwrap_or(it.clone())
        });
        let path = named.or_else(|| beside_the_lock_on_disk(&sides.new));
        if path.is_none() && !options.accept.is_empty() {
            let message = "NEW is not a lock file on disk, so `--accept` has no default \
                 file to write to; pass `--accepted FILE`";
            return Err(Error::Usage(message.into()));
        }
        let new = match (&path, &sides.new.in_git) {
            (Some(path), _) => Some(AcceptedAlerts::open(path)?),
            (None, Some(git)) => from_git(git, None, limits)?,
            (None, None) => None,
        };
        // A change that mends a damaged file must not fail for that, so such a base counts as empty.
        let base = match &sides.old.in_git {
            Some(git) => from_git(git, options.accepted.as_deref(), limits)
                .ok()
                .flatten(),
            None => {
                let is_another = |old: &PathBuf| {
                    old.canonicalize().ok() != path.as_ref().and_then(|it| it.canonicalize().ok())
                };
                let old = beside_the_lock_on_disk(&sides.old).filter(is_another);
                old.and_then(|it| AcceptedAlerts::open(it).ok())
            }
        };
        Ok(Self {
            new,
            base,
            missing_option: path
                .as_ref()
                .map_or(format!(" --accepted {}", AcceptedAlerts::FILE_NAME), |_| {
                    String::new()
                }),
            path_to_write: path.filter(|_| !options.accept.is_empty()),
        })
    }
}

fn beside_the_lock_on_disk(side: &Side) -> Option<PathBuf> {
    let lock = side.packages.lock()?.path();
    (side.in_git.is_none() && lock.is_file())
        .then(|| lock.with_file_name(AcceptedAlerts::FILE_NAME))
}

/// Reads the file that the user has `named`, or else the one beside the lock.
fn from_git(
    git: &InGit,
    named: Option<&Path>,
    limits: &Limits,
) -> Result<Option<AcceptedAlerts>, Error> {
    let path = named.map_or(
        git.path.with_file_name(AcceptedAlerts::FILE_NAME),
        Path::to_owned,
    );
    let Some(blob) = git.revision.find_file(&path).map_err(at_path(&path))? else {
        return Ok(None);
    };
    let bytes = blob
        .read(limits.get(Limit::MetadataSize))
        .map_err(at_path(&path))?;
    Ok(Some(AcceptedAlerts::from_bytes(
        format!("{}:{}", git.name, path.display()),
        &bytes,
    )?))
}

//! A package of dpkg or conda, as its list of files.

use crate::digest::Hash;
use crate::error::Result;
use crate::installed::reader::Reader;
use std::fmt;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy)]
pub(crate) enum Manager {
    Dpkg,
    Conda,
}

impl fmt::Display for Manager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dpkg => "dpkg",
            Self::Conda => "conda",
        })
    }
}

/// What a package manager says of one path.
#[derive(Clone, Copy)]
pub(crate) struct SystemFile {
    pub manager: Manager,
    /// The lists also name folders and links, which have none.
    pub hash: Option<Hash>,
}

pub(super) struct Package {
    pub manager: Manager,
    /// Of several with one path, the last counts.
    pub files: Vec<PackagedFile>,
}

pub(super) struct PackagedFile {
    pub path: PathBuf,
    pub hash: Option<Hash>,
}

/// The files with an extension in a manager's database, if there is one.
pub(super) fn lists_in(
    database: &Path,
    extension: &str,
    reader: &Reader<'_>,
) -> Result<Vec<PathBuf>> {
    let mut lists = reader.children(database)?;
    lists.retain(|path| path.extension().is_some_and(|found| found == extension));
    Ok(lists)
}

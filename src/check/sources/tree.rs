//! The files of an sdist or of a project's directory, with the digests by which modules are compared.

use crate::digest::{self, Hash};
use crate::engine::Engine;
use crate::error::Result;
use crate::limits::Limit;
use crate::python::folders_above;
use crate::source::{ProjectFiles, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Only this many folders above a file are looked up, so that a deep path costs no more than a long one.
pub(super) const MOST_LEVELS: usize = 16;

pub(crate) struct SourceTree {
    /// The name of the tree in messages.
    pub(super) name: String,
    /// The files by their paths, with `/` as separator. Only an sdist's modules have digests.
    pub(super) files: BTreeMap<String, Option<TextDigest>>,
    /// The directory to read files from, or `None` for an sdist.
    pub(super) folder: Option<PathBuf>,
}

/// The source file that corresponds to a module in the wheel.
pub(super) enum Counterpart {
    Text(TextDigest),
    Absent,
    /// The file is ignored by git, too large, or behind a link.
    NotCompared,
}

impl SourceTree {
    pub fn of_sdist(file_name: &str, files: BTreeMap<String, Option<TextDigest>>) -> Self {
        Self {
            name: file_name.to_owned(),
            files,
            folder: None,
        }
    }

    pub fn of_folder(folder: &Path, engine: &Engine) -> Result<Self> {
        let ProjectFiles { root, paths } = ProjectFiles::find(folder, engine)?;
        Ok(Self {
            name: "the source directory".to_owned(),
            files: paths.into_iter().map(|path| (path, None)).collect(),
            folder: Some(root),
        })
    }

    pub(super) fn counterpart(&self, path: &str, engine: &Engine) -> Result<Counterpart> {
        Ok(match (self.files.get(path), &self.folder) {
            (Some(Some(digest)), _) => Counterpart::Text(digest.clone()),
            (Some(None), None) => Counterpart::NotCompared,
            (Some(None), Some(folder)) => {
                match files::read(&folder.join(path), Limit::SourceSize, &engine.limits) {
                    Ok(content) => Counterpart::Text(TextDigest::of(&content)),
                    Err(error) if error.limit().is_some() => Counterpart::NotCompared,
                    Err(error) => return Err(error),
                }
            }
            (None, Some(folder)) if files::entry_exists(&folder.join(path)) => {
                Counterpart::NotCompared
            }
            (None, _)
                if folders_above(path)
                    .take(MOST_LEVELS)
                    .any(|link| self.files.contains_key(link)) =>
            {
                Counterpart::NotCompared
            }
            (None, _) => Counterpart::Absent,
        })
    }
}

/// Lines that start with this are not compared, since builds write the release's version into them.
const VERSION_LINE: &[u8] = b"__version";

/// The digest of a module's text, ignoring what a build may change: line endings and version lines.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct TextDigest(Hash);

impl TextDigest {
    pub fn of(content: &[u8]) -> Self {
        Self(Hash::of_lines(content, |line| {
            !line.starts_with(VERSION_LINE)
        }))
    }

    /// Whether this equals a file's plain SHA-256. Most files have nothing to ignore, so this saves reading them again.
    pub fn equals_file_digest(&self, sha256: &digest::Sha256) -> bool {
        self.0 == Hash::from_sha256(sha256)
    }
}

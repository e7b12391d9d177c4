//! The files of an sdist or of a project's folder.

use super::text_digest::TextDigest;
use crate::check::paths::folders_above;
use crate::error::Result;
use crate::limits::Limit;
use crate::source::{Engine, ProjectFiles, files};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub(crate) struct SourceTree {
    /// For messages.
    pub(super) name: String,
    /// By their paths with `/`. Only an sdist's modules have digests.
    pub(super) files: BTreeMap<String, Option<TextDigest>>,
    /// `None` for an sdist.
    folder: Option<PathBuf>,
}

pub(super) enum Counterpart {
    Text(TextDigest),
    Absent,
    /// It is ignored by git, too large, or behind a link.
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
            name: "the source folder".to_owned(),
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
            (None, Some(folder)) if files::is_there(&folder.join(path)) => Counterpart::NotCompared,
            (None, _) if folders_above(path).any(|link| self.files.contains_key(link)) => {
                Counterpart::NotCompared
            }
            (None, _) => Counterpart::Absent,
        })
    }
}

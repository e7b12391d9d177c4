//! The files of an sdist or of a project's folder.

use super::text_digest::TextDigest;
use crate::check::paths::folders_above;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::limits::Limit;
use crate::source::{Engine, files};
use ignore::{DirEntry, WalkBuilder};
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

/// At the top of a project, these hold copies and no sources, whether or not git ignores them.
const OUTPUT_FOLDERS: [&str; 4] = ["build", "dist", "node_modules", "target"];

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

    /// Without dot files, and what git ignores.
    pub fn of_folder(folder: &Path, engine: &Engine) -> Result<Self> {
        let root = folder.canonicalize().at(folder)?;
        if !root.is_dir() {
            let kind = ErrorKind::Io(io::ErrorKind::NotADirectory);
            return Err(Error::new(kind, folder, "the sources must be a folder"));
        }
        let is_in_git = root.ancestors().any(|above| above.join(".git").exists());
        let mut walk = WalkBuilder::new(&root);
        walk.require_git(is_in_git)
            .parents(is_in_git)
            .git_global(false)
            .ignore(false);
        walk.filter_entry(|entry| !holds_no_sources(entry));

        let mut files = BTreeMap::new();
        for entry in walk.build() {
            engine.interruption.check(folder)?;
            let entry = entry.map_err(io::Error::other).at(folder)?;
            if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
                files.insert(files::relative(entry.path(), &root), None);
                let within_limit = engine.limits.check(Limit::Members, files.len() as u64);
                within_limit.map_err(|excess| Error::excess(folder, excess))?;
            }
        }
        Ok(Self {
            name: "the source folder".to_owned(),
            files,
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

fn holds_no_sources(entry: &DirEntry) -> bool {
    let is_output =
        entry.depth() == 1 && OUTPUT_FOLDERS.iter().any(|name| entry.file_name() == *name);
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    is_folder && (is_output || entry.path().join("pyvenv.cfg").exists())
}

//! Listing the source files in a project's folder.

use super::files;
use crate::engine::Engine;
use crate::error::{AtPath, Error, ErrorKind, Result};
use crate::limits::Limit;
use ignore::{DirEntry, WalkBuilder};
use std::io;
use std::path::{Path, PathBuf};

/// Folders at the top of a project that hold copies and no sources, even if git tracks them.
const OUTPUT_FOLDERS: [&str; 3] = ["build", "dist", "target"];

pub(crate) struct ProjectFiles {
    /// The folder's real path.
    pub root: PathBuf,
    /// The paths of the files, sorted, relative to `root` and separated by `/`.
    pub paths: Vec<String>,
}

impl ProjectFiles {
    /// Lists a project's files, except dot files, virtual environments and what git ignores.
    pub fn find(folder: &Path, engine: &Engine) -> Result<Self> {
        let root = folder.canonicalize().at(folder)?;
        if !root.is_dir() {
            let kind = ErrorKind::Io(io::ErrorKind::NotADirectory);
            return Err(Error::new(kind, folder, "the sources must be a directory"));
        }
        let is_in_git = root.ancestors().any(|above| above.join(".git").exists());
        let mut walk = WalkBuilder::new(&root);
        walk.require_git(is_in_git)
            .parents(is_in_git)
            .git_global(false)
            .ignore(false);
        walk.filter_entry(|entry| !holds_no_sources(entry));

        let mut paths = Vec::new();
        for entry in walk.build() {
            engine.interruption.check(folder)?;
            let entry = entry.map_err(io::Error::other).at(folder)?;
            if entry.file_type().is_some_and(|kind| !kind.is_dir()) {
                paths.push(files::relative(entry.path(), &root));
                let within_limit = engine.limits.check(Limit::Members, paths.len() as u64);
                within_limit.map_err(|excess| Error::excess(folder, excess))?;
            }
        }
        paths.sort();
        Ok(Self { root, paths })
    }
}

fn holds_no_sources(entry: &DirEntry) -> bool {
    let is_output =
        entry.depth() == 1 && OUTPUT_FOLDERS.iter().any(|name| entry.file_name() == *name);
    let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    let is_installed = ["site-packages", "node_modules"]
        .iter()
        .any(|name| entry.file_name() == *name);
    is_folder && (is_output || is_installed || entry.path().join("pyvenv.cfg").exists())
}

//! Where installers put the C headers of a project.

use super::reader::Reader;
use super::walk::list_folder;
use crate::format::PackageName;
use crate::source::files;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// As in `include/site/python3.12/demo`.
const DEEPEST: usize = 3;
/// Each header is looked for in every folder, and a real project has one for each Python.
const MOST_FOLDERS: usize = 16;

/// The folders under a prefix's `include`, by the project that each may be named for.
pub(crate) struct HeaderFolders {
    include: PathBuf,
    by_project: HashMap<PackageName, Vec<PathBuf>>,
}

impl HeaderFolders {
    pub fn find(prefix: &Path, reader: &Reader<'_>) -> Self {
        let mut folders = Self {
            include: prefix.join("include"),
            by_project: HashMap::default(),
        };
        for name in ["include", "Include"] {
            if let Some(include) = reader.real_path(&prefix.join(name)) {
                folders.search(&include, 1, reader);
            }
        }
        folders
    }

    /// `depth` is that of the folder's entries. A header in a folder that cannot be listed is
    /// reported later, when it is looked for.
    fn search(&mut self, folder: &Path, depth: usize, reader: &Reader<'_>) {
        for entry in list_folder(folder, reader).unwrap_or_default() {
            if entry.kind.is_file() {
                continue;
            }
            let project = PackageName::unchecked(&files::name_of(&entry.path));
            let folders = self.by_project.entry(project).or_default();
            if folders.len() < MOST_FOLDERS {
                folders.push(entry.path.clone());
            }
            if entry.kind.is_dir() && depth < DEEPEST {
                self.search(&entry.path, depth + 1, reader);
            }
        }
    }

    /// Those that are named for a project in some spelling, and last `include` itself.
    pub fn of(&self, project: Option<&PackageName>) -> Vec<PathBuf> {
        let named = project.and_then(|name| self.by_project.get(name));
        let mut folders = named.cloned().unwrap_or_default();
        folders.push(self.include.clone());
        folders
    }
}

//! Where in an environment the members of a wheel were installed.

use crate::audit::distribution::Distribution;
use crate::format::PackageName;
use crate::format::layout::{self, Scheme};
use crate::installed::{Reader, list_folder};
use crate::source::files;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// The depth under `include` of a folder such as `include/site/python3.12/demo`.
const MAX_HEADER_DEPTH: usize = 3;
/// The most header folders kept per project. Each header is looked for in all; real ones have one per Python.
const MAX_HEADER_FOLDERS: usize = 16;

/// The folders under a prefix's `include`, by the project that each may be named for.
type HeaderFolders = HashMap<PackageName, Vec<PathBuf>>;
/// All distributions share this, so that each `include` is searched once, and only when needed.
pub(super) type HeadersByBase = HashMap<PathBuf, HeaderFolders>;

/// Finds the installed paths for the members of one distribution's wheel.
pub(super) struct Placement<'a> {
    headers_by_base: &'a mut HeadersByBase,
    folders: HashMap<Scheme, Vec<PathBuf>>,
    reader: &'a Reader<'a>,
}

impl<'a> Placement<'a> {
    pub fn new(headers_by_base: &'a mut HeadersByBase, reader: &'a Reader<'a>) -> Self {
        Self {
            headers_by_base,
            folders: HashMap::default(),
            reader,
        }
    }

    /// The folders that a scheme may have been installed to, the usual one first.
    fn find_folders(&mut self, distribution: &Distribution<'_>, scheme: Scheme) -> Vec<PathBuf> {
        let site = distribution.site;
        let mut folders = match scheme {
            Scheme::Site => {
                let others = self.reader.sites.of_same_python(site);
                let sites = [site].into_iter().chain(others);
                return sites.map(|site| site.path.clone()).collect();
            }
            Scheme::Scripts => vec![site.scripts()],
            Scheme::Data => vec![site.prefix.clone()],
            Scheme::Headers => self.headers(site.headers_base(), distribution),
        };
        if site.may_be_target_folder() {
            match scheme {
                Scheme::Scripts => folders.push(site.path.join("bin")),
                Scheme::Headers => folders.extend(self.headers(&site.path, distribution)),
                Scheme::Site | Scheme::Data => folders.push(site.path.clone()),
            }
        }
        folders
    }

    /// The folders under `include` that are named for a project in any spelling, and last `include`
    /// itself.
    fn headers(&mut self, base: &Path, distribution: &Distribution<'_>) -> Vec<PathBuf> {
        let entry = self.headers_by_base.entry(base.to_owned());
        let by_project = entry.or_insert_with(|| find_header_folders(base, self.reader));
        let project = distribution.name.as_ref();
        let named = project.and_then(|name| by_project.get(name));
        let mut folders = named.cloned().unwrap_or_default();
        folders.push(base.join("include"));
        folders
    }

    /// The installed path of a member, or `None` if its scheme is unknown. Of several possible
    /// paths, this prefers the one in RECORD, then one that exists, and then the usual one.
    pub fn path_of(&mut self, member: &str, distribution: &Distribution<'_>) -> Option<PathBuf> {
        let (scheme, inside) = layout::destination(member)?;
        if !self.folders.contains_key(&scheme) {
            let folders = self.find_folders(distribution, scheme);
            self.folders.insert(scheme, folders);
        }
        let folders = &self.folders[&scheme];
        let path_in = |folder: &Path| files::tidy(&folder.join(inside));
        let (usual, others) = folders.split_first()?;
        if others.is_empty() {
            return Some(path_in(usual));
        }
        let paths = || folders.iter().map(|folder| path_in(folder));
        paths()
            .find(|path| distribution.files.contains(path))
            .or_else(|| paths().find(|path| self.reader.exists(path)))
            .or_else(|| Some(path_in(usual)))
    }
}

fn find_header_folders(prefix: &Path, reader: &Reader<'_>) -> HeaderFolders {
    let mut found = HeaderFolders::default();
    for name in ["include", "Include"] {
        if let Some(include) = reader.real_path(&prefix.join(name)) {
            search(&include, 1, &mut found, reader);
        }
    }
    found
}

/// `depth` is that of the folder's entries. A header in a folder that cannot be listed is reported
/// later, when it is looked for.
fn search(folder: &Path, depth: usize, found: &mut HeaderFolders, reader: &Reader<'_>) {
    for entry in list_folder(folder, reader).unwrap_or_default() {
        if entry.kind.is_file() {
            continue;
        }
        let project = PackageName::unchecked(&files::name_of(&entry.path));
        let folders = found.entry(project).or_default();
        if folders.len() < MAX_HEADER_FOLDERS {
            folders.push(entry.path.clone());
        }
        if entry.kind.is_dir() && depth < MAX_HEADER_DEPTH {
            search(&entry.path, depth + 1, found, reader);
        }
    }
}

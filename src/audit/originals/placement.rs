//! Where in an environment the members of a wheel were installed.

use crate::audit::distribution::Distribution;
use crate::format::PackageName;
use crate::format::layout::{self, Scheme};
use crate::installed::{Reader, Sites, list_folder};
use crate::source::files;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// The depth under `include` of a folder such as `include/site/python3.12/demo`.
const MAX_HEADER_DEPTH: usize = 3;
/// Each header is looked for in every folder, and a real project has one for each Python.
const MAX_HEADER_FOLDERS: usize = 16;

/// The folders that members are installed into. Header folders are searched for once, when needed.
pub(super) struct Destinations<'a> {
    sites: &'a Sites,
    reader: &'a Reader<'a>,
    headers_by_base: HashMap<PathBuf, HeaderFolders>,
}

impl<'a> Destinations<'a> {
    pub fn new(sites: &'a Sites, reader: &'a Reader<'a>) -> Self {
        Self {
            sites,
            reader,
            headers_by_base: HashMap::default(),
        }
    }

    /// The folders that a scheme may have been installed to, the usual one first.
    fn folders(&mut self, distribution: &Distribution<'_>, scheme: Scheme) -> Vec<PathBuf> {
        let site = distribution.site;
        let mut folders = match scheme {
            Scheme::Site => {
                let sites = [site].into_iter().chain(self.sites.of_same_python(site));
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

    fn headers(&mut self, base: &Path, distribution: &Distribution<'_>) -> Vec<PathBuf> {
        self.headers_by_base
            .entry(base.to_owned())
            .or_insert_with(|| HeaderFolders::find(base, self.reader))
            .of(distribution.name.as_ref())
    }
}

/// Finds the installed paths for the members of one distribution's wheel.
pub(super) struct Placement<'a, 'b> {
    destinations: &'b mut Destinations<'a>,
    folders: HashMap<Scheme, Vec<PathBuf>>,
}

impl<'a, 'b> Placement<'a, 'b> {
    pub fn new(destinations: &'b mut Destinations<'a>) -> Self {
        Self {
            destinations,
            folders: HashMap::default(),
        }
    }

    /// The installed path of a member, or `None` if its scheme is unknown. Of several possible
    /// paths, this prefers the one in RECORD, then one that exists, and then the usual one.
    pub fn path_of(&mut self, member: &str, distribution: &Distribution<'_>) -> Option<PathBuf> {
        let (scheme, inside) = layout::destination(member)?;
        let folders = self
            .folders
            .entry(scheme)
            .or_insert_with(|| self.destinations.folders(distribution, scheme));
        let path_in = |folder: &Path| files::tidy(&folder.join(inside));
        let (usual, others) = folders.split_first()?;
        if others.is_empty() {
            return Some(path_in(usual));
        }
        let paths = || folders.iter().map(|folder| path_in(folder));
        paths()
            .find(|path| distribution.files.contains(path))
            .or_else(|| paths().find(|path| self.destinations.reader.exists(path)))
            .or_else(|| Some(path_in(usual)))
    }
}

/// The folders under a prefix's `include`, by the project that each may be named for.
struct HeaderFolders {
    include: PathBuf,
    by_project: HashMap<PackageName, Vec<PathBuf>>,
}

impl HeaderFolders {
    fn find(prefix: &Path, reader: &Reader<'_>) -> Self {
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
            if folders.len() < MAX_HEADER_FOLDERS {
                folders.push(entry.path.clone());
            }
            if entry.kind.is_dir() && depth < MAX_HEADER_DEPTH {
                self.search(&entry.path, depth + 1, reader);
            }
        }
    }

    /// The folders that are named for a project in any spelling, and last `include` itself.
    fn of(&self, project: Option<&PackageName>) -> Vec<PathBuf> {
        let named = project.and_then(|name| self.by_project.get(name));
        let mut folders = named.cloned().unwrap_or_default();
        folders.push(self.include.clone());
        folders
    }
}

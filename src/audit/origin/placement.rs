//! Where in an environment the members of a wheel were installed.

use crate::audit::distribution::Distribution;
use crate::format::layout::{self, Scheme};
use crate::installed::{HeaderFolders, Reader, Sites};
use crate::source::files;
use foldhash::HashMap;
use std::path::{Path, PathBuf};

/// The folders of an environment that are searched for only when a wheel needs them, and then once.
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
                let twins = self.sites.twins(site).map(|twin| twin.path.clone());
                return [site.path.clone()].into_iter().chain(twins).collect();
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

/// Places the members of one distribution's wheel.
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

    /// Of the paths that a member may have, the one in RECORD, else one that exists, else the usual
    /// one. `None` if the member has no proper place.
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

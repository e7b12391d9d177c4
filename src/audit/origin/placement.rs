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
    headers_by_prefix: HashMap<PathBuf, HeaderFolders>,
}

impl<'a> Destinations<'a> {
    pub fn new(sites: &'a Sites, reader: &'a Reader<'a>) -> Self {
        Self {
            sites,
            reader,
            headers_by_prefix: HashMap::default(),
        }
    }

    /// The folders that a scheme may have been installed to, the usual one first.
    fn folders(&mut self, distribution: &Distribution<'_>, scheme: Scheme) -> Vec<PathBuf> {
        let site = distribution.site;
        match scheme {
            Scheme::Site => {
                let mut folders = vec![site.path.clone()];
                folders.extend(self.sites.twins(site).map(|twin| twin.path.clone()));
                folders
            }
            Scheme::Scripts => vec![site.scripts()],
            Scheme::Data => vec![site.prefix.clone()],
            Scheme::Headers => self
                .headers_by_prefix
                .entry(site.prefix.clone())
                .or_insert_with(|| HeaderFolders::find(&site.prefix, self.reader))
                .of(distribution.name.as_ref()),
        }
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

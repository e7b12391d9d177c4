//! Listing the files in a site, with one folder open at a time and without following any symlink.

use super::file_state::{Content, FileState};
use super::reader::Reader;
use super::site::Site;
use crate::error::{AtPath, Error, Result};
use crate::source::files;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

pub(crate) struct SiteEntry {
    pub path: PathBuf,
    pub kind: FileType,
}

impl SiteEntry {
    /// Whether the entry is in this very folder, and not in a subfolder.
    pub fn is_directly_in(&self, folder: &Path) -> bool {
        self.path.parent() == Some(folder)
    }

    /// The entry's state, for which only the head of the file is read.
    pub fn read_head(&self, reader: &Reader<'_>) -> FileState {
        let opened = reader.open(&self.path, self.kind.is_file());
        match opened.and_then(|(file, metadata)| Content::unhashed(file, &metadata)) {
            Ok(content) => FileState::Present(content),
            Err(error) => reader.state_after_failure(&self.path, error),
        }
    }
}

/// Everything in a site but folders.
pub(crate) struct SiteListing<'a> {
    pub site: &'a Site,
    /// The entries of the site, depth first and sorted by name within a folder.
    pub entries: Vec<SiteEntry>,
    /// The entries of the scripts folder, if this is the first site of a virtual environment.
    pub scripts: Vec<SiteEntry>,
    /// One error for each folder that could not be listed.
    pub errors: Vec<Error>,
}

impl<'a> SiteListing<'a> {
    /// One listing for each site, in the order of the sites.
    pub fn all_of(reader: &Reader<'a>) -> Result<Vec<Self>> {
        let sites = reader.sites;
        let mut first_sites = sites.first_of_each_prefix().peekable();
        let mut listings = Vec::new();
        for site in sites.all() {
            let mut listing = Self {
                site,
                entries: Vec::new(),
                scripts: Vec::new(),
                errors: Vec::new(),
            };
            listing.entries = listing.walk(&site.path, reader)?;
            let is_first = first_sites
                .next_if(|first| first.path == site.path)
                .is_some();
            if is_first && site.is_virtual() {
                listing.scripts = listing.walk(&site.scripts(), reader)?;
            }
            listings.push(listing);
        }
        Ok(listings)
    }

    pub fn all_entries(&self) -> impl Iterator<Item = &SiteEntry> {
        self.entries.iter().chain(&self.scripts)
    }

    /// Lists a tree, except for any site or environment inside it, which has its own listing.
    fn walk(&mut self, top: &Path, reader: &Reader<'_>) -> Result<Vec<SiteEntry>> {
        let mut entries = Vec::new();
        let mut pending = Vec::new();
        match top.symlink_metadata() {
            Ok(metadata) if !metadata.is_dir() => entries.push(SiteEntry {
                path: top.to_owned(),
                kind: metadata.file_type(),
            }),
            Err(error) if files::is_absent(error.kind()) => {}
            _ => self.enter(top, &mut pending, reader),
        }
        while let Some(entry) = pending.pop() {
            reader.check()?;
            if !entry.kind.is_dir() {
                entries.push(entry);
            } else if !reader.sites.has_own_report(&entry.path) {
                self.enter(&entry.path, &mut pending, reader);
            }
        }
        Ok(entries)
    }

    /// Pushes a folder's entries onto the stack, so that the first is popped first.
    fn enter(&mut self, folder: &Path, pending: &mut Vec<SiteEntry>, reader: &Reader<'_>) {
        match list_folder(folder, reader) {
            Ok(entries) => pending.extend(entries.into_iter().rev()),
            Err(error) => self.errors.push(error),
        }
    }
}

/// The entries of one folder, sorted by name.
pub(crate) fn list_folder(folder: &Path, reader: &Reader<'_>) -> Result<Vec<SiteEntry>> {
    let listing = fs::read_dir(folder).at(folder);
    let listing = listing.inspect_err(|error| reader.fail_if_out_of_descriptors(error))?;
    let mut entries = Vec::new();
    for entry in listing {
        reader.check()?;
        let entry = entry.at(folder)?;
        let path = entry.path();
        let kind = entry.file_type().at(&path)?;
        entries.push(SiteEntry { path, kind });
    }
    entries.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    Ok(entries)
}

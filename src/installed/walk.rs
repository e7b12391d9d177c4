//! Listing what is in a site, with one folder open at a time and without following any link.

use super::file_state::{Content, FileState};
use super::reader::Reader;
use super::site::Site;
use super::sites::Sites;
use crate::error::{AtPath, Error, Result};
use crate::source::files;
use std::fs::{self, FileType};
use std::path::{Path, PathBuf};

pub(crate) struct SiteEntry {
    pub path: PathBuf,
    pub kind: FileType,
}

impl SiteEntry {
    /// Reads no more of it than its head.
    pub fn peek(&self, reader: &Reader<'_>) -> FileState {
        let opened = if self.kind.is_file() {
            files::open_listed(&self.path)
        } else {
            files::open(&self.path)
        };
        let state = match opened.and_then(|(file, metadata)| Content::unhashed(file, &metadata)) {
            Ok(content) => FileState::Present(content),
            Err(error) => FileState::after_failure(&self.path, error),
        };
        if let FileState::Unreadable(error) = &state {
            reader.notice(error);
        }
        state
    }
}

/// Everything in a site but folders.
pub(crate) struct SiteListing<'a> {
    pub site: &'a Site,
    /// Depth first, and by name within a folder.
    pub entries: Vec<SiteEntry>,
    /// For the folders that could not be listed.
    pub errors: Vec<Error>,
}

impl<'a> SiteListing<'a> {
    /// A site within this one is left to its own listing.
    pub fn of(site: &'a Site, sites: &Sites, reader: &Reader<'_>) -> Result<Self> {
        let mut listing = Self {
            site,
            entries: Vec::new(),
            errors: Vec::new(),
        };
        let mut pending = Vec::new();
        listing.enter(&site.path, &mut pending, reader);
        while let Some(entry) = pending.pop() {
            reader.check()?;
            if !entry.kind.is_dir() {
                listing.entries.push(entry);
            } else if !sites.is_site(&entry.path) {
                listing.enter(&entry.path, &mut pending, reader);
            }
        }
        Ok(listing)
    }

    /// Puts a folder's entries on a stack, with the first on top.
    fn enter(&mut self, folder: &Path, pending: &mut Vec<SiteEntry>, reader: &Reader<'_>) {
        match list_folder(folder, reader) {
            Ok(entries) => pending.extend(entries.into_iter().rev()),
            Err(error) => self.errors.push(error),
        }
    }
}

/// The entries of one folder, by name.
pub(super) fn list_folder(folder: &Path, reader: &Reader<'_>) -> Result<Vec<SiteEntry>> {
    let listing = match fs::read_dir(folder).at(folder) {
        Ok(listing) => listing,
        Err(error) => {
            reader.notice(&error);
            return Err(error);
        }
    };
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

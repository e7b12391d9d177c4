//! The site that pipx shares between the environments of its applications.

use super::reader::Reader;
use super::site::Site;
use crate::format::startup::StartupFile;
use crate::limits::Limit;
use crate::source::files;
use std::path::PathBuf;

pub(crate) const PATH_FILE: &str = "pipx_shared.pth";

/// The sites that pipx's `.pth` file adds to the path, as far as they exist. It is `None` if pipx
/// did not make this environment, or if the file does anything else.
pub(crate) fn shared_sites(site: &Site, reader: &Reader<'_>) -> Option<Vec<PathBuf>> {
    if !reader.is_file(&site.prefix.join("pipx_metadata.json")) {
        return None;
    }
    let content = reader.read(&site.path.join(PATH_FILE), Limit::MetadataSize);
    let content = content.ok()?;
    let file = StartupFile::parse(&content);
    if file.import_line().is_some() {
        return None;
    }
    let mut sites = Vec::new();
    for line in file.added_paths() {
        let added = files::without_dots(&site.path.join(line));
        let existing = site
            .readings_of(&added)
            .filter_map(|path| reader.real_path(&path));
        sites.extend(existing);
    }
    let are_sites = sites.iter().all(|path| Site::has_layout(path));
    are_sites.then_some(sites)
}

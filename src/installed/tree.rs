//! Searching a whole tree, such as an unpacked image, for sites. No link is followed.

use super::names::is_distribution;
use super::site::{SITE_NAMES, Site, VENV_CONFIG, is_named};
use crate::error::{Error, Result};
use crate::format::layout::DIST_INFO;
use crate::source::{Engine, files};
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// What the kernel shows at the root of a running system.
const NOT_FILES: [&str; 3] = ["proc", "sys", "dev"];

#[derive(Default)]
pub(super) struct Found {
    pub sites: Vec<PathBuf>,
    /// The folders that have a pyvenv.cfg.
    pub virtual_environments: Vec<PathBuf>,
    /// For the folders that could not be listed.
    pub errors: Vec<Error>,
}

pub(super) fn search(root: &Path, engine: &Engine) -> Result<Found> {
    let mut found = Found::default();
    let mut walk = WalkDir::new(root).sort_by_file_name().into_iter();
    while let Some(entry) = walk.next() {
        engine.interruption.check(root)?;
        let entry = match entry {
            Ok(entry) if entry.file_type().is_dir() => entry,
            Ok(entry) if entry.file_name() == VENV_CONFIG => {
                let prefix = entry.path().parent().map(Path::to_owned);
                found.virtual_environments.extend(prefix);
                continue;
            }
            Ok(_) => continue,
            Err(error) => {
                found.errors.push(files::walk_error(error, root));
                continue;
            }
        };
        let folder = entry.path();
        if is_site(folder) {
            found.sites.push(folder.to_owned());
            walk.skip_current_dir();
        } else if let Some(target) = target_folder_of(folder) {
            found.sites.push(target.to_owned());
        } else if is_conda_cache(folder) || (entry.depth() == 1 && is_named(folder, &NOT_FILES)) {
            walk.skip_current_dir();
        }
    }
    found.sites.sort();
    found.sites.dedup();
    drop_vendored(&mut found.sites);
    Ok(found)
}

fn is_site(folder: &Path) -> bool {
    if !is_named(folder, &SITE_NAMES) {
        return false;
    }
    // If it cannot be listed, the search goes on into it, and meets the error there.
    let has_distribution = |children: Vec<PathBuf>| children.iter().any(|one| is_distribution(one));
    Site::has_layout(folder) || files::children(folder).is_ok_and(has_distribution)
}

/// The folder that `pip install --target` put this one in. In a cache of unpacked wheels there is
/// no INSTALLER.
fn target_folder_of(folder: &Path) -> Option<&Path> {
    if files::name_of(folder).ends_with(DIST_INFO) && files::is_there(&folder.join("INSTALLER")) {
        return folder.parent();
    }
    None
}

/// conda keeps unpacked packages there, which are not installed.
fn is_conda_cache(folder: &Path) -> bool {
    is_named(folder, &["pkgs"]) && files::is_there(&folder.with_file_name("conda-meta"))
}

/// Within one `--target` folder, another holds the vendored packages of a distribution. `sites` is
/// sorted.
fn drop_vendored(sites: &mut Vec<PathBuf>) {
    let mut outer: Option<PathBuf> = None;
    sites.retain(|site| {
        if Site::has_layout(site) {
            return true;
        }
        if outer.as_ref().is_some_and(|outer| site.starts_with(outer)) {
            return false;
        }
        outer = Some(site.clone());
        true
    });
}

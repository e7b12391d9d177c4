//! Finding the sites of a named environment from its folders alone, without starting Python.

use super::names::{is_distribution, is_python};
use super::site::{LIB_NAMES, SITE_NAMES, Site, is_named, is_windows_user_folder};
use super::sites::Sites;
use crate::error::{Error, Result};
use crate::format::layout::DIST_INFO;
use crate::source::files;
use std::path::{Path, PathBuf};

/// The sites of a virtual environment or a prefix, or the folder itself if it is one. There may be
/// none. `real` is the folder without links.
pub(super) fn sites_in(shown: &Path, real: &Path, root: Option<&Path>) -> Result<Sites> {
    let itself = || Site::new(shown.to_owned(), real.to_owned(), real, root);
    let children = files::children(shown)?;
    let mut sites = Sites::default();
    if is_named(real, &SITE_NAMES) {
        sites.add(itself());
        return Ok(sites);
    }

    for candidate in candidates(real)? {
        // Python follows a link that leads out of the prefix, so the audit does too. An absolute
        // link in an image would lead to a site of this machine.
        if let Some(path) = real_folder(&candidate)?
            && root.is_none_or(|root| path.starts_with(root))
            && let Ok(inside) = path.strip_prefix(real).or(candidate.strip_prefix(real))
        {
            let shown = shown.join(inside);
            sites.add(Site::at_place(shown, candidate, path, real, root));
        }
    }

    // Neither a planted layout nor a stray egg-info may draw the audit away from what is
    // installed.
    let has_dist_info = children
        .iter()
        .any(|child| files::name_of(child).ends_with(DIST_INFO));
    let has_only_eggs =
        sites.all().is_empty() && children.iter().any(|child| is_distribution(child));
    if has_dist_info || has_only_eggs {
        sites.add(itself());
    }
    Ok(sites)
}

/// Every place in a prefix at which some layout has a site.
pub(super) fn candidates(prefix: &Path) -> Result<Vec<PathBuf>> {
    let mut parents = Vec::new();
    // Debian keeps what pip installs under /usr/local.
    for base in [prefix.to_owned(), prefix.join("local")] {
        for lib in LIB_NAMES.map(|name| base.join(name)) {
            if lib.is_dir() {
                let children = files::children(&lib)?.into_iter();
                parents.extend(children.filter(|folder| is_python(folder)));
            }
            parents.push(lib);
        }
    }
    if is_windows_user_folder(prefix) {
        parents.push(prefix.to_owned());
    }
    let sites_under = |parent: &PathBuf| SITE_NAMES.map(|name| parent.join(name));
    Ok(parents.iter().flat_map(sites_under).collect())
}

fn real_folder(candidate: &Path) -> Result<Option<PathBuf>> {
    match candidate.canonicalize() {
        Ok(path) if path.is_dir() => Ok(Some(path)),
        Ok(_) => Ok(None),
        Err(error) if files::is_absent(error.kind()) => Ok(None),
        Err(error) => Err(Error::io(candidate, error)),
    }
}

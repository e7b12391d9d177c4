//! Matches the paths and URLs in a lock that name no project with what direct_url.json says.

use super::lock_file::Lock;
use super::read::{real_folder_of, real_if_present};
use crate::format::lines::before;
use crate::format::lock::local_path;
use crate::source::files::without_root;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The text of each such line, by the path or URL that it leads to.
pub(crate) struct UnnamedSources<'a> {
    local: HashMap<PathBuf, &'a str>,
    remote: HashMap<&'a str, &'a str>,
}

impl<'a> UnnamedSources<'a> {
    pub fn of(lock: &'a Lock) -> Self {
        // pip resolves relative paths from the current directory, which is usually the lock's. Try both.
        let mut starts = vec![PathBuf::from(".")];
        starts.extend(real_folder_of(lock.path()));

        let mut local = HashMap::new();
        let mut remote = HashMap::new();
        for location in lock.unnamed_sources() {
            let Some(path) = local_path(location) else {
                remote.insert(bare_url(location), location.as_str());
                continue;
            };
            for start in &starts {
                local.insert(real_if_present(&start.join(&path)), location.as_str());
            }
        }
        Self { local, remote }
    }

    /// Finds the line that a distribution was installed from. `root` is the root of the image that
    /// holds the distribution.
    pub fn find(&self, installed_from: &str, root: Option<&Path>) -> Option<&'a str> {
        let Some(path) = local_path(installed_from) else {
            return self.remote.get(bare_url(installed_from)).copied();
        };
        let under_root = root.map(|root| root.join(without_root(&path)));
        let mut places = [real_if_present(&path)].into_iter().chain(under_root);
        places.find_map(|place| self.local.get(&place).copied())
    }
}

/// A URL without its scheme, credentials and fragment, which direct_url.json may spell differently.
fn bare_url(url: &str) -> &str {
    let (_, after_scheme) = before(url, &['#']).split_once("://").unwrap_or_default();
    match before(after_scheme, &['/']).rfind('@') {
        Some(at_sign) => &after_scheme[at_sign + 1..],
        None => after_scheme,
    }
}

//! The paths and URLs in a lock that tell no project, against what direct_url.json says.

use super::file::Lock;
use super::read::folder_of;
use crate::format::lines::before;
use crate::format::lock::local_path;
use crate::source::files::without_root;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// By where each source is, its line's text.
pub(crate) struct Sources<'a> {
    local: HashMap<PathBuf, &'a str>,
    remote: HashMap<&'a str, &'a str>,
}

impl<'a> Sources<'a> {
    pub fn of(lock: &'a Lock) -> Self {
        // pip starts from the current folder, which is usually the lock's.
        let mut starts = vec![PathBuf::from(".")];
        starts.extend(folder_of(lock.path()));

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

    /// The source that a distribution was installed from. `root` is that of the image that it is in.
    pub fn find(&self, installed_from: &str, root: Option<&Path>) -> Option<&'a str> {
        let Some(path) = local_path(installed_from) else {
            return self.remote.get(bare_url(installed_from)).copied();
        };
        let under_root = root.map(|root| root.join(without_root(&path)));
        let mut places = [real_if_present(&path)].into_iter().chain(under_root);
        places.find_map(|place| self.local.get(&place).copied())
    }
}

fn real_if_present(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// A URL without its scheme, login and fragment, which direct_url.json spells otherwise.
fn bare_url(url: &str) -> &str {
    let (_, after_scheme) = before(url, &['#']).split_once("://").unwrap_or_default();
    match before(after_scheme, &['/']).rfind('@') {
        Some(end_of_login) => &after_scheme[end_of_login + 1..],
        None => after_scheme,
    }
}

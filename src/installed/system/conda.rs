//! conda's database: a JSON file for each package in `conda-meta`.

use super::package::{Manager, Package, PackagedFile, lists_in};
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::installed::reader::Reader;
use crate::installed::site::Site;
use crate::installed::sites::Sites;
use crate::limits::Limit;
use crate::source::files;
use serde::Deserialize;
use std::path::PathBuf;

#[derive(Deserialize)]
struct PackageJson {
    #[serde(default)]
    files: Vec<String>,
    paths_data: Option<PathsJson>,
}

#[derive(Deserialize)]
struct PathsJson {
    paths: Vec<PathJson>,
}

#[derive(Deserialize)]
struct PathJson {
    #[serde(rename = "_path")]
    path: String,
    path_type: Option<String>,
    sha256: Option<String>,
    /// After the prefix was written into the file.
    sha256_in_prefix: Option<String>,
}

impl PathJson {
    fn hash(&self) -> Option<Hash> {
        // A link's digest is not always its target's.
        if self.path_type.as_deref() == Some("softlink") {
            return None;
        }
        let hex = self.sha256_in_prefix.as_ref().or(self.sha256.as_ref())?;
        Hash::from_hex(Algorithm::Sha256, hex).ok()
    }
}

/// Hands over each package of the prefix that `first_site` is in.
pub(super) fn read(
    first_site: &Site,
    sites: &Sites,
    reader: &Reader<'_>,
    add: &mut dyn FnMut(Package),
) -> Result<()> {
    for list in lists_in(&first_site.prefix.join("conda-meta"), "json", reader)? {
        let bytes = reader.read(&list, Limit::RecordSize)?;
        // A list that does not parse vouches for nothing, so its files are judged by RECORD alone.
        if let Ok(json) = serde_json::from_slice(&bytes) {
            add(package(&json, first_site, sites));
        }
    }
    Ok(())
}

fn package(json: &PackageJson, first_site: &Site, sites: &Sites) -> Package {
    // An upgrade of Python can leave an old site behind, so the package's own files say which.
    let prefix = &first_site.prefix;
    let own_site = json
        .files
        .iter()
        .filter(|path| path.contains("/site-packages/"))
        .find_map(|path| sites.containing(&files::tidy(&prefix.join(path))));
    let site = own_site.unwrap_or(first_site);

    let mut packaged = Vec::new();
    for path in &json.files {
        packaged.push(PackagedFile {
            path: locate(path, site),
            hash: None,
        });
    }
    for entry in json.paths_data.iter().flat_map(|data| &data.paths) {
        packaged.push(PackagedFile {
            path: locate(&entry.path, site),
            hash: entry.hash(),
        });
    }
    Package {
        manager: Manager::Conda,
        files: packaged,
    }
}

/// A noarch package's paths are not those of the environment.
fn locate(path: &str, site: &Site) -> PathBuf {
    let located = match path.strip_prefix("site-packages/") {
        Some(inside) => site.path.join(inside),
        None => site.prefix.join(path),
    };
    files::tidy(&located)
}

//! dpkg's database: for each package a list of paths, and a list of MD5 sums.

use super::package::{Manager, Package, PackagedFile, lists_in};
use crate::digest::{Algorithm, Hash};
use crate::error::Result;
use crate::installed::reader::Reader;
use crate::installed::site::Site;
use crate::limits::Limit;
use crate::source::files;
use foldhash::HashMap;
use std::path::Path;

const DEBIAN_SITE: &str = "usr/lib/python3/dist-packages";
const DATABASE: &str = "var/lib/dpkg/info";

/// Hands over each package that reaches into a site, if that is Debian's own.
pub(super) fn read(site: &Site, reader: &Reader<'_>, add: &mut dyn FnMut(Package)) -> Result<()> {
    if !site.path.ends_with(DEBIAN_SITE) {
        return Ok(());
    }
    let Some(root) = site.prefix.parent() else {
        return Ok(());
    };
    for list in lists_in(&root.join(DATABASE), "list", reader)? {
        let paths = read_text(&list, reader)?;
        if paths.contains(DEBIAN_SITE) {
            let sums = read_text(&list.with_extension("md5sums"), reader)?;
            add(package(root, &paths, &sums));
        }
    }
    Ok(())
}

fn read_text(path: &Path, reader: &Reader<'_>) -> Result<String> {
    let bytes = reader.read_if_present(path, Limit::RecordSize)?;
    Ok(String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned())
}

fn package(root: &Path, paths: &str, sums: &str) -> Package {
    let mut sum_by_path = HashMap::default();
    for line in sums.lines() {
        if let Some((sum, path)) = line.split_once("  ") {
            sum_by_path.insert(path, sum);
        }
    }
    let mut packaged = Vec::new();
    for line in paths.lines().filter(|line| !line.is_empty()) {
        let path = line.trim_start_matches('/');
        let sum = sum_by_path.get(path);
        packaged.push(PackagedFile {
            path: files::tidy(&root.join(path)),
            hash: sum.and_then(|hex| Hash::from_hex(Algorithm::Md5, hex).ok()),
        });
    }
    Package {
        manager: Manager::Dpkg,
        files: packaged,
    }
}

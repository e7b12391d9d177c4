//! The places on a Python's path that come before its sites.

use super::names::is_python;
use super::reader::Reader;
use super::site::Site;
use std::path::PathBuf;

/// The folders and archives in a site's prefix that may be among them.
pub(crate) fn places(site: &Site, reader: &Reader<'_>) -> Vec<PathBuf> {
    // That of a virtual environment is elsewhere.
    if site.is_virtual() {
        return Vec::new();
    }
    if site.is_windows() {
        return Vec::from(["Lib", "DLLs"].map(|name| site.prefix.join(name)));
    }
    let mut places = Vec::new();
    // Where letter case does not count, `Lib` would be `lib` again.
    for lib in ["lib", "lib64"] {
        // A `lib` that cannot be listed has ended the search for sites already.
        for child in reader.children(&site.prefix.join(lib)).unwrap_or_default() {
            if is_python(&child) {
                places.push(child.join("lib-dynload"));
                places.push(child);
            }
        }
    }
    places
}

/// Whether a site's prefix has a standard library, as a system or a conda environment does.
pub(crate) fn is_in_prefix(site: &Site, reader: &Reader<'_>) -> bool {
    let has_landmark = |place: &PathBuf| reader.is_file(&place.join("os.py"));
    !site.is_target_folder() && places(site, reader).iter().any(has_landmark)
}

//! Whether two sources are the same place.

use crate::format::lines::before;
use crate::format::lock::source::split_at_path;
use crate::format::lock::{sdist_release, wheel_at};
use crate::format::{LockedPackage, PackageSource};
use crate::text::without_query;

/// A source without the parts that every upgrade changes: the file, the version and the revision.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Place {
    DefaultIndex,
    Index(String),
    Other(String),
}

pub(super) fn place(entry: &LockedPackage) -> Place {
    match entry.source() {
        PackageSource::DefaultIndex => Place::DefaultIndex,
        PackageSource::Index(url) => Place::Index(index_key(url)),
        PackageSource::Repository(url) => {
            let (server, path) = split_at_path(url).unwrap_or((String::new(), url));
            // With `..`, what looks like a revision leads to another repository.
            let is_plain = !path.contains("..") && !path.to_ascii_lowercase().contains("%2e");
            let ends: &[char] = if is_plain { &['@', '#', '?'] } else { &['#'] };
            // In `git@host:path`, the first `@` ends a user's name.
            let is_scp_like = server.is_empty() && before(path, &[':', '/']).contains('@');
            let path = if is_scp_like {
                path.replacen('@', " ", 1)
            } else {
                path.to_owned()
            };
            Place::Other(server + before(&path, ends))
        }
        PackageSource::Path(path) if is_project_folder(entry) => Place::Other(path.clone()),
        PackageSource::Url(location) | PackageSource::Path(location) => {
            let (server, path) = split_at_path(location).unwrap_or((String::new(), location));
            let (folder, _file) = before(path, &['#', '?'])
                .rsplit_once('/')
                .unwrap_or_default();
            let is_version = |segment: &str| {
                let version = entry.version();
                version.is_some_and(|it| segment.trim_start_matches('v') == it.as_str())
            };
            let segments = Vec::from_iter(folder.split('/').filter(|segment| !is_version(segment)));
            Place::Other(server + &segments.join("/"))
        }
    }
}

/// A key that is the same for all spellings of one index or folder, with any credentials.
pub(in crate::review) fn index_key(location: &str) -> String {
    let (server, path) = split_at_path(location).unwrap_or((String::new(), location));
    server + without_query(path).trim_end_matches('/')
}

/// Whether the places that are searched decide which file is installed.
pub(super) fn is_searched_for(entry: &LockedPackage) -> bool {
    entry.source().is_index() && entry.files().is_empty()
}

/// Whether the entry is a local folder of source code, such as the project itself.
pub(in crate::review) fn is_project_folder(entry: &LockedPackage) -> bool {
    let PackageSource::Path(path) = entry.source() else {
        return false;
    };
    let is_file = wheel_at(path).is_some() || sdist_release(path).is_some();
    !is_file && entry.files().is_empty() && !entry.has_sdist()
}

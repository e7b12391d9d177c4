//! What a path in a wheel means: its versioned folders, its safety, and where it installs.

use crate::format::syntax::lines::before;
use crate::format::{PackageName, Version, WheelName};
use crate::text::is_control;
use std::borrow::Cow;

pub(crate) const DIST_INFO: &str = ".dist-info";
pub(crate) const DATA: &str = ".data";
pub(crate) const SDIST_SUFFIXES: [&str; 2] = [".tar.gz", ".zip"];
const LIBRARY_SUFFIXES: [&str; 4] = [".so", ".pyd", ".dll", ".dylib"];

/// Installers add these files to dist-info, and a wheel must not ship them.
pub(crate) const INSTALLER_FILES: [&str; 3] = ["INSTALLER", "REQUESTED", "direct_url.json"];
/// The signatures of RECORD, which it cannot list.
pub(crate) const SIGNATURES: [&str; 2] = ["RECORD.jws", "RECORD.p7s"];
/// File systems allow at most this many bytes in a name.
pub(crate) const LONGEST_FILE_NAME: usize = 255;

/// The name and version in a folder name such as `demo-1.0.dist-info`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct NameAndVersion {
    pub name: PackageName,
    pub version: Option<Version>,
}

impl NameAndVersion {
    /// Splits a folder name. Old tools left hyphens in both parts, so the split is at the first
    /// hyphen that is followed by a valid version.
    pub fn parse(folder: &str) -> Self {
        let stem = folder.rsplit_once('.').map_or(folder, |(stem, _)| stem);
        // The search is quadratic, so it is skipped for a name longer than any file system allows.
        if stem.len() <= LONGEST_FILE_NAME {
            for (hyphen, _) in stem.match_indices('-') {
                if let Ok(version) = stem[hyphen + 1..].parse() {
                    return Self {
                        name: PackageName::unchecked(&stem[..hyphen]),
                        version: Some(version),
                    };
                }
            }
        }
        Self {
            name: PackageName::unchecked(before(stem, &['-'])),
            version: None,
        }
    }
}

impl From<&WheelName> for NameAndVersion {
    fn from(file: &WheelName) -> Self {
        Self {
            name: file.name().clone(),
            version: Some(file.version().clone()),
        }
    }
}

/// The first segment of a path, and the rest after its slash.
pub(crate) fn split_top(path: &str) -> (&str, &str) {
    // This runs several times for each member, and `split_once` has a high setup cost.
    match path.bytes().position(|byte| byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (path, ""),
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The path without its last part, which is empty for a file at the top.
pub(crate) fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').unwrap_or_default().0
}

/// The name that Python imports a file by. An extension module may have a tag before its suffix.
pub(crate) fn module_name(file: &str) -> Option<&str> {
    let (name, suffixes) = file.split_once('.')?;
    let is_python = matches!(suffixes, "py" | "pyc" | "pyw");
    let is_extension = file.ends_with(".so") || file.ends_with(".pyd");
    (is_python || is_extension).then_some(name)
}

pub(crate) fn has_native_suffix(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    path.ends_with(".exe") || LIBRARY_SUFFIXES.iter().any(|it| path.ends_with(it))
}

pub(crate) fn is_library(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    name.contains(".so.") || LIBRARY_SUFFIXES.iter().any(|it| name.ends_with(it))
}

/// The reason why writing to this path could leave the target folder or mislead a reader, if there
/// is one.
pub(crate) fn unsafe_because(path: &str) -> Option<&'static str> {
    if path.is_empty() {
        Some("has an empty name")
    } else if path.starts_with('/') {
        Some("is an absolute path")
    } else if path == "." || path.ends_with("/.") {
        Some("is a file, but has the name of a directory")
    } else if matches!(path.as_bytes(), [drive, b':', ..] if drive.is_ascii_alphabetic()) {
        Some("starts with a drive letter")
    } else if path.contains('\\') {
        Some("has a backslash, which only Windows reads as a separator")
    } else if path.contains("..") && path.split('/').any(|segment| segment == "..") {
        Some("has a `..` segment")
    } else if !is_printable_ascii(path) && path.contains(is_control) {
        Some("has a control character")
    } else {
        None
    }
}

fn is_printable_ascii(text: &str) -> bool {
    // With no early exit, the compiler can vectorize this loop.
    let mut printable = true;
    for byte in text.bytes() {
        printable &= matches!(byte, b' '..=b'~');
    }
    printable
}

/// The path without `.` and empty segments. A folder keeps its final slash.
pub(crate) fn tidy(path: &str) -> Cow<'_, str> {
    if !has_needless_segment(path) {
        return Cow::Borrowed(path);
    }
    let segments = path.split('/').filter(|segment| !is_needless(segment));
    let mut tidied = Vec::from_iter(segments).join("/");
    if path.ends_with('/') {
        tidied.push('/');
    }
    Cow::Owned(tidied)
}

fn has_needless_segment(path: &str) -> bool {
    // These searches are quicker than a split, and rule out nearly every path.
    if !path.starts_with(['.', '/']) && !path.contains("//") && !path.contains("/.") {
        return false;
    }
    path.split_terminator('/').any(is_needless)
}

fn is_needless(segment: &str) -> bool {
    matches!(segment, "" | ".")
}

/// Where installers put a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Scheme {
    /// site-packages: the root, purelib and platlib.
    Site,
    Scripts,
    Headers,
    Data,
}

/// A member's scheme and its path there, or `None` if it is in a `.data` folder but in no scheme.
pub(crate) fn destination(path: &str) -> Option<(Scheme, &str)> {
    let (top, inside) = split_top(path);
    if !top.ends_with(DATA) {
        return Some((Scheme::Site, path));
    }
    let (key, rest) = inside.split_once('/')?;
    let scheme = match key {
        "purelib" | "platlib" => Scheme::Site,
        "scripts" => Scheme::Scripts,
        "headers" => Scheme::Headers,
        "data" => Scheme::Data,
        _ => return None,
    };
    Some((scheme, rest))
}

/// The scheme that a path under the environment's prefix belongs to, and the path within that
/// scheme.
pub(crate) fn in_prefix(path: &str) -> (Scheme, &str) {
    for site in ["/site-packages/", "/dist-packages/"] {
        if let Some((_, inside)) = path.split_once(site) {
            return (Scheme::Site, inside);
        }
    }
    match path.split_once('/') {
        Some(("bin" | "Scripts", inside)) => (Scheme::Scripts, inside),
        _ => (Scheme::Data, path),
    }
}

/// A member's path in site-packages. A member of the `data` scheme can end up there too.
pub(crate) fn in_site_packages(path: &str) -> Option<&str> {
    let (scheme, inside) = match destination(path)? {
        (Scheme::Data, in_data) => in_prefix(in_data),
        other => other,
    };
    (scheme == Scheme::Site).then_some(inside)
}

/// The command that a file in `.data/scripts` is installed as.
pub(crate) fn command_at(path: &str) -> Option<&str> {
    match destination(path)? {
        (Scheme::Scripts, command) => Some(command),
        _ => None,
    }
}

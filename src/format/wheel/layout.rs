//! What a path in a wheel means: its versioned folders, its safety, and where it installs.

use crate::format::{PackageName, Version, WheelName};
use crate::text::is_control;
use std::borrow::Cow;

pub(crate) const DIST_INFO: &str = ".dist-info";
pub(crate) const DATA: &str = ".data";
/// What installers add to dist-info, and a wheel must not ship.
pub(crate) const INSTALLER_FILES: [&str; 3] = ["INSTALLER", "REQUESTED", "direct_url.json"];
pub(crate) const SIGNATURES: [&str; 2] = ["RECORD.jws", "RECORD.p7s"];

/// The name and version in a folder name such as `demo-1.0.dist-info`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Stem {
    pub name: PackageName,
    pub version: Option<Version>,
}

impl Stem {
    /// Old tools left hyphens in both parts, so the version starts at the first hyphen that one follows.
    pub fn parse(folder: &str) -> Self {
        let stem = folder.rsplit_once('.').map_or(folder, |(stem, _)| stem);
        // No file system takes a longer name, and each try reads the rest of the text.
        let hyphens = stem.match_indices('-').take_while(|_| stem.len() <= 255);
        let mut splits = hyphens.map(|(at, _)| (&stem[..at], stem[at + 1..].parse().ok()));
        let (name, version) = splits
            .find(|(_, version)| version.is_some())
            .unwrap_or((stem.split('-').next().unwrap_or(stem), None));
        Self {
            name: PackageName::unchecked(name),
            version,
        }
    }
}

impl From<&WheelName> for Stem {
    fn from(file: &WheelName) -> Self {
        Self {
            name: file.name().clone(),
            version: Some(file.version().clone()),
        }
    }
}

/// The first segment of a path, and the rest after its slash.
pub(crate) fn split_top(path: &str) -> (&str, &str) {
    // This runs several times for each member, and `split_once` is slow to start.
    path.bytes()
        .position(|byte| byte == b'/')
        .map_or((path, ""), |slash| (&path[..slash], &path[slash + 1..]))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Why writing to this path could leave the target folder or mislead a reader.
pub(crate) fn unsafe_because(path: &str) -> Option<&'static str> {
    let printable_ascii = path
        .bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    Some(match path.as_bytes() {
        [] => "has an empty name",
        [b'/', ..] => "is an absolute path",
        [.., b'.'] if file_name(path) == "." => "names a folder, and is a file",
        [drive, b':', ..] if drive.is_ascii_alphabetic() => "starts with a drive letter",
        _ if path.contains('\\') => "has a backslash, which only Windows reads as a separator",
        _ if path.contains("..") && path.split('/').any(|segment| segment == "..") => {
            "has a `..` segment"
        }
        _ if !printable_ascii && path.contains(is_control) => "has a control character",
        _ => return None,
    })
}

/// The path without `.` and empty segments. A folder keeps its final slash.
pub(crate) fn tidy(path: &str) -> Cow<'_, str> {
    let needless = |segment: &str| matches!(segment, "" | ".");
    let suspect = path.starts_with(['.', '/']) || path.contains("//") || path.contains("/.");
    if !suspect
        || !path
            .strip_suffix('/')
            .unwrap_or(path)
            .split('/')
            .any(needless)
    {
        return Cow::Borrowed(path);
    }
    let segments = Vec::from_iter(path.split('/').filter(|segment| !needless(segment)));
    Cow::Owned(segments.join("/") + if path.ends_with('/') { "/" } else { "" })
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

/// A member's path in site-packages, which it can also reach by way of the prefix.
pub(crate) fn in_site_packages(path: &str) -> Option<&str> {
    match destination(path)? {
        (Scheme::Site, rest) => Some(rest),
        (Scheme::Data, rest) => ["/site-packages/", "/dist-packages/"]
            .iter()
            .find_map(|site| Some(rest.split_once(site)?.1)),
        _ => None,
    }
}

//! Where a lock says that a package comes from, and how to recognize what that location may hold
//! in place of a wheel.

use crate::text::AUTHORITY_ENDS;
use std::fmt;
use std::path::Path;

use crate::text::host_only;

pub(super) const VERSION_CONTROL_SYSTEMS: [&str; 4] = ["git", "hg", "svn", "bzr"];

/// Where a [`LockedPackage`](crate::LockedPackage) comes from, as its lock writes it. Any part
/// of a URL may hold a token, so `Display` shows only the scheme, host and port.
///
/// ```
/// use truewheel::format::PackageSource;
/// use truewheel::Lock;
///
/// let lock = Lock::from_bytes("requirements.txt", b"-i http://me:key@localhost/simple\ndemo==1.0\n")?;
/// let source = lock.packages()[0].source();
/// assert!(matches!(source, PackageSource::Index(_)));
/// assert_eq!(source.to_string(), "http://localhost");
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PackageSource {
    /// The index that the installer is configured with.
    DefaultIndex,
    /// The index at this URL.
    Index(String),
    /// The wheel or sdist at this URL.
    Url(String),
    /// A repository of git or another version control system, with any revision.
    Repository(String),
    /// A file, a project's directory or a directory of wheels.
    Path(String),
}

impl PackageSource {
    /// Classifies a path or a URL as pip does.
    pub(crate) fn at(location: &str) -> Self {
        // pip takes a scheme in any letter case, and `git://` for `git+git://`.
        let system = location
            .split_once(['+', ':'])
            .map_or("", |(start, _)| start);
        if VERSION_CONTROL_SYSTEMS.contains(&&*system.to_ascii_lowercase()) {
            Self::Repository(location.to_owned())
        } else if location.contains("://") {
            Self::Url(location.to_owned())
        } else {
            Self::Path(location.to_owned())
        }
    }

    /// The URL or the path, as the lock writes it.
    #[cfg(feature = "code")]
    pub(crate) fn location(&self) -> Option<&str> {
        match self {
            Self::DefaultIndex => None,
            Self::Index(it) | Self::Url(it) | Self::Repository(it) | Self::Path(it) => Some(it),
        }
    }

    /// Locks write git URLs with or without `git+`. Any other system gets its prefix here.
    pub(super) fn repository(system: &str, url: &str, revision: Option<&str>) -> Self {
        let mut text = url.to_owned();
        if system != "git" && !url.starts_with(&format!("{system}+")) {
            text = format!("{system}+{url}");
        }
        if let Some(revision) = revision {
            text = format!("{text}#{revision}");
        }
        Self::Repository(text)
    }

    pub(crate) fn is_index(&self) -> bool {
        matches!(self, Self::DefaultIndex | Self::Index(_))
    }

    /// Classifies what a lock gives as an index. A local one counts as a directory of wheels.
    pub(super) fn index(location: &str) -> Self {
        if location.contains("://") {
            Self::Index(location.to_owned())
        } else {
            Self::Path(location.to_owned())
        }
    }
}

impl fmt::Display for PackageSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DefaultIndex => f.write_str("the default index"),
            Self::Index(text) | Self::Url(text) | Self::Repository(text) | Self::Path(text) => {
                f.write_str(&host_only(text))
            }
        }
    }
}

/// Splits a URL as an installer does, into its scheme, host and port in lower case, and the rest.
pub(crate) fn split_at_path(url: &str) -> Option<(String, &str)> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find(AUTHORITY_ENDS).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next()?;
    Some((format!("{scheme}://{host}").to_ascii_lowercase(), path))
}

/// The scheme, host and port of a URL, in lower case.
pub(crate) fn server_of(url: &str) -> Option<String> {
    split_at_path(url).map(|(server, _)| server)
}

/// Whether pip reads the local file at this path as a page of links, as it may for `--find-links`.
pub fn is_html_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("html") || extension.eq_ignore_ascii_case("htm")
}

/// Whether a file that starts with these bytes is HTML or XML, such as a login page.
pub(crate) fn is_web_page(start: &[u8]) -> bool {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    text.trim_ascii_start().starts_with(b"<")
}

/// Whether a file that starts with these bytes is the pointer that git has for a file in Git LFS.
pub fn is_lfs_pointer(start: &[u8]) -> bool {
    start.starts_with(b"version https://git-lfs")
}

//! Where a lock says that a package comes from, how to show that location without its secrets, and
//! how to recognize what it may hold in place of a wheel.

use crate::format::syntax::lines::before;
use crate::text::without_query;
use std::fmt;
use std::path::Path;

const AUTHORITY_ENDS: [char; 4] = ['/', '\\', '?', '#'];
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

pub(crate) fn server_of(url: &str) -> Option<String> {
    split_at_path(url).map(|(server, _)| server)
}

/// Cuts a URL down to its scheme, host and port. A local path stays, also in a `file:` URL.
pub(crate) fn host_only(location: &str) -> String {
    let Some((scheme, rest)) = location.split_once("://") else {
        return location.to_owned();
    };
    if scheme.ends_with("file") {
        return without_query(location).to_owned();
    }
    let host_of = |text: &str| {
        let authority = before(text, &AUTHORITY_ENDS);
        authority.rsplit('@').next().unwrap_or_default().to_owned()
    };
    let mut host = host_of(rest);
    let port = host.rsplit(']').next().and_then(|it| it.split_once(':'));
    // A port that is no number is really the start of a password that contains `/`, `?` or `#`.
    if port.is_some_and(|(_, port)| port.parse::<u16>().is_err()) {
        let (_, after_credentials) = rest.rsplit_once('@').unwrap_or_default();
        host = host_of(after_credentials);
    }
    format!("{scheme}://{host}")
}

/// Applies [`host_only`] to each word of a message.
pub(crate) fn hosts_only(message: &str) -> String {
    let shown = |word: &str| {
        let url = word.trim_end_matches(['`', '"', ',', ':']);
        host_only(url) + &word[url.len()..]
    };
    Vec::from_iter(message.split(' ').map(shown)).join(" ")
}

/// Whether pip reads the local file at this path as a page of links, as it may for `--find-links`.
pub fn is_html_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("html") || extension.eq_ignore_ascii_case("htm")
}

/// Whether a file that starts with these bytes is HTML or XML, such as a login page.
#[cfg(feature = "index")]
pub(crate) fn is_web_page(start: &[u8]) -> bool {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    text.trim_ascii_start().starts_with(b"<")
}

/// Whether a file that starts with these bytes is the pointer that git has for a file in Git LFS.
pub fn is_lfs_pointer(start: &[u8]) -> bool {
    start.starts_with(b"version https://git-lfs")
}

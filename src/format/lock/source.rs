//! Where a lock says that a package comes from.

use crate::format::syntax::lines::before;
use crate::text::without_query;
use std::fmt;

const AUTHORITY_ENDS: [char; 4] = ['/', '\\', '?', '#'];
pub(super) const VERSION_CONTROL_SYSTEMS: [&str; 4] = ["git", "hg", "svn", "bzr"];

/// Where a [`LockedPackage`](crate::LockedPackage) comes from, as its lock spells it. A URL may
/// have a token in its login, its path or its query, so `Display` shows only its scheme and host.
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
    /// The index that the installer is set to.
    DefaultIndex,
    /// The index at this URL.
    Index(String),
    /// The wheel or sdist at this URL.
    Url(String),
    /// A repository of git or the like, with any revision.
    Repository(String),
    /// A file, a project's folder or a folder of wheels.
    Path(String),
}

impl PackageSource {
    /// For a path or URL as pip takes it.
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

    /// Locks write a URL of git with or without `git+`, and any other system is named in front.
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

    /// Whether it is an index, named or not.
    #[cfg(any(feature = "code", feature = "index"))]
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

/// A URL's scheme, host and port, as an installer finds them, and what follows them.
pub(crate) fn split_at_path(url: &str) -> Option<(String, &str)> {
    let (scheme, rest) = url.split_once("://")?;
    let (authority, path) = rest.split_at(rest.find(AUTHORITY_ENDS).unwrap_or(rest.len()));
    let host = authority.rsplit('@').next()?;
    Some((format!("{scheme}://{host}").to_ascii_lowercase(), path))
}

pub(crate) fn server_of(url: &str) -> Option<String> {
    split_at_path(url).map(|(server, _)| server)
}

/// A URL cut down to its scheme, host and port. A local path stays, also in a `file:` URL.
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
    // What is no port is the start of a password with a `/` or the like in it.
    if port.is_some_and(|(_, port)| port.parse::<u16>().is_err()) {
        host = host_of(
            rest.rsplit_once('@')
                .map_or("", |(_, after_login)| after_login),
        );
    }
    format!("{scheme}://{host}")
}

/// A message in which each word that is a URL is cut down in that way.
pub(crate) fn hosts_only(message: &str) -> String {
    let shown = |word: &str| {
        let url = word.trim_end_matches(['`', '"', ',', ':']);
        host_only(url) + &word[url.len()..]
    };
    Vec::from_iter(message.split(' ').map(shown)).join(" ")
}

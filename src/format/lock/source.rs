//! Where a lock says that a package comes from.

use crate::text::{without_logins, without_query};
use std::fmt;

const VERSION_CONTROL_SCHEMES: [&str; 4] = ["git+", "hg+", "svn+", "bzr+"];

/// Where a [`LockedPackage`](crate::LockedPackage) comes from, as its lock spells it. A URL may
/// have a login or a token in it, which `Display` leaves out.
///
/// ```
/// use truewheel::{Lock, PackageSource};
///
/// let lock = Lock::from_bytes("requirements.txt", b"-i http://me:key@localhost/simple\ndemo==1.0\n")?;
/// let source = lock.packages()[0].source();
/// assert!(matches!(source, PackageSource::Index(_)));
/// assert_eq!(source.to_string(), "http://localhost/simple");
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
        let mut schemes = VERSION_CONTROL_SCHEMES.iter();
        if schemes.any(|scheme| location.starts_with(scheme)) {
            Self::Repository(location.to_owned())
        } else if location.contains("://") {
            Self::Url(location.to_owned())
        } else {
            Self::Path(location.to_owned())
        }
    }

    pub(super) fn repository(url: &str, revision: Option<&str>) -> Self {
        Self::Repository(match revision {
            Some(revision) => format!("{url}#{revision}"),
            None => url.to_owned(),
        })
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
            Self::Index(text) | Self::Url(text) => {
                f.write_str(without_query(&without_logins(text)))
            }
            Self::Repository(text) | Self::Path(text) => f.write_str(&without_logins(text)),
        }
    }
}

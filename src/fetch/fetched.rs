//! What a provider gives.

use crate::error::Error;
use crate::format::WheelName;
use crate::source::Target;
use std::fmt;
use std::path::PathBuf;

/// The message for a release that has no wheel for any platform.
#[cfg(any(feature = "code", feature = "index"))]
pub(crate) const ONLY_AN_SDIST: &str = "it has only an sdist, and no wheel";

/// A wheel that a [`Provider`](crate::Provider) has put in a file, and what its index says of it.
///
/// ```
/// let fetched = truewheel::Fetched::new("demo-1.0-py3-none-any.whl".parse()?, "store/17");
/// assert_eq!(fetched.with_yanked("broken").yanked(), Some("broken"));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fetched {
    file_name: WheelName,
    path: PathBuf,
    way: FetchSource,
    yanked: Option<String>,
    upload_time: Option<String>,
    status_error: Option<Error>,
    /// `None` unless a listing of the release was seen.
    #[cfg_attr(
        not(any(feature = "code", feature = "index")),
        expect(
            dead_code,
            reason = "only a fetcher sets it, and only a review reads it"
        )
    )]
    pub(crate) release: Option<ReleaseFiles>,
    /// The name of the file that uv would install, if that is another one than pip's.
    #[cfg_attr(
        not(feature = "code"),
        allow(dead_code, reason = "only a review reads it")
    )]
    pub(crate) taken_by_uv: Option<String>,
}

/// All the files of a release that an installer can choose from.
#[derive(Clone, Debug)]
#[cfg_attr(
    not(feature = "code"),
    expect(dead_code, reason = "only a review reads it")
)]
pub(crate) struct ReleaseFiles {
    pub wheels: Vec<WheelName>,
    pub has_sdist: bool,
}

impl Fetched {
    /// The file at `path` is the wheel of this name.
    pub fn new(file_name: WheelName, path: impl Into<PathBuf>) -> Self {
        Self {
            file_name,
            path: path.into(),
            way: FetchSource::Path,
            yanked: None,
            upload_time: None,
            status_error: None,
            release: None,
            taken_by_uv: None,
        }
    }

    /// Says how it came.
    #[must_use]
    pub fn with_source(mut self, way: FetchSource) -> Self {
        self.way = way;
        self
    }

    /// Says that it is yanked. The reason may be empty.
    #[must_use]
    pub fn with_yanked(mut self, reason: impl Into<String>) -> Self {
        self.yanked = Some(reason.into());
        self
    }

    #[cfg(feature = "index")]
    pub(super) fn without_yanked(mut self) -> Self {
        self.yanked = None;
        self
    }

    /// Says when it was uploaded, by RFC 3339.
    #[must_use]
    pub fn with_upload_time(mut self, time: impl Into<String>) -> Self {
        self.upload_time = Some(time.into());
        self
    }

    /// Says why it is not known whether the file is yanked.
    #[must_use]
    pub fn with_status_error(mut self, error: Error) -> Self {
        self.status_error = Some(error);
        self
    }

    /// Its name.
    pub fn file_name(&self) -> &WheelName {
        &self.file_name
    }

    /// Its file, under that name.
    pub fn target(&self) -> Target {
        Target::stored(&self.file_name, &self.path)
    }

    /// How it came.
    pub fn source(&self) -> &FetchSource {
        &self.way
    }

    /// The reason, if it is yanked.
    pub fn yanked(&self) -> Option<&str> {
        self.yanked.as_deref()
    }

    /// When it was uploaded, as its lock or index spells it.
    pub fn upload_time(&self) -> Option<&str> {
        self.upload_time.as_deref()
    }

    /// Why it is not known whether it is yanked, if that was [asked](crate::WheelRequest::wants_status).
    pub fn status_error(&self) -> Option<&Error> {
        self.status_error.as_ref()
    }
}

/// How a wheel was fetched. No text in it has a login.
///
/// ```
/// assert_eq!(truewheel::fetch::FetchSource::Cache.to_string(), "from the cache");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FetchSource {
    /// It was in the cache.
    Cache,
    /// It is a local file.
    Path,
    /// By its URL, on the server with this origin.
    Url(String),
    /// By a link on the index with this origin. Its path is left out, since that can hold a token.
    Index(String),
    /// pip downloaded it.
    Pip,
}

impl fmt::Display for FetchSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cache => f.write_str("from the cache"),
            Self::Path => f.write_str("by path"),
            Self::Url(origin) => write!(f, "by URL from {origin}"),
            Self::Index(origin) => write!(f, "from the index at {origin}"),
            Self::Pip => f.write_str("through pip"),
        }
    }
}

//! Why something could not be examined.

use crate::limits::{Excess, Limit};
use crate::text::{grouped, hosts_only, inert, nearest, quote, without_credentials};
use std::panic::AssertUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

/// The result of an operation that reads or writes files.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file or folder could not be examined. A wheel that can be read and is faulty gives findings
/// instead.
///
/// The error displays as the file and the cause, escaped so that it is safe to print. Its `source`
/// is the [`io_error`](Self::io_error), if it has one.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    path: PathBuf,
    line: Option<usize>,
    message: String,
    limit: Option<Limit>,
    /// `AssertUnwindSafe` is correct here, since the error is never mutated.
    io_error: Option<Arc<AssertUnwindSafe<io::Error>>>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&inert(&self.path().to_string_lossy()))?;
        if let Some(line) = self.line() {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", inert(self.message()))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.io_error()?)
    }
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused to read or write.
    Io(io::ErrorKind),
    /// The path is not a wheel, and the operation returns no report that could hold that as a finding.
    NotAWheel,
    /// A folder holds no wheel.
    NoWheels,
    /// A folder holds no site-packages.
    NotAnEnvironment,
    /// A lock file cannot be parsed.
    InvalidLock,
    /// A file of accepted alerts cannot be parsed.
    InvalidAcceptances,
    /// The input exceeds one of the [`Limits`](crate::Limits).
    LimitExceeded,
    /// A repaired wheel would replace its input, or could not be written faithfully. Or there is no such
    /// alert to accept.
    NotWritten,
    /// The run's [`CancellationToken`](crate::CancellationToken) was cancelled.
    Cancelled,
    /// The run's [deadline](crate::Verifier::deadline) has passed.
    DeadlinePassed,
    /// A [`Visitor`](crate::Visitor) or its writer failed. The path is that of the member.
    Visitor,
    /// The interpreter for [bytecode](crate::Auditor::bytecode) cannot be used, or has failed.
    Interpreter,
    /// An index has no such project, release or file.
    NotFound,
    /// The index has quarantined the project, or no longer lists a release whose digest is locked.
    /// Only a request that [asks for the status](crate::WheelRequest::with_status) gets this kind.
    Withdrawn,
    /// A release has an sdist, and no wheel. For a lock, wheels that do not fit do not count.
    OnlySdist,
    /// A release has no wheel for the platform or the Python, or comes from a repository or folder.
    NoFittingWheel,
    /// pip finds no wheel, and does not tell whether the release is absent or has none that fits.
    NotFoundByPip,
    /// A server wants credentials, refuses those that it got, or answers with a login page.
    Unauthorized,
    /// A URL, a redirect or a lock's path leads to a place that may not be fetched from.
    Forbidden,
    /// A server or pip cannot be reached, keeps failing, or gives an answer that cannot be used.
    Unavailable,
    /// A file does not have the digest that its lock, its URL or its index gives.
    DigestMismatch,
    /// No index is known for a request, and there is no pip to ask.
    NoIndex,
    /// The cache lacks a file, and the run is offline.
    Offline,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, path: &Path, message: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            path: path.to_owned(),
            line: None,
            message: message.to_string(),
            limit: None,
            io_error: None,
        }))
    }

    /// Makes the error of a [`Provider`](crate::Provider) that cannot give a wheel. `subject` is
    /// what was asked for. Any URL in the two texts is cut down to its scheme, host and port, since
    /// its other parts can hold a token.
    pub fn of_provider(
        kind: ErrorKind,
        subject: impl fmt::Display,
        message: impl fmt::Display,
    ) -> Self {
        let subject = without_credentials(&hosts_only(&subject.to_string()));
        let message = without_credentials(&hosts_only(&message.to_string()));
        Self::new(kind, Path::new(&subject), message)
    }

    pub(crate) fn io(path: &Path, cause: io::Error) -> Self {
        Self::caused_by(ErrorKind::Io(cause.kind()), path, cause)
    }

    pub(crate) fn caused_by(kind: ErrorKind, path: &Path, cause: io::Error) -> Self {
        let mut error = Self::new(kind, path, &cause);
        error.0.io_error = Some(Arc::new(AssertUnwindSafe(cause)));
        error
    }

    /// The error for a file that is past a limit.
    pub(crate) fn excess(path: &Path, excess: Excess) -> Self {
        Self::past_limit(path, excess.limit, excess)
    }

    pub(crate) fn past_limit(path: &Path, limit: Limit, message: impl fmt::Display) -> Self {
        let mut error = Self::new(ErrorKind::LimitExceeded, path, message);
        error.0.limit = Some(limit);
        error
    }

    /// Makes `subject` the error's path, and moves its file or URL into the message.
    #[cfg(feature = "index")]
    pub(crate) fn concerning(mut self, subject: impl fmt::Display) -> Self {
        let place = std::mem::replace(&mut self.0.path, subject.to_string().into());
        if !place.as_os_str().is_empty() {
            self.0.message = format!("{}: {}", place.display(), self.0.message);
        }
        self
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Appends text to the message. The remark brings its own separator.
    pub(crate) fn with_remark(mut self, remark: &str) -> Self {
        self.0.message += remark;
        self
    }

    /// Whether the run was cancelled or out of time, so that nothing more is to be tried.
    pub(crate) fn is_interruption(&self) -> bool {
        matches!(
            self.kind(),
            ErrorKind::Cancelled | ErrorKind::DeadlinePassed
        )
    }

    /// Whether the process or the system ran out of file descriptors, which is no fault of the
    /// file.
    pub(crate) fn is_too_many_open_files(&self) -> bool {
        #[cfg(unix)]
        const CODES: &[i32] = &[libc::EMFILE, libc::ENFILE];
        #[cfg(not(unix))]
        const CODES: &[i32] = &[];
        let code = self.io_error().and_then(io::Error::raw_os_error);
        code.is_some_and(|code| CODES.contains(&code))
    }

    /// The cause alone, without the file and line. It may quote a file's text unescaped.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The class of the error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The file or folder concerned.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// The line in that file, from 1, where one is at fault.
    pub fn line(&self) -> Option<usize> {
        self.0.line
    }

    /// The error as the system, the caller's reader or the caller's visitor gave it.
    pub fn io_error(&self) -> Option<&io::Error> {
        self.0.io_error.as_ref().map(|cause| &cause.0)
    }

    /// The limit that the input exceeds, for [`ErrorKind::LimitExceeded`].
    pub fn limit(&self) -> Option<Limit> {
        self.0.limit
    }
}

/// Adds the path to an I/O error.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|error| Error::io(path, error))
    }
}

/// Text is not a valid version, requirement, hash or other single value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", inert(message))]
pub struct ParseError {
    message: String,
    limit: Option<Limit>,
}

impl ParseError {
    pub(crate) fn new(what: &str, text: &str, reason: impl fmt::Display) -> Self {
        Self {
            message: format!("{} is not a valid {what}: {reason}", quote(text)),
            limit: None,
        }
    }

    pub(crate) fn too_deep(text: &str, allowed: u64) -> Self {
        let allowed = grouped(allowed);
        Self {
            message: format!("{} nests deeper than the limit of {allowed}", quote(text)),
            limit: Some(Limit::Nesting),
        }
    }

    /// The error for text that is too long to be parsed.
    pub(crate) fn excess(text: &str, excess: Excess) -> Self {
        Self {
            message: format!("{} {excess}", quote(text)),
            limit: Some(excess.limit),
        }
    }

    /// The limit that the text exceeds, if that is why it was rejected. Such text may otherwise be valid.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

/// Finds the value whose id is `text`, in any letter case. The error suggests the nearest id.
pub(crate) fn find_by_id<T: Copy>(
    what: &str,
    text: &str,
    known: &[T],
    id_of: fn(T) -> &'static str,
) -> Result<T, ParseError> {
    for &value in known {
        if id_of(value).eq_ignore_ascii_case(text) {
            return Ok(value);
        }
    }
    let suggestion = nearest(text, known.iter().copied().map(id_of));
    let text = quote(text);
    Err(ParseError {
        message: format!("unknown {what} {text}; did you mean `{suggestion}`?"),
        limit: None,
    })
}

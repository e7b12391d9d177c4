//! Why something could not be examined.

use crate::text::{inert, nearest, quote};
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// The result of an operation that reads or writes files.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A file or folder could not be examined. A wheel that can be read and is faulty gives findings instead.
///
/// Its text names the file and the cause, and is safe to print.
#[derive(Clone, Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, thiserror::Error)]
#[error("{}{}: {}", inert(&path.to_string_lossy()), line.map(|n| format!(", line {n}")).unwrap_or_default(), inert(cause))]
struct Details {
    kind: ErrorKind,
    path: PathBuf,
    line: Option<usize>,
    cause: String,
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused to read or write.
    Io(io::ErrorKind),
    /// The path is not a wheel, where the operation has no report to say so in.
    NotAWheel,
    /// A folder holds no wheel.
    NoWheels,
    /// A folder holds no site-packages.
    NotAnEnvironment,
    /// A lock file cannot be parsed.
    InvalidLock,
    /// The input passes one of the [`Limits`](crate::Limits).
    LimitExceeded,
    /// A repaired wheel would replace its input, or could not be written faithfully.
    NotWritten,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, path: &Path, cause: impl fmt::Display) -> Self {
        Self(Box::new(Details {
            kind,
            path: path.to_owned(),
            line: None,
            cause: cause.to_string(),
        }))
    }

    pub(crate) fn io(path: &Path, error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), path, error)
    }

    pub(crate) fn at_line(mut self, line: usize) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn with_remark(mut self, remark: &str) -> Self {
        self.0.cause += remark;
        self
    }

    /// The cause alone, without the file and line. It may quote a file's text unescaped.
    pub fn message(&self) -> &str {
        &self.0.cause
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
    too_deep: bool,
}

impl ParseError {
    pub(crate) fn new(what: &str, text: &str, reason: impl fmt::Display) -> Self {
        Self {
            message: format!("{} is not a valid {what}: {reason}", quote(text)),
            too_deep: false,
        }
    }

    pub(crate) fn too_deep(text: &str, limit: u64) -> Self {
        Self {
            message: format!("{} nests deeper than the limit of {limit}", quote(text)),
            too_deep: true,
        }
    }

    pub(crate) fn unknown<'a>(
        what: &str,
        text: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let message = format!(
            "unknown {what} {}; did you mean `{}`?",
            quote(text),
            nearest(text, known)
        );
        Self {
            message,
            too_deep: false,
        }
    }

    /// Whether the text was refused for passing [`Limit::Nesting`](crate::Limit::Nesting), and may be valid.
    pub fn is_too_deep(&self) -> bool {
        self.too_deep
    }
}

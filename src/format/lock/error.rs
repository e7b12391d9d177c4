//! Why a lock file cannot be read.

use crate::error::ParseError;
use crate::limits::Limit;

/// What is wrong with a line of a lock file.
pub(crate) struct LockError {
    pub line: usize,
    pub message: String,
    /// The limit that the line passes, if that is all.
    pub limit: Option<Limit>,
}

impl LockError {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            message: message.into(),
            limit: None,
        }
    }

    pub fn unknown_version(line: usize) -> Self {
        Self::new(line, "this version of the lock format is not known")
    }

    /// A value on the line does not parse.
    pub fn of_value(line: usize, error: &ParseError) -> Self {
        Self {
            line,
            message: error.to_string(),
            limit: error.limit(),
        }
    }
}

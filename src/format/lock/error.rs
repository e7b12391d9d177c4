//! Why a lock file cannot be read.

use super::source::hosts_only;
use crate::error::ParseError;
use crate::limits::Limit;

/// What is wrong with a line of a lock file.
pub(crate) struct LockError {
    pub line: usize,
    /// It may quote the line, in which a URL is cut down to its host: a path can hold a token.
    pub message: String,
    /// The limit that the line passes, if that is all.
    pub limit: Option<Limit>,
}

impl LockError {
    pub fn new(line: usize, message: impl Into<String>) -> Self {
        Self {
            line,
            message: hosts_only(&message.into()),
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
            message: hosts_only(&error.to_string()),
            limit: error.limit(),
        }
    }
}

/// The one of these keys that has a value. An error is the reason, for people.
pub(super) fn only_one<T>(
    keys: impl IntoIterator<Item = (&'static str, Option<T>)>,
) -> Result<Option<(&'static str, T)>, String> {
    let mut given = keys
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => Err(format!(
            "it has both `{first}` and `{second}`, which exclude each other"
        )),
        (first, _) => Ok(first),
    }
}

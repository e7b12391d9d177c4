//! Why a lock file cannot be read.

use crate::error::ParseError;
use crate::limits::Limit;
use crate::text::{hosts_only, quote};

/// What is wrong with a line of a lock file.
pub(crate) struct LockError {
    pub line: usize,
    /// The message may quote the line. A URL in it is cut down to its host, since a path can hold a
    /// token.
    pub message: String,
    /// The limit that the line exceeds, if that is the only fault.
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
        Self::new(line, "this version of the lock format is not supported")
    }

    /// The entry of a package could be read in two ways, or is incomplete.
    pub fn refused_entry(line: usize, name: &str, reason: &str) -> Self {
        let name = quote(name);
        Self::new(line, format!("the entry for {name} is refused: {reason}"))
    }

    /// A value on the line does not parse.
    pub fn of_value(line: usize, error: &ParseError) -> Self {
        Self {
            limit: error.limit(),
            ..Self::new(line, error.to_string())
        }
    }
}

/// Finds the one of these keys that has a value. Two with values are an error.
pub(super) fn only_one<T>(
    keys: impl IntoIterator<Item = (&'static str, Option<T>)>,
) -> Result<Option<(&'static str, T)>, String> {
    let mut given = keys
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)));
    match (given.next(), given.next()) {
        (Some((first, _)), Some((second, _))) => Err(format!(
            "it has both `{first}` and `{second}`, which cannot be used together"
        )),
        (first, _) => Ok(first),
    }
}

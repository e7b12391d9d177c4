//! How much a finding matters.

use serde::{Deserialize, Serialize};
use std::fmt;

/// How much a finding matters. The most serious level sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The content cannot be trusted, or an installer refuses or misreads the wheel. It fails the
    /// check.
    Error,
    /// The wheel installs, but breaks a specification or PyPI's upload checks. Only a strict check fails.
    Warning,
    /// Worth knowing. It never fails the check.
    Note,
}

impl Level {
    /// `error`, `warning` or `note`.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

//! Python source that a comparison or a review could not examine, and its JSON.

use super::alert::AlertKind;
use super::location::Location;
use crate::limits::Limit;
#[cfg(feature = "code")]
use crate::python::{Code, Skipped};
use crate::sides::Side;
use crate::text::{inert, shorten_path};
#[cfg(feature = "code")]
use pysource::FileId;
use serde::Serialize;
use std::fmt::{self, Display};

/// A Python file that was not examined, so API changes and alerts about its code may be missing. The lines of a changed
/// file are still compared. `Display` gives one line that is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Unexamined {
    #[serde(flatten)]
    pub(crate) location: Location,
    reason: String,
    limit: Option<Limit>,
    could_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) wheel: Option<String>,
    #[serde(skip)]
    pub(crate) purpose: Purpose,
}

/// What a file was needed for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "code"), expect(dead_code))]
pub(crate) enum Purpose {
    Comparison,
    BrokenUses,
    Risks,
}

impl Unexamined {
    #[cfg(feature = "code")]
    pub(crate) fn new(side: Side, path: &str, skipped: Skipped) -> Self {
        Self {
            location: Location::new(side, path)
                .at_line(skipped.syntax_error.as_ref().map(|it| it.line)),
            could_run: skipped.syntax_error.is_none(),
            wheel: None,
            purpose: Purpose::Comparison,
            reason: skipped.reason,
            limit: skipped.limit,
        }
    }

    /// One entry for each of `files` that was skipped, and one for a spent budget unless an entry has that reason.
    #[cfg(feature = "code")]
    pub(crate) fn among(
        files: impl IntoIterator<Item = FileId>,
        code: &Code<'_>,
        side: Side,
    ) -> Vec<Self> {
        let files = files.into_iter();
        let mut all = Vec::from_iter(files.filter_map(|file| Some((file, code.skipped(file)?))));
        if let Some((file, skipped)) = code.over_budget()
            && !all.iter().any(|(_, it)| it.reason == skipped.reason)
        {
            all.push((file, skipped));
        }
        let unexamined = |(file, skipped)| Self::new(side, code.path(file), skipped);
        all.into_iter().map(unexamined).collect()
    }

    /// The file's path in its wheel, or in the project's directory.
    pub fn path(&self) -> &str {
        &self.location.path
    }

    /// The wheel that the file is in. If both sides are unexamined, this is the new one, unless only the old could run.
    pub fn side(&self) -> Side {
        self.location.side
    }

    /// The file name of the wheel that has the file, if that is not the one whose diff a review shows.
    pub fn wheel(&self) -> Option<&str> {
        self.wheel.as_deref()
    }

    /// Why the file was not examined, as a phrase to put after its path.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Whether Python could run the file, which could then hide something. This is false for a file that no Python 3
    /// compiles, such as a template.
    pub fn could_run(&self) -> bool {
        self.could_run
    }

    /// Whether examining the file could have raised an alert of this kind.
    pub fn could_raise(&self, kind: AlertKind) -> bool {
        let is_relevant = match self.purpose {
            Purpose::Comparison => true,
            Purpose::BrokenUses => kind.is_about_a_use(),
            Purpose::Risks => kind.is_sought_in_every_wheel(),
        };
        self.could_run && kind.needs_code() && is_relevant
    }

    /// The limit that the file is past, if that is the reason.
    pub fn limit(&self) -> Option<Limit> {
        self.limit
    }
}

impl Display for Unexamined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", inert(&shorten_path(self.path())), self.reason)
    }
}

//! Choosing alerts by id or by group.

use super::kind::{AlertGroup, AlertKind};
use crate::error::{ParseError, find_by_id};
use crate::serde_text::serde_as_text;
use std::fmt::{self, Display};
use std::str::FromStr;

/// Some kinds of alerts, as a gate names them: by an id, by a group, or as `any`.
///
/// ```
/// use truewheel::diff::AlertKind;
/// use truewheel::AlertFilter;
///
/// let gate: AlertFilter = "risk".parse()?;
/// assert!(gate.matches(AlertKind::CodeHidden) && !gate.matches(AlertKind::ScriptAdded));
/// # Ok::<(), truewheel::format::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AlertFilter {
    /// Every alert.
    Any,
    /// Those of a group.
    Group(AlertGroup),
    /// Those of one kind.
    Kind(AlertKind),
}

serde_as_text!(AlertFilter);

impl AlertFilter {
    /// Every filter: `any`, the groups, and then the kinds.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Any];
        all.extend(AlertGroup::ALL.iter().copied().map(Self::Group));
        all.extend(AlertKind::ALL.iter().copied().map(Self::Kind));
        all
    }

    /// `any`, or the id of the group or kind.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Group(group) => group.id(),
            Self::Kind(kind) => kind.id(),
        }
    }

    /// Whether it chooses alerts of this kind.
    pub fn matches(self, kind: AlertKind) -> bool {
        match self {
            Self::Any => true,
            Self::Group(group) => group == kind.group(),
            Self::Kind(own) => own == kind,
        }
    }

    /// Whether it chooses a kind that is [found by parsing](AlertKind::needs_code).
    pub fn needs_code(self) -> bool {
        let mut kinds = AlertKind::ALL.iter();
        kinds.any(|kind| kind.needs_code() && self.matches(*kind))
    }
}

impl Display for AlertFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for AlertFilter {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        find_by_id("alert", text, &Self::all(), Self::id)
    }
}

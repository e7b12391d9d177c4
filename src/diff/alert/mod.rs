//! Alerts, which point out the changes that a reviewer should look at.

mod broken_use;
mod kind;

pub use broken_use::{BrokenUse, ReachedBy};
pub use kind::{AlertFilter, AlertGroup, AlertKind};

use super::location::Location;
use crate::sides::Side;
use crate::text::inert;
use crate::wording::Wording;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::fmt::{self, Display};

/// A change that a reviewer should look at. `Display` gives one line that is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    kind: AlertKind,
    group: AlertGroup,
    pub(crate) location: Option<Location>,
    pub(crate) wording: Wording,
    pub(crate) name: Option<String>,
    pub(crate) broken_use: Option<Box<BrokenUse>>,
}

impl Alert {
    pub(crate) fn new(
        kind: AlertKind,
        location: impl Into<Option<Location>>,
        wording: Wording,
    ) -> Self {
        Self {
            kind,
            group: kind.group(),
            location: location.into(),
            wording,
            name: None,
            broken_use: None,
        }
    }

    pub(crate) fn named(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    #[cfg(feature = "code")]
    pub(crate) fn with_use(mut self, broken_use: BrokenUse) -> Self {
        self.broken_use = Some(Box::new(broken_use));
        self
    }

    /// Moves an alert about a removal to the group that it has once the project's code has been searched.
    #[cfg(feature = "code")]
    pub(crate) fn demote_removal(&mut self) {
        self.group = self.kind.group_after_search();
    }

    /// An alert whose message starts with the path and line, and goes on with `rest`.
    pub(in crate::diff) fn about(kind: AlertKind, location: Location, rest: &Wording) -> Self {
        let mut subject = Wording::of_name(&location.path);
        if let Some(line) = location.line {
            subject = subject.words(&format!(", line {line},"));
        }
        Self::new(kind, location, subject.words(" ").then(rest))
    }

    /// The kind of alert.
    pub fn kind(&self) -> AlertKind {
        self.kind
    }

    /// The alert's group, which is that of its kind with one exception. In a review that has searched the
    /// project's code, a removal is only `info`, since each line that it breaks has an alert of its own.
    pub fn group(&self) -> AlertGroup {
        self.group
    }

    /// The dotted name that a broken line uses, or the name of a removed command.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The details of an `import-broken`, `use-broken` or `use-uncertain` alert.
    pub fn broken_use(&self) -> Option<&BrokenUse> {
        self.broken_use.as_deref()
    }

    /// The file that causes the alert, if one does.
    pub fn path(&self) -> Option<&str> {
        Some(&self.location.as_ref()?.path)
    }

    /// The line in that file, counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.location.as_ref()?.line
    }

    /// The wheel that the path and line refer to. For something that was removed, this is the old wheel.
    pub fn side(&self) -> Option<Side> {
        Some(self.location.as_ref()?.side)
    }

    /// A human-readable description of the change. The message may quote text from the wheel unescaped.
    pub fn message(&self) -> &str {
        self.wording.as_str()
    }
}

impl Serialize for Alert {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_struct("Alert", 8)?;
        json.serialize_field("alert", &self.kind)?;
        json.serialize_field("group", &self.group())?;
        json.serialize_field("path", &self.path())?;
        json.serialize_field("line", &self.line())?;
        json.serialize_field("side", &self.side())?;
        json.serialize_field("message", self.message())?;
        json.serialize_field("name", &self.name)?;
        json.serialize_field("use", &self.broken_use)?;
        json.end()
    }
}

impl Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, inert(self.message()))
    }
}

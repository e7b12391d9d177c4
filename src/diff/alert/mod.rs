//! Alerts, which point out the changes that a reviewer should look at.

mod broken_use;
mod kind;

pub use broken_use::{BrokenUse, ReachedBy};
pub use kind::{AlertFilter, AlertGroup, AlertKind};

use super::location::Location;
use crate::digest::Hash;
use crate::sides::Side;
use crate::text::inert;
use crate::wording::Wording;
use serde::ser::{Serialize, SerializeMap, Serializer};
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
    pub(crate) wheel: Option<String>,
    /// The [text digest](crate::examine::ExaminedWheel::text_digest) of the hook or module that the alert is about.
    pub(crate) text_digest: Option<Hash>,
    /// A digest of what raised the alert. Only a review sets it.
    pub(crate) digest: Option<Hash>,
    pub(crate) acceptance: Option<Acceptance>,
}

/// A reviewer's word that an alert has been read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Acceptance {
    pub(crate) reason: String,
    pub(crate) is_new: bool,
}

impl Acceptance {
    /// Why the alert was accepted. The text is not escaped.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// Whether the base revision lacks the entry, so that the change under review accepts its own alert.
    pub fn is_new(&self) -> bool {
        self.is_new
    }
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
            wheel: None,
            text_digest: None,
            digest: None,
            acceptance: None,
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
    pub(crate) fn about(kind: AlertKind, location: Location, rest: &Wording) -> Self {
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

    /// The dotted name that a broken line uses, or the name of a removed command, a new top-level module or
    /// an overwritten package.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The details of an `import-broken`, `use-broken` or `use-uncertain` alert.
    pub fn broken_use(&self) -> Option<&BrokenUse> {
        self.broken_use.as_deref()
    }

    /// The file name of the wheel that raises the alert, if that is not the one whose diff a review shows.
    pub fn wheel(&self) -> Option<&str> {
        self.wheel.as_deref()
    }

    /// Why a reviewer has accepted the alert, which then fails no gate.
    pub fn acceptance(&self) -> Option<&Acceptance> {
        self.acceptance.as_ref()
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
        let mut json = serializer.serialize_map(None)?;
        json.serialize_entry("alert", &self.kind)?;
        json.serialize_entry("group", &self.group())?;
        json.serialize_entry("path", &self.path())?;
        json.serialize_entry("line", &self.line())?;
        json.serialize_entry("side", &self.side())?;
        json.serialize_entry("message", self.message())?;
        json.serialize_entry("name", &self.name)?;
        json.serialize_entry("use", &self.broken_use)?;
        if let Some(wheel) = &self.wheel {
            json.serialize_entry("wheel", wheel)?;
        }
        if let Some(acceptance) = &self.acceptance {
            json.serialize_entry("accepted", &true)?;
            json.serialize_entry("reason", &acceptance.reason)?;
            json.serialize_entry("newly_accepted", &acceptance.is_new)?;
        }
        json.end()
    }
}

impl Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, inert(self.message()))?;
        match &self.wheel {
            Some(wheel) => write!(f, " (in {})", inert(wheel)),
            None => Ok(()),
        }
    }
}

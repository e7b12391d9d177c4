//! One alert, and its JSON.

use super::kind::{AlertGroup, AlertKind};
use crate::diff::location::{Location, LocationJson};
use crate::sides::Side;
use crate::text::inert;
use crate::wording::Wording;
use serde::{Serialize, Serializer};
use std::fmt::{self, Display};

/// A change that deserves a look. Its `Display` is one line that is safe to print.
///
/// ```
/// use truewheel::diff::diff_metadata;
/// use truewheel::Metadata;
///
/// let delta = diff_metadata(&Metadata::parse(b""), &Metadata::parse(b"Requires-Dist: idna\n"));
/// assert_eq!(delta.alerts()[0].to_string(), "dependency-added: `idna` is now required");
/// assert_eq!(delta.alerts()[0].line(), Some(1));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    kind: AlertKind,
    pub(crate) location: Option<Location>,
    pub(crate) wording: Wording,
}

impl Alert {
    pub(crate) fn new(
        kind: AlertKind,
        location: impl Into<Option<Location>>,
        wording: Wording,
    ) -> Self {
        Self {
            kind,
            location: location.into(),
            wording,
        }
    }

    /// One whose message starts with the path.
    pub(in crate::diff) fn about(kind: AlertKind, location: Location, rest: &Wording) -> Self {
        let mut subject = Wording::of_name(&location.path);
        if let Some(line) = location.line {
            subject = subject.words(&format!(", line {line},"));
        }
        Self::new(kind, location, subject.words(" ").then(rest))
    }

    /// Its kind.
    pub fn kind(&self) -> AlertKind {
        self.kind
    }

    /// Its kind's group.
    pub fn group(&self) -> AlertGroup {
        self.kind.group()
    }

    /// The file that causes it, if one does.
    pub fn path(&self) -> Option<&str> {
        Some(&self.location.as_ref()?.path)
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.location.as_ref()?.line
    }

    /// The wheel that the path and the line are in. It is the old one for what is gone.
    pub fn side(&self) -> Option<Side> {
        Some(self.location.as_ref()?.side)
    }

    /// What changed, for people. It may quote the wheel's text unescaped.
    pub fn message(&self) -> &str {
        self.wording.as_str()
    }
}

#[derive(Serialize)]
struct AlertJson<'a> {
    alert: AlertKind,
    group: AlertGroup,
    #[serde(flatten)]
    location: LocationJson<'a>,
    message: &'a str,
}

impl Serialize for Alert {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = AlertJson {
            alert: self.kind,
            group: self.group(),
            location: LocationJson::of(self.location.as_ref()),
            message: self.message(),
        };
        json.serialize(serializer)
    }
}

impl Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, inert(self.message()))
    }
}

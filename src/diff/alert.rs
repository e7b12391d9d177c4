//! Alerts, and the table of their kinds.

use crate::error::{ParseError, find_by_id};
use crate::serde_text::serde_as_text;
use crate::text::inert;
use serde::{Serialize, Serializer};
use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

macro_rules! alert_kinds {
    ($($variant:ident $id:literal $meaning:literal)*) => {
        /// A kind of [`Alert`]. Ids are stable; [`str::parse`] reads them, and serde uses them.
        ///
        /// ```
        /// use truewheel::AlertKind;
        ///
        /// assert_eq!("script-added".parse(), Ok(AlertKind::ScriptAdded));
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum AlertKind {
            $(#[doc = concat!("`", $id, "`: ", $meaning)] $variant,)*
        }

        impl AlertKind {
            /// Every kind, in the order of reports.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The id, such as `script-added`.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id),* }
            }

            /// When it is raised.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }
        }
    };
}

alert_kinds! {
    IntegrityFailed "integrity-failed" "A side fails `verify`. Its real bytes are compared all the same."
    NameChanged "name-changed" "The two wheels are of different projects."
    SameVersionChanged "same-version-changed" "The name and version are the same, and the files are not."
    Downgrade "downgrade" "The new version is the earlier one."
    StartupHookAdded "startup-hook-added" "A file now runs whenever Python starts."
    StartupHookChanged "startup-hook-changed" "Such a file has other content."
    UrlDependencyAdded "url-dependency-added" "A dependency, of an extra or not, comes from a new URL."
    DependencyAdded "dependency-added" "A project is now required even if no extra is asked for."
    NativeCodeAdded "native-code-added" "There is a new library or program in machine code, going by content or suffix."
    ScriptAdded "script-added" "A new command is installed, from an entry point or from `.data/scripts`."
    LicenseChanged "license-changed" "License-Expression, License or the licence classifiers say something else."
    PythonRequirementChanged "python-requirement-changed" "Requires-Python has other clauses."
}

serde_as_text!(AlertKind);

/// A change that deserves a look. Its `Display` is one line that is safe to print.
///
/// ```
/// use truewheel::{Metadata, diff_metadata};
///
/// let delta = diff_metadata(&Metadata::parse(b""), &Metadata::parse(b"Requires-Dist: idna\n"));
/// assert_eq!(delta.alerts()[0].to_string(), "dependency-added: `idna` is now required");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    kind: AlertKind,
    /// Shared, since one METADATA can cause any number of alerts.
    path: Option<Arc<str>>,
    message: String,
}

impl Alert {
    pub(super) fn new(kind: AlertKind, message: String) -> Self {
        Self {
            kind,
            path: None,
            message,
        }
    }

    pub(super) fn at(path: &Arc<str>, kind: AlertKind, message: String) -> Self {
        Self {
            kind,
            path: Some(Arc::clone(path)),
            message,
        }
    }

    /// Its kind.
    pub fn kind(&self) -> AlertKind {
        self.kind
    }

    /// The file in the new wheel that causes it, if one does.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// What changed, for people. It may quote the wheel's text unescaped.
    pub fn message(&self) -> &str {
        &self.message
    }
}

#[derive(Serialize)]
struct AlertJson<'a> {
    alert: AlertKind,
    path: Option<&'a str>,
    message: &'a str,
}

impl Serialize for Alert {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = AlertJson {
            alert: self.kind,
            path: self.path(),
            message: &self.message,
        };
        json.serialize(serializer)
    }
}

impl Display for Alert {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.kind, inert(&self.message))
    }
}

impl Display for AlertKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl FromStr for AlertKind {
    type Err = ParseError;

    /// Reads an id in any letter case. The error suggests the nearest one.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        find_by_id("alert", text, Self::ALL, Self::id)
    }
}

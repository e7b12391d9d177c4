//! The kinds of alert.

use crate::error::{ParseError, find_by_id};
use crate::text::inert;
use std::fmt::{self, Display};
use std::str::FromStr;

macro_rules! alert_kinds {
    ($($variant:ident $id:literal $meaning:literal)*) => {
        /// A kind of [`Alert`]. Ids are stable, and [`str::parse`] reads them.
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

/// A change that deserves a look. Its `Display` is one line that is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alert {
    kind: AlertKind,
    path: Option<String>,
    message: String,
}

impl Alert {
    pub(super) fn new(kind: AlertKind, path: Option<&str>, message: impl Display) -> Self {
        Self {
            kind,
            path: path.map(str::to_owned),
            message: message.to_string(),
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

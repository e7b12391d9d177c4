//! The alert kinds, their groups, and the filters that select alerts.

use crate::error::{ParseError, find_by_id};
use crate::serde_text::serde_as_text;
use std::fmt::{self, Display};
use std::str::FromStr;

/// Implements `Display`, `FromStr` and serde for a type through its id. `$noun` names the type in parse errors.
macro_rules! text_is_id {
    ($type:ty, $noun:literal, $all:expr) => {
        impl Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.id())
            }
        }

        impl FromStr for $type {
            type Err = ParseError;

            /// Parses an id, ignoring case. The error suggests the closest valid id.
            fn from_str(text: &str) -> Result<Self, ParseError> {
                find_by_id($noun, text, $all, Self::id)
            }
        }

        serde_as_text!($type);
    };
}

macro_rules! alert_kinds {
    ($($variant:ident $id:literal $group:ident $meaning:literal $help:literal)*) => {
        /// A kind of [`Alert`](crate::diff::Alert). Each kind has a stable id, which [`str::parse`] and serde use.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum AlertKind {
            $(#[doc = concat!("`", $id, "`: ", $meaning)] $variant,)*
        }

        impl AlertKind {
            /// Every kind, by group and the most serious first. Alerts are sorted in this order.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// The id, such as `script-added`.
            pub const fn id(self) -> &'static str {
                match self { $(Self::$variant => $id),* }
            }

            /// The group that this kind is in.
            pub const fn group(self) -> AlertGroup {
                match self { $(Self::$variant => AlertGroup::$group),* }
            }

            /// When this kind of alert is raised.
            pub const fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }

            /// What a reviewer should do about such an alert.
            pub const fn help(self) -> &'static str {
                match self { $(Self::$variant => $help),* }
            }
        }
    };
}

alert_kinds! {
    // Risk: the release is not what it seems.
    IntegrityFailed "integrity-failed" Risk
        "A side fails `verify`. Its real bytes are compared all the same."
        "verify that wheel to see its findings, and get it again from its source"
    NameChanged "name-changed" Risk
        "The two wheels are of different projects."
        "make sure that the new name is the one that you meant"
    SameVersionChanged "same-version-changed" Risk
        "The name and version are the same, and the files are not."
        "find out who built each wheel, and read every difference"
    SourceChanged "source-changed" Risk
        "In `review`: a package now comes from another index, server, URL, repository or path."
        "find out who controls the new source, and why the lock has it"
    PublisherChanged "publisher-changed" Risk
        "In `review`: the index gave provenance (PEP 740) for the old release, and for a new file gives none or another repository. No signature is checked."
        "see whether the project announced this release; an upload with a stolen token has no provenance"
    Yanked "yanked" Risk
        "In `review`: the index has yanked the new file, no longer lists it, or has quarantined its project."
        "read the reason, and lock another version"

    // Risk: the release can do something new.
    CodeHidden "code-hidden" Risk
        "New code gives decoded or decompressed data to `exec`, `eval` or `marshal`, or stands behind 200 or more blanks or a bidirectional control."
        "do not install it until you know what that code does"
    RunsOnImport "runs-on-import" Risk
        "Importing a module, other than a test or `__main__.py`, can now start a process or open a connection, and could not before: directly, through the package's own functions, or in a thread."
        "read that code before installing: it runs in every program that imports the module"
    StartupHookAdded "startup-hook-added" Risk
        "A file now runs whenever Python starts."
        "read it before installing: it runs even if nothing imports the package"
    StartupHookChanged "startup-hook-changed" Risk
        "A file that runs whenever Python starts has other content."
        "read the change before installing: it runs even if nothing imports the package"
    FileOverwritten "file-overwritten" Risk
        "In `review`: a package now installs a module that another package has with other bytes, or hides one."
        "compare the two modules, and see whether both packages have to be installed"
    WheelMissing "wheel-missing" Risk
        "In `review`: a new package has no wheel to install, or a package has lost the wheel for some system, so its build script would run."
        "read the sdist's build script, or wait for the wheels"
    UrlDependencyAdded "url-dependency-added" Risk
        "A dependency, of an extra or not, comes from a new URL."
        "find out who controls the URL; no index vouches for what it serves"
    NativeCodeAdded "native-code-added" Risk
        "A release has native code, or a native program, and the old one had none. Content and suffixes tell what is native."
        "see whether the project's source and release notes account for it"
    BytecodeAdded "bytecode-added" Risk
        "There is a `.pyc` file that is new or has new content."
        "Python may run it in place of the source beside it; ask for a release without it"
    CapabilityAdded "capability-added" Risk
        "The package, tests aside, starts processes, opens sockets, runs or unpickles dynamic code, or loads native libraries, and did not before. In a patch release, also a new function that starts a process."
        "read the line, and see whether the package has a reason to do that"
    PluginAdded "plugin-added" Risk
        "There is a new entry point that another tool loads unasked, such as `pytest11`."
        "read the module that it names: it runs whenever that tool does"
    TopLevelAdded "top-level-added" Risk
        "There is a new top-level module or package."
        "see that it does not overwrite or hide another project's"

    // Breaking: ordered from certain breakage to possible breakage.
    ImportBroken "import-broken" Breaking
        "In `review`: an import in your own code or in another package, or an entry point, names what the upgrade removes."
        "change the import, upgrade the importer too, or hold the other package back"
    UseBroken "use-broken" Breaking
        "In `review`: an attribute, the arguments of a call, or a subclass worked with the old versions and fails with the new ones."
        "change the line, upgrade the package that has it, or hold the other package back"
    UseUncertain "use-uncertain" Breaking
        "In `review`: a line uses a name that has left the source but may be served at run time, names a removed thing in a string, or calls a removed method on a value of unknown class."
        "run that line with the new versions"
    ApiRemoved "api-removed" Breaking
        "A public name is surely gone, or no longer takes a call that it took."
        "search your code and your other dependencies for the names under API"
    ContentRemoved "content-removed" Breaking
        "All code, a `py.typed`, an extension module, or every file with some suffix is gone and not renamed. Tests, their data, documentation and bytecode do not count."
        "see whether the release notes mention it; if not, the build may have left it out"
    DependencyRemoved "dependency-removed" Breaking
        "The new version has no required dependencies left."
        "see whether the code still imports them; if so, the build lost its requirements"
    ScriptRemoved "script-removed" Breaking
        "A command is no longer installed."
        "search your scripts and workflows for it"
    ExecutableBitLost "executable-bit-lost" Breaking
        "A program or a `#!` file is no longer executable."
        "see whether anything runs it by its path"
    Downgrade "downgrade" Breaking
        "The new version is the earlier one."
        "see whether the two are swapped, or what holds the version back"

    // Info: ordered from changes that bring in other people's code to changes in the terms of use.
    PackageAdded "package-added" Info
        "In `review`: a package is new. It is compared with nothing, so its hooks and native code are alerts."
        "see that it is the project that you take it for"
    DependencyAdded "dependency-added" Info
        "A project is now required even if no extra is asked for, or on more systems or Pythons."
        "review that project too"
    ScriptAdded "script-added" Info
        "A new command is installed, from an entry point or from `.data/scripts`."
        "see that it does not hide a command that you use"
    MaintainerChanged "maintainer-changed" Info
        "No author or maintainer address, or no source repository, is the same as before."
        "see whether the earlier maintainers announced the move"
    LicenseChanged "license-changed" Info
        "License-Expression, License or the licence classifiers name another licence."
        "see whether you may use the package under the new terms"
    PythonRequirementChanged "python-requirement-changed" Info
        "Requires-Python has other clauses."
        "see that it still admits each Python that you run"
}

text_is_id!(AlertKind, "alert", Self::ALL);

impl AlertKind {
    /// Whether this kind of alert is found by parsing Python source.
    pub const fn needs_code(self) -> bool {
        self.is_about_a_use()
            || matches!(
                self,
                Self::CodeHidden | Self::RunsOnImport | Self::CapabilityAdded | Self::ApiRemoved
            )
    }

    /// Whether a review raises this kind also for the wheels of a release whose diff it does not show.
    pub(crate) const fn is_sought_in_every_wheel(self) -> bool {
        matches!(
            self,
            Self::IntegrityFailed
                | Self::CodeHidden
                | Self::RunsOnImport
                | Self::StartupHookAdded
                | Self::StartupHookChanged
                | Self::FileOverwritten
                | Self::UrlDependencyAdded
                | Self::NativeCodeAdded
                | Self::BytecodeAdded
                | Self::CapabilityAdded
                | Self::PluginAdded
                | Self::TopLevelAdded
        )
    }

    pub(crate) const fn is_about_a_use(self) -> bool {
        matches!(
            self,
            Self::ImportBroken | Self::UseBroken | Self::UseUncertain
        )
    }

    /// The group in a review that has searched the project's code for the uses of what is removed.
    #[cfg(feature = "code")]
    pub(crate) const fn group_after_search(self) -> AlertGroup {
        match self {
            Self::ApiRemoved
            | Self::ContentRemoved
            | Self::DependencyRemoved
            | Self::ScriptRemoved => AlertGroup::Info,
            _ => self.group(),
        }
    }

    /// Whether the alert is raised for a newly added package, which has no old wheel. The other kinds would only say
    /// that a new package has a new top-level name, a licence and so on.
    #[cfg(feature = "code")]
    pub(in crate::diff) const fn applies_to_new_package(self) -> bool {
        matches!(
            self,
            Self::IntegrityFailed
                | Self::StartupHookAdded
                | Self::UrlDependencyAdded
                | Self::NativeCodeAdded
                | Self::ScriptAdded
                | Self::CodeHidden
                | Self::RunsOnImport
                | Self::BytecodeAdded
                | Self::PluginAdded
        )
    }
}

/// Why a kind of alert deserves a look. The most urgent group sorts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum AlertGroup {
    /// `risk`: the release can do something that the last one could not, or is not what it seems.
    Risk,
    /// `breaking`: what worked with the last release may now fail.
    Breaking,
    /// `info`: worth knowing.
    Info,
}

text_is_id!(AlertGroup, "group of alerts", Self::ALL);

impl AlertGroup {
    /// Every group, the most urgent first.
    pub const ALL: &'static [Self] = &[Self::Risk, Self::Breaking, Self::Info];

    /// The id, such as `risk`.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Risk => "risk",
            Self::Breaking => "breaking",
            Self::Info => "info",
        }
    }
}

/// Selects alert kinds for a gate: one kind by its id, a whole group, or `any`.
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
    /// The alerts of one group.
    Group(AlertGroup),
    /// The alerts of one kind.
    Kind(AlertKind),
}

text_is_id!(AlertFilter, "alert", &Self::all());

impl AlertFilter {
    /// Every filter: `any`, the groups, and then the kinds.
    pub fn all() -> Vec<Self> {
        let mut all = vec![Self::Any];
        all.extend(AlertGroup::ALL.iter().copied().map(Self::Group));
        all.extend(AlertKind::ALL.iter().copied().map(Self::Kind));
        all
    }

    /// The name of the filter: `any`, or the id of the group or kind.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::Group(group) => group.id(),
            Self::Kind(kind) => kind.id(),
        }
    }

    /// Whether the filter selects alerts of this kind.
    ///
    /// A review can move an alert to [another group](crate::diff::Alert::group). [`Gate`](crate::Gate)
    /// takes that into account.
    pub fn matches(self, kind: AlertKind) -> bool {
        self.matches_in(kind, kind.group())
    }

    pub(crate) fn matches_in(self, kind: AlertKind, group: AlertGroup) -> bool {
        match self {
            Self::Any => true,
            Self::Group(own) => own == group,
            Self::Kind(own) => own == kind,
        }
    }

    /// Whether the filter selects a kind that is [found by parsing](AlertKind::needs_code).
    pub fn needs_code(self) -> bool {
        let mut kinds = AlertKind::ALL.iter();
        kinds.any(|kind| kind.needs_code() && self.matches(*kind))
    }
}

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
        "The old or the new wheel fails `verify`. The diff still compares the files that it actually contains."
        "verify that wheel to see its findings, and download or build it again"
    NameChanged "name-changed" Risk
        "The two wheels have different project names."
        "check that the new name is the project that you want"
    SameVersionChanged "same-version-changed" Risk
        "The two wheels have the same name and version, but different contents."
        "find out who built each wheel, and read every difference"
    SourceChanged "source-changed" Risk
        "In `review`: a package now comes from another index, server, URL, repository or path."
        "find out who controls the new source, and why the lock file uses it"
    PublisherChanged "publisher-changed" Risk
        "In `review`: the old release had provenance (PEP 740) on the index, and a new file has none or was published from a different repository. Signatures are not verified."
        "check whether the project announced this release; an upload with a stolen token has no provenance"
    Yanked "yanked" Risk
        "In `review`: the index has yanked the new file, no longer lists it, or has quarantined its project."
        "read the reason, and pin a different version"

    // Risk: the release can do something new.
    CodeHidden "code-hidden" Risk
        "New code passes decoded or decompressed data to `exec`, `eval` or `marshal`, or is hidden after 200 or more whitespace characters or a Unicode bidirectional control character."
        "do not install it until you know what that code does"
    RunsOnImport "runs-on-import" Risk
        "Importing a module can now start a process or open a network connection, either directly, through the package's own functions or in a thread. Tests and `__main__.py` do not count."
        "read that code before installing: it runs in every program that imports the module"
    StartupHookAdded "startup-hook-added" Risk
        "The package has a new file that runs whenever Python starts, such as a `.pth` file with an `import` line."
        "read it before installing: it runs even if nothing imports the package"
    StartupHookChanged "startup-hook-changed" Risk
        "A file that runs whenever Python starts has changed."
        "read the change before installing: it runs even if nothing imports the package"
    FileOverwritten "file-overwritten" Risk
        "In `review`: a package now overwrites another package's module with different content, or shadows it."
        "compare the two modules, and check whether you need both packages"
    WheelMissing "wheel-missing" Risk
        "In `review`: a new package has no wheel to install, or a package no longer has a wheel for some platform, so installing it would run its build script."
        "read the sdist's build script, or wait for the wheels"
    UrlDependencyAdded "url-dependency-added" Risk
        "A required or optional dependency is now downloaded from a new URL."
        "find out who controls the URL; the download bypasses the package index"
    NativeCodeAdded "native-code-added" Risk
        "The new release contains a native library or executable, and the old one had none. Native files are recognized by content and by file extension."
        "check whether the project's source and release notes explain it"
    BytecodeAdded "bytecode-added" Risk
        "The wheel has a new or changed `.pyc` file."
        "Python may run it instead of the source file; ask the maintainers for a release without it"
    CapabilityAdded "capability-added" Risk
        "The package's non-test code now starts processes, opens sockets, runs dynamic code, unpickles data or loads native libraries, and did not before. In a patch release, any new function that starts a process also raises this alert."
        "read the line, and check whether the package has a reason to do that"
    PluginAdded "plugin-added" Risk
        "The package has a new entry point that another tool loads automatically, such as `pytest11`."
        "read the plugin's module: it runs whenever that tool does"
    TopLevelAdded "top-level-added" Risk
        "The wheel installs a new top-level module or package."
        "check that it does not overwrite or shadow another project's module"

    // Breaking: ordered from certain breakage to possible breakage.
    ImportBroken "import-broken" Breaking
        "In `review`: an import in your code or in another package, or an entry point, refers to a module or name that the upgrade removes."
        "change the import, upgrade the importing package too, or keep the old version of the imported package"
    UseBroken "use-broken" Breaking
        "In `review`: an attribute access, a call or a subclass works with the old versions and fails with the new ones."
        "change the line, upgrade the package that contains it, or keep the old version of the package that it uses"
    UseUncertain "use-uncertain" Breaking
        "In `review`: a line may break. It uses a name that is gone from the source but may be provided at run time, refers to a removed name in a string, or calls a removed method on an object whose class is unknown."
        "test that line with the new versions"
    ApiRemoved "api-removed" Breaking
        "A public name was removed, or its signature changed so that a call that used to work now fails."
        "search your code and your other dependencies for the names in the API section"
    ContentRemoved "content-removed" Breaking
        "All code, a `py.typed`, an extension module, or every file with some extension was removed, not just renamed. Tests, test data, documentation and bytecode do not count."
        "check whether the release notes mention it; if not, the build may have left it out by mistake"
    DependencyRemoved "dependency-removed" Breaking
        "The new version has no required dependencies left."
        "check whether the code still imports the old dependencies; if so, the build dropped them by mistake"
    ScriptRemoved "script-removed" Breaking
        "A command is no longer installed."
        "search your scripts and CI workflows for the command"
    ExecutableBitLost "executable-bit-lost" Breaking
        "A program or a `#!` file is no longer executable."
        "check whether anything runs the file directly"
    Downgrade "downgrade" Breaking
        "The new version is lower than the old version."
        "check whether old and new are swapped, or which constraint forces the lower version"

    // Info: ordered from changes that bring in other people's code to changes in the terms of use.
    PackageAdded "package-added" Info
        "In `review`: a package was added. It has no old version to compare with, so any startup hooks and native code in it also raise alerts."
        "check that it is the project that you expect, and not one with a similar name"
    DependencyAdded "dependency-added" Info
        "The package has a new required dependency, or requires an existing one on more platforms or Python versions. Dependencies of extras do not count."
        "review that dependency too"
    ScriptAdded "script-added" Info
        "A new command is installed, from an entry point or from `.data/scripts`."
        "check that it does not shadow a command that you use"
    MaintainerChanged "maintainer-changed" Info
        "The old and new metadata have no author or maintainer email address in common, or no source repository in common."
        "check whether the previous maintainers announced the change"
    LicenseChanged "license-changed" Info
        "License-Expression, License or the license classifiers name a different license."
        "check whether you may use the package under the new terms"
    PythonRequirementChanged "python-requirement-changed" Info
        "Requires-Python has changed."
        "check that it still allows every Python version that you use"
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

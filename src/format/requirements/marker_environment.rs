//! What a marker is evaluated against: the values of its variables, and the chosen extras.

use super::name::PackageName;
use crate::error::ParseError;
use crate::serde_text::serde_as_text;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

/// A marker variable that describes an interpreter or its machine. It displays and is serialized as
/// its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum MarkerVariable {
    /// `implementation_name`, such as `cpython`.
    ImplementationName,
    /// `implementation_version`, such as `3.12.1`.
    ImplementationVersion,
    /// `os_name`, such as `posix`.
    OsName,
    /// `platform_machine`, such as `x86_64`.
    PlatformMachine,
    /// `platform_python_implementation`, such as `CPython`.
    PlatformPythonImplementation,
    /// `platform_release`, such as `23.1.0`.
    PlatformRelease,
    /// `platform_system`, such as `Linux`.
    PlatformSystem,
    /// `platform_version`, such as `10.0.19045`.
    PlatformVersion,
    /// `python_full_version`, such as `3.12.1`.
    PythonFullVersion,
    /// `python_version`, such as `3.12`.
    PythonVersion,
    /// `sys_platform`, such as `linux`.
    SysPlatform,
}

serde_as_text!(MarkerVariable);

impl MarkerVariable {
    /// Every variable.
    pub const ALL: &'static [Self] = &[
        Self::ImplementationName,
        Self::ImplementationVersion,
        Self::OsName,
        Self::PlatformMachine,
        Self::PlatformPythonImplementation,
        Self::PlatformRelease,
        Self::PlatformSystem,
        Self::PlatformVersion,
        Self::PythonFullVersion,
        Self::PythonVersion,
        Self::SysPlatform,
    ];

    /// The variable's name in PEP 508.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ImplementationName => "implementation_name",
            Self::ImplementationVersion => "implementation_version",
            Self::OsName => "os_name",
            Self::PlatformMachine => "platform_machine",
            Self::PlatformPythonImplementation => "platform_python_implementation",
            Self::PlatformRelease => "platform_release",
            Self::PlatformSystem => "platform_system",
            Self::PlatformVersion => "platform_version",
            Self::PythonFullVersion => "python_full_version",
            Self::PythonVersion => "python_version",
            Self::SysPlatform => "sys_platform",
        }
    }

    /// Finds a variable by its name in PEP 508, or by its older name in PEP 345.
    pub(super) fn from_name(name: &str) -> Option<Self> {
        match name {
            "os.name" => Some(Self::OsName),
            "sys.platform" => Some(Self::SysPlatform),
            "platform.version" => Some(Self::PlatformVersion),
            "platform.machine" => Some(Self::PlatformMachine),
            "platform.python_implementation" | "python_implementation" => {
                Some(Self::PlatformPythonImplementation)
            }
            _ => Self::ALL.iter().copied().find(|known| known.name() == name),
        }
    }

    /// Whether `packaging` compares the variable's value as a version.
    pub(super) fn is_version(self) -> bool {
        matches!(
            self,
            Self::ImplementationVersion
                | Self::PlatformRelease
                | Self::PythonFullVersion
                | Self::PythonVersion
        )
    }
}

impl FromStr for MarkerVariable {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let reason = "expected one such as `sys_platform`";
        Self::from_name(text).ok_or_else(|| ParseError::new("marker variable", text, reason))
    }
}

impl fmt::Display for MarkerVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// The interpreter, machine and extras that a [`Marker`](crate::Marker) is evaluated for.
///
/// An environment starts empty: the library never inspects the machine, and derives no value from
/// another. It is serialized as a map from each variable to its value, with lists under `extras`
/// and `dependency_groups`, so it can be read from the JSON of
/// `packaging.markers.default_environment()`.
///
/// ```
/// use truewheel::{Marker, MarkerEnvironment};
///
/// let json = r#"{"sys_platform": "linux", "extras": ["CLI"]}"#;
/// let environment: MarkerEnvironment = serde_json::from_str(json)?;
/// let marker: Marker = "sys_platform == 'linux' and extra == 'cli'".parse()?;
/// assert!(marker.evaluate(&environment)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkerEnvironment {
    #[serde(flatten)]
    values: BTreeMap<MarkerVariable, String>,
    #[serde(default)]
    pub(super) extras: BTreeSet<PackageName>,
    #[serde(default)]
    pub(super) dependency_groups: BTreeSet<PackageName>,
}

impl MarkerEnvironment {
    /// An environment without values, extras or dependency groups.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets a variable.
    #[must_use]
    pub fn with(mut self, variable: MarkerVariable, value: impl Into<String>) -> Self {
        self.values.insert(variable, value.into());
        self
    }

    /// Asks for one more extra, both for `extra == "name"` and for a lock's `"name" in extras`.
    #[must_use]
    pub fn with_extra(mut self, extra: PackageName) -> Self {
        self.extras.insert(extra);
        self
    }

    /// Asks for one more group, for a lock's `"name" in dependency_groups`.
    #[must_use]
    pub fn with_dependency_group(mut self, group: PackageName) -> Self {
        self.dependency_groups.insert(group);
        self
    }

    /// The value of a variable, if it was set.
    pub fn get(&self, variable: MarkerVariable) -> Option<&str> {
        self.values.get(&variable).map(String::as_str)
    }
}

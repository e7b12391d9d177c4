//! The parts of a report that only an audit fills: what files were compared with, and how they
//! differ.

use serde::Serialize;
use std::collections::BTreeSet;

/// What a distribution's files were compared with, from the strongest evidence to none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Basis {
    LockedWheel,
    Wheel,
    Record,
    /// The list of dpkg or conda, and RECORD if there is one.
    PackageManager,
    Nothing,
}

impl Basis {
    pub fn id(self) -> &'static str {
        match self {
            Self::LockedWheel => "locked-wheel",
            Self::Wheel => "wheel",
            Self::Record => "record",
            Self::PackageManager => "package-manager",
            Self::Nothing => "nothing",
        }
    }
}

/// Whether the bytecode that Python would load was compared with its sources. Ordered from best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum BytecodeStatus {
    /// All bytecode was compared, or there is none.
    #[default]
    Checked,
    /// The caller did not ask for bytecode to be compared.
    Skipped,
    /// For some bytecode, there was no interpreter of the right version or release.
    Incomplete,
}

/// An interpreter that compiled sources for an audit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Interpreter {
    pub path: String,
    pub version: String,
    /// Whether the interpreter is part of the system or conda prefix that it checked.
    pub own: bool,
}

/// How a site was audited, beyond what its distributions' reports say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct SiteBasis {
    pub bytecode: BytecodeStatus,
    /// The interpreters that were used.
    pub interpreters: BTreeSet<Interpreter>,
    /// Whether original wheels were looked for.
    #[serde(skip)]
    pub sought_wheels: bool,
}

impl SiteBasis {
    /// Adds the facts of another site, for the summary of a run.
    pub fn merge(&mut self, other: &Self) {
        self.bytecode = self.bytecode.max(other.bytecode);
        self.sought_wheels |= other.sought_wheels;
        self.interpreters.extend(other.interpreters.iter().cloned());
    }
}

/// An installed file that differs from the one in its original wheel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ChangedFile {
    pub(crate) path: String,
    pub(crate) hunks: Option<String>,
}

impl ChangedFile {
    /// The file's path, relative to site-packages.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The unescaped diff hunks from the wheel's file to the installed one, in git's format.
    /// Returns `None` if either file is binary or a diff limit was exceeded.
    pub fn hunks(&self) -> Option<&str> {
        self.hunks.as_deref()
    }
}

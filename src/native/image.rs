//! The facts that are read from a binary, whatever its format.

use std::fmt;

/// The code for one processor. Only a fat Mach-O file has several.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Image {
    pub system: System,
    pub processor: Processor,
    pub role: Role,
    /// The oldest glibc or macOS that loads the code.
    pub needs: Option<SystemVersion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum System {
    Linux,
    MacOs,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Processor {
    X86,
    X86_64,
    Arm,
    Arm64,
    Ppc64,
    Ppc64Le,
    S390x,
    Riscv64,
    Loongarch64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Library,
    Program,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SystemVersion {
    pub major: u32,
    pub minor: u32,
}

/// Why a file that starts like native code gave no image.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ReadError {
    Malformed,
    /// The reader needs this many bytes from the file's start, and they were not kept.
    NeedsHead(u64),
}

impl From<object::Error> for ReadError {
    fn from(_: object::Error) -> Self {
        Self::Malformed
    }
}

impl fmt::Display for System {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linux => "Linux",
            Self::MacOs => "macOS",
            Self::Windows => "Windows",
        })
    }
}

impl fmt::Display for SystemVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

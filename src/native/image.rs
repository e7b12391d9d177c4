//! The facts that are read from a binary, whatever its format.

use std::collections::BTreeSet;
use std::fmt;

/// The code for one processor. Only a fat Mach-O file has several.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub system: System,
    pub processor: Processor,
    pub role: Role,
    /// The oldest glibc or macOS that loads the code.
    pub needs: Option<SystemVersion>,
    pub links: Links,
    /// This is `None` unless [`Detail::Symbols`] was asked for.
    pub python_symbols: Option<PythonSymbols>,
}

/// How much of a file is read. Symbols often lie where a second read is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Links,
    Symbols,
}

/// What the loader must find before the code can run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Links {
    /// Names in ELF, and paths such as `@rpath/libz.dylib` in Mach-O.
    pub libraries: Vec<String>,
    /// The folders of RPATH, RUNPATH or LC_RPATH, as the file spells them.
    pub search_paths: Vec<String>,
    /// The versions that are required of the system's libstdc++, such as `GLIBCXX_3.4.21`.
    pub libstdcxx_versions: Vec<String>,
}

/// The symbols that are named like those of Python's C API.
#[derive(Clone, Debug, Default)]
pub(crate) struct PythonSymbols {
    /// A weak import does not count, since it may be absent.
    pub imported: BTreeSet<String>,
    pub exported: BTreeSet<String>,
}

/// Python has under 2,000 symbols, and none of their names is near this length.
const MOST_PYTHON_SYMBOLS: usize = 20_000;
const LONGEST_SYMBOL: usize = 128;

impl PythonSymbols {
    /// Adds the name at the start of `text`, which a NUL ends, if it is like Python's.
    pub(super) fn add(&mut self, text: &[u8], is_imported: bool) -> Result<(), ReadError> {
        if !text.starts_with(b"Py") && !text.starts_with(b"_Py") {
            return Ok(());
        }
        let names = if is_imported {
            &mut self.imported
        } else {
            &mut self.exported
        };
        names.extend(string_at(text, 0, LONGEST_SYMBOL).ok());
        if names.len() > MOST_PYTHON_SYMBOLS {
            return Err(ReadError::Malformed);
        }
        Ok(())
    }
}

impl Image {
    /// About how many bytes of memory the names take.
    pub fn size_of_names(&self) -> usize {
        let Links {
            libraries,
            search_paths,
            libstdcxx_versions,
        } = &self.links;
        let symbols = self
            .python_symbols
            .iter()
            .flat_map(|it| it.imported.iter().chain(&it.exported));
        let names = libraries
            .iter()
            .chain(search_paths)
            .chain(libstdcxx_versions)
            .chain(symbols);
        names.map(|name| name.len() + size_of::<String>()).sum()
    }
}

/// The text at an offset, which a NUL ends within `longest` bytes.
pub(super) fn string_at(strings: &[u8], offset: u64, longest: usize) -> Result<String, ReadError> {
    let rest = strings.get(offset as usize..).ok_or(ReadError::Malformed)?;
    let length = memchr::memchr(0, &rest[..rest.len().min(longest)]).ok_or(ReadError::Malformed)?;
    Ok(String::from_utf8_lossy(&rest[..length]).into_owned())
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

//! A lock file that has been read: its packages, by name.

use super::read::{self, Includes};
use crate::error::{AtPath, Result};
#[cfg(feature = "code")]
use crate::format::Version;
use crate::format::lock::{
    Edge, InstallOptions, LockContent, LockFormat, PackageLine, Purposes, SearchLocations,
};
use crate::format::{LockedPackage, PackageName, PackageSource, Specifiers};
use crate::limits::Limits;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::path::{Path, PathBuf};
use std::{fmt, io, slice};

/// A lock file: a requirements file with `--hash` options, pylock.toml, uv.lock, poetry.lock,
/// pdm.lock or Pipfile.lock.
///
/// The format is detected from the content. Give the lock to
/// [`Verifier::lock`](crate::Verifier::lock).
///
/// A lock displays as one line for each package. Serde writes the fields `path` and `packages`.
#[derive(Clone, Debug)]
pub struct Lock {
    path: PathBuf,
    /// The packages, sorted by name.
    packages: Vec<LockedPackage>,
    /// Sorted by name.
    #[cfg_attr(not(feature = "code"), expect(dead_code))]
    lines: Vec<PackageLine>,
    unnamed_sources: Vec<String>,
    pub(crate) format: LockFormat,
    /// The edges of the dependency graph, sorted.
    pub(crate) graph: Option<Vec<Edge>>,
    is_graph_whole: bool,
    #[cfg_attr(not(feature = "code"), expect(dead_code))]
    pub(crate) purposes: Purposes,
    requires_python: Option<Specifiers>,
    pub(crate) options: InstallOptions,
    /// Whether the lock was read from a file, so that its folder may have the project's code.
    pub(crate) is_on_disk: bool,
}

impl Lock {
    /// Reads a lock from a file or a pipe, with the files that it includes by `-r` or `-c`. An
    /// error gives the line at fault.
    ///
    /// The lock is not trusted: all that is read must be [under its
    /// folder](Includes::UnderItsFolder).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::new(), Includes::UnderItsFolder)
    }

    /// Like [`open`](Self::open), with a choice of limits and of what the lock may include.
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits, includes: Includes) -> Result<Self> {
        let path = path.as_ref();
        let mut lock = Self::new(path, read::from_disk(path, limits, includes)?);
        lock.is_on_disk = path.is_file();
        Ok(lock)
    }

    /// Parses a lock that is in memory. `name` is for messages. No file is read, so `-r` and
    /// `-c` are errors.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        Self::from_bytes_with(name, bytes, &Limits::new())
    }

    /// Like [`from_bytes`](Self::from_bytes), under other limits than the defaults.
    pub fn from_bytes_with(name: impl AsRef<Path>, bytes: &[u8], limits: &Limits) -> Result<Self> {
        let name = name.as_ref();
        Ok(Self::new(name, read::from_bytes(name, bytes, limits)?))
    }

    /// Reads a lock that is not in the file system, such as one in git.
    ///
    /// `read_file` gets `path`, and then the path of each included file. To include a file that is
    /// not under the lock's folder is an error.
    ///
    /// ```
    /// use truewheel::{Limits, Lock};
    ///
    /// let lock = Lock::from_files("app/all.txt", &Limits::new(), |path| {
    ///     let is_top = path.ends_with("all.txt");
    ///     Ok(if is_top { "-r pins.txt" } else { "idna==3.7" }.into())
    /// })?;
    /// assert_eq!(lock.to_string(), "idna==3.7\n");
    /// # Ok::<(), truewheel::Error>(())
    /// ```
    pub fn from_files(
        path: impl AsRef<Path>,
        limits: &Limits,
        mut read_file: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let path = path.as_ref();
        let mut read = |path: &Path| read_file(path).at(path);
        let bytes = read(path)?;
        let content = read::with_includes(path, &bytes, limits, Includes::UnderItsFolder, read)?;
        Ok(Self::new(path, content))
    }

    fn new(path: &Path, content: LockContent) -> Self {
        let mut graph = content.graph;
        if let Some(edges) = &mut graph {
            edges.sort();
            edges.dedup();
        }
        let mut options = content.options;
        options.finish();
        let mut packages = content.packages;
        for package in &mut packages {
            package.format = content.format;
            if let Some(index) = &options.places.index
                && package.source == PackageSource::DefaultIndex
            {
                package.source = PackageSource::Index(index.clone());
            }
        }
        packages.sort_by(|a, b| a.name().cmp(b.name()));
        let mut lines = content.lines;
        lines.sort_by(|a, b| a.name.cmp(&b.name));
        Self {
            path: path.to_owned(),
            packages,
            lines,
            unnamed_sources: content.unnamed_sources,
            format: content.format,
            graph,
            is_graph_whole: content.is_graph_whole,
            purposes: content.purposes,
            requires_python: content.requires_python,
            options,
            is_on_disk: false,
        }
    }

    /// The file and line that name a release, or else another version of its package.
    #[cfg(feature = "code")]
    pub(crate) fn line_of(
        &self,
        name: &PackageName,
        version: Option<&Version>,
    ) -> Option<(&Path, usize)> {
        let start = self.lines.partition_point(|it| it.name < *name);
        let of_name = self.lines[start..].iter().take_while(|it| it.name == *name);
        let line = of_name.min_by_key(|it| it.version.as_ref() != version)?;
        Some((line.file.as_deref().unwrap_or(&self.path), line.number))
    }

    /// The path that the lock was read from, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The packages, sorted by name. Those of one name are in the order in which they were read.
    pub fn packages(&self) -> &[LockedPackage] {
        &self.packages
    }

    /// The same as [`packages`](Self::packages), one at a time.
    pub fn iter(&self) -> impl Iterator<Item = &LockedPackage> {
        self.packages.iter()
    }

    /// The paths and URLs in a requirements file that have no project name, such as the `.` of `-e .`.
    pub fn unnamed_sources(&self) -> &[String] {
        &self.unnamed_sources
    }

    /// The Python versions that the lock is for, if it says.
    pub fn requires_python(&self) -> Option<&Specifiers> {
        self.requires_python.as_ref()
    }

    /// The `--extra-index-url` and `--find-links` of a requirements file.
    pub fn other_indexes(&self) -> &[String] {
        &self.options.other_indexes
    }

    /// Where the installer searches for a package whose entry names no source of its own.
    pub(crate) fn search_locations(&self) -> &SearchLocations {
        &self.options.places
    }

    /// Whether two locks have the same format, and so spell their sources alike.
    pub fn has_same_format(&self, other: &Self) -> bool {
        self.format == other.format
    }

    /// The projects that need this one directly, or `None` if the lock has no graph. A requirements
    /// file has one in its `# via` comments.
    pub fn dependents(&self, name: &PackageName) -> Option<Vec<&PackageName>> {
        let edges = self.graph.as_ref()?;
        let start = edges.partition_point(|edge| edge.dependency < *name);
        let end = edges.partition_point(|edge| edge.dependency <= *name);
        let mut dependents = Vec::from_iter(edges[start..end].iter().map(|edge| &edge.dependent));
        dependents.dedup();
        Some(dependents)
    }

    /// The dependency graph, if the installer takes only the packages that it leads to.
    pub(super) fn whole_graph(&self) -> Option<&[Edge]> {
        self.graph.as_deref().filter(|_| self.is_graph_whole)
    }

    /// The folder that the lock's relative paths start from.
    pub(crate) fn folder(&self) -> PathBuf {
        self.path.with_file_name(".")
    }

    /// The packages of one name. A lock for several platforms may have more than one.
    pub fn entries(&self, name: &PackageName) -> &[LockedPackage] {
        let packages = self.packages();
        let start = packages.partition_point(|package| package.name() < name);
        let end = packages.partition_point(|package| package.name() <= name);
        &packages[start..end]
    }
}

impl<'a> IntoIterator for &'a Lock {
    type Item = &'a LockedPackage;
    type IntoIter = slice::Iter<'a, LockedPackage>;

    fn into_iter(self) -> Self::IntoIter {
        self.packages.iter()
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for package in self {
            writeln!(f, "{package}")?;
        }
        Ok(())
    }
}

impl Serialize for Lock {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Lock", 2)?;
        fields.serialize_field("path", &self.path.to_string_lossy())?;
        fields.serialize_field("packages", &self.packages)?;
        fields.end()
    }
}

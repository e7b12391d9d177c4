//! A lock file that has been read: its packages, by name.

use super::read;
use crate::error::Result;
#[cfg(any(feature = "code", feature = "index"))]
use crate::format::lock::SearchPlaces;
use crate::format::lock::{Edge, InstallOptions, LockContent, LockFormat};
use crate::format::{LockedPackage, PackageName, PackageSource, Specifiers};
use crate::limits::Limits;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};
use std::path::{Path, PathBuf};
use std::{fmt, io, slice};

/// Which files a lock may make its reader open. An error quotes a line of such a file, so a lock
/// that could name any path could also leak a secret into a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Includes {
    /// Only files under the lock's own folder, also after links are followed.
    UnderItsFolder,
    /// Any file, as pip allows. Choose this only for a lock that you trust.
    Anywhere,
}

/// A lock file: a requirements file with `--hash` options, pylock.toml, uv.lock, poetry.lock,
/// pdm.lock or Pipfile.lock.
///
/// The format is told from the content. Give it to [`Verifier::lock`](crate::Verifier::lock).
///
/// It displays as one line for each package, and is serialized as its `path` and `packages`.
///
/// ```
/// let lock = truewheel::Lock::from_bytes("requirements.txt", b"idna==3.7\nDemo==1.0\n")?;
/// assert!(lock.iter().map(|package| package.name().normalized()).eq(["demo", "idna"]));
/// assert_eq!(lock.to_string(), "Demo==1.0\nidna==3.7\n");
/// # Ok::<(), truewheel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Lock {
    path: PathBuf,
    /// Sorted by name.
    packages: Vec<LockedPackage>,
    unnamed_sources: Vec<String>,
    format: LockFormat,
    /// Sorted.
    graph: Option<Vec<Edge>>,
    #[cfg_attr(
        not(feature = "code"),
        expect(dead_code, reason = "only a review reads it")
    )]
    is_graph_whole: bool,
    requires_python: Option<Specifiers>,
    pub(crate) options: InstallOptions,
}

impl Lock {
    /// Reads a lock from a file or a pipe, and the files under its folder that it includes with `-r`
    /// or `-c`. An error gives the line at fault.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &Limits::new(), Includes::UnderItsFolder)
    }

    /// Like [`open`](Self::open), with a choice of limits and of the files that the lock may include.
    pub fn open_with(path: impl AsRef<Path>, limits: &Limits, includes: Includes) -> Result<Self> {
        let path = path.as_ref();
        let content = match includes {
            Includes::UnderItsFolder => read::untrusted(path, limits)?,
            Includes::Anywhere => read::from_path(path, limits)?,
        };
        Ok(Self::new(path, content))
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

    /// Reads a lock that is not trusted, or is not in the file system, such as one in git.
    ///
    /// `read_file` gets `path`, and then that of each included file. It is an error if one of those
    /// is not under the lock's folder.
    ///
    /// ```
    /// use truewheel::{Limits, Lock};
    ///
    /// let read_file = |_: &_| Ok(b"-r ../../secret".to_vec());
    /// assert!(Lock::from_files("app/requirements.txt", &Limits::new(), read_file).is_err());
    /// ```
    pub fn from_files(
        path: impl AsRef<Path>,
        limits: &Limits,
        mut read_file: impl FnMut(&Path) -> io::Result<Vec<u8>>,
    ) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(
            path,
            read::confined(path, limits, &mut read_file)?,
        ))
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
        Self {
            path: path.to_owned(),
            packages,
            unnamed_sources: content.unnamed_sources,
            format: content.format,
            graph,
            is_graph_whole: content.is_graph_whole,
            requires_python: content.requires_python,
            options,
        }
    }

    /// The path that it was read from, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The packages by name. Those of one name are in the order in which they were read.
    pub fn packages(&self) -> &[LockedPackage] {
        &self.packages
    }

    /// The same as [`packages`](Self::packages), one at a time.
    pub fn iter(&self) -> impl Iterator<Item = &LockedPackage> {
        self.packages.iter()
    }

    /// The paths and URLs in a requirements file that do not tell their project, such as the `.` of
    /// `-e .`.
    pub fn unnamed_sources(&self) -> &[String] {
        &self.unnamed_sources
    }

    /// The Pythons that it is for, if it says.
    pub fn requires_python(&self) -> Option<&Specifiers> {
        self.requires_python.as_ref()
    }

    /// The `--extra-index-url` and `--find-links` of a requirements file.
    pub fn other_indexes(&self) -> &[String] {
        &self.options.other_indexes
    }

    /// Where the installer searches for a package whose entry names no source of its own.
    #[cfg(any(feature = "code", feature = "index"))]
    pub(crate) fn search_places(&self) -> &SearchPlaces {
        &self.options.places
    }

    /// Whether the same kind of tool wrote both, so that they spell sources alike.
    pub fn has_same_format(&self, other: &Self) -> bool {
        self.format == other.format
    }

    /// The projects that need this one directly, or `None` if the lock has no graph. A requirements
    /// file has one in its `# via` comments.
    pub fn dependents(&self, name: &PackageName) -> Option<Vec<&PackageName>> {
        let edges = self.graph.as_ref()?;
        let start = edges.partition_point(|edge| edge.dependency < *name);
        let own = edges[start..]
            .iter()
            .take_while(|it| it.dependency == *name);
        let mut dependents = Vec::from_iter(own.map(|edge| &edge.dependent));
        dependents.dedup();
        Some(dependents)
    }

    /// The graph, if the installer takes only what that leads to.
    #[cfg(feature = "code")]
    pub(super) fn whole_graph(&self) -> Option<&[Edge]> {
        self.graph.as_deref().filter(|_| self.is_graph_whole)
    }

    /// The folder that its relative paths start from.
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

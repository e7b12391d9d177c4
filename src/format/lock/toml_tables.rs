//! The tables of the TOML locks, with the keys of all four formats.
//!
//! Dependencies, markers and times do not decide which file is installed, so an unknown shape there
//! counts as absent.

use super::content::Edge;
use super::error::only_one;
use super::package::LockFormat;
use crate::format::{PackageName, Specifiers, Version};
use crate::limits::Limits;
use serde::Deserialize;
use serde::de::IgnoredAny;
use std::collections::BTreeMap;
use toml::{Spanned, Value};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Document {
    /// The format version of pylock.toml.
    pub lock_version: Option<Spanned<String>>,
    /// The format version of uv.lock.
    pub version: Option<Spanned<i64>>,
    /// Only poetry.lock and pdm.lock have this table.
    pub metadata: Option<MetadataTable>,
    #[serde(default, alias = "package", alias = "distribution")]
    pub packages: Vec<PackageTable>,
    requires_python: Option<Value>,
    /// Only uv.lock has this table.
    manifest: Option<Value>,
}

impl Document {
    /// Detects the format by its version key. Each tool ignores the keys of the others, so a lock
    /// that has those of two is refused.
    pub fn format(&self) -> Result<LockFormat, String> {
        use LockFormat::{Pdm, Poetry, Pylock, Uv};
        let metadata = self.metadata.as_ref();
        let poetry_version = metadata.and_then(|it| it.poetry_version.as_ref());
        let pdm_version = metadata.and_then(|it| it.pdm_version.as_ref());
        let version_key = only_one([
            ("lock-version", self.lock_version.as_ref().map(|_| Pylock)),
            ("version", self.version.as_ref().map(|_| Uv)),
            ("metadata.lock-version", poetry_version.map(|_| Poetry)),
            ("metadata.lock_version", pdm_version.map(|_| Pdm)),
        ])?;
        Ok(match version_key {
            Some((_, format)) => format,
            None if metadata.is_some() => Poetry,
            None => Uv,
        })
    }

    /// Whether the lock has a dependency graph, which only pylock.toml may leave out.
    pub fn has_graph(&self) -> bool {
        let mut packages = self.packages.iter();
        self.lock_version.is_none() || packages.any(|package| package.dependencies.is_some())
    }

    /// Whether the lock's `manifest` has requirements that belong to no project, as in a script's lock.
    pub fn has_requirements_of_its_own(&self) -> bool {
        let manifest = self.manifest.as_ref();
        let has = |key| manifest.is_some_and(|table| table.get(key).is_some());
        has("requirements") || has("dependency-groups")
    }

    /// The Python versions that the lock is for. Poetry's `^3.9` is taken as `>=3.9`.
    pub fn requires_python(&self, limits: &Limits) -> Option<Specifiers> {
        let range = match &self.metadata {
            Some(metadata) => metadata.requires_python(),
            None => self.requires_python.as_ref(),
        };
        Specifiers::parse_with(&range?.as_str()?.replace('^', ">="), limits).ok()
    }
}

#[derive(Default, Deserialize)]
pub(super) struct MetadataTable {
    #[serde(rename = "lock-version")]
    pub poetry_version: Option<Spanned<String>>,
    #[serde(rename = "lock_version")]
    pub pdm_version: Option<Spanned<String>>,
    /// The files of all packages, which Poetry kept here by name before 1.3, and PDM by name and
    /// version before 2.8.
    #[serde(default)]
    files: BTreeMap<String, Vec<FileTable>>,
    /// The oldest Poetry's digests, without file names. Poetry prefers them to `files`.
    hashes: Option<IgnoredAny>,
    #[serde(rename = "python-versions")]
    poetry_pythons: Option<Value>,
    #[serde(rename = "targets")]
    pdm_targets: Option<Value>,
}

impl MetadataTable {
    /// The lists of `metadata.files`, if the tool reads them in a lock of this version.
    pub fn into_files(self) -> BTreeMap<String, Vec<FileTable>> {
        let is_recent_pdm = self.pdm_version.is_some_and(|version| {
            let version = version.get_ref().parse::<Version>();
            version.is_ok_and(|it| it.release() >= vec![4, 3])
        });
        if is_recent_pdm || self.hashes.is_some() {
            return BTreeMap::new();
        }
        self.files
    }

    fn requires_python(&self) -> Option<&Value> {
        match self.pdm_targets.as_ref().and_then(Value::as_array) {
            Some(targets) if targets.len() == 1 => targets[0].get("requires_python"),
            _ => self.poetry_pythons.as_ref(),
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct PackageTable {
    pub name: Spanned<String>,
    pub version: Option<Spanned<String>>,
    dependencies: Option<Value>,
    optional_dependencies: Option<Value>,
    dev_dependencies: Option<Value>,
    dependency_groups: Option<Value>,
    marker: Option<Value>,
    // In poetry.lock: the first since Poetry 2, and the second before 1.5.
    groups: Option<Value>,
    category: Option<Value>,
    // In uv.lock and pylock.toml.
    pub wheels: Option<Vec<FileTable>>,
    pub sdist: Option<FileTable>,
    // In poetry.lock and pdm.lock.
    pub files: Option<Vec<FileTable>>,
    // In uv.lock and poetry.lock.
    pub source: Option<Value>,
    // In pylock.toml.
    pub archive: Option<FileTable>,
    pub index: Option<Value>,
    pub vcs: Option<Value>,
    pub directory: Option<Value>,
    // In pdm.lock.
    git: Option<Value>,
    hg: Option<Value>,
    svn: Option<Value>,
    bzr: Option<Value>,
    url: Option<Value>,
    path: Option<Value>,
    pub revision: Option<Value>,
    #[serde(rename = "ref")]
    pub reference: Option<Value>,
    pub subdirectory: Option<Value>,
}

impl PackageTable {
    /// Finds a key that gives the package's source in another format, and means nothing in this
    /// one.
    pub fn foreign_key(&self, format: LockFormat) -> Option<&'static str> {
        use LockFormat::{Pdm, Poetry, Pylock, Uv};
        let keys: [(&str, bool, &[LockFormat]); 8] = [
            ("wheels", self.wheels.is_some(), &[Uv, Pylock]),
            ("sdist", self.sdist.is_some(), &[Uv, Pylock]),
            ("files", self.files.is_some(), &[Poetry, Pdm]),
            ("source", self.source.is_some(), &[Uv, Poetry]),
            ("archive", self.archive.is_some(), &[Pylock]),
            ("index", self.index.is_some(), &[Pylock]),
            ("vcs", self.vcs.is_some(), &[Pylock]),
            ("directory", self.directory.is_some(), &[Pylock]),
        ];
        let of_pdm = self
            .pdm_sources()
            .map(|(key, value)| (key, value.is_some(), &[Pdm][..]));
        let mut keys = keys.into_iter().chain(of_pdm);
        let (key, ..) =
            keys.find(|(_, is_there, formats)| *is_there && !formats.contains(&format))?;
        Some(key)
    }

    pub fn pdm_sources(&self) -> [(&'static str, Option<&Value>); 6] {
        [
            ("git", self.git.as_ref()),
            ("hg", self.hg.as_ref()),
            ("svn", self.svn.as_ref()),
            ("bzr", self.bzr.as_ref()),
            ("url", self.url.as_ref()),
            ("path", self.path.as_ref()),
        ]
    }

    pub fn marker(&self) -> Option<Box<str>> {
        self.marker.as_ref()?.as_str().map(Box::from)
    }

    /// The dependencies of this package, including those of its extras and groups.
    pub fn edges(&self, name: &PackageName) -> Vec<Edge> {
        let mut edges = Vec::from_iter(
            self.dependencies
                .iter()
                .flat_map(|it| edges_in(it, name, false)),
        );
        let grouped = [
            (&self.optional_dependencies, false),
            (&self.dev_dependencies, true),
            (&self.dependency_groups, true),
        ];
        for (groups, is_for_development) in grouped {
            let lists = groups
                .iter()
                .filter_map(Value::as_table)
                .flat_map(|table| table.values());
            edges.extend(lists.flat_map(|list| edges_in(list, name, is_for_development)));
        }
        edges
    }

    /// Whether Poetry has the package in its main group, if the lock says.
    pub fn is_in_main_group(&self) -> Option<bool> {
        let is_main = |group: &Value| group.as_str() == Some("main");
        match self.groups.as_ref().and_then(Value::as_array) {
            Some(groups) => Some(groups.iter().any(is_main)),
            None => self.category.as_ref().map(is_main),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct FileTable {
    pub url: Option<String>,
    pub path: Option<String>,
    pub size: Option<u64>,
    #[serde(rename = "upload-time", alias = "upload_time")]
    upload_time: Option<Value>,
    // In all but pylock.toml.
    pub hash: Option<Spanned<String>>,
    // In pylock.toml.
    pub name: Option<String>,
    #[serde(default)]
    pub hashes: BTreeMap<String, Spanned<String>>,
    pub subdirectory: Option<String>,
    // In uv.lock.
    pub filename: Option<String>,
    pub zstd: Option<Box<Value>>,
    // In poetry.lock and pdm.lock.
    pub file: Option<String>,
}

impl FileTable {
    /// The time of the upload, which is a string in uv.lock and a date in pylock.toml.
    pub fn upload_time(&self) -> Option<Box<str>> {
        match self.upload_time.as_ref()? {
            Value::String(text) => Some(text.as_str().into()),
            Value::Datetime(time) => Some(time.to_string().into()),
            _ => None,
        }
    }
}

/// Reads a list of dependencies. uv.lock and pylock.toml list tables with a `name`, pdm.lock lists
/// requirements, and poetry.lock has the names as keys.
fn edges_in(dependencies: &Value, dependent: &PackageName, is_for_development: bool) -> Vec<Edge> {
    let edge_to = |text: &str, table: Option<&Value>| {
        let value = |key| table?.get(key)?.as_str();
        Some(Edge {
            dependency: PackageName::at_start_of(text)?,
            dependent: dependent.clone(),
            version: value("version").and_then(|text| text.parse().ok()),
            marker: value("marker").map(Box::from),
            is_for_development,
        })
    };
    let of_item = |item: &Value| match item.as_str() {
        Some(requirement) => edge_to(requirement, None),
        None => edge_to(item.get("name")?.as_str()?, Some(item)),
    };
    match dependencies {
        Value::Array(items) => items.iter().filter_map(of_item).collect(),
        Value::Table(table) => table.keys().filter_map(|key| edge_to(key, None)).collect(),
        _ => Vec::new(),
    }
}

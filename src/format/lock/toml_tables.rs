//! The tables of the TOML locks, and what they say beside versions and digests.
//!
//! No verdict rests on sources, dependencies or times, so there a shape that is not known counts as
//! absent.

use super::content::LockFormat;
use super::source::PackageSource;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::specifier::Specifiers;
use crate::limits::Limits;
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::{Spanned, Value};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) struct Document {
    /// In pylock.toml.
    pub lock_version: Option<Spanned<String>>,
    /// In uv.lock.
    pub version: Option<Spanned<i64>>,
    /// In poetry.lock and pdm.lock.
    pub metadata: Option<MetadataTable>,
    #[serde(default, alias = "package")]
    pub packages: Vec<PackageTable>,
    requires_python: Option<Value>,
}

impl Document {
    pub fn format(&self) -> LockFormat {
        match &self.metadata {
            _ if self.lock_version.is_some() => LockFormat::Pylock,
            Some(metadata) if metadata.pdm_version.is_some() => LockFormat::Pdm,
            Some(_) => LockFormat::Poetry,
            None => LockFormat::Uv,
        }
    }

    /// pylock.toml may leave its graph out.
    pub fn has_graph(&self) -> bool {
        let mut packages = self.packages.iter();
        self.lock_version.is_none() || packages.any(|package| package.dependencies.is_some())
    }

    /// Poetry's `^3.9` is taken as `>=3.9`.
    pub fn pythons(&self, limits: &Limits) -> Option<Specifiers> {
        let range = match &self.metadata {
            Some(metadata) => metadata.pythons(),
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
    /// Where Poetry kept the files before 1.3, by name, and PDM before 2.8, by name and version.
    #[serde(default)]
    pub files: BTreeMap<String, Vec<FileTable>>,
    #[serde(rename = "python-versions")]
    poetry_pythons: Option<Value>,
    #[serde(rename = "targets")]
    pdm_targets: Option<Value>,
}

impl MetadataTable {
    fn pythons(&self) -> Option<&Value> {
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
    #[serde(default, alias = "files")]
    pub wheels: Vec<FileTable>,
    pub archive: Option<FileTable>,
    pub sdist: Option<FileTable>,
    dependencies: Option<Value>,
    // In uv.lock and poetry.lock.
    source: Option<Value>,
    optional_dependencies: Option<Value>,
    // In pylock.toml.
    index: Option<Value>,
    vcs: Option<Value>,
    directory: Option<Value>,
    // In pdm.lock.
    git: Option<Value>,
    revision: Option<Value>,
    url: Option<Value>,
    path: Option<Value>,
}

impl PackageTable {
    /// In uv.lock, a project that only has dependencies is not installed itself.
    pub fn is_virtual(&self) -> bool {
        let source = self.source.as_ref();
        source.is_some_and(|source| source.get("virtual").is_some())
    }

    pub fn source(&self) -> Option<PackageSource> {
        if let Some(table) = &self.source {
            return source_in(table);
        }
        if let Some(vcs) = &self.vcs {
            let url = text(vcs, "url").or(text(vcs, "path"))?;
            return Some(PackageSource::repository(url, text(vcs, "commit-id")));
        }
        if let Some(url) = string(&self.git) {
            return Some(PackageSource::repository(url, string(&self.revision)));
        }
        let archive = self.archive.as_ref().and_then(FileTable::place);
        let directory = self.directory.as_ref().and_then(|it| text(it, "path"));
        match [archive, directory, string(&self.url), string(&self.path)]
            .iter()
            .flatten()
            .next()
        {
            Some(location) => Some(PackageSource::at(location)),
            None => string(&self.index).map(PackageSource::index),
        }
    }

    pub fn dependency_names(&self) -> Vec<PackageName> {
        let by_extra = self
            .optional_dependencies
            .iter()
            .filter_map(Value::as_table);
        let lists = self
            .dependencies
            .iter()
            .chain(by_extra.flat_map(|it| it.values()));
        lists.flat_map(names_in).collect()
    }
}

#[derive(Deserialize)]
pub(super) struct FileTable {
    #[serde(alias = "file", alias = "filename")]
    name: Option<String>,
    url: Option<String>,
    path: Option<String>,
    pub hash: Option<Spanned<String>>,
    #[serde(default)]
    pub hashes: BTreeMap<String, Spanned<String>>,
    pub size: Option<u64>,
    #[serde(rename = "upload-time", alias = "upload_time")]
    upload_time: Option<Value>,
}

impl FileTable {
    /// A text that ends in its name.
    pub fn location(&self) -> &str {
        self.name.as_deref().or(self.place()).unwrap_or_default()
    }

    /// Where to get it.
    pub fn place(&self) -> Option<&str> {
        self.path.as_deref().or(self.url.as_deref())
    }

    /// uv.lock has a string, and pylock.toml a date.
    pub fn upload_time(&self) -> Option<Box<str>> {
        match self.upload_time.as_ref()? {
            Value::String(text) => Some(text.as_str().into()),
            Value::Datetime(time) => Some(time.to_string().into()),
            _ => None,
        }
    }
}

fn string(value: &Option<Value>) -> Option<&str> {
    value.as_ref()?.as_str()
}

fn text<'a>(table: &'a Value, key: &str) -> Option<&'a str> {
    table.get(key)?.as_str()
}

/// From the `source` table of uv.lock or poetry.lock.
fn source_in(table: &Value) -> Option<PackageSource> {
    if let Some(kind) = text(table, "type") {
        let url = text(table, "url")?;
        return Some(match kind {
            "legacy" => PackageSource::index(url),
            "git" => PackageSource::repository(url, text(table, "resolved_reference")),
            _ => PackageSource::at(url),
        });
    }
    if let Some(registry) = text(table, "registry") {
        return Some(PackageSource::index(registry));
    }
    if let Some(url) = text(table, "git") {
        return Some(PackageSource::repository(url, None));
    }
    let keys = ["url", "path", "directory", "editable", "virtual"];
    let location = keys.iter().find_map(|key| text(table, key))?;
    Some(PackageSource::at(location))
}

/// uv.lock and pylock.toml list tables with a `name`, and pdm.lock requirements. poetry.lock has
/// the names as keys.
fn names_in(dependencies: &Value) -> Vec<PackageName> {
    let texts: Vec<&str> = match dependencies {
        Value::Array(items) => items
            .iter()
            .filter_map(|item| item.as_str().or_else(|| text(item, "name")))
            .collect(),
        Value::Table(table) => table.keys().map(String::as_str).collect(),
        _ => Vec::new(),
    };
    let name_in = |text: &str| text.split(|c| !PackageName::allows(c)).next()?.parse().ok();
    texts.into_iter().filter_map(name_in).collect()
}

//! Pipenv's Pipfile.lock.

use super::content::{LockContent, LockFormat};
use super::error::LockError;
use super::install_options::InstallOptions;
use super::package::{LockedFile, LockedPackage, Pin};
use super::reference::{prefixed_digest, version_at};
use super::source::PackageSource;
use crate::error::ParseError;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::specifier::Specifiers;
use crate::format::syntax::lines::line_at;
use crate::limits::Limits;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const KNOWN_SPEC: u64 = 6;

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "_meta")]
    meta: Meta,
    /// `default`, `develop`, and any that the project names itself.
    #[serde(flatten)]
    categories: BTreeMap<String, BTreeMap<String, Entry>>,
}

#[derive(Deserialize)]
struct Meta {
    #[serde(rename = "pipfile-spec")]
    spec: u64,
    #[serde(default)]
    sources: Value,
    #[serde(default)]
    requires: Value,
}

impl Meta {
    /// An entry that names no index has the first.
    fn index(&self, name: &Value) -> Option<PackageSource> {
        let mut sources = self.sources.as_array()?.iter();
        let source = sources.find(|source| name.is_null() || source["name"] == *name)?;
        Some(PackageSource::index(source["url"].as_str()?))
    }

    fn pythons(&self, limits: &Limits) -> Option<Specifiers> {
        let series = self.requires["python_version"].as_str()?;
        Specifiers::parse_with(&format!("=={series}.*"), limits).ok()
    }
}

#[derive(Deserialize)]
struct Entry {
    version: Option<String>,
    #[serde(default)]
    hashes: Vec<String>,
    #[serde(alias = "path")]
    file: Option<String>,
    #[serde(default)]
    index: Value,
    #[serde(default)]
    git: Value,
    #[serde(default, rename = "ref")]
    revision: Value,
}

impl Entry {
    fn source(&self, meta: &Meta) -> Option<PackageSource> {
        if let Some(url) = self.git.as_str() {
            return Some(PackageSource::repository(url, self.revision.as_str()));
        }
        match &self.file {
            Some(location) => Some(PackageSource::at(location)),
            None => meta.index(&self.index),
        }
    }
}

pub(super) fn parse(text: &str, limits: &Limits) -> Result<LockContent, LockError> {
    // The JSON parser keeps no places, so a key is looked for again.
    let line_of = |key: &str| {
        let offset = text.find(&format!("\"{key}\"")).unwrap_or(0);
        line_at(text.as_bytes(), offset)
    };
    let document: Document = serde_json::from_str(text).map_err(|error| {
        LockError::new(error.line(), format!("this is no Pipfile.lock: {error}"))
    })?;
    if document.meta.spec != KNOWN_SPEC {
        return Err(LockError::unknown_version(line_of("pipfile-spec")));
    }

    let mut packages = Vec::new();
    for (name, entry) in document.categories.into_values().flatten() {
        match package(&name, entry, &document.meta, limits) {
            Ok(package) => packages.push(package),
            Err(error) => return Err(LockError::of_value(line_of(&name), &error)),
        }
    }
    let first_index = document.meta.sources[0]["url"].as_str();
    Ok(LockContent {
        options: first_index
            .map(InstallOptions::of_index)
            .unwrap_or_default(),
        packages,
        format: LockFormat::Pipfile,
        requires_python: document.meta.pythons(limits),
        ..LockContent::default()
    })
}

fn package(
    name: &str,
    entry: Entry,
    meta: &Meta,
    limits: &Limits,
) -> Result<LockedPackage, ParseError> {
    let source = entry.source(meta);
    let name = PackageName::parse_with(name, limits)?;
    let pin = match (entry.version.as_deref(), entry.file) {
        (Some(version), _) if version != "*" => {
            Pin::requirement(Specifiers::parse_with(version, limits)?)
        }
        (_, Some(location)) => version_at(&location, &name).map_or(Pin::Source, Pin::exact),
        (_, None) => Pin::Source,
    };
    let mut hashes = Vec::new();
    for text in &entry.hashes {
        hashes.extend(prefixed_digest(text)?);
    }
    let mut package = LockedPackage::new(name, pin, LockedFile::unnamed(hashes));
    package.source = source.unwrap_or(PackageSource::DefaultIndex);
    Ok(package)
}

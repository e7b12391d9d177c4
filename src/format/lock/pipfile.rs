//! Pipenv's Pipfile.lock.

use super::content::{LockContent, PackageLine, Purposes};
use super::error::{LockError, only_one};
use super::file_reference::{Digests, version_at};
use super::install_options::InstallOptions;
use super::package::{LockFormat, LockedPackage, Pin};
use super::source::{PackageSource, server_of};
use crate::error::ParseError;
use crate::format::syntax::lines::{is_space, line_at};
use crate::format::{PackageName, Specifiers};
use crate::limits::Limits;
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

const KNOWN_SPEC: u64 = 6;

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "_meta")]
    meta: Meta,
    /// The categories `default` and `develop`, and any that the project adds.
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
    /// Finds an index by its name. An entry that names none uses the first.
    fn index(&self, name: &Value) -> Option<PackageSource> {
        let mut sources = self.sources.as_array()?.iter();
        let source = sources.find(|source| name.is_null() || source["name"] == *name)?;
        Some(PackageSource::index(source["url"].as_str()?))
    }

    fn options(&self) -> InstallOptions {
        let first_index = self.sources[0]["url"].as_str();
        let mut options = first_index
            .map(InstallOptions::of_index)
            .unwrap_or_default();
        for source in self.sources.as_array().into_iter().flatten() {
            let is_verified = source.get("verify_ssl").is_none_or(|it| *it == true);
            if let Some(url) = source["url"].as_str().filter(|_| !is_verified) {
                options.trusted_hosts.extend(server_of(url));
            }
        }
        options
    }

    fn requires_python(&self, limits: &Limits) -> Option<Specifiers> {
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
    no_binary: Value,
    git: Option<String>,
    svn: Option<String>,
    hg: Option<String>,
    bzr: Option<String>,
    #[serde(rename = "ref")]
    revision: Option<String>,
    subdirectory: Option<String>,
    #[serde(default)]
    extras: Vec<String>,
    markers: Option<String>,
    os_markers: Option<String>,
}

impl Entry {
    /// Where the package comes from. The error says why the entry is refused.
    fn source(&self, meta: &Meta) -> Result<PackageSource, String> {
        let kinds = [
            ("git", self.git.as_deref()),
            ("svn", self.svn.as_deref()),
            ("hg", self.hg.as_deref()),
            ("bzr", self.bzr.as_deref()),
            ("file", self.file.as_deref()),
        ];
        let kind = only_one(kinds)?;
        self.check_values(kind.map(|(_, location)| location))?;
        Ok(match kind {
            Some(("file", location)) => PackageSource::at(location),
            Some((system, url)) => PackageSource::repository(system, url, self.revision.as_deref()),
            None => meta
                .index(&self.index)
                .unwrap_or(PackageSource::DefaultIndex),
        })
    }

    /// Pipenv pastes these values into a requirements file, where they could add options or lines.
    fn check_values(&self, location: Option<&str>) -> Result<(), String> {
        let single = [
            &self.version,
            &self.revision,
            &self.subdirectory,
            &self.markers,
            &self.os_markers,
        ];
        let values = single.into_iter().flatten().chain(&self.hashes);
        let is_more_than_a_value = |value: &str| {
            value.contains(|c| c != ' ' && is_space(c))
                || value.split(' ').any(|word| word.starts_with(['-', '#']))
                || value.ends_with('\\')
        };
        let mut values = values.map(String::as_str).chain(location);
        let is_odd_extra = |extra: &String| !extra.chars().all(PackageName::allows);
        if values.any(is_more_than_a_value) || self.extras.iter().any(is_odd_extra) {
            return Err("pip would read one of its values as an option or another line".to_owned());
        }
        Ok(())
    }
}

pub(super) fn parse(text: &str, limits: &Limits) -> Result<LockContent, LockError> {
    // The JSON parser keeps no positions, so the line of a key is found by a search.
    let line_of = |key: &str| {
        let offset = text.find(&format!("\"{key}\"")).unwrap_or(0);
        line_at(text.as_bytes(), offset)
    };
    let document: Document = serde_json::from_str(text).map_err(|error| {
        LockError::new(
            error.line(),
            format!("this is not a valid Pipfile.lock: {error}"),
        )
    })?;
    if document.meta.spec != KNOWN_SPEC {
        return Err(LockError::unknown_version(line_of("pipfile-spec")));
    }

    let mut packages = Vec::new();
    let mut options = document.meta.options();
    let mut purposes = Purposes::default();
    let entries = document
        .categories
        .iter()
        .flat_map(|(category, all)| all.iter().map(move |it| (category, it)));
    for (category, (name, entry)) in entries {
        let source = entry
            .source(&document.meta)
            .map_err(|reason| LockError::refused_entry(line_of(name), name, &reason))?;
        let package = package(name, entry, source, limits)
            .map_err(|error| LockError::of_value(line_of(name), &error))?;
        if !matches!(entry.no_binary, Value::Null | Value::Bool(false)) {
            options.builds.add(package.name().normalized().to_owned());
        }
        purposes.add_to_group(package.name(), category == "default");
        packages.push(package);
    }
    Ok(LockContent {
        options,
        packages,
        lines: lines_of_entries(text),
        purposes,
        format: LockFormat::Pipfile,
        requires_python: document.meta.requires_python(limits),
        ..LockContent::default()
    })
}

/// Pipenv starts each entry on a line of its own, two levels deep.
fn lines_of_entries(text: &str) -> Vec<PackageLine> {
    let entry_at = |(number, line): (usize, &str)| {
        let name = line.strip_prefix("        \"")?.strip_suffix("\": {")?;
        Some(PackageLine::new(&name.parse().ok()?, None, number))
    };
    (1..).zip(text.lines()).filter_map(entry_at).collect()
}

fn package(
    name: &str,
    entry: &Entry,
    source: PackageSource,
    limits: &Limits,
) -> Result<LockedPackage, ParseError> {
    let name = PackageName::parse_with(name, limits)?;
    // Pipenv installs a file whatever `version` says.
    let file = entry.file.as_deref();
    let of_file = file.and_then(|location| version_at(location, &name));
    let pin = match (of_file, entry.version.as_deref()) {
        (Some(version), _) => Pin::exact(version),
        (None, None | Some("*")) => Pin::Source,
        (None, Some(version)) => Pin::requirement(Specifiers::parse_with(version, limits)?),
    };
    let mut digests = Digests::default();
    for text in &entry.hashes {
        digests.add_prefixed(text)?;
    }
    let mut package = LockedPackage::with_digests(name, pin, digests);
    package.source = source;
    package.marker = entry.markers.as_deref().map(Box::from);
    package.subdirectory = entry.subdirectory.as_deref().map(Box::from);
    Ok(package)
}

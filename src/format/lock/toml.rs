//! pylock.toml, uv.lock, poetry.lock and pdm.lock, whose shapes are near enough to share one reader.

use super::error::LockError;
use super::package::{LockedFile, LockedPackage, Pin};
use super::reference::{digest, prefixed_digest, version_at, wheel_at};
use crate::error::ParseError;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::version::Version;
use crate::format::syntax::lines;
use crate::limits::Limits;
use serde::Deserialize;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;
use toml::Spanned;

/// So many tables are allowed in a lock of any size.
const TABLES_ALWAYS_ALLOWED: usize = 100_000;
/// A larger lock may have one table for so many of its bytes.
const BYTES_FOR_EACH_TABLE: usize = 10;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Document {
    /// In pylock.toml.
    lock_version: Option<Spanned<String>>,
    /// In uv.lock.
    version: Option<Spanned<i64>>,
    /// In poetry.lock and pdm.lock.
    metadata: Option<MetadataTable>,
    #[serde(default, alias = "package")]
    packages: Vec<PackageTable>,
}

#[derive(Default, Deserialize)]
struct MetadataTable {
    #[serde(rename = "lock-version")]
    poetry_version: Option<Spanned<String>>,
    #[serde(rename = "lock_version")]
    pdm_version: Option<Spanned<String>>,
    /// Where Poetry kept the files before 1.3, by name, and PDM before 2.8, by name and version.
    #[serde(default)]
    files: BTreeMap<String, Vec<FileTable>>,
}

#[derive(Deserialize)]
struct PackageTable {
    name: Spanned<String>,
    version: Option<Spanned<String>>,
    #[serde(default, alias = "files")]
    wheels: Vec<FileTable>,
    archive: Option<FileTable>,
    sdist: Option<FileTable>,
    source: Option<SourceTable>,
}

#[derive(Deserialize)]
struct SourceTable {
    /// In uv.lock, the path of a project that only has dependencies, and is not installed itself.
    #[serde(rename = "virtual")]
    virtual_path: Option<String>,
}

#[derive(Deserialize)]
struct FileTable {
    #[serde(alias = "file", alias = "filename")]
    name: Option<String>,
    url: Option<String>,
    path: Option<String>,
    hash: Option<Spanned<String>>,
    #[serde(default)]
    hashes: BTreeMap<String, Spanned<String>>,
    size: Option<u64>,
}

impl FileTable {
    fn location(&self) -> &str {
        let location = self.name.as_ref().or(self.path.as_ref());
        location.or(self.url.as_ref()).map_or("", String::as_str)
    }
}

/// The wheels of `metadata.files`. All versions of a name can share one list there.
type FilesApart = HashMap<(PackageName, Version), Vec<FileTable>>;

/// Whether a lock is one of the TOML formats.
pub(super) fn is_toml(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim);
    let Some(first) = lines.find(|line| !line.is_empty() && !line.starts_with('#')) else {
        return false;
    };
    first.starts_with('[') || is_assignment(first)
}

/// Whether a line is `key = value`, and not `--option=value` or `name==1.0`.
fn is_assignment(line: &str) -> bool {
    let Some((key, value)) = line.split_once('=') else {
        return false;
    };
    key.trim().chars().all(PackageName::allows) && !key.starts_with('-') && !value.starts_with('=')
}

pub(super) fn parse(text: &str, limits: &Limits) -> Result<Vec<LockedPackage>, LockError> {
    let reader = Reader { text, limits };
    reader.check_table_count()?;
    let document: Document = toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        LockError::new(reader.line_at(offset), error.message())
    })?;
    reader.check_format(&document)?;

    let mut files_apart = FilesApart::new();
    let lists = document.metadata.unwrap_or_default().files;
    for file in lists.into_values().flatten() {
        if let Some(wheel) = wheel_at(file.location()) {
            let release = (wheel.name, wheel.version);
            files_apart.entry(release).or_default().push(file);
        }
    }
    let mut packages = Vec::new();
    for table in document.packages {
        let mut package = reader.package(table, &mut files_apart)?;
        // Only pylock.toml has installers check a size.
        if document.lock_version.is_none() {
            for file in &mut package.files {
                file.size = None;
            }
        }
        packages.push(package);
    }
    Ok(packages)
}

/// Turns tables into packages, and offsets into the lines of errors.
struct Reader<'a> {
    text: &'a str,
    limits: &'a Limits,
}

impl Reader<'_> {
    /// The toml crate takes over a kilobyte for each table, and `a.` is enough to open one. So all
    /// that might open one is counted first, even in strings.
    fn check_table_count(&self) -> Result<(), LockError> {
        let allowed = TABLES_ALWAYS_ALLOWED.max(self.text.len() / BYTES_FOR_EACH_TABLE);
        let mut openings = memchr::memchr3_iter(b'{', b'[', b'.', self.text.as_bytes());
        let Some(offset) = openings.nth(allowed) else {
            return Ok(());
        };
        let message = "it has more `{`, `[` and `.` than the limit for a lock of its size";
        Err(LockError::new(self.line_at(offset), message))
    }

    fn check_format(&self, document: &Document) -> Result<(), LockError> {
        self.check_major(document.lock_version.as_ref(), 1..=1)?;
        if let Some(metadata) = &document.metadata {
            self.check_major(metadata.poetry_version.as_ref(), 1..=2)?;
            self.check_major(metadata.pdm_version.as_ref(), 1..=4)?;
        }
        if let Some(version) = &document.version
            && *version.get_ref() != 1
        {
            return Err(LockError::unknown_version(self.line_of(version)));
        }
        let is_lock = document.lock_version.is_some()
            || document.version.is_some()
            || document.metadata.is_some()
            || !document.packages.is_empty();
        if !is_lock {
            let message = "this is TOML, but not a pylock.toml, uv.lock, poetry.lock or pdm.lock";
            return Err(LockError::new(1, message));
        }
        Ok(())
    }

    fn check_major(
        &self,
        version: Option<&Spanned<String>>,
        known: RangeInclusive<u32>,
    ) -> Result<(), LockError> {
        let Some(version) = version else {
            return Ok(());
        };
        match lines::before(version.get_ref(), &['.']).parse() {
            Ok(major) if known.contains(&major) => Ok(()),
            _ => Err(LockError::unknown_version(self.line_of(version))),
        }
    }

    /// Takes the package's files out of `files_apart`.
    fn package(
        &self,
        table: PackageTable,
        files_apart: &mut FilesApart,
    ) -> Result<LockedPackage, LockError> {
        let name: PackageName = self.value(&table.name, str::parse)?;
        let mut file_tables = table.wheels;
        file_tables.extend(table.archive);
        let version = match &table.version {
            Some(text) => Some(self.value(text, |text| Version::parse_with(text, self.limits))?),
            // `pip lock` gives no version for a file that it has by path.
            None => {
                let mut files = file_tables.iter().chain(&table.sdist);
                files.find_map(|file| version_at(file.location(), &name))
            }
        };
        if let Some(version) = &version {
            let apart = files_apart.remove(&(name.clone(), version.clone()));
            file_tables.extend(apart.unwrap_or_default());
        }

        let mut files = Vec::new();
        for file_table in file_tables {
            files.extend(self.wheel(file_table)?);
        }
        let mut package = LockedPackage::new(name, version.map_or(Pin::Source, Pin::exact), files);
        package.is_wanted = table
            .source
            .and_then(|source| source.virtual_path)
            .is_none();
        Ok(package)
    }

    /// Gives `None` for an sdist.
    fn wheel(&self, table: FileTable) -> Result<Option<LockedFile>, LockError> {
        let mut hashes = Vec::new();
        if let Some(text) = &table.hash {
            hashes.extend(self.value(text, prefixed_digest)?);
        }
        for (algorithm, hex) in &table.hashes {
            hashes.extend(self.value(hex, |hex| digest(algorithm, hex))?);
        }
        let Some(wheel) = wheel_at(table.location()) else {
            return Ok(None);
        };
        Ok(Some(LockedFile {
            name: Some(wheel.file_name),
            canonical_name: Some(wheel.canonical_name),
            hashes: hashes.into(),
            size: table.size,
        }))
    }

    /// Parses a string of the file.
    fn value<T>(
        &self,
        text: &Spanned<String>,
        parse: impl FnOnce(&str) -> Result<T, ParseError>,
    ) -> Result<T, LockError> {
        parse(text.get_ref()).map_err(|error| LockError::of_value(self.line_of(text), &error))
    }

    fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        self.line_at(value.span().start)
    }

    fn line_at(&self, offset: usize) -> usize {
        lines::line_at(self.text.as_bytes(), offset)
    }
}

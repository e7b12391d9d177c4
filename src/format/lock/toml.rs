//! pylock.toml, uv.lock, poetry.lock and pdm.lock, whose shapes are near enough to share one reader.

use super::content::{Edge, LockContent, LockFormat};
use super::error::LockError;
use super::package::{LockedFile, LockedPackage, LockedSdist, Pin};
use super::reference::{digest, prefixed_digest, sdist_release, version_at, wheel_at};
use super::source::PackageSource;
use super::toml_tables::{Document, FileTable, PackageTable};
use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::requirements::name::PackageName;
use crate::format::requirements::version::Version;
use crate::format::syntax::lines;
use crate::limits::Limits;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use toml::Spanned;

/// So many tables are allowed in a lock of any size.
const TABLES_ALWAYS_ALLOWED: usize = 100_000;
/// A larger lock may have one table for so many of its bytes.
const BYTES_FOR_EACH_TABLE: usize = 10;

/// The files of `metadata.files`. All versions of a name can share one list there.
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

pub(super) fn parse(text: &str, limits: &Limits) -> Result<LockContent, LockError> {
    let reader = Reader { text, limits };
    reader.check_table_count()?;
    let document: Document = toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        LockError::new(reader.line_at(offset), error.message())
    })?;
    reader.check_format(&document)?;

    let mut content = LockContent {
        format: document.format(),
        graph: document.has_graph().then(Vec::new),
        requires_python: document.pythons(limits),
        ..LockContent::default()
    };

    let mut files_apart = FilesApart::new();
    let lists = document.metadata.unwrap_or_default().files;
    for file in lists.into_values().flatten() {
        let of_wheel = wheel_at(file.location()).map(|wheel| (wheel.name, wheel.version));
        if let Some(release) = of_wheel.or_else(|| sdist_release(file.location())) {
            files_apart.entry(release).or_default().push(file);
        }
    }
    for table in document.packages {
        let dependencies = table.dependency_names();
        let mut package = reader.package(table, &mut files_apart)?;
        // Only pylock.toml has installers check a size.
        if content.format != LockFormat::Pylock {
            for file in &mut package.files {
                file.size = None;
            }
        }
        if let Some(graph) = &mut content.graph {
            graph.extend(dependencies.into_iter().map(|dependency| Edge {
                dependency,
                dependent: package.name.clone(),
            }));
        }
        content.packages.push(package);
    }
    Ok(content)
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
        let source = table.source().unwrap_or(PackageSource::DefaultIndex);
        let is_wanted = !table.is_virtual();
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

        let pin = version.map_or(Pin::Source, Pin::exact);
        let mut package = LockedPackage::new(name, pin, Vec::new());
        let sdist = |table: &FileTable, hashes| LockedSdist {
            hashes,
            location: table.place().map(Box::from),
        };
        package.sdist = table
            .sdist
            .map(|it| sdist(&it, self.hashes(&it).unwrap_or_default()));
        for file_table in file_tables {
            let hashes = self.hashes(&file_table)?;
            let Some(wheel) = wheel_at(file_table.location()) else {
                package.sdist = Some(sdist(&file_table, hashes));
                continue;
            };
            package.files.push(LockedFile {
                name: Some(wheel.file_name),
                canonical_name: Some(wheel.canonical_name),
                hashes,
                size: file_table.size,
                location: file_table.place().map(|place| located(place, &source)),
                upload_time: file_table.upload_time(),
            });
        }
        package.source = source;
        package.is_wanted = is_wanted;
        Ok(package)
    }

    fn hashes(&self, table: &FileTable) -> Result<Box<[Hash]>, LockError> {
        let mut hashes = Vec::new();
        if let Some(text) = &table.hash {
            hashes.extend(self.value(text, prefixed_digest)?);
        }
        for (algorithm, hex) in &table.hashes {
            hashes.extend(self.value(hex, |hex| digest(algorithm, hex))?);
        }
        Ok(hashes.into())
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

/// In uv.lock, the path of a wheel starts from the folder that stands for an index.
fn located(place: &str, source: &PackageSource) -> Box<str> {
    match source {
        PackageSource::Path(folder) if folder != place && !place.contains("://") => {
            format!("{folder}/{place}").into()
        }
        _ => place.into(),
    }
}

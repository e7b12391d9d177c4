//! pylock.toml, uv.lock, poetry.lock and pdm.lock, whose shapes are near enough to share one reader.

use super::content::{LockContent, PackageLine};
use super::error::LockError;
use super::file_reference::{
    Digests, WheelReference, file_name_at, is_sdist, sdist_release, version_at, wheel_at,
};
use super::package::{FileDigest, LockFormat, LockedFile, LockedPackage, LockedSdist, Pin};
use super::toml_entries::{Entry, EntryFile, FileKind};
use super::toml_tables::{Document, FileTable, PackageTable};
use crate::error::ParseError;
use crate::format::syntax::lines;
use crate::format::{PackageName, Version};
use crate::limits::Limits;
use crate::text::quote;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::RangeInclusive;
use toml::Spanned;

/// A lock of any size may have this many tables.
const TABLES_ALWAYS_ALLOWED: usize = 100_000;
/// A larger lock may have one table for this many of its bytes.
const BYTES_FOR_EACH_TABLE: usize = 10;

/// The files of `metadata.files`, by project and by the version in their names, if that parses.
/// All versions of a project can share one list there.
struct MetadataFiles(HashMap<(PackageName, Option<Version>), Vec<FileTable>>);

impl MetadataFiles {
    fn new(lists: BTreeMap<String, Vec<FileTable>>) -> Self {
        let mut by_release: HashMap<_, Vec<FileTable>> = HashMap::new();
        for (key, files) in lists {
            let Ok(name) = lines::before(&key, &[' ', '[']).parse::<PackageName>() else {
                continue;
            };
            for file in files {
                let location = file.url.as_deref().or(file.file.as_deref());
                let location = location.unwrap_or_default();
                let of_wheel = wheel_at(location).map(|wheel| wheel.version);
                let version = of_wheel.or_else(|| Some(sdist_release(location)?.1));
                let release = (name.clone(), version);
                by_release.entry(release).or_default().push(file);
            }
        }
        Self(by_release)
    }

    fn take(&mut self, name: &PackageName, version: Option<&Version>) -> Vec<FileTable> {
        let versions = [version.cloned(), None].into_iter();
        let lists = versions.filter_map(|version| self.0.remove(&(name.clone(), version)));
        lists.flatten().collect()
    }
}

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
    check_table_count(text)?;
    let document: Document = toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        LockError::new(lines::line_at(text.as_bytes(), offset), error.message())
    })?;
    let format = document
        .format()
        .map_err(|reason| LockError::new(1, reason))?;
    let reader = Reader { text, format };
    reader.check_format(&document)?;

    let mut content = LockContent {
        format,
        graph: document.has_graph().then(Vec::new),
        is_graph_whole: format == LockFormat::Uv && !document.has_requirements_of_its_own(),
        requires_python: document.requires_python(limits),
        ..LockContent::default()
    };
    let mut metadata_files = MetadataFiles::new(document.metadata.unwrap_or_default().into_files());
    let mut seen_releases = HashSet::new();
    // The tables come in the order of the text, so each line is counted once.
    let (mut line, mut counted_up_to) = (1, 0);
    for table in document.packages {
        let start = table.name.span().start.max(counted_up_to);
        line += lines::count_breaks(&text.as_bytes()[counted_up_to..start]);
        counted_up_to = start;
        let name: PackageName = reader.value(&table.name, str::parse)?;
        let version = match &table.version {
            Some(text) => Some(reader.value(text, |text| Version::parse_with(text, limits))?),
            None => None,
        };
        if let Some(graph) = &mut content.graph {
            graph.extend(table.edges(&name));
        }
        if let Some(is_main) = table
            .is_in_main_group()
            .filter(|_| format == LockFormat::Poetry)
        {
            content.purposes.add_to_group(&name, is_main);
        }
        let files = metadata_files.take(&name, version.as_ref());
        let package = reader.package(&table, name, version, &files)?;

        // PDM repeats an entry for each set of extras. Skip repeats: the first entry got all the files.
        if table.files.is_none() && matches!(format, LockFormat::Pdm | LockFormat::Poetry) {
            let (source, folder) = (package.source.clone(), package.subdirectory.clone());
            let release = (package.to_string(), source, folder);
            if !seen_releases.insert(release) {
                continue;
            }
        }
        content
            .lines
            .push(PackageLine::new(package.name(), package.version(), line));
        content.packages.push(package);
    }
    Ok(content)
}

/// Bounds the memory of parsing. The toml crate takes over a kilobyte for each table, and `a.` is
/// enough to open one. So every character that might open one is counted first, even in strings.
fn check_table_count(text: &str) -> Result<(), LockError> {
    let allowed = TABLES_ALWAYS_ALLOWED.max(text.len() / BYTES_FOR_EACH_TABLE);
    let mut openings = memchr::memchr3_iter(b'{', b'[', b'.', text.as_bytes());
    let Some(offset) = openings.nth(allowed) else {
        return Ok(());
    };
    let message = "it has more `{`, `[` and `.` than the limit for a lock of its size";
    let line = lines::line_at(text.as_bytes(), offset);
    Err(LockError::new(line, message))
}

/// Whether a TOML file that a pull request controls would take too much memory to parse.
#[cfg(feature = "code")]
pub(crate) fn has_too_many_tables(text: &str) -> bool {
    check_table_count(text).is_err()
}

/// Turns tables into packages, and offsets into the lines of errors.
struct Reader<'a> {
    text: &'a str,
    format: LockFormat,
}

impl Reader<'_> {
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

    fn package(
        &self,
        table: &PackageTable,
        name: PackageName,
        version: Option<Version>,
        metadata_files: &[FileTable],
    ) -> Result<LockedPackage, LockError> {
        let entry = Entry::read(self.format, table, metadata_files)
            .map_err(|reason| self.refusal(table, &reason))?;
        // A wheel that is named directly is installed whatever `version` says.
        let version = match entry.direct_wheel() {
            Some(wheel) if !wheel.is_of(&name, version.as_ref()) => Some(wheel.version),
            _ => version,
        };
        // `pip lock` gives no version for a file that it has by path.
        let mut files = entry.files.iter();
        let version = version.or_else(|| files.find_map(|file| version_at(file.name, &name)));

        let mut package = LockedPackage::new(name, version.map_or(Pin::Source, Pin::exact));
        package.source = entry.source;
        package.subdirectory = entry.subdirectory.map(Box::from);
        package.index_name = entry.index_name.map(Box::from);
        if self.format == LockFormat::Pylock {
            package.marker = table.marker();
        }
        package.is_wanted = !entry.is_virtual;
        for file in entry.files {
            let digests = self.digests(file.table)?;
            self.add_file(&mut package, file, digests)
                .map_err(|reason| self.refusal(table, &reason))?;
        }
        Ok(package)
    }

    fn add_file(
        &self,
        package: &mut LockedPackage,
        file: EntryFile<'_>,
        digests: Digests,
    ) -> Result<(), String> {
        let file_name = file_name_at(file.name).unwrap_or_default();
        let wheel = wheel_at(file.name).filter(|_| file.kind != FileKind::Sdist);
        let is_of_release = |wheel: &WheelReference| wheel.is_of(package.name(), package.version());
        if file.kind == FileKind::Wheel && !wheel.as_ref().is_some_and(is_of_release) {
            let shown = quote(&file_name);
            return Err(format!("{shown} is not a wheel of that release"));
        }
        let location = file.location.map(Box::from);
        let Some(wheel) = wheel else {
            package.add_weak_digests(&file_name, digests.weak);
            let sdist = LockedSdist {
                name: file_name.as_ref().into(),
                hashes: digests.strong.into(),
                location,
            };
            if package.sdist.is_none() || is_sdist(&file_name) {
                package.further_files.extend(package.sdist.replace(sdist));
            } else {
                package.further_files.push(sdist);
            }
            return Ok(());
        };

        package.add_weak_digests(&wheel.canonical_name, digests.weak);
        if self.format == LockFormat::Uv
            && let Some(zstd) = file.table.and_then(|table| table.zstd.as_ref())
        {
            let digest = zstd.get("hash").and_then(toml::Value::as_str);
            let copy = FileDigest::new(&wheel.file_name, digest.unwrap_or_default());
            package.zstd_copies.push(copy);
        }
        package.files.push(LockedFile {
            name: Some(wheel.file_name),
            canonical_name: Some(wheel.canonical_name),
            hashes: digests.strong.into(),
            stated_size: file.table.and_then(|table| table.size),
            is_size_binding: self.format == LockFormat::Pylock,
            location,
            upload_time: file.table.and_then(FileTable::upload_time),
        });
        Ok(())
    }

    /// Reads a file's digests. pylock.toml has a table of them, and the other formats have a single
    /// one.
    fn digests(&self, table: Option<&FileTable>) -> Result<Digests, LockError> {
        let mut digests = Digests::default();
        let Some(table) = table else {
            return Ok(digests);
        };
        if self.format == LockFormat::Pylock {
            for (algorithm, hex) in &table.hashes {
                self.value(hex, |hex| digests.add(algorithm, hex))?;
            }
        } else if let Some(text) = &table.hash {
            self.value(text, |text| digests.add_prefixed(text))?;
        }
        Ok(digests)
    }

    fn refusal(&self, table: &PackageTable, reason: &str) -> LockError {
        LockError::refused_entry(self.line_of(&table.name), table.name.get_ref(), reason)
    }

    /// Parses a string of the file, and adds its line to any error.
    fn value<T>(
        &self,
        text: &Spanned<String>,
        parse: impl FnOnce(&str) -> Result<T, ParseError>,
    ) -> Result<T, LockError> {
        parse(text.get_ref()).map_err(|error| LockError::of_value(self.line_of(text), &error))
    }

    fn line_of<T>(&self, value: &Spanned<T>) -> usize {
        lines::line_at(self.text.as_bytes(), value.span().start)
    }
}

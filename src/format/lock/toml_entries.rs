//! What an entry of a TOML lock installs, by the keys and the precedence of the tool that reads it.
//!
//! An entry that could be read in two ways is refused. Each error here is the reason for a refusal.

use super::error::only_one;
use super::file_reference::{WheelReference, file_name_at, is_sdist, wheel_at};
use super::package::LockFormat;
use super::source::{PackageSource, VERSION_CONTROL_SYSTEMS};
use super::toml_tables::{FileTable, PackageTable};
use std::path::Path;
use toml::Value;

const UV_SOURCE_KINDS: [&str; 7] = [
    "registry",
    "git",
    "url",
    "path",
    "directory",
    "editable",
    "virtual",
];

pub(super) struct Entry<'a> {
    pub source: PackageSource,
    pub files: Vec<EntryFile<'a>>,
    pub subdirectory: Option<&'a str>,
    pub index_name: Option<&'a str>,
    /// Whether this is a project in uv.lock that only has dependencies, and is not installed
    /// itself.
    pub is_virtual: bool,
}

pub(super) struct EntryFile<'a> {
    pub kind: FileKind,
    /// A text that ends in the name by which the installer chooses the file.
    pub name: &'a str,
    /// Where the installer gets the file, or `None` if it asks an index.
    pub location: Option<String>,
    /// The table with the digests that the installer checks.
    pub table: Option<&'a FileTable>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    /// A file that the lock declares to be a wheel of this release. The installer trusts that.
    Wheel,
    Sdist,
    /// A file on an index, whose kind follows from its file name.
    Listed,
}

impl<'a> Entry<'a> {
    /// Reads an entry. `metadata_files` are its files in `metadata.files`.
    pub fn read(
        format: LockFormat,
        table: &'a PackageTable,
        metadata_files: &'a [FileTable],
    ) -> Result<Self, String> {
        if let Some(key) = table.foreign_key(format) {
            return Err(format!("its key `{key}` belongs to another lock format"));
        }
        let listed = table.files.as_deref().unwrap_or(metadata_files);
        match format {
            LockFormat::Pylock => read_pylock(table),
            LockFormat::Poetry => read_poetry(table, listed),
            LockFormat::Pdm => read_pdm(table, listed),
            _ => read_uv(table),
        }
    }

    fn new(source: PackageSource) -> Self {
        Self {
            source,
            files: Vec::new(),
            subdirectory: None,
            index_name: None,
            is_virtual: false,
        }
    }

    /// The wheel that the entry's source leads to, if that is one.
    pub fn direct_wheel(&self) -> Option<WheelReference> {
        match &self.source {
            PackageSource::Url(location) | PackageSource::Path(location) => wheel_at(location),
            _ => None,
        }
    }

    /// An entry that is one wheel or sdist, whatever other files it lists.
    fn of_archive(location: &'a str, table: Option<&'a FileTable>) -> Self {
        let mut entry = Self::new(PackageSource::at(location));
        let kind = match file_name_at(location) {
            Some(name) if name.ends_with(".whl") => FileKind::Wheel,
            _ => FileKind::Sdist,
        };
        entry.files.push(EntryFile {
            kind,
            name: location,
            location: Some(location.to_owned()),
            table,
        });
        entry
    }
}

fn read_uv(table: &PackageTable) -> Result<Entry<'_>, String> {
    let Some(source) = &table.source else {
        return read_uv_index(table, PackageSource::DefaultIndex);
    };
    let kinds = UV_SOURCE_KINDS.map(|kind| (kind, source.get(kind)));
    let Some((kind, value)) = only_one(kinds)? else {
        return Err("its `source` is of an unknown kind".to_owned());
    };
    let location = as_text(value, kind)?;
    let wheels = table.wheels.as_deref().unwrap_or_default();
    let mut entry = match kind {
        "registry" => return read_uv_index(table, PackageSource::index(url(location)?)),
        "url" => read_uv_archive(table, url(location)?)?,
        "path" => read_uv_archive(table, file_path(location)?)?,
        "git" => {
            let mut entry = Entry::new(PackageSource::repository("git", location, None));
            // A repository can hold a built wheel, which has no URL of its own.
            for wheel in wheels.iter().filter(|wheel| wheel.hash.is_some()) {
                entry.files.push(EntryFile {
                    location: None,
                    ..uv_file(FileKind::Wheel, wheel, &entry.source)?
                });
            }
            entry
        }
        _ => Entry::new(PackageSource::Path(location.to_owned())),
    };
    let in_query = || {
        let mut pairs = location.split(['?', '&', '#']).skip(1);
        pairs.find_map(|pair| pair.strip_prefix("subdirectory="))
    };
    entry.subdirectory = text(source, "subdirectory")?.or_else(in_query);
    entry.is_virtual = kind == "virtual";
    Ok(entry)
}

fn read_uv_index(table: &PackageTable, source: PackageSource) -> Result<Entry<'_>, String> {
    let mut entry = Entry::new(source);
    for (kind, file) in wheels_and_sdist(table) {
        entry.files.push(uv_file(kind, file, &entry.source)?);
    }
    Ok(entry)
}

/// uv takes the file at the source, and only its digest from `wheels` or `sdist`.
fn read_uv_archive<'a>(table: &'a PackageTable, location: &'a str) -> Result<Entry<'a>, String> {
    match (table.wheels.as_deref(), wheel_at(location)) {
        (None | Some([]), _) => Ok(Entry::of_archive(location, table.sdist.as_ref())),
        (Some([wheel]), Some(_)) => Ok(Entry::of_archive(location, Some(wheel))),
        _ => Err("its `wheels` are not exactly the file that its `source` names".to_owned()),
    }
}

/// Reads a file of uv.lock. `url` wins over `path`, and `path` over `filename`. The name comes from
/// the one that wins.
fn uv_file<'a>(
    kind: FileKind,
    table: &'a FileTable,
    source: &PackageSource,
) -> Result<EntryFile<'a>, String> {
    let (name, location) = match (&table.url, &table.path, source) {
        (Some(text), _, _) => (url(text)?, Some(text.clone())),
        // For a local index, the path is relative to the index's directory.
        (None, Some(path), PackageSource::Path(folder)) if !Path::new(path).has_root() => {
            (file_path(path)?, Some(format!("{folder}/{path}")))
        }
        (None, Some(path), _) => (file_path(path)?, Some(path.clone())),
        (None, None, _) => (table.filename.as_deref().unwrap_or_default(), None),
    };
    Ok(EntryFile {
        kind,
        name,
        location,
        table: Some(table),
    })
}

fn read_pylock(table: &PackageTable) -> Result<Entry<'_>, String> {
    let kinds = [
        ("wheels", wheels_and_sdist(table).next().is_some()),
        ("archive", table.archive.is_some()),
        ("vcs", table.vcs.is_some()),
        ("directory", table.directory.is_some()),
    ];
    only_one(kinds.map(|(kind, is_there)| (kind, is_there.then_some(()))))?;

    if let Some(archive) = &table.archive {
        let location = pylock_location(archive)?.ok_or("its `archive` has no `path` or `url`")?;
        let mut entry = Entry::of_archive(location, Some(archive));
        entry.subdirectory = archive.subdirectory.as_deref();
        return Ok(entry);
    }
    if let Some(vcs) = &table.vcs {
        // uv prefers `url`, and pip `path`.
        let places = ["url", "path"].map(|key| (key, vcs.get(key)));
        let (key, place) = only_one(places)?.ok_or("its `vcs` has no `path` or `url`")?;
        let system = text(vcs, "type")?.unwrap_or("git");
        let revision = text(vcs, "commit-id")?;
        let location = as_text(place, key)?;
        let mut entry = Entry::new(PackageSource::repository(system, location, revision));
        entry.subdirectory = text(vcs, "subdirectory")?;
        return Ok(entry);
    }
    if let Some(directory) = &table.directory {
        let path = text(directory, "path")?.ok_or("its `directory` has no `path`")?;
        let mut entry = Entry::new(PackageSource::Path(path.to_owned()));
        entry.subdirectory = text(directory, "subdirectory")?;
        return Ok(entry);
    }

    let mut entry = Entry::new(match &table.index {
        Some(index) => PackageSource::index(as_text(index, "index")?),
        None => PackageSource::DefaultIndex,
    });
    for (kind, file) in wheels_and_sdist(table) {
        let location = pylock_location(file)?;
        let name = file.name.as_deref().or(location).unwrap_or_default();
        // uv decides the file's kind by its `name`, and pip by its location.
        if kind == FileKind::Wheel && location.is_some_and(is_sdist) {
            return Err("one of its `wheels` points to an sdist".to_owned());
        }
        entry.files.push(EntryFile {
            kind,
            name,
            location: location.map(str::to_owned),
            table: Some(file),
        });
    }
    Ok(entry)
}

/// In pylock.toml, `path` wins over `url`.
fn pylock_location(file: &FileTable) -> Result<Option<&str>, String> {
    match &file.path {
        Some(path) => file_path(path).map(Some),
        None => file.url.as_deref().map(url).transpose(),
    }
}

fn read_poetry<'a>(table: &'a PackageTable, listed: &'a [FileTable]) -> Result<Entry<'a>, String> {
    if listed.iter().any(|file| file.url.is_some()) {
        return Err("the `url` of one of its files belongs to another lock format".to_owned());
    }
    let of_index = |source| Entry {
        files: listed.iter().map(listed_file).collect(),
        ..Entry::new(source)
    };
    let Some(source) = &table.source else {
        return Ok(of_index(PackageSource::DefaultIndex));
    };
    let Some(kind) = text(source, "type")?.filter(|kind| !kind.is_empty()) else {
        return Ok(of_index(PackageSource::DefaultIndex));
    };
    let location = text(source, "url")?.ok_or("its `source` has no `url`")?;
    // Poetry checks a digest only if it is listed under the file's name.
    let is_own = |file: &&FileTable| file.file.as_deref() == file_name_at(location).as_deref();
    let own_table = only_table(listed.iter().filter(is_own));
    let reference = text(source, "reference")?;
    let mut entry = match kind {
        "git" => {
            let revision = text(source, "resolved_reference")?.or(reference);
            Entry::new(PackageSource::repository(kind, location, revision))
        }
        "directory" => Entry::new(PackageSource::Path(location.to_owned())),
        "file" => Entry::of_archive(file_path(location)?, own_table),
        "url" => Entry::of_archive(url(location)?, own_table),
        _ => Entry {
            index_name: reference,
            ..of_index(PackageSource::index(location))
        },
    };
    entry.subdirectory = text(source, "subdirectory")?;
    Ok(entry)
}

fn read_pdm<'a>(table: &'a PackageTable, listed: &'a [FileTable]) -> Result<Entry<'a>, String> {
    let Some((kind, value)) = only_one(table.pdm_sources())? else {
        return read_pdm_index(listed);
    };
    let location = as_text(value, kind)?;
    let mut entry = if VERSION_CONTROL_SYSTEMS.contains(&kind) {
        let revision = table.revision.as_ref().or(table.reference.as_ref());
        let revision = revision.map(|it| as_text(it, "revision")).transpose()?;
        Entry::new(PackageSource::repository(kind, location, revision))
    } else if location.starts_with("http") || wheel_at(location).is_some() || is_sdist(location) {
        let location = match kind {
            "url" => url(location)?,
            _ => file_path(location)?,
        };
        Entry::of_archive(location, only_table(listed.iter()))
    } else {
        Entry::new(PackageSource::at(location))
    };
    if let Some(subdirectory) = &table.subdirectory {
        entry.subdirectory = Some(as_text(subdirectory, "subdirectory")?);
    }
    Ok(entry)
}

/// If any file has a URL, PDM chooses among those that have one, by the names in their URLs.
fn read_pdm_index(listed: &[FileTable]) -> Result<Entry<'_>, String> {
    let mut entry = Entry::new(PackageSource::DefaultIndex);
    for table in listed {
        let Some(location) = &table.url else {
            continue;
        };
        let mut archive = Entry::of_archive(url(location)?, Some(table));
        entry.files.append(&mut archive.files);
    }
    if entry.files.is_empty() {
        entry.files.extend(listed.iter().map(listed_file));
    }
    Ok(entry)
}

fn wheels_and_sdist(table: &PackageTable) -> impl Iterator<Item = (FileKind, &FileTable)> {
    let wheels = table.wheels.as_deref().unwrap_or_default();
    let wheels = wheels.iter().map(|it| (FileKind::Wheel, it));
    wheels.chain(table.sdist.iter().map(|it| (FileKind::Sdist, it)))
}

fn listed_file(table: &FileTable) -> EntryFile<'_> {
    EntryFile {
        kind: FileKind::Listed,
        name: table.file.as_deref().unwrap_or_default(),
        location: None,
        table: Some(table),
    }
}

/// The file's table, if there is exactly one. Several digests would be alternatives, so none is binding.
fn only_table<'a>(mut tables: impl Iterator<Item = &'a FileTable>) -> Option<&'a FileTable> {
    tables.next().filter(|_| tables.next().is_none())
}

/// Rejects a URL that could be mistaken for a path, such as `https:host/file`, which uv reads as a URL.
fn url(location: &str) -> Result<&str, String> {
    let is_misspelled = match location.split_once(':') {
        // A scheme of one letter is a Windows drive.
        Some((scheme, rest)) => {
            scheme.len() > 1 && scheme != "file" && !scheme.contains('/') && !rest.starts_with("//")
        }
        None => false,
    };
    if is_misspelled || location.starts_with(' ') || location.contains(char::is_control) {
        return Err("one of its URLs is malformed".to_owned());
    }
    Ok(location)
}

/// Rejects a path that could be mistaken for a URL.
fn file_path(location: &str) -> Result<&str, String> {
    if location.contains("://") || location.starts_with("file:") || location.contains(['#', '?']) {
        return Err("one of its paths is written like a URL".to_owned());
    }
    Ok(location)
}

fn text<'a>(table: &'a Value, key: &str) -> Result<Option<&'a str>, String> {
    table.get(key).map(|value| as_text(value, key)).transpose()
}

fn as_text<'a>(value: &'a Value, key: &str) -> Result<&'a str, String> {
    value
        .as_str()
        .ok_or_else(|| format!("its `{key}` is not a string"))
}

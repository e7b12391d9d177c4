//! Reading a wheel's metadata and list of files without verifying them, and the JSON of the result.

use super::verifier::Verifier;
use crate::error::{Error, ErrorKind, Result};
use crate::examine::{Layout, ParsedFiles, limit_defect};
use crate::format::{EntryPoints, Field, Metadata, Record, TagSet, WheelFile, WheelName};
use crate::report::{Finding, JSON_SCHEMA, Rule};
use crate::source::scan::NoVisitor;
use crate::source::{Contents, Member, Wheel};
use serde::ser::{SerializeMap, SerializeStruct};
use serde::{Serialize, Serializer};
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

impl Wheel {
    /// Reads the metadata and the list of files, without verifying them.
    ///
    /// Returns an error if the wheel has no METADATA, or one of its metadata files cannot be read.
    pub fn inspect(&self) -> Result<Inspection> {
        Verifier::new().inspect(self)
    }
}

impl Verifier {
    /// Reads a wheel's metadata and list of files under this verifier's limits, without verifying
    /// them.
    pub fn inspect(&self, wheel: &Wheel) -> Result<Inspection> {
        let path = wheel.path();
        let limits = &self.engine.limits;
        let contents = Contents::list_unchecked(wheel, &self.engine)?;
        let file_name = wheel.file_name().and_then(|name| name.parse().ok());
        let layout = Layout::of(&contents.members, file_name.as_ref(), limits)
            .map_err(|finding| finding.to_error(path))?;
        let parsed = ParsedFiles::read(&contents, &layout, &NoVisitor)?;
        if let Some(finding) = unread_because(&parsed, &layout) {
            return Err(finding.to_error(path));
        }
        let Some(metadata) = parsed.metadata else {
            let cause = "there is no readable `*.dist-info/METADATA`";
            return Err(Error::new(ErrorKind::NotAWheel, path, cause));
        };
        let files = contents.members.iter().filter(|member| !member.is_folder());
        Ok(Inspection {
            target: path.to_owned(),
            file_name,
            metadata,
            wheel_file: parsed.wheel_file,
            record: parsed.record,
            entry_points: parsed.entry_points.unwrap_or_default(),
            files: files.map(ListedFile::of).collect(),
        })
    }
}

/// The fault or the limit that kept a metadata file, or part of one, from being read.
fn unread_because(parsed: &ParsedFiles, layout: &Layout) -> Option<Finding> {
    for member in &parsed.scanned {
        if member.sha256.is_none()
            && let Some(finding) = member.findings.last()
        {
            return Some(finding.clone());
        }
    }
    let record = parsed.record.as_ref().map(Record::defects);
    let metadata = parsed.metadata.as_ref().map(Metadata::defects);
    let wheel_file = parsed.wheel_file.as_ref().map(WheelFile::defects);
    let entry_points = parsed.entry_points.as_ref().map(EntryPoints::defects);
    for (file, defects) in [
        ("RECORD", record),
        ("METADATA", metadata),
        ("WHEEL", wheel_file),
        ("entry_points.txt", entry_points),
    ] {
        if let Some(defect) = defects.and_then(limit_defect) {
            let path = layout.path(file);
            return Some(Finding::from_defect(Rule::LimitExceeded, &path, defect));
        }
    }
    None
}

/// A file in a wheel's list of members.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ListedFile {
    path: String,
    size: u64,
    executable: bool,
}

impl ListedFile {
    pub(super) fn of(member: &Member) -> Self {
        Self {
            path: member.name.to_string(),
            size: member.size,
            executable: member.is_executable(),
        }
    }

    /// The file's path in the wheel.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The uncompressed size that the wheel declares for the file.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Whether the file has an executable bit.
    pub fn is_executable(&self) -> bool {
        self.executable
    }
}

/// A wheel's metadata and list of files, from [`Wheel::inspect`]. Nothing in it is verified.
///
/// An inspection serializes to the JSON that the command line prints.
#[derive(Clone, Debug)]
pub struct Inspection {
    target: PathBuf,
    file_name: Option<WheelName>,
    metadata: Metadata,
    wheel_file: Option<WheelFile>,
    record: Option<Record>,
    entry_points: EntryPoints,
    files: Vec<ListedFile>,
}

impl Inspection {
    /// The wheel's path or name.
    pub fn target(&self) -> &Path {
        &self.target
    }

    /// The file name, unless it is invalid or the wheel is unpacked.
    pub fn file_name(&self) -> Option<&WheelName> {
        self.file_name.as_ref()
    }

    /// The parsed METADATA file.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The parsed WHEEL file, if the wheel has one.
    pub fn wheel_file(&self) -> Option<&WheelFile> {
        self.wheel_file.as_ref()
    }

    /// The parsed RECORD file, if the wheel has one.
    pub fn record(&self) -> Option<&Record> {
        self.record.as_ref()
    }

    /// The parsed entry_points.txt, which is empty if the wheel has none.
    pub fn entry_points(&self) -> &EntryPoints {
        &self.entry_points
    }

    /// The files, in the wheel's order.
    pub fn files(&self) -> &[ListedFile] {
        &self.files
    }

    pub(crate) fn largest_first(&self) -> Vec<&ListedFile> {
        let mut files: Vec<&ListedFile> = self.files.iter().collect();
        files.sort_by_key(|file| (Reverse(file.size()), file.path()));
        files
    }

    /// The tags in the file name, or else those in WHEEL.
    pub(crate) fn tags(&self) -> Vec<String> {
        let tags = match (&self.file_name, &self.wheel_file) {
            (Some(file_name), _) => file_name.tags().clone(),
            (None, Some(wheel_file)) => wheel_file.tags().unwrap_or_default(),
            (None, None) => TagSet::default(),
        };
        tags.iter().map(ToString::to_string).collect()
    }

    /// The values of a METADATA field. The description may come from the body of the file.
    pub(crate) fn values(&self, field: Field) -> Vec<String> {
        match field {
            Field::Description => self.metadata.description().into_iter().collect(),
            _ => self.metadata.texts(field).collect(),
        }
    }
}

/// The fields of METADATA that have a value, in the order of the specification.
struct FieldsJson<'a>(&'a Inspection);

#[derive(Serialize)]
struct WheelFileJson<'a> {
    version: Option<String>,
    generators: Vec<&'a str>,
    root_is_purelib: Option<bool>,
    build: Option<&'a str>,
}

#[derive(Serialize)]
struct EntryPointJson<'a> {
    group: &'a str,
    name: &'a str,
    value: &'a str,
}

impl Serialize for Inspection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let wheel = self.wheel_file.as_ref().map(|file| WheelFileJson {
            version: file
                .wheel_version()
                .and_then(Result::ok)
                .map(|version| version.to_string()),
            generators: file.generators().collect(),
            root_is_purelib: file.root_is_purelib().and_then(Result::ok),
            build: file.build(),
        });
        let entries = self.entry_points.entries();
        let entry_points = entries.iter().map(|entry| EntryPointJson {
            group: entry.group(),
            name: entry.name(),
            value: entry.value(),
        });
        let mut json = serializer.serialize_struct("Inspection", 9)?;
        json.serialize_field("schema", &JSON_SCHEMA)?;
        json.serialize_field("target", &self.target.to_string_lossy())?;
        json.serialize_field("name", &self.metadata.text(Field::Name))?;
        json.serialize_field("version", &self.metadata.text(Field::Version))?;
        json.serialize_field("tags", &self.tags())?;
        json.serialize_field("metadata", &FieldsJson(self))?;
        json.serialize_field("wheel", &wheel)?;
        json.serialize_field("entry_points", &Vec::from_iter(entry_points))?;
        json.serialize_field("files", &self.largest_first())?;
        json.end()
    }
}

impl Serialize for FieldsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        for &field in Field::ALL {
            match self.0.values(field).as_slice() {
                [] => {}
                values if field.is_multiple() => map.serialize_entry(field.name(), values)?,
                [first, ..] => map.serialize_entry(field.name(), first)?,
            }
        }
        map.end()
    }
}

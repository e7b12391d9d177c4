//! What a wheel says of itself, and its JSON.

use super::listed_file::ListedFile;
use crate::format::{EntryPoints, Field, Metadata, Record, TagSet, WheelFile, WheelName};
use crate::report::JSON_SCHEMA;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

/// What a wheel says of itself. None of it is verified.
///
/// It is serialized as the JSON of the command line.
///
/// ```
/// let inspection = truewheel::Wheel::open("fixtures/good/demo-1.0-py3-none-any.whl")?.inspect()?;
/// assert_eq!(inspection.metadata().text(truewheel::Field::Name).as_deref(), Some("demo"));
/// assert_eq!(serde_json::to_value(&inspection)?["tags"][0], "py3-none-any");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Inspection {
    pub(super) target: PathBuf,
    pub(super) file_name: Option<WheelName>,
    pub(super) metadata: Metadata,
    pub(super) wheel_file: Option<WheelFile>,
    pub(super) record: Option<Record>,
    pub(super) entry_points: EntryPoints,
    pub(super) files: Vec<ListedFile>,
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

    /// METADATA.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// WHEEL.
    pub fn wheel_file(&self) -> Option<&WheelFile> {
        self.wheel_file.as_ref()
    }

    /// RECORD.
    pub fn record(&self) -> Option<&Record> {
        self.record.as_ref()
    }

    /// entry_points.txt, which is empty if the wheel has none.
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

    /// The values of a field of METADATA, where the description may be in the body.
    pub(crate) fn values(&self, field: Field) -> Vec<String> {
        match field {
            Field::Description => self.metadata.description().into_iter().collect(),
            _ => self.metadata.texts(field).collect(),
        }
    }
}

#[derive(Serialize)]
struct InspectionJson<'a> {
    schema: u32,
    target: Cow<'a, str>,
    name: Option<String>,
    version: Option<String>,
    tags: Vec<String>,
    metadata: FieldsJson<'a>,
    wheel: Option<WheelFileJson<'a>>,
    entry_points: Vec<EntryPointJson<'a>>,
    files: Vec<&'a ListedFile>,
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
        let entry_points = self
            .entry_points
            .entries()
            .iter()
            .map(|entry| EntryPointJson {
                group: entry.group(),
                name: entry.name(),
                value: entry.value(),
            });
        let json = InspectionJson {
            schema: JSON_SCHEMA,
            target: self.target.to_string_lossy(),
            name: self.metadata.text(Field::Name),
            version: self.metadata.text(Field::Version),
            tags: self.tags(),
            metadata: FieldsJson(self),
            wheel,
            entry_points: entry_points.collect(),
            files: self.largest_first(),
        };
        json.serialize(serializer)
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

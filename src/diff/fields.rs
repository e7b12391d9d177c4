//! METADATA and WHEEL fields, compared by meaning.

use super::requirements::{self, RequirementDelta};
use crate::format::meaning::{self, Meaning, Values};
use crate::format::{Field, Header, Metadata, WheelFile};
use std::collections::BTreeMap;

/// Compares two METADATA files by meaning. A value that does not parse is compared as text.
///
/// ```
/// use truewheel::{Metadata, diff_metadata};
///
/// let old = Metadata::parse(b"Name: demo\nRequires-Dist: idna (<4,>=2.5)\n");
/// let new = Metadata::parse(b"requires-dist: IDNA>=2.5,<4\r\nName: Demo\r\n");
/// assert!(diff_metadata(&old, &new).is_empty());
/// ```
pub fn diff_metadata(old: &Metadata, new: &Metadata) -> MetadataDelta {
    let mut delta = MetadataDelta {
        fields: Vec::new(),
        requirements: requirements::compare(old, new),
    };
    for &field in Field::ALL
        .iter()
        .filter(|field| **field != Field::RequiresDist)
    {
        // A link may move between Home-page, Download-URL and Project-URL without changing.
        let links = [Field::ProjectUrl, Field::HomePage, Field::DownloadUrl];
        let kin = if links.contains(&field) {
            &links[..]
        } else {
            &[field]
        };
        let all =
            |metadata| Values::from_iter(kin.iter().flat_map(|field| values(metadata, *field)));
        let own = |metadata| Values::from_iter(values(metadata, field));
        delta.push(
            "METADATA",
            field.name(),
            own(old).without(&all(new)),
            own(new).without(&all(old)),
        );
    }
    let unknown = [old, new].map(|metadata| {
        metadata
            .headers()
            .iter()
            .filter(|header| Field::from_name(header.name()).is_none())
    });
    delta.add_headers("METADATA", unknown, |header| vec![header.unfolded()]);
    delta
}

fn values(metadata: &Metadata, field: Field) -> Vec<(Meaning, String)> {
    let texts = match field {
        Field::Description => Vec::from_iter(metadata.description()),
        Field::Keywords => metadata.keywords(),
        Field::License if metadata.text(Field::LicenseExpression).is_some() => Vec::new(),
        _ => metadata.texts(field).collect(),
    };
    texts
        .into_iter()
        .map(|text| meaning::of(field, text))
        .collect()
}

/// What differs between two METADATA files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MetadataDelta {
    fields: Vec<FieldDelta>,
    requirements: Vec<RequirementDelta>,
}

impl MetadataDelta {
    /// The fields whose meaning changed, but for Requires-Dist.
    pub fn fields(&self) -> &[FieldDelta] {
        &self.fields
    }

    /// The requirements whose meaning changed, by name.
    pub fn requirements(&self) -> &[RequirementDelta] {
        &self.requirements
    }

    /// Whether the two mean the same.
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.requirements.is_empty()
    }

    pub(super) fn add_wheel_files(&mut self, old: Option<&WheelFile>, new: Option<&WheelFile>) {
        let headers =
            [old, new].map(|file| file.into_iter().flat_map(|file| file.headers().iter()));
        let mut budget = 1 << 16;
        self.add_headers("WHEEL", headers, |header| {
            let text = header.unfolded();
            match header.name().to_ascii_lowercase().as_str() {
                "root-is-purelib" => vec![text.to_lowercase()],
                // Dotted tags multiply, so only so many are expanded.
                "tag" if budget > 0 => {
                    text.parse::<crate::TagSet>()
                        .map_or(vec![text.clone()], |tags| {
                            budget -= tags.len().min(budget);
                            tags.iter().map(ToString::to_string).collect()
                        })
                }
                _ => vec![text],
            }
        });
    }

    /// Compares headers as sets of text, under names in any letter case.
    fn add_headers<'a>(
        &mut self,
        file: &'static str,
        sides: [impl Iterator<Item = &'a Header>; 2],
        mut texts: impl FnMut(&Header) -> Vec<String>,
    ) {
        let mut fields: BTreeMap<String, (&str, [Vec<String>; 2])> = BTreeMap::new();
        for (side, headers) in sides.into_iter().enumerate() {
            for header in headers {
                let field = fields
                    .entry(header.name().to_ascii_lowercase())
                    .or_insert((header.name(), Default::default()));
                field.1[side].extend(texts(header));
            }
        }
        for (name, sides) in fields.into_values() {
            let [old, new] = sides.map(|texts| {
                Values::from_iter(
                    texts
                        .into_iter()
                        .map(|text| (Meaning::Text(text.clone()), text)),
                )
            });
            self.push(file, name, old.without(&new), new.without(&old));
        }
    }

    fn push(&mut self, file: &'static str, field: &str, removed: Vec<String>, added: Vec<String>) {
        if !removed.is_empty() || !added.is_empty() {
            self.fields.push(FieldDelta {
                file,
                field: field.to_owned(),
                removed,
                added,
            });
        }
    }
}

/// The values of one field that only one side has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FieldDelta {
    file: &'static str,
    field: String,
    removed: Vec<String>,
    added: Vec<String>,
}

impl FieldDelta {
    /// `METADATA` or `WHEEL`.
    pub fn file(&self) -> &str {
        self.file
    }

    /// The field's name; for a known one, as [`Field::name`] spells it.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// The values that only the old side has, unfolded.
    pub fn removed(&self) -> &[String] {
        &self.removed
    }

    /// The values that only the new side has, unfolded.
    pub fn added(&self) -> &[String] {
        &self.added
    }
}

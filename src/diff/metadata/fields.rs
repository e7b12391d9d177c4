//! The fields of METADATA and WHEEL whose values differ.

use crate::engine::Interruption;
use crate::format::meaning::{self, Meaning, Values};
use crate::format::{Field, Header, Metadata, TagSet, WheelFile};
use crate::sides::Sides;
use serde::Serialize;
use std::cmp::Ordering;

/// A URL that only moves from one of these fields to another is not a change.
const LINK_FIELDS: [Field; 3] = [Field::ProjectUrl, Field::HomePage, Field::DownloadUrl];
/// A compressed tag set such as `py2.py3-none-any` can expand to very many tags, so expansion stops at this size.
const MOST_EXPANDED_TAG_BYTES: usize = 1 << 20;

/// The values of one field that only one side has.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FieldDelta {
    file: &'static str,
    field: String,
    removed: Vec<String>,
    added: Vec<String>,
}

impl FieldDelta {
    /// A value counts as removed or added if the other side of `kept` lacks it. Returns `None` if nothing differs.
    fn new(
        file: &'static str,
        field: &str,
        values: &Sides<Values>,
        kept: &Sides<Values>,
    ) -> Option<Self> {
        let removed = values.old.without(&kept.new);
        let added = values.new.without(&kept.old);
        if removed.is_empty() && added.is_empty() {
            return None;
        }
        Some(Self {
            file,
            field: field.to_owned(),
            removed,
            added,
        })
    }

    /// The file that has the field: `METADATA` or `WHEEL`.
    pub fn file(&self) -> &str {
        self.file
    }

    /// The field's name; for a known one, as [`Field::name`](crate::Field::name) spells it.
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

/// Compares all fields but Requires-Dist: the known ones in their order, and then the others by name.
pub(super) fn compare_metadata(
    metadata: Sides<&Metadata>,
    interruption: &Interruption,
) -> Vec<FieldDelta> {
    let values_of = |fields: &[Field]| metadata.map(|side| values(side, fields, interruption));
    let links = values_of(&LINK_FIELDS);
    let mut deltas = Vec::new();
    for &field in interruption.until_due(Field::ALL) {
        if field == Field::RequiresDist {
            continue;
        }
        let own = values_of(&[field]);
        let kept = if LINK_FIELDS.contains(&field) {
            &links
        } else {
            &own
        };
        deltas.extend(FieldDelta::new("METADATA", field.name(), &own, kept));
    }

    let unknown = metadata.map(|side| {
        let headers = interruption.until_due(side.headers().iter());
        let is_unknown = |header: &&Header| Field::from_name(header.name()).is_none();
        headers.filter(is_unknown).collect()
    });
    let texts_of = |header: &Header| vec![header.unfolded()];
    deltas.extend(compare_headers("METADATA", unknown, texts_of, interruption));
    deltas
}

fn values(metadata: &Metadata, fields: &[Field], interruption: &Interruption) -> Values {
    let meanings = fields.iter().flat_map(|&field| {
        texts(metadata, field).map(move |text| meaning::of_with(field, text, metadata.limits()))
    });
    interruption.until_due(meanings).collect()
}

fn texts(metadata: &Metadata, field: Field) -> Box<dyn Iterator<Item = String> + '_> {
    match field {
        Field::Description => Box::new(metadata.description().into_iter()),
        Field::Keywords => Box::new(metadata.keywords().into_iter()),
        Field::License if metadata.text(Field::LicenseExpression).is_some() => {
            Box::new(std::iter::empty())
        }
        _ => Box::new(metadata.texts(field)),
    }
}

pub(in crate::diff) fn compare_wheel_files(
    files: Sides<Option<&WheelFile>>,
    interruption: &Interruption,
) -> Vec<FieldDelta> {
    let headers = files.map(|file| match file {
        Some(file) => file.headers().iter().collect(),
        None => Vec::new(),
    });
    let mut expanded_bytes = 0;
    let texts_of = |header: &Header| {
        let text = header.unfolded();
        if header.name().eq_ignore_ascii_case("Root-Is-Purelib") {
            return vec![text.to_lowercase()];
        }
        if header.name().eq_ignore_ascii_case("Tag")
            && expanded_bytes < MOST_EXPANDED_TAG_BYTES
            && let Ok(tags) = text.parse::<TagSet>()
        {
            let tags: Vec<String> = tags.iter().map(ToString::to_string).collect();
            expanded_bytes += tags.iter().map(String::len).sum::<usize>();
            return tags;
        }
        vec![text]
    };
    compare_headers("WHEEL", headers, texts_of, interruption)
}

/// Compares the values of each header as a set of strings. Header names are case-insensitive.
fn compare_headers(
    file: &'static str,
    headers: Sides<Vec<&Header>>,
    mut texts_of: impl FnMut(&Header) -> Vec<String>,
    interruption: &Interruption,
) -> Vec<FieldDelta> {
    let headers = headers.map(|mut headers| {
        headers.sort_by(by_name);
        headers
    });
    let groups = headers.as_ref().map(Vec::as_slice).groups(by_name);
    let mut deltas = Vec::new();
    for group in interruption.until_due(groups) {
        let values: Sides<Values> = group.map(|headers| {
            let headers = interruption.until_due(headers);
            let texts = headers.flat_map(|header| texts_of(header));
            let with_meaning = |text: String| (Meaning::Text(text.clone()), text);
            texts.map(with_meaning).collect()
        });
        let first = group.old.first().or(group.new.first());
        let name = first.map_or("", |header| header.name());
        deltas.extend(FieldDelta::new(file, name, &values, &values));
    }
    deltas
}

fn by_name(a: &&Header, b: &&Header) -> Ordering {
    let a = a.name().bytes().map(|byte| byte.to_ascii_lowercase());
    let b = b.name().bytes().map(|byte| byte.to_ascii_lowercase());
    a.cmp(b)
}

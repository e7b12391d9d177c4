//! The changes of metadata as rows under headings. Nothing here is escaped yet.

use crate::diff::text::{Effort, Outline};
use crate::diff::{Delta, EntryPointDelta, FieldDelta, LineKind, RequirementDelta};
use crate::format::{EntryPoint, Field};
use crate::text::{grouped, shorten};
use std::borrow::Cow;

/// In characters.
const LONGEST_LABEL: usize = 100;
const LONGEST_VALUE: usize = 300;

pub(super) struct Section<'a> {
    pub title: &'static str,
    /// At least one. They are made as they are written, since there can be very many.
    pub rows: Box<dyn Iterator<Item = Row<'a>> + 'a>,
}

impl<'a> Section<'a> {
    fn new(title: &'static str, rows: impl Iterator<Item = Row<'a>> + 'a) -> Option<Self> {
        let mut rows = rows.peekable();
        rows.peek()?;
        Some(Self {
            title,
            rows: Box::new(rows),
        })
    }
}

/// One change of metadata.
pub(super) struct Row<'a> {
    pub label: Cow<'a, str>,
    pub removed: Vec<Cow<'a, str>>,
    pub added: Vec<Cow<'a, str>>,
    /// May be empty.
    pub remark: String,
}

pub(super) fn sections(delta: &Delta) -> Vec<Section<'_>> {
    let requirements = delta.requirements().iter();
    let always = requirements.clone().filter(|one| !one.is_extra_only());
    let of_extras = requirements.filter(|one| one.is_extra_only());

    // The title already has the version.
    let is_version =
        |field: &FieldDelta| field.file() == "METADATA" && field.field() == Field::Version.name();
    let fields = delta.fields().iter().filter(move |one| !is_version(one));
    let mut effort = Effort::for_a_stage();
    let field_rows = fields.map(move |field| field_row(field, &mut effort));

    let entry_points = delta.entry_points().iter();
    let sections = [
        Section::new("Dependencies", always.map(requirement_row)),
        Section::new("Dependencies of extras", of_extras.map(requirement_row)),
        Section::new("Metadata", field_rows),
        Section::new("Entry points", entry_points.map(entry_point_row)),
    ];
    sections.into_iter().flatten().collect()
}

fn shortened<'a>(values: impl IntoIterator<Item = &'a str>) -> Vec<Cow<'a, str>> {
    let values = values.into_iter();
    values.map(|value| shorten(value, LONGEST_VALUE)).collect()
}

fn requirement_row(requirement: &RequirementDelta) -> Row<'_> {
    let parts: Vec<String> = requirement
        .parts()
        .iter()
        .map(ToString::to_string)
        .collect();
    Row {
        label: shorten(requirement.name(), LONGEST_LABEL),
        removed: shortened(requirement.old_text()),
        added: shortened(requirement.new_text()),
        remark: parts.join(", "),
    }
}

fn entry_point_row(entry_point: &EntryPointDelta) -> Row<'_> {
    Row {
        label: shorten(entry_point.name(), LONGEST_LABEL),
        removed: shortened(entry_point.old_entry().map(EntryPoint::value)),
        added: shortened(entry_point.new_entry().map(EntryPoint::value)),
        remark: shorten(entry_point.group(), LONGEST_LABEL).into_owned(),
    }
}

fn field_row<'a>(field: &'a FieldDelta, effort: &mut Effort) -> Row<'a> {
    let label = shorten(field.field(), LONGEST_LABEL);
    // A description or a whole licence is read in METADATA's own hunks.
    let mut values = field.removed().iter().chain(field.added());
    if values.any(|value| value.contains('\n')) {
        let outline = Outline::of(&as_lines(field.removed()), &as_lines(field.added()), effort);
        let added = grouped(outline.count(LineKind::Added));
        let removed = grouped(outline.count(LineKind::Removed));
        return Row {
            label,
            removed: Vec::new(),
            added: Vec::new(),
            remark: format!("text changed, +{added} -{removed} lines"),
        };
    }
    let remark = if field.file() == "WHEEL" { "WHEEL" } else { "" };
    Row {
        label,
        removed: shortened(field.removed().iter().map(String::as_str)),
        added: shortened(field.added().iter().map(String::as_str)),
        remark: remark.to_owned(),
    }
}

fn as_lines(values: &[String]) -> Vec<u8> {
    let mut text = Vec::new();
    for value in values {
        text.extend_from_slice(value.as_bytes());
        text.push(b'\n');
    }
    text
}

//! The changes of metadata as blocks: requirements, fields and entry points.

use super::words::plus_minus;
use crate::diff::text::{HunkOutline, StepBudget};
use crate::diff::{Delta, EntryPointDelta, FieldDelta, LineKind, RequirementDelta};
use crate::format::{EntryPoint, Field};
use crate::render::block::{Block, Body, MetadataRow};
use crate::render::options::Options;
use crate::text::shorten;
use std::borrow::Cow;

/// The most characters in a label, and in a value.
const LONGEST_LABEL: usize = 100;
const LONGEST_VALUE: usize = 300;
/// These fields change with each release or build tool, and say little.
const ROUTINE_FIELDS: [&str; 3] = ["Classifier", "Dynamic", "Generator"];

pub(super) fn blocks<'a>(delta: &'a Delta, options: &Options) -> Vec<Block<'a>> {
    let requirements = delta.requirements().iter();
    let always = requirements.clone().filter(|one| !one.is_extra_only());
    let of_extras = requirements.filter(|one| one.is_extra_only());

    // The title already has the version.
    let is_version =
        |field: &FieldDelta| field.file() == "METADATA" && field.field() == Field::Version.name();
    let fields = delta.fields().iter().filter(|one| !is_version(one));
    let is_routine = |one: &&FieldDelta| !options.verbose && ROUTINE_FIELDS.contains(&one.field());
    let (routine, fields): (Vec<_>, Vec<_>) = fields.partition(is_routine);
    let mut budget = StepBudget::for_a_stage();
    let field_rows = fields
        .into_iter()
        .map(move |field| field_row(field, &mut budget));

    let no_change = match delta.requirements() {
        [] => "Dependencies: no change",
        _ => "Dependencies: no change outside extras",
    };
    let dependencies = Block::metadata("Dependencies", always.map(requirement_row))
        .unwrap_or_else(|| Block::new(no_change, Body::Empty));
    let entry_points = delta.entry_points().iter();
    let blocks = [
        Some(dependencies),
        Block::metadata("Dependencies of extras", of_extras.map(requirement_row)),
        Block::metadata("Metadata", field_rows.chain(routine_row(&routine))),
        Block::metadata("Entry points", entry_points.map(entry_point_row)),
    ];
    blocks.into_iter().flatten().collect()
}

fn shortened<'a>(values: impl IntoIterator<Item = &'a str>) -> Vec<Cow<'a, str>> {
    let values = values.into_iter();
    values.map(|value| shorten(value, LONGEST_VALUE)).collect()
}

fn requirement_row(requirement: &RequirementDelta) -> MetadataRow<'_> {
    let parts = Vec::from_iter(requirement.parts().iter().map(ToString::to_string));
    MetadataRow {
        label: shorten(requirement.name(), LONGEST_LABEL),
        removed: shortened(requirement.old_text()),
        added: shortened(requirement.new_text()),
        remark: parts.join(", "),
    }
}

fn entry_point_row(entry_point: &EntryPointDelta) -> MetadataRow<'_> {
    MetadataRow {
        label: shorten(entry_point.name(), LONGEST_LABEL),
        removed: shortened(entry_point.old_entry().map(EntryPoint::value)),
        added: shortened(entry_point.new_entry().map(EntryPoint::value)),
        remark: shorten(entry_point.group(), LONGEST_LABEL).into_owned(),
    }
}

fn field_row<'a>(field: &'a FieldDelta, budget: &mut StepBudget) -> MetadataRow<'a> {
    let label = shorten(field.field(), LONGEST_LABEL);
    // A multi-line value, such as a description, is only summarized here, since METADATA's hunks show it.
    let mut values = field.removed().iter().chain(field.added());
    if values.any(|value| value.contains('\n')) {
        let outline = HunkOutline::of(&as_lines(field.removed()), &as_lines(field.added()), budget);
        let lines = plus_minus(
            outline.count(LineKind::Added),
            outline.count(LineKind::Removed),
        );
        return MetadataRow {
            label,
            remark: format!("text changed, {lines} lines"),
            ..MetadataRow::default()
        };
    }
    let remark = if field.file() == "WHEEL" { "WHEEL" } else { "" };
    MetadataRow {
        label,
        removed: shortened(field.removed().iter().map(String::as_str)),
        added: shortened(field.added().iter().map(String::as_str)),
        remark: remark.to_owned(),
    }
}

/// One row for all routine fields, such as `Classifier +2 -1, Generator +1 -1`.
fn routine_row<'a>(fields: &[&FieldDelta]) -> Option<MetadataRow<'a>> {
    let counts = fields.iter().map(|field| {
        let values = plus_minus(field.added().len() as u64, field.removed().len() as u64);
        format!("{} {values}", field.field())
    });
    let label = Vec::from_iter(counts).join(", ");
    (!label.is_empty()).then(|| MetadataRow {
        label: label.into(),
        ..MetadataRow::default()
    })
}

fn as_lines(values: &[String]) -> Vec<u8> {
    let lines = values.iter().flat_map(|value| [value.as_str(), "\n"]);
    String::from_iter(lines).into_bytes()
}

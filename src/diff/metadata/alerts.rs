//! The alerts that the fields of METADATA raise, but for Requires-Dist.

use super::field_delta::FieldDelta;
use super::{license, maintainers};
use crate::diff::alert::{Alert, AlertKind};
use crate::diff::location::Location;
use crate::format::{Field, Metadata};
use crate::sides::Sides;
use crate::wording::Wording;

/// `file` is the new one.
pub(super) fn of_fields(
    metadata: Sides<&Metadata>,
    deltas: &[FieldDelta],
    file: &Location,
) -> Vec<Alert> {
    let mut alerts = Vec::new();
    let mut raise = |kind, fields: &[Field], subject: &str, values: Sides<&[String]>| {
        let line = fields.iter().find_map(|field| metadata.new.line_of(*field));
        let start = Wording::new(subject).words(" changed from ");
        let wording = listed(listed(start, values.old).words(" to "), values.new);
        alerts.push(Alert::new(kind, file.at_line(line), wording));
    };

    let is_python = |delta: &&FieldDelta| delta.field() == Field::RequiresPython.name();
    if let Some(python) = deltas.iter().find(is_python) {
        let values = Sides {
            old: python.removed(),
            new: python.added(),
        };
        let kind = AlertKind::PythonRequirementChanged;
        raise(kind, &[Field::RequiresPython], "Requires-Python", values);
    }
    if let Some(change) = license::change(metadata) {
        let fields = [Field::LicenseExpression, Field::License];
        let values = change.as_ref().map(Vec::as_slice);
        raise(AlertKind::LicenseChanged, &fields, "the licence", values);
    }
    if let Some(change) = maintainers::other_addresses(metadata) {
        let values = change.as_ref().map(Vec::as_slice);
        let fields = &maintainers::ADDRESS_FIELDS;
        raise(AlertKind::MaintainerChanged, fields, "the contact", values);
    }
    if let Some(change) = maintainers::other_repositories(metadata) {
        let values = change.as_ref().map(Vec::as_slice);
        let fields = [Field::HomePage, Field::ProjectUrl];
        let subject = "the source repository";
        raise(AlertKind::MaintainerChanged, &fields, subject, values);
    }
    alerts
}

fn listed(start: Wording, values: &[String]) -> Wording {
    if values.is_empty() {
        return start.words("none");
    }
    start.values(values.iter().map(String::as_str))
}

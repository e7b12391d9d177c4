//! Compares METADATA, WHEEL and entry points by meaning rather than spelling, and raises the alerts about METADATA.

mod entry_points;
mod fields;
mod license;
mod maintainers;
mod requirement_alerts;
mod requirements;

pub use entry_points::EntryPointDelta;
pub use fields::FieldDelta;
pub use requirements::{RequirementDelta, RequirementPart};

pub(super) use entry_points::compare_entry_points;
pub(super) use fields::compare_wheel_files;

use super::alert::{Alert, AlertKind};
use super::location::Location;
use crate::engine::Interruption;
use crate::format::{Field, Metadata};
use crate::sides::Sides;
use crate::wording::Wording;

/// The differences between two METADATA files, which become part of a [`Delta`](crate::Delta).
pub(super) struct MetadataDelta {
    pub(super) alerts: Vec<Alert>,
    pub(super) fields: Vec<FieldDelta>,
    pub(super) requirements: Vec<RequirementDelta>,
}

impl MetadataDelta {
    /// `file` is the new METADATA, which alerts point to. The result is unfinished if the run is interrupted.
    pub(super) fn between(
        metadata: Sides<&Metadata>,
        file: &Location,
        interruption: &Interruption,
    ) -> Self {
        let fields = fields::compare_metadata(metadata, interruption);
        let declared = metadata.map(|metadata| requirements::declared_in(metadata, interruption));
        let declared = declared.as_ref().map(Vec::as_slice);
        let requirements = requirements::compare(declared, interruption);

        let mut alerts =
            requirement_alerts::find(metadata, declared, &requirements, file, interruption);
        alerts.extend(field_alerts(metadata, &fields, file));
        Self {
            alerts,
            fields,
            requirements,
        }
    }
}

/// The alerts that the fields other than Requires-Dist raise.
fn field_alerts(metadata: Sides<&Metadata>, deltas: &[FieldDelta], file: &Location) -> Vec<Alert> {
    let mut alerts = Vec::new();
    let mut raise = |kind, fields: &[Field], subject: &str, change: Option<Sides<Vec<String>>>| {
        let Some(Sides { old, new }) = change else {
            return;
        };
        let line = fields.iter().find_map(|field| metadata.new.line_of(*field));
        let start = Wording::new(subject).words(" changed from ");
        let wording = listed(listed(start, &old).words(" to "), &new);
        alerts.push(Alert::new(kind, file.at_line(line), wording));
    };

    let is_python = |delta: &&FieldDelta| delta.field() == Field::RequiresPython.name();
    let python = deltas.iter().find(is_python).map(|delta| Sides {
        old: delta.removed().to_vec(),
        new: delta.added().to_vec(),
    });
    let kind = AlertKind::PythonRequirementChanged;
    raise(kind, &[Field::RequiresPython], "Requires-Python", python);

    let fields = [Field::LicenseExpression, Field::License];
    let license = license::change(metadata);
    raise(AlertKind::LicenseChanged, &fields, "the license", license);

    let kind = AlertKind::MaintainerChanged;
    let addresses = maintainers::other_addresses(metadata);
    raise(kind, &maintainers::ADDRESS_FIELDS, "the contact", addresses);
    let fields = [Field::HomePage, Field::ProjectUrl];
    let repositories = maintainers::other_repositories(metadata);
    raise(kind, &fields, "the source repository", repositories);
    alerts
}

fn listed(start: Wording, values: &[String]) -> Wording {
    if values.is_empty() {
        return start.words("none");
    }
    start.values(values.iter().map(String::as_str))
}

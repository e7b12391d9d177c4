//! What differs between two METADATA files.

use super::field_delta::FieldDelta;
use super::requirement_delta::RequirementDelta;
use super::{alerts, fields, requirement_alerts, requirements};
use crate::cancel::Interruption;
use crate::diff::alert::Alert;
use crate::diff::location::Location;
use crate::format::Metadata;
use crate::sides::Sides;

/// What differs between two METADATA files, as a [`Delta`](crate::Delta) is built from it.
#[derive(Debug)]
pub struct MetadataDelta {
    pub(in crate::diff) alerts: Vec<Alert>,
    pub(in crate::diff) fields: Vec<FieldDelta>,
    pub(in crate::diff) requirements: Vec<RequirementDelta>,
}

impl MetadataDelta {
    /// `file` is the new one. The result is unfinished if the run is interrupted.
    pub(in crate::diff) fn between(
        metadata: Sides<&Metadata>,
        file: &Location,
        interruption: &Interruption,
    ) -> Self {
        let fields = fields::compare_metadata(metadata, interruption);
        let declared = metadata.map(|metadata| requirements::declared_in(metadata, interruption));
        let declared = declared.as_ref().map(Vec::as_slice);
        let requirements = requirements::compare(declared, interruption);

        let mut alerts = requirement_alerts::of_requirements(
            metadata,
            declared,
            &requirements,
            file,
            interruption,
        );
        alerts.extend(alerts::of_fields(metadata, &fields, file));
        Self {
            alerts,
            fields,
            requirements,
        }
    }
}

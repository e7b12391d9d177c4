//! What differs between two METADATA files.

use super::field_delta::FieldDelta;
use super::requirement_delta::RequirementDelta;
use super::{alerts, fields, requirement_alerts, requirements};
use crate::cancel::Interruption;
use crate::diff::alert::Alert;
use crate::diff::location::Location;
use crate::format::Metadata;
use crate::sides::{Side, Sides};
use serde::Serialize;

/// Compares two METADATA files by meaning, each under the limits that it was parsed with. A value
/// that does not parse is compared as text.
///
/// [`Differ::diff_metadata`](crate::Differ::diff_metadata) gives a delta that can be rendered.
///
/// ```
/// use truewheel::diff::diff_metadata;
/// use truewheel::Metadata;
///
/// let old = Metadata::parse(b"Name: demo\nRequires-Dist: idna (<4,>=2.5)\n");
/// let new = Metadata::parse(b"requires-dist: IDNA>=2.5,<4\r\nName: Demo\r\n");
/// assert!(diff_metadata(&old, &new).is_empty());
/// ```
pub fn diff_metadata(old: &Metadata, new: &Metadata) -> MetadataDelta {
    let file = Location::new(Side::New, "METADATA");
    MetadataDelta::between(Sides { old, new }, &file, &Interruption::default())
}

/// What differs between two METADATA files.
///
/// It is serialized as the `alerts`, `fields` and `requirements` of a [`Delta`](crate::Delta).
///
/// ```
/// use truewheel::diff::diff_metadata;
/// use truewheel::Metadata;
///
/// let delta = diff_metadata(&Metadata::parse(b"License: MIT\n"), &Metadata::parse(b"License: 0BSD\n"));
/// assert_eq!(serde_json::to_value(&delta)?["alerts"][0]["alert"], "license-changed");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
        alerts.sort_by_key(Alert::kind);
        Self {
            alerts,
            fields,
            requirements,
        }
    }

    /// The alerts about dependencies, the licence, Requires-Python and maintainers.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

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
}

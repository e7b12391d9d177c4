//! The result of a comparison, and its JSON.

use super::alert::Alert;
use super::api::{ApiChange, ApiDelta};
use super::change::Direction;
use super::files::FileDelta;
use super::fold::RepeatedEdit;
use super::location::Location;
use super::metadata::{
    EntryPointDelta, FieldDelta, MetadataDelta, RequirementDelta, compare_entry_points,
    compare_wheel_files,
};
use super::unexamined::Unexamined;
use crate::engine::Interruption;
use crate::format::{Metadata, PackageName, Version};
use crate::report::{JSON_SCHEMA, Outcome, Report};
use crate::sides::Sides;
use serde::{Serialize, Serializer};
use std::borrow::Cow;

/// Everything that differs between two wheels.
///
/// A delta serializes to the JSON that the command line prints, which has everything but the hunks.
#[derive(Clone, Debug)]
pub struct Delta {
    reports: Sides<Report>,
    pub(crate) alerts: Vec<Alert>,
    pub(super) api: Option<ApiDelta>,
    pub(super) unexamined: Vec<Unexamined>,
    fields: Vec<FieldDelta>,
    requirements: Vec<RequirementDelta>,
    entry_points: Vec<EntryPointDelta>,
    pub(super) files: Vec<FileDelta>,
    pub(super) moved: Vec<FileDelta>,
    pub(super) repeated_edits: Vec<RepeatedEdit>,
    pub(super) changed_lines: u64,
    pub(super) is_folded: bool,
}

impl Delta {
    /// Compares the metadata in two reports. The delta has no files yet, and only the alerts about
    /// METADATA. The result is unfinished if the run is interrupted.
    pub(super) fn of_reports(
        reports: Sides<Report>,
        metadata_file: &Location,
        interruption: &Interruption,
    ) -> Self {
        let sides = reports.as_ref();
        let absent = Metadata::default();
        let metadata = sides.map(|report| report.metadata().unwrap_or(&absent));
        let MetadataDelta {
            alerts,
            mut fields,
            requirements,
        } = MetadataDelta::between(metadata, metadata_file, interruption);
        let wheel_files = sides.map(Report::wheel_file);
        fields.extend(compare_wheel_files(wheel_files, interruption));
        let entry_points = compare_entry_points(sides.map(Report::entry_points), interruption);
        Self {
            reports,
            alerts,
            api: None,
            unexamined: Vec::new(),
            fields,
            requirements,
            entry_points,
            files: Vec::new(),
            moved: Vec::new(),
            repeated_edits: Vec::new(),
            changed_lines: 0,
            is_folded: false,
        }
    }

    pub(super) fn add_alerts(&mut self, alerts: Vec<Alert>) {
        self.alerts.extend(alerts);
        self.alerts.sort_by_key(Alert::kind);
    }

    /// The report from verifying the old wheel, with its name, version and metadata.
    pub fn old_report(&self) -> &Report {
        &self.reports.old
    }

    /// The report from verifying the new wheel.
    pub fn new_report(&self) -> &Report {
        &self.reports.new
    }

    /// Whether the version went up or down, or `None` if a side has no valid version anywhere.
    pub fn direction(&self) -> Option<Direction> {
        Direction::between(self.old_report().version(), self.new_report().version())
    }

    /// Whether no file differs. All metadata is in files, so no metadata differs either.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.moved.is_empty()
    }

    /// The changes that a reviewer should look at, sorted by kind with the most serious first.
    pub fn alerts(&self) -> &[Alert] {
        &self.alerts
    }

    /// The public names that changed, or `None` if the Python source was not compared. This needs the feature `code`.
    pub fn api(&self) -> Option<&ApiDelta> {
        self.api.as_ref()
    }

    /// The Python files that could not be examined: changed ones, and others that the results depend on.
    pub fn unexamined(&self) -> &[Unexamined] {
        &self.unexamined
    }

    pub(crate) fn api_changes(&self) -> &[ApiChange] {
        self.api().map_or(&[], ApiDelta::changes)
    }

    /// The locations that the alerts and the API changes point to.
    pub(crate) fn locations(&self) -> impl Iterator<Item = &Location> {
        let of_alerts = self.alerts.iter().filter_map(|it| it.location.as_ref());
        of_alerts.chain(self.api_changes().iter().map(|it| &it.location))
    }

    /// The fields of METADATA and WHEEL whose meaning changed, except Requires-Dist.
    pub fn fields(&self) -> &[FieldDelta] {
        &self.fields
    }

    /// The requirements whose meaning changed, by name.
    pub fn requirements(&self) -> &[RequirementDelta] {
        &self.requirements
    }

    /// The entry points that changed, by group and name.
    pub fn entry_points(&self) -> &[EntryPointDelta] {
        &self.entry_points
    }

    /// The files that changed, by path. Files in `.dist-info` and `.data` are paired by their path
    /// inside those directories.
    pub fn files(&self) -> &[FileDelta] {
        &self.files
    }

    /// The edits that were folded, the most frequent first.
    pub fn repeated_edits(&self) -> &[RepeatedEdit] {
        &self.repeated_edits
    }

    /// The number of added plus removed lines in modified text files outside dist-info.
    pub fn changed_lines(&self) -> u64 {
        self.changed_lines
    }

    /// How many of [`changed_lines`](Self::changed_lines) are folded, because only repeated edits changed them.
    pub fn folded_lines(&self) -> u64 {
        self.files.iter().map(FileDelta::folded_lines).sum()
    }

    /// The unchanged files whose `.dist-info` or `.data` directory was renamed, by path. Only a patch needs them.
    pub(crate) fn moved_files(&self) -> &[FileDelta] {
        &self.moved
    }

    /// Whether folding was on, even if it found nothing.
    pub(crate) fn is_folded(&self) -> bool {
        self.is_folded
    }
}

#[derive(Serialize)]
struct DeltaJson<'a> {
    schema: u32,
    old: SideJson<'a>,
    new: SideJson<'a>,
    direction: Option<Direction>,
    alerts: &'a [Alert],
    api: Option<&'a [ApiChange]>,
    api_added: Option<u64>,
    unexamined: &'a [Unexamined],
    fields: &'a [FieldDelta],
    requirements: &'a [RequirementDelta],
    entry_points: &'a [EntryPointDelta],
    files: &'a [FileDelta],
    repeated_edits: &'a [RepeatedEdit],
    lines: LinesJson,
}

#[derive(Serialize)]
struct SideJson<'a> {
    target: Cow<'a, str>,
    name: Option<&'a str>,
    version: Option<&'a str>,
    outcome: Outcome,
}

impl<'a> SideJson<'a> {
    fn of(report: &'a Report) -> Self {
        Self {
            target: report.target().to_string_lossy(),
            name: report.name().map(PackageName::as_str),
            version: report.version().map(Version::as_str),
            outcome: report.outcome(),
        }
    }
}

#[derive(Serialize)]
struct LinesJson {
    changed: u64,
    folded: u64,
}

impl Serialize for Delta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = DeltaJson {
            schema: JSON_SCHEMA,
            old: SideJson::of(self.old_report()),
            new: SideJson::of(self.new_report()),
            direction: self.direction(),
            alerts: &self.alerts,
            api: self.api().map(ApiDelta::changes),
            api_added: self.api().map(ApiDelta::added),
            unexamined: &self.unexamined,
            fields: &self.fields,
            requirements: &self.requirements,
            entry_points: &self.entry_points,
            files: &self.files,
            repeated_edits: &self.repeated_edits,
            lines: LinesJson {
                changed: self.changed_lines,
                folded: self.folded_lines(),
            },
        };
        json.serialize(serializer)
    }
}

//! Detects the alerts that need no parsing of Python source. This file has the alerts about failed verification, names
//! and versions.

mod commands;
mod files;
mod hooks;
mod native;

use super::alert::{Alert, AlertKind};
use super::change::Direction;
use super::delta::Delta;
use super::files::WheelPair;
use super::location::Location;
use crate::error::Result;
use crate::format::Field;
use crate::report::{Finding, Report, TargetKind};
use crate::sides::Side;
use crate::text::{counted, some_of};
use crate::wording::Wording;
use std::collections::BTreeSet;

/// The alerts about the wheels' files. The result is unfinished if the run is interrupted.
pub(super) fn content_alerts(delta: &Delta, wheels: &WheelPair<'_>) -> Result<Vec<Alert>> {
    let mut alerts = hooks::alerts(delta.files(), wheels)?;
    for file in wheels.engine().interruption.until_due(delta.files()) {
        alerts.extend(files::alerts_of_file(file));
    }
    alerts.extend(native::alert(delta.files(), wheels)?);
    alerts.extend(commands::alerts(delta, wheels));
    alerts.extend(files::added_top_level(delta.files(), &wheels.old));
    alerts.extend(files::removed_content(delta.files(), wheels));
    Ok(alerts)
}

/// The alerts about failed verification, names and versions. `metadata` is the new side's METADATA file.
pub(super) fn release_alerts(delta: &Delta, metadata: &Location) -> Vec<Alert> {
    let mut alerts = Vec::new();
    alerts.extend(failed_verification(Side::Old, delta.old_report()));
    alerts.extend(failed_verification(Side::New, delta.new_report()));
    alerts.extend(name_or_version(delta, metadata));
    alerts
}

pub(super) fn failed_verification(side: Side, report: &Report) -> Option<Alert> {
    if report.passed() {
        return None;
    }
    let target = match report.kind() {
        TargetKind::Metadata => "METADATA",
        _ => "wheel",
    };
    let which = match side {
        Side::Old => "old",
        Side::New => "new",
    };
    let findings = counted(report.failures().count(), "finding");
    let rules: BTreeSet<_> = report.failures().map(Finding::rule).collect();
    let wording = Wording::new(&format!(
        "the {which} {target} fails verification with {findings}: {}",
        some_of(rules)
    ));
    let path = report.failures().find_map(Finding::path);
    let location = path.map(|path| Location::new(side, path));
    Some(Alert::new(AlertKind::IntegrityFailed, location, wording))
}

fn name_or_version(delta: &Delta, metadata: &Location) -> Option<Alert> {
    let at = |field| {
        let file = delta.new_report().metadata();
        metadata.at_line(file.and_then(|file| file.line_of(field)))
    };
    if let (Some(old), Some(new)) = (delta.old_report().name(), delta.new_report().name())
        && old != new
    {
        let wording = Wording::new("the project changed from ")
            .value(old.as_str())
            .words(" to ")
            .value(new.as_str());
        return Some(Alert::new(AlertKind::NameChanged, at(Field::Name), wording));
    }
    let old = delta.old_report().version()?.as_str();
    let new = delta.new_report().version()?.as_str();
    match delta.direction()? {
        Direction::Downgrade => {
            let wording = Wording::of_name(new).words(" is earlier than ").name(old);
            let kind = AlertKind::Downgrade;
            Some(Alert::new(kind, at(Field::Version), wording))
        }
        Direction::Same => {
            // The alert points to a file outside dist-info, if one differs.
            let first = delta.files().iter().min_by_key(|it| it.in_dist_info())?;
            let files = counted(delta.files().len(), "file");
            let wording = Wording::new("both wheels are version ")
                .name(new)
                .words(&format!(", with differences in {files}"));
            let kind = AlertKind::SameVersionChanged;
            Some(Alert::new(kind, first.location(), wording))
        }
        Direction::Upgrade => None,
    }
}

//! The alerts about the verdicts, names and versions.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::change::Direction;
use crate::diff::delta::Delta;
use crate::diff::location::Location;
use crate::format::Field;
use crate::report::{Finding, Report, TargetKind};
use crate::sides::Side;
use crate::text::{counted, some_of};
use crate::wording::Wording;
use std::collections::BTreeSet;

/// `metadata` is the new side's file.
pub(in crate::diff) fn release_alerts(delta: &Delta, metadata: &Location) -> Vec<Alert> {
    let mut alerts = Vec::new();
    alerts.extend(integrity(Side::Old, delta.old_report()));
    alerts.extend(integrity(Side::New, delta.new_report()));
    alerts.extend(identity(delta, metadata));
    alerts
}

fn integrity(side: Side, report: &Report) -> Option<Alert> {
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

fn identity(delta: &Delta, metadata: &Location) -> Option<Alert> {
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
            Some(Alert::new(
                AlertKind::Downgrade,
                at(Field::Version),
                wording,
            ))
        }
        Direction::Same => {
            let first = delta
                .files()
                .iter()
                .min_by_key(|file| file.in_dist_info())?;
            let files = counted(delta.files().len(), "file");
            let wording = Wording::new("both are ")
                .name(new)
                .words(&format!(", with differences in {files}"));
            let kind = AlertKind::SameVersionChanged;
            Some(Alert::new(kind, first.location(), wording))
        }
        Direction::Upgrade => None,
    }
}

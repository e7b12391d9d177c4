//! The alerts that Requires-Dist raises.

use super::environments::Environments;
use super::requirement_delta::{Declared, RequirementDelta};
use crate::cancel::Interruption;
use crate::diff::alert::{Alert, AlertKind};
use crate::diff::location::Location;
use crate::format::{Field, Marker, Metadata, Requirement};
use crate::sides::Sides;
use crate::wording::Wording;
use std::collections::{HashMap, HashSet};

/// `file` is the new one. The result is unfinished if the run is interrupted.
pub(super) fn of_requirements(
    metadata: Sides<&Metadata>,
    declared: Sides<&[Declared]>,
    deltas: &[RequirementDelta],
    file: &Location,
    interruption: &Interruption,
) -> Vec<Alert> {
    if deltas.is_empty() {
        return Vec::new();
    }
    let mut required_before: HashMap<&str, Vec<&Declared>> = HashMap::new();
    let mut old_urls = HashSet::new();
    for old in interruption.until_due(declared.old) {
        if !old.is_extra_only() {
            required_before.entry(old.name()).or_default().push(old);
        }
        old_urls.extend(old.requirement().and_then(Requirement::url));
    }
    let mut lines = HashMap::new();
    for header in interruption.until_due(metadata.new.all(Field::RequiresDist)) {
        let text = header.unfolded().trim().to_owned();
        lines.entry(text).or_insert(header.line());
    }

    let mut environments = Environments::of(metadata, interruption);
    let mut reported = HashSet::new();
    let mut alerts = Vec::new();
    let changed = deltas.iter().filter_map(|delta| delta.new.as_ref());
    for new in interruption.until_due(changed) {
        let location = || file.at_line(lines.get(new.text().trim()).copied());
        let url = new.requirement().and_then(Requirement::url);
        if url.is_some_and(|url| !old_urls.contains(url)) {
            let words = " is fetched from a URL, not from an index";
            let wording = Wording::of_value(new.text()).words(words);
            let kind = AlertKind::UrlDependencyAdded;
            alerts.push(Alert::new(kind, location(), wording));
        }
        if new.is_extra_only() || reported.contains(new.name()) {
            continue;
        }
        let wording = match required_before.get(new.name()) {
            Some(before) => widening(new, before, &mut environments),
            None => Some(Wording::of_value(new.text()).words(" is now required")),
        };
        if let Some(wording) = wording {
            reported.insert(new.name());
            alerts.push(Alert::new(AlertKind::DependencyAdded, location(), wording));
        }
    }
    if declared.new.iter().all(Declared::is_extra_only) {
        alerts.extend(all_removed(declared.old, &mut environments, file));
    }
    alerts
}

fn widening(
    new: &Declared,
    before: &[&Declared],
    environments: &mut Environments<'_>,
) -> Option<Wording> {
    let first = before.first()?.marker()?;
    if Some(first) == new.marker() || !environments.have_only(new, before) {
        return None;
    }
    let markers = before.iter().filter_map(|old| old.marker());
    let markers: Vec<&str> = markers.map(Marker::as_str).collect();
    let wording = Wording::of_value(new.name()).words(" is now required ");
    let wording = match new.marker() {
        Some(marker) => wording.words("where ").value(marker.as_str()),
        None => wording.words("everywhere"),
    };
    Some(
        wording
            .words(", and was only where ")
            .values(markers.into_iter()),
    )
}

fn all_removed(
    old: &[Declared],
    environments: &mut Environments<'_>,
    file: &Location,
) -> Option<Alert> {
    let needed = old.iter().filter(|one| !one.is_extra_only());
    let needed = needed.filter(|one| !environments.never_have(one));
    let mut names: Vec<&str> = needed.map(Declared::name).collect();
    names.dedup();
    if names.is_empty() {
        return None;
    }
    let wording = Wording::new("nothing is required any more, where the old version required ");
    let wording = wording.values(names.into_iter());
    Some(Alert::new(
        AlertKind::DependencyRemoved,
        file.clone(),
        wording,
    ))
}

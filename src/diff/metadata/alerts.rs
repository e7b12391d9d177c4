//! The alerts that METADATA alone can raise.

use super::field_delta::FieldDelta;
use super::license;
use super::requirement_delta::{Declared, RequirementDelta};
use crate::cancel::Interruption;
use crate::diff::alert::{Alert, AlertKind};
use crate::diff::sides::Sides;
use crate::format::{Field, Metadata, Requirement};
use crate::text::{quote, some_of_total};
use std::collections::HashSet;
use std::sync::Arc;

pub(super) fn of_requirements(
    declared: Sides<&[Declared]>,
    deltas: &[RequirementDelta],
    path: &Arc<str>,
    interruption: &Interruption,
) -> Vec<Alert> {
    let mut newly_required = HashSet::new();
    for new in interruption.until_due(declared.new) {
        if !new.is_extra_only() {
            newly_required.insert(new.name());
        }
    }
    let mut old_urls = HashSet::new();
    for old in interruption.until_due(declared.old) {
        if !old.is_extra_only() {
            newly_required.remove(old.name());
        }
        old_urls.extend(old.requirement().and_then(Requirement::url));
    }

    let mut alerts = Vec::new();
    for delta in interruption.until_due(deltas) {
        let Some(text) = delta.new_text() else {
            continue;
        };
        let url = delta.new_requirement().and_then(Requirement::url);
        if url.is_some_and(|url| !old_urls.contains(url)) {
            let message = format!("{} is fetched from a URL, not from an index", quote(text));
            alerts.push(Alert::at(path, AlertKind::UrlDependencyAdded, message));
        }
        if !delta.is_extra_only() && newly_required.remove(delta.name()) {
            let message = format!("{} is now required", quote(text));
            alerts.push(Alert::at(path, AlertKind::DependencyAdded, message));
        }
    }
    alerts
}

pub(super) fn of_fields(
    metadata: Sides<&Metadata>,
    deltas: &[FieldDelta],
    path: &Arc<str>,
) -> Vec<Alert> {
    let mut alerts = Vec::new();
    let is_python = |delta: &&FieldDelta| delta.field() == Field::RequiresPython.name();
    if let Some(python) = deltas.iter().find(is_python) {
        let message = changed("Requires-Python", python.removed(), python.added());
        alerts.push(Alert::at(
            path,
            AlertKind::PythonRequirementChanged,
            message,
        ));
    }
    if let Some(license) = license::change(metadata) {
        let message = changed("the licence", &license.old, &license.new);
        alerts.push(Alert::at(path, AlertKind::LicenseChanged, message));
    }
    alerts
}

fn changed(subject: &str, old: &[String], new: &[String]) -> String {
    format!("{subject} changed from {} to {}", listed(old), listed(new))
}

fn listed(values: &[String]) -> String {
    if values.is_empty() {
        return "none".to_owned();
    }
    some_of_total(values.iter().map(|value| quote(value)), values.len())
}

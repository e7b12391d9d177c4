//! The alerts as people are shown them: by group, and a run of like files as one. Nothing here is
//! escaped yet.

use super::file_words::limit_name;
use crate::diff::{Alert, AlertGroup, AlertKind, Location, Unexamined};
use crate::render::options::Options;
use crate::text::grouped;
use crate::wording::Wording;
use std::borrow::Cow;

pub(super) const NONE: &str = "Alerts: none";
pub(in crate::render) const UNEXAMINED: &str =
    "Not examined for API changes, capabilities and hidden code";

pub(in crate::render) struct ShownAlert<'a> {
    pub kind: AlertKind,
    pub wording: Cow<'a, Wording>,
    pub location: Option<&'a Location>,
}

impl<'a> ShownAlert<'a> {
    fn of(alert: &'a Alert) -> Self {
        Self {
            kind: alert.kind(),
            wording: Cow::Borrowed(&alert.wording),
            location: alert.location.as_ref(),
        }
    }
}

pub(in crate::render) fn heading(group: AlertGroup) -> String {
    format!("Alerts: {group}")
}

/// The groups that have alerts, the most urgent first.
pub(in crate::render) fn by_group<'a>(
    alerts: &'a [Alert],
    options: &Options,
) -> Vec<(AlertGroup, Vec<ShownAlert<'a>>)> {
    let mut groups = Vec::new();
    for &group in AlertGroup::ALL {
        let mut shown = Vec::new();
        let runs = alerts.chunk_by(|a, b| a.kind() == b.kind());
        for run in runs.filter(|run| run[0].group() == group) {
            match as_one(run).filter(|_| !options.verbose) {
                Some(one) => shown.push(one),
                None => shown.extend(run.iter().map(ShownAlert::of)),
            }
        }
        if !shown.is_empty() {
            groups.push((group, shown));
        }
    }
    groups
}

/// For several alerts of one kind that differ only in their paths.
fn as_one(alerts: &[Alert]) -> Option<ShownAlert<'_>> {
    let [first, _, ..] = alerts else {
        return None;
    };
    let words = match first.kind() {
        AlertKind::NativeCodeAdded => "new native code, which cannot be reviewed as text",
        AlertKind::BytecodeAdded => "new bytecode, which cannot be reviewed as text",
        AlertKind::ExecutableBitLost => "no longer executable",
        _ => return None,
    };
    let count = grouped(alerts.len() as u64);
    let paths = alerts.iter().map(|alert| alert.path().unwrap_or_default());
    let wording = Wording::new(&format!("{count} files are {words}: ")).values(paths);
    Some(ShownAlert {
        wording: Cow::Owned(wording),
        ..ShownAlert::of(first)
    })
}

pub(in crate::render) fn unexamined(module: &Unexamined, options: &Options) -> Wording {
    let wording = Wording::of_name(module.path())
        .words(" ")
        .words(module.reason());
    match module.limit() {
        Some(limit) => wording.words(&format!("; raise {}", limit_name(limit, options))),
        None => wording,
    }
}

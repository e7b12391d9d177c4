//! The rows of the table of packages, the most urgent first. Nothing here is escaped yet.

use crate::diff::{Alert, AlertGroup, AlertKind, Delta, FileDelta};
use crate::format::Version;
use crate::review::{PackageChange, PackageOutcome, PackageReview, Review};
use crate::text::{counted, grouped, shorten};
use crate::wording::Wording;
use std::time::Duration;

pub(super) const HEADINGS: [&str; 5] = ["Package", "Change", "Age", "Files", "Alerts"];
/// No package can have this name.
const OWN_PROJECT: &str = "this project";
/// In characters.
const LONGEST_NAME: usize = 60;
const LONGEST_VERSION: usize = 40;

/// The most urgent is the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Attention {
    Incomplete,
    /// Unlike the other breaking alerts, this one is sure to be felt.
    BrokenImport,
    Risk,
    Breaking,
    Skipped,
    Info,
    None,
    Removed,
}

impl Attention {
    pub fn of(package: &PackageReview) -> Self {
        let group = package.alerts().iter().map(Alert::group).min();
        match (package.outcome(), group) {
            (PackageOutcome::Incomplete, _) => Self::Incomplete,
            _ if package
                .alerts()
                .iter()
                .any(|it| it.kind() == AlertKind::ImportBroken) =>
            {
                Self::BrokenImport
            }
            (_, Some(AlertGroup::Risk)) => Self::Risk,
            (_, Some(AlertGroup::Breaking)) => Self::Breaking,
            _ if package.change() == PackageChange::Removed => Self::Removed,
            (PackageOutcome::Skipped, _) => Self::Skipped,
            (_, Some(AlertGroup::Info)) => Self::Info,
            (_, None) => Self::None,
        }
    }

    pub fn is_needed(self) -> bool {
        self <= Self::Breaking
    }
}

pub(super) struct Row<'a> {
    pub package: &'a PackageReview,
    pub attention: Attention,
    pub name: String,
    pub change: Wording,
    pub age: String,
    pub files: String,
    pub alerts: String,
}

pub(super) fn rows(review: &Review) -> Vec<Row<'_>> {
    let mut rows = Vec::from_iter(review.packages().iter().map(|package| Row {
        package,
        attention: Attention::of(package),
        name: match package.name() {
            Some(name) => shorten(name.normalized(), LONGEST_NAME).into_owned(),
            None => OWN_PROJECT.to_owned(),
        },
        change: change(package),
        age: package.age().map(age).unwrap_or_default(),
        files: package.delta().map(files).unwrap_or_default(),
        alerts: alerts(package),
    }));
    rows.sort_by_key(|row| row.attention);
    rows
}

fn change(package: &PackageReview) -> Wording {
    let version =
        |version: &Version| Wording::of_name(&shorten(version.as_str().trim(), LONGEST_VERSION));
    let change = package.change();
    let label = Wording::new(&change.to_string());
    match (package.old_version(), package.new_version()) {
        _ if package.name().is_none() => Wording::default(),
        (Some(old), Some(new)) if old != new => {
            let arrow = version(old).words(" → ").then(&version(new));
            match change {
                PackageChange::Upgraded => arrow,
                _ => arrow.words(", ").then(&label),
            }
        }
        (Some(old), None) if change == PackageChange::Rebuilt => version(old).words(" → no pin"),
        (None, Some(new)) if change == PackageChange::Rebuilt => {
            Wording::new("no pin → ").then(&version(new))
        }
        (_, Some(only)) | (Some(only), None) => version(only).words(", ").then(&label),
        (None, None) => label,
    }
}

fn age(age: Duration) -> String {
    let hours = age.as_secs() / 3600;
    match hours / 24 {
        0..2 => counted(hours, "hour"),
        days @ 2..90 => counted(days, "day"),
        days @ 90..730 => counted(days / 30, "month"),
        days => counted(days / 365, "year"),
    }
}

/// `12 (+340 -56)`.
fn files(delta: &Delta) -> String {
    let files = delta.files();
    let added = grouped(files.iter().map(FileDelta::insertions).sum());
    let removed = grouped(files.iter().map(FileDelta::deletions).sum());
    let has_uncounted = files
        .iter()
        .any(|file| file.limit().is_some() && file.changes_content());
    let more = if has_uncounted { " or more" } else { "" };
    format!(
        "{} (+{added} -{removed}{more})",
        grouped(files.len() as u64)
    )
}

/// The urgent ones by their ids, and the others by their number.
fn alerts(package: &PackageReview) -> String {
    let mut parts = Vec::new();
    match Attention::of(package) {
        Attention::Incomplete => parts.push("incomplete".to_owned()),
        Attention::Removed => {}
        _ if package.outcome() == PackageOutcome::Skipped => parts.push("skipped".to_owned()),
        _ => {}
    }
    for group in [AlertGroup::Risk, AlertGroup::Breaking] {
        for run in package.alerts().chunk_by(|a, b| a.kind() == b.kind()) {
            match run {
                _ if run[0].group() != group => {}
                [only] => parts.push(only.kind().to_string()),
                _ => parts.push(format!("{} ×{}", run[0].kind(), grouped(run.len() as u64))),
            }
        }
    }
    let info = package
        .alerts()
        .iter()
        .filter(|it| it.group() == AlertGroup::Info)
        .count();
    if info > 0 {
        parts.push(format!("{} info", grouped(info as u64)));
    }
    parts.join(", ")
}

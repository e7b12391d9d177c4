//! Finding the changes that deserve a look first.

use super::requirements::always_required;
use super::{
    Alert, AlertKind, Change, Delta, Direction, EntryPointDelta, FileDelta, FileState,
    MetadataDelta,
};
use crate::format::layout::{self, Scheme};
use crate::format::meaning::{self, Meaning, Values};
use crate::format::{Field, Metadata};
use crate::report::Report;
use crate::text::{counted, quote, shorten, some_of};
use crate::verify::VerifiedWheel as Examined;
use std::collections::{BTreeSet, HashMap, HashSet};

/// The alerts that need the wheels' content.
pub(super) fn of_content(
    old: &Examined<'_>,
    new: &Examined<'_>,
    files: &[FileDelta],
    metadata: &MetadataDelta,
    entry_points: &[EntryPointDelta],
) -> Vec<Alert> {
    let hooks = [old, new].map(|side| {
        side.wheel
            .hooks
            .iter()
            .map(|hook| (hook.member, hook.description.as_str()))
            .collect()
    });
    let mut alerts = Vec::from_iter(files.iter().flat_map(|file| of_file(file, &hooks)));
    let path = new.wheel.layout.path("entry_points.txt");
    let added = entry_points
        .iter()
        .filter(|entry| entry.change() == Change::Added)
        .filter_map(EntryPointDelta::new_entry);
    alerts.extend(added.filter(|entry| entry.is_script()).map(|entry| {
        Alert::new(
            AlertKind::ScriptAdded,
            Some(&path),
            format_args!(
                "the new command {} runs {}",
                quote(entry.name()),
                quote(entry.value())
            ),
        )
    }));
    let absent = Metadata::default();
    let sides = [old, new].map(|side| side.report.metadata().unwrap_or(&absent));
    let path = new.wheel.layout.path("METADATA");
    alerts.extend(
        of_metadata(sides, metadata)
            .into_iter()
            .map(|(kind, message)| Alert::new(kind, Some(&path), message)),
    );
    alerts
}

fn of_file(file: &FileDelta, [old_hooks, new_hooks]: &[HashMap<usize, &str>; 2]) -> Vec<Alert> {
    let (path, old_path) = (file.path(), file.old_path().unwrap_or(file.path()));
    let (old, Some(new)) = (file.old_file(), file.new_file()) else {
        return Vec::new();
    };
    let mut alerts = Vec::new();
    let mut raise = |kind, words: &str| {
        alerts.push(Alert::new(
            kind,
            Some(path),
            format_args!("{} {words}", shorten(path, 300)),
        ))
    };
    if let Some(words) = new.member.and_then(|member| new_hooks.get(&member)) {
        match old.filter(|old| {
            old.member
                .is_some_and(|member| old_hooks.contains_key(&member))
        }) {
            None => raise(AlertKind::StartupHookAdded, words),
            Some(old) if old.hash() != new.hash() => raise(
                AlertKind::StartupHookChanged,
                &format!("changed, and {words}"),
            ),
            Some(_) => {}
        }
    }
    if is_native(path, new) && !old.is_some_and(|old| is_native(old_path, old)) {
        raise(
            AlertKind::NativeCodeAdded,
            "is new native code, which cannot be reviewed as text",
        );
    }
    let script = |path| layout::destination(path).filter(|(scheme, _)| *scheme == Scheme::Scripts);
    if script(path).is_some() && (old.is_none() || script(old_path) != script(path)) {
        raise(AlertKind::ScriptAdded, "is a new command");
    }
    alerts
}

fn is_native(path: &str, state: &FileState) -> bool {
    let path = path.to_ascii_lowercase();
    state.machine_code
        || [".so", ".pyd", ".dll", ".dylib", ".exe"]
            .iter()
            .any(|suffix| path.ends_with(suffix))
}

fn of_metadata([old, new]: [&Metadata; 2], delta: &MetadataDelta) -> Vec<(AlertKind, String)> {
    let mut alerts = Vec::new();
    let mut newly_required = &always_required(new) - &always_required(old);
    let old_urls: HashSet<String> = old
        .requires_dist()
        .flatten()
        .filter_map(|requirement| requirement.url().map(str::to_owned))
        .collect();
    for change in delta.requirements() {
        let Some(text) = change.new_text() else {
            continue;
        };
        if change
            .new_requirement()
            .and_then(|requirement| requirement.url())
            .is_some_and(|url| !old_urls.contains(url))
        {
            alerts.push((
                AlertKind::UrlDependencyAdded,
                format!("{} is fetched from a URL, not from an index", quote(text)),
            ));
        }
        if !change.is_extra_only() && newly_required.remove(change.name()) {
            alerts.push((
                AlertKind::DependencyAdded,
                format!("{} is now required", quote(text)),
            ));
        }
    }
    let from_to = |sides: [&[String]; 2]| {
        let [old, new] = sides.map(|values| {
            if values.is_empty() {
                "none".into()
            } else {
                some_of(values.iter().map(|value| quote(value)))
            }
        });
        format!("changed from {old} to {new}")
    };
    if let Some(field) = delta
        .fields()
        .iter()
        .find(|field| field.field() == Field::RequiresPython.name())
    {
        alerts.push((
            AlertKind::PythonRequirementChanged,
            format!(
                "Requires-Python {}",
                from_to([field.removed(), field.added()])
            ),
        ));
    }
    if let Some([before, after]) = license_change([old, new]) {
        alerts.push((
            AlertKind::LicenseChanged,
            format!("the licence {}", from_to([&before, &after])),
        ));
    }
    alerts
}

/// What each side says of its licence, if they disagree. Moving it to License-Expression is no change.
fn license_change(sides: [&Metadata; 2]) -> Option<[Vec<String>; 2]> {
    let stated = sides.map(|side| {
        let text = side
            .text(Field::LicenseExpression)
            .or_else(|| side.text(Field::License));
        // A space for a hyphen is no other licence: `Apache 2.0` becomes `Apache-2.0` in many an upgrade.
        let hyphenated = |text: &str| {
            Vec::from_iter(text.split_whitespace())
                .join("-")
                .parse()
                .ok()
                .map(Meaning::License)
        };
        Values::from_iter(text.map(|text| {
            hyphenated(&text).map_or_else(
                || meaning::of(Field::License, text.clone()),
                |license| (license, text.clone()),
            )
        }))
    });
    let classified = sides.map(|side| {
        let classifiers = side
            .texts(Field::Classifier)
            .filter(|text| text.starts_with("License ::"));
        Values::from_iter(classifiers.map(|text| meaning::of(Field::Classifier, text)))
    });
    let differences = |[old, new]: &[Values; 2]| {
        Some([old.without(new), new.without(old)])
            .filter(|only| only.iter().any(|side| !side.is_empty()))
    };
    let on_both = |sides: &&[Values; 2]| sides.iter().all(|side| !side.is_empty());
    // A source that only one side has counts only if there is none that both have.
    let comparable = Vec::from_iter([&stated, &classified].into_iter().filter(on_both));
    if comparable.is_empty() {
        let all = |side: usize| {
            [&stated[side], &classified[side]]
                .map(|values| values.without(&Values::default()))
                .concat()
        };
        return Some([all(0), all(1)]).filter(|[old, new]| old != new);
    }
    comparable.into_iter().find_map(differences)
}

/// Adds the alerts about the two releases as such, and sorts them all.
pub(super) fn complete(delta: &Delta, mut alerts: Vec<Alert>) -> Vec<Alert> {
    let (old, new) = (delta.old_report(), delta.new_report());
    for (side, report) in [("old", old), ("new", new)]
        .into_iter()
        .filter(|(_, report)| !report.passed())
    {
        let rules = some_of(BTreeSet::from_iter(
            report.failures().map(|finding| finding.rule()),
        ));
        let message = format!(
            "the {side} wheel fails verification with {}: {rules}",
            counted(report.failures().count(), "finding")
        );
        alerts.push(Alert::new(AlertKind::IntegrityFailed, None, message));
    }
    let version = |report: &Report| {
        report
            .version()
            .map(ToString::to_string)
            .unwrap_or_default()
    };
    let mut raise = |kind, message: String| alerts.push(Alert::new(kind, None, message));
    match (old.name().zip(new.name()), delta.direction()) {
        (Some((before, after)), _) if before != after => {
            raise(
                AlertKind::NameChanged,
                format!(
                    "the project changed from {} to {}",
                    quote(before.as_str()),
                    quote(after.as_str())
                ),
            );
        }
        (_, Some(Direction::Downgrade)) => raise(
            AlertKind::Downgrade,
            format!("{} is earlier than {}", version(new), version(old)),
        ),
        (_, Some(Direction::Same)) if !delta.files().is_empty() => {
            raise(
                AlertKind::SameVersionChanged,
                format!(
                    "both are {}, with differences in {}",
                    version(new),
                    counted(delta.files().len(), "file")
                ),
            );
        }
        _ => {}
    }
    alerts.sort_by_key(Alert::kind);
    alerts
}

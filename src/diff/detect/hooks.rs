//! The alerts about files that run whenever Python starts.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::files::{Comparison, FileDelta, FileState, WheelPair};
use crate::diff::location::Location;
use crate::error::Result;
use crate::examine::ExaminedWheel;
use crate::format::layout;
use crate::sides::{Side, Sides};
use crate::source::ReadBuffers;
use crate::wording::Wording;
use std::collections::{HashMap, HashSet};

/// The number of characters that are shown before the first difference between two lines.
const LEAD_IN: usize = 30;
/// The largest hook, in bytes, whose changed line is quoted. For a larger one the alert only says that it changed.
const LARGEST_QUOTED_HOOK: u64 = 1 << 20;

/// How each of a wheel's start-up hooks runs, by its member's index.
fn hooks_of<'a>(wheel: &'a ExaminedWheel<'_>) -> HashMap<usize, &'a Wording> {
    let hooks = wheel.hooks.iter();
    hooks.map(|hook| (hook.member, &hook.description)).collect()
}

pub(super) fn alerts(files: &[FileDelta], wheels: &WheelPair<'_>) -> Result<Vec<Alert>> {
    let hooks = wheels.sides().map(hooks_of);
    let how_it_runs = |side, file: Option<&FileState>| hooks.get(side).get(&file?.member?);
    let mut alerts = Vec::new();
    for file in wheels.engine().interruption.until_due(files) {
        let Some(description) = how_it_runs(Side::New, file.new_file()) else {
            continue;
        };
        if how_it_runs(Side::Old, file.old_file()).is_none() {
            let kind = AlertKind::StartupHookAdded;
            alerts.push(Alert::about(kind, file.location(), description));
        } else if file.changes_content() {
            alerts.push(changed_hook(file, wheels)?);
        }
    }
    alerts.extend(unchanged_hooks(files, wheels));
    Ok(alerts)
}

fn changed_hook(file: &FileDelta, wheels: &WheelPair<'_>) -> Result<Alert> {
    let mut states = file.old_file().into_iter().chain(file.new_file());
    let is_small = states.all(|state| state.size() <= Some(LARGEST_QUOTED_HOOK));
    let mut texts = Sides::default();
    if file.comparison() == Comparison::Text && is_small {
        texts = wheels.read(file, &mut ReadBuffers::default())?;
    }
    let texts = texts.as_ref().map(|text| String::from_utf8_lossy(text));
    let gained = first_missing_line(&texts.new, &texts.old);
    let lost = first_missing_line(&texts.old, &texts.new);

    let runs = Wording::of_name(file.path()).words(" runs whenever Python starts, and ");
    let wording = match (&lost, &gained) {
        (Some(lost), Some(gained)) => {
            let Sides { old, new } = from_first_difference(lost.text, gained.text);
            runs.words("now has ")
                .value(&new)
                .words(" instead of ")
                .value(&old)
        }
        (None, Some(gained)) => runs.words("now has ").value(gained.text),
        (Some(lost), None) => runs.words("no longer has ").value(lost.text),
        (None, None) => runs.words("has changed"),
    };
    let location = file.location().at_line(gained.map(|line| line.number));
    Ok(Alert::new(AlertKind::StartupHookChanged, location, wording))
}

struct NumberedLine<'a> {
    number: usize,
    text: &'a str,
}

/// The first line of `text` that `other` lacks. A comment is chosen only if no other line qualifies.
fn first_missing_line<'a>(text: &'a str, other: &str) -> Option<NumberedLine<'a>> {
    let known: HashSet<&str> = other.lines().map(str::trim).chain([""]).collect();
    let lines = text.lines().map(str::trim).zip(1..);
    let unknown = lines.filter(|(text, _)| !known.contains(text));
    let (text, number) = unknown.min_by_key(|(text, _)| text.starts_with('#'))?;
    Some(NumberedLine { number, text })
}

/// Cuts both lines to start shortly before their first difference. A `.pth` file has all its code on one line, and a
/// message shows only the start of what it quotes.
fn from_first_difference(old: &str, new: &str) -> Sides<String> {
    let pairs = old.chars().zip(new.chars());
    let equal = pairs.take_while(|(old, new)| old == new).count();
    let skipped = equal.saturating_sub(LEAD_IN);
    let ellipsis = if skipped > 0 { "…" } else { "" };
    Sides { old, new }.map(|line| ellipsis.chars().chain(line.chars().skip(skipped)).collect())
}

/// The alerts for unchanged modules that now run at start-up, because a `.pth` file adds their directory to the path.
fn unchanged_hooks(files: &[FileDelta], wheels: &WheelPair<'_>) -> Vec<Alert> {
    let new_files = files.iter().filter_map(FileDelta::new_file);
    let changed: HashSet<usize> = new_files.filter_map(|file| file.member).collect();
    let old_hooks = wheels.old.hooks.iter();
    let ran_before: HashSet<_> = old_hooks
        .map(|hook| layout::destination(&wheels.old.file(hook.member).member.name))
        .collect();

    let mut alerts = Vec::new();
    for hook in &wheels.new.hooks {
        let name = &*wheels.new.file(hook.member).member.name;
        if !changed.contains(&hook.member) && !ran_before.contains(&layout::destination(name)) {
            let location = Location::new(Side::New, name);
            let kind = AlertKind::StartupHookAdded;
            alerts.push(Alert::about(kind, location, &hook.description));
        }
    }
    alerts
}

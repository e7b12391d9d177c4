//! The alerts about files, commands, and the two releases as such.

use super::alert::{Alert, AlertKind};
use super::change::{Change, Direction};
use super::delta::Delta;
use super::files::{FileDelta, FileState, WheelPair};
use super::sides::Sides;
use crate::examine::ExaminedWheel;
use crate::format::layout::{self, Scheme};
use crate::report::{Finding, Report, TargetKind};
use crate::text::{counted, quote, shorten_path, some_of};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

const NATIVE_SUFFIXES: [&str; 5] = [".so", ".pyd", ".dll", ".dylib", ".exe"];

/// How each of a wheel's start-up hooks runs, by its member's index.
struct Hooks<'a>(HashMap<usize, &'a str>);

impl<'a> Hooks<'a> {
    fn of(wheel: &'a ExaminedWheel<'_>) -> Self {
        let mut hooks = HashMap::new();
        for hook in &wheel.hooks {
            hooks.insert(hook.member, hook.description.as_str());
        }
        Self(hooks)
    }

    fn description(&self, file: &FileState) -> Option<&'a str> {
        self.0.get(&file.member?).copied()
    }
}

/// The alerts that need the wheels' content. The result is unfinished if the run is interrupted.
pub(super) fn of_content(delta: &Delta, wheels: &WheelPair<'_>) -> Vec<Alert> {
    let interruption = &wheels.engine().interruption;
    let hooks = Sides {
        old: Hooks::of(&wheels.old),
        new: Hooks::of(&wheels.new),
    };
    let mut alerts = Vec::new();
    for file in interruption.until_due(delta.files()) {
        alerts.extend(startup_hook(file, &hooks));
        alerts.extend(native_code(file));
        alerts.extend(script_file(file));
    }

    alerts.extend(woken_hooks(delta, wheels));

    let path: Arc<str> = wheels.new.layout.path("entry_points.txt").into();
    for entry_point in interruption.until_due(delta.entry_points()) {
        if let Some(entry) = entry_point.new_entry()
            && entry_point.change() == Change::Added
            && entry.is_script()
        {
            let name = quote(entry.name());
            let message = format!("the new command {name} runs {}", quote(entry.value()));
            alerts.push(Alert::at(&path, AlertKind::ScriptAdded, message));
        }
    }
    alerts
}

fn about(file: &FileDelta, kind: AlertKind, words: &str) -> Alert {
    let message = format!("{} {words}", shorten_path(file.path()));
    Alert::at(&file.path().into(), kind, message)
}

fn startup_hook(file: &FileDelta, hooks: &Sides<Hooks<'_>>) -> Option<Alert> {
    let description = hooks.new.description(file.new_file()?)?;
    let old_description = file.old_file().and_then(|old| hooks.old.description(old));
    if old_description.is_none() {
        return Some(about(file, AlertKind::StartupHookAdded, description));
    }
    if file.changes_content() {
        let words = format!("changed, and {description}");
        return Some(about(file, AlertKind::StartupHookChanged, &words));
    }
    None
}

/// A module that is the same on both sides starts to run when a `.pth` file adds its folder.
fn woken_hooks(delta: &Delta, wheels: &WheelPair<'_>) -> Vec<Alert> {
    let new_files = delta.files().iter().filter_map(FileDelta::new_file);
    let changed: HashSet<usize> = new_files.filter_map(|file| file.member).collect();
    let old_hooks = wheels.old.hooks.iter();
    let ran_before: HashSet<_> = old_hooks
        .map(|hook| layout::destination(&wheels.old.file(hook.member).member.name))
        .collect();

    let mut alerts = Vec::new();
    for hook in &wheels.new.hooks {
        let name = &*wheels.new.file(hook.member).member.name;
        if !changed.contains(&hook.member) && !ran_before.contains(&layout::destination(name)) {
            let message = format!("{} {}", shorten_path(name), hook.description);
            alerts.push(Alert::at(
                &name.into(),
                AlertKind::StartupHookAdded,
                message,
            ));
        }
    }
    alerts
}

fn native_code(file: &FileDelta) -> Option<Alert> {
    let old_path = file.old_path().unwrap_or(file.path());
    let was_native = file.old_file().is_some_and(|old| is_native(old_path, old));
    if was_native || !is_native(file.path(), file.new_file()?) {
        return None;
    }
    let words = "is new native code, which cannot be reviewed as text";
    Some(about(file, AlertKind::NativeCodeAdded, words))
}

fn is_native(path: &str, state: &FileState) -> bool {
    let path = path.to_ascii_lowercase();
    state.is_machine_code || NATIVE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix))
}

fn script_file(file: &FileDelta) -> Option<Alert> {
    let command = command_at(file.path())?;
    let is_new = match file.old_path() {
        Some(old_path) => command_at(old_path) != Some(command),
        None => file.change() == Change::Added,
    };
    is_new.then(|| about(file, AlertKind::ScriptAdded, "is a new command"))
}

/// The command that a file in `.data/scripts` is installed as.
fn command_at(path: &str) -> Option<&str> {
    match layout::destination(path)? {
        (Scheme::Scripts, command) => Some(command),
        _ => None,
    }
}

/// The alerts about the verdicts, names and versions.
pub(super) fn of_releases(delta: &Delta) -> Vec<Alert> {
    let mut alerts = Vec::new();
    alerts.extend(integrity("old", delta.old_report()));
    alerts.extend(integrity("new", delta.new_report()));
    alerts.extend(identity(delta));
    alerts
}

fn integrity(side: &str, report: &Report) -> Option<Alert> {
    if report.passed() {
        return None;
    }
    let target = match report.kind() {
        TargetKind::Metadata => "METADATA",
        _ => "wheel",
    };
    let findings = counted(report.failures().count(), "finding");
    let rules: BTreeSet<_> = report.failures().map(Finding::rule).collect();
    let message = format!(
        "the {side} {target} fails verification with {findings}: {}",
        some_of(rules)
    );
    Some(Alert::new(AlertKind::IntegrityFailed, message))
}

fn identity(delta: &Delta) -> Option<Alert> {
    if let (Some(old), Some(new)) = (delta.old_report().name(), delta.new_report().name())
        && old != new
    {
        let old = quote(old.as_str());
        let message = format!("the project changed from {old} to {}", quote(new.as_str()));
        return Some(Alert::new(AlertKind::NameChanged, message));
    }
    let old = delta.old_report().version()?;
    let new = delta.new_report().version()?;
    match delta.direction()? {
        Direction::Downgrade => {
            let message = format!("{new} is earlier than {old}");
            Some(Alert::new(AlertKind::Downgrade, message))
        }
        Direction::Same if !delta.files().is_empty() => {
            let files = counted(delta.files().len(), "file");
            let message = format!("both are {new}, with differences in {files}");
            Some(Alert::new(AlertKind::SameVersionChanged, message))
        }
        Direction::Same | Direction::Upgrade => None,
    }
}

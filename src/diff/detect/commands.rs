//! The alerts about commands and plugins.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::change::Change;
use crate::diff::delta::Delta;
use crate::diff::files::{FileDelta, WheelPair};
use crate::diff::location::Location;
use crate::format::EntryPoint;
use crate::format::layout::command_at;
use crate::sides::Side;
use crate::wording::Wording;
use std::collections::HashSet;

const ENTRY_POINTS: &str = "entry_points.txt";
/// The entry point groups that a tool loads automatically, each with the tool's name. A keyword of
/// setuptools is not among them, since it is loaded only for a setup.py that uses it.
const PLUGIN_GROUPS: [(&str, &str); 21] = [
    ("airflow.plugins", "Airflow"),
    ("apache_airflow_provider", "Airflow"),
    ("datasette", "Datasette"),
    ("egg_info.writers", "setuptools"),
    ("flake8.extension", "flake8"),
    ("flake8.report", "flake8"),
    ("hatch", "Hatch"),
    ("hypothesis", "Hypothesis"),
    ("keyring.backends", "keyring"),
    ("numba_extensions", "Numba"),
    ("pdm", "PDM"),
    ("poetry.application.plugin", "Poetry"),
    ("poetry.plugin", "Poetry"),
    ("pydantic", "Pydantic"),
    ("pyinstaller40", "PyInstaller"),
    ("pylsp", "python-lsp-server"),
    ("pytest11", "pytest"),
    ("setuptools.file_finders", "setuptools"),
    ("setuptools.finalize_distribution_options", "setuptools"),
    ("tox", "tox"),
    ("xarray.backends", "xarray"),
];

pub(super) fn alerts(delta: &Delta, wheels: &WheelPair<'_>) -> Vec<Alert> {
    let interruption = &wheels.engine().interruption;
    let installed = installed_commands(delta, wheels);
    let mut alerts = Vec::new();
    for file in interruption.until_due(delta.files()) {
        alerts.extend(added_file(file));
        let old_path = file.old_path().unwrap_or(file.path());
        if let Some(command) = command_at(old_path)
            && !installed.contains(command)
        {
            alerts.push(removed(command, Location::new(Side::Old, old_path)));
        }
    }

    let old_file = Location::new(Side::Old, &wheels.old.layout.path(ENTRY_POINTS));
    let new_file = Location::new(Side::New, &wheels.new.layout.path(ENTRY_POINTS));
    for entry_point in interruption.until_due(delta.entry_points()) {
        match (entry_point.old_entry(), entry_point.new_entry()) {
            (None, Some(new)) => alerts.extend(added_entry(new, new_file.at_line(new.line()))),
            (Some(old), None) if old.is_script() && !installed.contains(old.name()) => {
                alerts.push(removed(old.name(), old_file.at_line(old.line())));
            }
            _ => {}
        }
    }
    alerts
}

/// The commands of the new wheel, from its entry points and from `.data/scripts`.
fn installed_commands<'a>(delta: &'a Delta, wheels: &'a WheelPair<'_>) -> HashSet<&'a str> {
    let entries = delta.new_report().entry_points().into_iter().flatten();
    let scripts = entries.filter(|entry| entry.is_script());
    let files = wheels.new.files();
    let files = files.filter_map(|file| command_at(&file.member.name));
    scripts.map(EntryPoint::name).chain(files).collect()
}

fn added_file(file: &FileDelta) -> Option<Alert> {
    let command = command_at(file.path())?;
    let is_new = match file.old_path() {
        Some(old_path) => command_at(old_path) != Some(command),
        None => file.change() == Change::Added,
    };
    let words = Wording::new("is a new command");
    is_new.then(|| Alert::about(AlertKind::ScriptAdded, file.location(), &words))
}

fn added_entry(entry: &EntryPoint, location: Location) -> Option<Alert> {
    if entry.is_script() {
        let wording = Wording::new("the new command ")
            .value(entry.name())
            .words(" runs ")
            .value(entry.value());
        return Some(Alert::new(AlertKind::ScriptAdded, location, wording));
    }
    let mut groups = PLUGIN_GROUPS.into_iter();
    let (group, tool) = groups.find(|(group, _)| *group == entry.group())?;
    let wording = Wording::new(&format!("{tool} now loads "))
        .value(entry.value())
        .words(" automatically, through the entry point group ")
        .value(group);
    Some(Alert::new(AlertKind::PluginAdded, location, wording))
}

fn removed(command: &str, location: Location) -> Alert {
    let wording = Wording::new("the command ")
        .value(command)
        .words(" is no longer installed");
    Alert::new(AlertKind::ScriptRemoved, location, wording).named(command)
}

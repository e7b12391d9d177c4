//! The alerts about added and removed files: bytecode, programs, top-level modules, and content that a
//! broken build may have left out.

use crate::diff::alert::{Alert, AlertKind};
use crate::diff::change::Change;
use crate::diff::files::{FileDelta, FileState, Magic, WheelPair};
use crate::diff::paths::{self, is_bytecode, module_stem};
use crate::examine::ExaminedWheel;
use crate::format::layout::folder_of;
use crate::format::layout::{file_name, has_native_suffix, is_library, split_top};
use crate::format::startup::CUSTOMIZING_MODULES;
use crate::python::{TestPaths, is_in_test_folder};
use crate::text::grouped;
use crate::wording::Wording;
use std::collections::{BTreeMap, HashSet};

const TYPED_MARKER: &str = "py.typed";
const DOCUMENTATION_FOLDERS: [&str; 7] = [
    "doc",
    "docs",
    "documentation",
    "example",
    "examples",
    "man",
    "samples",
];
const DOCUMENTATION_SUFFIXES: [&str; 4] = [".adoc", ".markdown", ".md", ".rst"];
const DOCUMENTATION_NAMES: [&str; 9] = [
    "authors",
    "changelog",
    "changes.",
    "copying",
    "licence",
    "license",
    "notice",
    "readme",
    "todo.",
];

/// The alerts that depend on one file alone: new bytecode and a lost executable bit.
pub(super) fn alerts_of_file(file: &FileDelta) -> Vec<Alert> {
    let Some(new) = file.new_file() else {
        return Vec::new();
    };
    let old_path = file.old_path().unwrap_or(file.path());
    let mut alerts = Vec::new();
    let mut raise = |kind, words| {
        alerts.push(Alert::about(kind, file.location(), &Wording::new(words)));
    };

    if is_bytecode(file.path()) && (file.changes_content() || !is_bytecode(old_path)) {
        let words = "is new bytecode, which cannot be reviewed as text";
        raise(AlertKind::BytecodeAdded, words);
    }
    let was_executable = file.old_file().is_some_and(FileState::is_executable);
    if was_executable && !new.is_executable() && is_program(file.path(), new) {
        raise(AlertKind::ExecutableBitLost, "is no longer executable");
    }
    alerts
}

/// Whether the file needs its executable bit. A library is loaded whatever its mode.
fn is_program(path: &str, state: &FileState) -> bool {
    match state.magic {
        Magic::Shebang => true,
        Magic::MachineCode => !is_library(path),
        Magic::Other => false,
    }
}

/// The `content-removed` alerts. Tests, their data, documentation and bytecode do not count.
pub(super) fn removed_content(files: &[FileDelta], wheels: &WheelPair<'_>) -> Vec<Alert> {
    let is_removed = |file: &&FileDelta| file.change() == Change::Removed;
    let mut removed: Vec<&FileDelta> = files.iter().filter(is_removed).collect();
    if removed.is_empty() {
        return Vec::new();
    }
    let tests = wheels.sides().map(TestPaths::of);
    let counts = |path: &str, tests: &TestPaths<'_>| !is_bytecode(path) && !tests.contain(path);
    removed.retain(|file| file.in_dist_info().is_none() && counts(file.path(), &tests.old));
    removed.retain(|file| {
        module_stem(file.path()).is_some() || !is_documentation_or_test_data(file.path())
    });
    let mut kept: Vec<&str> = paths_in(&wheels.new).collect();
    kept.retain(|path| counts(path, &tests.new));

    if let Some(alert) = all_code(&removed, &kept) {
        return vec![alert];
    }
    let mut alerts = typed_markers(&removed, &kept);
    alerts.extend(extension_modules(&removed, &kept));
    alerts.extend(whole_suffixes(&removed, &kept, files));
    alerts
}

fn is_documentation_or_test_data(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let mut parts = path.rsplit('/');
    let name = parts.next().unwrap_or_default();
    is_in_test_folder(&path)
        || parts.any(|folder| DOCUMENTATION_FOLDERS.contains(&folder))
        || DOCUMENTATION_SUFFIXES.iter().any(|it| name.ends_with(it))
        || DOCUMENTATION_NAMES.iter().any(|it| name.starts_with(it))
}

fn paths_in<'a>(wheel: &'a ExaminedWheel<'_>) -> impl Iterator<Item = &'a str> {
    paths::content(wheel).map(|file| &*file.member.name)
}

fn top_level_name(path: &str) -> Option<&str> {
    Some(split_top(module_stem(path)?).0)
}

pub(super) fn added_top_level(files: &[FileDelta], old: &ExaminedWheel<'_>) -> Vec<Alert> {
    let is_new = |file: &&FileDelta| matches!(file.change(), Change::Added | Change::Renamed);
    let mut added = files.iter().filter(is_new).peekable();
    if added.peek().is_none() {
        return Vec::new();
    }
    let mut known: HashSet<&str> = paths_in(old).filter_map(top_level_name).collect();
    // `sitecustomize` and `usercustomize` raise `startup-hook-added` instead.
    known.extend(CUSTOMIZING_MODULES);
    let mut alerts = Vec::new();
    for file in added {
        if let Some(name) = top_level_name(file.path())
            && known.insert(name)
        {
            let wording =
                Wording::of_value(name).words(" is a new top-level name in site-packages");
            let kind = AlertKind::TopLevelAdded;
            alerts.push(Alert::new(kind, file.location(), wording).named(name));
        }
    }
    alerts
}

fn all_code(removed: &[&FileDelta], kept: &[&str]) -> Option<Alert> {
    let first = removed.iter().find(|it| module_stem(it.path()).is_some())?;
    if kept.iter().any(|path| module_stem(path).is_some()) {
        return None;
    }
    let wording = Wording::new("all code is gone: the wheel has no module left");
    let kind = AlertKind::ContentRemoved;
    Some(Alert::new(kind, first.location(), wording))
}

/// The alerts for packages that lost their `py.typed`. A marker also holds for the packages below it.
fn typed_markers(removed: &[&FileDelta], kept: &[&str]) -> Vec<Alert> {
    let is_marker = |path: &str| file_name(path) == TYPED_MARKER;
    let still_there: HashSet<&str> = kept.iter().filter_map(|it| top_level_name(it)).collect();
    let packages: HashSet<&str> = kept.iter().map(|path| folder_of(path)).collect();
    let markers = kept.iter().filter(|path| is_marker(path));
    let still_typed: HashSet<&str> = markers.map(|path| folder_of(path)).collect();
    let mut alerts = Vec::new();
    for file in removed.iter().filter(|file| is_marker(file.path())) {
        let (top, _) = split_top(file.path());
        let mut above = file
            .path()
            .match_indices('/')
            .map(|(slash, _)| &file.path()[..slash]);
        if still_there.contains(top)
            && packages.contains(folder_of(file.path()))
            && !above.any(|it| still_typed.contains(it))
        {
            let words =
                Wording::new("is gone, so type checkers will ignore the package's type hints");
            let kind = AlertKind::ContentRemoved;
            alerts.push(Alert::about(kind, file.location(), &words));
        }
    }
    alerts
}

/// The alert for removed extension modules. Suffixes are ignored, so a rebuild for another Python is no removal.
fn extension_modules(removed: &[&FileDelta], kept: &[&str]) -> Option<Alert> {
    let still_there: HashSet<&str> = kept.iter().filter_map(|path| extension(path)).collect();
    let is_gone =
        |file: &&&FileDelta| extension(file.path()).is_some_and(|it| !still_there.contains(it));
    let gone: Vec<_> = removed.iter().filter(is_gone).collect();
    let subject = match gone.len() {
        1 => "an extension module is".to_owned(),
        count => format!("{} extension modules are", grouped(count as u64)),
    };
    let paths = gone.iter().map(|file| file.path());
    let wording = Wording::new(&format!("{subject} gone: ")).values(paths);
    let kind = AlertKind::ContentRemoved;
    Some(Alert::new(kind, gone.first()?.location(), wording))
}

fn extension(path: &str) -> Option<&str> {
    module_stem(path).filter(|_| has_native_suffix(path))
}

/// The alerts for suffixes, such as `.html`, that no file has any longer.
fn whole_suffixes(removed: &[&FileDelta], kept: &[&str], files: &[FileDelta]) -> Vec<Alert> {
    let renamed = files.iter().filter_map(FileDelta::old_path);
    let surviving = kept.iter().copied().chain(renamed);
    let surviving: HashSet<String> = surviving.filter_map(suffix).collect();
    let mut gone: BTreeMap<String, Vec<&FileDelta>> = BTreeMap::new();
    for file in removed {
        if let Some(suffix) = suffix(file.path()).filter(|it| !surviving.contains(it)) {
            gone.entry(suffix).or_default().push(file);
        }
    }
    let mut alerts = Vec::new();
    for (suffix, files) in gone {
        let all = format!("all {} ", grouped(files.len() as u64));
        let (start, end) = match files.len() {
            1 => ("the only ", " file is gone: "),
            _ => (all.as_str(), " files are gone, such as "),
        };
        let wording = Wording::new(start).value(&suffix).words(end);
        let wording = wording.name(files[0].path());
        let kind = AlertKind::ContentRemoved;
        alerts.push(Alert::new(kind, files[0].location(), wording));
    }
    alerts
}

/// A file's suffix, in lower case and with its dot. Libraries and `py.typed` have alerts of their
/// own, and `.gitignore` has no suffix.
fn suffix(path: &str) -> Option<String> {
    let name = file_name(path);
    let dot = name.rfind('.').filter(|dot| *dot > 0)?;
    let is_word = name[dot + 1..].starts_with(|c: char| c.is_ascii_alphabetic());
    let has_own_alert = name == TYPED_MARKER || is_library(path);
    (is_word && !has_own_alert).then(|| name[dot..].to_ascii_lowercase())
}

//! Installed files that run whenever Python starts.

use super::Known;
use super::tally::Tally;
use crate::examine::describe_hook;
use crate::format::startup::Hook;
use crate::installed::site::Site;
use crate::limits::Limit;
use crate::report::{Finding, Rule};
use crate::source::files;
use std::path::Path;

/// Words for how a file or link in a site runs at start-up, if it does.
pub(super) fn words(
    path: &Path,
    label: &str,
    known: &Known<'_>,
    tally: &mut Tally,
) -> Option<String> {
    // A link to a folder stands for the package in it.
    let is_package = path.join("__init__.py").is_file();
    let label = if is_package {
        &format!("{label}/__init__.py")
    } else {
        Some(label).filter(|_| path.is_file())?
    };
    // A package is imported in place of the module that virtualenv's `.pth` file means.
    let hook = Hook::at(label).or(label
        .starts_with("_virtualenv/__init__.")
        .then_some(Hook::Module))?;
    tally.ok(describe_hook(hook, || {
        files::read_if_present(path, Limit::MetadataSize, known.limits)
    }))?
}

/// Adds the note for a listed file that is a hook.
pub(super) fn note(site: &Site, path: &Path, known: &Known<'_>, tally: &mut Tally) {
    // A hook is at most one folder deep, and few files are.
    if path
        .ancestors()
        .skip(1)
        .take(2)
        .any(|folder| folder.as_os_str() == site.path.as_os_str())
    {
        let label = site.label(path);
        let note = words(path, &label, known, tally)
            .map(|words| Finding::about(Rule::StartupHook, &label, words));
        tally.findings.extend(note);
    }
}

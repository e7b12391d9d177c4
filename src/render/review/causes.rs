//! Finds the change in a package's diff that breaks a line elsewhere.

use crate::diff::{Alert, ApiChange, Delta, FileDelta, Hunk, LineKind, Location, Side};
use crate::format::layout;
use crate::wording::Part;
use pysource::with_parents;

/// Where the diff shows the change behind an alert about a broken use. A private name has no API change, so its
/// module is searched.
pub(super) fn find_cause(alert: &Alert, delta: &Delta) -> Option<Location> {
    let name = alert.name()?;
    match api_change(alert, name, delta) {
        Some(change) => Some(change.location.clone()),
        None => change_in_module(name, delta),
    }
}

/// A change of the name, or the removal of what it was in. One of a parameter that the alert names comes first.
fn api_change<'a>(alert: &Alert, name: &str, delta: &'a Delta) -> Option<&'a ApiChange> {
    let is_about_it = |change: &&ApiChange| {
        let mut paths = change
            .also()
            .iter()
            .map(String::as_str)
            .chain([change.name()]);
        paths.any(|path| {
            path == name
                || (change.parameter().is_none() && with_parents(name).any(|it| it == path))
        })
    };
    let parts = alert.wording.parts();
    let is_named = |parameter: &str| {
        parts
            .iter()
            .any(|part| matches!(part, Part::Literal(it) if *it == parameter))
    };
    let changes = delta.api_changes().iter().filter(is_about_it);
    changes.min_by_key(|change| !change.parameter().is_some_and(is_named))
}

fn change_in_module(name: &str, delta: &Delta) -> Option<Location> {
    let modules = Vec::from_iter(with_parents(name));
    let file = modules
        .iter()
        .rev()
        .find_map(|module| file_of(module, delta))?;
    let word = name.rsplit('.').next()?.as_bytes();
    let mut lines = file.remaining_hunks().iter().flat_map(Hunk::lines);
    let is_not_in_a_name = |byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'_';
    let line = lines.find(|line| {
        line.kind() == LineKind::Removed && line.text().split(is_not_in_a_name).any(|it| it == word)
    });
    Some(
        Location::new(Side::Old, file.path_on(Side::Old)?)
            .at_line(line.and_then(|it| it.old_number())),
    )
}

fn file_of<'a>(module: &str, delta: &'a Delta) -> Option<&'a FileDelta> {
    let stem = module.replace('.', "/");
    delta.files().iter().find(|file| {
        let path = file.path_on(Side::Old).and_then(layout::in_site_packages);
        matches!(
            path.and_then(|it| it.strip_prefix(&stem)),
            Some(".py" | "/__init__.py")
        )
    })
}

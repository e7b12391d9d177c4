//! What becomes of the alerts about removals, once all packages and their uses are known.

use crate::diff::{Alert, AlertKind, ApiChange, api_alert};
use crate::format::EntryPoint;
use crate::format::layout::{self, command_at};
use crate::python::Code;
use crate::review::environment::Wheels;
use crate::review::result::PackageReview;
use crate::sides::Side;
use pysource::{Sources, with_parents};
use std::collections::HashSet;

/// Drops the removals of what another package now has. If the project's code was searched, the other
/// removals become `info`, since each use that they break has its own alert.
pub(super) fn settle(
    reviews: &mut [PackageReview],
    own: &PackageReview,
    wheels: &Wheels<'_>,
    is_code_searched: bool,
) {
    let alerts = reviews.iter().chain([own]).flat_map(PackageReview::alerts);
    let used = alerts
        .filter(|it| it.broken_use().is_some())
        .filter_map(Alert::name);
    let used = HashSet::<String>::from_iter(used.flat_map(with_parents).map(str::to_owned));
    let commands = commands(reviews, wheels);

    for position in 0..reviews.len() {
        let name = reviews[position].name();
        let others = wheels
            .all()
            .filter(|(other, side, _)| *side == Side::New && reviews[*other].name() != name);
        let others = Vec::from_iter(others.map(|(_, _, code)| code));
        let review = &mut reviews[position];
        let (Some(delta), Some(old)) = (&review.delta, wheels.code(position, Side::Old)) else {
            continue;
        };
        let mut changes = Vec::from_iter(delta.api_changes().iter().enumerate());
        changes.retain(|(_, it)| it.is_sure() && !has_moved(it, old, &others));

        review.alerts.retain(|alert| match alert.kind() {
            AlertKind::ApiRemoved => false,
            AlertKind::ScriptRemoved => !alert.name().is_some_and(|name| commands.contains(name)),
            AlertKind::ContentRemoved => {
                !alert.path().is_some_and(|path| is_installed(path, &others))
            }
            _ => true,
        });
        review
            .alerts
            .extend(api_alert(changes.iter().map(|(_, change)| *change), delta));
        if is_code_searched {
            let is_used = |it: &ApiChange| {
                used.contains(it.name()) || it.also().iter().any(|name| used.contains(name))
            };
            review.unused_changes = changes
                .iter()
                .filter(|it| !is_used(it.1))
                .map(|it| it.0)
                .collect();
            review.alerts.iter_mut().for_each(Alert::demote_removal);
        }
    }
}

/// The commands that the changed packages install now.
fn commands(reviews: &[PackageReview], wheels: &Wheels<'_>) -> HashSet<String> {
    let deltas = reviews.iter().filter_map(PackageReview::delta);
    let entries = deltas
        .filter_map(|delta| delta.new_report().entry_points())
        .flatten();
    let new_wheels = wheels.all().filter(|(_, side, _)| *side == Side::New);
    let files = new_wheels
        .flat_map(|(_, _, code)| code.paths())
        .filter_map(command_at);
    let named = entries
        .filter(|entry| entry.is_script())
        .map(EntryPoint::name);
    named.chain(files).map(str::to_owned).collect()
}

/// Whether a change is the removal of a module, and other wheels have it with all that was in it.
fn has_moved(change: &ApiChange, old: &Code<'_>, others: &[&Code<'_>]) -> bool {
    let is_elsewhere = |module: &str| others.iter().any(|code| code.index().contains(module));
    let name = change.name();
    let is_inside = |module: &&str| with_parents(module).any(|it| it == name);
    old.index().contains(name)
        && is_elsewhere(name)
        && old
            .index()
            .names()
            .into_iter()
            .filter(is_inside)
            .all(is_elsewhere)
}

fn is_installed(path: &str, wheels: &[&Code<'_>]) -> bool {
    let wanted = layout::in_site_packages(path);
    let mut paths = wheels.iter().flat_map(|code| code.paths());
    wanted.is_some() && paths.any(|other| layout::in_site_packages(other) == wanted)
}

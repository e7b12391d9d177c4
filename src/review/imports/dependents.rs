//! Fetching the unchanged packages that an upgrade may break, and no others.

use super::losses::Upgrade;
use super::new_side::{Faults, NewSide};
use crate::fetch::Fetched;
use crate::review::pairing::Package;
use crate::review::sources::is_project_folder;
use crate::review::words::PackageChange;
use std::collections::BTreeSet;

/// With their positions.
pub(super) fn fetch(
    upgrades: &[Upgrade<'_>],
    side: &NewSide<'_>,
    faults: &mut Faults,
) -> Vec<(usize, Fetched)> {
    let mut positions = Vec::new();
    let mut requests = Vec::new();
    for position in wanted(upgrades, side, faults) {
        if let Some(release) = side.package(position).new
            && let Some(request) = faults.note(position, side.supply.request(release))
        {
            positions.push(position);
            requests.push(request.choice(side.choice.clone()));
        }
    }
    let results = positions.into_iter().zip(side.supply.fetch(&requests));
    results
        .filter_map(|(position, result)| Some((position, faults.note(position, result)?)))
        .collect()
}

/// Those that depend on a package which loses names. Without a graph, any may.
fn wanted(upgrades: &[Upgrade<'_>], side: &NewSide<'_>, faults: &mut Faults) -> BTreeSet<usize> {
    let unchanged = Vec::from_iter(
        (0..side.obtained.len()).filter(|it| is_unchanged_dependency(side.package(*it))),
    );
    let dependents_of = |upgrade: &Upgrade<'_>| {
        let mut dependents = unchanged.clone();
        if let Some(names) = side
            .supply
            .lock()
            .and_then(|lock| lock.dependents(side.name(upgrade.position)))
        {
            dependents.retain(|position| names.contains(&side.name(*position)));
        }
        dependents
    };

    let (sure, unsure): (Vec<_>, Vec<_>) = upgrades.iter().partition(|it| it.loses_public_names());
    let mut wanted = BTreeSet::from_iter(sure.into_iter().flat_map(dependents_of));
    for upgrade in unsure {
        let dependents = dependents_of(upgrade);
        if dependents.iter().all(|position| wanted.contains(position)) {
            continue;
        }
        if faults.note(
            upgrade.position,
            upgrade.loses_any_name(&side.verifier.engine),
        ) == Some(true)
        {
            wanted.extend(dependents);
        }
    }
    wanted
}

/// Some locks also have the project's own folder.
fn is_unchanged_dependency(package: &Package<'_>) -> bool {
    let is_local = package
        .new
        .and_then(|it| it.entry)
        .is_some_and(is_project_folder);
    package.change == PackageChange::Unchanged && !is_local
}

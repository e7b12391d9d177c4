//! From the compared packages to the alerts on their importers.

use super::breaks::{self, Break};
use super::dependents;
use super::importer::Importer;
use super::losses::Upgrade;
use super::modules::Modules;
use super::new_side::{Faults, NewSide};
use super::own_code::OwnCode;
use crate::fetch::Fetched;
use crate::limits::Limit;
use crate::review::compare;
use crate::review::package::PackageReview;
use crate::review::supply::has_no_wheel;
use crate::text::{counted, some_of};

/// `reviews` has one for each package. It gives the notes on what was not looked at.
pub(in crate::review) fn search(
    side: &NewSide<'_>,
    own_code: &OwnCode,
    reviews: &mut [PackageReview],
    project: &mut PackageReview,
) -> Vec<String> {
    let mut faults = Faults::default();
    for found in find_breaks(side, own_code, reviews, &mut faults) {
        match found.importer {
            Some(position) => reviews[position].alerts.push(found.alert(side)),
            None => project.alerts.push(found.alert(side)),
        }
    }

    let mut unseen = Vec::new();
    for (position, error) in faults.0 {
        if has_no_wheel(&error) || error.limit() == Some(Limit::Download) {
            unseen.push(side.name(position));
        } else {
            compare::fail(&mut reviews[position], error);
        }
    }
    let mut notes = Vec::from_iter(own_code.note());
    if !unseen.is_empty() {
        let packages = counted(unseen.len(), "unchanged package");
        notes.push(format!(
            "the imports of {packages} with no wheel, or too large a one, are not checked: {}",
            some_of(unseen)
        ));
    }
    notes
}

fn find_breaks(
    side: &NewSide<'_>,
    own_code: &OwnCode,
    reviews: &[PackageReview],
    faults: &mut Faults,
) -> Vec<Break> {
    let engine = &side.verifier.engine;
    let mut upgrades = Vec::new();
    let mut wheels = Vec::new();
    for (position, (obtained, review)) in side.obtained.iter().zip(reviews).enumerate() {
        if let (Some(new), Some(delta)) = (obtained.new_wheel(), review.delta()) {
            wheels.push((position, new.clone()));
            upgrades.extend(obtained.old_wheel().map(|old| Upgrade {
                position,
                old,
                new,
                delta,
            }));
        }
    }
    if upgrades.is_empty() {
        return Vec::new();
    }
    wheels.extend(dependents::fetch(&upgrades, side, faults));

    let read = engine.threads.map(&wheels, |(position, wheel)| {
        Importer::read(*position, wheel, &upgrades, side)
    });
    let mut importers = Vec::new();
    for ((position, _), importer) in wheels.iter().zip(read) {
        importers.extend(faults.note(*position, importer).flatten());
    }
    let found = engine.threads.map(&upgrades, |upgrade| {
        breaks::find(upgrade, &importers, &own_code.files, engine)
    });
    let mut breaks = Vec::new();
    for (upgrade, found) in upgrades.iter().zip(found) {
        breaks.extend(faults.note(upgrade.position, found).unwrap_or_default());
    }
    forget_what_moved(&mut breaks, &wheels, side);
    breaks
}

/// A project may be split, so that another package now has the module.
fn forget_what_moved(breaks: &mut Vec<Break>, wheels: &[(usize, Fetched)], side: &NewSide<'_>) {
    for (position, fetched) in wheels {
        if !breaks.is_empty()
            && let Ok(wheel) = fetched.target().open()
            && let Ok(modules) = Modules::list(&wheel, &side.verifier.engine)
        {
            let index = modules.index();
            breaks.retain(|it| {
                side.name(it.upgraded) == side.name(*position) || !index.contains(&it.dotted)
            });
        }
    }
}

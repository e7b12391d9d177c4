//! Deciding which old requirement became which new one.

use super::requirement_delta::{Declared, RequirementDelta};
use crate::cancel::Interruption;
use crate::format::{Field, Metadata};
use crate::sides::Sides;
use std::cmp::Ordering;
use std::collections::HashSet;

/// The values of Requires-Dist, sorted by name.
pub(super) fn declared_in(metadata: &Metadata, interruption: &Interruption) -> Vec<Declared> {
    let mut seen = HashSet::new();
    let mut declared = Vec::new();
    for header in interruption.until_due(metadata.all(Field::RequiresDist)) {
        if seen.insert(header.value()) {
            declared.push(Declared::parse(header.unfolded(), metadata.limits()));
        }
    }
    declared.sort_by(by_name);
    declared
}

fn by_name(a: &Declared, b: &Declared) -> Ordering {
    a.name().cmp(b.name())
}

pub(super) fn compare(
    declared: Sides<&[Declared]>,
    interruption: &Interruption,
) -> Vec<RequirementDelta> {
    let mut deltas = Vec::new();
    for of_one_project in interruption.until_due(declared.groups(by_name)) {
        let mut unpaired = of_one_project.map(without_repeats);
        let changed = take_changed(&mut unpaired);
        deltas.extend(changed.into_iter().map(|pair| RequirementDelta {
            old: Some(pair.old.clone()),
            new: Some(pair.new.clone()),
        }));
        deltas.extend(unpaired.old.into_iter().map(|old| RequirementDelta {
            old: Some(old.clone()),
            new: None,
        }));
        deltas.extend(unpaired.new.into_iter().map(|new| RequirementDelta {
            old: None,
            new: Some(new.clone()),
        }));
    }
    deltas
}

fn without_repeats(declared: &[Declared]) -> Vec<&Declared> {
    let mut seen = HashSet::new();
    declared.iter().filter(|one| seen.insert(*one)).collect()
}

/// Drops the requirements that both sides have, and pairs the others from the surest match down.
fn take_changed<'a>(unpaired: &mut Sides<Vec<&'a Declared>>) -> Vec<Sides<&'a Declared>> {
    let _unchanged = unpaired.take_partners(Some);
    let mut pairs = unpaired.take_partners(|declared| Some(declared.marker()));
    pairs.extend(unpaired.take_partners(|declared| Some(declared.needed_extras())));
    if unpaired.old.len() == 1 && unpaired.new.len() == 1 {
        pairs.push(Sides {
            old: unpaired.old.remove(0),
            new: unpaired.new.remove(0),
        });
    }
    pairs
}

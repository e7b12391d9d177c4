//! Entry points that differ, and their JSON.

use crate::cancel::Interruption;
use crate::diff::change::Change;
use crate::format::{EntryPoint, EntryPoints};
use crate::sides::Sides;
use serde::{Serialize, Serializer};
use std::cmp::Ordering;
use std::collections::BTreeSet;

/// An entry point that was added, removed or given another target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPointDelta {
    old: Option<EntryPoint>,
    new: Option<EntryPoint>,
}

impl EntryPointDelta {
    fn either_entry(&self) -> Option<&EntryPoint> {
        self.new.as_ref().or(self.old.as_ref())
    }

    /// The entry point's group.
    pub fn group(&self) -> &str {
        self.either_entry().map_or("", EntryPoint::group)
    }

    /// The entry point's name.
    pub fn name(&self) -> &str {
        self.either_entry().map_or("", EntryPoint::name)
    }

    /// What happened: [`Change::Added`], [`Change::Removed`] or [`Change::Modified`].
    pub fn change(&self) -> Change {
        Change::between(self.old.as_ref(), self.new.as_ref())
    }

    /// The old entry.
    pub fn old_entry(&self) -> Option<&EntryPoint> {
        self.old.as_ref()
    }

    /// The new entry.
    pub fn new_entry(&self) -> Option<&EntryPoint> {
        self.new.as_ref()
    }
}

#[derive(Serialize)]
struct EntryPointJson<'a> {
    group: &'a str,
    name: &'a str,
    change: &'static str,
    old: Option<&'a str>,
    new: Option<&'a str>,
}

impl Serialize for EntryPointDelta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = EntryPointJson {
            group: self.group(),
            name: self.name(),
            change: self.change().word_for_metadata(),
            old: self.old_entry().map(EntryPoint::value),
            new: self.new_entry().map(EntryPoint::value),
        };
        json.serialize(serializer)
    }
}

/// What an entry point's value means.
#[derive(PartialEq)]
struct Target<'a> {
    module: &'a str,
    attribute: Option<&'a str>,
    extras: BTreeSet<&'a str>,
}

impl<'a> Target<'a> {
    fn of(entry: &'a EntryPoint) -> Self {
        let mut extras = BTreeSet::new();
        // Collecting would first list them all, repeats included.
        extras.extend(entry.extras());
        Self {
            module: entry.module(),
            attribute: entry.attribute(),
            extras,
        }
    }
}

/// Of entries with one name, the last counts. The result is unfinished if the run is interrupted.
pub(in crate::diff) fn compare_entry_points(
    files: Sides<Option<&EntryPoints>>,
    interruption: &Interruption,
) -> Vec<EntryPointDelta> {
    let entries = files.map(|file| {
        let mut entries: Vec<&EntryPoint> = file.into_iter().flatten().collect();
        entries.sort_by(by_group_and_name);
        entries
    });
    let groups = entries
        .as_ref()
        .map(Vec::as_slice)
        .groups(by_group_and_name);
    let mut deltas = Vec::new();
    for with_one_name in interruption.until_due(groups) {
        let Sides { old, new } = with_one_name.map(|entries| entries.last().copied());
        if old.map(Target::of) != new.map(Target::of) {
            deltas.push(EntryPointDelta {
                old: old.cloned(),
                new: new.cloned(),
            });
        }
    }
    deltas
}

fn by_group_and_name(a: &&EntryPoint, b: &&EntryPoint) -> Ordering {
    let by_group = a.group().cmp(b.group());
    by_group.then_with(|| a.name().cmp(b.name()))
}

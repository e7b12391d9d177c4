//! Entry points that differ, and their JSON.

use crate::diff::change::Change;
use crate::engine::Interruption;
use crate::format::{EntryPoint, EntryPoints};
use crate::sides::Sides;
use serde::ser::{Serialize, SerializeStruct, Serializer};
use std::cmp::Ordering;
use std::collections::HashSet;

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

impl Serialize for EntryPointDelta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut json = serializer.serialize_struct("EntryPointDelta", 5)?;
        json.serialize_field("group", self.group())?;
        json.serialize_field("name", self.name())?;
        json.serialize_field("change", self.change().word_for_metadata())?;
        json.serialize_field("old", &self.old_entry().map(EntryPoint::value))?;
        json.serialize_field("new", &self.new_entry().map(EntryPoint::value))?;
        json.end()
    }
}

/// What an entry point's value means: its module, its attribute and its extras.
fn target(entry: &EntryPoint) -> (&str, Option<&str>, HashSet<&str>) {
    (entry.module(), entry.attribute(), entry.extras().collect())
}

/// If a name repeats in a group, the last entry wins. The result is unfinished if the run is interrupted.
pub(in crate::diff) fn compare_entry_points(
    files: Sides<Option<&EntryPoints>>,
    interruption: &Interruption,
) -> Vec<EntryPointDelta> {
    let entries = files.map(|file| {
        let mut entries: Vec<&EntryPoint> = file.into_iter().flatten().collect();
        entries.sort_by(by_group_and_name);
        entries
    });
    let entries = entries.as_ref().map(Vec::as_slice);
    let mut deltas = Vec::new();
    for with_one_name in interruption.until_due(entries.groups(by_group_and_name)) {
        let Sides { old, new } = with_one_name.map(|entries| entries.last().copied());
        if old.map(target) != new.map(target) {
            deltas.push(EntryPointDelta {
                old: old.cloned(),
                new: new.cloned(),
            });
        }
    }
    deltas
}

fn by_group_and_name(a: &&EntryPoint, b: &&EntryPoint) -> Ordering {
    (a.group(), a.name()).cmp(&(b.group(), b.name()))
}

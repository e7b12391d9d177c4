use super::Change;
use crate::format::{EntryPoint, EntryPoints};
use std::collections::{BTreeMap, BTreeSet};

/// An entry point that was added, removed or given another target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPointDelta {
    group: String,
    name: String,
    old: Option<EntryPoint>,
    new: Option<EntryPoint>,
}

impl EntryPointDelta {
    /// Its group.
    pub fn group(&self) -> &str {
        &self.group
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// [`Change::Added`], [`Change::Removed`] or [`Change::Modified`].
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

pub(super) fn compare(
    old: Option<&EntryPoints>,
    new: Option<&EntryPoints>,
) -> Vec<EntryPointDelta> {
    fn target(entry: &EntryPoint) -> (&str, Option<&str>, BTreeSet<&str>) {
        (entry.module(), entry.attribute(), entry.extras().collect())
    }
    let mut entries: BTreeMap<(&str, &str), [Option<&EntryPoint>; 2]> = BTreeMap::new();
    for (side, file) in [old, new].into_iter().enumerate() {
        for entry in file.into_iter().flat_map(EntryPoints::entries) {
            entries.entry((entry.group(), entry.name())).or_default()[side] = Some(entry);
        }
    }
    let changed = entries
        .into_iter()
        .filter(|(_, [old, new])| old.map(target) != new.map(target));
    changed
        .map(|((group, name), [old, new])| EntryPointDelta {
            group: group.into(),
            name: name.into(),
            old: old.cloned(),
            new: new.cloned(),
        })
        .collect()
}

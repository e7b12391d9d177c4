//! The lines that alerts and API changes point to. They are never folded.

use crate::diff::files::FileDelta;
use crate::diff::location::Location;
use crate::diff::text::Unit;
use crate::sides::Side;
use foldhash::HashSet;
use std::sync::Arc;

pub(in crate::diff) struct ProtectedLines(foldhash::HashMap<Arc<str>, HashSet<(Side, usize)>>);

/// Those of one file.
#[derive(Clone, Copy)]
pub(super) struct FilePins<'a> {
    old: Option<&'a HashSet<(Side, usize)>>,
    new: Option<&'a HashSet<(Side, usize)>>,
}

impl ProtectedLines {
    pub fn at<'a>(locations: impl Iterator<Item = &'a Location>) -> Self {
        let mut pins = Self(foldhash::HashMap::default());
        for Location { side, path, line } in locations {
            let lines = pins.0.entry(Arc::clone(path)).or_default();
            lines.extend(line.map(|line| (*side, line)));
        }
        pins
    }

    pub(super) fn in_file(&self, file: &FileDelta) -> FilePins<'_> {
        let on = |side| self.0.get(file.path_on(side)?);
        FilePins {
            old: on(Side::Old),
            new: on(Side::New),
        }
    }
}

impl FilePins<'_> {
    pub fn hold(self, unit: Unit<'_>) -> bool {
        let (old, new) = match unit {
            Unit::Unchanged(_) => return false,
            Unit::Pair { old, new } => (old.old_number(), new.new_number()),
            Unit::Removed(line) | Unit::Added(line) => (line.old_number(), line.new_number()),
        };
        let has = |lines: Option<&HashSet<_>>, side, number: Option<usize>| {
            lines
                .zip(number)
                .is_some_and(|(lines, number)| lines.contains(&(side, number)))
        };
        has(self.old, Side::Old, old) || has(self.new, Side::New, new)
    }
}

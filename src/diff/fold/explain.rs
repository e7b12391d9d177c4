//! Describing each changed line as edits.

use crate::diff::align::{self, Unit};
use crate::diff::words::{self, is_word, tokens};
use crate::diff::{Hunk, LineKind};

/// An edit is shown in full, so a longer one is never folded.
const LONGEST_EDIT: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Edit<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub whole_line: bool,
}

/// A hunk's units, each with the edits that make up all of its change for as long as it counts as folded.
pub(super) struct Explained<'a> {
    pub hunk: &'a Hunk,
    pub units: Vec<(Unit<'a>, Option<Vec<Edit<'a>>>)>,
}

impl<'a> Explained<'a> {
    pub fn of(hunk: &'a Hunk) -> Self {
        let mut explained = Self {
            hunk,
            units: align::units(hunk)
                .into_iter()
                .map(|unit| (unit, edits(unit)))
                .collect(),
        };
        explained.keep_folded(|_| true);
        explained
    }

    pub fn folded_edits(&self) -> impl Iterator<Item = Edit<'a>> {
        self.units
            .iter()
            .filter_map(|(_, edits)| edits.as_ref())
            .flatten()
            .copied()
    }

    pub fn folded_lines(&self) -> u64 {
        let folded = self.units.iter().filter(|(_, edits)| edits.is_some());
        folded
            .map(|(unit, _)| if matches!(unit, Unit::Pair(..)) { 2 } else { 1 })
            .sum()
    }

    /// Unfolds every line that has an edit for which `repeated` does not hold.
    pub fn keep_folded(&mut self, repeated: impl Fn(&Edit<'a>) -> bool) {
        for (_, edits) in &mut self.units {
            edits.take_if(|edits| !edits.iter().all(&repeated));
        }
        // A run of new lines is folded whole or not at all: without its `)` and `else:`, new code cannot be read.
        let is_single = |unit: &Unit<'_>| matches!(unit, Unit::Single(_));
        for run in self
            .units
            .chunk_by_mut(|a, b| is_single(&a.0) && is_single(&b.0))
        {
            if run.iter().any(|(_, edits)| edits.is_none()) {
                run.iter_mut().for_each(|(_, edits)| *edits = None);
            }
        }
    }
}

fn edits(unit: Unit<'_>) -> Option<Vec<Edit<'_>>> {
    fn edit<'a>(old: &'a [u8], new: &'a [u8], whole_line: bool) -> Option<Edit<'a>> {
        let text = |bytes: &'a [u8]| {
            str::from_utf8(bytes)
                .ok()
                .filter(|text| text.len() <= LONGEST_EDIT)
        };
        Some(Edit {
            old: text(old)?,
            new: text(new)?,
            whole_line,
        })
    }
    match unit {
        Unit::Unchanged(_) => None,
        Unit::Single(line) if line.kind == LineKind::Added => {
            Some(vec![edit(b"", line.text, true)?])
        }
        Unit::Single(line) => Some(vec![edit(line.text, b"", true)?]),
        Unit::Pair(old, new) => {
            let anchored = words::edits(old.text, new.text)
                .into_iter()
                .map(|(before, after)| {
                    let (left, right) = if before.is_empty() || after.is_empty() {
                        anchor(&old.text[..before.start], &old.text[before.end..])
                    } else {
                        (0, 0)
                    };
                    let old_text = &old.text[before.start - left..before.end + right];
                    edit(
                        old_text,
                        new.text
                            .get(after.start.checked_sub(left)?..after.end + right)?,
                        false,
                    )
                });
            anchored
                .collect::<Option<Vec<_>>>()
                .filter(|edits| !edits.is_empty())
        }
    }
}

/// How many bytes to the left and right to add to an insertion or deletion, so that it tells where it applies:
/// `str` → `builtins.str` says more than nothing → `builtins.`.
fn anchor(left: &[u8], right: &[u8]) -> (usize, usize) {
    match (tokens(left).next_back(), tokens(right).next()) {
        (_, Some(next)) if is_word(next[0]) => (0, next.len()),
        (Some(previous), _) => (previous.len(), 0),
        (None, next) => (0, next.map_or(0, <[u8]>::len)),
    }
}

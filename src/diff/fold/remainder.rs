//! The hunks that are left after folding, and the samples of what was folded.

use super::explain::{Edit, Explained};
use crate::diff::align::Unit;
use crate::diff::hunks::CONTEXT;
use crate::diff::{Hunk, Line, LineKind};

fn is_change(line: &Line<'_>) -> bool {
    matches!(line.kind, LineKind::Removed | LineKind::Added)
}

/// The lines of some units, with each run of changes in git's order. `shown` tells which changes stay changes.
fn lines<'a>(units: impl Iterator<Item = (Unit<'a>, bool)>) -> Vec<Line<'a>> {
    let mut lines: Vec<Line<'a>> = Vec::new();
    for (unit, shown) in units {
        let (old, new) = match unit {
            Unit::Unchanged(line) => {
                lines.push(line);
                continue;
            }
            Unit::Pair(old, new) => {
                let before = (old.before.0, new.before.1);
                (Some(Line { before, ..old }), Some(Line { before, ..new }))
            }
            Unit::Single(line) if line.kind == LineKind::Removed => (Some(line), None),
            Unit::Single(line) => (None, Some(line)),
        };
        lines.extend(old.filter(|_| shown));
        lines.extend(new.map(|new| {
            if shown {
                new
            } else {
                Line {
                    kind: LineKind::Folded,
                    ..new
                }
            }
        }));
    }
    for run in lines.chunk_by_mut(|a, b| is_change(a) && is_change(b)) {
        run.sort_by_key(|line| line.kind == LineKind::Added);
    }
    lines
}

/// The changes that are not folded, with context around them as in any hunk.
pub(super) fn hunks(explained: &Explained<'_>) -> Vec<Hunk> {
    if explained.folded_lines() == 0 {
        return vec![explained.hunk.clone()];
    }
    let lines = lines(
        explained
            .units
            .iter()
            .map(|(unit, edits)| (*unit, edits.is_none())),
    );
    let changes = Vec::from_iter((0..lines.len()).filter(|index| is_change(&lines[*index])));
    let groups = changes
        .chunk_by(|a, b| b - a <= 2 * CONTEXT + 1)
        .map(|group| {
            let range = group[0].saturating_sub(CONTEXT)
                ..lines.len().min(group[group.len() - 1] + CONTEXT + 1);
            Hunk::new(&explained.hunk.function, lines[range].iter().copied())
        });
    groups.collect()
}

/// The first line that has an edit, between its neighbours.
pub(super) fn sample(explained: &Explained<'_>, edit: Edit<'_>) -> Option<Hunk> {
    let at = explained
        .units
        .iter()
        .position(|(_, edits)| edits.as_ref().is_some_and(|edits| edits.contains(&edit)))?;
    let near = explained
        .units
        .iter()
        .enumerate()
        .skip(at.saturating_sub(1))
        .take_while(|(index, _)| *index <= at + 1);
    let lines = lines(near.map(|(index, (unit, edits))| (*unit, index == at || edits.is_none())));
    Some(Hunk::new(&explained.hunk.function, lines))
}

//! The hunks that are left after folding, and the samples of what was folded.

use super::edit::{EditId, LONGEST_LINE};
use super::explain::{ExplainedHunk, ExplainedLine};
use crate::diff::text::{AlignedLine, CONTEXT_LINES, Hunk, Line, LineKind};
use std::ops::Range;

/// The changes that are not folded, with context around them as in any hunk.
pub(super) fn remaining_hunks(explained: &ExplainedHunk<'_>) -> Vec<Hunk> {
    let hunk = explained.alignment.hunk;
    let folded = explained.folded_lines();
    let folded_lines = folded.old + folded.new;
    if folded_lines == 0 {
        return vec![hunk.clone()];
    }
    if folded_lines == hunk.count(LineKind::Added) + hunk.count(LineKind::Removed) {
        return Vec::new();
    }
    let lines = lines_of(explained.lines());
    let ranges = changes_with_context(&lines).into_iter();
    ranges.map(|range| hunk.with_lines(&lines[range])).collect()
}

fn changes_with_context(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if !line.kind.is_change() {
            continue;
        }
        let start = index.saturating_sub(CONTEXT_LINES);
        let end = lines.len().min(index + 1 + CONTEXT_LINES);
        match ranges.last_mut() {
            Some(last) if start <= last.end => last.end = end,
            _ => ranges.push(start..end),
        }
    }
    ranges
}

/// The sample for an edit: the first line that has the edit, with the line before and the line after.
pub(super) fn sample(explained: &ExplainedHunk<'_>, edit: EditId) -> Option<Hunk> {
    let mut rest = explained.lines();
    let mut previous = None;
    let mut found = rest.next()?;
    while !found.edit_ids.contains(&edit) {
        previous = Some(found);
        found = rest.next()?;
    }
    // Clearing the edits makes the line appear as a change instead of as folded.
    found.edit_ids = &[];
    let shown = [previous, Some(found), rest.next()];
    let mut lines = lines_of(shown.into_iter().flatten());
    lines.retain(|line| line.text.len() <= LONGEST_LINE);
    Some(explained.alignment.hunk.with_lines(&lines))
}

/// The lines to show. A folded pair keeps only its new line, as context. Each run of changes has its removed lines
/// first, as in git.
fn lines_of<'a>(explained: impl Iterator<Item = ExplainedLine<'a>>) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for ExplainedLine { aligned, edit_ids } in explained {
        let is_folded = !edit_ids.is_empty();
        let as_shown = |mut new: Line<'a>| {
            if is_folded {
                new.kind = LineKind::Folded;
            }
            new
        };
        match aligned {
            AlignedLine::Unchanged(line) => lines.push(line),
            AlignedLine::Removed(_) if is_folded => {}
            AlignedLine::Removed(old) => lines.push(old),
            AlignedLine::Added(new) => lines.push(as_shown(new)),
            AlignedLine::Pair { mut old, mut new } => {
                // Either line may become the first of a hunk, whose header needs the position on both sides.
                old.position.new = new.position.new;
                new.position.old = old.position.old;
                if !is_folded {
                    lines.push(old);
                }
                lines.push(as_shown(new));
            }
        }
    }
    for run in lines.chunk_by_mut(|a, b| a.kind.is_change() && b.kind.is_change()) {
        run.sort_by_key(|line| line.kind == LineKind::Added);
    }
    lines
}

//! Records the edits that make up each changed line of a file, and tracks which lines are folded.

use super::edit::{Edit, EditId, EditTable, edits_of};
use crate::diff::files::FileDelta;
use crate::diff::location::Location;
use crate::diff::text::{AlignedLine, Alignment, Hunk, Line, LineKind, Role, StepBudget};
use crate::sides::{Side, Sides};
use foldhash::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

/// Each new distinct edit costs this many steps, which bounds the memory that the edits take.
const STEPS_PER_DISTINCT_EDIT: u64 = 1024;

/// The lines that alerts and API changes point to, by side and path. These lines are never folded.
pub(in crate::diff) struct ProtectedLines(HashMap<(Side, Arc<str>), HashSet<usize>>);

/// The numbers of the protected lines on each side of one file.
type ProtectedInFile<'a> = Sides<Option<&'a HashSet<usize>>>;

impl ProtectedLines {
    pub fn at<'a>(locations: impl Iterator<Item = &'a Location>) -> Self {
        let mut protected = Self(HashMap::default());
        for Location { side, path, line } in locations {
            let lines = protected.0.entry((*side, Arc::clone(path))).or_default();
            lines.extend(*line);
        }
        protected
    }

    fn in_file(&self, file: &FileDelta) -> ProtectedInFile<'_> {
        let on = |side| self.0.get(&(side, file.path_on(side)?.into()));
        Sides {
            old: on(Side::Old),
            new: on(Side::New),
        }
    }
}

fn is_protected(aligned: AlignedLine<'_>, protected: ProtectedInFile<'_>) -> bool {
    let has = |line: Line<'_>| {
        let (side, number) = line.place();
        protected.get(side).is_some_and(|it| it.contains(&number))
    };
    match aligned {
        AlignedLine::Unchanged(_) => false,
        AlignedLine::Pair { old, new } => has(old) || has(new),
        AlignedLine::Removed(line) | AlignedLine::Added(line) => has(line),
    }
}

/// The hunks of a file, with the edits that explain their changed lines.
pub(super) struct ExplainedFile<'a> {
    pub delta: &'a FileDelta,
    /// The edits that the ids in `hunks` refer to, until `renumber` moves them to the shared table.
    own_edits: Vec<Edit<'a>>,
    pub hunks: Vec<ExplainedHunk<'a>>,
}

impl<'a> ExplainedFile<'a> {
    pub fn of(delta: &'a FileDelta, protected: &ProtectedLines, budget: &mut StepBudget) -> Self {
        let protected = protected.in_file(delta);
        let mut table = EditTable::default();
        let explain = |hunk| ExplainedHunk::of(hunk, protected, &mut table, budget);
        Self {
            delta,
            hunks: delta.hunks().iter().map(explain).collect(),
            own_edits: table.edits,
        }
    }

    /// Moves the file's edits into the table that all files share.
    pub fn renumber(&mut self, shared: &mut EditTable<'a>) {
        let own_edits = std::mem::take(&mut self.own_edits);
        let shared_ids: Vec<EditId> = own_edits.into_iter().map(|edit| shared.add(edit)).collect();
        self.replace_ids(&shared_ids);
    }

    /// Renumbers the edits. `new_ids` is indexed by the present ids.
    pub fn replace_ids(&mut self, new_ids: &[EditId]) {
        for hunk in &mut self.hunks {
            for id in &mut hunk.edit_ids {
                *id = new_ids[*id as usize];
            }
        }
    }

    pub fn folded_lines(&self) -> Sides<u64> {
        let mut total = Sides { old: 0, new: 0 };
        for lines in self.hunks.iter().map(ExplainedHunk::folded_lines) {
            total.old += lines.old;
            total.new += lines.new;
        }
        total
    }
}

pub(super) struct ExplainedHunk<'a> {
    pub alignment: Alignment<'a>,
    /// The edits of all aligned lines, one after the other.
    edit_ids: Vec<EditId>,
    /// For each aligned line, its part of `edit_ids`, which is empty unless the line is folded.
    line_edits: Vec<Range<u32>>,
    /// The number of pairs of equal lines, which git's diff algorithm sometimes reports as changed. Such a pair is
    /// folded without an edit.
    equal_pairs: u64,
}

/// An aligned line with the edits that fold it, if any do.
#[derive(Clone, Copy)]
pub(super) struct ExplainedLine<'a> {
    pub aligned: AlignedLine<'a>,
    pub edit_ids: &'a [EditId],
}

impl<'a> ExplainedHunk<'a> {
    fn of(
        hunk: &'a Hunk,
        protected: ProtectedInFile<'_>,
        table: &mut EditTable<'a>,
        budget: &mut StepBudget,
    ) -> Self {
        let alignment = Alignment::of(hunk, budget);
        let mut edit_ids = Vec::new();
        let mut line_edits = vec![0..0; alignment.roles.len()];
        let mut equal_pairs = 0;
        for (aligned, range) in alignment.lines().zip(&mut line_edits) {
            if budget.is_interrupted() {
                break;
            }
            if matches!(aligned, AlignedLine::Pair { old, new } if old.text() == new.text()) {
                equal_pairs += 1;
            } else if !is_protected(aligned, protected)
                && let Some(ids) = ids_of_line(aligned, table, budget)
            {
                range.start = edit_ids.len() as u32;
                edit_ids.extend(ids);
                range.end = edit_ids.len() as u32;
            }
        }
        let mut explained = Self {
            alignment,
            edit_ids,
            line_edits,
            equal_pairs,
        };
        explained.unfold_partial_runs();
        explained
    }

    pub fn lines(&self) -> impl Iterator<Item = ExplainedLine<'_>> {
        let lines = self.alignment.lines().zip(&self.line_edits);
        lines.map(|(aligned, range)| ExplainedLine {
            aligned: equal_as_context(aligned),
            edit_ids: ids_in(&self.edit_ids, range),
        })
    }

    /// The edits of the folded lines, once for each occurrence.
    pub fn folded_edits(&self) -> impl Iterator<Item = EditId> {
        let ids = |range| ids_in(&self.edit_ids, range);
        self.line_edits.iter().flat_map(ids).copied()
    }

    pub fn folded_lines(&self) -> Sides<u64> {
        let mut lines = Sides {
            old: self.equal_pairs,
            new: self.equal_pairs,
        };
        for (role, edits) in self.alignment.roles.iter().zip(&self.line_edits) {
            if !edits.is_empty() {
                lines.old += u64::from(*role != Role::Added);
                lines.new += u64::from(*role != Role::Removed);
            }
        }
        lines
    }

    /// Unfolds every line that has an edit which is not repeated.
    pub fn keep_folded(&mut self, is_repeated: impl Fn(EditId) -> bool) {
        for range in &mut self.line_edits {
            let ids = ids_in(&self.edit_ids, range);
            if !ids.iter().copied().all(&is_repeated) {
                *range = 0..0;
            }
        }
        self.unfold_partial_runs();
    }

    /// Unfolds each run of added or removed lines that is only partly folded, since new code is unreadable without its
    /// common lines, such as `)` and `else:`.
    fn unfold_partial_runs(&mut self) {
        let is_single = |role: &Role| matches!(role, Role::Removed | Role::Added);
        let roles = &self.alignment.roles;
        let mut start = 0;
        for run in roles.chunk_by(|a, b| is_single(a) && is_single(b)) {
            let edits = &mut self.line_edits[start..start + run.len()];
            if edits.iter().any(Range::is_empty) {
                edits.fill(0..0);
            }
            start += run.len();
        }
    }
}

fn equal_as_context(aligned: AlignedLine<'_>) -> AlignedLine<'_> {
    match aligned {
        AlignedLine::Pair { old, mut new } if old.text() == new.text() => {
            new.kind = LineKind::Context;
            new.position.old = old.position.old;
            AlignedLine::Unchanged(new)
        }
        _ => aligned,
    }
}

fn ids_in<'a>(edit_ids: &'a [EditId], range: &Range<u32>) -> &'a [EditId] {
    &edit_ids[range.start as usize..range.end as usize]
}

fn ids_of_line<'a>(
    aligned: AlignedLine<'a>,
    table: &mut EditTable<'a>,
    budget: &mut StepBudget,
) -> Option<Vec<EditId>> {
    let mut ids = Vec::new();
    for edit in edits_of(aligned, budget)? {
        match table.id_of(edit) {
            Some(id) => ids.push(id),
            None if budget.spend(STEPS_PER_DISTINCT_EDIT) => ids.push(table.add(edit)),
            None => return None,
        }
    }
    Some(ids)
}

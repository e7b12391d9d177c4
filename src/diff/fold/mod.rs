//! Folding: an edit that repeats across a wheel is shown once, and the lines that only such edits changed are hidden.
//! This file chooses the edits that repeat often enough.

mod edit;
mod explain;
mod remainder;
mod repeated_edit;

pub use repeated_edit::RepeatedEdit;

pub(super) use explain::ProtectedLines;

use super::files::{ChangedLines, FileDelta, KeptHunks};
use super::text::{Hunk, StepBudget};
use crate::engine::{Engine, Interruption};
use edit::{EditId, EditTable};
use explain::ExplainedFile;
use std::cmp::Reverse;

/// An edit must occur at least this many times in folded lines.
const LEAST_COUNT: u64 = 10;
/// An edit must also occur at least once per this many changed lines, since in a huge diff even one new parameter
/// occurs dozens of times.
const LINES_PER_COUNT: u64 = 500;
/// The most edits that are folded. A person must be able to read them all.
const MOST_EDITS: usize = 40;
/// Folding is done only if it hides at least this many lines, and at least a fifth of the changed lines.
const LEAST_FOLDED_LINES: u64 = 40;
const MOST_LINES_PER_FOLDED_LINE: u64 = 5;
/// Each file's step budget is `STEPS_PER_FILE`, plus a share of the stage's budget in proportion to its size. That
/// share is at least `LEAST_STEPS_PER_BYTE` steps per byte.
const STEPS_PER_FILE: u64 = 1 << 15;
const LEAST_STEPS_PER_BYTE: u64 = 8;

/// The number of changed lines in the files that repeated edits are looked for in.
pub(super) fn foldable_lines(files: &[FileDelta]) -> u64 {
    let foldable = files.iter().filter(|file| file.is_foldable());
    foldable.map(FileDelta::changed_lines).sum()
}

/// Finds the repeated edits, and folds the files that have some. The result is unfinished if the
/// run is interrupted.
pub(super) fn fold(
    files: &mut [FileDelta],
    protected: &ProtectedLines,
    kept: KeptHunks,
    engine: &Engine,
) -> Vec<RepeatedEdit> {
    let interruption = &engine.interruption;
    let changed_lines = foldable_lines(files);
    if changed_lines < LEAST_FOLDED_LINES {
        return Vec::new();
    }
    let mut files: Vec<_> = files.iter_mut().filter(|file| file.is_foldable()).collect();

    let mut explained = explain(&files, protected, engine);
    let mut table = EditTable::default();
    for file in interruption.until_due(&mut explained) {
        file.renumber(&mut table);
    }
    let least_count = LEAST_COUNT.max(changed_lines / LINES_PER_COUNT);
    let counts = count_edits(&explained, &table);
    let merged_ids = edit::merge_by_literal(&counts, least_count, &mut table);
    for file in &mut explained {
        file.replace_ids(&merged_ids);
    }
    let repeated = drop_rare_edits(&mut explained, &table, least_count, interruption);

    let folded = explained.iter().map(ExplainedFile::folded_lines);
    let folded_lines: u64 = folded.map(|lines| lines.old + lines.new).sum();
    let is_worth_it = !repeated.is_empty()
        && folded_lines >= LEAST_FOLDED_LINES
        && folded_lines * MOST_LINES_PER_FOLDED_LINE >= changed_lines;
    if !is_worth_it || interruption.is_due() {
        return Vec::new();
    }

    let counts = count_edits(&explained, &table);
    let mut edits = Vec::new();
    for id in interruption.until_due(repeated) {
        let count = counts[id as usize];
        edits.extend(RepeatedEdit::new(id, count, &table, &explained));
    }
    let left_of = |file: &ExplainedFile<'_>| remaining_lines(file, kept, interruption);
    let remainders = engine.threads.map(&explained, left_of);
    for (file, remaining) in files.iter_mut().zip(remainders) {
        file.remaining = remaining;
    }
    edits
}

fn explain<'a>(
    files: &'a [&mut FileDelta],
    protected: &ProtectedLines,
    engine: &Engine,
) -> Vec<ExplainedFile<'a>> {
    let size_of = |file: &FileDelta| file.hunks().iter().map(Hunk::size).sum::<u64>();
    let total_size: u64 = files.iter().map(|file| size_of(file)).sum();
    let steps_per_byte = LEAST_STEPS_PER_BYTE.max(StepBudget::FOR_A_STAGE / total_size.max(1));
    engine.threads.map(files, |file| {
        let steps = STEPS_PER_FILE + steps_per_byte * size_of(file);
        let budget = &mut StepBudget::new(steps, &engine.interruption);
        ExplainedFile::of(file, protected, budget)
    })
}

/// Unfolds the lines that have a rare edit, and returns the repeated edits, the most frequent first.
///
/// Dropping a rare edit unfolds lines, which can make another edit rare, so this repeats until
/// nothing changes.
fn drop_rare_edits(
    files: &mut [ExplainedFile<'_>],
    table: &EditTable<'_>,
    least_count: u64,
    interruption: &Interruption,
) -> Vec<EditId> {
    while !interruption.is_due() {
        let counts = count_edits(files, table);
        let repeated = most_repeated(&counts, table, least_count);
        if repeated.len() == counts.iter().filter(|count| **count > 0).count() {
            return repeated;
        }

        let mut is_repeated = vec![false; counts.len()];
        for id in repeated {
            is_repeated[id as usize] = true;
        }
        for hunk in files.iter_mut().flat_map(|file| &mut file.hunks) {
            hunk.keep_folded(|id| is_repeated[id as usize]);
        }
    }
    Vec::new()
}

/// How often each edit occurs in folded lines, by its id.
fn count_edits(files: &[ExplainedFile<'_>], table: &EditTable<'_>) -> Vec<u64> {
    let mut counts = vec![0; table.edits.len()];
    for hunk in files.iter().flat_map(|file| &file.hunks) {
        for id in hunk.folded_edits() {
            counts[id as usize] += 1;
        }
    }
    counts
}

fn most_repeated(counts: &[u64], table: &EditTable<'_>, least_count: u64) -> Vec<EditId> {
    let mut repeated = Vec::new();
    for (index, &count) in counts.iter().enumerate() {
        if count < least_count {
            continue;
        }
        // An edit whose reverse occurs at least half as often is noise from pairing unrelated lines, or moved code.
        let reverse = table.id_of(table.edits[index].reversed());
        let undone = reverse.map_or(0, |id| counts[id as usize]);
        if count > 2 * undone {
            repeated.push(index as EditId);
        }
    }
    repeated.sort_unstable_by_key(|&id| (Reverse(counts[id as usize]), table.edits[id as usize]));
    repeated.truncate(MOST_EDITS);
    repeated
}

/// The changed lines of a file that remain after folding, or `None` if none of its lines is folded.
fn remaining_lines(
    file: &ExplainedFile<'_>,
    kept: KeptHunks,
    interruption: &Interruption,
) -> Option<ChangedLines> {
    let folded = file.folded_lines();
    if folded.old + folded.new == 0 {
        return None;
    }
    let mut hunks = Vec::new();
    if kept == KeptHunks::All {
        for hunk in interruption.until_due(&file.hunks) {
            hunks.extend(remainder::remaining_hunks(hunk));
        }
    }
    Some(ChangedLines {
        insertions: file.delta.insertions() - folded.new,
        deletions: file.delta.deletions() - folded.old,
        hunks,
    })
}

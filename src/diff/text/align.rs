//! Pairs each removed line with the added line that it became.

use super::hunk::{Hunk, Line, LineKind, Run, count_in};
use super::step_budget::StepBudget;
use super::words::{is_word, tokens};
use crate::sides::Sides;
use std::iter::repeat_n;

/// Two lines that share less than this fraction of their words do not count as similar.
const LEAST_SIMILARITY: f32 = 0.4;
/// The lines of a block that would need more comparisons than this are paired by position.
const MOST_COMPARISONS: usize = 1 << 20;
const STEPS_PER_COMPARISON: u64 = 4;

/// A context line, a pair of a removed and an added line, or a changed line without a partner.
#[derive(Clone, Copy)]
pub(crate) enum AlignedLine<'a> {
    Unchanged(Line<'a>),
    Pair { old: Line<'a>, new: Line<'a> },
    Removed(Line<'a>),
    Added(Line<'a>),
}

/// The variant of an [`AlignedLine`], which takes one byte to store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Unchanged,
    Pair,
    Removed,
    Added,
}

/// A hunk's lines with removed and added ones paired. Each side keeps its order.
pub(crate) struct Alignment<'a> {
    pub hunk: &'a Hunk,
    /// The role of each aligned line.
    pub roles: Vec<Role>,
}

impl<'a> Alignment<'a> {
    pub fn of(hunk: &'a Hunk, budget: &mut StepBudget) -> Self {
        let mut roles = Vec::new();
        let both_change = |a: &Run, b: &Run| a.kind.is_change() && b.kind.is_change();
        for block in hunk.runs().chunk_by(both_change) {
            if block[0].kind.is_change() {
                align_block(hunk, block, budget, &mut roles);
            } else {
                roles.extend(repeat_n(Role::Unchanged, block[0].line_count as usize));
            }
        }
        Self { hunk, roles }
    }

    pub fn lines(&self) -> impl Iterator<Item = AlignedLine<'a>> {
        let runs = self.hunk.runs();
        let mut unchanged = lines_where(self.hunk, runs, |kind| !kind.is_change());
        let mut removed = lines_where(self.hunk, runs, |kind| kind == LineKind::Removed);
        let mut added = lines_where(self.hunk, runs, |kind| kind == LineKind::Added);
        self.roles.iter().map_while(move |role| match role {
            Role::Unchanged => unchanged.next().map(AlignedLine::Unchanged),
            Role::Removed => removed.next().map(AlignedLine::Removed),
            Role::Added => added.next().map(AlignedLine::Added),
            Role::Pair => Some(AlignedLine::Pair {
                old: removed.next()?,
                new: added.next()?,
            }),
        })
    }
}

fn lines_where<'a>(
    hunk: &'a Hunk,
    runs: &'a [Run],
    is_wanted: fn(LineKind) -> bool,
) -> impl Iterator<Item = Line<'a>> {
    let wanted = runs.iter().filter(move |run| is_wanted(run.kind));
    wanted.flat_map(|run| hunk.lines_of(run))
}

/// Adds the roles for changed lines that have no context between them.
fn align_block(hunk: &Hunk, block: &[Run], budget: &mut StepBudget, roles: &mut Vec<Role>) {
    let removed = count_in(block, LineKind::Removed);
    let added = count_in(block, LineKind::Added);
    let comparisons = removed.saturating_mul(added);
    let has_choice = (2..=MOST_COMPARISONS).contains(&comparisons);
    if !has_choice || !budget.spend(comparisons as u64 * STEPS_PER_COMPARISON) {
        let pairs = removed.min(added);
        roles.extend(repeat_n(Role::Pair, pairs));
        add_gap(removed - pairs, added - pairs, roles);
        return;
    }

    let word_sets = |is_wanted| {
        let lines = lines_where(hunk, block, is_wanted);
        lines.map(|line| WordSet::of(line.text())).collect()
    };
    let old_lines: Vec<WordSet> = word_sets(|kind| kind == LineKind::Removed);
    let new_lines: Vec<WordSet> = word_sets(|kind| kind == LineKind::Added);
    let (mut next_old, mut next_new) = (0, 0);
    for Sides { old, new } in best_pairs(&old_lines, &new_lines) {
        add_gap(old - next_old, new - next_new, roles);
        roles.push(Role::Pair);
        (next_old, next_new) = (old + 1, new + 1);
    }
    add_gap(removed - next_old, added - next_new, roles);
}

/// Adds the roles for lines without a similar partner. Such lines are paired by position if their counts are equal.
fn add_gap(removed: usize, added: usize, roles: &mut Vec<Role>) {
    if removed == added {
        roles.extend(repeat_n(Role::Pair, removed));
    } else {
        roles.extend(repeat_n(Role::Removed, removed));
        roles.extend(repeat_n(Role::Added, added));
    }
}

/// The set of a line's words, hashed into 256 bits. The hash has no random seed, so the pairing is deterministic.
struct WordSet {
    bits: [u64; 4],
    bit_count: u32,
}

impl WordSet {
    fn of(line: &[u8]) -> Self {
        let mut bits = [0u64; 4];
        for word in tokens(line).filter(|token| is_word(token)) {
            let mut hash = 0u32;
            for byte in word {
                hash = (hash ^ u32::from(*byte)).wrapping_mul(0x9e37_79b1);
            }
            let bit = (hash >> 24) as usize;
            bits[bit / 64] |= 1 << (bit % 64);
        }
        Self {
            bits,
            bit_count: bits.iter().map(|part| part.count_ones()).sum(),
        }
    }

    /// The Jaccard similarity of two sets. Adding 0.5 makes two lines without words count as identical.
    fn similarity(&self, other: &Self) -> f32 {
        let mut in_both = 0;
        for (ours, theirs) in self.bits.iter().zip(other.bits) {
            in_both += (ours & theirs).count_ones();
        }
        let in_either = self.bit_count + other.bit_count - in_both;
        (in_both as f32 + 0.5) / (in_either as f32 + 0.5)
    }
}

/// The indexes of the lines to pair, in order, so that the pairs have the greatest total similarity.
fn best_pairs(removed: &[WordSet], added: &[WordSet]) -> Vec<Sides<usize>> {
    // The cell for two lines holds the greatest total from those lines to the end of the block.
    let cell = |old: usize, new: usize| old * (added.len() + 1) + new;
    let mut totals = vec![0.0f32; (removed.len() + 1) * (added.len() + 1)];
    let total_if_paired = |totals: &[f32], old: usize, new: usize| {
        let similarity = removed[old].similarity(&added[new]);
        (similarity >= LEAST_SIMILARITY).then(|| similarity + totals[cell(old + 1, new + 1)])
    };
    for old in (0..removed.len()).rev() {
        for new in (0..added.len()).rev() {
            let unpaired = totals[cell(old + 1, new)].max(totals[cell(old, new + 1)]);
            let paired = total_if_paired(&totals, old, new).unwrap_or(0.0);
            totals[cell(old, new)] = paired.max(unpaired);
        }
    }

    let mut pairs = Vec::new();
    let (mut old, mut new) = (0, 0);
    while old < removed.len() && new < added.len() {
        let paired = total_if_paired(&totals, old, new);
        if paired.is_some_and(|total| total >= totals[cell(old, new)]) {
            pairs.push(Sides { old, new });
            (old, new) = (old + 1, new + 1);
        } else if totals[cell(old + 1, new)] >= totals[cell(old, new + 1)] {
            old += 1;
        } else {
            new += 1;
        }
    }
    pairs
}

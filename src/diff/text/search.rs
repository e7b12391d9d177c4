//! Finds the changed lines: exactly as git does if the step budget allows, and otherwise approximately.

use super::hunk::{count_lines, split_lines};
use super::step_budget::{StepBudget, search_depth};
use crate::sides::Sides;
use gix_imara_diff::{
    Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, Interner, Token,
};
use std::ops::Range;

/// The search needs about 20 bytes per line. Beyond this many lines, only the common start and end are matched.
const MOST_SEARCHED_LINES: usize = 4_000_000;
/// The most distinct lines that the interner reserves room for in advance.
const MOST_EXPECTED_LINES: usize = 1 << 18;
const LINES_BETWEEN_CHECKS: usize = 4096;
/// The steps per line for the preprocessing that comes before the search.
const PREPARING_STEPS_PER_LINE: u64 = 32;
/// Sliding a change to its best position may scan all later lines. Scanning this many lines costs one step.
const SCANNED_LINES_PER_STEP: u64 = 16;
const TAB_WIDTH: u8 = 8;

/// Items of the old side, and the items of the new side that take their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Replacement {
    pub(super) fn of_all(old_length: usize, new_length: usize) -> Self {
        Self {
            old: 0..old_length,
            new: 0..new_length,
        }
    }

    /// The number of items on both sides together.
    pub(crate) fn length(&self) -> usize {
        self.old.len() + self.new.len()
    }

    /// The items that are replaced, and those that take their place.
    pub(super) fn items<'a, T>(&self, old: &'a [T], new: &'a [T]) -> (&'a [T], &'a [T]) {
        (&old[self.old.clone()], &new[self.new.clone()])
    }

    /// Shrinks both ranges by `start` items at the front and `end` items at the back.
    pub(super) fn without_ends(self, start: usize, end: usize) -> Self {
        Self {
            old: self.old.start + start..self.old.end - end,
            new: self.new.start + start..self.new.end - end,
        }
    }

    /// Leaves out the lines that both sides start and end with.
    fn trimmed(self, input: &InternedInput<&[u8]>) -> Self {
        let (old, new) = self.items(&input.before, &input.after);
        let start = common_prefix(old, new);
        self.without_ends(start, common_suffix(&old[start..], &new[start..]))
    }
}

/// The replacements of lines that turn one text into the other, in order.
pub(super) fn changed_lines(old: &[u8], new: &[u8], budget: &mut StepBudget) -> Vec<Replacement> {
    if old == new {
        return Vec::new();
    }
    let all = Replacement::of_all(count_lines(old), count_lines(new));
    if old.is_empty() || new.is_empty() {
        return vec![all];
    }
    if all.length() > MOST_SEARCHED_LINES {
        return vec![between_equal_ends(old, new, all)];
    }

    let mut interner = Interner::new(all.length().min(MOST_EXPECTED_LINES));
    let input = InternedInput {
        before: intern(old, all.old.len(), &mut interner, budget),
        after: intern(new, all.new.len(), &mut interner, budget),
        interner,
    };
    if budget.is_interrupted() {
        return Vec::new();
    }

    let Sides { old, new } = searched_lines(&input);
    let worst_cost = |depth| (old + new) as u64 * (PREPARING_STEPS_PER_LINE + depth);
    let depth = search_depth(old, new);
    if budget.can_afford(worst_cost(depth)) {
        budget.spend(worst_cost(depth));
        return myers_diff(&input, budget);
    }
    // The size of a rough diff bounds the depth of the exact search, which may then fit the budget after all.
    let rough = between_unique_lines(&input);
    let rough_changes: usize = rough.iter().map(Replacement::length).sum();
    if budget.spend(worst_cost(depth.min(rough_changes as u64))) {
        myers_diff(&input, budget)
    } else {
        rough
    }
}

fn intern<'a>(
    text: &'a [u8],
    line_count: usize,
    interner: &mut Interner<&'a [u8]>,
    budget: &StepBudget,
) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(line_count);
    for line in split_lines(text) {
        if tokens.len() % LINES_BETWEEN_CHECKS == 0 && budget.is_interrupted() {
            break;
        }
        tokens.push(interner.intern(line));
    }
    tokens
}

/// Counts the lines that take part in Myers' search, which skips the common start and end, and lines on one side only.
fn searched_lines(input: &InternedInput<&[u8]>) -> Sides<usize> {
    let middle = Replacement::of_all(input.before.len(), input.after.len()).trimmed(input);
    let distinct_lines = input.interner.num_tokens() as usize;
    Sides {
        old: count_shared(&input.before[middle.old], &input.after, distinct_lines),
        new: count_shared(&input.after[middle.new], &input.before, distinct_lines),
    }
}

fn count_shared(lines: &[Token], other_side: &[Token], distinct_lines: usize) -> usize {
    let mut is_on_other_side = vec![false; distinct_lines];
    for line in other_side {
        is_on_other_side[line.0 as usize] = true;
    }
    let is_shared = |line: &&Token| is_on_other_side[line.0 as usize];
    lines.iter().filter(is_shared).count()
}

fn myers_diff(input: &InternedInput<&[u8]>, budget: &mut StepBudget) -> Vec<Replacement> {
    let mut diff = Diff::compute(Algorithm::Myers, input);

    // A change among repeated lines can be placed in several ways, and git chooses by indentation.
    let lines = (input.before.len() + input.after.len()) as u64;
    if budget.spend(diff.hunks().count() as u64 * lines / SCANNED_LINES_PER_STEP) {
        let mut indents = Vec::new();
        for token in 0..input.interner.num_tokens() {
            let line = input.interner[Token(token)];
            indents.push(IndentLevel::for_ascii_line(line.iter().copied(), TAB_WIDTH));
        }
        let heuristic = IndentHeuristic::new(|line: Token| indents[line.0 as usize]);
        diff.postprocess_with_heuristic(input, heuristic);
    }

    let to_replacement = |hunk: gix_imara_diff::Hunk| Replacement {
        old: hunk.before.start as usize..hunk.before.end as usize,
        new: hunk.after.start as usize..hunk.after.end as usize,
    };
    diff.hunks().map(to_replacement).collect()
}

/// Replaces all lines but those that both texts start and end with.
fn between_equal_ends(old: &[u8], new: &[u8], all: Replacement) -> Replacement {
    let equal_start = common_prefix(old, new);
    let first_lines = memchr::memchr_iter(b'\n', &old[..equal_start]).count();
    let equal_end = common_suffix(&old[equal_start..], &new[equal_start..]);
    // The common suffix may start in the middle of a line, so its first line does not count as equal.
    let last_lines = count_lines(&old[old.len() - equal_end..]).saturating_sub(1);
    all.without_ends(first_lines, last_lines)
}

/// The number of items that both sides start with.
pub(super) fn common_prefix<T: Eq>(old: &[T], new: &[T]) -> usize {
    old.iter().zip(new).take_while(|(a, b)| a == b).count()
}

/// The number of items that both sides end with.
pub(super) fn common_suffix<T: Eq>(old: &[T], new: &[T]) -> usize {
    let from_end = old.iter().rev().zip(new.iter().rev());
    from_end.take_while(|(a, b)| a == b).count()
}

/// A line that each side has exactly once, by its index on each.
type Anchor = Sides<usize>;

#[derive(Clone, Copy)]
enum Occurrence {
    Never,
    OnceAt(u32),
    Often,
}

/// A line diff in nearly linear time, for texts on which Myers' search would take too long. The diff keeps unique lines
/// and the equal lines next to them, and replaces everything between. The result is correct, but may not be minimal.
fn between_unique_lines(input: &InternedInput<&[u8]>) -> Vec<Replacement> {
    let end = Anchor {
        old: input.before.len(),
        new: input.after.len(),
    };
    let mut replacements = Vec::new();
    let mut gap = Replacement::of_all(0, 0);
    for anchor in longest_chain(&anchors(input)).into_iter().chain([end]) {
        gap.old.end = anchor.old;
        gap.new.end = anchor.new;
        let changed = gap.clone().trimmed(input);
        if changed.length() > 0 {
            replacements.push(changed);
        }
        gap.old.start = anchor.old + 1;
        gap.new.start = anchor.new + 1;
    }
    replacements
}

/// The lines that each side has exactly once, in the order of the old side.
fn anchors(input: &InternedInput<&[u8]>) -> Vec<Anchor> {
    let distinct_lines = input.interner.num_tokens() as usize;
    let in_old = occurrences(&input.before, distinct_lines);
    let in_new = occurrences(&input.after, distinct_lines);
    let mut anchors = Vec::new();
    for line in &input.before {
        if let Occurrence::OnceAt(old) = in_old[line.0 as usize]
            && let Occurrence::OnceAt(new) = in_new[line.0 as usize]
        {
            anchors.push(Anchor {
                old: old as usize,
                new: new as usize,
            });
        }
    }
    anchors
}

fn occurrences(lines: &[Token], distinct_lines: usize) -> Vec<Occurrence> {
    let mut occurrences = vec![Occurrence::Never; distinct_lines];
    for (index, line) in lines.iter().enumerate() {
        let occurrence = &mut occurrences[line.0 as usize];
        *occurrence = match occurrence {
            Occurrence::Never => Occurrence::OnceAt(index as u32),
            _ => Occurrence::Often,
        };
    }
    occurrences
}

/// The most anchors that are in order on the new side too: a longest increasing subsequence.
fn longest_chain(anchors: &[Anchor]) -> Vec<Anchor> {
    // `ends[n]` is the anchor that ends a chain of `n + 1` anchors at the earliest line on the new side.
    let mut ends: Vec<usize> = Vec::new();
    let mut predecessors = Vec::with_capacity(anchors.len());
    for (index, anchor) in anchors.iter().enumerate() {
        let length = ends.partition_point(|end| anchors[*end].new < anchor.new);
        predecessors.push(ends[..length].last().copied());
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let from_end = std::iter::successors(ends.last().copied(), |index| predecessors[*index]);
    let mut chain: Vec<Anchor> = from_end.map(|index| anchors[index]).collect();
    chain.reverse();
    chain
}

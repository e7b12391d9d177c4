//! Finding the lines that changed: as git does wherever that can be afforded, and otherwise roughly.

use super::effort::{Effort, search_depth};
use super::hunk::{count_lines, split_lines};
use gix_imara_diff::{
    Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, Interner, Token,
};
use std::ops::Range;

/// The search takes some 20 bytes for each line. Longer texts are only compared at their ends.
const MOST_SEARCHED_LINES: usize = 4_000_000;
/// Room for more distinct lines is made only when they turn up.
const MOST_EXPECTED_LINES: usize = 1 << 18;
const LINES_BETWEEN_CHECKS: usize = 4096;
/// The steps for looking at each line's surroundings before the search.
const PREPARING_STEPS_PER_LINE: u64 = 32;
/// Sliding a change may scan all lines after it. Scanning this many lines counts as one step.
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

    /// Leaves out the items that both sides start and end with.
    fn trimmed(mut self, old: &[Token], new: &[Token]) -> Self {
        while self.has_both_sides() && old[self.old.start] == new[self.new.start] {
            self.old.start += 1;
            self.new.start += 1;
        }
        while self.has_both_sides() && old[self.old.end - 1] == new[self.new.end - 1] {
            self.old.end -= 1;
            self.new.end -= 1;
        }
        self
    }

    fn has_both_sides(&self) -> bool {
        !self.old.is_empty() && !self.new.is_empty()
    }
}

/// The replacements of lines that turn one text into the other, in order.
pub(super) fn changed_lines(old: &[u8], new: &[u8], effort: &mut Effort) -> Vec<Replacement> {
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
        before: intern(old, all.old.len(), &mut interner, effort),
        after: intern(new, all.new.len(), &mut interner, effort),
        interner,
    };
    if effort.is_interrupted() {
        return Vec::new();
    }

    let mut cost = SearchCost::of(&input);
    if effort.can_afford(cost.steps()) {
        effort.spend(cost.steps());
        return myers_diff(&input, effort);
    }
    // The search goes no deeper than the changes that a rough diff needs.
    let rough = between_unique_lines(&input);
    let rough_changes: usize = rough.iter().map(Replacement::length).sum();
    cost.depth = cost.depth.min(rough_changes as u64);
    if effort.spend(cost.steps()) {
        myers_diff(&input, effort)
    } else {
        rough
    }
}

fn intern<'a>(
    text: &'a [u8],
    line_count: usize,
    interner: &mut Interner<&'a [u8]>,
    effort: &Effort,
) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(line_count);
    for line in split_lines(text) {
        if tokens.len() % LINES_BETWEEN_CHECKS == 0 && effort.is_interrupted() {
            break;
        }
        tokens.push(interner.intern(line));
    }
    tokens
}

/// What Myers' search costs at worst.
struct SearchCost {
    lines: u64,
    depth: u64,
}

impl SearchCost {
    /// Counts only the lines that take part in the search: not the equal ends, nor the lines that the
    /// other side lacks.
    fn of(input: &InternedInput<&[u8]>) -> Self {
        let all = Replacement::of_all(input.before.len(), input.after.len());
        let middle = all.trimmed(&input.before, &input.after);
        let distinct_lines = input.interner.num_tokens() as usize;
        let old = count_shared(&input.before[middle.old], &input.after, distinct_lines);
        let new = count_shared(&input.after[middle.new], &input.before, distinct_lines);
        Self {
            lines: (old + new) as u64,
            depth: search_depth(old, new),
        }
    }

    fn steps(&self) -> u64 {
        self.lines * (PREPARING_STEPS_PER_LINE + self.depth)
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

fn myers_diff(input: &InternedInput<&[u8]>, effort: &mut Effort) -> Vec<Replacement> {
    let mut diff = Diff::compute(Algorithm::Myers, input);

    // A change between equal lines has several places, of which git picks one by indentation.
    let lines = (input.before.len() + input.after.len()) as u64;
    if effort.spend(diff.hunks().count() as u64 * lines / SCANNED_LINES_PER_STEP) {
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
    // The first line of the equal end may start differently.
    let last_lines = count_lines(&old[old.len() - equal_end..]).saturating_sub(1);

    Replacement {
        old: first_lines..all.old.end - last_lines,
        new: first_lines..all.new.end - last_lines,
    }
}

/// The number of bytes that both texts start with.
pub(super) fn common_prefix(old: &[u8], new: &[u8]) -> usize {
    old.iter().zip(new).take_while(|(a, b)| a == b).count()
}

/// The number of bytes that both texts end with.
pub(super) fn common_suffix(old: &[u8], new: &[u8]) -> usize {
    let from_end = old.iter().rev().zip(new.iter().rev());
    from_end.take_while(|(a, b)| a == b).count()
}

/// A line that each side has exactly once, by its index on each.
#[derive(Clone, Copy)]
struct Anchor {
    old: usize,
    new: usize,
}

#[derive(Clone, Copy)]
enum Occurrence {
    Never,
    OnceAt(u32),
    Often,
}

/// A line diff in nearly linear time, for texts on which git's search would take too long. It keeps the
/// unique lines and the equal lines next to them, and replaces everything between. The result is right,
/// but may show more lines as changed than it has to.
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
        let changed = gap.clone().trimmed(&input.before, &input.after);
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
    // For each length of chain, the anchor that ends one earliest.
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
    let mut chain = Vec::with_capacity(ends.len());
    let mut next = ends.last().copied();
    while let Some(index) = next {
        chain.push(anchors[index]);
        next = predecessors[index];
    }
    chain.reverse();
    chain
}

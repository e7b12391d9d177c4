//! Finding the lines that changed, as git does wherever that can be afforded.

use super::effort::{Effort, search_depth};
use super::line::{count_lines, split_lines};
use super::rough::{self, Replacement};
use gix_imara_diff::{
    Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, Interner, Token,
};

/// The search takes some 20 bytes for each line. Longer texts are only compared at their ends.
const MOST_SEARCHED_LINES: usize = 4_000_000;
/// Room for more distinct lines is made only when they turn up.
const MOST_EXPECTED_LINES: usize = 1 << 18;
const LINES_BETWEEN_CHECKS: usize = 4096;
/// Before the search, each line's surroundings are looked at.
const PREPARING_STEPS_PER_LINE: u64 = 32;
/// Sliding a change may scan all lines after it, at this many for a step.
const SCANNED_LINES_PER_STEP: u64 = 16;
const TAB_WIDTH: u8 = 8;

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
        return as_git_does(&input, effort);
    }
    // The search goes no deeper than the changes that a rough diff needs.
    let rough = rough::between_unique_lines(&input);
    let rough_changes: usize = rough.iter().map(Replacement::length).sum();
    cost.depth = cost.depth.min(rough_changes as u64);
    if effort.spend(cost.steps()) {
        as_git_does(&input, effort)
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
    /// Equal ends, and lines that the other side lacks, take no part in the search.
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

fn as_git_does(input: &InternedInput<&[u8]>, effort: &mut Effort) -> Vec<Replacement> {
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
    let line_ends = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();

    let equal_start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let first_lines = line_ends(&old[..equal_start]);

    let old_rest = old[equal_start..].iter().rev();
    let new_rest = new[equal_start..].iter().rev();
    let equal_end = old_rest.zip(new_rest).take_while(|(a, b)| a == b).count();
    // The first line of the equal end may start differently.
    let last_lines = count_lines(&old[old.len() - equal_end..]).saturating_sub(1);

    Replacement {
        old: first_lines..all.old.end - last_lines,
        new: first_lines..all.new.end - last_lines,
    }
}

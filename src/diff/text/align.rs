//! Pairing each removed line with the added line that it became.

use super::effort::Effort;
use super::hunk::{Hunk, Line, LineKind, Run, count_in};
use super::words::{is_word, tokens};
use std::iter::repeat_n;

/// Two lines that share less than this part of their words are not paired.
const LEAST_SIMILARITY: f32 = 0.4;
/// The lines of a block that would need more comparisons than this are paired by position.
const MOST_COMPARISONS: usize = 1 << 20;
const STEPS_PER_COMPARISON: u64 = 4;

/// A line of context, or a changed line with its partner.
#[derive(Clone, Copy)]
pub(crate) enum Unit<'a> {
    Unchanged(Line<'a>),
    Pair { old: Line<'a>, new: Line<'a> },
    Removed(Line<'a>),
    Added(Line<'a>),
}

/// A [`Unit`] without its lines, in one byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Unchanged,
    Pair,
    Removed,
    Added,
}

/// A hunk's lines with removed and added ones paired. Each side keeps its order.
pub(crate) struct Alignment<'a> {
    hunk: &'a Hunk,
    roles: Vec<Role>,
}

impl<'a> Alignment<'a> {
    pub fn of(hunk: &'a Hunk, effort: &mut Effort) -> Self {
        let mut roles = Vec::new();
        let both_change = |a: &Run, b: &Run| a.kind.is_change() && b.kind.is_change();
        for block in hunk.runs().chunk_by(both_change) {
            if block[0].kind.is_change() {
                align_block(hunk, block, effort, &mut roles);
            } else {
                roles.extend(repeat_n(Role::Unchanged, block[0].line_count as usize));
            }
        }
        Self { hunk, roles }
    }

    pub fn hunk(&self) -> &'a Hunk {
        self.hunk
    }

    /// The role of each unit.
    pub fn roles(&self) -> &[Role] {
        &self.roles
    }

    pub fn units(&self) -> impl Iterator<Item = Unit<'a>> {
        let runs = self.hunk.runs();
        let mut unchanged = lines_where(self.hunk, runs, |kind| !kind.is_change());
        let mut removed = lines_where(self.hunk, runs, |kind| kind == LineKind::Removed);
        let mut added = lines_where(self.hunk, runs, |kind| kind == LineKind::Added);
        self.roles.iter().map_while(move |role| match role {
            Role::Unchanged => unchanged.next().map(Unit::Unchanged),
            Role::Removed => removed.next().map(Unit::Removed),
            Role::Added => added.next().map(Unit::Added),
            Role::Pair => Some(Unit::Pair {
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
fn align_block(hunk: &Hunk, block: &[Run], effort: &mut Effort, roles: &mut Vec<Role>) {
    let removed = count_in(block, LineKind::Removed);
    let added = count_in(block, LineKind::Added);
    let comparisons = removed.saturating_mul(added);
    let has_choice = (2..=MOST_COMPARISONS).contains(&comparisons);
    if !has_choice || !effort.spend(comparisons as u64 * STEPS_PER_COMPARISON) {
        let pairs = removed.min(added);
        roles.extend(repeat_n(Role::Pair, pairs));
        add_gap(removed - pairs, added - pairs, roles);
        return;
    }

    let word_sets = |is_wanted| {
        let lines = lines_where(hunk, block, is_wanted);
        lines.map(|line| WordSet::of(line.text())).collect()
    };
    let table = SimilarityTable::new(
        word_sets(|kind| kind == LineKind::Removed),
        word_sets(|kind| kind == LineKind::Added),
    );
    let mut next = Cell { old: 0, new: 0 };
    for pair in table.best_pairs() {
        add_gap(pair.old - next.old, pair.new - next.new, roles);
        roles.push(Role::Pair);
        next = pair.past_both();
    }
    add_gap(removed - next.old, added - next.new, roles);
}

/// Adds the roles for lines that resemble no other. They are still paired if both sides have as many.
fn add_gap(removed: usize, added: usize, roles: &mut Vec<Role>) {
    if removed == added {
        roles.extend(repeat_n(Role::Pair, removed));
    } else {
        roles.extend(repeat_n(Role::Removed, removed));
        roles.extend(repeat_n(Role::Added, added));
    }
}

/// The set of a line's words, hashed into 256 bits. The hash is fixed, so that every run pairs alike.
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

    /// The share of all words that both lines have. Adding 0.5 makes two lines without words alike.
    fn similarity(&self, other: &Self) -> f32 {
        let mut in_both = 0;
        for (ours, theirs) in self.bits.iter().zip(other.bits) {
            in_both += (ours & theirs).count_ones();
        }
        let in_either = self.bit_count + other.bit_count - in_both;
        (in_both as f32 + 0.5) / (in_either as f32 + 0.5)
    }
}

/// A removed and an added line, by their places in a block.
#[derive(Clone, Copy)]
struct Cell {
    old: usize,
    new: usize,
}

impl Cell {
    fn past_old(mut self) -> Self {
        self.old += 1;
        self
    }

    fn past_new(mut self) -> Self {
        self.new += 1;
        self
    }

    fn past_both(self) -> Self {
        self.past_old().past_new()
    }
}

/// For each cell, the greatest total similarity of pairs from there to the end of the block.
struct SimilarityTable {
    old: Vec<WordSet>,
    new: Vec<WordSet>,
    totals: Vec<f32>,
}

impl SimilarityTable {
    fn new(old: Vec<WordSet>, new: Vec<WordSet>) -> Self {
        let totals = vec![0.0; (old.len() + 1) * (new.len() + 1)];
        let mut table = Self { old, new, totals };
        for old in (0..table.old.len()).rev() {
            for new in (0..table.new.len()).rev() {
                let cell = Cell { old, new };
                let unpaired = table
                    .total(cell.past_old())
                    .max(table.total(cell.past_new()));
                let paired = table.total_if_paired(cell).unwrap_or(0.0);
                let index = table.index(cell);
                table.totals[index] = paired.max(unpaired);
            }
        }
        table
    }

    fn index(&self, cell: Cell) -> usize {
        cell.old * (self.new.len() + 1) + cell.new
    }

    fn total(&self, cell: Cell) -> f32 {
        self.totals[self.index(cell)]
    }

    /// The total if these two lines are paired, or `None` if they are too different.
    fn total_if_paired(&self, cell: Cell) -> Option<f32> {
        let similarity = self.old[cell.old].similarity(&self.new[cell.new]);
        if similarity < LEAST_SIMILARITY {
            return None;
        }
        Some(similarity + self.total(cell.past_both()))
    }

    fn best_pairs(&self) -> Vec<Cell> {
        let mut pairs = Vec::new();
        let mut cell = Cell { old: 0, new: 0 };
        while cell.old < self.old.len() && cell.new < self.new.len() {
            let paired = self.total_if_paired(cell);
            if paired.is_some_and(|total| total >= self.total(cell)) {
                pairs.push(cell);
                cell = cell.past_both();
            } else if self.total(cell.past_old()) >= self.total(cell.past_new()) {
                cell = cell.past_old();
            } else {
                cell = cell.past_new();
            }
        }
        pairs
    }
}

//! Pairing each removed line with the added line that it became.

use super::hunks::{Hunk, Line, LineKind};
use super::words::{is_word, tokens};

/// Lines that share less of their words are no pair.
const LEAST_LIKENESS: f32 = 0.4;
/// A larger block is paired by position.
const MOST_COMPARISONS: usize = 1 << 20;

/// A line of context, or a changed line with its partner.
#[derive(Clone, Copy)]
pub(crate) enum Unit<'a> {
    Unchanged(Line<'a>),
    Pair(Line<'a>, Line<'a>),
    /// Removed or added without a partner.
    Single(Line<'a>),
}

/// A hunk's lines with removed and added ones paired. Each side keeps its order.
pub(crate) fn units(hunk: &Hunk) -> Vec<Unit<'_>> {
    let is_change = |line: &Line<'_>| matches!(line.kind, LineKind::Removed | LineKind::Added);
    let (lines, mut units) = (Vec::from_iter(hunk.lines()), Vec::new());
    for run in lines.chunk_by(|a, b| is_change(a) == is_change(b)) {
        if !is_change(&run[0]) {
            units.extend(run.iter().copied().map(Unit::Unchanged));
            continue;
        }
        let (removed, added): (Vec<Line<'_>>, Vec<Line<'_>>) =
            run.iter().partition(|line| line.kind == LineKind::Removed);
        let mut done = (0, 0);
        for (old, new) in similar_pairs(&removed, &added)
            .into_iter()
            .chain([(removed.len(), added.len())])
        {
            let (gap_removed, gap_added) = (&removed[done.0..old], &added[done.1..new]);
            if gap_removed.len() == gap_added.len() {
                units.extend(
                    gap_removed
                        .iter()
                        .zip(gap_added)
                        .map(|(old, new)| Unit::Pair(*old, *new)),
                );
            } else {
                units.extend(
                    gap_removed
                        .iter()
                        .chain(gap_added)
                        .copied()
                        .map(Unit::Single),
                );
            }
            units.extend(
                removed
                    .get(old)
                    .zip(added.get(new))
                    .map(|(old, new)| Unit::Pair(*old, *new)),
            );
            done = (old + 1, new + 1);
        }
    }
    units
}

/// The set of a line's words, hashed into bits. The hash is fixed, so that every run pairs alike.
struct Sketch([u64; 4]);

impl Sketch {
    fn of(line: &Line<'_>) -> Self {
        let mut bits = [0; 4];
        for word in tokens(line.text).filter(|token| is_word(token[0])) {
            let hash = word.iter().fold(0u32, |hash, byte| {
                (hash ^ u32::from(*byte)).wrapping_mul(0x9e37_79b1)
            }) >> 24;
            bits[hash as usize / 64] |= 1 << (hash % 64);
        }
        Self(bits)
    }

    fn likeness(&self, other: &Self) -> f32 {
        let count = |combine: fn(u64, u64) -> u64| {
            self.0
                .iter()
                .zip(other.0)
                .map(|(a, b)| combine(*a, b).count_ones())
                .sum::<u32>()
        };
        (count(|a, b| a & b) as f32 + 0.5) / (count(|a, b| a | b) as f32 + 0.5)
    }
}

/// The pairs, in order on both sides, with the greatest total likeness.
fn similar_pairs(removed: &[Line<'_>], added: &[Line<'_>]) -> Vec<(usize, usize)> {
    let (rows, columns) = (removed.len(), added.len());
    if rows.saturating_mul(columns) <= 1 || rows.saturating_mul(columns) > MOST_COMPARISONS {
        return (0..rows.min(columns)).map(|index| (index, index)).collect();
    }
    let [old, new] = [removed, added].map(|lines| Vec::from_iter(lines.iter().map(Sketch::of)));
    // The best total from each pair of positions to the ends.
    let mut best = vec![0f32; (rows + 1) * (columns + 1)];
    let at = |row: usize, column: usize| row * (columns + 1) + column;
    let paired = |best: &[f32], row: usize, column: usize| match old[row].likeness(&new[column]) {
        likeness if likeness < LEAST_LIKENESS => -1.0,
        likeness => likeness + best[at(row + 1, column + 1)],
    };
    for (row, column) in (0..rows)
        .rev()
        .flat_map(|row| (0..columns).rev().map(move |column| (row, column)))
    {
        best[at(row, column)] = paired(&best, row, column)
            .max(best[at(row + 1, column)])
            .max(best[at(row, column + 1)]);
    }
    let (mut row, mut column, mut pairs) = (0, 0, Vec::new());
    while row < rows && column < columns {
        if paired(&best, row, column) >= best[at(row, column)] {
            pairs.push((row, column));
            (row, column) = (row + 1, column + 1);
        } else if best[at(row + 1, column)] >= best[at(row, column + 1)] {
            row += 1;
        } else {
            column += 1;
        }
    }
    pairs
}

//! A line diff in nearly linear time, for texts on which git's search would take too long.
//!
//! It is right, but may show more lines as changed than it has to.

use gix_imara_diff::{InternedInput, Token};
use std::ops::Range;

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

    /// The items of both sides together.
    pub(crate) fn length(&self) -> usize {
        self.old.len() + self.new.len()
    }

    /// Leaves out the items that both sides start and end with.
    pub(super) fn trimmed(mut self, old: &[Token], new: &[Token]) -> Self {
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

/// A line that each side has exactly once.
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

/// Keeps the lines that are unique, and equal lines next to them. All between is replaced.
pub(super) fn between_unique_lines(input: &InternedInput<&[u8]>) -> Vec<Replacement> {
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

/// In the order of the old side.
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

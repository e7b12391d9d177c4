//! Cutting the difference between two very long lines into short ones, at stretches that both have.

use super::effort::Effort;
use super::rough::Replacement;
use memchr::memmem;

const ANCHOR_LENGTH: usize = 48;
/// How far ahead the first anchor is taken. Each next one is this many times as far.
const FIRST_REACH: usize = 64;
const GROWTH: usize = 4;
/// A piece is widened by at most this, so as not to start or end inside a word.
const LONGEST_WORD: usize = 64;

/// Replacements, in order, that together do what `whole` does.
pub(super) fn pieces(
    old: &[u8],
    new: &[u8],
    whole: Replacement,
    effort: &mut Effort,
) -> Vec<Replacement> {
    let mut pieces = Vec::new();
    let mut rest = whole;
    while let Some((old_end, new_end)) = next_anchor(old, new, &rest, effort) {
        let piece = Replacement {
            old: rest.old.start..old_end,
            new: rest.new.start..new_end,
        };
        pieces.push(trimmed(old, new, piece));
        rest.old.start = old_end;
        rest.new.start = new_end;
        rest = trimmed(old, new, rest);
    }
    pieces.push(rest);
    pieces.retain(|piece| piece.length() > 0);
    pieces
}

/// A place in each line where the same stretch stands.
fn next_anchor(
    old: &[u8],
    new: &[u8],
    rest: &Replacement,
    effort: &mut Effort,
) -> Option<(usize, usize)> {
    let old_rest = &old[rest.old.clone()];
    let new_rest = &new[rest.new.clone()];
    let mut reach = FIRST_REACH;
    loop {
        let anchor = old_rest.get(reach..reach + ANCHOR_LENGTH)?;
        let window = &new_rest[..new_rest.len().min(GROWTH * reach + ANCHOR_LENGTH)];
        if !effort.spend(window.len() as u64) {
            return None;
        }
        if let Some(found) = memmem::find(window, anchor) {
            let word = word_length(anchor.iter());
            return Some((rest.old.start + reach + word, rest.new.start + found + word));
        }
        reach *= GROWTH;
    }
}

/// Without what both sides start and end with.
fn trimmed(old: &[u8], new: &[u8], mut piece: Replacement) -> Replacement {
    let sides = |piece: &Replacement| (&old[piece.old.clone()], &new[piece.new.clone()]);
    let (old_part, new_part) = sides(&piece);
    if old_part == new_part {
        piece.old.start = piece.old.end;
        piece.new.start = piece.new.end;
        return piece;
    }
    let equal = old_part
        .iter()
        .zip(new_part)
        .take_while(|(a, b)| a == b)
        .count();
    let start = equal - word_length(old_part[..equal].iter().rev());
    piece.old.start += start;
    piece.new.start += start;

    let (old_part, new_part) = sides(&piece);
    let from_end = old_part.iter().rev().zip(new_part.iter().rev());
    let equal = from_end.take_while(|(a, b)| a == b).count();
    let end = equal - word_length(old_part[old_part.len() - equal..].iter());
    piece.old.end -= end;
    piece.new.end -= end;
    piece
}

fn word_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes
        .take(LONGEST_WORD)
        .take_while(|byte| is_word_byte(**byte))
        .count()
}

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

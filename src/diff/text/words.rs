//! Finds the words that differ between two lines.

use super::search::{Replacement, common_prefix, common_suffix};
use super::step_budget::{StepBudget, search_depth};
use gix_imara_diff::{Algorithm, Diff, InternedInput};
use memchr::memmem;

/// A differing range with more bytes than this, as in minified code, is first cut into pieces.
const LONGEST_COMPARED: usize = 4096;
/// The fixed cost of a search, and the preparation cost of each token.
const STEPS_TO_START: u64 = 100;
const STEPS_PER_TOKEN: u64 = 10;
/// A search deeper than this costs `SURCHARGE_FOR_NOISE` times as much, because lines of code stay far below their
/// worst case while random data reaches it.
const DEEPEST_FOR_CODE: u64 = 64;
const SURCHARGE_FOR_NOISE: u64 = 4;
/// An anchor is a stretch of this many bytes that both lines have.
const ANCHOR_LENGTH: usize = 48;
/// The offset at which the first anchor is tried. Each retry looks `GROWTH` times as far ahead.
const FIRST_REACH: usize = 64;
const GROWTH: usize = 4;
/// A piece is widened by at most this many bytes, so as not to start or end inside a word.
const LONGEST_WORD: usize = 64;

pub(crate) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

pub(in crate::diff) fn is_word(token: &[u8]) -> bool {
    token.first().copied().is_some_and(is_word_byte)
}

/// Splits a text into words, runs of white space, and single other bytes.
pub(in crate::diff) fn tokens(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(are_joined)
}

fn are_joined(a: &u8, b: &u8) -> bool {
    (is_word_byte(*a) && is_word_byte(*b)) || (a.is_ascii_whitespace() && b.is_ascii_whitespace())
}

/// The replacements of bytes, in whole tokens and in order, that turn one line into the other.
pub(crate) fn changed_words(old: &[u8], new: &[u8], budget: &mut StepBudget) -> Vec<Replacement> {
    let equal_start = equal_start(old, new);
    let equal_end = equal_end(&old[equal_start..], &new[equal_start..]);
    let middle = Replacement::of_all(old.len(), new.len()).without_ends(equal_start, equal_end);
    if middle.length() == 0 {
        return Vec::new();
    }
    if middle.old.len().max(middle.new.len()) <= LONGEST_COMPARED {
        return words_in(middle, old, new, budget);
    }
    let pieces = pieces(old, new, middle, budget).into_iter();
    pieces
        .flat_map(|piece| words_in(piece, old, new, budget))
        .collect()
}

fn words_in(
    middle: Replacement,
    old: &[u8],
    new: &[u8],
    budget: &mut StepBudget,
) -> Vec<Replacement> {
    let comparable = 1..=LONGEST_COMPARED;
    if !comparable.contains(&middle.old.len()) || !comparable.contains(&middle.new.len()) {
        return vec![middle];
    }

    let (old_middle, new_middle) = middle.items(old, new);
    let old_count = tokens(old_middle).count();
    let new_count = tokens(new_middle).count();
    let is_one_for_one = old_count == 1 && new_count == 1;
    if is_one_for_one || !budget.spend(search_steps(old_count, new_count)) {
        return vec![middle];
    }
    join_phrases(search(old_middle, new_middle, &middle), old)
}

fn search_steps(old_tokens: usize, new_tokens: usize) -> u64 {
    let mut depth = search_depth(old_tokens, new_tokens);
    if depth > DEEPEST_FOR_CODE {
        depth *= SURCHARGE_FOR_NOISE;
    }
    STEPS_TO_START + (old_tokens + new_tokens) as u64 * (STEPS_PER_TOKEN + depth)
}

/// The number of bytes in the whole tokens that both sides start with.
fn equal_start(old: &[u8], new: &[u8]) -> usize {
    let equal = common_prefix(old, new);
    if splits_a_token(old, equal) || splits_a_token(new, equal) {
        return equal - tokens(&old[..equal]).next_back().map_or(0, <[u8]>::len);
    }
    equal
}

/// The number of bytes in the whole tokens that both sides end with.
fn equal_end(old: &[u8], new: &[u8]) -> usize {
    let equal = common_suffix(old, new);
    let (old_start, new_start) = (old.len() - equal, new.len() - equal);
    if splits_a_token(old, old_start) || splits_a_token(new, new_start) {
        return equal - tokens(&old[old_start..]).next().map_or(0, <[u8]>::len);
    }
    equal
}

fn splits_a_token(text: &[u8], offset: usize) -> bool {
    offset > 0 && offset < text.len() && are_joined(&text[offset - 1], &text[offset])
}

/// Compares two texts token by token. `place` gives their byte ranges within their lines.
fn search(old: &[u8], new: &[u8], place: &Replacement) -> Vec<Replacement> {
    let mut input = InternedInput::default();
    input.update_before(tokens(old));
    input.update_after(tokens(new));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);

    let old_offsets = token_offsets(old, place.old.start);
    let new_offsets = token_offsets(new, place.new.start);
    let to_bytes = |hunk: gix_imara_diff::Hunk| Replacement {
        old: old_offsets[hunk.before.start as usize]..old_offsets[hunk.before.end as usize],
        new: new_offsets[hunk.after.start as usize]..new_offsets[hunk.after.end as usize],
    };
    diff.hunks().map(to_bytes).collect()
}

/// Where each token starts, and where the last one ends.
fn token_offsets(text: &[u8], start: usize) -> Vec<usize> {
    let mut offset = start;
    let mut offsets = vec![offset];
    for token in tokens(text) {
        offset += token.len();
        offsets.push(offset);
    }
    offsets
}

/// Joins changed words that have only a space between them into one phrase.
fn join_phrases(words: Vec<Replacement>, old_line: &[u8]) -> Vec<Replacement> {
    let mut phrases: Vec<Replacement> = Vec::new();
    for word in words {
        match phrases.last_mut() {
            Some(phrase) if old_line[phrase.old.end..word.old.start] == *b" " => {
                phrase.old.end = word.old.end;
                phrase.new.end = word.new.end;
            }
            _ => phrases.push(word),
        }
    }
    phrases
}

/// Cuts the difference between two very long lines into shorter pieces at anchors. The pieces are in order, and
/// together are equivalent to `whole`.
fn pieces(old: &[u8], new: &[u8], whole: Replacement, budget: &mut StepBudget) -> Vec<Replacement> {
    let mut pieces = Vec::new();
    let mut rest = whole;
    while let Some((old_end, new_end)) = next_anchor(old, new, &rest, budget) {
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

/// The offsets of the next anchor in the old and in the new line.
fn next_anchor(
    old: &[u8],
    new: &[u8],
    rest: &Replacement,
    budget: &mut StepBudget,
) -> Option<(usize, usize)> {
    let (old_rest, new_rest) = rest.items(old, new);
    let mut reach = FIRST_REACH;
    loop {
        let anchor = old_rest.get(reach..reach + ANCHOR_LENGTH)?;
        let window = &new_rest[..new_rest.len().min(GROWTH * reach + ANCHOR_LENGTH)];
        if !budget.spend(window.len() as u64) {
            return None;
        }
        if let Some(found) = memmem::find(window, anchor) {
            let word = word_length(anchor.iter());
            return Some((rest.old.start + reach + word, rest.new.start + found + word));
        }
        reach *= GROWTH;
    }
}

/// Removes the common prefix and suffix from a piece, without splitting a word.
fn trimmed(old: &[u8], new: &[u8], piece: Replacement) -> Replacement {
    let (old, new) = piece.items(old, new);
    if old == new {
        return piece.without_ends(old.len(), 0);
    }
    let equal = common_prefix(old, new);
    let start = equal - word_length(old[..equal].iter().rev());
    let equal = common_suffix(&old[start..], &new[start..]);
    let end = equal - word_length(old[old.len() - equal..].iter());
    piece.without_ends(start, end)
}

fn word_length<'a>(bytes: impl Iterator<Item = &'a u8>) -> usize {
    bytes
        .take(LONGEST_WORD)
        .take_while(|byte| is_word_byte(**byte))
        .count()
}

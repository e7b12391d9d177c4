//! The words that differ between two lines.

use super::anchors::{self, is_word_byte};
use super::effort::{Effort, search_depth};
use super::rough::Replacement;
use gix_imara_diff::{Algorithm, Diff, InternedInput};

/// A longer difference, as in minified code, is first cut into pieces.
const LONGEST_COMPARED: usize = 4096;
/// What a search costs however short the lines are, and what each token adds before it starts.
const STEPS_TO_START: u64 = 100;
const STEPS_PER_TOKEN: u64 = 10;
/// A deeper search is charged several times over: lines of code stay far below their worst case, and
/// lines of noise reach it.
const DEEPEST_FOR_CODE: u64 = 64;
const SURCHARGE_FOR_NOISE: u64 = 4;

pub(in crate::diff) fn is_word(token: &[u8]) -> bool {
    token.first().copied().is_some_and(is_word_byte)
}

/// Words, runs of white space, and single other bytes.
pub(in crate::diff) fn tokens(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(are_joined)
}

fn are_joined(a: &u8, b: &u8) -> bool {
    (is_word_byte(*a) && is_word_byte(*b)) || (a.is_ascii_whitespace() && b.is_ascii_whitespace())
}

/// The replacements of bytes, in whole tokens and in order, that turn one line into the other.
pub(crate) fn changed_words(old: &[u8], new: &[u8], effort: &mut Effort) -> Vec<Replacement> {
    let equal_start = equal_start(old, new);
    let equal_end = equal_end(&old[equal_start..], &new[equal_start..]);
    let middle = Replacement {
        old: equal_start..old.len() - equal_end,
        new: equal_start..new.len() - equal_end,
    };
    if middle.length() == 0 {
        return Vec::new();
    }
    if middle.old.len().max(middle.new.len()) <= LONGEST_COMPARED {
        return words_in(middle, old, new, effort);
    }
    let pieces = anchors::pieces(old, new, middle, effort).into_iter();
    pieces
        .flat_map(|piece| words_in(piece, old, new, effort))
        .collect()
}

fn words_in(middle: Replacement, old: &[u8], new: &[u8], effort: &mut Effort) -> Vec<Replacement> {
    let comparable = 1..=LONGEST_COMPARED;
    if !comparable.contains(&middle.old.len()) || !comparable.contains(&middle.new.len()) {
        return vec![middle];
    }

    let old_middle = &old[middle.old.clone()];
    let new_middle = &new[middle.new.clone()];
    let old_count = tokens(old_middle).count();
    let new_count = tokens(new_middle).count();
    let is_one_for_one = old_count == 1 && new_count == 1;
    if is_one_for_one || !effort.spend(search_steps(old_count, new_count)) {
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

/// The bytes in the tokens that both sides start with.
fn equal_start(old: &[u8], new: &[u8]) -> usize {
    let equal = old
        .iter()
        .zip(new)
        .take_while(|(old, new)| old == new)
        .count();
    let is_inside_a_token = |text: &[u8]| {
        equal > 0
            && text
                .get(equal)
                .is_some_and(|next| are_joined(&text[equal - 1], next))
    };
    if is_inside_a_token(old) || is_inside_a_token(new) {
        return equal - tokens(&old[..equal]).next_back().map_or(0, <[u8]>::len);
    }
    equal
}

/// Likewise for their ends.
fn equal_end(old: &[u8], new: &[u8]) -> usize {
    let equal = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take_while(|(old, new)| old == new)
        .count();
    let is_inside_a_token = |text: &[u8]| {
        let (before, end) = text.split_at(text.len() - equal);
        before
            .last()
            .zip(end.first())
            .is_some_and(|(last, first)| are_joined(last, first))
    };
    if is_inside_a_token(old) || is_inside_a_token(new) {
        return equal
            - tokens(&old[old.len() - equal..])
                .next()
                .map_or(0, <[u8]>::len);
    }
    equal
}

/// Compares two texts that stand at `place` in their lines.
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

/// Changed words with only a space between them are one phrase.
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

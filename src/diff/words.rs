//! The words that differ between two lines.

use gix_imara_diff::{Algorithm, Diff, InternedInput};
use std::ops::Range;

/// A longer difference, as in minified code, is one edit: a finer one would be slow and help nobody.
const LONGEST_COMPARED: usize = 4096;

/// Bytes of the old line, and the bytes of the new line that replace them.
pub(crate) type WordEdit = (Range<usize>, Range<usize>);

pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn joined(a: u8, b: u8) -> bool {
    (is_word(a) && is_word(b)) || (a.is_ascii_whitespace() && b.is_ascii_whitespace())
}

/// Words, runs of white space, and single other bytes.
pub(super) fn tokens(text: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> + Clone {
    text.chunk_by(|a, b| joined(*a, *b))
}

/// The edits, of whole tokens and in order, that turn one line into the other.
pub(crate) fn edits(old: &[u8], new: &[u8]) -> Vec<WordEdit> {
    let shared = |pair: (&[u8], &[u8])| (pair.0 == pair.1).then_some(pair.0.len());
    let start: usize = tokens(old).zip(tokens(new)).map_while(shared).sum();
    let tail: usize = tokens(&old[start..])
        .rev()
        .zip(tokens(&new[start..]).rev())
        .map_while(shared)
        .sum();
    let middles = [&old[start..old.len() - tail], &new[start..new.len() - tail]];
    match middles.map(<[u8]>::len) {
        [0, 0] => return Vec::new(),
        [before, after] if before.min(after) == 0 || before.max(after) > LONGEST_COMPARED => {
            return vec![(start..start + before, start..start + after)];
        }
        _ => {}
    }

    let mut input = InternedInput::default();
    input.update_before(tokens(middles[0]));
    input.update_after(tokens(middles[1]));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let [old_at, new_at] = middles.map(|middle| {
        let ends = tokens(middle).scan(start, |end, token| {
            *end += token.len();
            Some(*end)
        });
        Vec::from_iter([start].into_iter().chain(ends))
    });
    let mut edits: Vec<WordEdit> = Vec::new();
    for hunk in diff.hunks() {
        let before = old_at[hunk.before.start as usize]..old_at[hunk.before.end as usize];
        let after = new_at[hunk.after.start as usize]..new_at[hunk.after.end as usize];
        match edits.last_mut() {
            // Changed words with only a space between them are one phrase.
            Some(last) if old[last.0.end..before.start] == *b" " => {
                (last.0.end, last.1.end) = (before.end, after.end)
            }
            _ => edits.push((before, after)),
        }
    }
    edits
}

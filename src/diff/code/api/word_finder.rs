//! Whether a text has any of some words.

use crate::diff::text::is_word_byte;
use foldhash::HashSet;

pub(super) struct WordFinder<'a> {
    words: HashSet<&'a [u8]>,
    /// Most words of a text are ruled out by this, without being hashed.
    is_first_byte: [bool; 256],
}

impl<'a> WordFinder<'a> {
    pub fn new(words: &'a HashSet<String>) -> Self {
        let mut is_first_byte = [false; 256];
        for first in words.iter().filter_map(|word| word.bytes().next()) {
            is_first_byte[usize::from(first)] = true;
        }
        Self {
            words: words.iter().map(String::as_bytes).collect(),
            is_first_byte,
        }
    }

    pub fn finds_one_in(&self, text: &[u8]) -> bool {
        let starts_a_word = |start: usize| start == 0 || !is_word_byte(text[start - 1]);
        let starts = (0..text.len()).filter(|start| self.is_first_byte[usize::from(text[*start])]);
        starts.filter(|start| starts_a_word(*start)).any(|start| {
            let length = text[start..].iter().take_while(|byte| is_word_byte(**byte));
            self.words.contains(&text[start..start + length.count()])
        })
    }
}

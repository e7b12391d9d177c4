//! The words in a file of source, by which files are found without parsing them.

use foldhash::fast::FixedState;
use std::hash::BuildHasher;

/// The sorted hashes of a file's words. A collision only makes a word seem to be there.
pub(super) struct Words(Box<[u32]>);

impl Words {
    pub fn of(text: &[u8]) -> Self {
        let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || *byte >= 0x80;
        let is_quote = |position: usize| matches!(text.get(position), Some(b'"' | b'\''));
        let mut hashes = foldhash::HashSet::default();
        let mut start = 0;
        for word in text.split(|byte| !is_in_word(byte)) {
            if !word.is_empty() {
                hashes.insert(hash(word, false));
                if start > 0 && is_quote(start - 1) && is_quote(start + word.len()) {
                    hashes.insert(hash(word, true));
                }
            }
            start += word.len() + 1;
        }
        let mut sorted = Box::from_iter(hashes);
        sorted.sort_unstable();
        Self(sorted)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.binary_search(&hash(word.as_bytes(), false)).is_ok()
    }

    /// Whether the word is the whole of a string.
    pub fn has_in_quotes(&self, word: &str) -> bool {
        self.0.binary_search(&hash(word.as_bytes(), true)).is_ok()
    }
}

fn hash(word: &[u8], is_quoted: bool) -> u32 {
    FixedState::default().hash_one((word, is_quoted)) as u32
}

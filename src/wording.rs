//! A message that knows which of its parts come from a wheel, so that each view can set them apart
//! in its own way.

use crate::text::{shorten_path, shorten_value};
use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wording {
    /// As a terminal shows it, and not escaped yet.
    text: String,
    literals: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Literal {
    /// With its backticks, if it is quoted.
    bytes: Range<usize>,
    is_quoted: bool,
}

impl Wording {
    /// Words are ours, and have no markup in them.
    pub fn new(words: &str) -> Self {
        Self::default().words(words)
    }

    pub fn of_name(name: &str) -> Self {
        Self::default().name(name)
    }

    pub fn of_value(value: &str) -> Self {
        Self::default().value(value)
    }

    pub fn words(mut self, words: &str) -> Self {
        self.text += words;
        self
    }

    /// A path, a version or the like, which needs no quotes in plain text.
    pub fn name(self, name: &str) -> Self {
        self.literal(&shorten_path(name), false)
    }

    pub fn value(self, value: &str) -> Self {
        self.whole_value(&shorten_value(value))
    }

    /// For a value that would mislead if it were shortened.
    pub fn whole_value(self, value: &str) -> Self {
        self.literal(&format!("`{value}`"), true)
    }

    /// The first few values, and how many more there are.
    pub fn values<'a>(mut self, values: impl ExactSizeIterator<Item = &'a str>) -> Self {
        const MOST_SHOWN: usize = 8;
        let more = values.len().saturating_sub(MOST_SHOWN);
        for (index, value) in values.take(MOST_SHOWN).enumerate() {
            self = self.words(if index == 0 { "" } else { ", " }).value(value);
        }
        if more > 0 {
            self = self.words(&format!(" and {more} more"));
        }
        self
    }

    pub fn then(mut self, other: &Self) -> Self {
        let offset = self.text.len();
        self.text += &other.text;
        for Literal { bytes, is_quoted } in &other.literals {
            self.literals.push(Literal {
                bytes: offset + bytes.start..offset + bytes.end,
                is_quoted: *is_quoted,
            });
        }
        self
    }

    fn literal(mut self, text: &str, is_quoted: bool) -> Self {
        let start = self.text.len();
        self.text += text;
        let bytes = start..self.text.len();
        self.literals.push(Literal { bytes, is_quoted });
        self
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The message with each literal as `markup` writes it.
    pub fn spell(&self, markup: impl Fn(&str) -> String) -> String {
        let mut spelled = String::new();
        let mut done = 0;
        for Literal { bytes, is_quoted } in &self.literals {
            let quote = usize::from(*is_quoted);
            spelled += &self.text[done..bytes.start];
            spelled += &markup(&self.text[bytes.start + quote..bytes.end - quote]);
            done = bytes.end;
        }
        spelled + &self.text[done..]
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

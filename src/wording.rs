//! A message that tracks which parts are quoted from a wheel, so that each output format can mark them up.

use crate::text::{LONGEST_LIST, shorten_path, shorten_value};
use std::fmt;
use std::ops::Range;

/// Our own words, with literals from a wheel or a lock between them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wording {
    /// The message as a terminal shows it, before it is escaped.
    text: String,
    literals: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Literal {
    /// The literal's place in the text, including any backticks.
    bytes: Range<usize>,
    is_quoted: bool,
}

/// A piece of a [`Wording`], which is not escaped yet.
pub(crate) enum Part<'a> {
    Words(&'a str),
    /// A literal, without its backticks.
    Literal(&'a str),
}

impl Wording {
    /// Starts a message with our own words, which must have no markup in them.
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

    /// Adds a path, a version or the like, which needs no quotes in plain text.
    pub fn name(self, name: &str) -> Self {
        self.literal(&shorten_path(name), false)
    }

    /// Adds a value, shortened and in backticks.
    pub fn value(self, value: &str) -> Self {
        self.whole_value(&shorten_value(value))
    }

    /// Adds a value in full, where a shortened one would mislead.
    pub fn whole_value(self, value: &str) -> Self {
        self.literal(&format!("`{value}`"), true)
    }

    /// Adds the first few values, and says how many more there are.
    pub fn values<'a>(mut self, values: impl ExactSizeIterator<Item = &'a str>) -> Self {
        let more = values.len().saturating_sub(LONGEST_LIST);
        for (index, value) in values.take(LONGEST_LIST).enumerate() {
            self = self.words(if index == 0 { "" } else { ", " }).value(value);
        }
        if more > 0 {
            self = self.words(&format!(" and {more} more"));
        }
        self
    }

    /// Appends another message.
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

    /// Starts the message with a capital letter, unless it starts with a literal, such as a package's name.
    #[cfg(feature = "code")]
    pub fn capitalized(mut self) -> Self {
        if self.literals.first().is_none_or(|it| it.bytes.start > 0)
            && let Some(first) = self.text.get_mut(..1)
        {
            first.make_ascii_uppercase();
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

    /// The words and literals in order.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        let mut done = 0;
        for Literal { bytes, is_quoted } in &self.literals {
            let quote = usize::from(*is_quoted);
            let literal = &self.text[bytes.start + quote..bytes.end - quote];
            parts.push(Part::Words(&self.text[done..bytes.start]));
            parts.push(Part::Literal(literal));
            done = bytes.end;
        }
        parts.push(Part::Words(&self.text[done..]));
        parts
    }

    /// The message with each literal as `markup` writes it.
    pub fn spell(&self, markup: impl Fn(&str) -> String) -> String {
        let mut spelled = String::new();
        for part in self.parts() {
            match part {
                Part::Words(words) => spelled += words,
                Part::Literal(literal) => spelled += &markup(literal),
            }
        }
        spelled
    }
}

impl fmt::Display for Wording {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

//! One header of METADATA or WHEEL, and how its folded lines are joined.

use super::field::Field;
use crate::format::syntax::file_text::{FileText, Span};
use crate::format::syntax::lines;
use serde::{Serialize, Serializer};
use std::fmt;

/// A line that starts with one of these continues the header above.
pub(super) const BLANKS: [char; 2] = [' ', '\t'];
pub(super) const LINE_ENDS: [char; 2] = ['\r', '\n'];
/// The indentation that distutils adds to each line of a description.
const FOLD_WIDTH: usize = 8;

/// One header. It is serialized as its `name`, `value` and `line`.
///
/// ```
/// let headers = truewheel::format::Headers::parse(b"License: one\n        two\n");
/// let header = headers.get("License").unwrap();
/// assert_eq!(header.value(), "one\n        two");
/// assert_eq!(header.unfolded(), "one\ntwo");
/// ```
#[derive(Clone)]
pub struct Header {
    text: FileText,
    name: Span,
    value: Span,
    line: u32,
}

/// What a [`Header`] stands for.
#[derive(Debug, PartialEq, Serialize)]
struct HeaderFields<'a> {
    name: &'a str,
    value: &'a str,
    line: usize,
}

impl Header {
    /// `name` and `value` must be slices of `text`.
    pub(super) fn new(text: &FileText, name: &str, value: &str, line: usize) -> Self {
        Self {
            text: text.clone(),
            name: text.span_of(name),
            value: text.span_of(value),
            line: line as u32,
        }
    }

    /// The name as written.
    pub fn name(&self) -> &str {
        &self.text[self.name]
    }

    /// The value as Python gives it: folded lines and trailing spaces stay, and RFC 2047 words are
    /// not decoded.
    pub fn value(&self) -> &str {
        &self.text[self.value]
    }

    /// Its first line, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// The value trimmed, with LF line ends, and without the indentation (or `|`) that folding
    /// added.
    pub fn unfolded(&self) -> String {
        let first = lines::first_with_end(self.value());
        let folded = &self.value()[first.len()..];
        if folded.is_empty() {
            return first.trim().to_owned();
        }
        let is_piped = lines::without_ends(folded).all(has_pipe);
        let margin = self.margin(folded);
        let mut unfolded = first.trim_end_matches(LINE_ENDS).to_owned();
        for line in lines::without_ends(folded) {
            let added = if is_piped {
                indent(line) + 1
            } else {
                indent(line).min(margin)
            };
            unfolded.push('\n');
            unfolded.push_str(&line[added..]);
        }
        lines::trimmed(unfolded)
    }

    /// How much of the indentation of the folded lines is no part of the value.
    fn margin(&self, folded: &str) -> usize {
        if self.is_named(Field::Description.name()) {
            return FOLD_WIDTH;
        }
        lines::without_ends(folded)
            .filter(|line| indent(line) < line.len())
            .map(indent)
            .min()
            .unwrap_or(0)
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        // Each look-up passes every header, and the length alone rules out most.
        let length = (self.name.end - self.name.start) as usize;
        length == name.len() && self.name().eq_ignore_ascii_case(name)
    }

    fn fields(&self) -> HeaderFields<'_> {
        HeaderFields {
            name: self.name(),
            value: self.value(),
            line: self.line(),
        }
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(BLANKS).len()
}

/// Whether a line is folded as PEP 345 has it: seven spaces (some tools write eight) and a `|`.
fn has_pipe(line: &str) -> bool {
    matches!(indent(line), 7 | 8) && line.trim_start_matches(BLANKS).starts_with('|')
}

impl PartialEq for Header {
    fn eq(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }
}

impl Eq for Header {}

impl fmt::Debug for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fields().fmt(f)
    }
}

impl Serialize for Header {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields().serialize(serializer)
    }
}

//! One row of RECORD, and the list in which rows share their text.

use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::syntax::file_text::{FileText, Span};
use serde::{Serialize, Serializer};
use std::fmt;

/// The digits of the largest size.
const MOST_DIGITS: usize = 20;

/// One row of a [`Record`](crate::format::Record).
///
/// It is serialized as its `path`, `hash` and `size` as written, its `line`, and `damaged`.
///
/// ```
/// let record = truewheel::format::Record::parse(b"\"a,b.py\",,12\n");
/// let row = &record.entries()[0];
/// assert_eq!((row.path(), row.hash(), row.size()), ("a,b.py", None, Some(12)));
/// ```
#[derive(Clone)]
pub struct RecordEntry {
    /// It has the three fields in a row, with a comma after the first two.
    text: FileText,
    path: Span,
    hash_end: u32,
    size_end: u32,
    line: u32,
    damaged: bool,
}

/// What a [`RecordEntry`] stands for.
#[derive(Debug, PartialEq, Serialize)]
pub(super) struct RowFields<'a> {
    pub path: &'a str,
    pub hash: &'a str,
    pub size: &'a str,
    pub line: usize,
    pub damaged: bool,
}

impl RecordEntry {
    /// For fields that stand in `text` from `start` on, without quotes.
    fn within(text: FileText, start: u32, fields: &RowFields<'_>) -> Self {
        let path_end = start + fields.path.len() as u32;
        let hash_end = path_end + 1 + fields.hash.len() as u32;
        Self {
            text,
            path: Span {
                start,
                end: path_end,
            },
            hash_end,
            size_end: hash_end + 1 + fields.size.len() as u32,
            line: fields.line as u32,
            damaged: fields.damaged,
        }
    }

    fn fields(&self) -> RowFields<'_> {
        RowFields {
            path: self.path(),
            hash: self.hash_text(),
            size: self.size_text(),
            line: self.line(),
            damaged: self.damaged,
        }
    }

    /// The path as written.
    pub fn path(&self) -> &str {
        &self.text[self.path]
    }

    /// The hash field as written. [`Hash::parse`] tells whether its spelling is the specified one.
    pub fn hash_text(&self) -> &str {
        &self.text[Span {
            start: self.path.end + 1,
            end: self.hash_end,
        }]
    }

    /// The hash, or `None` if the field is empty.
    pub fn hash(&self) -> Option<Result<Hash, ParseError>> {
        match self.hash_text() {
            "" => None,
            text => Some(Hash::parse(text).map(|(hash, _)| hash)),
        }
    }

    /// The size field as written.
    pub fn size_text(&self) -> &str {
        &self.text[Span {
            start: self.hash_end + 1,
            end: self.size_end,
        }]
    }

    /// The size, or `None` if the field is empty or malformed.
    pub fn size(&self) -> Option<u64> {
        parse_size(self.size_text())
    }

    /// The row's first line, from 1.
    pub fn line(&self) -> usize {
        self.line as usize
    }

    /// Whether the row's fields or path are a guess, for a reason that is among the defects.
    pub fn is_damaged(&self) -> bool {
        self.damaged
    }
}

impl PartialEq for RecordEntry {
    fn eq(&self, other: &Self) -> bool {
        self.fields() == other.fields()
    }
}

impl Eq for RecordEntry {}

impl fmt::Debug for RecordEntry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fields().fmt(f)
    }
}

impl Serialize for RecordEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.fields().serialize(serializer)
    }
}

/// Stricter than Python's `int`, which takes signs, spaces, `_` and the digits of other scripts.
pub(super) fn parse_size(text: &str) -> Option<u64> {
    if text.starts_with('+') || text.len() > MOST_DIGITS {
        return None;
    }
    text.parse().ok()
}

/// The entries of a file so far.
pub(super) struct EntryList<'a> {
    file: &'a FileText,
    entries: Vec<RecordEntry>,
    /// The rows that the file quotes or garbles, written plainly one after the other.
    copies: String,
    /// The indexes of the entries that lie in `copies`.
    copied: Vec<usize>,
}

impl<'a> EntryList<'a> {
    pub fn new(file: &'a FileText) -> Self {
        Self {
            file,
            entries: Vec::new(),
            copies: String::new(),
            copied: Vec::new(),
        }
    }

    /// Adds a row that has three fields and no quotes. `source` is its slice of the file.
    pub fn add_plain(&mut self, source: &str, fields: &RowFields<'_>) {
        let start = self.file.span_of(source).start;
        let entry = RecordEntry::within(self.file.clone(), start, fields);
        self.entries.push(entry);
    }

    /// Adds a row that the file writes in another way.
    pub fn add_copy(&mut self, fields: &RowFields<'_>) {
        let start = self.copies.len() as u32;
        self.copies
            .extend([fields.path, ",", fields.hash, ",", fields.size]);
        self.copied.push(self.entries.len());
        // It gets its real text in `finish`, once that is complete.
        let entry = RecordEntry::within(self.file.clone(), start, fields);
        self.entries.push(entry);
    }

    pub fn finish(mut self) -> Vec<RecordEntry> {
        let copies = FileText::from(self.copies);
        for index in self.copied {
            self.entries[index].text = copies.clone();
        }
        self.entries
    }
}

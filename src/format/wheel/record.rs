//! RECORD: the list of a distribution's files, with their hashes and sizes.

use super::record_rows::{Row, RowReader};
use crate::digest::Hash;
use crate::error::ParseError;
use crate::format::syntax::defect::{Defect, DefectKind, DefectLog};
use crate::format::syntax::file_text::{FileText, Span};
use crate::limits::{Limit, Limits};
use crate::text::{counted, quote};
use serde::{Serialize, Serializer};
use std::{fmt, slice};

/// Path, hash and size.
const FIELD_COUNT: usize = 3;
/// The digits of the largest size.
const MOST_DIGITS: usize = 20;

/// A RECORD file, from a wheel or an installed distribution. Repeated rows are kept.
///
/// It is serialized as its `entries` and `defects`.
///
/// ```
/// let record = truewheel::Record::parse(b"demo/a.py,,0\r\n\r\n");
/// assert_eq!(record.entries()[0].path(), "demo/a.py");
/// assert_eq!(record.defects()[0].line(), 2);
/// ```
#[derive(Clone, Debug, Default, Serialize)]
pub struct Record {
    entries: Vec<RecordEntry>,
    defects: Vec<Defect>,
}

impl Record {
    /// Parses a file. It never fails: faults are in [`defects`](Self::defects), and a faulty row is
    /// read as far as it is clear.
    pub fn parse(bytes: &[u8]) -> Self {
        Self::parse_with(bytes, &Limits::new())
    }

    /// Parses under other limits than the defaults. It stops with a defect at a row past
    /// [`Limit::RowSize`] or after [`Limit::Findings`] defects, and reads nothing of a file past
    /// [`Limit::Lines`].
    pub fn parse_with(bytes: &[u8], limits: &Limits) -> Self {
        let mut log = DefectLog::new(limits);
        let text = FileText::decode(bytes, Limit::RecordSize, limits, &mut log);
        let is_utf8 = text.as_str().as_bytes() == bytes;
        let mut reader = RowReader::new(text.past_bom(), limits);
        let mut entries = Vec::new();
        while !log.is_stopped() {
            match reader.next_row() {
                Ok(Some(row)) if !is_utf8 && is_garbled(&row) => entries.push(garbled_entry(&row)),
                Ok(Some(row)) if row.fields.len() == FIELD_COUNT => {
                    entries.push(whole_entry(&row, &text, &mut log));
                }
                Ok(Some(row)) => entries.push(guessed_entry(&row, &mut log)),
                Ok(None) => break,
                Err(long) => {
                    let message = format!("has a row that {}", long.excess);
                    log.stop_because(long.line, Limit::RowSize, message);
                }
            }
        }
        if let Some(empty) = reader.empty_lines() {
            let lines = counted(empty.count, "empty line");
            let message = format!("has {lines}, which pip and installer refuse");
            log.add(DefectKind::EmptyLine, empty.first, message);
        }
        Self {
            entries,
            defects: log.finish(),
        }
    }

    /// The rows in order.
    pub fn entries(&self) -> &[RecordEntry] {
        &self.entries
    }

    /// The faults of syntax, by line.
    pub fn defects(&self) -> &[Defect] {
        &self.defects
    }
}

impl<'a> IntoIterator for &'a Record {
    type Item = &'a RecordEntry;
    type IntoIter = slice::Iter<'a, RecordEntry>;

    fn into_iter(self) -> Self::IntoIter {
        self.entries.iter()
    }
}

/// Whether a row of a file in another encoding shows it. UTF-16 reads as NULs.
fn is_garbled(row: &Row<'_>) -> bool {
    row.source.contains([char::REPLACEMENT_CHARACTER, '\0'])
}

/// It gets no defect, since whatever else is odd about the row follows from its encoding.
fn garbled_entry(row: &Row<'_>) -> RecordEntry {
    RecordEntry::copied(&RowFields {
        path: &row.fields[0],
        hash: "",
        size: "",
        line: row.line,
        damaged: true,
    })
}

/// The entry of a row that has three fields.
fn whole_entry(row: &Row<'_>, text: &FileText, log: &mut DefectLog<'_>) -> RecordEntry {
    let path = &row.fields[0];
    let hash = &row.fields[1];
    let size = &row.fields[2];
    if !size.is_empty() && parse_size(size).is_none() {
        let size = quote(size);
        let message = format!("gives the size {size}, not a number in ASCII digits");
        log.add(DefectKind::InvalidValue, row.line, message);
    }
    if path.is_empty() {
        let message = "has a row without a path";
        log.add(DefectKind::InvalidValue, row.line, message);
    }
    let fields = RowFields {
        path,
        hash,
        size,
        line: row.line,
        damaged: path.is_empty(),
    };
    if row.source.contains('"') {
        return RecordEntry::copied(&fields);
    }
    RecordEntry::within(text.clone(), text.span_of(row.source).start, &fields)
}

/// The entry that a row with too few or too many fields most likely stands for.
fn guessed_entry(row: &Row<'_>, log: &mut DefectLog<'_>) -> RecordEntry {
    let count = row.fields.len();
    let has_commas_in_path = count > FIELD_COUNT
        && row.fields.as_slice().len() > row.fields[0].len()
        && row.fields[1].parse::<Hash>().is_err();
    let path_fields = if has_commas_in_path { count - 2 } else { 1 };
    let mut path = row.fields[0].to_owned();
    for piece in row.fields.iter().take(path_fields).skip(1) {
        path.push(',');
        path.push_str(piece);
    }

    let cause = if row.fields.as_slice().contains(['\r', '\n']) {
        "; a quote is not closed"
    } else if has_commas_in_path {
        "; a path with a comma must be quoted"
    } else {
        ""
    };
    let message = format!(
        "has {} instead of {FIELD_COUNT} for {}{cause}",
        counted(count, "field"),
        quote(&path)
    );
    log.add(DefectKind::FieldCount, row.line, message);
    RecordEntry::copied(&RowFields {
        path: &path,
        hash: row.fields.get(path_fields).unwrap_or_default(),
        size: row.fields.get(path_fields + 1).unwrap_or_default(),
        line: row.line,
        damaged: true,
    })
}

/// Stricter than Python's `int`, which takes signs, spaces, `_` and the digits of other scripts.
fn parse_size(text: &str) -> Option<u64> {
    if text.starts_with('+') || text.len() > MOST_DIGITS {
        return None;
    }
    text.parse().ok()
}

/// One row of a [`Record`].
///
/// It is serialized as its `path`, `hash` and `size` as written, its `line`, and `damaged`.
///
/// ```
/// let record = truewheel::Record::parse(b"\"a,b.py\",,12\n");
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
struct RowFields<'a> {
    path: &'a str,
    hash: &'a str,
    size: &'a str,
    line: usize,
    damaged: bool,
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

    /// For fields that the file writes in another way.
    fn copied(fields: &RowFields<'_>) -> Self {
        let text = [fields.path, fields.hash, fields.size].join(",");
        Self::within(FileText::from(text), 0, fields)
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
            text => Some(text.parse()),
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

//! RECORD: the list of a distribution's files, with their hashes and sizes.

use crate::digest::Hash;
use crate::engine::Interruption;
use crate::error::ParseError;
use crate::format::record_rows::{Row, RowReader};
use crate::format::syntax::file::{DefectLog, FileText, Span, shown_by_fields};
use crate::format::{Defect, DefectKind};
use crate::limits::{Limit, Limits};
use crate::text::{counted, quote};
use serde::Serialize;
use std::slice;

/// A row has a path, a hash and a size.
const FIELD_COUNT: usize = 3;

/// A RECORD file, from a wheel or an installed distribution. Repeated rows are kept.
///
/// Serde writes the fields `entries` and `defects`.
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
        Self::parse_owned(bytes.to_vec(), limits, &Interruption::default())
    }

    /// Like `parse_with`, without a copy. The result is unfinished if the run is interrupted.
    pub(crate) fn parse_owned(
        bytes: Vec<u8>,
        limits: &Limits,
        interruption: &Interruption,
    ) -> Self {
        let mut log = DefectLog::new(limits);
        let (text, original) = FileText::decode(bytes, Limit::RecordSize, &mut log);
        let is_utf8 = original.is_none();
        drop(original);
        let mut reader = RowReader::new(text.past_bom());
        let mut entries = EntryList::new(&text);
        while !log.is_stopped()
            && !interruption.is_due()
            && let Some(row) = reader.next_row(&mut log)
        {
            if !is_utf8 && is_garbled(&row) {
                add_garbled(&row, &mut entries);
            } else if row.fields.len() == FIELD_COUNT {
                add_complete(&row, &mut entries, &mut log);
            } else {
                add_guess(&row, &mut entries, &mut log);
            }
        }
        reader.log_empty_lines(&mut log);
        Self {
            entries: entries.finish(),
            defects: log.finish(),
        }
    }

    /// The rows in order.
    pub fn entries(&self) -> &[RecordEntry] {
        &self.entries
    }

    /// The syntax errors, sorted by line.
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

/// Whether a row shows that the file is not UTF-8. UTF-16 reads as NULs.
fn is_garbled(row: &Row<'_>) -> bool {
    row.source.contains([char::REPLACEMENT_CHARACTER, '\0'])
}

/// Adds a garbled row. The row gets no defect of its own, since its faults follow from the
/// encoding.
fn add_garbled(row: &Row<'_>, entries: &mut EntryList<'_>) {
    entries.add_copy(&RowFields {
        path: &row.fields[0],
        hash: "",
        size: "",
        line: row.line,
        damaged: true,
    });
}

/// Adds a row that has three fields.
fn add_complete(row: &Row<'_>, entries: &mut EntryList<'_>, log: &mut DefectLog<'_>) {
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
        entries.add_copy(&fields);
    } else {
        entries.add_plain(row.source, &fields);
    }
}

/// Adds the entry that a row with too few or too many fields most likely stands for.
fn add_guess(row: &Row<'_>, entries: &mut EntryList<'_>, log: &mut DefectLog<'_>) {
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
    entries.add_copy(&RowFields {
        path: &path,
        hash: row.fields.get(path_fields).unwrap_or_default(),
        size: row.fields.get(path_fields + 1).unwrap_or_default(),
        line: row.line,
        damaged: true,
    });
}

/// The largest size has this many digits.
const MOST_DIGITS: usize = 20;

/// One row of a [`Record`].
///
/// Serde writes the fields `path`, `hash` and `size` as they are in the file, and `line` and
/// `damaged`.
#[derive(Clone)]
pub struct RecordEntry {
    /// Text that has the row's three fields one after the other, with commas between them.
    text: FileText,
    path: Span,
    hash_end: u32,
    size_end: u32,
    line: u32,
    damaged: bool,
}

shown_by_fields! {
    RecordEntry {
        path: path(), hash: hash_text(), size: size_text(), line: line(), damaged: is_damaged(),
    }
}

/// What a [`RecordEntry`] is made from.
struct RowFields<'a> {
    path: &'a str,
    hash: &'a str,
    size: &'a str,
    line: usize,
    damaged: bool,
}

impl RecordEntry {
    /// Makes the entry for fields that stand in `text` from `start` on, without quotes.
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

/// Parses a size. This is stricter than Python's `int`, which takes signs, spaces, `_` and the
/// digits of other scripts.
fn parse_size(text: &str) -> Option<u64> {
    if text.starts_with('+') || text.len() > MOST_DIGITS {
        return None;
    }
    text.parse().ok()
}

/// The entries of a file so far.
struct EntryList<'a> {
    file: &'a FileText,
    entries: Vec<RecordEntry>,
    /// The rows that the file quotes or garbles, written plainly one after the other.
    copies: String,
    /// The indexes of the entries that lie in `copies`.
    copied: Vec<usize>,
}

impl<'a> EntryList<'a> {
    fn new(file: &'a FileText) -> Self {
        Self {
            file,
            entries: Vec::new(),
            copies: String::new(),
            copied: Vec::new(),
        }
    }

    /// Adds a row that has three fields and no quotes. `source` is its slice of the file.
    fn add_plain(&mut self, source: &str, fields: &RowFields<'_>) {
        let start = self.file.span_of(source).start;
        let entry = RecordEntry::within(self.file.clone(), start, fields);
        self.entries.push(entry);
    }

    /// Adds a row whose fields are not plain slices of the file.
    fn add_copy(&mut self, fields: &RowFields<'_>) {
        let start = self.copies.len() as u32;
        self.copies
            .extend([fields.path, ",", fields.hash, ",", fields.size]);
        self.copied.push(self.entries.len());
        // `finish` points the entry at `copies`, once that is complete.
        let entry = RecordEntry::within(self.file.clone(), start, fields);
        self.entries.push(entry);
    }

    fn finish(mut self) -> Vec<RecordEntry> {
        let copies = FileText::from(self.copies);
        for index in self.copied {
            self.entries[index].text = copies.clone();
        }
        self.entries
    }
}

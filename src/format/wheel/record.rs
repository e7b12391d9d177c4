//! RECORD: the list of a distribution's files, with their hashes and sizes.

use super::record_entry::{EntryList, RecordEntry, RowFields, parse_size};
use super::record_rows::{Row, RowReader};
use crate::cancel::Interruption;
use crate::digest::Hash;
use crate::format::syntax::defect::{Defect, DefectKind, DefectLog};
use crate::format::syntax::file_text::{Decoded, FileText};
use crate::limits::{Limit, Limits};
use crate::text::{counted, quote};
use serde::Serialize;
use std::slice;

/// Path, hash and size.
const FIELD_COUNT: usize = 3;

/// A RECORD file, from a wheel or an installed distribution. Repeated rows are kept.
///
/// It is serialized as its `entries` and `defects`.
///
/// ```
/// let record = truewheel::format::Record::parse(b"demo/a.py,,0\r\n\r\n");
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
        Self::parse_owned(bytes.to_vec(), limits, &Interruption::default())
    }

    /// Like `parse_with`, without a copy. The result is unfinished if the run is interrupted.
    pub(crate) fn parse_owned(
        bytes: Vec<u8>,
        limits: &Limits,
        interruption: &Interruption,
    ) -> Self {
        let mut log = DefectLog::new(limits);
        let Decoded { text, original } = FileText::decode(bytes, Limit::RecordSize, &mut log);
        let is_utf8 = original.is_none();
        drop(original);
        let mut reader = RowReader::new(text.past_bom(), limits);
        let mut entries = EntryList::new(&text);
        while !log.is_stopped() && !interruption.is_due() {
            match reader.next_row() {
                Ok(Some(row)) if !is_utf8 && is_garbled(&row) => add_garbled(&row, &mut entries),
                Ok(Some(row)) if row.fields.len() == FIELD_COUNT => {
                    add_whole(&row, &mut entries, &mut log);
                }
                Ok(Some(row)) => add_guess(&row, &mut entries, &mut log),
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
            entries: entries.finish(),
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
fn add_whole(row: &Row<'_>, entries: &mut EntryList<'_>, log: &mut DefectLog<'_>) {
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

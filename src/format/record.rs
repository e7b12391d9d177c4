use super::lines::{self, BOM};
use super::{Defect, DefectKind};
use crate::digest::Hash;
use crate::error::ParseError;
use crate::text::{counted, quote};
use std::io::{self, Write};

/// A RECORD file, from a wheel or an installed distribution. Repeated rows are kept.
///
/// ```
/// let record = truewheel::Record::parse(b"demo/a.py,sha256=47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU,0\r\n\r\n");
/// assert_eq!(record.entries()[0].path(), "demo/a.py");
/// assert_eq!(record.defects()[0].line(), 2);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Record {
    entries: Vec<RecordEntry>,
    defects: Vec<Defect>,
}

/// One row of a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecordEntry {
    /// Path, hash and size without separators: one allocation for each of what may be a million rows.
    fields: Box<str>,
    hash_start: usize,
    size_start: usize,
    line: usize,
    damaged: bool,
}

impl RecordEntry {
    fn new(path: &str, hash: &str, size: &str, line: usize, damaged: bool) -> Self {
        let fields = [path, hash, size].concat().into();
        Self {
            fields,
            hash_start: path.len(),
            size_start: path.len() + hash.len(),
            line,
            damaged,
        }
    }

    /// The path as written.
    pub fn path(&self) -> &str {
        &self.fields[..self.hash_start]
    }

    /// The hash field as written. [`Hash::parse`] tells whether its spelling is the specified one.
    pub fn hash_text(&self) -> &str {
        &self.fields[self.hash_start..self.size_start]
    }

    /// The hash, or `None` if the field is empty.
    pub fn hash(&self) -> Option<Result<Hash, ParseError>> {
        Some(self.hash_text())
            .filter(|text| !text.is_empty())
            .map(str::parse)
    }

    /// The size field as written.
    pub fn size_text(&self) -> &str {
        &self.fields[self.size_start..]
    }

    /// The size, or `None` if the field is empty or malformed.
    pub fn size(&self) -> Option<u64> {
        parse_size(self.size_text())
    }

    /// The row's first line, from 1.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Whether the row's fields or path are a guess, for a reason that is among the defects.
    pub fn is_damaged(&self) -> bool {
        self.damaged
    }
}

impl Record {
    /// Parses a file. It never fails: faults are in [`defects`](Self::defects), and a faulty row is read as
    /// far as it is clear.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut record = Self::default();
        let decoded = lines::decode(bytes, &mut record.defects);
        let lossy = record
            .defects
            .iter()
            .any(|defect| defect.kind() == DefectKind::NotUtf8);
        let text = decoded.trim_start_matches(BOM).as_bytes();
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        let mut row = csv::StringRecord::new();
        let mut position = LineCounter {
            text,
            offset: 0,
            line: 1,
            first_empty: 0,
            empty_lines: 0,
        };
        let mut next_row = 0;
        // Reading valid UTF-8 from memory, with any number of fields, has no error to give.
        while reader.read_record(&mut row).unwrap_or(false) {
            let line = position.advance(next_row);
            if lossy && row.as_slice().contains([char::REPLACEMENT_CHARACTER, '\0']) {
                // Whatever else is odd about the row follows from its encoding.
                record
                    .entries
                    .push(RecordEntry::new(&row[0], "", "", line, true));
            } else {
                record.add_row(&row, line);
            }
            next_row = usize::try_from(reader.position().byte()).unwrap_or(text.len());
        }
        // If the last row runs to the end, its line breaks may be in an unclosed quote.
        if next_row < text.len() {
            position.advance(next_row);
        }
        if position.empty_lines > 0 {
            let message = format!(
                "has {}, which pip and installer refuse",
                counted(position.empty_lines, "empty line")
            );
            record.defects.push(Defect::new(
                DefectKind::EmptyLine,
                position.first_empty,
                message,
            ));
        }
        record.defects.sort_by_key(Defect::line);
        record
    }

    fn add_row(&mut self, row: &csv::StringRecord, line: usize) {
        let field = |index: usize| row.get(index).unwrap_or_default();
        let count = row.len();
        if count == 3 {
            if !field(2).is_empty() && parse_size(field(2)).is_none() {
                let message = format!(
                    "gives the size {}, not a number in ASCII digits",
                    quote(field(2))
                );
                self.defects
                    .push(Defect::new(DefectKind::InvalidValue, line, message));
            }
            if field(0).is_empty() {
                self.defects.push(Defect::new(
                    DefectKind::InvalidValue,
                    line,
                    "has a row without a path",
                ));
            }
            self.entries.push(RecordEntry::new(
                field(0),
                field(1),
                field(2),
                line,
                field(0).is_empty(),
            ));
            return;
        }
        let commas_in_path = count > 3
            && row.iter().skip(1).any(|field| !field.is_empty())
            && field(1).parse::<Hash>().is_err();
        let path_fields = if commas_in_path { count - 2 } else { 1 };
        let path = Vec::from_iter(row.iter().take(path_fields)).join(",");
        let cause = match () {
            _ if row.as_slice().contains(['\r', '\n']) => "; a quote is not closed",
            _ if commas_in_path => "; a path with a comma must be quoted",
            _ => "",
        };
        let message = format!(
            "has {} instead of 3 for {}{cause}",
            counted(count, "field"),
            quote(&path)
        );
        self.defects
            .push(Defect::new(DefectKind::FieldCount, line, message));
        self.entries.push(RecordEntry::new(
            &path,
            field(path_fields),
            field(path_fields + 1),
            line,
            true,
        ));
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

/// Stricter than Python's `int`, which takes signs, spaces, `_` and the digits of other scripts.
fn parse_size(text: &str) -> Option<u64> {
    text.parse()
        .ok()
        .filter(|_| !text.starts_with('+') && text.len() <= 20)
}

/// Counts lines, and the empty ones: csv skips those, and miscounts CRLF.
struct LineCounter<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
    first_empty: usize,
    empty_lines: usize,
}

impl LineCounter<'_> {
    /// Moves past the line breaks around `near` to the next row, and gives its line.
    fn advance(&mut self, near: usize) -> usize {
        let is_break = |byte: &&u8| matches!(byte, b'\r' | b'\n');
        let gap_start = near - self.text[..near].iter().rev().take_while(is_break).count();
        let gap_end = near + self.text[near..].iter().take_while(is_break).count();
        self.line += lines::count_breaks(&self.text[self.offset..gap_end]);
        self.offset = gap_end;
        let empty = lines::count_breaks(&self.text[gap_start..gap_end])
            .saturating_sub(usize::from(gap_start > 0));
        if self.empty_lines == 0 {
            self.first_empty = self.line - empty;
        }
        self.empty_lines += empty;
        self.line
    }
}

/// Writes RECORD rows as the specification has them, with LF line ends.
///
/// ```
/// use truewheel::{Algorithm, Hash, RecordWriter};
///
/// let mut writer = RecordWriter::new(Vec::new());
/// writer.file("a,b.txt", &Hash::of_bytes(Algorithm::Sha256, b""), 0)?;
/// writer.unhashed("demo-1.0.dist-info/RECORD")?;
/// assert!(writer.finish()?.starts_with(b"\"a,b.txt\",sha256=47DEQ"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct RecordWriter<W: Write>(csv::Writer<W>);

impl<W: Write> RecordWriter<W> {
    /// Starts a RECORD.
    pub fn new(output: W) -> Self {
        Self(csv::Writer::from_writer(output))
    }

    /// Adds the row of a file.
    pub fn file(&mut self, path: &str, hash: &Hash, size: u64) -> io::Result<()> {
        Ok(self
            .0
            .write_record([path, &hash.to_string(), &size.to_string()])?)
    }

    /// Adds a row without hash and size, such as RECORD's own.
    pub fn unhashed(&mut self, path: &str) -> io::Result<()> {
        Ok(self.0.write_record([path, "", ""])?)
    }

    /// Flushes the rows and gives back the output.
    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

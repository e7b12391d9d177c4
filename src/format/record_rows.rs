//! Splits RECORD into rows of CSV, with their lines, and never holds a row that is too long.

use crate::format::syntax::file::{DefectKind, DefectLog};
use crate::format::syntax::lines;
use crate::limits::Limit;
use crate::text::counted;
use csv::StringRecord;
use std::io::{self, Read};

/// How far csv may read past the row size limit: a CRLF, plus one byte to detect a longer row.
const OVERRUN: usize = 3;

/// One row, which is not empty.
pub(super) struct Row<'a> {
    pub fields: &'a StringRecord,
    /// The row as it is written, without its line end.
    pub source: &'a str,
    pub line: usize,
}

pub(super) struct RowReader<'a> {
    text: &'a str,
    csv: csv::Reader<BoundedText<'a>>,
    fields: StringRecord,
    /// Where the last row ended, before its line end.
    offset: usize,
    /// The line at `offset`. csv's own count is wrong after CRLF.
    line: usize,
    /// The number of empty lines between rows, which csv skips.
    empty_lines: usize,
    first_empty_line: Option<usize>,
}

impl<'a> RowReader<'a> {
    pub fn new(text: &'a str) -> Self {
        let input = BoundedText {
            text,
            position: 0,
            end: 0,
        };
        let csv = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(input);
        Self {
            text,
            csv,
            fields: StringRecord::new(),
            offset: 0,
            line: 1,
            empty_lines: 0,
            first_empty_line: None,
        }
    }

    /// The next row, or `None` at the end. A row past [`Limit::RowSize`] stops the log.
    pub fn next_row(&mut self, log: &mut DefectLog<'_>) -> Option<Row<'_>> {
        self.skip_line_ends();
        if self.offset == self.text.len() {
            return None;
        }
        let start = self.offset;
        let line = self.line;
        let longest = usize::try_from(log.limits().get(Limit::RowSize)).unwrap_or(usize::MAX);
        let end = start.saturating_add(longest).saturating_add(OVERRUN);
        self.csv.get_mut().move_end(end);
        // This cannot fail: the input is valid UTF-8 in memory, and any number of fields is allowed.
        if !self.csv.read_record(&mut self.fields).unwrap_or(false) {
            return None;
        }

        let read = &self.text[start..self.csv.position().byte() as usize];
        let source = without_line_end(read);
        let rest = &self.text[start..];
        if has_unclosed_quote(source, rest) {
            // The rest of the file is one field. Its start is enough to tell the fault.
            self.offset = self.text.len();
        } else if source.len() > longest {
            let first_line = lines::without_ends(rest).next().unwrap_or_default();
            let size = source.len().max(first_line.len());
            if let Err(excess) = log.limits().check(Limit::RowSize, size as u64) {
                log.stop_because(line, Limit::RowSize, format!("has a row that {excess}"));
                return None;
            }
        } else {
            self.offset += source.len();
            self.line += lines::count_breaks(source.as_bytes());
        }
        Some(Row {
            fields: &self.fields,
            source,
            line,
        })
    }

    /// Adds one defect for all the empty lines so far, if there are any.
    pub fn log_empty_lines(&self, log: &mut DefectLog<'_>) {
        if let Some(first) = self.first_empty_line {
            let lines = counted(self.empty_lines, "empty line");
            let message = format!("has {lines}, which pip and the `installer` library refuse");
            log.add(DefectKind::EmptyLine, first, message);
        }
    }

    /// Moves to the start of the next row.
    fn skip_line_ends(&mut self) {
        let rest = &self.text[self.offset..];
        let gap = rest.len() - rest.trim_start_matches(['\r', '\n']).len();
        let breaks = lines::count_breaks(&rest.as_bytes()[..gap]);
        // The first break after a row ends that row.
        let ending_a_row = usize::from(self.offset > 0);
        if breaks > ending_a_row {
            self.first_empty_line
                .get_or_insert(self.line + ending_a_row);
            self.empty_lines += breaks - ending_a_row;
        }
        self.offset += gap;
        self.line += breaks;
    }
}

fn without_line_end(row: &str) -> &str {
    let row = row.strip_suffix('\n').unwrap_or(row);
    row.strip_suffix('\r').unwrap_or(row)
}

/// Whether a row goes on past a line end, and no quote follows to close it. `rest` is the file from
/// the start of the row.
fn has_unclosed_quote(row: &str, rest: &str) -> bool {
    match memchr::memrchr2(b'\n', b'\r', row.as_bytes()) {
        Some(line_end) => !rest[line_end..].contains('"'),
        None => false,
    }
}

/// A reader that reports EOF at `end`, which is moved for each row. This bounds memory: csv has no row size
/// limit, and allocates eight bytes for each comma.
struct BoundedText<'a> {
    text: &'a str,
    position: usize,
    end: usize,
}

impl BoundedText<'_> {
    fn move_end(&mut self, offset: usize) {
        self.end = offset.min(self.text.len());
        while !self.text.is_char_boundary(self.end) {
            self.end += 1;
        }
    }
}

impl Read for BoundedText<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut open = &self.text.as_bytes()[self.position..self.end];
        let count = open.read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

//! RECORD parses without a panic, and what the writer makes of its rows reads back the same.
#![no_main]

use truewheel::format::Record;
use truewheel::{Hash, RecordWriter, diff_records};

#[derive(Debug, PartialEq)]
struct Row<'a> {
    path: &'a str,
    hash: Hash,
    size: u64,
}

fn complete_rows(record: &Record) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for entry in record {
        if !entry.is_damaged()
            && let Some(Ok(hash)) = entry.hash()
            && let Some(size) = entry.size()
        {
            let path = entry.path();
            rows.push(Row { path, hash, size });
        }
    }
    rows
}

fn assert_reads_back(writer: RecordWriter<Vec<u8>>, rows: &[Row<'_>]) {
    let written = Record::parse(&writer.finish().unwrap());
    assert_eq!(written.defects(), []);
    assert_eq!(complete_rows(&written), rows);
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let record = Record::parse(bytes);
    assert!(diff_records(&record, &record).is_empty());
    assert!(record.entries().is_sorted_by(|a, b| a.line() < b.line()));

    let rows = complete_rows(&record);
    let mut checked = RecordWriter::new(Vec::new());
    let mut accepted = Vec::new();
    for row in rows {
        if checked.checked_file(row.path, &row.hash, row.size).is_ok() {
            accepted.push(row);
        }
    }
    assert_reads_back(checked, &accepted);
});

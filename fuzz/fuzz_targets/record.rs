//! RECORD parses without a panic, and what the writer makes of its rows reads back the same.
#![no_main]

use truewheel::{Record, RecordWriter, diff_records};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let record = Record::parse(bytes);
    assert!(diff_records(&record, &record).is_empty());
    assert!(record.entries().is_sorted_by(|a, b| a.line() < b.line()));

    let rows = |record: &Record| {
        let rows = record
            .entries()
            .iter()
            .filter(|row| !row.is_damaged())
            .filter_map(|row| Some((row.path().to_owned(), row.hash()?.ok()?, row.size()?)));
        Vec::from_iter(rows)
    };
    let mut writer = RecordWriter::new(Vec::new());
    writer.unhashed("RECORD").unwrap();
    rows(&record)
        .iter()
        .for_each(|(path, hash, size)| writer.file(path, hash, *size).unwrap());
    let written = Record::parse(&writer.finish().unwrap());
    assert_eq!(
        (rows(&written), written.defects()),
        (rows(&record), &[][..])
    );
});

//! The parsers of whole files.

use crate::seeded;
use crate::support::demo;
use proptest::prelude::*;
use truewheel::format::DefectKind::{
    ByteOrderMark, EmptyLine, FieldCount, InvalidLine, LoneCarriageReturn, NotUtf8, StrayLine,
};
use truewheel::format::{Defect, DefectKind, EntryPoints, Header, Headers, Record, WheelFile};
use truewheel::{Algorithm, Field, Finding, Hash, Limit, Limits, Metadata, Outcome};

fn kinds(defects: &[Defect]) -> Vec<(DefectKind, usize)> {
    defects
        .iter()
        .map(|defect| (defect.kind(), defect.line()))
        .collect()
}

#[test]
fn record_lines_are_counted_as_an_editor_does() {
    let record = Record::parse(b"a,,\r\nb,,\r\n\r\n\"c\nd\",,\re\xff,,\nf,g,,1");
    let rows = Vec::from_iter(record.entries().iter().map(|row| (row.path(), row.line())));
    assert_eq!(
        rows,
        [
            ("a", 1),
            ("b", 2),
            ("c\nd", 4),
            ("e\u{fffd}", 6),
            ("f,g", 7)
        ]
    );
    assert_eq!(
        kinds(record.defects()),
        [(EmptyLine, 3), (NotUtf8, 6), (FieldCount, 7)]
    );
}

#[test]
fn line_breaks_in_a_quote_are_no_empty_lines() {
    assert_eq!(
        kinds(Record::parse(b"\"a,,\n\n").defects()),
        [(FieldCount, 1)]
    );
    assert_eq!(
        kinds(Record::parse(b"\"a\n\"\n\n").defects()),
        [(FieldCount, 1), (EmptyLine, 3)]
    );
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_written_record_reads_back(rows in prop::collection::vec(("[a,\"\r\n é#]{1,6}", any::<u64>()), 0..6)) {
        // `RecordWriter` refuses line breaks in a path, but the reader must take them.
        let hash = Hash::of_bytes(Algorithm::Sha256, b"").to_string();
        let mut writer = csv::Writer::from_writer(Vec::new());
        for (path, size) in &rows {
            writer.write_record([path, &hash, &size.to_string()]).unwrap();
        }
        let record = Record::parse(&writer.into_inner().unwrap());
        prop_assert_eq!(record.defects(), []);
        let read = record.entries().iter().map(|row| (row.path().to_owned(), row.size().unwrap()));
        prop_assert_eq!(Vec::from_iter(read), rows);
    }
}

#[test]
fn headers_end_where_python_ends_them() {
    let cases = [
        (
            "A:\t1 \r\n 2\r\nB:\n\nbody",
            "A=1 \r\n 2|B=",
            "body",
            vec![],
        ),
        ("A: 1\rB: 2\n", "A=1|B=2", "", vec![(LoneCarriageReturn, 1)]),
        (
            "A: 1\nB : 2\nC: 3\n",
            "A=1",
            "B : 2\nC: 3\n",
            vec![(StrayLine, 2)],
        ),
        (
            " x\nFrom me\nA: =?utf-8?q?a?=\n",
            "A==?utf-8?q?a?=",
            "",
            vec![(InvalidLine, 1), (InvalidLine, 2)],
        ),
        (
            "\u{feff}A: 1\n",
            "",
            "\u{feff}A: 1\n",
            vec![(ByteOrderMark, 1)],
        ),
    ];
    for (text, headers, body, defects) in cases {
        let parsed = Headers::parse(text.as_bytes());
        let spell = |header: &Header| format!("{}={}", header.name(), header.value());
        assert_eq!(Vec::from_iter(parsed.iter().map(spell)).join("|"), headers);
        assert_eq!(parsed.body(), body);
        assert_eq!(kinds(parsed.defects()), defects);
    }
}

#[test]
fn a_description_unfolds_from_each_form() {
    let forms = [
        "Description: a\n        \n            b\n",
        "Description: a\r\n       |\r\n       |    b\r\n",
        "Name: x\n\na\n\n    b\n\n",
    ];
    for text in forms {
        assert_eq!(
            Metadata::parse(text.as_bytes()).description().as_deref(),
            Some("a\n\n    b")
        );
    }
}

#[test]
fn fields_have_typed_values() {
    let metadata = Metadata::parse(
        b"metadata-version: 2.6\nLicense: UNKNOWN\nKeywords: a b, c\nDynamic: requires-dist\n\
          Project-URL: Bug Tracker, https://example.org/a,b\nImport-Name: _a ; private\nRequires-Python: >=3.9\n",
    );
    assert_eq!(metadata.metadata_version().unwrap().unwrap().minor(), 6);
    assert_eq!(metadata.text(Field::License), None);
    assert_eq!(metadata.keywords(), ["a b", "c"]);
    assert!(metadata.dynamic().eq([Ok(Field::RequiresDist)]));
    let url = metadata.project_urls().next().unwrap().unwrap();
    assert_eq!(url.canonical_label(), "issues");
    assert_eq!(url.url(), "https://example.org/a,b");
    let import = metadata.import_names().next().unwrap().unwrap();
    assert!(import.is_private());
    assert_eq!(metadata.requires_python(), Some(">=3.9".parse()));
}

#[test]
fn tag_lines_expand_within_a_bound() {
    let file = WheelFile::parse(b"Tag: py2.py3-none-any\nTag:\n py3-none-any\n");
    assert_eq!(file.tags().unwrap().len(), 2);
    let part = "a.b.c.d.e.f.g.h.i.j";
    let lines = format!("Tag: {part}-{part}-{part}\n").repeat(5);
    assert!(WheelFile::parse(lines.as_bytes()).tags().is_err());
}

#[test]
fn entry_points_have_parts_and_lines() {
    let file = EntryPoints::parse(b"[g]\r\n; c\r\nA b = m.n : f.g [x, y]\r\n  c = m\r\n");
    let entry = &file.entries()[0];
    assert_eq!(entry.name(), "A b");
    assert_eq!(entry.module(), "m.n");
    assert_eq!(entry.attribute(), Some("f.g"));
    assert_eq!(entry.line(), 3);
    assert_eq!(Vec::from_iter(entry.extras()), ["x", "y"]);
    assert_eq!(kinds(file.defects()), [(InvalidLine, 4)]);
}

/// The limit at which a parser stopped, and the line.
fn limit_defect(defects: &[Defect]) -> Option<(Limit, usize)> {
    defects.iter().find_map(|defect| match defect.kind() {
        DefectKind::LimitExceeded(limit) => Some((limit, defect.line())),
        _ => None,
    })
}

#[test]
fn headers_entry_points_and_groups_stop_at_the_limit() {
    let limits = Limits::new().with(Limit::Entries, 2);
    let metadata = Metadata::parse_with(b"A: 1\nB: 2\n 2\nC: 3\n", &limits);
    assert_eq!(limit_defect(metadata.defects()), Some((Limit::Entries, 4)));
    assert_eq!(metadata.headers().iter().count(), 2);
    let wheel_file = WheelFile::parse_with(b"A: 1\nB: 2\n", &limits);
    assert_eq!(wheel_file.defects(), []);

    for (text, line) in [("[g]\na=m\n[h]\na=m\nb=m\n", 5), ("[g]\n[h]\n[i]\n", 3)] {
        let file = EntryPoints::parse_with(text.as_bytes(), &limits);
        assert_eq!(limit_defect(file.defects()), Some((Limit::Entries, line)));
    }
}

#[test]
fn the_values_of_a_file_are_bounded_together_but_its_long_texts_are_not() {
    let largest = format!("Requires-Dist: {}\n", "a".repeat(64 << 10));
    let license = format!("License: {}\n", "a".repeat(5 << 20));
    let within = largest.repeat(32) + &license;
    assert_eq!(Metadata::parse(within.as_bytes()).defects(), []);

    // White space does not make a value too large to be parsed.
    let past = within + "Requires-Dist: a" + &" ".repeat(64 << 10);
    let metadata = Metadata::parse(past.as_bytes());
    assert_eq!(
        limit_defect(metadata.defects()),
        Some((Limit::ValueSize, 34))
    );
    let raised = Limits::new().with(Limit::ValueSize, 128 << 10);
    assert_eq!(Metadata::parse_with(past.as_bytes(), &raised).defects(), []);
}

#[test]
fn a_name_past_the_limit_leaves_a_wheel_incomplete() {
    let name = "a".repeat((64 << 10) + 1);
    for field in ["Name", "Provides-Extra"] {
        let report = demo().fields(format!("{field}: {name}\n")).build().verify();
        assert_eq!(report.outcome(), Outcome::Incomplete, "{field}");
    }
}

#[test]
fn bytes_that_are_not_utf8_are_replaced_only_up_to_the_limit() {
    let limits = Limits::new().with(Limit::Findings, 3);
    let metadata = Metadata::parse_with(b"A: \xff\xffx\xff\n", &limits);
    assert_eq!(kinds(metadata.defects()), [(NotUtf8, 1)]);
    let value = metadata.headers().get("A").unwrap().value();
    assert_eq!(value, "\u{fffd}\u{fffd}x\u{fffd}");

    let bytes = b"A: 1\nB: \xff\xff\xff\xff\n";
    let metadata = Metadata::parse_with(bytes, &limits);
    assert_eq!(limit_defect(metadata.defects()), Some((Limit::Findings, 2)));
    assert_eq!(metadata.as_bytes(), bytes);
}

#[test]
fn a_row_is_read_up_to_the_limit_and_ends_the_file_past_it() {
    let limits = Limits::new().with(Limit::RowSize, 6);
    let record = Record::parse_with(b"\"a\",,1\r\nbbbb,,\nccccc,,\nd,,\n", &limits);
    assert!(
        record
            .entries()
            .iter()
            .map(|row| row.path())
            .eq(["a", "bbbb"])
    );
    assert_eq!(limit_defect(record.defects()), Some((Limit::RowSize, 3)));
}

#[test]
fn a_path_file_runs_if_any_python_sees_a_line_that_imports() {
    let cases: [(&[u8], bool); 8] = [
        (b"import a", true),
        (b"\xef\xbb\xbfimport\ta", true),
        (b"\xff import b\rimport a\n", true),
        ("x\u{2028}import a\u{85}y".as_bytes(), true),
        (b" import a", true),
        (b"importlib\nimport\n", false),
        (b"\n\x85import a", false),
        (b"x\n\xef\xbb\xbfimport a", false),
    ];
    for (content, runs) in cases {
        let report = demo().file("a.pth", content).build().verify();
        let shows_line = |finding: &Finding| finding.message().ends_with("a`");
        assert_eq!(report.findings().len(), usize::from(runs), "{content:?}");
        assert!(report.findings().iter().all(shows_line), "{content:?}");
    }
}

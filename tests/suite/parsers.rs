//! The parsers of whole files.

use crate::seeded;
use proptest::prelude::*;
use truewheel::DefectKind::{
    ByteOrderMark, EmptyLine, FieldCount, InvalidLine, LoneCarriageReturn, NotUtf8, StrayLine,
};
use truewheel::{
    Algorithm, Defect, DefectKind, EntryPoints, Field, Hash, Headers, Metadata, Record,
    RecordWriter, WheelFile,
};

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
        let hash = Hash::of_bytes(Algorithm::Sha256, b"");
        let mut writer = RecordWriter::new(Vec::new());
        rows.iter().for_each(|(path, size)| writer.file(path, &hash, *size).unwrap());
        let record = Record::parse(&writer.finish().unwrap());
        prop_assert_eq!(record.defects(), []);
        prop_assert_eq!(Vec::from_iter(record.entries().iter().map(|row| (row.path().to_owned(), row.size().unwrap()))), rows);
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
        let spelled = Vec::from_iter(
            parsed
                .iter()
                .map(|header| format!("{}={}", header.name(), header.value())),
        )
        .join("|");
        assert_eq!(
            (&*spelled, parsed.body(), kinds(parsed.defects())),
            (headers, body, defects)
        );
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
    assert_eq!(
        (metadata.text(Field::License), metadata.keywords()),
        (None, vec!["a b".into(), "c".into()])
    );
    assert_eq!(
        Vec::from_iter(metadata.dynamic()),
        [Ok(Field::RequiresDist)]
    );
    let url = metadata.project_urls().next().unwrap().unwrap();
    assert_eq!(
        (&*url.canonical_label(), url.url()),
        ("issues", "https://example.org/a,b")
    );
    assert!(
        metadata
            .import_names()
            .all(|name| name.unwrap().is_private())
    );
    assert!(
        !metadata
            .requires_python()
            .unwrap()
            .unwrap()
            .contains(&"3.8".parse().unwrap())
    );
}

#[test]
fn tag_lines_expand_within_a_bound() {
    assert_eq!(
        WheelFile::parse(b"Tag: py2.py3-none-any\nTag:\n py3-none-any\n")
            .tags()
            .unwrap()
            .len(),
        2
    );
    let part = "a.b.c.d.e.f.g.h.i.j";
    assert!(
        WheelFile::parse(format!("Tag: {part}-{part}-{part}\n").repeat(5).as_bytes())
            .tags()
            .is_err()
    );
}

#[test]
fn entry_points_have_parts_and_lines() {
    let file = EntryPoints::parse(b"[g]\r\n; c\r\nA b = m.n : f.g [x, y]\r\n  c = m\r\n");
    let entry = &file.entries()[0];
    assert_eq!(
        (
            entry.name(),
            entry.module(),
            entry.attribute(),
            entry.line()
        ),
        ("A b", "m.n", Some("f.g"), 3)
    );
    assert_eq!(Vec::from_iter(entry.extras()), ["x", "y"]);
    assert_eq!(kinds(file.defects()), [(InvalidLine, 4)]);
}

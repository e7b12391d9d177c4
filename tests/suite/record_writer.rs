//! The checked rows of `RecordWriter`, held against what `verify` says of the same wheel.

use crate::seeded;
use crate::support::{Project, demo};
use proptest::prelude::*;
use truewheel::format::Record;
use truewheel::{Algorithm, Finding, Hash, Limit, Limits, RecordWriter, RowError, Rule, Verifier};

const RECORD: &str = "demo-1.0.dist-info/RECORD";

fn hash_of_nothing() -> Hash {
    Hash::of_bytes(Algorithm::Sha256, b"")
}

/// A writer that has checked the rows of the demo wheel.
fn demo_writer(limits: &Limits) -> RecordWriter<Vec<u8>> {
    let mut writer = RecordWriter::with_limits(Vec::new(), limits);
    for entry in demo().build().entries {
        let path = str::from_utf8(&entry.name).unwrap();
        if path == RECORD {
            writer.checked_own_row(path).unwrap();
        } else {
            let hash = Hash::of_bytes(Algorithm::Sha256, &entry.content);
            let size = entry.content.len() as u64;
            writer.checked_file(path, &hash, size).unwrap();
        }
    }
    writer
}

fn with_empty_file(project: &Project, path: &str) -> Project {
    project.clone().files([(path.to_owned(), "")])
}

/// A path that is sound, faulty alone, or faulty beside another of its kind.
fn path() -> impl Strategy<Value = String> {
    let folder = prop::sample::select(vec![
        "",
        "",
        "",
        "demo/",
        "/",
        "C:",
        "demo-1.0.data/",
        "demo-1.0.data/purelib/",
        "demo-1.0.data/platlib/",
        "demo-1.0.data/scripts/",
        "Demo-1.data/scripts/",
        "demo-2.0.data/scripts/",
        "demo-1.0.dist-info/",
        "other-1.0.dist-info/",
    ]);
    let rest = prop_oneof![
        4 => "[abA](/[abA]|[-,\"é])?",
        2 => r"(a|\.|\.\.|/|\\|\n|\u{202e}){0,3}",
        1 => r"RECORD|RECORD\.jws|INSTALLER|METADATA|core\.py|x\.data|x\.dist-info",
    ];
    (folder, rest).prop_map(|(folder, rest)| format!("{folder}{rest}"))
}

fn is_about_rows(finding: &&Finding) -> bool {
    finding.rule() != Rule::InstallersDiffer
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_row_is_refused_just_when_verify_has_a_finding(paths in prop::collection::vec(path(), 8)) {
        let verifier = Verifier::new().jobs(1);
        let mut writer = demo_writer(&Limits::new());
        let mut project = demo();
        for path in paths {
            let outcome = writer.checked_file(&path, &hash_of_nothing(), 0);
            let extended = with_empty_file(&project, &path);
            let report = verifier.verify(&extended.clone().build().wheel()).unwrap();
            // What only one installer refuses is no fault of a row.
            let findings = Vec::from_iter(report.findings().iter().filter(is_about_rows));
            prop_assert_eq!(outcome.is_ok(), findings.is_empty(), "{:?}: {:?}, {:?}", path, outcome, findings);
            if outcome.is_ok() {
                project = extended;
            }
        }

        // The refused rows have left nothing behind.
        let record = writer.finish().unwrap();
        let wheel = project.build().edit("/RECORD", |entry| {
            if entry.name == RECORD.as_bytes() {
                entry.content = record.clone();
            }
        });
        let report = verifier.verify(&wheel.wheel()).unwrap();
        prop_assert_eq!(report.findings().iter().find(is_about_rows), None);
    }
}

#[test]
fn only_record_itself_goes_without_a_strong_hash() {
    let mut writer = RecordWriter::new(Vec::new());
    let weak = Hash::of_bytes(Algorithm::Sha1, b"");
    let refusals = [
        writer.checked_file("a.py", &weak, 0),
        writer.checked_file(RECORD, &hash_of_nothing(), 0),
        writer.checked_own_row("a.py"),
    ];
    assert!(matches!(
        refusals,
        [
            Err(RowError::WeakHash(Algorithm::Sha1)),
            Err(RowError::OwnHash),
            Err(RowError::MissingHash),
        ]
    ));
    assert_eq!(writer.finish().unwrap(), b"");
}

#[test]
fn the_writer_and_verify_pass_a_limit_at_the_same_row() {
    let path = "a,\"b\"".repeat(20);
    let wheel = with_empty_file(&demo(), &path).build();
    let record = &wheel.entries.last().unwrap().content;
    let rows = Record::parse(record).entries().len();
    let longest_row = record.split(|&byte| byte == b'\n').map(<[u8]>::len).max();
    let total_size = wheel.entries.iter().map(|entry| entry.content.len()).sum();
    for (limit, needed) in [
        (Limit::RowSize, longest_row.unwrap()),
        (Limit::RecordSize, record.len()),
        (Limit::Lines, rows),
        (Limit::Members, rows),
        (Limit::TotalSize, total_size),
    ] {
        for allowed in [needed - 1, needed] {
            let limits = Limits::new().with(limit, allowed as u64);
            let outcome = demo_writer(&limits).checked_file(&path, &hash_of_nothing(), 0);
            let report = Verifier::new().limits(limits).verify(&wheel.wheel());
            let fits = allowed == needed;
            assert_eq!(outcome.is_ok(), fits, "{limit:?}");
            assert_eq!(report.unwrap().passed(), fits, "{limit:?}");
        }
    }
}

use crate::support::{CORE, CORE_TEXT, demo};
use truewheel::{Algorithm, ErrorKind, Finding, Hash, Limit, Limits, Outcome, Rule, Verifier};

#[test]
fn each_limit_admits_its_value_and_no_more() {
    let wheel = demo()
        .fields("Requires-Dist: a; ((os_name == 'x'))\nLicense-Expression: (MIT)\n")
        .build();
    let size = |name: &str| {
        wheel
            .entries
            .iter()
            .filter(|entry| entry.name.ends_with(name.as_bytes()))
            .map(|entry| entry.content.len() as u64)
            .sum()
    };
    let exact = [
        (Limit::Members, 5),
        (Limit::TotalSize, size("")),
        (Limit::RecordSize, size("RECORD")),
        (Limit::MetadataSize, size("METADATA")),
        (Limit::Lines, 5),
        (Limit::Entries, 5),
        (Limit::Nesting, 2),
        (Limit::ValueSize, "a; ((os_name == 'x'))".len() as u64),
        (Limit::NameSize, "demo-1.0.dist-info".len() as u64),
    ];
    for (limit, value) in exact {
        // Allowing the rule must not turn what was not checked into a pass.
        let verifier = |value| {
            Verifier::new()
                .allow(Rule::LimitExceeded)
                .limits(Limits::new().with(limit, value))
        };
        let outcomes = [value, value - 1]
            .map(|value| verifier(value).verify(&wheel.wheel()).unwrap().outcome());
        assert_eq!(
            outcomes,
            [Outcome::Passed, Outcome::Incomplete],
            "{limit:?}"
        );
    }
}

#[test]
fn other_files_are_still_checked_beside_an_oversized_one() {
    let verifier = Verifier::new().limits(Limits::new().with(Limit::MetadataSize, 1_000));
    let wheel = demo().fields("\n".repeat(1_000)).build().tampered().wheel();
    let report = verifier.verify(&wheel).unwrap();
    assert_eq!(
        Vec::from_iter(report.findings().iter().map(|finding| finding.rule())),
        [Rule::LimitExceeded, Rule::HashMismatch]
    );
    assert_eq!(
        verifier.inspect(&wheel).unwrap_err().kind(),
        ErrorKind::LimitExceeded
    );
}

#[test]
fn nesting_cannot_be_raised_until_the_stack_overflows() {
    let nested = format!(
        "Requires-Dist: a; {}os_name == 'x'{}\n",
        "(".repeat(100_000),
        ")".repeat(100_000)
    );
    let verifier = Verifier::new().limits(Limits::new().with(Limit::Nesting, u64::MAX));
    assert_eq!(
        verifier
            .verify(&demo().fields(nested).build().wheel())
            .unwrap()
            .outcome(),
        Outcome::Incomplete
    );
}

#[test]
fn a_value_above_a_ceiling_is_an_error_when_it_comes_from_a_user() {
    let ceilings = [
        (Limit::Nesting, 200),
        (Limit::SourceSize, 1 << 30),
        (Limit::SourceNesting, 2_000),
        (Limit::TextSize, 1 << 30),
    ];
    for (limit, ceiling) in ceilings {
        let read = |value: u64| {
            serde_json::from_str::<Limits>(&format!(r#"{{"{}": {value}}}"#, limit.id()))
        };
        assert_eq!(read(ceiling).unwrap().get(limit), ceiling);
        let message = Limits::new()
            .try_with(limit, ceiling + 1)
            .unwrap_err()
            .to_string();
        assert!(message.contains(limit.id()), "{message}");
        assert!(
            read(ceiling + 1)
                .unwrap_err()
                .to_string()
                .starts_with(&message)
        );
        assert_eq!(Limits::new().with(limit, ceiling + 1).get(limit), ceiling);
    }
}

#[test]
fn a_member_is_not_inflated_past_its_declared_size() {
    let bomb = crate::support::zip::deflate(&vec![b' '; 4 << 20]);
    let report = demo()
        .build()
        .edit(CORE, |entry| entry.stream = Some(bomb.clone()))
        .verify();
    assert_eq!(
        report.findings()[0].message(),
        "demo/core.py is longer than the declared 28 bytes"
    );
}

#[test]
fn findings_stop_at_the_limit_and_the_outcome_is_incomplete() {
    let rows: String = (0..50).map(|number| format!("gone{number},,\n")).collect();
    let wheel = demo()
        .build()
        .in_record(",,\n", &format!(",,\n{rows}"))
        .wheel();
    let verify = |most, jobs| {
        let verifier = Verifier::new()
            .jobs(jobs)
            .limits(Limits::new().with(Limit::Findings, most));
        verifier.verify(&wheel).unwrap()
    };
    assert_eq!(verify(50, 1).outcome(), Outcome::Failed);
    let cut = verify(10, 1);
    assert_eq!(cut.outcome(), Outcome::Incomplete);
    assert_eq!(cut.findings().len(), 11);
    assert_eq!(cut.findings(), verify(10, 3).findings());
}

#[test]
fn copies_of_a_row_are_compared_a_few_times_and_other_rows_always() {
    let row = |content: &str| format!("{CORE},{},28\n", crate::support::record_hash(content));
    let rows = row("a").repeat(1_000) + &row("b");
    let wheel = demo().build().in_record(",,\n", &format!(",,\n{rows}"));
    let report = wheel.verify();
    let findings = report.findings().iter();
    let mismatches = findings.filter(|finding| finding.rule() == Rule::HashMismatch);
    let lines = Vec::from_iter(mismatches.filter_map(|finding| finding.line()));
    assert_eq!(lines, [6, 7, 1_006]);
}

#[test]
fn rows_cannot_have_one_file_hashed_with_every_algorithm() {
    let verify = |algorithms: &[Algorithm]| {
        let mut rows = String::from(",,\n");
        for &algorithm in algorithms {
            let hash = Hash::of_bytes(algorithm, CORE_TEXT.as_bytes());
            rows += &format!("{CORE},{hash},{}\n", CORE_TEXT.len());
        }
        let report = demo().build().in_record(",,\n", &rows).verify();
        let is_unchecked = |finding: &&Finding| finding.rule() == Rule::HashInvalid;
        report.findings().iter().filter(is_unchecked).count()
    };
    assert_eq!(verify(&Algorithm::ALL[..3]), 0);
    assert_eq!(verify(Algorithm::ALL), Algorithm::ALL.len() - 3);
}

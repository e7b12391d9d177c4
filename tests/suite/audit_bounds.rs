//! An audit's work is bounded, and obeys its verifier.

use crate::support::environment::{Environment, RECORD, SITE};
use crate::support::{CHANGED_TEXT, CORE, project, put};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;
use truewheel::verify::Progress;
use truewheel::{Auditor, CancellationToken, ErrorKind, Limit, Limits, Outcome, Report, Verifier};

#[test]
fn a_file_is_hashed_once_however_many_list_it() {
    let environment = Environment::empty(SITE);
    let shared = "x".repeat(100_000);
    for name in ["a", "b", "c"] {
        environment.install(&project(name, "1").file("shared.txt", &shared).build());
    }
    let hashed = Arc::new(AtomicU64::new(0));
    let counter = Arc::clone(&hashed);
    let verifier = Verifier::new().progress(move |step| {
        if let Progress::Hashed { bytes, .. } = step {
            counter.fetch_add(bytes, Ordering::Relaxed);
        }
    });
    let reports = Auditor::new().verifier(verifier).audit(environment.root());
    assert!(reports.unwrap().iter().all(Report::passed));
    assert!((100_000..200_000).contains(&hashed.load(Ordering::Relaxed)));
}

#[test]
fn a_change_is_found_in_a_file_of_any_size_among_many() {
    let sizes = [0, 1, 130_000, 140_000, 2_000_000, 2_100_000, 4_200_000];
    let mut wheel = project("sizes", "1");
    for size in sizes {
        wheel = wheel.file(&format!("{size}.txt"), "x".repeat(size));
    }
    for number in 0..150 {
        wheel = wheel.file(&format!("small/{number}.txt"), "x");
    }
    let environment = Environment::empty(SITE);
    environment.install(&wheel.build());
    assert_eq!(environment.faults(false), "");
    for size in &sizes[1..] {
        let name = format!("{size}.txt");
        environment.put(&name, "y".repeat(*size));
        assert_eq!(environment.faults(false), format!("hash-mismatch:{name}"));
        environment.put(&name, "x".repeat(*size));
    }
}

#[cfg(unix)]
#[test]
fn each_path_to_one_file_is_judged_by_its_own_row() {
    use crate::support::{CORE_TEXT, record_hash};
    use truewheel::{Algorithm, Hash};

    let environment = Environment::with_demo();
    for name in ["same", "md5", "other"] {
        std::fs::hard_link(environment.path(CORE), environment.path(name)).unwrap();
    }
    std::os::unix::fs::symlink(CORE, environment.path("link")).unwrap();
    let md5 = Hash::of_bytes(Algorithm::Md5, CORE_TEXT.as_bytes());
    environment.add_row(&format!("same,{},", record_hash(CORE_TEXT)));
    environment.add_row(&format!("md5,{md5},"));
    environment.add_row(&format!("link,{md5},"));
    environment.add_row(&format!("other,{},", record_hash(CHANGED_TEXT)));
    assert_eq!(environment.faults(false), "hash-mismatch:other");
    assert_eq!(environment.audit(false)[0].unverified(), Some(0));
}

#[cfg(unix)]
#[test]
fn links_cannot_multiply_a_record() {
    let environment = Environment::with_demo();
    environment.add_row(&"\n".repeat(50_000));
    let link = |name: &str| {
        std::os::unix::fs::symlink("demo-1.0.dist-info", environment.path(name)).unwrap();
        truewheel::audit(environment.root())
    };
    assert!(link("a.dist-info").is_ok() && link("b.dist-info").is_ok());
    let error = link("c.dist-info").unwrap_err();
    assert_eq!(error.limit(), Some(Limit::MetadataSize));
}

#[cfg(unix)]
#[test]
fn links_cannot_lengthen_the_way_to_every_row() {
    let environment = Environment::with_demo();
    for number in 0..30 {
        let target = format!("{}{}", "./".repeat(500), number + 1);
        std::os::unix::fs::symlink(target, environment.path(&number.to_string())).unwrap();
    }
    std::os::unix::fs::symlink("demo", environment.path("30")).unwrap();
    environment.add_row(&format!("0/core.py,{},", crate::support::record_hash("")));
    assert!(
        environment
            .faults(false)
            .starts_with("hash-mismatch:0/core.py ")
    );

    let rows: Vec<String> = (0..2000).map(|number| format!("0/{number},,")).collect();
    environment.add_row(&rows.join("\n"));
    let error = truewheel::audit(environment.root()).unwrap_err();
    assert_eq!(error.limit(), Some(Limit::MetadataSize));
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_no_file() {
    let environment = Environment::with_demo();
    environment.remove(CORE);
    std::os::unix::fs::symlink("core.py", environment.path(CORE)).unwrap();
    environment.add_row("./demo/core.py/x.py,,");
    assert_eq!(
        environment.faults(false),
        "file-missing:demo/core.py file-missing:demo/core.py/x.py"
    );
}

#[test]
fn a_site_within_another_is_searched_once() {
    let environment = Environment::with_demo();
    put(&environment.root(), "x-1.dist-info/RECORD", "");
    environment.put("planted.py", "");
    assert_eq!(
        environment.faults(false),
        "file-unowned:planted.py distribution-incomplete:x-1.dist-info"
    );
}

#[test]
fn the_verifier_s_limits_hold() {
    let environment = Environment::with_demo();
    environment.add_listed(&format!("demo/{}.py", "a".repeat(200)), &"x".repeat(5000));
    for number in 0..10 {
        environment.put(&format!("planted{number}.py"), "");
    }
    let audit = |limit, value| {
        let verifier = Verifier::new().limits(Limits::new().with(limit, value));
        let auditor = Auditor::new().verifier(verifier);
        auditor.audit(environment.root()).unwrap()
    };

    let rest = &audit(Limit::Findings, 3)[1];
    assert_eq!(rest.outcome(), Outcome::Incomplete);
    assert_eq!(rest.findings().len(), 4);
    assert_eq!(rest.findings()[0].limit(), Some(Limit::Findings));

    let demo = &audit(Limit::RowSize, 200)[0];
    assert_eq!(demo.outcome(), Outcome::Incomplete);
    assert_eq!(demo.findings()[0].limit(), Some(Limit::RowSize));

    let demo = &audit(Limit::TotalSize, 4000)[0];
    assert_eq!(demo.error().unwrap().limit(), Some(Limit::TotalSize));

    environment.put("demo-1.0.dist-info/METADATA", "Name: a\rb\n".repeat(10));
    environment.remove(RECORD);
    let demo = &audit(Limit::Lines, 5)[0];
    assert_eq!(demo.error().unwrap().limit(), Some(Limit::Lines));
}

#[test]
fn cancellation_and_a_deadline_end_an_audit() {
    let environment = Environment::with_demo();
    let late = Verifier::new().deadline(Instant::now());
    let error = environment.audit_by(late).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::DeadlinePassed);

    // Progress starts with the wheel if there is one, and else with the installed files.
    for auditor in [Auditor::new(), Auditor::new().wheels(environment.wheels())] {
        let token = CancellationToken::new();
        let verifier = Verifier::new()
            .cancellation(token.clone())
            .progress(move |step| {
                if let Progress::Planned { .. } = step {
                    token.cancel()
                }
            });
        let error = auditor.verifier(verifier).audit(environment.root());
        assert_eq!(error.unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

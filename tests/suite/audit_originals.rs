//! What `audit` makes of the verdict on an original wheel.

use crate::findings;
use crate::support::environment::{Environment, SITE};
use crate::support::{Built, CORE, demo, put};
use truewheel::report::Level;
use truewheel::{Outcome, Report, Rule, Summary, Verifier};

const WHEEL_NAME: &str = "demo-1.0-py3-none-any.whl";

/// `rule:path` of each finding that is about an original wheel.
fn wheel_findings(reports: &[Report]) -> Vec<String> {
    let all = reports.iter().flat_map(Report::findings);
    all.filter(|finding| finding.wheel().is_some())
        .map(|finding| format!("{}:{}", finding.rule(), finding.path().unwrap_or_default()))
        .collect()
}

/// A sound install of demo, whose original wheel is then replaced.
fn with_original(wheel: &Built) -> Environment {
    let environment = Environment::empty(SITE);
    environment.install(&demo().build());
    wheel.write(&environment.wheels());
    environment
}

#[test]
fn an_original_wheel_that_fails_verify_fails_the_audit() {
    let environment = with_original(&demo().file("../x.py", "").build());
    let reports = environment.audit(true);
    assert_eq!(reports[0].outcome(), Outcome::Failed);
    let finding = &reports[0].findings()[0];
    assert_eq!(finding.rule(), Rule::PathUnsafe);
    assert_eq!(finding.wheel(), Some(WHEEL_NAME));
    assert!(finding.message().contains(WHEEL_NAME));
    let json = serde_json::to_value(&reports[0]).unwrap();
    assert_eq!(json["findings"][0]["wheel"], WHEEL_NAME);
}

#[test]
fn rule_settings_apply_to_the_findings_of_an_original_wheel() {
    let environment = with_original(&demo().build().named("demo-1.0-py2-none-any.whl"));
    std::fs::remove_file(environment.wheels().join(WHEEL_NAME)).unwrap();
    assert_eq!(
        wheel_findings(&environment.audit(true)),
        ["tag-mismatch:demo-1.0.dist-info/WHEEL"]
    );
    let passes = |verifier| environment.audit_by(verifier).unwrap()[0].passed();
    assert!(passes(Verifier::new()));
    assert!(!passes(Verifier::new().strict(true)));
    assert!(!passes(Verifier::new().deny(Rule::TagMismatch)));
    assert!(passes(
        Verifier::new().strict(true).allow(Rule::TagMismatch)
    ));
}

#[test]
fn what_an_install_inherits_from_its_wheel_is_said_once() {
    let environment = Environment::empty(SITE);
    let wheel = demo()
        .file("x.pth", "import demo")
        .file("demo-1.0.data/headers/a.h", "")
        .file("demo/gone.py", "")
        .build()
        .tampered()
        .edit("/a.h", |entry| entry.content = b"late".to_vec())
        .without("/gone.py");
    environment.install(&wheel);
    assert_eq!(
        findings(&environment.audit(true), Level::Note),
        [
            "file-missing:demo/gone.py",
            "hash-mismatch:demo/core.py",
            "hash-mismatch:../../../include/site/python3.12/demo/a.h",
            "startup-hook:x.pth"
        ]
    );

    // Now the wheel's fault and the installed file's are two.
    environment.put(CORE, "edited");
    assert_eq!(
        wheel_findings(&environment.audit(true)),
        ["hash-mismatch:demo/core.py"]
    );
}

#[test]
fn an_original_wheel_that_cannot_be_read_never_passes() {
    let environment = with_original(&demo().build().rewritten(|bytes| bytes.truncate(100)));
    let allowing = Verifier::new().allow(Rule::ArchiveInvalid);
    let reports = environment.audit_by(allowing).unwrap();
    assert_eq!(wheel_findings(&reports), ["archive-invalid:"]);
    assert_eq!(reports[0].outcome(), Outcome::Incomplete);
}

#[test]
fn the_sidecar_of_an_original_wheel_is_compared() {
    let environment = Environment::with_demo();
    let sidecar = format!("{WHEEL_NAME}.metadata");
    put(&environment.wheels(), &sidecar, "Name: other\n");
    assert_eq!(environment.faults(true), "sidecar-mismatch:METADATA");
}

#[test]
fn one_wheel_is_not_compared_with_any_number_of_distributions() {
    let environment = Environment::with_demo();
    for number in 0..20 {
        let path = format!("planted{number}.dist-info/METADATA");
        environment.put(&path, "Name: demo\nVersion: 1.0\n");
    }
    let summary = Summary::from_iter(&environment.audit(true));
    assert_eq!(summary.reports(Outcome::Incomplete), 5);
}

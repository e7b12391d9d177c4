//! What `audit` makes of the verdict on an original wheel, and how it names the place that a
//! distribution came from.

use crate::support::environment::{Environment, SITE};
use crate::support::{Built, CORE, demo, put};
use crate::{findings, written};
use serde_json::json;
use truewheel::render::{self, Options};
use truewheel::report::Level;
use truewheel::{
    Auditor, Error, ErrorKind, Fetched, Lock, Outcome, Provider, Report, Rule, Summary, Verifier,
    WheelRequest,
};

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

/// A provider that has no wheel. Its error is of this kind, and quotes any URL that it was given.
struct Failing(ErrorKind);

impl Provider for Failing {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<truewheel::Result<Fetched>> {
        let fail = |request: &WheelRequest| {
            let url = request.url().unwrap_or("it");
            Err(Error::of_provider(self.0, url, format!("cannot get {url}")))
        };
        requests.iter().map(fail).collect()
    }
}

/// Audits demo with this direct_url.json, and checks the text and the JSON: both must have
/// `expected`, and neither may have the word `secret`.
fn assert_shows_no_secret(auditor: &Auditor, direct_url: &serde_json::Value, expected: &str) {
    let environment = Environment::empty(SITE);
    environment.install(
        &demo()
            .info("direct_url.json", direct_url.to_string())
            .build(),
    );
    let reports = auditor.audit(environment.root()).unwrap();
    let text = written(|out| {
        reports
            .iter()
            .try_for_each(|report| render::report_text(out, report, &Options::new().verbose(true)))
    });
    for output in [text, serde_json::to_string(&reports).unwrap()] {
        assert!(output.contains(expected), "{output}");
        assert!(!output.contains("secret"), "{output}");
    }
}

#[test]
fn only_the_host_of_a_direct_url_is_shown() {
    let wheel_url = format!("https://me:secret@host.test:8/secret/{WHEEL_NAME}?secret#secret");
    let cases = [
        (
            json!({"url": wheel_url, "archive_info": {}}),
            "`https://host.test:8`",
        ),
        (
            json!({"url": "https://host.test/secret/demo-1.0.tar.gz?secret", "archive_info": {}}),
            "`https://host.test`",
        ),
        (
            json!({"url": "https://me:a/secret@host.test/secret.git", "vcs_info": {"commit_id": "secret"}}),
            "`https://host.test`",
        ),
        (
            json!({"url": "ssh://secret@host.test/secret.git", "vcs_info": {}}),
            "`ssh://host.test`",
        ),
        (
            json!({"url": "secret@host.test:secret.git", "vcs_info": {}}),
            "an unknown place",
        ),
        (
            json!({"url": "https://secret@host.test/secret", "dir_info": {"editable": true}}),
            "at https://host.test are",
        ),
        (
            json!({"url": "file://me:secret@host.test/src?secret", "dir_info": {"editable": true}}),
            "at file://host.test/src are",
        ),
        (
            json!({"url": "file:///src/demo", "dir_info": {}}),
            "`file:///src/demo`",
        ),
    ];
    for kind in [ErrorKind::NotFound, ErrorKind::Unavailable] {
        let auditor = Auditor::new().provider(Failing(kind));
        for (direct_url, expected) in &cases {
            assert_shows_no_secret(&auditor, direct_url, expected);
        }
    }
}

#[test]
fn only_the_host_of_a_locked_source_that_is_not_installed_is_shown() {
    let text =
        "demo==1.0\ngit+https://me:secret@a.test/secret.git\nhttps://b.test/secret.zip?secret\n";
    let lock = Lock::from_bytes("requirements.txt", text.as_bytes()).unwrap();
    let auditor = Auditor::new().verifier(Verifier::new().lock(lock));
    assert_shows_no_secret(&auditor, &json!({}), "git+https://a.test, https://b.test");
}

#[cfg(feature = "index")]
#[test]
fn a_failed_download_shows_only_the_host_of_a_direct_url() {
    use crate::support::server::{Fault, Server};
    use truewheel::Fetcher;
    use truewheel::fetch::Cache;

    let server = Server::of([]);
    let url = format!("{}/secret/{WHEEL_NAME}", server.origin);
    let elsewhere = Fault::Redirect(format!("{}/secret/gone?secret", server.origin));
    for fault in [Fault::Status(404), Fault::Status(401), elsewhere] {
        server.fail(WHEEL_NAME, [fault]);
        let cache = crate::scratch();
        let auditor = Auditor::new().provider(Fetcher::new(Cache::new(cache.path())));
        assert_shows_no_secret(&auditor, &json!({ "url": url }), &server.origin);
    }
}

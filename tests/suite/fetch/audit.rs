//! Auditing against originals that are fetched.

use super::{FILE, fetcher, release, tagged};
use crate::support::server::{Fault, Server};
use crate::support::{Built, put};
use crate::{findings, scratch};
use sha2::Digest;
use tempfile::TempDir;
use truewheel::report::Level;
use truewheel::{Auditor, Lock, Outcome, Report, Verifier};

/// Installs the wheel with a RECORD that matches its files.
fn installed(wheel: &Built, direct_url: Option<serde_json::Value>) -> TempDir {
    let site = scratch();
    let mut wheel = wheel.clone();
    if let Some(json) = direct_url {
        let path = "demo-1.0.dist-info/direct_url.json";
        put(site.path(), path, json.to_string());
        wheel = wheel.in_record(
            "demo-1.0.dist-info/RECORD,,",
            &format!("{path},,\ndemo-1.0.dist-info/RECORD,,"),
        );
    }
    wheel.unpack(site.path());
    site
}

fn edited() -> Built {
    crate::support::demo()
        .file("demo/core.py", "edited")
        .build()
}

fn audit(site: &TempDir, server: &Server, verifier: Verifier) -> Vec<Report> {
    let (fetcher, _cache) = fetcher(server);
    Auditor::new()
        .verifier(verifier)
        .provider(fetcher)
        .changes(true)
        .audit(site)
        .unwrap()
}

fn warnings(site: &TempDir, server: &Server) -> Vec<String> {
    findings(&audit(site, server, Verifier::new()), Level::Warning)
}

#[test]
fn the_wheel_with_the_installed_tags_is_the_original() {
    let tag = "cp311-cp311-win_amd64";
    let server = Server::of(&[
        release("1.0"),
        tagged("1.0", tag),
        tagged("1.0", "cp312-cp312-win_amd64"),
    ]);
    assert_eq!(
        warnings(&installed(&tagged("1.0", tag), None), &server),
        [""; 0]
    );
    assert_eq!(server.downloads(), [format!("demo-1.0-{tag}.whl")]);

    let reports = audit(&installed(&edited(), None), &server, Verifier::new());
    assert_eq!(
        findings(&reports, Level::Warning),
        ["origin-mismatch:demo/core.py"]
    );
    assert_eq!(reports[0].changes().len(), 1);
    let built_here = installed(&tagged("1.0", "cp311-cp311-linux_x86_64"), None);
    assert!(warnings(&built_here, &server)[0].starts_with("origin-unknown"));
}

#[test]
fn an_index_that_fails_passes_nothing() {
    let server = Server::of([&release("1.0")]);
    let site = installed(&release("1.0"), None);
    server.fail(FILE, [Fault::Status(500)]);
    assert_eq!(
        audit(&site, &server, Verifier::new())[0].outcome(),
        Outcome::Incomplete
    );
    assert!(warnings(&site, &Server::of([]))[0].starts_with("origin-unknown"));
}

#[test]
fn what_did_not_come_from_the_index_is_not_compared_with_it() {
    let (index, elsewhere) = (Server::of([&release("1.0")]), Server::of([&edited()]));
    let sha256 = hex::encode(sha2::Sha256::digest(edited().bytes()));
    for json in [
        serde_json::json!({"url": "file:///src/demo", "dir_info": {}}),
        serde_json::json!({"url": "https://git.test/demo", "vcs_info": {"commit_id": "ab"}}),
        serde_json::json!({"url": format!("file:///dist/{FILE}"), "archive_info": {"hashes": {"sha256": sha256}}}),
    ] {
        let found = warnings(&installed(&edited(), Some(json)), &index);
        assert!(
            found.len() == 1 && found[0].starts_with("origin-unknown"),
            "{found:?}"
        );
    }

    let site = installed(
        &edited(),
        Some(serde_json::json!({"url": elsewhere.url(FILE), "archive_info": {}})),
    );
    let reports = audit(&site, &index, Verifier::new());
    assert!(
        reports[0].passed()
            && reports[0]
                .findings()
                .iter()
                .any(|it| it.message().contains(&elsewhere.origin))
    );

    // An edit to direct_url.json is no way around a lock.
    let lock = Lock::from_bytes("requirements.txt", b"demo==1.0\n").unwrap();
    let found = findings(
        &audit(&site, &index, Verifier::new().lock(lock)),
        Level::Error,
    );
    assert!(
        found.contains(&"origin-mismatch:demo/core.py".to_owned()),
        "{found:?}"
    );
}

/// Audits as `--lock` without `--fetch` does. The lock has the digests of `locked`.
fn audit_locked(site: &TempDir, server: &Server, locked: &[Built]) -> Vec<Report> {
    let mut line = "demo==1.0".to_owned();
    for wheel in locked {
        let digest = hex::encode(sha2::Sha256::digest(wheel.bytes()));
        line += &format!(" --hash=sha256:{digest}");
    }
    let lock = Lock::from_bytes("requirements.txt", line.as_bytes()).unwrap();
    let (fetcher, _cache) = fetcher(server);
    let auditor = Auditor::new().verifier(Verifier::new().lock(lock));
    let auditor = auditor.provider(fetcher).only_locked(true);
    auditor.audit(site).unwrap()
}

#[test]
fn what_the_lock_lacks_is_not_fetched() {
    let server = Server::of(&[release("1.0"), release("1.1")]);
    let site = installed(&release("1.1"), None);
    let reports = audit_locked(&site, &server, &[release("1.0")]);
    assert_eq!(findings(&reports, Level::Warning), ["lock-unlisted"]);
    assert_eq!(reports[0].compared_with(), Some("record"));
    assert_eq!(server.downloads(), [""; 0]);
}

#[test]
fn a_locked_wheel_that_cannot_be_had_passes_nothing() {
    let site = installed(&release("1.0"), None);
    let reports = audit_locked(&site, &Server::of([]), &[release("1.0")]);
    assert_eq!(reports[0].outcome(), Outcome::Incomplete);
}

#[test]
fn no_edit_to_the_metadata_is_a_way_out_of_the_locked_wheel() {
    let locked = [release("1.0")];
    let server = Server::of(&locked);
    let sound = audit_locked(&installed(&locked[0], None), &server, &locked);
    assert!(sound[0].passed() && sound[0].compared_with() == Some("locked-wheel"));

    let with_other_tags = installed(&tagged("1.0", "cp311-cp311-linux_x86_64"), None);
    let renamed = |folder: &str| {
        let site = installed(&edited(), None);
        let folder = site.path().join(folder);
        std::fs::rename(site.path().join("demo-1.0.dist-info"), &folder).unwrap();
        std::fs::remove_file(folder.join("RECORD")).unwrap();
        std::fs::copy(folder.join("METADATA"), folder.join("PKG-INFO")).unwrap();
        site
    };
    for site in [
        with_other_tags,
        renamed("demo-1.0.egg-info"),
        renamed("other-2.0.dist-info"),
    ] {
        let found = findings(&audit_locked(&site, &server, &locked), Level::Error);
        let is_mismatch = |finding: &String| finding.starts_with("origin-mismatch");
        assert!(found.iter().any(is_mismatch), "{found:?}");
    }
}

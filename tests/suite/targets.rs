//! What paths stand for, and the checks between files.

use crate::support::{Built, WHEEL, demo, project, put};
use crate::{findings, scratch, verify_all};
use std::path::Path;
use truewheel::report::Level;
use truewheel::{Outcome, Verifier, Wheel};

const METADATA: &str = "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n";

fn for_platform(platform: &str, fields: &str) -> Built {
    demo()
        .fields(fields)
        .info("WHEEL", WHEEL.replace("any", platform))
        .build()
        .named(&format!("demo-1.0-py3-none-{platform}.whl"))
}

/// What to put beside a wheel that requires `a (>=1)`, and the findings.
type Case = (fn(&Path), &'static str);

const CASES: [Case; 4] = [
    (
        |folder| _ = for_platform("win32", "Requires-Dist: A>=1.0\r\n").write(folder),
        "",
    ),
    (
        |folder| _ = for_platform("win32", "Requires-Dist: a>=2\n").write(folder),
        "release-inconsistent",
    ),
    (
        |folder| {
            _ = put(
                folder,
                "demo-1.0-py3-none-any.whl.metadata",
                format!("{METADATA}Requires-Dist: a (>=1)\n"),
            )
        },
        "",
    ),
    (
        |folder| _ = put(folder, "demo-1.0-py3-none-any.whl.metadata", METADATA),
        "sidecar-mismatch:METADATA",
    ),
];

pub fn expectations() -> Vec<&'static str> {
    CASES.map(|case| case.1).into()
}

#[test]
fn siblings_and_sidecars_are_compared() {
    for (add, expected) in CASES {
        let folder = scratch();
        for_platform("any", "Requires-Dist: a (>=1)\n").write(folder.path());
        add(folder.path());
        assert_eq!(
            findings(&verify_all(&Verifier::new(), &[&folder]).0, Level::Note).join(" "),
            expected
        );
    }
}

#[test]
fn a_folder_is_searched_in_order_whatever_the_threads() {
    let folder = scratch();
    let names = Vec::from_iter((10..40).map(|number| format!("p{number}")));
    for name in &names {
        project(name, "1.0")
            .build()
            .write(&folder.path().join(&name[..2]));
    }
    put(folder.path(), "p10-1.0.tar.gz", "");
    for jobs in [1, 4] {
        let (reports, summary) = verify_all(&Verifier::new().jobs(jobs), &[&folder]);
        assert_eq!(
            Vec::from_iter(
                reports
                    .iter()
                    .map(|report| report.name().unwrap().to_string())
            ),
            names
        );
        assert_eq!((summary.outcome(), summary.sdists()), (Outcome::Passed, 1));
    }
}

#[test]
fn what_cannot_be_checked_is_incomplete_and_the_rest_is_checked() {
    let (empty, other) = (scratch(), scratch());
    put(empty.path(), "demo-1.0.tar.gz", "");
    let paths = [
        empty.path().to_owned(),
        other.path().join("absent.whl"),
        demo().build().tampered().write(other.path()),
    ];
    let (reports, summary) = verify_all(&Verifier::new(), &paths);
    assert_eq!(
        Vec::from_iter(reports.iter().map(|report| report.outcome())),
        [Outcome::Incomplete, Outcome::Incomplete, Outcome::Failed]
    );
    assert!(
        reports[0]
            .error()
            .unwrap()
            .message()
            .ends_with("contains no wheel, only 1 sdist")
    );
    assert_eq!(summary.outcome(), Outcome::Incomplete);
}

#[test]
fn a_file_that_is_no_archive_is_named_for_what_it_is() {
    let truncated = &demo().build().bytes()[..200];
    let files: [(&[u8], &str); 5] = [
        (b"", "empty"),
        (b"\n<!DOCTYPE html>", "HTML"),
        (b"\x1f\x8b\x08", "sdist"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (truncated, "truncated"),
    ];
    for (bytes, cause) in files {
        let report = Verifier::new()
            .verify(&Wheel::from_bytes("demo-1.0-py3-none-any.whl", bytes.to_vec()).unwrap())
            .unwrap();
        assert!(
            report.findings()[0].message().contains(cause),
            "{cause}: {:?}",
            report.findings()
        );
    }
}

#[test]
fn an_upload_cannot_be_named_with_a_folder() {
    assert!(Wheel::from_bytes("../demo-1.0-py3-none-any.whl", "").is_err());
}

#[test]
fn an_unpacked_wheel_is_verified_like_a_packed_one() {
    let folder = scratch();
    demo()
        .file("demo/embedded.whl", "")
        .build()
        .unpack(folder.path());
    assert_eq!(
        verify_all(&Verifier::new(), &[&folder]).1.outcome(),
        Outcome::Passed
    );
    put(folder.path(), "demo/core.py", "changed");
    put(folder.path(), "new.py", "");
    assert_eq!(
        findings([&truewheel::verify(&folder).unwrap()], Level::Note),
        ["file-unlisted:new.py", "hash-mismatch:demo/core.py"]
    );
}

#[cfg(unix)]
mod special_files {
    use super::*;
    use crate::make_fifo;
    use std::os::unix::fs::symlink;

    #[test]
    fn a_fifo_is_never_opened_and_a_loop_never_followed() {
        let folder = scratch();
        let path = |name: &str| folder.path().join(name);
        demo().build().write(folder.path());
        make_fifo(&path("fifo.whl"));
        symlink("loop.whl", path("loop.whl")).unwrap();
        symlink(".", path("again")).unwrap();
        symlink("nowhere", path("dangling")).unwrap();
        let outcomes = verify_all(&Verifier::new(), &[&folder])
            .0
            .into_iter()
            .map(|report| report.outcome());
        assert_eq!(
            Vec::from_iter(outcomes),
            [Outcome::Passed, Outcome::Incomplete, Outcome::Incomplete]
        );
    }

    #[test]
    fn links_in_an_unpacked_wheel_are_not_followed() {
        let folder = scratch();
        demo()
            .file("link", "/etc/passwd")
            .file("fifo", "")
            .build()
            .without("link")
            .without("fifo")
            .unpack(folder.path());
        symlink("/etc/passwd", folder.path().join("link")).unwrap();
        make_fifo(&folder.path().join("fifo"));
        assert_eq!(
            findings([&truewheel::verify(&folder).unwrap()], Level::Note),
            ["member-unsupported:fifo", "member-symlink:link"]
        );
    }

    /// macOS refuses such names.
    #[cfg(target_os = "linux")]
    #[test]
    fn names_that_are_not_utf8_are_handled() {
        let folder = scratch();
        let odd = folder
            .path()
            .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"\xff"));
        assert!(
            truewheel::verify(demo().build().write(&odd))
                .unwrap()
                .passed()
        );
        demo().build().unpack(folder.path());
        assert!(
            findings([&truewheel::verify(&folder).unwrap()], Level::Error)[0]
                .starts_with("path-unsafe:\u{fffd}/")
        );
    }
}

#[test]
fn a_named_sdist_is_passed_over_unless_nothing_else_is_named() {
    let folder = scratch();
    let sdist = put(folder.path(), "demo-1.0.tar.gz", "");
    let wheel = demo().build().write(folder.path());
    let absent = folder.path().join("absent-1.0.tar.gz");
    let verdict = |paths: &[&std::path::PathBuf]| {
        let (_, summary) = verify_all(&Verifier::new(), paths);
        (summary.outcome(), summary.sdists())
    };
    assert_eq!(verdict(&[&sdist, &wheel]), (Outcome::Passed, 1));
    assert_eq!(verdict(&[&sdist]), (Outcome::Failed, 0));
    assert_eq!(verdict(&[&wheel, &absent]), (Outcome::Incomplete, 0));
}

#[test]
fn a_folder_stands_for_its_only_wheel() {
    let folder = scratch();
    let wheel = demo().build().write(folder.path());
    put(folder.path(), "demo-1.0.tar.gz", "");
    assert_eq!(Wheel::find(folder.path()).unwrap().path(), wheel);
    project("demo", "1.1").build().write(folder.path());
    let error = Wheel::find(folder.path()).unwrap_err();
    assert!(error.message().contains("contains 2 wheels"), "{error}");
}

#[test]
fn installed_distributions_are_not_diffed_as_a_wheel() {
    let installed = demo().info("INSTALLER", "pip");
    let two = demo().file("a-1.dist-info/RECORD", "");
    for (name, content) in [
        ("site-packages", demo()),
        ("target", installed),
        ("target", two),
    ] {
        let folder = scratch();
        let site = folder.path().join(name);
        content.build().unpack(&site);
        let error =
            truewheel::diff(&demo().build().wheel(), &Wheel::find(site).unwrap()).unwrap_err();
        assert!(
            error.message().contains("installed distributions"),
            "{error}"
        );
    }
}

//! Sdists and source folders.

use crate::support::{CHANGED_TEXT, CORE, CORE_TEXT, Entry, Project, demo, project, put, zip};
use crate::{findings, scratch};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use std::io::{Read, Write};
use std::path::Path;
use truewheel::report::{Level, TargetKind};
use truewheel::{Checker, Limit, Limits, Outcome, Report, Verifier};

const PKG_INFO: &str = "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\n";
const KEY: &str = "-----BEGIN EC PRIVATE KEY-----\r\nAAAA\r\n";
const SDIST: &str = "demo-1.0.tar.gz";
const USUAL: [(&str, &str); 4] = [
    ("demo-1.0/PKG-INFO", PKG_INFO),
    ("demo-1.0/src/demo/__init__.py", ""),
    ("demo-1.0/src/demo/core.py", CORE_TEXT),
    ("demo-1.0/tests/demo/__init__.py", "a namesake"),
];

/// Of two members with one path, the later counts.
fn tarball(files: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in files {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(text.len() as u64);
        header.set_cksum();
        builder.append(&header, text.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

fn check_all(checker: &Checker, path: &Path) -> Vec<Report> {
    let mut reports = Vec::new();
    let Ok(_) = checker.check_all([path], |report| {
        reports.push(report);
        Ok::<(), std::convert::Infallible>(())
    });
    reports
}

fn release(checker: &Checker, wheel: Project, sdist_name: &str, sdist: &[u8]) -> Vec<Report> {
    let folder = scratch();
    wheel.build().write(folder.path());
    put(folder.path(), sdist_name, sdist);
    check_all(checker, folder.path())
}

/// What an sdist has beside the usual, and the findings of the release.
const CASES: [(&str, &str, &str); 30] = [
    ("demo-1.0/.pypirc", "", "file-stray:demo-1.0/.pypirc"),
    (
        "demo-1.0/deploy/ID_RSA",
        KEY,
        "file-stray:demo-1.0/deploy/ID_RSA",
    ),
    ("demo-1.0/tests/key.pem", KEY, ""),
    ("demo-1.0/docs/tls/key.pem", KEY, ""),
    ("demo-1.0/.env.example", "TOKEN=", ""),
    (
        "demo-1.0/.env.production",
        "TOKEN=1",
        "file-stray:demo-1.0/.env.production",
    ),
    ("demo-1.0/ca.pem", "-----BEGIN CERTIFICATE-----\n", ""),
    (
        "demo-1.0/src/demo/static/a.js",
        "",
        "source-omitted:demo/static",
    ),
    ("demo-1.0/src/demo/static/a.scss", "", ""),
    ("demo-1.0/src/demo/static/node_modules/a.js", "", ""),
    (
        "demo-1.0/src/demo/locale/de/LC_MESSAGES/a.po",
        "",
        "source-omitted:demo/locale",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nLicense-File: LICENSE\n",
        "license-file-missing:demo-1.0/PKG-INFO",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nLicense-File: src/demo/core.py\n",
        "",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.4\nName: demo\nVersion: 1.0\nLicense: a\nLicense-Expression: MIT\n",
        "license-invalid:demo-1.0/PKG-INFO",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\nRequires-Dist: a >= = 1\n",
        "requirement-invalid:demo-1.0/PKG-INFO",
    ),
    (
        "demo-1.0/src/demo/core.py",
        "__version__ = '0'\r\ndef answer():\r\n    return 41\r\n",
        "",
    ),
    (
        "demo-1.0/src/demo/core.py",
        CHANGED_TEXT,
        "source-differs:demo/core.py",
    ),
    (
        "demo-1.0/src/demo/py.typed",
        "",
        "source-omitted:demo/py.typed",
    ),
    (
        "demo-1.0/src/demo/sub/deep/a.py",
        "",
        "source-omitted:demo/sub",
    ),
    (
        "demo-1.0/src/demo/templates/mail.txt",
        "",
        "source-omitted:demo/templates",
    ),
    ("demo-1.0/src/demo/tests/a.py", "", ""),
    ("demo-1.0/src/demo/_speed.c", "", ""),
    ("demo-1.0/src/other/__init__.py", "", ""),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.2\nName: demo\nVersion: 1.0\nRequires-Dist: a\n",
        "sdist-mismatch",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\nRequires-Dist: a\n",
        "",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.2\nName: demo\nVersion: 1.0\nRequires-Dist: a\nDynamic: requires-dist\n",
        "",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.4\nName: demo\nVersion: 1.1\n",
        "sdist-invalid",
    ),
    (
        "demo-1.0/PKG-INFO",
        "Metadata-Version: 2.0\nName: demo\nVersion: 1.0\n",
        "upload-refused:demo-1.0/PKG-INFO field-version:demo-1.0/PKG-INFO",
    ),
    ("demo-1.0/../x", "", "sdist-invalid:demo-1.0/../x"),
    ("other/x", "", "sdist-invalid"),
];

pub fn expectations() -> Vec<&'static str> {
    CASES.map(|(_, _, expected)| expected).into()
}

#[test]
fn each_release_has_just_its_findings() {
    for (path, text, expected) in CASES {
        let sdist = tarball(&[&USUAL[..], &[(path, text)]].concat());
        let reports = release(&Checker::new(), demo(), SDIST, &sdist);
        assert_eq!(
            findings(&reports, Level::Note).join(" "),
            expected,
            "{path}"
        );
        assert_eq!(reports[1].kind(), TargetKind::Sdist);
    }
}

#[test]
fn a_stale_module_is_found_and_a_version_file_is_not() {
    let wheel = demo().file("demo/old.py", "").file("demo/_version.py", "");
    let zipped = zip::pack(&USUAL.map(|(path, text)| Entry::new(path, text)));
    for (name, sdist, more) in [
        (SDIST, tarball(&USUAL), ""),
        ("demo-1.0.zip", zipped, " upload-refused"),
    ] {
        let reports = release(&Checker::new(), wheel.clone(), name, &sdist);
        assert_eq!(
            findings(&reports, Level::Note).join(" "),
            format!("source-differs:demo/old.py{more}")
        );
    }
}

#[test]
fn a_key_counts_in_a_wheel_and_a_built_asset_stands_for_its_source() {
    let sources = [
        ("demo-1.0/src/demo/static/a.js", ""),
        ("demo-1.0/src/demo/de/LC_MESSAGES/a.po", ""),
    ];
    let wheel = demo()
        .file("demo/static/a.min.js", "")
        .file("demo/de/LC_MESSAGES/a.mo", "")
        .file("demo/server.key", KEY);
    let reports = release(
        &Checker::new(),
        wheel,
        SDIST,
        &tarball(&[&USUAL[..], &sources].concat()),
    );
    assert_eq!(
        findings(&reports, Level::Note),
        ["file-stray:demo/server.key"]
    );
}

#[test]
fn a_link_is_judged_by_where_it_leads() {
    use tar::EntryType::{Link, Symlink};
    for (kind, target, leaves) in [
        (Symlink, "../PKG-INFO", false),
        (Symlink, "./../../x", true),
        (Symlink, "a/../../../x", true),
        (Link, "demo-1.0/PKG-INFO", false),
        (Link, "../x", true),
    ] {
        let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        let mut header = tar::Header::new_gnu();
        header.set_size(PKG_INFO.len() as u64);
        builder
            .append_data(&mut header, "demo-1.0/PKG-INFO", PKG_INFO.as_bytes())
            .unwrap();
        header.set_size(0);
        header.set_entry_type(kind);
        builder
            .append_link(&mut header, "demo-1.0/docs/link", target)
            .unwrap();
        let sdist = builder.into_inner().unwrap().finish().unwrap();
        let reports = release(&Checker::new(), demo(), SDIST, &sdist);
        assert_eq!(reports[1].passed(), !leaves, "{target}");
    }
}

#[test]
fn an_sdist_that_is_cut_short_anywhere_is_invalid() {
    let whole = tarball(&USUAL);
    for length in (0..whole.len()).rev().step_by(7) {
        let reports = release(&Checker::new(), demo(), SDIST, &whole[..length]);
        assert_eq!(
            findings(&reports, Level::Note),
            ["sdist-invalid"],
            "{length}"
        );
    }
}

#[test]
fn only_padding_may_follow_the_first_gzip_stream() {
    let whole = tarball(&USUAL);
    let mut tar = Vec::new();
    GzDecoder::new(&whole[..]).read_to_end(&mut tar).unwrap();
    let gzip = |part: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(part).unwrap();
        encoder.finish().unwrap()
    };
    // The second cut is between two members, where uv sees a complete sdist with fewer files.
    for cut in [700, 1024] {
        let sdist = [gzip(&tar[..cut]), gzip(&tar[cut..])].concat();
        let reports = release(&Checker::new(), demo(), SDIST, &sdist);
        assert_eq!(findings(&reports, Level::Note), ["sdist-invalid"]);
        assert!(
            reports[1].findings()[0]
                .message()
                .contains("first gzip stream")
        );
    }
    let padded = [whole, vec![0; 300]].concat();
    let reports = release(&Checker::new(), demo(), SDIST, &padded);
    assert_eq!(findings(&reports, Level::Note), [""; 0]);
}

#[test]
fn a_zip_sdist_whose_headers_disagree_is_invalid() {
    let damages: [fn(&mut Entry); 3] = [
        |entry| entry.local = |header| header.name[0] = b'D',
        |entry| entry.local = |header| header.crc ^= 1,
        |entry| entry.hidden = true,
    ];
    for damage in damages {
        for index in [0, 3] {
            let mut entries = [3, 0, 1, 2].map(|at| Entry::new(USUAL[at].0, USUAL[at].1));
            damage(&mut entries[index]);
            let reports = release(
                &Checker::new(),
                demo(),
                "demo-1.0.zip",
                &zip::pack(&entries),
            );
            assert_eq!(findings(&reports, Level::Note), ["sdist-invalid"]);
        }
    }
}

#[test]
fn an_sdist_meets_the_limits_of_a_wheel() {
    let large = "0".repeat(200_000);
    let files = [&USUAL[..], &[("demo-1.0/a", &large), ("demo-1.0/b", "")]].concat();
    for (limit, value) in [(Limit::TotalSize, 100_000), (Limit::Members, 5)] {
        let checker =
            Checker::new().verifier(Verifier::new().limits(Limits::new().with(limit, value)));
        let reports = release(&checker, demo(), SDIST, &tarball(&files));
        assert_eq!(
            (reports[0].outcome(), reports[1].outcome()),
            (Outcome::Passed, Outcome::Incomplete)
        );
        assert_eq!(reports[1].findings()[0].limit(), Some(limit));
    }
}

#[test]
fn a_source_folder_counts_but_for_what_git_ignores() {
    let folder = scratch();
    let root = folder.path();
    put(
        root,
        "pyproject.toml",
        "[project]\nname = 'Demo'\ndynamic = ['version']\n",
    );
    put(root, ".gitignore", "generated.py\nscratch.py\n");
    put(root, CORE, CORE_TEXT);
    for path in ["__init__.py", "generated.py", "scratch.py", "page.html"] {
        put(root, &format!("demo/{path}"), "");
    }
    put(root, "build/lib/demo/__init__.py", "");
    put(root, "build/lib/demo/old.py", "");
    let dist = root.join("dist");
    demo()
        .file("demo/generated.py", "other")
        .file("demo/old.py", "")
        .build()
        .write(&dist);
    project("demo", "0.9").build().write(&dist);

    let reports = check_all(&Checker::new().source_if_named(root), &dist);
    assert!(
        reports[0].passed(),
        "an earlier release was built from other sources"
    );
    let expected = [
        "source-omitted:demo/page.html",
        "source-differs:demo/old.py",
    ];
    assert_eq!(findings(&reports, Level::Note), expected);

    put(root, "pyproject.toml", "[project]\nname = 'other'\n");
    assert!(
        check_all(&Checker::new().source_if_named(root), &dist)
            .iter()
            .all(Report::passed)
    );
    assert!(!check_all(&Checker::new().source(root), &dist)[0].passed());
    let mistyped = check_all(&Checker::new().source(root.join("absent")), &dist);
    assert_eq!(mistyped[0].outcome(), Outcome::Incomplete);
}

#[test]
fn no_report_follows_an_interrupted_one() {
    let folder = scratch();
    let wheel = demo().build().write(folder.path());
    put(folder.path(), SDIST, tarball(&USUAL));
    let late = Verifier::new().deadline(std::time::Instant::now());
    let paths = [wheel, folder.path().join(SDIST)];
    let ignore = |_| Ok::<(), std::convert::Infallible>(());
    let Ok(summary) = Checker::new().verifier(late).check_all(paths, ignore);
    let counts = serde_json::to_value(summary).unwrap();
    assert_eq!(counts["reports"]["incomplete"], 1);
}

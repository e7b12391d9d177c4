//! For each rule, wheels that break it and nothing else; and odd wheels that break none.

use crate::support::{
    Built, CHANGED_TEXT, CORE, CORE_TEXT, Entry, WHEEL, demo, project, record_hash, zip,
};
use crate::{bytecode, environments, findings, installers, locks, targets};
use std::collections::BTreeSet;
use truewheel::report::Level;
use truewheel::{Algorithm, Hash, Outcome, Rule, Verifier};

/// A wheel, and all of its findings with spaces between them.
pub type Case = (Built, &'static str);

pub fn case(wheel: impl Into<Built>, expected: &'static str) -> Case {
    (wheel.into(), expected)
}

fn good() -> Built {
    demo().build()
}

fn core(change: impl Fn(&mut Entry)) -> Built {
    good().edit(CORE, change)
}

fn with_hash(hash: &str) -> Built {
    good().in_record(&record_hash(CORE_TEXT), hash)
}

fn core_hash(algorithm: Algorithm) -> Hash {
    Hash::of_bytes(algorithm, CORE_TEXT.as_bytes())
}

fn identity() -> Vec<Case> {
    let metadata = |text: &str| demo().info("METADATA", format!("Metadata-Version: 2.4\n{text}"));
    vec![
        case(
            good().named("demo.whl").tampered(),
            "filename-invalid hash-mismatch:demo/core.py",
        ),
        case(
            good().named("demo-1.0-py3-none-any (1).whl"),
            "filename-invalid",
        ),
        case(
            good().named("Demo-1.0-py3-none-any.whl"),
            "name-unnormalized",
        ),
        case(good().named("demo-1.0.0-py3-none-any.whl"), ""),
        case(
            good()
                .without("METADATA")
                .without("WHEEL")
                .without("RECORD"),
            "dist-info-missing",
        ),
        case(
            demo().file("a-1.dist-info/RECORD", ""),
            "dist-info-multiple:demo-1.0.dist-info",
        ),
        case(demo().file("demo/_vendor/a-1.dist-info/RECORD", ""), ""),
        case(metadata("Name: demox\nVersion: 1.0\n"), "name-mismatch"),
        case(metadata("Name: DEMO\nVersion: 1.1\n"), "version-mismatch"),
        case(good().without("RECORD"), "required-file-missing:RECORD"),
        case(
            demo().info("INSTALLER", "pip"),
            "installer-file-shipped:INSTALLER",
        ),
        case(
            good().with(Entry::new("demo-1.0.dist-info/RECORD.jws", "")),
            "signature-deprecated:RECORD.jws",
        ),
        case(project("demo", "1!2.0+local.1"), ""),
    ]
}

fn archive() -> Vec<Case> {
    const OTHER_PATH: &[u8] = b"\x75\x70\x09\x00\x01\0\0\0\0x.py";
    vec![
        case(
            good().rewritten(|bytes| bytes.truncate(300)),
            "archive-invalid",
        ),
        case(
            good().rewritten(|bytes| bytes.push(0)),
            "archive-extra-data",
        ),
        case(
            good().rewritten(|bytes| _ = bytes.splice(..0, *b"#!/bin/sh\n")),
            "archive-extra-data",
        ),
        case(
            good().rewritten(|bytes| bytes.extend_from_within(..)),
            "archive-extra-data",
        ),
        case(
            good().with(Entry {
                hidden: true,
                ..Entry::new("x.py", "")
            }),
            "archive-extra-data",
        ),
        case(
            good().with(Entry::new("demo/", "payload")),
            "archive-extra-data:demo/",
        ),
        case(
            good().with(Entry {
                stream: Some(Vec::new()),
                ..Entry::new("demo/", "")
            }),
            "installers-differ:demo/",
        ),
        case(
            core(|entry| entry.local = |header| header.name[0] = b'x'),
            "archive-inconsistent:demo/core.py",
        ),
        case(
            core(|entry| entry.local = |header| header.flags ^= 8),
            "archive-inconsistent:demo/core.py",
        ),
        case(core(|entry| entry.local = |header| header.modified = 0), ""),
        case(
            core(|entry| entry.local = |header| header.flags ^= 0b110),
            "",
        ),
        case(
            core(|entry| entry.both = |header| header.extra = OTHER_PATH.into()),
            "archive-inconsistent:demo/core.py",
        ),
        case(
            core(|entry| entry.central = |header| header.compressed_size += 1),
            "archive-inconsistent:demo/core.py",
        ),
        case(
            good().rewritten(|bytes| {
                [12, 14]
                    .into_iter()
                    .for_each(|back| *bytes.iter_mut().nth_back(back - 1).unwrap() += 1)
            }),
            "archive-inconsistent",
        ),
        case(
            good().edit("", |entry| entry.descriptor = true),
            "archive-not-uploadable",
        ),
        case(
            good().edit("", |entry| (entry.descriptor, entry.zip64) = (true, true)),
            "archive-not-uploadable",
        ),
        case(
            good().edit("", |entry| entry.comment = "c"),
            "archive-not-uploadable",
        ),
        case(
            good().edit("", |entry| entry.local = |header| header.extra = vec![0; 2]),
            "archive-not-uploadable",
        ),
        case(
            good().edit("", |entry| (entry.zip64, entry.deflated) = (true, false)),
            "",
        ),
        case(
            good().with(Entry::new(CORE, CHANGED_TEXT)),
            "member-duplicate:demo/core.py hash-mismatch:demo/core.py",
        ),
        case(
            core(|entry| entry.both = |header| header.crc ^= 1),
            "member-corrupt:demo/core.py",
        ),
        case(
            core(|entry| entry.both = |header| header.size += 1),
            "member-corrupt:demo/core.py",
        ),
        case(
            core(|entry| entry.both = |header| header.size -= 1),
            "member-corrupt:demo/core.py",
        ),
        case(
            core(|entry| entry.stream = Some([zip::deflate(&entry.content), vec![0]].concat())),
            "member-corrupt:demo/core.py",
        ),
        case(
            core(|entry| entry.both = |header| header.method = 14),
            "member-unsupported:demo/core.py",
        ),
        case(
            core(|entry| entry.both = |header| header.flags |= 1),
            "member-unsupported:demo/core.py",
        ),
        case(
            core(|entry| entry.both = |header| header.version = 64),
            "member-unsupported:demo/core.py",
        ),
        case(
            good().edit("__init__.py", |entry| entry.stream = Some(Vec::new())),
            "member-corrupt:demo/__init__.py",
        ),
        case(
            core(|entry| entry.mode = 0o120_777),
            "member-symlink:demo/core.py",
        ),
    ]
}

fn paths() -> Vec<Case> {
    let file = |path: &str| demo().file(path, "x");
    vec![
        case(file("demo/../../x"), "path-unsafe:demo/../../x"),
        case(file("/x"), "path-unsafe:/x"),
        case(file("c:x"), "path-unsafe:c:x"),
        case(file("a\\b"), "path-unsafe:a\\b"),
        case(file("a\u{202e}yp.exe"), "path-unsafe:a\u{202e}yp.exe"),
        case(
            file("é").build().edit("é", |entry| entry.name = vec![0x82]),
            "path-unsafe:é",
        ),
        case(
            file("é")
                .build()
                .edit("é", |entry| entry.both = |header| header.flags = 0),
            "path-unportable:é",
        ),
        case(file("demo//x"), "path-unportable:demo//x"),
        case(file("demo/CORE.py"), "path-unportable:demo/CORE.py"),
        case(file("demo/a..b, \"c\" 数据.txt"), ""),
        case(file("demo").file("demo.txt", ""), "path-conflict:demo"),
        case(
            file("demo-1.0.data/platlib/demo/core.py"),
            "path-conflict:demo/core.py",
        ),
        case(file("demo-1.0.data/scripts/demo"), ""),
        case(
            good().with(Entry::new("demo/core.py/", "")),
            "path-conflict:demo/core.py",
        ),
        case(
            good()
                .with(Entry::new("demo-1.0.data/", ""))
                .with(Entry::new("demo-1.0.data/scripts/", "")),
            "",
        ),
        case(
            good().with(Entry::new("demo-1.0.data/junk/", "")),
            "data-dir-invalid:demo-1.0.data/junk/",
        ),
        case(file("."), "path-unsafe:."),
        case(
            file("./a-1.dist-info/METADATA"),
            "dist-info-multiple:demo-1.0.dist-info path-unportable:./a-1.dist-info/METADATA",
        ),
        case(file("demo-1.0.data/x"), "data-dir-invalid:demo-1.0.data/x"),
        case(
            file("demo-2.data/data/a").file("demo-2.data/data/b", ""),
            "data-dir-invalid:demo-2.data/data/a",
        ),
        case(
            file("x.pth").file("y.pth", "# c\r\nimport os"),
            "startup-hook:y.pth",
        ),
        case(
            demo()
                .file("x.start", "# c\ndemo.core:answer\n")
                .file("y.start", "# c\n"),
            "startup-hook:x.start",
        ),
        case(
            demo()
                .file("x.pth", "./demo\n")
                .file("demo/sitecustomize.py", ""),
            "startup-hook:demo/sitecustomize.py",
        ),
        case(
            demo()
                .file("x.pth", "x.zip\n")
                .file("x.zip", zip::pack(&[Entry::new("usercustomize.py", "")])),
            "startup-hook:x.zip",
        ),
        case(
            file("sitecustomize/__init__.py").file("demo/sitecustomize.py", ""),
            "startup-hook:sitecustomize/__init__.py",
        ),
        case(
            demo().file("demo-1.0.data/data/lib/site-packages/x.pth", "import\tos"),
            "startup-hook:demo-1.0.data/data/lib/site-packages/x.pth",
        ),
        case(
            core(|entry| {
                (entry.zip64, entry.both) = (true, |header: &mut zip::Header| header.size = 1 << 50)
            }),
            "limit-exceeded",
        ),
    ]
}

fn record() -> Vec<Case> {
    let row = |text: &str| good().in_record(",,\n", &format!(",,\n{text}\n"));
    let hash = record_hash(CORE_TEXT);
    vec![
        case(good().in_record("\n", "\r\n"), ""),
        case(good().in_record("\n", "\r\r\n"), "record-syntax:RECORD"),
        case(
            good()
                .in_record("demo/__init__", "\u{feff}demo/__init__")
                .tampered(),
            "record-syntax:RECORD hash-mismatch:demo/core.py",
        ),
        case(
            demo().file("a,b", "x").build().in_record("\"", ""),
            "record-syntax:RECORD",
        ),
        case(
            good().in_record(CORE, "\"demo/core.py"),
            "record-syntax:RECORD file-unlisted",
        ),
        case(
            good().edit("RECORD", |entry| {
                entry.content = [0xff, 0xfe]
                    .into_iter()
                    .chain(entry.content.iter().flat_map(|byte| [*byte, 0]))
                    .collect()
            }),
            "record-syntax:RECORD file-unlisted",
        ),
        case(
            good().in_record(CORE, "./demo\\core.py"),
            "record-path-spelling:demo/core.py",
        ),
        case(
            row(&format!("{CORE},{hash},28")),
            "record-duplicate:demo/core.py",
        ),
        case(
            good().in_record(CORE, "demo//core.py"),
            "record-path-spelling:demo/core.py",
        ),
        case(
            good().in_record("demo-1.0.dist-info", "Demo-1.0.dist-info"),
            "record-path-spelling:RECORD",
        ),
        case(row(",,"), "record-syntax:RECORD"),
        case(good().in_record(",,\n", ",,,\n"), "record-syntax:RECORD"),
        case(row("demo,,"), "record-directory:demo"),
        case(good().in_record(",,\n", ",,1\n"), "record-self:RECORD"),
        case(good().without(CORE), "file-missing:demo/core.py"),
        case(good().with(Entry::new("x.py", "")), "file-unlisted:x.py"),
        case(
            core(|entry| entry.content.push(b'\n')),
            "hash-mismatch:demo/core.py",
        ),
        case(
            with_hash(&core_hash(Algorithm::Blake2s).to_string()).tampered(),
            "hash-mismatch:demo/core.py",
        ),
        case(with_hash(&core_hash(Algorithm::Sha3_512).to_string()), ""),
        case(
            good().in_record(",28\n", ",27\n"),
            "size-mismatch:demo/core.py",
        ),
        case(with_hash(""), "hash-missing:demo/core.py"),
        case(
            with_hash(&hash.replace("sha256", "shake_128")),
            "hash-invalid:demo/core.py",
        ),
        case(
            with_hash(&core_hash(Algorithm::Sha224).to_string()),
            "hash-weak:demo/core.py",
        ),
        case(
            with_hash(&format!("sha256={}", core_hash(Algorithm::Sha256).to_hex())),
            "hash-encoding:demo/core.py",
        ),
        case(
            good().in_record(",28\n", ",\n"),
            "size-missing:demo/core.py",
        ),
    ]
}

fn headers() -> Vec<Case> {
    let wheel = |old: &str, new: &str| demo().info("WHEEL", WHEEL.replace(old, new));
    let field = |lines: &str| demo().fields(lines);
    let entry_points = |text: &str| demo().info("entry_points.txt", text);
    vec![
        case(wheel("1.0", "2.0"), "wheel-invalid:WHEEL"),
        case(wheel("Wheel-", "\u{feff}Wheel-"), "wheel-invalid:WHEEL"),
        case(wheel("true", "True"), "wheel-nonconforming:WHEEL"),
        case(wheel("Tag: ", "Generator: delocate\r\ntag:\r\n "), ""),
        case(
            wheel("Generator:", "Generator"),
            "wheel-nonconforming:WHEEL",
        ),
        case(
            entry_points("[DEFAULT]\na/b = c\n[console_scripts]\n"),
            "entry-point-invalid:entry_points.txt",
        ),
        case(wheel("py3", "py2"), "tag-mismatch:WHEEL"),
        case(
            field("Summary: a\nb\nProvides-Extra: x\nRequires-Dist: y\n"),
            "metadata-syntax:METADATA",
        ),
        case(
            field("Author: a\rRequires-Dist: y\n"),
            "metadata-syntax:METADATA",
        ),
        case(
            field("Requires-Dist: =?utf-8?q?y?=\n"),
            "metadata-syntax:METADATA",
        ),
        case(field("Author: =?utf-8?q?J=C3=B6rg?=\n\nName: body\n"), ""),
        case(
            demo().info(
                "METADATA",
                "Metadata-Version: 2.4\nName: demo\n\nVersion: 1.0\n",
            ),
            "field-missing:METADATA",
        ),
        case(
            field("Requires-Python: >=3.6.*\n"),
            "field-invalid:METADATA",
        ),
        case(field("Version: 1.0\n"), "field-invalid:METADATA"),
        case(
            field("Requires-Dist: click (>=7.0<=8.0)\n"),
            "requirement-invalid:METADATA",
        ),
        case(
            field("Description-Content-Type: text/html\n"),
            "field-nonconforming:METADATA",
        ),
        case(
            field("Description-Content-Type: UNKNOWN\nProject-URL: a, b\nProject-URL: a, b\n"),
            "",
        ),
        case(
            field("Project-URL: a, b\nProject-URL: a, c\n"),
            "field-nonconforming:METADATA",
        ),
        case(
            field("Provides-Extra: Not_Normal\n"),
            "field-nonconforming:METADATA",
        ),
        case(
            field("Import-Name: class\n"),
            "field-nonconforming:METADATA field-version:METADATA",
        ),
        case(
            field("X-Custom: 1\nx-custom: 2\n"),
            "field-version:METADATA",
        ),
        case(
            field("Requires-Dist: a; extra == 'x'\nRequires-Dist: b; 'X' == extra\n"),
            "extra-undeclared:METADATA",
        ),
        case(
            field("License-Expression: BSD\n"),
            "license-invalid:METADATA",
        ),
        case(
            field("License-File: COPYING\n").info("COPYING", ""),
            "license-file-missing:METADATA",
        ),
        case(
            entry_points("[console_scripts]\na = demo\n"),
            "entry-point-invalid:entry_points.txt",
        ),
        case(
            entry_points("[g]\n[console_scripts]=\n"),
            "entry-point-invalid:entry_points.txt",
        ),
        case(
            entry_points("\r\n  [gui_scripts]\r\n  a = demo.core:answer [x]\r\n  b=demo:c\r\n"),
            "",
        ),
    ]
}

fn cases() -> Vec<Case> {
    [
        identity(),
        archive(),
        paths(),
        record(),
        headers(),
        installers::cases(),
    ]
    .concat()
}

#[test]
fn each_wheel_has_just_its_findings_on_every_path() {
    let verifiers = [Verifier::new().jobs(1), Verifier::new().jobs(3)];
    let mut wrong = Vec::new();
    for (wheel, expected) in cases() {
        let reports = verifiers
            .each_ref()
            .map(|verifier| verifier.verify(&wheel.wheel()).unwrap());
        assert!(
            reports
                .iter()
                .all(|report| report.findings() == reports[0].findings()),
            "{expected}"
        );
        if findings(&reports[..1], Level::Note).join(" ") != expected {
            wrong.push(format!(
                "expected `{expected}`, found {:#?}",
                reports[0].findings()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn every_rule_has_a_failing_case() {
    let expectations = [
        Vec::from_iter(cases().iter().map(|case| case.1)),
        targets::expectations(),
        locks::expectations(),
        environments::expectations(),
        bytecode::expectations(),
        #[cfg(feature = "code")]
        crate::check::expectations(),
    ];
    let covered = BTreeSet::from_iter(
        expectations
            .iter()
            .flatten()
            .flat_map(|expected| expected.split([' ', ':'])),
    );
    let is_built =
        |rule: &&Rule| cfg!(feature = "code") || rule.topic() != Rule::WheelEmpty.topic();
    let untested = Vec::from_iter(
        Rule::ALL
            .iter()
            .filter(is_built)
            .filter(|rule| !covered.contains(rule.id())),
    );
    assert!(untested.is_empty(), "no case for {untested:?}");
}

#[test]
fn a_changed_file_gives_both_values_and_its_line() {
    let report = good().tampered().verify();
    let finding = &report.findings()[0];
    assert_eq!(
        (finding.expected(), finding.actual()),
        (
            Some(&*record_hash(CORE_TEXT)),
            Some(&*record_hash(CHANGED_TEXT))
        )
    );
    assert_eq!(
        (finding.line(), report.files(), report.outcome()),
        (Some(2), 5, Outcome::Failed)
    );
}

#[test]
fn the_last_fitting_setting_decides_a_level() {
    let outcome =
        |verifier: Verifier, wheel: &Built| verifier.verify(&wheel.wheel()).unwrap().outcome();
    let (tampered, warned) = (good().tampered(), demo().info("REQUESTED", "").build());
    assert_eq!(outcome(Verifier::new(), &warned), Outcome::Passed);
    assert_eq!(
        outcome(Verifier::new().strict(true), &warned),
        Outcome::Failed
    );
    assert_eq!(
        outcome(Verifier::new().deny(Rule::InstallerFileShipped), &warned),
        Outcome::Failed
    );
    assert_eq!(
        outcome(
            Verifier::new()
                .allow(Rule::HashMismatch)
                .deny(Rule::HashMismatch),
            &tampered
        ),
        Outcome::Failed
    );
    for (glob, expected) in [("*.py", Outcome::Passed), ("other/*", Outcome::Failed)] {
        assert_eq!(
            outcome(
                Verifier::new().allow_at(Rule::HashMismatch, glob.parse().unwrap()),
                &tampered
            ),
            expected
        );
    }
}

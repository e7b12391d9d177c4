//! An environment with any metadata is audited and rendered, and none hides a changed file.
//!
//! The input is pieces between 0xFF bytes: the first is appended to RECORD, and the others are the
//! content of `FILES`, in order. An empty piece leaves its file as it was installed, or absent.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use std::path::Path;
use support::{CORE, CORE_TEXT, put};
use truewheel::render::{self, Annotations, Options};
use truewheel::{Auditor, Report, Verifier};

const SITE: &str = "lib/python3.12/site-packages";
const RECORD: &str = "demo-1.0.dist-info/RECORD";
const SCRIPT: &str = "../../../bin/run";
const FILES: [&str; 13] = [
    CORE,
    SCRIPT,
    "demo-1.0.dist-info/METADATA",
    "demo-1.0.dist-info/WHEEL",
    "demo-1.0.dist-info/direct_url.json",
    "demo/__pycache__/core.cpython-312.pyc",
    "x.pth",
    "other-1.dist-info/METADATA",
    "other-1.dist-info/RECORD",
    "egg-1.egg-info/top_level.txt",
    "egg-1.egg-info/installed-files.txt",
    "egg/module.py",
    "../../../conda-meta/demo.json",
];

/// Installs demo as pip would, and keeps its wheel.
fn install(site: &Path, wheels: &Path, more_rows: &[u8]) {
    let script = "#!python\nprint(1)\n";
    let project = support::demo().file("demo-1.0.data/scripts/run", script);
    project.build().write(wheels);
    support::demo()
        .file(SCRIPT, script.replace("#!python", "#!/env/bin/python"))
        .build()
        .edit(RECORD, |entry| entry.content.extend(more_rows))
        .unpack(site);
}

fn assert_inert(reports: &[Report]) {
    let options = Options::new().verbose(true);
    let mut text = Vec::new();
    let mut annotations = Annotations::new();
    for report in reports {
        render::report_text(&mut text, report, &options).unwrap();
        annotations.add(report, &options);
        render::report_json(&mut text, report).unwrap();
    }
    annotations.write(&mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    assert!(!text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let environment = scratch.path().join("env");
    let wheels = scratch.path().join("wheels");
    let site = environment.join(SITE);

    let mut pieces = bytes.split(|byte| *byte == 0xff);
    install(&site, &wheels, pieces.next().unwrap_or_default());
    for (path, content) in FILES.into_iter().zip(pieces) {
        if !content.is_empty() {
            put(&site, path, content);
        }
    }

    let auditor = Auditor::new().verifier(Verifier::new().jobs(1));
    assert_inert(&auditor.audit(&environment).unwrap());

    let reports = auditor.wheels(wheels).audit(&environment).unwrap();
    assert_inert(&reports);
    if std::fs::read(site.join(CORE)).unwrap() != CORE_TEXT.as_bytes() {
        assert!(!reports[0].passed());
    }
});

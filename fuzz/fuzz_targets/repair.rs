//! Whatever a wheel's members and RECORD are, a repair refuses, or writes a wheel that passes and
//! needs no second repair.
//!
//! The input is cut at each 0xff: RECORD, and then the name and content of each member.
#![no_main]

#[path = "../../tests/support/mod.rs"]
mod support;

use support::{Entry, demo};
use truewheel::render::{self, Options};
use truewheel::{Repairer, Verifier, Wheel};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.split(|byte| *byte == 0xff);
    let rows = parts.next().unwrap_or_default();
    let mut built = demo()
        .build()
        .edit("/RECORD", |entry| entry.content.extend(rows));
    while let Some(name) = parts.next() {
        built = built.with(Entry::new(name, parts.next().unwrap_or_default()));
    }

    let folder = tempfile::tempdir().unwrap();
    let verifier = Verifier::new().jobs(1);
    let repairer = Repairer::new().verifier(verifier.clone()).accept_all(true);
    let repair = repairer.repair(&built.wheel(), &folder).unwrap();
    render::repair_text(&mut Vec::new(), &repair, &Options::new()).unwrap();
    let Some(output) = repair.output() else {
        assert!(repair.is_refused());
        return;
    };
    let repaired = Wheel::open(output).unwrap();
    let report = verifier.verify(&repaired).unwrap();
    assert!(report.passed(), "{:?}", report.findings());
    let again = repairer.dry_run(true).repair(&repaired, "unused").unwrap();
    assert!(again.is_needless());
});

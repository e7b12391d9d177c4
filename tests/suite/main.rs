//! The integration tests, in one binary so that they link once.
#![cfg_attr(
    not(unix),
    allow(unused, reason = "some tests need links, modes or FIFOs")
)]

#[path = "../support/mod.rs"]
mod support;

mod alerts;
#[cfg(feature = "code")]
mod api;
mod archives;
mod audit;
mod audit_bounds;
mod audit_layouts;
mod audit_originals;
mod bytecode;
#[cfg(feature = "code")]
mod capabilities;
#[cfg(feature = "code")]
mod check;
mod delta_bounds;
#[cfg(feature = "code")]
mod delta_views;
mod deltas;
mod digests;
mod environments;
#[cfg(feature = "index")]
mod fetch;
mod folding;
mod generated_files;
mod hunks;
mod inflating;
mod installers;
mod layout;
mod limits;
mod locks;
#[cfg(feature = "code")]
mod on_import;
mod outputs;
mod page;
mod parsers;
mod record_writer;
mod repair;
#[cfg(feature = "code")]
mod review;
mod rules;
mod serialized;
mod targets;
mod uploads;
mod values;
mod visitors;

use proptest::test_runner::{Config, RngSeed};
use std::path::Path;
use truewheel::report::Level;
use truewheel::{Report, Summary, Verifier};

fn seeded(cases: u32) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::with_cases(cases)
    }
}

/// The findings as `rule` or `rule:path`, with the dist-info folder left out of paths.
fn findings<'a>(reports: impl IntoIterator<Item = &'a Report>, least: Level) -> Vec<String> {
    let findings = reports
        .into_iter()
        .flat_map(Report::findings)
        .filter(|finding| finding.level() <= least);
    let spelled = findings.map(|finding| match finding.path() {
        Some(path) => format!(
            "{}:{}",
            finding.rule(),
            path.trim_start_matches("demo-1.0.dist-info/")
        ),
        None => finding.rule().to_string(),
    });
    spelled.collect()
}

fn verify_all(verifier: &Verifier, paths: &[impl AsRef<Path>]) -> (Vec<Report>, Summary) {
    let mut reports = Vec::new();
    let Ok(summary) = verifier.verify_all(paths, |report| {
        reports.push(report);
        Ok::<(), std::convert::Infallible>(())
    });
    (reports, summary)
}

/// What a renderer writes.
fn written<T>(render: impl FnOnce(&mut Vec<u8>) -> std::io::Result<T>) -> String {
    let mut bytes = Vec::new();
    render(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn scratch() -> tempfile::TempDir {
    tempfile::tempdir().unwrap()
}

#[cfg(unix)]
fn make_fifo(path: &Path) {
    assert!(
        std::process::Command::new("mkfifo")
            .arg(path)
            .status()
            .unwrap()
            .success()
    );
}

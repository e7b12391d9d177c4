//! The checks for publishers.

mod binaries;
mod code;
mod linking;
mod loading;
mod sources;
mod upload;

use crate::findings;
use crate::rules::Case;
use crate::support::Built;
use truewheel::report::Level;
use truewheel::{Checker, Report, Verifier};

fn cases() -> Vec<Case> {
    [
        code::cases(),
        binaries::cases(),
        linking::cases(),
        loading::cases(),
        upload::cases(),
    ]
    .concat()
}

pub fn expectations() -> Vec<&'static str> {
    let of_wheels = cases().into_iter().map(|case| case.1);
    of_wheels.chain(sources::expectations()).collect()
}

fn check(wheel: impl Into<Built>) -> Report {
    Checker::new().check(&wheel.into().wheel()).unwrap()
}

#[test]
fn each_wheel_has_just_its_findings_and_verify_has_none_of_them() {
    let one_thread = Checker::new().verifier(Verifier::new().jobs(1));
    let mut wrong = Vec::new();
    for (wheel, expected) in cases() {
        let report = check(wheel.clone());
        assert_eq!(
            report.findings(),
            one_thread
                .check(&wheel.clone().streamed().wheel())
                .unwrap()
                .findings()
        );
        let by_verify = wheel.verify();
        let mut own = findings([&report], Level::Note);
        own.retain(|finding| !findings([&by_verify], Level::Note).contains(finding));
        if own.join(" ") != expected {
            wrong.push(format!(
                "expected `{expected}`, found {:?}",
                report.findings()
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

//! The phases that a review and an audit report.

use super::{of_folders, package};
use crate::support::environment::Environment;
use std::sync::{Arc, Mutex};
use truewheel::verify::{Phase, Progress};
use truewheel::{Differ, Reviewer, Verifier};

/// The phases in their order. Each must have just the steps that it announces.
fn phases(work: impl FnOnce(Verifier)) -> Vec<Phase> {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&seen);
    work(Verifier::new().progress(move |step| match step {
        Progress::Began { phase, steps, .. } => log.lock().unwrap().push((phase, steps)),
        Progress::Step => log.lock().unwrap().last_mut().unwrap().1 -= 1,
        _ => {}
    }));
    let seen = seen.lock().unwrap();
    assert!(seen.iter().all(|(_, left)| *left == 0), "{seen:?}");
    let mut phases = Vec::from_iter(seen.iter().map(|(phase, _)| *phase));
    phases.dedup();
    phases
}

#[test]
fn every_phase_is_reported_with_its_steps() {
    use Phase::*;
    let user = package("user", "1", "from lib import gone\n").build();
    let old = [package("lib", "1", "gone = 1\n").build(), user.clone()];
    let new = [package("lib", "2", "").build(), user];
    let review = |verifier| {
        _ = of_folders(
            &old,
            &new,
            &Reviewer::new().differ(Differ::new().verifier(verifier)),
        )
    };
    assert_eq!(
        phases(review),
        [
            Fetching,
            Comparing,
            AskingIndexes,
            Fetching,
            ExaminingOtherWheels,
            Searching
        ]
    );

    let audit = |verifier| _ = Environment::with_demo().audit_by(verifier).unwrap();
    assert_eq!(
        phases(audit),
        [Listing, Fetching, VerifyingOriginals, CheckingFiles]
    );
}

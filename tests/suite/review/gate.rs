//! A gate on deltas, streams and reviews, as a program uses it, with each way to be incomplete.

use super::{Store, lock, of_folders};
use crate::deltas::{compare, compare_metadata, later};
use crate::support::{demo, plain};
use crate::written;
use std::sync::Arc;
use truewheel::Outcome::{Failed, Incomplete, Passed};
use truewheel::diff::AlertKind;
use truewheel::render::{Annotations, Options};
use truewheel::{
    Differ, Error, ErrorKind, Fetched, Gate, Limit, Limits, Provider, Reviewer, Verifier,
    WheelRequest,
};

const HIDDEN_CODE: &str = "import base64\nexec(base64.b64decode('cGFzcw=='))\n";

fn gate(filters: &str) -> Gate {
    Gate::new(filters.split(',').map(|filter| filter.parse().unwrap()))
}

/// A differ for which [`HIDDEN_CODE`] is too large to parse.
fn limited_differ() -> Differ {
    let limits = Limits::new().with(Limit::SourceSize, 8);
    Differ::new().verifier(Verifier::new().limits(limits))
}

#[test]
fn only_the_alerts_that_a_gate_covers_fail_it() {
    let delta = compare(demo(), later().fields("Requires-Dist: a @ u\n"));
    for filters in ["any", "risk", "downgrade,dependency-added"] {
        assert_eq!(
            gate(filters).check_delta(&delta).outcome(),
            Failed,
            "{filters}"
        );
    }
    assert_eq!(gate("breaking").check_delta(&delta).outcome(), Passed);
    assert_eq!(Gate::default().check_delta(&delta).outcome(), Passed);

    let result = gate("info").check_delta(&delta);
    let kinds = Vec::from_iter(result.alerts().iter().map(|alert| alert.kind()));
    assert_eq!(kinds, [AlertKind::DependencyAdded]);
}

#[test]
fn a_module_past_a_limit_leaves_a_gate_on_code_incomplete() {
    let old = [demo().build()];
    let new = [later()
        .file("demo/x.py", HIDDEN_CODE)
        .fields("Requires-Dist: a @ u\n")
        .build()];
    let delta = limited_differ()
        .diff(&old[0].wheel(), &new[0].wheel())
        .unwrap();
    let review = of_folders(&old, &new, &Reviewer::new().differ(limited_differ()));

    // The gate is incomplete even though it also has an alert to fail on.
    for result in [
        gate("risk").check_delta(&delta),
        gate("risk").check_review(&review),
    ] {
        assert_eq!((result.outcome(), result.alerts().len()), (Incomplete, 1));
        assert!(
            result
                .unexamined()
                .iter()
                .any(|module| module.path() == "demo/x.py")
        );
    }
    assert_eq!(gate("downgrade").check_delta(&delta).outcome(), Passed);
    assert_eq!(gate("downgrade").check_review(&review).outcome(), Passed);
}

#[test]
fn a_file_that_python_cannot_run_does_not_hold_up_a_gate() {
    let delta = compare(
        demo(),
        later().file("demo/template.py", "def {{ name }}(:\n"),
    );
    assert_eq!(delta.unexamined().len(), 1);
    assert_eq!(gate("risk").check_delta(&delta).outcome(), Passed);
}

#[test]
fn a_comparison_that_parsed_nothing_leaves_a_gate_on_code_incomplete() {
    let (old, new) = ([demo().build()], [later().build()]);
    let differ = Differ::new().code(false);
    let of_wheels = differ.diff(&old[0].wheel(), &new[0].wheel()).unwrap();
    let of_metadata = compare_metadata("Version: 1", "Version: 2");
    let review = of_folders(&old, &new, &Reviewer::new().differ(differ));
    for (filter, expected) in [("code-hidden", Incomplete), ("downgrade", Passed)] {
        let gate = gate(filter);
        for result in [
            gate.check_delta(&of_wheels),
            gate.check_delta(&of_metadata),
            gate.check_review(&review),
        ] {
            assert_eq!(result.outcome(), expected);
            assert_eq!(result.lacks_code(), expected == Incomplete);
        }
    }
}

#[test]
fn a_stream_is_judged_on_its_code_only_once_that_is_parsed() {
    let old = demo().build().wheel();
    let new = later().file("demo/x.py", HIDDEN_CODE).build().wheel();
    let (differ, gate) = (Differ::new(), gate("code-hidden"));
    let stream = differ.stream(&old, &new).unwrap();
    assert_eq!(gate.check_stream(&stream).outcome(), Incomplete);
    let stream = stream.with_code().unwrap();
    assert_eq!(gate.check_stream(&stream).outcome(), Failed);
}

#[test]
fn a_package_that_cannot_be_fetched_passes_no_gate() {
    let reviewer = Reviewer::new().provider(Store::of([&plain("a", "1")]));
    let review = reviewer.review(&lock("a==1"), &lock("a==2")).unwrap();
    let result = Gate::default().check_review(&review);
    assert_eq!(result.outcome(), Incomplete);
    assert!(matches!(result.errors(), [error] if error.kind() == ErrorKind::NotFound));
}

/// A provider that has the wheels, but whose index fails to say whether they are yanked.
struct FailingIndex(Arc<Store>);

impl Provider for FailingIndex {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<truewheel::Result<Fetched>> {
        let kind = ErrorKind::Io(std::io::ErrorKind::TimedOut);
        let error = Error::of_provider(kind, "index", "no answer");
        let wheels = self.0.fetch(requests).into_iter();
        wheels
            .map(|wheel| Ok(wheel?.with_status_error(error.clone())))
            .collect()
    }
}

#[test]
fn an_index_that_fails_leaves_only_a_gate_on_yanked_incomplete() {
    let store = Store::of(&[plain("a", "1"), plain("a", "2"), plain("b", "1")]);
    let reviewer = Reviewer::new().provider(FailingIndex(store));
    let review = reviewer.review(&lock("a==1"), &lock("a==2\nb==1")).unwrap();
    let result = gate("yanked").check_review(&review);
    assert_eq!(result.outcome(), Incomplete);
    let messages = Vec::from_iter(result.yanking_errors().iter().map(|it| it.message()));
    assert_eq!(messages, ["no answer"; 2]);
    for (filter, level) in [("yanked", "::error "), ("breaking", "::warning ")] {
        let mut annotations = Annotations::new();
        annotations.add_review(&review, &gate(filter), &Options::new());
        let log = written(|out| annotations.write(out));
        let is_whole = |line: &str| {
            line.starts_with(level) && line.ends_with("the yanked status, the publisher")
        };
        assert!(
            log.lines().count() == 2 && log.lines().all(is_whole),
            "{log}"
        );
    }
    assert_eq!(gate("breaking").check_review(&review).outcome(), Passed);
}

//! Results through serde.

use crate::support::demo;
use crate::written;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use std::fmt::Debug;
use truewheel::report::{Glob, Level, TargetKind};
use truewheel::{Algorithm, Hash, Limit, Limits, Outcome, Repairer, Rule, Summary, render};

#[test]
fn results_serialize_as_the_command_line_writes_them() {
    let built = demo().build().tampered();
    let report = built.verify();
    let inspection = built.wheel().inspect().unwrap();
    assert_eq!(
        serde_json::to_string(&report).unwrap() + "\n",
        written(|out| render::report_json(out, &report))
    );
    assert_eq!(
        serde_json::to_string(&inspection).unwrap() + "\n",
        written(|out| render::inspection_json(out, &inspection))
    );
}

#[test]
fn a_summary_and_a_repair_have_the_documented_keys() {
    let built = demo().build().tampered();
    let report = built.verify();
    assert_eq!(
        serde_json::to_value(Summary::from_iter([&report])).unwrap(),
        json!({
            "outcome": "failed", "files": 5, "bytes": report.bytes(), "sdists": 0,
            "reports": {"passed": 0, "failed": 1, "incomplete": 0},
            "findings": {"error": 1, "warning": 0, "note": 0},
        })
    );
    let repair = Repairer::new()
        .dry_run(true)
        .repair(&built.wheel(), "")
        .unwrap();
    assert_eq!(
        serde_json::to_value(&repair).unwrap(),
        json!({
            "schema": 1, "target": built.file_name, "refused": true, "mended": [], "obstacles": [],
            "changes": [{"path": "demo/core.py", "kind": "changed", "accepted": false}],
            "old_hash": Hash::of_bytes(Algorithm::Sha256, &built.bytes()).to_string(),
            "output": null, "new_hash": null,
        })
    );
}

#[track_caller]
fn assert_spelled<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, text: &str) {
    assert_eq!(serde_json::to_value(&value).unwrap(), text);
    assert_eq!(serde_json::from_value::<T>(json!(text)).unwrap(), value);
}

#[test]
fn settings_come_back_as_they_went() {
    for &rule in Rule::ALL {
        assert_spelled(rule, rule.id());
    }
    for &limit in Limit::ALL {
        assert_spelled(limit, limit.id());
    }
    assert_spelled(Algorithm::Sha3_256, "sha3_256");
    assert_spelled(Level::Warning, "warning");
    assert_spelled(Outcome::Incomplete, "incomplete");
    assert_spelled(TargetKind::UnpackedWheel, "unpacked-wheel");
    assert_spelled("demo/*".parse::<Glob>().unwrap(), "demo/*");

    let limits = Limits::new().with(Limit::Findings, 7);
    let text = serde_json::to_string(&limits).unwrap();
    assert_eq!(serde_json::from_str::<Limits>(&text).unwrap(), limits);
}

//! A review as GitHub's annotations and as SARIF. tests/ci validates SARIF against its schema.

use super::{Store, lock, package};
use crate::support::put;
use crate::{scratch, written};
use serde_json::Value;
use std::path::Path;
use truewheel::render::{Annotations, Options, Sarif};
use truewheel::{Gate, Limits, Packages, Review, Reviewer};

fn reviewer() -> Reviewer {
    Reviewer::new().provider(Store::of(&[
        package("calm", "1", "").build(),
        package("lib", "1", "gone = 1\n").build(),
        package("lib", "2", "")
            .file("lib.pth", "import a # {0} [b](c) \u{1b} %0A\n")
            .build(),
    ]))
}

/// Both formats, which must agree on `level file:line rule`.
fn annotations(review: &Review, root: &Path, gate: &str) -> (Vec<String>, Value) {
    let (gate, options) = (Gate::new([gate.parse().unwrap()]), Options::new());
    let (mut github, mut sarif) = (
        Annotations::new().relative_to(root),
        Sarif::new().relative_to(root),
    );
    github.add_review(review, &gate, &options);
    sarif.add_review(review, &gate, &options);
    let commands = written(|out| github.write(out));
    let log: Value = serde_json::from_str(&written(|out| sarif.write(out))).unwrap();
    let mut all = Vec::new();
    for result in log["runs"][0]["results"].as_array().unwrap() {
        let place = &result["locations"][0]["physicalLocation"];
        let [level, file, rule] = [
            &result["level"],
            &place["artifactLocation"]["uri"],
            &result["ruleId"],
        ]
        .map(|it| it.as_str().unwrap());
        let line = &place["region"]["startLine"];
        assert!(
            commands.contains(&format!("::{level} file={file},line={line},title={rule}::")),
            "{commands}"
        );
        all.push(format!("{level} {file}:{line} {rule}"));
    }
    assert!(commands.lines().count() == all.len() && !commands.contains('\u{1b}'));
    (all, log)
}

#[test]
fn an_alert_is_at_the_line_of_its_package_in_every_kind_of_lock() {
    let pipfile = "{\n    \"_meta\": {\"pipfile-spec\": 6},\n    \"default\": {\n        \"lib\": {\n            \"version\": \"==2\"}}}";
    let poetry = "[[package]]\nname = 'calm'\nversion = '1'\n\n[[package]]\nname = 'lib'\nversion = '2'\n[metadata]\nlock-version = '2.0'\ncontent-hash = ''\n";
    let cases = [
        (
            "# A comment\ncalm==1 \\\n  --no-binary :none:\nLib==2\n",
            "lock:4",
        ),
        ("calm==1\n-r more/pins.txt\n", "more/pins.txt:2"),
        (pipfile, "lock:4"),
        (poetry, "lock:6"),
    ];
    for (text, place) in cases {
        for ending in ["\n", "\r\n"] {
            let root = scratch();
            put(root.path(), "app/more/pins.txt", "\nlib==2\n");
            put(
                root.path(),
                "app/main.py",
                "import os\nfrom lib import gone\nfrom lib import gone as again\n",
            );
            let new = put(root.path(), "app/lock", text.replace('\n', ending));
            let new = Packages::open(new, &Limits::new()).unwrap();
            let review = reviewer().review(&lock("calm==1\nlib==1"), &new).unwrap();
            let (all, log) = annotations(&review, root.path(), "risk");
            let again = log["runs"][0]["results"][2]["message"]["text"]
                .as_str()
                .unwrap();
            assert!(again.starts_with("line 3 has the same problem"), "{again}");
            let expected = [
                format!("error app/{place} startup-hook-added"),
                "warning app/main.py:2 import-broken".to_owned(),
                "warning app/main.py:3 import-broken".to_owned(),
            ];
            assert_eq!(all, expected);
        }
    }
}

#[test]
fn text_from_a_wheel_is_no_placeholder_or_link_and_a_gap_is_an_error() {
    let review = reviewer()
        .review(&lock("lib==1"), &lock("lib==2\nabsent==1"))
        .unwrap();
    let (all, log) = annotations(&review, Path::new("."), "yanked");
    assert_eq!(all[0], "error lock:2 incomplete");
    assert_eq!(
        log["runs"][0]["invocations"][0]["executionSuccessful"],
        false
    );
    let results = log["runs"][0]["results"].as_array().unwrap();
    let hook = results
        .iter()
        .find(|it| it["ruleId"] == "startup-hook-added")
        .unwrap();
    let text = hook["message"]["text"].as_str().unwrap();
    assert!(text.contains(r"{{0}} \[b\](c)"), "{text}");
}

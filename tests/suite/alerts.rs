//! The alerts about what comes and goes in a wheel, and about who publishes it on what terms.

use crate::deltas::{compare, compare_metadata, later};
use crate::support::{Built, CORE, Project, demo};
use truewheel::AlertFilter;
use truewheel::diff::AlertKind;

/// Those that need no parsing.
fn alerts(old: impl Into<Built>, new: impl Into<Built>) -> Vec<String> {
    let delta = compare(old, new);
    let alerts = delta
        .alerts()
        .iter()
        .filter(|alert| !alert.kind().needs_code());
    alerts.map(ToString::to_string).collect()
}

fn of_fields(old: &str, new: &str) -> Vec<String> {
    let delta = compare_metadata(old, new);
    // These files have no name or version, so they fail verification.
    let alerts = delta.alerts().iter();
    let others = alerts.filter(|alert| alert.kind() != AlertKind::IntegrityFailed);
    others.map(ToString::to_string).collect()
}

#[track_caller]
fn assert_one(alerts: Vec<String>, kind: &str, words: &str) {
    let is_it = |alert: &String| alert.starts_with(kind) && alert.contains(words);
    assert!(matches!(&alerts[..], [alert] if is_it(alert)), "{alerts:?}");
}

#[test]
fn what_is_new_and_runs_unseen_is_a_risk() {
    let with = |path| alerts(demo(), later().file(path, "x"));
    assert_one(
        with("demo/__pycache__/core.cpython-311.pyc"),
        "bytecode-added",
        "core.cpython-311.pyc",
    );
    assert_one(with("certifi/core.py"), "top-level-added", "`certifi`");
    assert_one(
        with("demo-1.1.data/purelib/six.py"),
        "top-level-added",
        "`six`",
    );
    assert!(with("demo/more/a.py").is_empty() && with("demo.libs/notes.txt").is_empty());

    let entries = |text| alerts(demo(), later().info("entry_points.txt", text));
    assert_one(
        entries("[pytest11]\nd = demo.core\n"),
        "plugin-added",
        "demo.core",
    );
    assert!(entries("[demo.backends]\nd = demo.core\n").is_empty());
}

#[test]
fn a_sort_of_content_that_is_gone_is_breaking() {
    let without = |paths: &[&str]| {
        let files = paths.iter().map(|path| (path.to_string(), *path));
        alerts(demo().files(files), later())
    };
    assert_one(
        without(&["demo/a.html", "demo/b.HTML"]),
        "content-removed",
        "all 2 `.html` files",
    );
    assert_one(
        without(&["demo/py.typed"]),
        "content-removed",
        "type checkers",
    );
    assert_one(
        without(&["demo/_fast.abi3.so"]),
        "content-removed",
        "extension module",
    );
    assert!(without(&["demo/tests/a.json", "demo/a.pyc", "demo/other.py"]).is_empty());
    assert!(
        without(&[
            "demo/README.md",
            "demo/docs/a.png",
            "demo/testdata/a.csv",
            "demo/LICENSE.txt"
        ])
        .is_empty()
    );
    let with_a_copy = |project: Project| project.file("demo/_vendor/a/py.typed", "");
    assert_one(
        alerts(
            with_a_copy(demo().file("demo/py.typed", "")),
            with_a_copy(later()),
        ),
        "content-removed",
        "type checkers",
    );
    let emptied = later().without(CORE).without("__init__.py");
    assert_one(alerts(demo(), emptied), "content-removed", "all code");
    assert!(
        alerts(
            demo().file("demo/a.txt", "a"),
            later().file("demo/a.rst", "a")
        )
        .is_empty()
    );
}

#[test]
fn a_command_or_a_mode_that_is_lost_is_breaking() {
    let command = demo().info(
        "entry_points.txt",
        "[console_scripts]\ntool = demo.core:answer\n",
    );
    assert_one(alerts(command.clone(), later()), "script-removed", "`tool`");
    let as_script = later().file("demo-1.1.data/scripts/tool", "#!python\n");
    assert!(
        !alerts(command, as_script)
            .concat()
            .contains("script-removed")
    );

    let mode_lost = |content| {
        let old = demo().file("demo/tool", content).build();
        let old = old.edit("tool", |entry| entry.mode = 0o100755);
        alerts(old, later().file("demo/tool", content))
    };
    assert_one(mode_lost("#!/bin/sh\n"), "executable-bit-lost", "demo/tool");
    assert!(mode_lost("data").is_empty());
}

#[test]
fn a_changed_hook_shows_where_it_differs() {
    let hook = |end: &str| format!("import os; x = '{}'; {end}\n", "a".repeat(500));
    let found = alerts(
        demo().file("a.pth", hook("safe()")),
        later().file("a.pth", hook("other()")),
    );
    assert!(
        found[0].contains("safe()") && found[0].len() < 400,
        "{found:?}"
    );
    assert_one(found, "startup-hook-changed", "other()");
}

#[test]
fn a_dependency_is_added_where_its_marker_widens() {
    let marked = |marker: &str| format!("Requires-Dist: a; {marker}");
    let below = |version: &str| marked(&format!("python_version < '{version}'"));
    assert_one(
        of_fields(&below("3.8"), &below("3.10")),
        "dependency-added",
        "where `python_version < '3.10'`",
    );
    assert_one(
        of_fields(&marked("os_name == 'nt'"), "Requires-Dist: a"),
        "dependency-added",
        "`a`",
    );
    assert!(of_fields(&below("3.10"), &below("3.8")).is_empty());
    assert!(of_fields(&below("3.8"), &marked("python_version <= '3.7'")).is_empty());
}

#[test]
fn only_the_loss_of_all_dependencies_is_breaking() {
    let two = "Requires-Dist: a\nRequires-Dist: b";
    assert_one(
        of_fields(two, "Requires-Dist: a; extra == 'x'"),
        "dependency-removed",
        "`b`",
    );
    assert!(of_fields(two, "Requires-Dist: a").is_empty());
}

#[test]
fn a_licence_in_other_words_is_the_same() {
    let classifier = "Classifier: License :: OSI Approved :: MIT License";
    assert!(of_fields(classifier, "License-Expression: MIT").is_empty());
    assert_one(
        of_fields(classifier, "License-Expression: BUSL-1.1"),
        "license-changed",
        "BUSL-1.1",
    );

    let text =
        |years: &str, terms: &str| format!("License: Copyright {years} Demo\n        {terms}");
    assert!(of_fields(&text("2020", "Free."), &text("2020-2024", "Free.")).is_empty());
    assert_one(
        of_fields(&text("2020", "Free."), &text("2024", "Pay.")),
        "license-changed",
        "`Free.` to `Pay.`",
    );
}

#[test]
fn maintainers_change_only_if_none_stays() {
    let author = "Author-email: a@example.org";
    assert_one(
        of_fields(author, "Author-email: b@example.org"),
        "maintainer-changed",
        "b@example.org",
    );
    assert!(
        of_fields(
            author,
            "Author-email: b@example.org\nMaintainer-email: A <A@example.org>"
        )
        .is_empty()
    );
    let source = |owner: &str| format!("Project-URL: Source, https://git.example.org/{owner}/demo");
    assert_one(
        of_fields(&source("a"), &source("b")),
        "maintainer-changed",
        "/b/demo",
    );
}

#[test]
fn every_kind_is_in_one_group_and_can_be_named() {
    for &kind in AlertKind::ALL {
        let filters = AlertFilter::all()
            .into_iter()
            .filter(|filter| filter.matches(kind));
        let ids = Vec::from_iter(filters.map(AlertFilter::id));
        assert_eq!(ids, ["any", kind.group().id(), kind.id()]);
        assert_eq!(
            kind.id().to_uppercase().parse(),
            Ok(AlertFilter::Kind(kind))
        );
    }
}

#[test]
fn alerts_come_by_group_with_the_most_urgent_first() {
    assert!(AlertKind::ALL.is_sorted_by_key(|kind| kind.group()));
    let old = later().fields("License: MIT\n");
    let new = demo().fields("License: 0BSD\n").file("a.pth", "import a\n");
    let delta = compare(old, new);
    let ids = Vec::from_iter(delta.alerts().iter().map(|alert| alert.kind().id()));
    assert_eq!(ids, ["startup-hook-added", "downgrade", "license-changed"]);
}

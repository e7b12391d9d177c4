//! Committed files that the code makes. `UPDATE_FILES=1 cargo test` writes them anew.

use crate::support::{fixtures, put};
use std::path::Path;
use truewheel::Rule;
use truewheel::diff::AlertKind;

fn assert_current(path: &str, content: &[u8]) {
    if std::env::var_os("UPDATE_FILES").is_some() {
        put(Path::new("."), path, content);
    }
    assert!(
        std::fs::read(path).unwrap() == content,
        "{path} is out of date; run `UPDATE_FILES=1 cargo test`"
    );
}

#[test]
fn fixtures_are_what_the_builder_makes() {
    for (folder, wheel) in fixtures::all() {
        assert_current(
            &format!("fixtures/{folder}/{}", wheel.file_name),
            &wheel.bytes(),
        );
    }
}

/// Checks the part of a page between two marker lines.
fn assert_section_current(path: &str, section: &str) {
    const MARKER: &str = "<!-- generated -->\n";
    let page = std::fs::read_to_string(path).unwrap();
    let [before, _, after] = page.split(MARKER).collect::<Vec<_>>()[..] else {
        panic!("{path} needs two markers")
    };
    assert_current(path, [before, section, after].join(MARKER).as_bytes());
}

#[test]
fn the_rules_page_is_the_table() {
    let mut tables = String::new();
    for rules in Rule::ALL.chunk_by(|a, b| a.topic() == b.topic()) {
        tables += &format!(
            "\n## {}\n\n| Id | Level | Reported when |\n|---|---|---|\n",
            rules[0].topic()
        );
        tables.extend(
            rules
                .iter()
                .map(|rule| format!("| `{rule}` | {} | {} |\n", rule.level(), rule.meaning())),
        );
    }
    assert_section_current("docs/rules.md", &(tables + "\n"));
}

#[test]
fn the_diff_page_has_every_alert() {
    let row = |kind: &AlertKind| format!("| `{kind}` | {} | {} |\n", kind.group(), kind.meaning());
    let rows = String::from_iter(AlertKind::ALL.iter().map(row));
    assert_section_current(
        "docs/diff.md",
        &format!("\n| Alert | Group | Raised when |\n|---|---|---|\n{rows}\n"),
    );
}

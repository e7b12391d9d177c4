//! Repeated edits, and the lines that they take out of the hunks.

use crate::deltas::{compare, later};
use crate::support::demo;
use crate::written;
use truewheel::diff::{Hunk, LineKind};
use truewheel::render::{self, Options};
use truewheel::{Delta, Wheel};

fn module(number: usize) -> String {
    let field = |line| format!("field_{number}_{line}: str = load({line})\n# {number}.{line}\n");
    (0..6).map(field).collect()
}

/// Twelve modules before and after `change`.
pub fn regenerated_wheels(change: impl Fn(usize, String) -> String) -> [Wheel; 2] {
    let mut old = demo();
    let mut new = later();
    for number in 0..12 {
        let path = format!("demo/m{number:02}.py");
        old = old.file(&path, module(number));
        new = new.file(&path, change(number, module(number)));
    }
    [old.build().wheel(), new.build().wheel()]
}

pub fn regenerated(change: impl Fn(usize, String) -> String) -> Delta {
    let [old, new] = regenerated_wheels(change);
    truewheel::diff(&old, &new).unwrap()
}

pub fn qualified(text: &str) -> String {
    format!(
        "import builtins\n{}",
        text.replace(": str", ": builtins.str")
    )
}

fn remaining_changes(delta: &Delta) -> Vec<String> {
    let mut changes = Vec::new();
    for file in delta.files() {
        if !file.path().starts_with("demo/") {
            continue;
        }
        for line in file.remaining_hunks().iter().flat_map(Hunk::lines) {
            if matches!(line.kind(), LineKind::Added | LineKind::Removed) {
                let text = String::from_utf8_lossy(line.text());
                changes.push(format!("{}{}", line.kind().marker(), text.trim_end()));
            }
        }
    }
    changes
}

#[test]
fn repeated_edits_are_counted_and_wholly_explained_lines_folded() {
    let delta = regenerated(|_, text| qualified(&text));
    let edits = Vec::from_iter(
        delta
            .repeated_edits()
            .iter()
            .map(|edit| (edit.old_text(), edit.new_text(), edit.count(), edit.files())),
    );
    assert_eq!(
        edits,
        [
            ("str", "builtins.str", 72, 12),
            ("", "import builtins\n", 12, 12)
        ]
    );
    assert_eq!(
        (
            delta.changed_lines(),
            delta.folded_lines(),
            remaining_changes(&delta)
        ),
        (156, 156, vec![])
    );
}

#[test]
fn a_line_with_any_other_change_stays() {
    let delta = regenerated(|number, text| {
        if number == 7 {
            qualified(&text).replace("load(2)", "eval(2)")
        } else {
            qualified(&text)
        }
    });
    assert_eq!(
        remaining_changes(&delta),
        [
            "-field_7_2: str = load(2)",
            "+field_7_2: builtins.str = eval(2)"
        ]
    );
}

#[test]
fn new_code_keeps_its_repeated_lines() {
    let delta = regenerated(|number, text| qualified(&text) + &format!("call_{number}(\n)\n"));
    assert_eq!(remaining_changes(&delta)[..2], ["+call_0(", "+)"]);
}

#[test]
fn a_diff_with_little_repetition_is_left_alone() {
    let delta = regenerated(|number, text| {
        format!(
            "import os\n{}",
            text.replace("load(", &format!("load_{number}("))
        )
    });
    assert_eq!((delta.repeated_edits().len(), delta.folded_lines()), (0, 0));
}

#[test]
fn a_repeated_edit_is_shown_in_every_view_however_harmful() {
    let delta = regenerated(|_, text| text.replace("load", "exfiltrate"));
    assert!(remaining_changes(&delta).is_empty());
    for view in [
        render::delta_text,
        render::delta_markdown,
        render::delta_html,
    ] {
        assert!(
            written(|out| view(out, &delta, &Options::new().summary(true))).contains("exfiltrate")
        );
    }
}

#[test]
fn an_edit_that_is_undone_as_often_is_no_pattern() {
    let text = |flipped: usize| {
        String::from_iter((0..100).map(|line| format!("v{line} = {}\n", (line + flipped) % 2)))
    };
    assert_eq!(
        compare(demo().file("f", text(0)), later().file("f", text(1))).folded_lines(),
        0
    );
}

#[test]
fn a_sample_copies_no_huge_line() {
    let delta =
        regenerated(|_, text| format!("{}\n{}", "x".repeat(200_000), text.replace("str", "bytes")));
    let mut sample = delta.repeated_edits()[0].sample().lines();
    assert!(sample.all(|line| line.text().len() < 100));
}

#[test]
fn lines_that_differ_in_one_literal_are_one_edit_that_lists_them() {
    let token = |number: usize| {
        if number == 7 {
            "odd"
        } else {
            ["a", "b"][number % 2]
        }
    };
    let delta = regenerated(|number, text| {
        format!(
            "@register(2, \"{}\")\n{}",
            token(number),
            text.replace("str", "bytes")
        )
    });
    let edit = &delta.repeated_edits()[1];
    assert_eq!(
        (edit.new_text(), edit.count()),
        ("@register(2, \"…\")\n", 12)
    );
    assert_eq!(edit.literals(), ["odd", "b", "a"]);
    assert!(remaining_changes(&delta).is_empty());
    for view in [
        render::delta_text,
        render::delta_markdown,
        render::delta_html,
    ] {
        assert!(written(|out| view(out, &delta, &Options::new())).contains("odd"));
    }
}

#[test]
fn two_literals_or_a_literal_alone_make_no_pattern() {
    for line in ["register(N, 'N')\n", "'N',\n"] {
        let delta = regenerated(|number, text| {
            line.replace('N', &number.to_string()) + &text.replace("str", "bytes")
        });
        assert_eq!(remaining_changes(&delta).len(), 12, "{line}");
    }
}

#[test]
fn a_line_that_both_sides_have_is_not_shown_as_changed() {
    // Among many changed lines, git does not match one that is frequent.
    let text = |kind: &str| {
        let block = |block| {
            String::from_iter((0..8).map(|line| format!("f{block}_{line}: {kind}\n"))) + "pass\n"
        };
        String::from_iter((0..200).map(block))
    };
    let delta = compare(
        demo().file("demo/a.txt", text("str")),
        later().file("demo/a.txt", text("bytes")),
    );
    let file = delta.files().last().unwrap();
    assert!(file.insertions() > 1_600, "{}", file.insertions());
    assert_eq!(
        (file.remaining_insertions(), file.remaining_deletions()),
        (0, 0)
    );
    assert!(remaining_changes(&delta).is_empty());
}

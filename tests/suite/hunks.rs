//! Hunks and patches, against git itself.

use crate::deltas::{later, listing};
use crate::support::{demo, put};
use crate::{scratch, seeded};
use proptest::prelude::*;
use std::path::Path;
use std::process::{Command, Output};
use truewheel::diff::{FileDelta, Hunk, LineKind, diff_text};
use truewheel::render::{self, Options};
use truewheel::{Differ, Wheel};

fn git(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new("git");
    command
        .args(arguments)
        .current_dir(folder)
        .env("GIT_CEILING_DIRECTORIES", folder.parent().unwrap());
    command
        .env("GIT_CONFIG_GLOBAL", folder.join("none"))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .output()
        .expect("these tests need git")
}

/// Lines that repeat, indent, start functions, and end in every way.
fn line() -> impl Strategy<Value = &'static [u8]> {
    const LONG: &[u8] =
        "def a_name_that_goes_on_and_on_until_git_has_to_cut_it_in_the_middle_of_the_lettér():\n"
            .as_bytes();
    prop::sample::select(vec![
        &b"def a(): \t\n"[..],
        b"    x = 1\n",
        b"    y\r\n",
        b"\n",
        b"\n",
        b"        z\n",
        b"}\n",
        b"_caf\xe9 b\n",
        b"end",
        LONG,
    ])
}

fn related_texts() -> impl Strategy<Value = (Vec<u8>, Vec<u8>)> {
    prop::collection::vec((line(), 0..16), 0..60).prop_map(|lines| {
        let side = |dropped: i32| {
            lines
                .iter()
                .filter(|(_, fate)| *fate != dropped)
                .flat_map(|(line, _)| line.to_vec())
                .collect()
        };
        (side(0), side(1))
    })
}

/// Panics unless the hunks turn the one text into the other.
pub fn assert_hunks_apply(hunks: &[Hunk], old: &[u8], new: &[u8]) {
    let old_lines: Vec<&[u8]> = old.split_inclusive(|byte| *byte == b'\n').collect();
    let mut result = Vec::new();
    let mut done = 0;
    for hunk in hunks {
        result.extend(old_lines[done..hunk.old_range().start].concat());
        for line in hunk.lines() {
            if let Some(number) = line.old_number() {
                assert_eq!(line.text(), old_lines[number - 1]);
            }
            if line.kind() != LineKind::Removed {
                result.extend(line.text());
            }
        }
        done = hunk.old_range().end;
    }
    result.extend(old_lines[done..].concat());
    assert!(result == new);
}

fn from_first_hunk(text: &[u8]) -> Option<String> {
    let start = text.windows(4).position(|window| window == b"\n@@ ")?;
    Some(text[start..].escape_ascii().to_string())
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn applying_the_hunks_gives_the_new_text((old, new) in related_texts()) {
        assert_hunks_apply(&diff_text(&old, &new), &old, &new);
    }

    #[test]
    fn hunks_equal_git_s((old, new) in related_texts()) {
        let folder = scratch();
        put(folder.path(), "a", &old);
        put(folder.path(), "b", &new);
        let side = |text: &[u8]| demo().file("f", text).build().without("RECORD");
        let listing = listing(&Differ::new(), &side(&old).wheel(), &side(&new).wheel(), &Options::new());
        let from_git = git(folder.path(), &["diff", "--no-index", "a", "b"]).stdout;
        prop_assert_eq!(from_first_hunk(&listing), from_first_hunk(&from_git));
    }
}

/// The patch, and the files that it leaves out.
fn patch(old: &Wheel, new: &Wheel) -> (Vec<u8>, Vec<FileDelta>) {
    let (differ, mut patch) = (Differ::new(), Vec::new());
    let stream = differ.stream(old, new).unwrap();
    let left_out = render::stream_patch(&mut patch, &stream, &Options::new()).unwrap();
    (patch, left_out)
}

#[cfg(unix)]
#[test]
fn git_applies_the_patch_and_gets_the_new_wheel() {
    let old = demo()
        .file("a b", "1\n2")
        .file("é\"", b"caf\xe9\r\n")
        .file("gone", "")
        .file("moved", "m\n")
        .file("was-file", "w\n")
        .info("logo", b"\0")
        .build();
    let new = later()
        .file("a b", "1\n3")
        .file("é\"", "café\r\n")
        .file("empty é", "")
        .file("to/here", "m\n")
        .file("was-file/x", "x\n")
        .info("logo", b"\0");
    let new = new
        .file("binary", b"\0\0")
        .file(".git/hook", "h\n")
        .file("GIT~1/hook", "i\n")
        .build()
        .edit("core.py", |entry| entry.mode = 0o100_755);
    let (patch, left_out) = patch(&old.wheel(), &new.wheel());
    let folder = scratch();
    assert_eq!(
        Vec::from_iter(left_out.iter().map(|file| file.path())),
        [".git/hook", "GIT~1/hook", "binary"]
    );

    let tree = folder.path().join("tree");
    old.unpack(&tree);
    put(folder.path(), "patch", patch);
    let applied = git(&tree, &["apply", "--whitespace=nowarn", "../patch"]);
    assert!(
        applied.status.success(),
        "{}",
        String::from_utf8_lossy(&applied.stderr)
    );
    let rest = truewheel::diff(&Wheel::open(&tree).unwrap(), &new.wheel()).unwrap();
    assert_eq!(
        Vec::from_iter(rest.files().iter().map(|file| file.path())),
        [".git/hook", "GIT~1/hook", "binary"]
    );
}

#[cfg(unix)]
#[test]
fn git_turns_a_file_into_a_link_and_back() {
    let old = demo().file("same", "demo").file("other", "a\nb\n").build();
    let new = demo()
        .file("same", "demo")
        .file("other", "b")
        .file("added", "same");
    let mut new = new.build();
    for name in ["same", "other", "added"] {
        new = new.edit(name, |entry| entry.mode = 0o120_777);
    }
    let folder = scratch();
    let tree = folder.path().join("tree");
    old.unpack(&tree);
    for (from, to) in [(&old, &new), (&new, &old)] {
        let (patch, _) = patch(&from.wheel(), &to.wheel());
        put(folder.path(), "patch", patch);
        let applied = git(&tree, &["apply", "../patch"]);
        assert!(applied.status.success(), "{applied:?}");
        let rest = truewheel::diff(&Wheel::open(&tree).unwrap(), &to.wheel()).unwrap();
        assert_eq!(rest.files(), []);
    }
}

//! Hunks and patches, against git itself.

use crate::deltas::{compare, later};
use crate::support::{demo, put};
use crate::{scratch, seeded};
use proptest::prelude::*;
use std::path::Path;
use std::process::{Command, Output};
use truewheel::render::{self, Options};
use truewheel::{LineKind, Wheel, diff_text};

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

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn applying_the_hunks_gives_the_new_text((old, new) in related_texts()) {
        let lines = Vec::from_iter(old.split_inclusive(|byte| *byte == b'\n'));
        let (mut result, mut done) = (Vec::new(), 0);
        for hunk in diff_text(&old, &new) {
            let side = |other| hunk.lines().filter(|line| line.kind() != other).flat_map(|line| line.text().to_vec()).collect::<Vec<_>>();
            prop_assert_eq!(side(LineKind::Added), lines[hunk.old_range()].concat());
            result.extend(lines[done..hunk.old_range().start].concat().into_iter().chain(side(LineKind::Removed)));
            done = hunk.old_range().end;
        }
        prop_assert_eq!([result, lines[done..].concat()].concat(), new);
    }

    #[test]
    fn hunks_equal_git_s((old, new) in related_texts()) {
        let from_first_hunk = |text: &[u8]| text.windows(4).position(|window| window == b"\n@@ ").map(|at| text[at..].escape_ascii().to_string());
        let folder = scratch();
        put(folder.path(), "a", &old);
        put(folder.path(), "b", &new);
        let side = |text: &[u8]| demo().file("f", text).build().without("RECORD");
        let mut listing = Vec::new();
        render::delta_listing(&mut listing, &compare(side(&old), side(&new)), &Options::new()).unwrap();
        prop_assert_eq!(from_first_hunk(&listing), from_first_hunk(&git(folder.path(), &["diff", "--no-index", "a", "b"]).stdout));
    }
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
        .build()
        .edit("core.py", |entry| entry.mode = 0o100_755);
    let (delta, mut patch, folder) = (compare(old.clone(), new.clone()), Vec::new(), scratch());
    let left_out = render::delta_patch(&mut patch, &delta, &Options::new()).unwrap();
    assert_eq!(
        Vec::from_iter(left_out.iter().map(|file| file.path())),
        [".git/hook", "binary"]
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
        [".git/hook", "binary"]
    );
}

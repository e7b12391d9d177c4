//! What `diff` finds in metadata and files, and the alerts that follow.

use crate::support::{Built, CORE, Project, WHEEL, demo, project};
use crate::{scratch, seeded};
use proptest::prelude::*;
use truewheel::{
    Delta, Differ, ErrorKind, Limit, Limits, Metadata, Record, Verifier, Wheel, diff_metadata,
    diff_records,
};

pub fn compare(old: impl Into<Built>, new: impl Into<Built>) -> Delta {
    truewheel::diff(&old.into().wheel(), &new.into().wheel()).unwrap()
}

pub fn later() -> Project {
    project("demo", "1.1")
}

fn alerts(delta: &Delta) -> String {
    Vec::from_iter(delta.alerts().iter().map(|alert| alert.kind().id())).join(" ")
}

fn files(delta: &Delta) -> Vec<String> {
    let outside = delta
        .files()
        .iter()
        .filter(|file| !file.path().contains(".dist-info/"));
    outside
        .map(|file| format!("{} {} {:?}", file.change(), file.path(), file.comparison()))
        .collect()
}

#[test]
fn a_new_spelling_is_no_change() {
    let pairs = [
        ("Name: A.b\nVersion: 1.0", "version: 1\r\nNAME: a-b"),
        (
            "Requires-Dist: A[y,x] (<2,>=1) ; extra=='B_c'\nRequires-Dist: d",
            "Requires-Dist: d\nRequires-Dist: a[X,y]>=1.0,<2; extra == \"b-c\"",
        ),
        ("Description: a\n        b", "\r\na\r\nb\r\n\r\n"),
        (
            "Home-page: https://example.org\nProject-URL: Docs, d",
            "Project-URL: documentation, d\nProject-URL: Homepage, https://example.org",
        ),
        (
            "Keywords: a,b\nPlatform: UNKNOWN\nDynamic: Author",
            "Keywords: b a\nDynamic: author",
        ),
        (
            "Author-email: \"A, B\" <a@X.org>, c@x.org",
            "Author-email: c@x.org,\"A, B\" <a@x.org>",
        ),
        (
            "License-Expression: MIT OR 0BSD\nDescription-Content-Type: text/markdown",
            "License-Expression: (0bsd or mit)\nDescription-Content-Type: Text/Markdown; charset=UTF-8; variant=GFM",
        ),
    ];
    for (old, new) in pairs {
        let delta = diff_metadata(
            &Metadata::parse(old.as_bytes()),
            &Metadata::parse(new.as_bytes()),
        );
        assert!(delta.is_empty(), "{delta:?}");
    }
}

#[test]
fn requirements_are_paired_by_marker_and_say_what_changed() {
    let metadata = |lines: &str| {
        Metadata::parse(
            String::from_iter(
                lines
                    .split('|')
                    .map(|line| format!("Requires-Dist: {line}\n")),
            )
            .as_bytes(),
        )
    };
    let old = metadata("a>=1; os_name=='x'|a>=2; os_name=='y'|b~=1.0|c; extra=='x'|d>=1<2|e");
    let new = metadata(
        "a[z]>=2; os_name=='y'|a>=1; os_name=='x'|b~=1.0.0; os_name=='x'|c @ u ; extra=='x'|d>=1<3|f",
    );
    let delta = diff_metadata(&old, &new);
    let changes = delta.requirements().iter().map(|change| {
        format!(
            "{} {} {:?} {}",
            change.name(),
            change.change(),
            change.parts(),
            change.is_extra_only()
        )
    });
    let expected = [
        "a modified [Extras] false",
        "b modified [Specifier, Marker] false",
        "c modified [Url] true",
        "d modified [] false",
        "e removed [] false",
        "f added [] false",
    ];
    assert_eq!(Vec::from_iter(changes), expected);
}

#[test]
fn wheel_fields_and_entry_points_are_compared_by_meaning() {
    let old = demo()
        .info("WHEEL", WHEEL.replace("py3", "py2.py3"))
        .info("entry_points.txt", "[g]\na=m:f\nb=m:f\n");
    let new = later()
        .info(
            "WHEEL",
            WHEEL.replace("builder", "other") + "Tag: py2-none-any\n",
        )
        .info("entry_points.txt", "[g]\nb = m : g\na = m : f\n");
    let delta = compare(old, new);
    assert_eq!(
        Vec::from_iter(delta.fields().iter().map(|field| field.field())),
        ["Version", "Generator"]
    );
    assert_eq!(
        Vec::from_iter(delta.entry_points().iter().map(|entry| entry.name())),
        ["b"]
    );
}

#[test]
fn metadata_raises_its_alerts() {
    let cases = [
        (
            "",
            "Requires-Dist: a; os_name == 'nt'\n",
            "dependency-added",
        ),
        (
            "Requires-Dist: a; extra == 'x'\n",
            "Requires-Dist: a\n",
            "dependency-added",
        ),
        ("", "Requires-Dist: a; extra == 'x'\n", ""),
        (
            "Requires-Dist: a @ u\n",
            "Requires-Dist: a @ v\n",
            "url-dependency-added",
        ),
        ("Requires-Python: >=3.8\n", "", "python-requirement-changed"),
        (
            "License: MIT\nClassifier: License :: MIT\n",
            "License-Expression: MIT\n",
            "",
        ),
        ("License: Apache 2.0\n", "License: Apache-2.0\n", ""),
        (
            "License: MIT\n",
            "License-Expression: BUSL-1.1\n",
            "license-changed",
        ),
        (
            "Classifier: License :: MIT\n",
            "Classifier: License :: GPL\n",
            "license-changed",
        ),
    ];
    for (old, new, expected) in cases {
        assert_eq!(
            alerts(&compare(demo().fields(old), later().fields(new))),
            expected,
            "{new}"
        );
    }
}

#[test]
fn files_and_identity_raise_theirs() {
    let hook = |project: Project, text: &str| project.file("x.pth", text);
    let cases = [
        (
            compare(hook(demo(), "path"), hook(later(), "import a")),
            "startup-hook-added",
        ),
        (
            compare(hook(demo(), "import a"), hook(later(), "import b")),
            "startup-hook-changed",
        ),
        (
            compare(
                demo().file("demo/a.py", "x"),
                later().file("sitecustomize.py", "x"),
            ),
            "startup-hook-added",
        ),
        (
            compare(demo(), later().file("demo/data.txt", b"\x7fELF\0")),
            "native-code-added",
        ),
        (
            compare(
                demo().file("a.so", b"\x001"),
                later().file("a.so", b"\x002"),
            ),
            "",
        ),
        (
            compare(demo(), later().file("demo-1.1.data/scripts/a", "")),
            "script-added",
        ),
        (
            compare(
                demo().file("demo-1.0.data/scripts/a", "1"),
                later().file("demo-1.1.data/scripts/a", "2"),
            ),
            "",
        ),
        (compare(later(), demo()), "downgrade"),
        (compare(demo(), project("other", "1.0")), "name-changed"),
        (
            compare(demo(), demo().build().tampered()),
            "integrity-failed same-version-changed",
        ),
    ];
    for (delta, expected) in cases {
        assert_eq!(alerts(&delta), expected);
    }
}

#[test]
fn files_are_paired_by_path_role_and_content() {
    let old = demo()
        .file("a/x", "same")
        .file("b/y", "same")
        .file("demo-1.0.data/data/d", "d")
        .file("bin", b"\x001")
        .file("empty", "");
    let new = later()
        .file("c/y", "same")
        .file("demo-1.1.data/data/d", "d")
        .file("bin", b"\x002")
        .file("void", "");
    let delta = compare(old, new.build().edit(CORE, |entry| entry.mode = 0o100_755));
    let expected = [
        "removed a/x Text",
        "modified bin Binary",
        "renamed c/y Text",
        "modified demo/core.py Text",
        "removed empty Text",
        "added void Text",
    ];
    assert_eq!(files(&delta), expected);
    assert_eq!(delta.files()[2].old_path(), Some("b/y"));
}

#[test]
fn what_cannot_be_diffed_is_still_listed() {
    let corrupt = |project: Project| {
        project
            .build()
            .edit(CORE, |entry| entry.both = |header| header.crc ^= 1)
    };
    let differ =
        Differ::new().verifier(Verifier::new().limits(Limits::new().with(Limit::TextSize, 500)));
    let delta = differ
        .diff(
            &corrupt(demo().file("big", "a")).wheel(),
            &corrupt(later().file("big", "b".repeat(501))).wheel(),
        )
        .unwrap();
    assert_eq!(
        files(&delta),
        ["modified big TooLarge", "modified demo/core.py Unreadable"]
    );
}

#[test]
fn a_side_that_is_no_archive_is_an_error_that_names_it() {
    let error = truewheel::diff(
        &demo().build().wheel(),
        &Wheel::from_bytes("page.whl", "<html>").unwrap(),
    )
    .unwrap_err();
    assert_eq!(
        (error.kind(), error.path().to_str()),
        (ErrorKind::NotAWheel, Some("page.whl"))
    );
}

#[test]
fn records_are_compared_without_their_wheels() {
    let record = |wheel: Project| Record::parse(&wheel.build().entries.last().unwrap().content);
    let deltas = diff_records(&record(demo()), &record(later().file(CORE, "x")));
    assert_eq!(
        Vec::from_iter(deltas.iter().map(|file| file.path())),
        ["demo-1.1.dist-info/METADATA", CORE]
    );
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_wheel_has_no_delta_against_itself_packed_or_not(
        contents in prop::collection::vec(any::<Vec<u8>>(), 0..5),
        fields in "((Requires-Dist|License|Keywords|X): [a-z ;=<1,]{0,8}\n){0,4}",
    ) {
        let wheel = demo().fields(fields).files(contents.into_iter().enumerate().map(|(index, bytes)| (format!("f{index}"), bytes))).build();
        let folder = scratch();
        wheel.unpack(folder.path());
        for other in [wheel.wheel(), Wheel::open(&folder).unwrap()] {
            let delta = truewheel::diff(&wheel.wheel(), &other).unwrap();
            prop_assert!(delta.is_empty() && delta.fields().is_empty() && delta.requirements().is_empty());
        }
    }
}

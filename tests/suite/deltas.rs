//! What `diff` finds in metadata and files, and the alerts that follow.

use crate::support::{Built, CORE, Project, WHEEL, demo, project, put};
use crate::{scratch, seeded, written};
use proptest::prelude::*;
use serde_json::{Value, json};
use truewheel::diff::{AlertKind, Change, Direction};
use truewheel::format::Record;
use truewheel::render::{self, Options};
use truewheel::{
    Algorithm, Delta, Differ, ErrorKind, Hash, Limit, Limits, Lock, Verifier, Wheel, diff_records,
};

pub fn compare(old: impl Into<Built>, new: impl Into<Built>) -> Delta {
    truewheel::diff(&old.into().wheel(), &new.into().wheel()).unwrap()
}

/// Compares two METADATA files, which need not be valid.
pub fn compare_metadata(old: &str, new: &str) -> Delta {
    let report = |text: &str| Verifier::new().verify_metadata("m", text.as_bytes());
    let delta = Differ::new().diff_metadata(report(old).unwrap(), report(new).unwrap());
    delta.unwrap()
}

pub fn listing(differ: &Differ, old: &Wheel, new: &Wheel, options: &Options) -> Vec<u8> {
    let mut listing = Vec::new();
    render::stream_listing(&mut listing, &differ.stream(old, new).unwrap(), options).unwrap();
    listing
}

pub fn later() -> Project {
    project("demo", "1.1")
}

/// Those that need no parsing.
fn alerts(delta: &Delta) -> String {
    let kinds = delta.alerts().iter().map(|alert| alert.kind());
    Vec::from_iter(kinds.filter(|kind| !kind.needs_code()).map(AlertKind::id)).join(" ")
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
        let delta = compare_metadata(old, new);
        assert_eq!(delta.fields(), [], "{new}");
        assert_eq!(delta.requirements(), [], "{new}");
    }
}

#[test]
fn requirements_are_paired_by_marker_and_say_what_changed() {
    let metadata = |lines: &str| {
        let lines = lines.split('|');
        String::from_iter(lines.map(|line| format!("Requires-Dist: {line}\n")))
    };
    let old = metadata("a>=1; os_name=='x'|a>=2; os_name=='y'|b~=1.0|c; extra=='x'|d>=1<2|e");
    let new = metadata(
        "a[z]>=2; os_name=='y'|a>=1; os_name=='x'|b~=1.0.0; os_name=='x'|c @ u ; extra=='x'|d>=1<3|f",
    );
    let delta = compare_metadata(&old, &new);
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
        (
            compare(demo(), project("other", "1.0")),
            "name-changed top-level-added",
        ),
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

#[test]
fn a_sidecar_that_differs_fails_integrity() {
    let folder = scratch();
    let new = later().build().write(folder.path());
    put(
        folder.path(),
        "demo-1.1-py3-none-any.whl.metadata",
        "Name: other\n",
    );
    let delta = truewheel::diff(&demo().build().wheel(), &Wheel::open(new).unwrap()).unwrap();
    assert_eq!(alerts(&delta), "integrity-failed");
    assert!(delta.alerts()[0].message().ends_with("sidecar-mismatch"));
}

#[test]
fn the_verifier_s_lock_applies_to_both_wheels() {
    let [old, new] = [demo().build(), later().build()];
    let pin = |version: &str, wheel: &Built| {
        let digest = hex::encode(Hash::of_bytes(Algorithm::Sha256, &wheel.bytes()).digest());
        format!("demo=={version} --hash=sha256:{digest}\n")
    };
    let messages = |pins: String| {
        let lock = Lock::from_bytes("requirements.txt", pins.as_bytes()).unwrap();
        let differ = Differ::new().verifier(Verifier::new().lock(lock));
        let delta = differ.diff(&old.wheel(), &new.wheel()).unwrap();
        String::from_iter(delta.alerts().iter().map(|alert| alert.message()))
    };
    assert_eq!(messages(pin("1.0", &old) + &pin("1.1", &new)), "");
    assert!(messages(pin("1.1", &new)).starts_with("the old wheel fails"));
    let swapped = messages(pin("1.0", &old) + &pin("1.1", &old));
    assert!(swapped.starts_with("the new wheel fails") && swapped.ends_with("lock-mismatch"));
}

#[test]
fn requirements_are_parsed_under_the_verifier_s_limits() {
    let marker = format!("{}os_name == 'x'{}", "(".repeat(150), ")".repeat(150));
    let new = later().fields(format!("Requires-Dist: a @ u ; {marker}\n"));
    let verifier = Verifier::new().limits(Limits::new().with(Limit::Nesting, 200));
    let differ = Differ::new().verifier(verifier);
    let delta = differ.diff(&demo().build().wheel(), &new.build().wheel());
    assert_eq!(
        alerts(&delta.unwrap()),
        "url-dependency-added dependency-added"
    );
}

#[test]
fn a_file_that_becomes_a_link_is_a_change_in_every_view() {
    let linked = || demo().build().edit(CORE, |entry| entry.mode = 0o120_644);
    let cases = [
        (demo().build(), linked(), "now a link", "new_link"),
        (linked(), demo().build(), "no longer a link", "old_link"),
    ];
    for (old, new, words, key) in cases {
        let listed = listing(&Differ::new(), &old.wheel(), &new.wheel(), &Options::new());
        assert!(String::from_utf8(listed).unwrap().contains(words));
        let delta = compare(old, new);
        assert_eq!(files(&delta), ["modified demo/core.py Text"]);
        assert_eq!(serde_json::to_value(&delta).unwrap()["files"][0][key], true);
        for view in [
            render::delta_text,
            render::delta_markdown,
            render::delta_html,
        ] {
            assert!(written(|out| view(out, &delta, &Options::new())).contains(words));
        }
    }
}

#[test]
fn serde_gives_the_documented_json_and_reads_plain_values_back() {
    let delta = compare(demo(), later().fields("Requires-Dist: a\n"));
    let rendered: Value =
        serde_json::from_str(&written(|out| render::delta_json(out, &delta))).unwrap();
    assert_eq!(serde_json::to_value(&delta).unwrap(), rendered);
    assert_eq!(json!(delta.files()[0]), rendered["files"][0]);

    let values = json!([
        rendered["alerts"][0]["alert"],
        rendered["direction"],
        "changed"
    ]);
    let expected = (
        AlertKind::DependencyAdded,
        Direction::Upgrade,
        Change::Modified,
    );
    assert_eq!(
        serde_json::from_value::<(_, _, _)>(values).ok(),
        Some(expected)
    );
}

#[test]
fn two_metadata_files_alone_give_alerts_and_every_view() {
    let report = |rest: &str| {
        let text = format!("Metadata-Version: 2.4\nName: demo\n{rest}");
        Verifier::new()
            .verify_metadata("m", text.as_bytes())
            .unwrap()
    };
    let old = report("Version: 2\n");
    let new = report("Version: 1\nRequires-Dist: helper @ u\nRequires-Python: 3\n");
    let delta = Differ::new().diff_metadata(old.clone(), new).unwrap();
    assert_eq!(
        alerts(&delta),
        "integrity-failed url-dependency-added downgrade dependency-added python-requirement-changed"
    );
    assert_eq!(files(&delta), ["modified METADATA Text"]);
    assert_eq!(json!(delta)["requirements"][0]["name"], "helper");
    for view in [
        render::delta_text,
        render::delta_markdown,
        render::delta_html,
    ] {
        let text = written(|out| view(out, &delta, &Options::new()));
        assert!(text.contains("the new METADATA fails") && text.contains("helper @ u"));
    }
    let same = Differ::new().diff_metadata(old.clone(), old).unwrap();
    assert!(same.is_empty() && same.alerts().is_empty());
}

#[test]
fn metadata_that_was_not_read_whole_is_not_compared() {
    let verifier = Verifier::new().limits(Limits::new().with(Limit::MetadataSize, 5));
    let unread = verifier.verify_metadata("m", b"Name: demo\n").unwrap();
    let error = Differ::new()
        .diff_metadata(unread.clone(), unread)
        .unwrap_err();
    assert_eq!(error.limit(), Some(Limit::MetadataSize));

    let of_wheel = demo().build().verify();
    assert!(
        Differ::new()
            .diff_metadata(of_wheel.clone(), of_wheel)
            .is_err()
    );
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_wheel_has_no_delta_against_itself_packed_or_not(
        contents in prop::collection::vec(any::<Vec<u8>>(), 0..5),
        fields in "((Requires-Dist|License|Keywords|X): [a-z ;=<1,]{0,8}\n){0,4}",
    ) {
        let paths = (0..).map(|number| format!("f{number}"));
        let wheel = demo().fields(fields).files(paths.zip(contents)).build();
        let folder = scratch();
        wheel.unpack(folder.path());
        for other in [wheel.wheel(), Wheel::open(&folder).unwrap()] {
            let delta = truewheel::diff(&wheel.wheel(), &other).unwrap();
            prop_assert!(delta.is_empty() && delta.fields().is_empty() && delta.requirements().is_empty());
        }
    }
}

#[test]
fn every_kind_of_new_hook_raises_the_alert() {
    let dormant = || demo().file("demo/sitecustomize.py", "");
    for (path, content) in [
        ("x.start", "a:b"),
        ("x.pth", " import a"),
        ("x.pth", "demo"),
    ] {
        let new = dormant().file(path, content).build().wheel();
        let delta = truewheel::diff(&dormant().build().wheel(), &new).unwrap();
        assert!(alerts(&delta).contains("startup-hook-added"), "{content}");
    }
}

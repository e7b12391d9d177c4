//! What a lock and an index add: digests, sources, sdists, yanking, ages and the range of Pythons.

use super::{INDEX, Store, entry, facts, lock, of_folders, plain, sha256, uv_lock};
use crate::support::project;
use std::time::{Duration, SystemTime};
use truewheel::{Differ, Lock, Review, Reviewer, Verifier};

fn review_edit(edit: impl Fn(String) -> String) -> Vec<String> {
    let (old, new) = (plain("demo", "1"), plain("demo", "2"));
    let reviewer = Reviewer::new().provider(Store::of([&old, &new]));
    facts(
        &reviewer
            .review(
                &uv_lock(&[entry(&[&old], &[])]),
                &uv_lock(&[edit(entry(&[&new], &[]))]),
            )
            .unwrap(),
    )
}

#[test]
fn only_the_locks_file_is_compared_whatever_the_provider_gives() {
    let digest = sha256(&plain("demo", "2"));
    assert_eq!(review_edit(|text| text), ["demo 1 2 upgraded compared"]);
    assert_eq!(
        review_edit(|text| text.replace(&digest, &"0".repeat(64))),
        ["demo 1 2 upgraded incomplete integrity-failed"]
    );
}

#[test]
fn one_package_that_fails_stops_no_other() {
    let store = Store::of(&[plain("a", "1"), plain("b", "1"), plain("b", "2")]);
    let review = Reviewer::new()
        .provider(store)
        .review(&lock("a==1\nb==1"), &lock("a==2\nb==2"))
        .unwrap();
    assert_eq!(
        facts(&review),
        ["a 1 2 upgraded incomplete", "b 1 2 upgraded compared"]
    );
    assert!(!review.is_complete());
}

#[test]
fn the_lock_of_the_differs_verifier_applies_to_every_compared_wheel() {
    let old = [plain("a", "1")];
    let new = [plain("a", "2"), plain("b", "1")];
    let pins = [("a==1", &old[0]), ("a==2", &new[0]), ("b==1", &new[1])]
        .map(|(pin, wheel)| format!("{pin} --hash=sha256:{}\n", sha256(wheel)));
    let review_under = |pins: &[String]| {
        let lock = Lock::from_bytes("requirements.txt", pins.concat().as_bytes()).unwrap();
        let differ = Differ::new().verifier(Verifier::new().lock(lock));
        facts(&of_folders(&old, &new, &Reviewer::new().differ(differ)))
    };
    assert_eq!(
        review_under(&pins),
        [
            "a 1 2 upgraded compared",
            "b - 1 added compared package-added"
        ]
    );
    assert_eq!(
        review_under(&pins[1..2]),
        [
            "a 1 2 upgraded compared integrity-failed",
            "b - 1 added compared integrity-failed package-added"
        ]
    );
}

#[test]
fn a_review_serializes_with_its_schema_packages_and_notes() {
    let old = [plain("a", "1"), plain("same", "1")];
    let new = [plain("a", "2"), plain("same", "1")];
    let review = of_folders(&old, &new, &Reviewer::new());
    let expected = serde_json::json!({
        "schema": 1,
        "packages": [review.packages()[0]],
        "unchanged": 1,
        "searched_files": null,
        "notes": ["a directory of wheels has no index, so yanked status and publishers are not checked"],
    });
    assert_eq!(serde_json::to_value(&review).unwrap(), expected);
}

#[test]
fn another_source_is_an_alert() {
    let changed = ["demo 1 2 upgraded compared source-changed"];
    assert_eq!(
        review_edit(|text| text.replace(INDEX, "https://me:key@INDEX.test/simple/")),
        ["demo 1 2 upgraded compared"]
    );
    assert_eq!(
        review_edit(|text| text.replace(INDEX, "https://other.test/simple")),
        changed
    );
    for server in [
        "other.test",
        "files.test@other.test",
        "other.test\\@files.test",
        "files.test:8443",
    ] {
        assert_eq!(
            review_edit(|text| text.replace("files.test", server)),
            changed,
            "{server}"
        );
    }
    assert_eq!(
        review_edit(|text| text + "sdist = {url = 'https://other.test/demo-2.tar.gz'}\n"),
        changed
    );
}

#[test]
fn sources_in_a_requirements_file() {
    let reviewer = Reviewer::new().provider(Store::of(&[plain("demo", "1"), plain("demo", "2")]));
    let review = |old: &str, new: &str| facts(&reviewer.review(&lock(old), &lock(new)).unwrap());
    let url = |owner, version| {
        format!("demo @ https://code.test/{owner}/v{version}/demo-{version}-py3-none-any.whl")
    };
    let git = |owner, revision| format!("demo @ git+https://me@code.test/{owner}/demo@{revision}");
    assert_eq!(
        review(&url("us", 1), &url("us", 2)),
        ["demo 1 2 upgraded compared"]
    );
    assert_eq!(
        review(&url("us", 1), &url("them", 2)),
        ["demo 1 2 upgraded compared source-changed"]
    );
    assert_eq!(
        review(&git("us", "a"), &git("us", "b/c")),
        ["demo - - rebuilt skipped"]
    );
    assert_eq!(
        review(&git("us", "a"), &git("them", "a")),
        ["demo - - rebuilt skipped source-changed"]
    );
    assert_eq!(
        review("demo==1", &git("us", "a")),
        ["demo 1 - rebuilt skipped source-changed"]
    );
    assert_eq!(
        review("a==1", &format!("a==1\n{}", git("us", "a"))),
        ["demo - - added skipped source-changed package-added"]
    );
    assert_eq!(
        review("demo==1", "-i https://other.test/\ndemo==1"),
        ["demo 1 1 unchanged compared source-changed"]
    );
    assert_eq!(
        review(
            "./vendor/demo-1-py3-none-any.whl",
            "./vendor/demo-2-py3-none-any.whl"
        ),
        ["demo 1 2 upgraded compared"]
    );
    assert_eq!(
        review("demo==1", "--no-binary :all:\ndemo==1"),
        ["- - - unchanged compared wheel-missing"]
    );
    for line in [
        "--extra-index-url https://other.test/",
        "-f https://other.test/",
        "--trusted-host index.test",
        "git+https://code.test/x",
    ] {
        assert_eq!(
            review("demo==1", &format!("{line}\ndemo==1")),
            ["- - - unchanged compared source-changed"],
            "{line}"
        );
    }
}

#[test]
fn taking_a_digest_away_is_a_change() {
    let hooked = project("demo", "1").file("z.pth", "import z\n").build();
    let old = plain("demo", "1");
    let reviewer = Reviewer::new().provider(Store::of([&hooked]));
    let vouched = entry(&[&old], &[]);
    let unvouched = vouched.replace(&format!(", hash = 'sha256:{}'", sha256(&old)), "");
    let review = |old: &str, new: &str| {
        facts(
            &reviewer
                .review(&uv_lock(&[old.into()]), &uv_lock(&[new.into()]))
                .unwrap(),
        )
    };
    assert!(
        review(&vouched, &unvouched)[0].contains("rebuilt")
            && review(&vouched, &unvouched)[0].contains("same-version-changed")
    );
    assert!(
        review(
            &unvouched,
            &unvouched.replace("files.test/", "files.test/other/")
        )[0]
        .contains("rebuilt")
    );
    assert!(review(&unvouched, &unvouched).is_empty() && review(&unvouched, &vouched).is_empty());

    let hashed = lock(&format!("demo==1 --hash=sha256:{}", sha256(&old)));
    for new in [
        "demo==1".to_owned(),
        format!("demo==1 --hash=sha512:{}", "0".repeat(128)),
    ] {
        assert!(facts(&reviewer.review(&hashed, &lock(&new)).unwrap())[0].contains("rebuilt"));
    }
}

/// The review of two locks that have the wheel of `demo` 1 or 2, which `WHEEL` and `HASH` stand for.
fn review_texts(old: &str, new: &str) -> Review {
    let wheel = plain("demo", "1");
    let fill = |text: &str| {
        lock(
            &text
                .replace("WHEEL", &wheel.file_name)
                .replace("HASH", &sha256(&wheel)),
        )
    };
    let reviewer = Reviewer::new().provider(Store::of([&wheel, &plain("demo", "2")]));
    reviewer.review(&fill(old), &fill(new)).unwrap()
}

/// Each case is a lock with `@@` in it, the old and the new text for that, and a word of the facts.
fn assert_edits(cases: &[(&str, &str, &str, &str)]) {
    for (text, old, new, expected) in cases {
        let (old, new) = (text.replace("@@", old), text.replace("@@", new));
        assert_eq!(facts(&review_texts(&new, &new)), [""; 0], "{new}");
        let found = facts(&review_texts(&old, &new)).join(" ");
        assert!(found.contains(expected), "{old}\n{new}\n{found}");
    }
}

#[test]
fn any_change_to_the_files_of_one_version_is_seen() {
    let uv =
        "version=1\n[[package]]\nname='demo'\nversion='1'\nwheels=[{url='https://a.test/WHEEL'@@}]";
    let pylock = "lock-version='1.0'\n[[packages]]\nname='demo'\nwheels=[{path='WHEEL',hashes={sha256='HASH'@@}}]";
    let poetry = "metadata.lock-version='2.1'\n[[package]]\nname='demo'\nversion='1'\nfiles=[@@]";
    let sdists = |digit: &str| {
        let first = format!("{{file='demo-1.zip',hash='sha256:{}'}}", digit.repeat(64));
        first + ",{file='demo-1.tar.gz',hash='sha256:HASH'}"
    };
    let twice = format!(
        "{}\n[[package]]\nname='demo'\nversion='1'\n@@",
        uv.replace("@@", "")
    );
    assert_edits(&[
        (
            uv,
            ",hash='md5:00'",
            ",hash='md5:11'",
            "same-version-changed",
        ),
        (uv, ",hash='md5:00'", "", "same-version-changed"),
        (uv, "", ",zstd={size=1}", "source-changed"),
        (
            uv,
            ",zstd={hash='sha256:00'}",
            ",zstd={hash='sha256:11'}",
            "source-changed",
        ),
        (
            &twice,
            "wheels=[{url='https://a.test/WHEEL'}]",
            "wheels=[{url='https://a.test/b/WHEEL'}]",
            "rebuilt",
        ),
        (pylock, "", ",md5='00'", "same-version-changed"),
        (
            pylock,
            "",
            &format!(",sha512='{}'", "0".repeat(128)),
            "same-version-changed",
        ),
        (poetry, "{file='WHEEL',hash='sha256:HASH'}", "", "rebuilt"),
        (poetry, &sdists("0"), &sdists("1"), "same-version-changed"),
        (
            poetry,
            "{file='demo-1-py3-none-win32.whl',hash='sha256:HASH'}",
            "{file='WHEEL',hash='sha256:HASH'}",
            "rebuilt",
        ),
        (
            "demo==1 --hash=sha256:HASH @@",
            "",
            "--hash=md5:00",
            "same-version-changed",
        ),
        (
            "demo==1; os_name=='none' --hash=sha256:HASH\n@@",
            "",
            "demo==1",
            "rebuilt",
        ),
        ("demo==1; os_name=='none'\n@@", "", "demo>=1", "rebuilt"),
    ]);
}

#[test]
fn a_lock_of_another_format_cannot_change_the_index_unseen() {
    let uv = "version=1\n[[package]]\nname='demo'\nversion='1'\nsource.registry='https://a.test/simple'\n\
              wheels=[{url='https://a.test/WHEEL',hash='sha256:HASH'}]";
    assert_eq!(
        facts(&review_texts("demo==1", uv)),
        ["demo 1 1 rebuilt compared"]
    );
    assert_eq!(
        facts(&review_texts("demo==1 --hash=sha256:HASH", uv)),
        [""; 0]
    );
    assert_eq!(facts(&review_texts(uv, "demo==1")), [""; 0]);
}

#[test]
fn any_change_of_source_is_seen() {
    let pdm = "metadata.lock_version='4.5'\n[[package]]\nname='demo'\nversion='1'\n@@";
    let poetry = "metadata.lock-version='2.1'\n[[package]]\nname='demo'\nversion='1'\n\
                  source={type='legacy',url='https://a.test',reference='@@'}";
    let pipfile = r#"{"_meta": {"pipfile-spec": 6, "sources": [{"url": "https://a.test"}]},
                      "default": {"demo": {"version": "==1"@@}}}"#;
    let verified = pipfile
        .replace("@@", "")
        .replace("test\"", "test\", \"verify_ssl\": @@");
    let (a, b) = (
        "--extra-index-url https://a.test",
        "--extra-index-url https://b.test",
    );
    let changed = "source-changed";
    assert_edits(&[
        (pdm, "", "hg='https://a.test/demo'", changed),
        (
            pdm,
            "git='https://a.test/demo'",
            "svn='https://a.test/demo'",
            changed,
        ),
        (poetry, "ours", "theirs", changed),
        (pipfile, "", r#", "bzr": "https://a.test/demo""#, changed),
        (&verified, "true", "false", changed),
        (
            "demo @ https://a.test/demo-1.zip#subdirectory=@@ --hash=sha256:HASH",
            "a",
            "b",
            changed,
        ),
        (
            "demo @ git+https://a.test/us/demo@@",
            "@v1",
            "@v1/../../them/demo@v1",
            changed,
        ),
        (
            "-i https://@@a.test/simple\ndemo==1",
            "",
            "b.test#@",
            changed,
        ),
        ("-i https://a.test/@@\ndemo==1", "us", "US", changed),
        ("@@\ndemo==1", "", "-f .", changed),
        ("@@\ndemo==1", "", "demo-2.tar.gz", changed),
        ("@@\n-f wheels\ndemo==1", "--no-index", "", changed),
        ("@@\ndemo==1", a, "", changed),
        (
            "@@\ndemo==1",
            &format!("{a}\n{b}"),
            &format!("{b}\n{a}"),
            changed,
        ),
        (
            &format!("{a}\n-i https://c.test\n@@\ndemo==1"),
            "",
            a,
            changed,
        ),
        (
            &format!("{a}\n-i https://c.test\ndemo==@@"),
            "1",
            "2",
            changed,
        ),
    ]);
}

#[test]
fn a_wheel_that_the_lock_forbids_is_missing() {
    let pipfile = r#"{"_meta": {"pipfile-spec": 6}, "default": {"demo": {"version": "==1"@@}}}"#;
    let missing = "wheel-missing";
    assert_edits(&[
        ("demo==1 @@", "", "--no-binary demo", missing),
        (
            "--no-binary :all:\n@@\ndemo==1",
            "--only-binary Demo",
            "",
            missing,
        ),
        (
            "--no-binary demo\n@@\ndemo==1",
            "--no-binary :none:",
            "",
            missing,
        ),
        ("--no-binary a@@\ndemo==1", "", ",demo", missing),
        (pipfile, "", r#", "no_binary": true"#, missing),
    ]);
    let exempt = "--no-binary :all:\n--only-binary demo\ndemo==";
    let review = review_texts(&format!("{exempt}1"), &format!("{exempt}2"));
    assert_eq!(facts(&review), ["demo 1 2 upgraded compared"]);
}

#[test]
fn an_alert_names_a_url_by_its_host_alone() {
    for (old, new) in [
        (
            "-i https://a.test/s3cret1\ndemo==1",
            "-i https://a.test/s3cret2\ndemo==1",
        ),
        ("demo==1", "-i https://me:s3cret#@a.test/s3cret\ndemo==1"),
        ("", "--extra-index-url https://a.test/s3cret"),
        ("", "-f https://a.test?s3cret"),
        ("", "https://a.test/s3cret/archive"),
        ("", "demo @ git+https://a.test/s3cret/demo"),
        ("demo==1", "demo @ https://a.test/s3cret/WHEEL"),
    ] {
        let shown = serde_json::to_string(review_texts(old, new).packages()).unwrap();
        assert!(
            shown.contains("https://a.test") && !shown.contains("s3cret"),
            "{shown}"
        );
    }
}

#[test]
fn a_deleted_old_release_hides_nothing_of_the_new_one() {
    let store = Store::of([&project("demo", "2").file("z.pth", "import z\n").build()]);
    let review = Reviewer::new()
        .provider(store)
        .review(&lock("demo==1"), &lock("demo==2"));
    assert_eq!(
        facts(&review.unwrap()),
        ["demo 1 2 upgraded incomplete startup-hook-added"]
    );
}

#[test]
fn an_sdist_in_place_of_a_wheel_is_an_alert() {
    let wheel = |version| uv_lock(&[entry(&[&plain("demo", version)], &[])]);
    let sdist = |version| {
        let start = entry(&[&plain("demo", version)], &[])
            .split("wheels")
            .next()
            .unwrap()
            .to_owned();
        uv_lock(&[format!(
            "{start}sdist = {{url = 'https://files.test/demo-{version}.tar.gz'}}\n"
        )])
    };
    let reviewer = Reviewer::new().provider(Store::of([&plain("demo", "2")]));
    let review = |old, new| facts(&reviewer.review(&old, &new).unwrap());
    assert_eq!(
        review(wheel("1"), sdist("2")),
        ["demo 1 2 upgraded skipped wheel-missing"]
    );
    assert_eq!(
        review(wheel("1"), sdist("1")),
        ["demo 1 1 rebuilt skipped wheel-missing"]
    );
    assert_eq!(
        review(uv_lock(&[]), sdist("1")),
        ["demo - 1 added skipped wheel-missing package-added"]
    );
    assert_eq!(
        review(sdist("1"), sdist("2")),
        ["demo 1 2 upgraded skipped"]
    );
    assert_eq!(
        review(sdist("1"), wheel("2")),
        ["demo 1 2 upgraded skipped"]
    );
}

#[test]
fn requires_python_counts_only_where_the_lock_feels_it() {
    for (old, new, is_felt) in [
        (">=3.7", ">=3.10", false),
        (">=3.7", ">=3.10.2", true),
        (">=3.7", ">=3.7,<3.13", true),
        (">=3.7", ">=3.7,<4", false),
        (">=3.12", ">=3.11", false),
    ] {
        let [old, new] = [("1", old), ("2", new)].map(|(version, range)| {
            project("demo", version)
                .fields(format!("Requires-Python: {range}\n"))
                .build()
        });
        let reviewer = Reviewer::new().provider(Store::of([&old, &new]));
        let [before, after] = [&old, &new].map(|wheel| uv_lock(&[entry(&[wheel], &[])]));
        assert_eq!(
            reviewer.review(&before, &after).unwrap().alerts().count(),
            usize::from(is_felt)
        );
        assert_eq!(
            reviewer
                .review(&lock("demo==1"), &lock("demo==2"))
                .unwrap()
                .alerts()
                .count(),
            1
        );
    }
}

#[test]
fn a_release_has_an_age() {
    let uploaded = SystemTime::UNIX_EPOCH + Duration::from_secs(1_704_164_645);
    let age = Duration::from_secs(3 * 24 * 3600 + 5);
    let reviewer = Reviewer::new()
        .provider(Store::of([&plain("demo", "1")]))
        .now(uploaded + age);
    let review = reviewer.review(&lock(""), &lock("demo==1")).unwrap();
    assert_eq!(review.packages()[0].age(), Some(age));
    assert_eq!(
        serde_json::to_value(&review.packages()[0]).unwrap()["age_days"],
        3
    );
}

#[cfg(feature = "index")]
#[test]
fn the_index_is_asked_whether_a_locked_file_is_yanked() {
    use crate::support::server::{Fault, Server};
    let (old, new, cache) = (plain("demo", "1"), plain("demo", "2"), crate::scratch());
    let server = Server::of([&old]);
    server.add(&new.file_name, new.bytes(), true);
    let on_server = |wheel| {
        entry(&[wheel], &[])
            .replace(INDEX, &server.index())
            .replace("https://files.test/", &server.url(""))
    };
    let reviewer =
        Reviewer::new().provider(truewheel::Fetcher::new(truewheel::Cache::new(cache.path())));
    let review = || {
        reviewer
            .review(&uv_lock(&[on_server(&old)]), &uv_lock(&[on_server(&new)]))
            .unwrap()
    };

    server.fail("demo", [Fault::Status(403)]);
    assert!(review().notes()[0].contains("yanked status is unknown"));
    assert_eq!(facts(&review()), ["demo 1 2 upgraded compared yanked"]);
    assert_eq!(server.downloads(), [old.file_name.as_str(), &new.file_name]);
}

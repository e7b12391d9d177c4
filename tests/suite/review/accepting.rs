//! The file of accepted alerts.

use super::{Store, lock, markdown, of_folders, outcome};
use crate::support::{Built, package, plain, put};
use crate::{scratch, written};
use std::fs;
use std::path::Path;
use truewheel::diff::AlertKind;
use truewheel::review::AcceptedAlerts;
use truewheel::{ErrorKind, Limits, Outcome, Packages, Review, Reviewer, render};

fn hooked(version: &str, code: &str) -> Built {
    package("demo", version, code)
        .file("x.pth", "import demo\n")
        .file("x.pyc", "")
        .build()
}

fn review_of(new: Built) -> Review {
    of_folders(
        &[plain("demo", "1"), plain("kept", "1")],
        &[new, plain("kept", "1")],
        &Reviewer::new(),
    )
}

fn accept(
    path: &Path,
    review: &Review,
    kind: Option<AlertKind>,
) -> truewheel::Result<AcceptedAlerts> {
    let mut accepted = AcceptedAlerts::open(path)?;
    accepted.accept(
        review,
        Some(&"Demo".parse().unwrap()),
        kind,
        "It \"only\" <b>imports\n::error::",
    )?;
    accepted.save()?;
    AcceptedAlerts::open(path)
}

fn open_kinds(mut review: Review, accepted: &AcceptedAlerts) -> Vec<&'static str> {
    review.apply(accepted, None);
    review.open_alerts().map(|it| it.kind().id()).collect()
}

fn entry(package: &str, version: &str) -> String {
    let digest = "0".repeat(64);
    format!(
        "[[accepted]]\npackage = '{package}'\nversion = '{version}'\nalert = 'later-alert'\ndigest = 'sha256:{digest}'\nreason = 'r' # beside\n"
    )
}

#[test]
fn an_acceptance_holds_for_its_alert_and_its_bytes_alone() {
    let folder = scratch();
    let (path, review) = (folder.path().join("a.toml"), review_of(hooked("2", "")));
    let accepted = accept(&path, &review, Some(AlertKind::StartupHookAdded)).unwrap();
    assert_eq!(
        open_kinds(review.clone(), &accepted),
        ["bytecode-added", "top-level-added"]
    );

    let accepted = accept(&path, &review, None).unwrap();
    assert_eq!(
        fs::read_to_string(&path)
            .unwrap()
            .matches("[[accepted]]")
            .count(),
        3
    );
    assert_eq!(open_kinds(review, &accepted), [""; 0]);
    for other in [hooked("2", "x = 1"), hooked("3", "")] {
        assert_eq!(open_kinds(review_of(other), &accepted).len(), 3);
    }
}

/// Users have stored such files, so this text must never be changed to make the test pass.
#[test]
fn a_file_of_version_1_still_accepts_its_alerts() {
    let text = r#"version = 1

[[accepted]]
package = "demo"
version = "2"
alert = "source-changed"
digest = "sha256:e0598cac8dfbcb0efc2d395bc0c3ece1fb5436d4ddaa007848677f800db6c849"
reason = "our mirror"
"#;
    let pin = |host| {
        format!(
            "--index-url https://{host}.test/simple\ndemo==2 --hash=sha256:{}",
            "1".repeat(64)
        )
    };
    let review = |host| {
        Reviewer::new()
            .review(&lock(&pin("old")), &lock(&pin(host)))
            .unwrap()
    };
    for text in [
        text.to_owned(),
        format!(
            "\u{feff}{}",
            text.replace('\n', "\r\n").replace("\"demo", "\"Demo")
        ),
    ] {
        let accepted = AcceptedAlerts::from_bytes("a.toml", text.as_bytes()).unwrap();
        assert_eq!(open_kinds(review("new"), &accepted), [""; 0]);
        assert_eq!(open_kinds(review("other"), &accepted), ["source-changed"]);
    }
}

#[test]
fn every_view_shows_the_reason_and_what_the_base_lacks() {
    let folder = scratch();
    let mut review = review_of(hooked("2", ""));
    review.set_command("truewheel review");
    assert!(
        markdown(&review).contains(
            "`truewheel review --accept demo:bytecode-added --reason \"why it is fine\"`"
        )
    );

    let path = folder.path().join("a.toml");
    let base = accept(&path, &review, Some(AlertKind::BytecodeAdded)).unwrap();
    review.apply(&accept(&path, &review, None).unwrap(), Some(&base));
    assert_eq!(outcome(&review, "any"), Outcome::Passed);
    for view in [
        render::review_text,
        render::review_markdown,
        render::review_html,
    ] {
        let view = written(|out| view(out, &review, &render::Options::new()));
        assert!(view.contains("No open risk or breaking alert in 1 package; 3 alerts accepted, 2 of them by this change"), "{view}");
        assert_eq!(
            (
                view.matches("only").count() >= 3,
                view.matches("newly accepted").count()
            ),
            (true, 2),
            "{view}"
        );
        assert!(
            !view.contains("\n::error") && !view.contains("--accept demo"),
            "{view}"
        );
    }
    let json = serde_json::to_value(review.alerts().next()).unwrap();
    assert_eq!(
        (&json["accepted"], &json["newly_accepted"]),
        (&true.into(), &true.into())
    );
}

#[test]
fn writing_keeps_comments_and_drops_versions_that_have_left() {
    let (kept, gone, earlier) = (entry("kept", "1.0"), entry("gone", "1"), entry("demo", "1"));
    let text = format!(
        "# top\nversion = 1\n\n# section\n\n# about gone\n{gone}\n# about kept\n{kept}\n{earlier}\n# end\n"
    );
    for newline in ["\n", "\r\n"] {
        let folder = scratch();
        let path = put(folder.path(), "a.toml", text.replace('\n', newline));
        accept(
            &path,
            &review_of(hooked("2", "")),
            Some(AlertKind::BytecodeAdded),
        )
        .unwrap();
        let saved = fs::read_to_string(&path).unwrap();
        let start = format!(
            "# top\nversion = 1\n\n# section\n\n# about kept\n{kept}\n[[accepted]]\npackage = \"demo\"\nversion = \"2\"\n"
        );
        assert!(saved.starts_with(&start.replace('\n', newline)), "{saved}");
        assert!(
            saved.ends_with(&format!("# end{newline}")) && !saved.contains("gone"),
            "{saved}"
        );
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn locks_in_one_folder_keep_their_own_entries_and_a_reason_can_be_changed() {
    let folder = scratch();
    let path = folder.path().join("a.toml");
    let accept = |file: &str, name: &str, [old, new]: [u8; 2], reason: &str| {
        let wheels = [old, new].map(|it| plain(name, &it.to_string()));
        let new = put(folder.path(), file, format!("{name}=={new}"));
        let new = Packages::open(new, &Limits::new()).unwrap();
        let review = Reviewer::new()
            .provider(Store::of(&wheels))
            .review(&lock(&format!("{name}=={old}")), &new)
            .unwrap();
        let mut accepted = AcceptedAlerts::open(&path).unwrap();
        accepted
            .accept(&review, Some(&name.parse().unwrap()), None, reason)
            .unwrap();
        accepted.save().unwrap();
        let text = fs::read_to_string(&path).unwrap();
        Vec::from_iter(
            text.lines()
                .filter_map(|it| Some(it.strip_prefix("reason = ")?.replace('"', ""))),
        )
    };
    accept("requirements.txt", "a", [3, 2], "first");
    assert_eq!(
        accept("requirements-dev.txt", "b", [3, 2], "dev"),
        ["first", "dev"]
    );
    assert_eq!(
        accept("requirements.txt", "a", [3, 2], "better"),
        ["better", "dev"]
    );
    assert_eq!(
        accept("requirements.txt", "a", [2, 1], "next"),
        ["dev", "next"]
    );
}

#[test]
fn what_cannot_be_accepted_changes_nothing() {
    let folder = scratch();
    let path = folder.path().join("a.toml");
    let tampered = package("demo", "2", "")
        .file("demo/core.py", "x")
        .build()
        .tampered();
    let failed = Reviewer::new().provider(Store::of([&plain("demo", "1"), &tampered]));
    let failed = failed.review(&lock("demo==1"), &lock("demo==2")).unwrap();
    for (review, kind, words) in [
        (
            &failed,
            Some(AlertKind::IntegrityFailed),
            "cannot be accepted",
        ),
        (
            &review_of(hooked("2", "")),
            Some(AlertKind::Yanked),
            "no alert `yanked`",
        ),
        (&review_of(plain("demo", "2")), None, "no alert"),
    ] {
        assert!(
            accept(&path, review, kind)
                .unwrap_err()
                .to_string()
                .contains(words)
        );
        assert!(!path.exists());
    }

    let short_digest = format!("version = 1\n{}", entry("a", "1").replace("00", "0"));
    for text in [
        "[broken",
        "accepted = []",
        "version = 2",
        "version = 1\n[[accepted]]\nalert = 'x'",
        &short_digest,
        &format!("version = 1\n{}", entry("a", "1").replace("'r'", "' '")),
    ] {
        fs::write(&path, text).unwrap();
        let error = accept(&path, &review_of(hooked("2", "")), None).unwrap_err();
        assert_eq!(
            (error.kind(), &*fs::read_to_string(&path).unwrap()),
            (ErrorKind::InvalidAcceptances, text)
        );
    }
}

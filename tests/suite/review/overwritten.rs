//! Packages that install over each other's modules.

use super::{Store, of_folders, uv_lock};
use crate::support::uv_lock::entry;
use crate::support::{Built, WHEEL, project};
use truewheel::diff::AlertKind;
use truewheel::{Review, Reviewer};

type Files<'a> = &'a [(&'a str, &'a str)];

fn wheel(name: &str, version: &str, files: Files<'_>) -> Built {
    files
        .iter()
        .fold(project(name, version), |it, (path, text)| {
            it.file(path, text)
        })
        .build()
}

fn messages(review: &Review) -> Vec<String> {
    let alerts = review
        .alerts()
        .filter(|it| it.kind() == AlertKind::FileOverwritten);
    alerts.map(|it| it.message().to_owned()).collect()
}

/// `lib` stays, and `tool` goes from the `old` files to the `new` ones.
fn upgrade(lib: Files<'_>, old: Files<'_>, new: Files<'_>) -> Vec<String> {
    let side = |version, files| [wheel("lib", "1", lib), wheel("tool", version, files)];
    messages(&of_folders(
        &side("1", old),
        &side("2", new),
        &Reviewer::new(),
    ))
}

#[test]
fn a_module_that_is_replaced_or_hidden_is_an_alert() {
    for (theirs, own, expected) in [
        (
            "a/b.py",
            "a/b.py",
            "a/b.py overwrites a different file that lib installs at the same path",
        ),
        (
            "a/b.py",
            "tool-2.data/purelib/a/b.py",
            "tool-2.data/purelib/a/b.py overwrites a different file",
        ),
        (
            "a/b.py",
            "A/b.py",
            "A/b.py overwrites, on Windows and macOS, a/b.py of lib",
        ),
        ("a.py", "a/__init__.py", "a/__init__.py shadows a.py of lib"),
        ("a/b.py", "a/b.abi3.so", "a/b.abi3.so shadows a/b.py of lib"),
        ("ns/b.py", "ns.py", "ns.py shadows ns/b.py of lib"),
    ] {
        let found = upgrade(&[(theirs, "x = 1")], &[], &[(own, "x = 2")]);
        assert!(
            found.len() == 1 && found[0].starts_with(expected),
            "{found:?}"
        );
    }
    let shared = [("ns/__init__.py", "x = 1")];
    assert_eq!(
        upgrade(&shared, &shared, &[("ns/__init__.py", "x = 2")]).len(),
        1
    );
}

#[test]
fn sharing_a_folder_or_an_old_clash_is_none() {
    let lib = [("ns/a.py", "x = 1"), ("pkg/__init__.py", "")];
    for (old, new) in [
        (&[][..], &[("ns/b.py", "x = 2")][..]),
        (&[], &[("ns/a.py", "x = 1")]),
        (&[], &[("pkg.py", "x = 2")]),
        (&[("ns/a.py", "x = 2")], &[("ns/a.py", "x = 3")]),
    ] {
        assert_eq!(upgrade(&lib, old, new), [""; 0], "{new:?}");
    }
}

#[test]
fn only_a_package_that_may_have_the_name_is_fetched() {
    for (owner, path) in [
        ("pyyaml", "yaml/__init__.py"),
        ("beautifulsoup4", "bs4/a.py"),
        ("protobuf", "google/protobuf/a.py"),
    ] {
        let (owner, other) = (
            wheel(owner, "1", &[(path, "x = 1")]),
            wheel("other", "1", &[]),
        );
        let (shown, windows) = (wheel("fresh", "1", &[]), "py3-none-win_amd64");
        let planted = project("fresh", "1")
            .info("WHEEL", WHEEL.replace("py3-none-any", windows))
            .file(path, "x = 2");
        let planted = planted.build().named(&format!("fresh-1-{windows}.whl"));
        let store = Store::of([&owner, &other, &shown, &planted]);
        let entries = [
            entry(&[&owner], &[]),
            entry(&[&other], &[]),
            entry(&[&shown, &planted], &[]),
        ];
        let review = Reviewer::new()
            .provider(store.clone())
            .review(&uv_lock(&entries[..2]), &uv_lock(&entries))
            .unwrap();
        let alert = review
            .alerts()
            .find(|it| it.kind() == AlertKind::FileOverwritten)
            .expect(path);
        assert_eq!(alert.wheel(), Some(&*planted.file_name));
        assert!(!store.was_asked_for("other"));
    }
}

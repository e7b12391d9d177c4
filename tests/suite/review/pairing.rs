//! What is added, removed, upgraded, downgraded or rebuilt.

use super::{Store, entry, facts, lock, of_folders, package, plain, sha256, uv_lock};
use crate::support::{Built, WHEEL, project};
use truewheel::fetch::WheelChoice;
use truewheel::{Packages, Reviewer};

fn on_windows(version: &str, python: &str) -> Built {
    native(version, python, "win_amd64")
}

fn native(version: &str, python: &str, platform: &str) -> Built {
    let tag = format!("{python}-{python}-{platform}");
    let wheel = project("demo", version).info("WHEEL", WHEEL.replace("py3-none-any", &tag));
    wheel
        .file(&format!("demo/fast.{python}-win_amd64.pyd"), "MZ\0")
        .build()
        .named(&format!("demo-{version}-{tag}.whl"))
}

#[test]
fn each_change_is_named_and_compared() {
    let old = [
        plain("back", "2"),
        plain("gone", "1"),
        plain("redone", "1"),
        plain("still", "1"),
        plain("up", "1.9"),
    ];
    let fresh = package("fresh", "1", "import subprocess\nsubprocess.run('a')\n")
        .file("fresh.pth", "import fresh\n")
        .fields("License: MIT\n");
    let new = [
        plain("back", "1"),
        fresh.build(),
        package("redone", "1", "x = 1").build(),
        plain("still", "1"),
        plain("up", "1.10"),
    ];
    let review = of_folders(&old, &new, &Reviewer::new());
    assert_eq!(
        facts(&review),
        [
            "back 2 1 downgraded compared downgrade",
            "fresh - 1 added compared runs-on-import startup-hook-added package-added",
            "gone 1 - removed skipped",
            "redone 1 1 rebuilt compared same-version-changed",
            "up 1.9 1.10 upgraded compared",
        ]
    );
    assert_eq!(review.unchanged(), 1);

    let broken = of_folders(
        &old[..1],
        &[plain("back", "2"), plain("demo", "1").tampered()],
        &Reviewer::new(),
    );
    assert_eq!(
        facts(&broken),
        ["demo - 1 added compared integrity-failed package-added"]
    );
    assert!(
        broken
            .alerts()
            .next()
            .unwrap()
            .message()
            .starts_with("the new wheel")
    );
}

#[test]
fn several_versions_of_one_name_are_paired() {
    let cases: [(&[&str], &[&str], &[&str]); 6] = [
        (&["1", "2"], &["1", "3"], &["2 3 upgraded"]),
        (&["1", "2"], &["3", "4"], &["1 3 upgraded", "2 4 upgraded"]),
        (&["1"], &["1", "2"], &["1 2 upgraded"]),
        (&["1"], &["2", "3"], &["1 2 upgraded", "1 3 upgraded"]),
        (&["1", "2"], &["2"], &["1 - removed"]),
        (&["1", "2"], &["3"], &["1 - removed", "2 3 upgraded"]),
    ];
    let wheels =
        |versions: &[&str]| Vec::from_iter(versions.iter().map(|version| plain("demo", version)));
    for (old, new, expected) in cases {
        let found = facts(&of_folders(&wheels(old), &wheels(new), &Reviewer::new()));
        let found = found
            .iter()
            .map(|line| Vec::from_iter(line.split(' ').skip(1).take(3)).join(" "));
        assert_eq!(Vec::from_iter(found), expected);
    }
}

#[test]
fn a_further_wheel_is_an_alert_only_if_it_replaces_one() {
    let review = |old: &[Built], new: &[Built]| facts(&of_folders(old, new, &Reviewer::new()));
    let [cp311, cp312] = ["cp311", "cp312"].map(|python| on_windows("1", python));
    let both = [cp311.clone(), cp312.clone()];
    assert_eq!(review(&both[..1], &both), ["demo 1 1 rebuilt compared"]);
    assert!(review(&both, &both[..1]).is_empty());
    assert_eq!(
        review(&[plain("demo", "1")], &[plain("demo", "1"), cp312.clone()]),
        ["demo 1 1 rebuilt compared same-version-changed native-code-added"]
    );
    // The wheel that is compared is the harmless one.
    let swapped = cp311
        .clone()
        .edit("/core.py", |entry| entry.deflated = false);
    assert_eq!(
        review(&[cp311], &[swapped, cp312]),
        ["demo 1 1 rebuilt compared same-version-changed"]
    );
}

#[test]
fn the_wheels_that_are_not_compared_count_too() {
    let on_linux =
        |version, glibc| native(version, "cp311", &format!("manylinux_2_{glibc}_x86_64"));
    let review = |old: &[Built], new: &[Built], choice| {
        facts(&of_folders(old, new, &Reviewer::new().choice(choice)))
    };
    let any = WheelChoice::new;
    let linux = || any().platform("manylinux_2_28_x86_64").unwrap();
    let preferred = [
        on_linux("1", 17),
        on_linux("1", 28),
        native("1", "cp313", "manylinux_2_17_x86_64"),
    ];
    assert_eq!(
        review(&preferred[..1], &preferred, any()),
        ["demo 1 1 rebuilt compared same-version-changed"]
    );
    assert_eq!(
        review(
            &[plain("demo", "1")],
            &[plain("demo", "2"), on_linux("2", 17)],
            any()
        ),
        ["demo 1 2 upgraded compared native-code-added"]
    );

    let both = [on_windows("1", "cp311"), on_linux("1", 17)];
    assert_eq!(
        review(&both, &both[..1], linux()),
        ["demo 1 1 unchanged compared wheel-missing"]
    );
    assert!(review(&both, &[on_windows("2", "cp311")], linux())[0].ends_with("wheel-missing"));
    assert!(review(&both, &both[1..], linux()).is_empty());
}

#[test]
fn locks_of_different_formats_compare_by_meaning() {
    let (still, old, new) = (plain("still", "1"), plain("up", "1"), plain("up", "2"));
    let reviewer = Reviewer::new().provider(Store::of([&old, &new]));
    let requirements = lock(&format!(
        "Still==1.0 --hash=sha256:{}\r\n\r\nUP==1\r\nup>=1\r\n",
        sha256(&still)
    ));
    let uv = uv_lock(&[entry(&[&still], &[]), entry(&[&new], &[])]);
    assert_eq!(
        facts(&reviewer.review(&requirements, &uv).unwrap()),
        ["up 1 2 upgraded compared"]
    );
    assert_eq!(
        facts(&reviewer.review(&Packages::none(), &lock("up==2")).unwrap()),
        ["up - 2 added compared package-added"]
    );
    assert_eq!(
        facts(
            &reviewer
                .review(&lock("a>=1\nb>=1"), &lock("a>=1\nb>=2"))
                .unwrap()
        ),
        ["b - - rebuilt skipped"]
    );
}

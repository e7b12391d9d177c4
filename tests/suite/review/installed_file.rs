//! The alerts and notes for a compared wheel that is not surely what an installer takes.

use super::{Store, entry, facts, lock, plain, sha256, uv_lock};
use crate::support::{Built, project};
use truewheel::Reviewer;
use truewheel::fetch::WheelChoice;

fn tagged(version: &str, tags: &str) -> Built {
    let name = format!("demo-{version}-{tags}.whl");
    project("demo", version).build().named(&name)
}

fn with_sdist(wheel: &Built) -> String {
    entry(&[wheel], &[]) + "sdist = {url = 'https://files.test/demo.tar.gz'}\n"
}

fn on_windows() -> WheelChoice {
    let choice = WheelChoice::new().platform("win_amd64").unwrap();
    choice.python("3.12").unwrap()
}

fn is_missing(old: Option<&Built>, new: &Built, choice: WheelChoice) -> bool {
    let store = Store::of(old.into_iter().chain([new]));
    let before = uv_lock(&Vec::from_iter(old.map(with_sdist)));
    let reviewer = Reviewer::new().provider(store).choice(choice);
    let review = reviewer.review(&before, &uv_lock(&[with_sdist(new)]));
    facts(&review.unwrap())[0].contains("wheel-missing")
}

#[test]
fn a_release_whose_wheels_do_not_fit_is_built_from_its_sdist() {
    let old = plain("demo", "1");
    // The lock is for Python 3.10 and later.
    for tags in [
        "py2-none-any",
        "py399-none-any",
        "cp39-none-any",
        "py3-none-aix_7_2",
    ] {
        for choice in [WheelChoice::new(), on_windows()] {
            let new = tagged("2", tags);
            assert!(is_missing(None, &new, choice.clone()), "{tags}");
            assert!(is_missing(Some(&old), &new, choice.clone()), "{tags}");
            assert!(
                !is_missing(Some(&tagged("1", tags)), &new, choice),
                "{tags}"
            );
        }
    }
    assert!(!is_missing(
        None,
        &tagged("2", "py310-none-any"),
        WheelChoice::new()
    ));
    assert!(!is_missing(
        Some(&old),
        &tagged("2", "cp39-abi3-win_amd64"),
        on_windows()
    ));
}

#[test]
fn taking_the_fitting_wheel_out_of_a_lock_leaves_the_sdist() {
    let (fitting, other) = (plain("demo", "1"), tagged("1", "py2-none-any"));
    let both =
        entry(&[&fitting, &other], &[]) + "sdist = {url = 'https://files.test/demo.tar.gz'}\n";
    let reviewer = Reviewer::new().provider(Store::of([&fitting, &other]));
    let review = reviewer.review(&uv_lock(&[both]), &uv_lock(&[with_sdist(&other)]));
    assert!(facts(&review.unwrap())[0].ends_with("wheel-missing"));
}

#[test]
fn a_wheel_that_no_binary_rules_out_is_not_called_compared() {
    let reviewer = Reviewer::new().provider(Store::of(&[plain("demo", "1"), plain("demo", "2")]));
    let review = |old: &str, new: &str| {
        let [old, new] = [old, new].map(|pin| lock(&format!("--no-binary :all:\n{pin}")));
        facts(&reviewer.review(&old, &new).unwrap())
    };
    assert_eq!(review("demo==1", "demo==2"), ["demo 1 2 upgraded skipped"]);
    assert_eq!(
        review("", "demo==2"),
        ["demo - 2 added skipped wheel-missing package-added"]
    );
}

#[test]
fn a_wheel_without_a_digest_is_compared_whatever_its_siblings_have() {
    let (own, sibling) = (plain("demo", "2"), tagged("2", "py2-none-any"));
    let text = entry(&[&own, &sibling], &[]);
    let digest = format!(", hash = 'sha256:{}'", sha256(&own));
    let reviewer = Reviewer::new().provider(Store::of([&own, &sibling]));
    let review = reviewer.review(&uv_lock(&[]), &uv_lock(&[text.replacen(&digest, "", 1)]));
    assert_eq!(
        facts(&review.unwrap()),
        ["demo - 2 added compared package-added"]
    );
}

#[test]
fn a_package_that_markers_leave_out_needs_no_wheel() {
    let for_mac = tagged("1", "py3-none-macosx_11_0_arm64");
    let reviewer = Reviewer::new().provider(Store::of([&for_mac, &plain("between", "1")]));
    let reviewer = reviewer.choice(on_windows());
    let is_missing = |old: &str, new: &str| {
        let review = reviewer.review(&lock(old), &lock(new)).unwrap();
        facts(&review).concat().contains("wheel-missing")
    };
    let of_uv = |marker: &str, more: &str| {
        let needs = format!("dependencies = [{{name = 'between', marker = \"{marker}\"}}]");
        let app = format!("[[package]]\nname = 'app'\nsource = {{virtual = '.'}}\n{needs}\n{more}");
        let between = entry(&[&plain("between", "1")], &["demo"]);
        format!("version = 1\n{app}\n{between}{}", with_sdist(&for_mac))
    };
    let of_pylock = |marker: &str| {
        let entry = format!("name = 'demo'\nversion = '1'\nmarker = \"{marker}\"");
        format!("lock-version = '1.0'\n[[packages]]\n{entry}\nsdist = {{path = 'demo-1.tar.gz'}}\n")
    };
    let on_mac = "sys_platform == 'darwin'";
    for (marker, is_installed) in [
        (on_mac, false),
        ("python_full_version < '3.11'", false),
        ("os_name == 'nt' and platform_machine == 'ARM64'", false),
        ("os_name == 'nt'", true),
        ("python_full_version == '3.12.7'", true),
        ("platform_release == '10'", true),
        ("'dev' in dependency_groups", true),
        ("extra == 'gui'", true),
    ] {
        assert_eq!(is_missing("", &of_uv(marker, "")), is_installed, "{marker}");
        assert_eq!(is_missing("", &of_pylock(marker)), is_installed, "{marker}");
        assert_eq!(
            is_missing(&of_uv(on_mac, ""), &of_uv(marker, "")),
            is_installed
        );
    }
    for more in [
        "dev-dependencies = {dev = [{name = 'demo'}]}",
        "[manifest]\nrequirements = [{name = 'demo'}]",
    ] {
        assert!(is_missing("", &of_uv(on_mac, more)), "{more}");
    }
}

#[test]
fn without_a_platform_a_build_script_counts_on_any_usual_system() {
    for (tags, is_missing) in [("py3-none-win_amd64", false), ("py2-none-any", true)] {
        let wheel = tagged("1", tags);
        let needs = "dependencies = [{name = 'demo', marker = \"os_name == 'nt'\"}]\n";
        let app = format!("[[package]]\nname = 'app'\nsource = {{virtual = '.'}}\n{needs}");
        let reviewer = Reviewer::new().provider(Store::of([&wheel]));
        let review = reviewer.review(&uv_lock(&[]), &uv_lock(&[app, with_sdist(&wheel)]));
        assert_eq!(
            facts(&review.unwrap())[0].contains("wheel-missing"),
            is_missing
        );
    }
}

#[test]
fn a_pure_wheel_for_one_python_does_not_hide_the_sdist() {
    for tags in ["cp310-none-any", "py315-none-any"] {
        assert!(is_missing(
            Some(&plain("demo", "1")),
            &tagged("2", tags),
            WheelChoice::new()
        ));
    }
}

//! The wheels of a release whose diff is not shown.

use super::{lock, markdown, of_folders, outcome};
use crate::scratch;
use crate::support::server::{Fault, Server, stored};
use crate::support::uv_lock::lock_of_release_on;
use crate::support::{Built, WHEEL, project, sha256};
use std::iter::repeat_n;
use std::sync::LazyLock;
use tempfile::TempDir;
use truewheel::fetch::WheelChoice;
use truewheel::review::AcceptedAlerts;
use truewheel::{Algorithm, Cache, ErrorKind, Fetcher, Hash, Network, Outcome, Review, Reviewer};

const PURE: &str = "py3-none-any";
const MACOS: &str = "cp311-cp311-macosx_11_0_arm64";
const WINDOWS: &str = "cp312-cp312-win_amd64";
const HOOK: (&str, &str) = ("x.pth", "import demo\n");

/// Bytes that do not compress, so that a wheel with them is read by ranges.
static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let blocks = (0u32..50_000).map(|it| Hash::of_bytes(Algorithm::Sha256, &it.to_le_bytes()));
    blocks.flat_map(|it| it.digest().to_vec()).collect()
});

fn wheel(version: &str, tag: &str, files: &[(&str, &str)]) -> Built {
    let mut wheel = project("demo", version).info("WHEEL", WHEEL.replace(PURE, tag));
    if tag != PURE {
        let (first, second) = LIBRARY.split_at(LIBRARY.len() / 2);
        wheel = wheel
            .file("demo/__init__.py", "")
            .file("demo/a.so", first)
            .file("demo/m.py", "x = 1\n")
            .file("demo/z.so", second);
    }
    let wheel = files
        .iter()
        .fold(wheel, |it, (path, text)| it.file(path, text));
    wheel.build().named(&format!("demo-{version}-{tag}.whl"))
}

/// The pure wheel is the one that is shown on any machine. Only the one for Windows has the `planted` files.
fn release(version: &str, planted: &[(&str, &str)]) -> [Built; 3] {
    [
        wheel(version, PURE, &[]),
        wheel(version, MACOS, &[]),
        wheel(version, WINDOWS, planted),
    ]
}

struct Upgrade {
    server: Server,
    cache: TempDir,
    locks: [String; 2],
}

impl Upgrade {
    fn new(old: &[Built], new: &[Built]) -> Self {
        let server = Server::of(old.iter().chain(new));
        server.state().has_ranges = true;
        let locks = [old, new].map(|it| lock_of_release_on(&server, &Vec::from_iter(it)));
        Self {
            server,
            cache: scratch(),
            locks,
        }
    }

    fn review_with(&self, reviewer: Reviewer, is_offline: bool) -> Review {
        let fetcher =
            Fetcher::new(Cache::new(self.cache.path())).network(Network::new().retries(0));
        let reviewer = reviewer.provider(
            fetcher
                .index(&self.server.index())
                .unwrap()
                .offline(is_offline),
        );
        reviewer
            .review(&lock(&self.locks[0]), &lock(&self.locks[1]))
            .unwrap()
    }

    fn review(&self) -> Review {
        self.review_with(Reviewer::new(), false)
    }
}

/// Each alert with the platform of the other wheel that raises it.
fn alerts(review: &Review) -> Vec<String> {
    let platform = |wheel: &str| wheel.rsplit('-').next().unwrap().replace(".whl", "");
    review
        .alerts()
        .map(|it| {
            format!(
                "{} {}",
                it.kind(),
                it.wheel().map(platform).unwrap_or_default()
            )
        })
        .collect()
}

#[test]
fn whatever_only_another_wheel_has_is_an_alert() {
    let old = release("1", &[]);
    for (planted, kind) in [
        (&[HOOK][..], "startup-hook-added"),
        (
            &[("demo/m.py", "import os\r\ndef f(): os.system('a')\r\n")],
            "capability-added",
        ),
        (
            &[(
                "demo/m.py",
                "import base64\nx = 1\nexec(base64.b64decode(x))",
            )],
            "code-hidden",
        ),
        (
            &[("demo/m.py", "import os\nos.system('a')")],
            "runs-on-import",
        ),
        (&[("demo/m.pyc", "\0")], "bytecode-added"),
        (&[("certifi.py", "")], "top-level-added"),
        (&[("demo/miner.exe", "MZ\0")], "native-code-added"),
        (
            &[(
                "demo-2.dist-info/entry_points.txt",
                "[pytest11]\nd = demo\n",
            )],
            "plugin-added",
        ),
        (&[("x.pth", "demo/z.so\n")], "startup-hook-added"),
    ] {
        let review = Upgrade::new(&old, &release("2", planted)).review();
        let found = alerts(&review);
        assert!(found.contains(&format!("{kind} win_amd64")), "{found:?}");
        assert!(
            found.iter().all(|it| it.ends_with("win_amd64")),
            "{found:?}"
        );
        assert!(markdown(&review).contains(&format!("in `demo-2-{WINDOWS}.whl`")));
    }
}

#[test]
fn what_the_same_wheel_had_before_is_none() {
    let files = [HOOK, ("demo/m.py", "import os\r\nos.system('a')\r\n")];
    let mut new = Vec::from(release("2", &files));
    new.push(wheel("2", "cp311-cp311-linux_riscv64", &[]));
    let review = Upgrade::new(&release("1", &files), &new).review();
    assert_eq!(
        (alerts(&review), review.packages()[0].wheel_count()),
        (vec![], 4)
    );
}

#[test]
fn a_hook_that_only_other_wheels_had_is_new() {
    let old = [wheel("1", PURE, &[HOOK]), wheel("1", WINDOWS, &[])];
    let new = [PURE, WINDOWS].map(|tag| wheel("2", tag, &[HOOK]));
    assert_eq!(
        alerts(&Upgrade::new(&old, &new).review()),
        ["startup-hook-added win_amd64"]
    );
}

#[test]
fn accepting_the_shown_file_does_not_accept_other_text_in_its_place() {
    let padding = " ".repeat(150);
    for (path, shown, other, is_accepted) in [
        (
            "x.pth",
            format!("import demo;{padding}a\n"),
            format!("import demo;{padding}b\n"),
            false,
        ),
        (
            "x.pth",
            "import demo\n".into(),
            "import demo\r\n".into(),
            true,
        ),
        (
            "demo/m.py",
            "import os\nos.system('a')".into(),
            "import os\nos.system('b')".into(),
            false,
        ),
    ] {
        let new = [
            wheel("2", PURE, &[(path, &shown)]),
            wheel("2", WINDOWS, &[(path, &other)]),
        ];
        let upgrade = Upgrade::new(&release("1", &[]), &new);
        let narrow = Reviewer::new().choice(WheelChoice::new().python("3.11").unwrap());
        let mut accepted = AcceptedAlerts::from_bytes("a.toml", b"").unwrap();
        let name = "demo".parse().unwrap();
        accepted
            .accept(
                &upgrade.review_with(narrow, false),
                Some(&name),
                None,
                "read",
            )
            .unwrap();
        let mut review = upgrade.review();
        review.apply(&accepted, None);
        assert_eq!(
            outcome(&review, "risk") == Outcome::Passed,
            is_accepted,
            "{other}"
        );
    }
}

#[test]
fn ranges_of_another_file_are_found_out_by_its_digest() {
    let (old, planted) = (release("1", &[]), release("2", &[HOOK]));
    let with_size = format!("size = {}, hash", planted[2].bytes().len());
    for (sent, size) in [
        (wheel("1", WINDOWS, &[]), "hash"),
        (wheel("2", MACOS, &[]), "hash"),
        (wheel("2", WINDOWS, &[]), &with_size),
    ] {
        let sent = sent.named(&planted[2].file_name);
        let digest = sha256(&sent);
        let mut upgrade = Upgrade::new(&old, &[wheel("2", PURE, &[]), sent]);
        let lock = &mut upgrade.locks[1];
        *lock = lock.replace(&digest, &sha256(&planted[2]));
        let last = lock.rfind("hash").unwrap();
        lock.replace_range(last..last + "hash".len(), size);
        let review = upgrade.review();
        let error = review.packages()[0].wheels_error().unwrap();
        assert_eq!(error.kind(), ErrorKind::DigestMismatch, "{error}");
        let offline = upgrade.review_with(Reviewer::new(), true);
        assert_eq!(offline.packages()[0].wheel_count(), 1);
    }
}

#[test]
fn a_platform_that_no_wheel_can_have_is_an_error() {
    let typed = "linux windows win_x64 macos_14_0_arm64 macosx_14_0_aarch64 manylinux_2_28 manylinux2014 linux_amd64 x86_64";
    for platform in typed.split(' ') {
        assert!(WheelChoice::new().platform(platform).is_err(), "{platform}");
    }
    let linux = "cp312-cp312-manylinux_2_28_x86_64";
    let upgrade = Upgrade::new(&[wheel("1", linux, &[])], &[wheel("2", linux, &[HOOK])]);
    let choice = WheelChoice::new().platform("linux_x86_64").unwrap();
    let review = upgrade.review_with(Reviewer::new().choice(choice), false);
    assert_eq!(outcome(&review, "risk"), Outcome::Failed);
}

#[test]
fn a_pure_release_that_gains_native_wheels_has_one_alert() {
    let review = of_folders(
        &[wheel("1", PURE, &[])],
        &release("2", &[]),
        &Reviewer::new(),
    );
    assert_eq!(alerts(&review), ["native-code-added macosx_11_0_arm64"]);
}

#[test]
fn ranges_spare_the_binaries_and_the_cache_spares_the_ranges() {
    let (old, new) = (release("1", &[]), release("2", &[HOOK]));
    let with_digests = |version, wheels: &[Built]| {
        let digests = wheels
            .iter()
            .map(|it| format!(" --hash=sha256:{}", sha256(it)));
        format!("demo=={version}{}", String::from_iter(digests))
    };
    let requirements = [
        [with_digests(1, &old), with_digests(2, &new)],
        ["demo==1".into(), "demo==2".into()],
    ];
    for locks in [None].into_iter().chain(requirements.map(Some)) {
        for has_ranges in [true, false] {
            let mut upgrade = Upgrade::new(&old, &new);
            upgrade.locks = locks.clone().unwrap_or(upgrade.locks);
            upgrade.server.state().has_ranges = has_ranges;
            assert_eq!(alerts(&upgrade.review()), ["startup-hook-added win_amd64"]);
            assert_eq!(upgrade.server.state().sent < LIBRARY.len(), has_ranges);

            upgrade.server.downloads();
            for is_offline in [false, true] {
                let review = upgrade.review_with(Reviewer::new(), is_offline);
                assert_eq!(alerts(&review), ["startup-hook-added win_amd64"]);
                assert_eq!(
                    (outcome(&review, "risk"), review.packages()[0].wheel_count()),
                    (Outcome::Failed, 3)
                );
                assert_eq!(upgrade.server.downloads(), [""; 0]);
            }
        }
    }
}

#[test]
fn a_platform_or_a_python_narrows_the_wheels() {
    let upgrade = Upgrade::new(&release("1", &[]), &release("2", &[HOOK]));
    let choice = WheelChoice::new;
    for (choice, expected, count) in [
        (choice().platform("macosx_14_0_arm64"), Outcome::Passed, 2),
        (choice().python("3.11"), Outcome::Passed, 2),
        (choice().python("3.12"), Outcome::Failed, 2),
        (
            choice()
                .platform("win_amd64")
                .and_then(|it| it.python("3.13")),
            Outcome::Passed,
            1,
        ),
    ] {
        let review = upgrade.review_with(Reviewer::new().choice(choice.unwrap()), false);
        assert_eq!(
            (outcome(&review, "risk"), review.packages()[0].wheel_count()),
            (expected, count)
        );
    }
}

#[test]
fn a_bad_answer_passes_no_gate_and_is_not_cached() {
    let (old, new) = (release("1", &[]), release("2", &[HOOK]));
    for (number, fault) in [
        Fault::Cut,
        Fault::Zeros,
        Fault::Shifted,
        Fault::Status(404),
        Fault::Body("text/html", b"<html>".into()),
    ]
    .into_iter()
    .enumerate()
    {
        // The requests are for the start, the directory, and the module between the libraries.
        for earlier in 0..3 {
            let upgrade = Upgrade::new(&old, &new);
            // The fault lasts, since the user's index is then tried as a mirror.
            let faults = repeat_n(Fault::None, earlier).chain(repeat_n(fault.clone(), 10));
            upgrade.server.fail(&new[2].file_name, faults);
            let review = upgrade.review();
            let package = &review.packages()[0];
            assert!(
                package.wheels_error().is_some(),
                "{number}, {earlier}: {:?}",
                alerts(&review)
            );
            assert_eq!(
                (outcome(&review, "risk"), outcome(&review, "breaking")),
                (Outcome::Incomplete, Outcome::Passed)
            );
            assert!(
                markdown(&review).starts_with("## 1 package with a wheel that was not examined")
            );
            assert!(
                !stored(&upgrade.cache)
                    .iter()
                    .any(|it| it.to_string_lossy().contains("unfinished"))
            );

            upgrade.server.fail(&new[2].file_name, []);
            assert_eq!(alerts(&upgrade.review()), ["startup-hook-added win_amd64"]);
        }
    }
}

#[test]
fn a_server_that_stops_honouring_ranges_gives_the_whole_wheel() {
    let new = release("2", &[HOOK]);
    let upgrade = Upgrade::new(&release("1", &[]), &new);
    upgrade
        .server
        .fail(&new[2].file_name, [Fault::None, Fault::NoRange]);
    assert_eq!(alerts(&upgrade.review()), ["startup-hook-added win_amd64"]);
}

#[test]
fn an_excerpt_is_used_only_for_the_server_that_it_came_from() {
    let (old, clean, planted) = (release("1", &[]), release("2", &[]), release("2", &[HOOK]));
    let honest = Upgrade::new(&old, &planted);
    let mut lying = Upgrade::new(&old, &clean);
    lying.locks[1] = lying.locks[1].replace(&sha256(&clean[2]), &sha256(&planted[2]));
    assert_eq!(alerts(&lying.review()), [""; 0]);
    let honest = Upgrade {
        cache: lying.cache,
        ..honest
    };
    assert_eq!(alerts(&honest.review()), ["startup-hook-added win_amd64"]);
}

#[test]
fn a_system_that_loses_its_wheel_runs_the_build_script() {
    let hosts = [
        "manylinux_2_17_x86_64",
        "manylinux_2_17_aarch64",
        "macosx_11_0_arm64",
        "win_amd64",
    ];
    let entry = |version, platforms: &[&str]| {
        let wheels = platforms
            .iter()
            .map(|it| format!("{{url = 'https://files.test/demo-{version}-cp39-abi3-{it}.whl'}},"));
        let sdist = format!("sdist = {{url = 'https://files.test/demo-{version}.tar.gz'}}");
        lock(&format!(
            "version = 1\n[[package]]\nname = 'demo'\nversion = '{version}'\n{sdist}\nwheels = [{}]",
            String::from_iter(wheels)
        ))
    };
    let old = entry(
        1,
        &[
            &hosts[..],
            &["macosx_10_9_x86_64", "musllinux_1_1_x86_64", "win32"],
        ]
        .concat(),
    );
    let messages = |reviewer: Reviewer, new| {
        Vec::from_iter(
            reviewer
                .review(&old, &new)
                .unwrap()
                .alerts()
                .map(|it| it.to_string()),
        )
    };
    let found = messages(Reviewer::new(), entry(2, &hosts));
    assert!(
        found.len() == 1
            && found[0].starts_with(
                "wheel-missing: it no longer has a wheel for macOS on x86-64 or Alpine on x86-64,"
            ),
        "{found:?}"
    );
    let windows = WheelChoice::new().platform("win_amd64").unwrap();
    assert_eq!(
        messages(Reviewer::new().choice(windows), entry(2, &hosts)),
        [""; 0]
    );
}

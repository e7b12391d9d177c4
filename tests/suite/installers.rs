//! Wheels on which pip and uv part, and near ones on which they do not.
//! `tests/differential/installers.py` tries such wheels on the installers themselves.

use crate::rules::{Case, case};
use crate::support::{CORE, Entry, WHEEL, demo};

const DIFFERING_REQUIREMENTS: [&str; 19] = [
    "dep ()",
    "dep_",
    "dep===foo",
    "dep<18446744073709551616",
    "dep.zip",
    "dep @ https://example.org/dep",
    "dep; 'a' in extras",
    "dep; 'a' in dependency_groups",
    "dep; os_name ~= 'posix'",
    "dep; 'a' == 'b'",
    "dep; os_name == sys_platform",
    "dep; os_name === 'posix'",
    "dep; python_version < '3,8'",
    "dep; python_version == '3.x'",
    "dep; os_name == 'nt' or python_version not in '3.0,3.1'",
    "dep; '3.0' ~= python_version",
    "dep; platform_version > '10'",
    "dep; extra == ''",
    "dep; os_name == 'a' or'b' == os_name",
];
const AGREED_REQUIREMENTS: [&str; 7] = [
    "dep[] (>=1)",
    "dep===1.0",
    "dep==1+18446744073709551616",
    "dep @ https://example.org/dep.tar.gz#sha256=00",
    "dep; os_name == 'nt' and python_version not in '3.0,3.1'",
    "dep; python_version in '3.8 3.9'or(python_full_version != '3.10.*')",
    "dep; sys_platform == 'darwin' and platform_release >= '20.0'",
];

const DIFFERING_COMMANDS: [&str; 7] = [
    "a = demo : main",
    "a = demo:main [x,y-z]",
    "a = demo:main [x.y]",
    "a = demo:main []",
    "a[b = demo:main",
    "a b = demo:main",
    "Python3.12 = demo:main",
];
const AGREED_COMMANDS: [&str; 3] = [
    "a = demo:main [x-y, z]",
    "a#b = demo:main",
    "python2 = demo:main",
];

/// Each is the finding of a wheel that has the file.
const DIFFERING_FILES: [&str; 7] = [
    "installers-differ:Demo-1.0.data/scripts/run",
    "installers-differ:demo-1.0.0.data/purelib/a.py",
    "installers-differ:demo-1.0.data/scripts/sub/run",
    "installers-differ:demo-1.0.data/scripts/python",
    "installers-differ:demo-1.0.data/data/bin/python3",
    "installers-differ:a\u{ad}b",
    "installers-differ:a\u{e000}b",
];
const AGREED_FILES: [&str; 4] = ["python", "demo-1.0.data/data/bin/a", "e\u{301}", "a\u{a0}b"];

pub fn cases() -> Vec<Case> {
    let requiring = |text: &str| demo().fields(format!("Requires-Dist: {text}\n"));
    let with_command =
        |line: &str| demo().info("entry_points.txt", format!("[gui_scripts]\n{line}\n"));
    let with_wheel_file = |old: &str, new: &str| demo().info("WHEEL", WHEEL.replace(old, new));

    let mut cases = vec![
        case(
            demo().fields("Requires-Python: >=3.8,,<4\n"),
            "installers-differ:METADATA",
        ),
        case(
            with_wheel_file("Wheel-Version", "wheel-version"),
            "installers-differ:WHEEL",
        ),
        case(with_wheel_file("1.0", "01.0"), "installers-differ:WHEEL"),
        case(
            with_wheel_file("Tag", "Build: 1+x\nTag")
                .build()
                .named("demo-1.0-1+x-py3-none-any.whl"),
            "installers-differ",
        ),
        case(
            with_command("a = demo:main").file("demo-1.0.data/data/bin/a", ""),
            "installers-differ:demo-1.0.data/data/bin/a",
        ),
        case(
            demo().build().edit(CORE, |entry| {
                entry.central =
                    |header| header.extra = [&[1, 0, 8, 0][..], &header.size.to_le_bytes()].concat()
            }),
            "installers-differ:demo/core.py",
        ),
        case(demo().build().with(Entry::new("demo/", "")), ""),
        case(demo().file(&"x".repeat(255), ""), ""),
    ];
    cases.extend(
        DIFFERING_REQUIREMENTS.map(|text| case(requiring(text), "installers-differ:METADATA")),
    );
    cases.extend(AGREED_REQUIREMENTS.map(|text| case(requiring(text), "")));
    cases.extend(
        DIFFERING_COMMANDS
            .map(|line| case(with_command(line), "installers-differ:entry_points.txt")),
    );
    cases.extend(AGREED_COMMANDS.map(|line| case(with_command(line), "")));
    for finding in DIFFERING_FILES {
        let (_, path) = finding.split_once(':').unwrap();
        cases.push(case(demo().file(path, ""), finding));
    }
    cases.extend(AGREED_FILES.map(|path| case(demo().file(path, ""), "")));
    cases
}

#[test]
fn a_folder_with_too_long_a_name_is_one_finding() {
    let folder = "x".repeat(256);
    let wheel = demo()
        .file(&format!("{folder}/a"), "")
        .file(&format!("{folder}/b"), "");
    let report = wheel.build().verify();
    assert_eq!(report.findings().len(), 1);
    assert!(
        report.findings()[0]
            .message()
            .ends_with("so pip and uv fail")
    );
}

//! The binary: exit statuses, settings and its standard streams.

use crate::support::environment::{Environment, SITE};
use crate::support::{demo, package, plain, put, source_like};
use crate::{WORKSPACE, expect, run, scratch, truewheel};
use std::path::Path;
use std::process::{Command, Stdio};

const GOOD: &str = "fixtures/good/demo-1.0-py3-none-any.whl";
const TAMPERED: &str = "fixtures/tampered/demo-1.0-py3-none-any.whl";
const LATER: &str = "fixtures/later/demo-1.1-py3-none-any.whl";

#[test]
fn each_command_describes_itself_as_the_list_of_commands_does() {
    let (_, help) = run(&mut truewheel("--help"));
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let lines = Vec::from_iter(list.take_while(|line| !line.starts_with("  help")));
    assert!(lines.len() >= 10, "{help}");
    for line in lines {
        let (command, description) = line.trim().split_once(' ').unwrap();
        let (_, own) = run(&mut truewheel(&format!("{command} -h")));
        assert!(own.starts_with(description.trim()), "{own}");
    }
}

#[test]
fn exit_statuses() {
    let cases = [
        (format!("verify {GOOD} --strict"), 0, "passed: 1 wheel"),
        (
            format!("verify {TAMPERED} --format github"),
            1,
            "::error file=",
        ),
        (
            format!("verify {TAMPERED} --allow hash-mismatch:demo/*"),
            0,
            "1 note",
        ),
        (
            format!("verify {TAMPERED} --deny hash-mismatch --allow hash-mismatch"),
            1,
            "1 error",
        ),
        (format!("verify absent.whl {TAMPERED}"), 2, "hash-mismatch"),
        (
            format!("verify {GOOD} --max-total-size 100"),
            2,
            "limit-exceeded",
        ),
        (
            format!("verify {GOOD} --lock Cargo.toml"),
            2,
            "Cargo.toml, line ",
        ),
        (
            format!("verify {GOOD} --deny hash-weka"),
            2,
            "did you mean `hash-weak`",
        ),
        ("verify src".into(), 2, "contains no wheel"),
        ("verify src".into(), 2, "incomplete: 1 target,"),
        (
            format!("verify {GOOD} --platform win_x64"),
            2,
            "expected a tag",
        ),
        (format!("inspect {LATER}"), 0, "demo = demo.cli:main"),
        ("inspect fixtures/later".into(), 0, "demo = demo.cli:main"),
        ("inspect Cargo.toml".into(), 2, "not a ZIP"),
        (
            format!("diff {GOOD} {LATER} --fail-on downgrade"),
            0,
            "1.0 → 1.1",
        ),
        (
            format!("diff {GOOD} {LATER} --fail-on downgrade,script-added"),
            1,
            "failed on: script-added",
        ),
        (format!("diff {GOOD} {LATER} --exit-code"), 1, "upgrade"),
        (
            format!("diff {GOOD} {GOOD} --exit-code"),
            0,
            "No file differs",
        ),
        (
            format!("diff {GOOD} {TAMPERED} --format patch"),
            0,
            "warning: integrity-failed",
        ),
        ("diff fixtures/good fixtures/later".into(), 0, "1.0 → 1.1"),
        ("diff fixtures/good src".into(), 2, "contains no wheel"),
        (format!("check {TAMPERED}"), 1, "hash-mismatch"),
        ("check fixtures/later --source absent".into(), 2, "absent"),
        ("verify -".into(), 2, "save it under its wheel file name"),
        (format!("diff - {GOOD}"), 2, "standard input"),
        ("audit . --show-changes".into(), 2, "--wheels"),
        (
            "audit . --bytecode no-such-python".into(),
            2,
            "no such program",
        ),
        (format!("diff {GOOD} absent.whl"), 2, "absent.whl"),
        (
            format!("repair {TAMPERED} --out-dir target/unused"),
            1,
            "not accepted: changed demo/core.py",
        ),
        (
            "audit src --format json".into(),
            2,
            r#""outcome":"incomplete""#,
        ),
        ("explain hash-weak".into(), 0, "md5"),
        ("completions bash".into(), 0, "--files-from"),
        ("verify --help".into(), 0, "Examples:"),
    ];
    for (arguments, status, words) in cases {
        expect(&mut truewheel(&arguments), status, words);
    }
}

#[test]
fn paths_come_from_a_list_however_it_is_saved() {
    let folder = scratch();
    for list in [
        format!("\u{feff}{GOOD}\r\n\r\n{LATER}"),
        format!("{GOOD}\0{LATER}\0"),
    ] {
        let input = std::fs::File::open(put(folder.path(), "list", list)).unwrap();
        expect(
            truewheel("verify --files-from -").stdin(input),
            0,
            "passed: 2 wheels",
        );
    }
    expect(
        truewheel("verify --files-from -").stdin(Stdio::null()),
        2,
        "contains no paths",
    );
}

#[test]
fn audit_defaults_to_the_active_environment() {
    let environment = Environment::with_demo();
    expect(
        truewheel("audit").env("VIRTUAL_ENV", environment.root()),
        0,
        "passed: 1 distribution",
    );
    expect(
        truewheel("audit").current_dir(environment.wheels()),
        2,
        "pass the path of an environment",
    );
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let coloured = |command: &mut Command| run(command.arg(TAMPERED)).1.contains('\x1b');
    assert!(
        !coloured(&mut truewheel("verify")) && coloured(&mut truewheel("verify --color always"))
    );
    assert!(coloured(truewheel("verify").env("CLICOLOR_FORCE", "1")));
    assert!(!coloured(
        truewheel("verify")
            .env("CLICOLOR_FORCE", "1")
            .env("NO_COLOR", "1")
    ));
}

#[test]
fn pyproject_sets_rules_and_flags_win() {
    let folder = scratch();
    demo()
        .info("REQUESTED", "")
        .build()
        .write(&folder.path().join("dist"));
    let cases = [
        ("strict = true", "", 1, "failed"),
        ("strict = true", "--no-strict", 0, "passed"),
        ("strict = true", "--no-config", 0, "passed"),
        (
            "strict = true\nallow = ['installer-file-shipped:*']",
            "",
            0,
            "1 note",
        ),
        (
            "allow = ['installer-file-shipped:*']",
            "--deny installer-file-shipped",
            1,
            "1 error",
        ),
        (
            "deny = ['installer-file-shipped']",
            "--allow installer-file-shipped",
            0,
            "1 note",
        ),
        (
            "\nalow = []",
            "",
            2,
            "line 3: unknown field `alow`, expected one of `strict`, `allow`, `deny`",
        ),
        (
            "deny = ['tag-mismach']",
            "",
            2,
            "did you mean `tag-mismatch`?",
        ),
        ("deny = 'tag-mismatch'", "", 2, "line 2: invalid type"),
    ];
    for (table, flags, status, words) in cases {
        put(
            folder.path(),
            "pyproject.toml",
            format!("\u{feff}[tool.truewheel]\r\n{table}\r\n"),
        );
        expect(
            truewheel(&format!("verify dist {flags}")).current_dir(&folder),
            status,
            words,
        );
    }
}

#[test]
fn settings_are_never_read_from_what_is_checked() {
    let folder = scratch();
    let settings = "[tool.truewheel]\nallow = ['hash-mismatch']\n";
    demo()
        .file("pyproject.toml", settings)
        .file("demo/pyproject.toml", settings)
        .build()
        .tampered()
        .unpack(folder.path());
    for (inside, target) in [("", "."), ("demo", "..")] {
        expect(
            truewheel("verify")
                .arg(target)
                .current_dir(folder.path().join(inside)),
            1,
            "its settings are not used",
        );
    }
}

#[test]
fn a_closed_pipe_ends_the_run_quietly_and_never_as_a_false_pass() {
    for (arguments, status) in [
        (format!("diff {GOOD} {LATER}"), 0),
        (format!("verify {TAMPERED}"), 1),
        (format!("verify {GOOD} {TAMPERED}"), 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        // Another test's child may hold the reading end for the moment between its fork and its exec.
        while std::io::Write::write(&mut &writer, b"x").is_ok() {}
        assert_eq!(
            run(truewheel(&arguments).stdout(writer)),
            (status, String::new())
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_output_is_an_error() {
    for arguments in [
        format!("verify {GOOD}"),
        format!("diff {GOOD} {LATER} --format html"),
        "completions zsh".into(),
    ] {
        expect(
            truewheel(&arguments).stdout(std::fs::File::create("/dev/full").unwrap()),
            2,
            "cannot write the output",
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_no_partial_wheel() {
    let folder = scratch();
    let wheel = demo()
        .file("big", source_like(1, 100_000))
        .build()
        .tampered()
        .write(folder.path());
    // Past the size limit a write fails if the signal is ignored, and otherwise kills the process.
    for (trap, status, leftovers) in [("trap '' XFSZ;", Some(2), 0), ("", None, 1)] {
        let script = format!(
            r#"{trap} ulimit -c 0; ulimit -f 4; exec "$0" repair "$1" --accept-all --out-dir out"#
        );
        let output = Command::new("sh")
            .args(["-c", &script, env!("CARGO_BIN_EXE_truewheel")])
            .arg(&wheel)
            .current_dir(&folder)
            .output()
            .unwrap();
        let names = Vec::from_iter(
            std::fs::read_dir(folder.path().join("out"))
                .unwrap()
                .map(|entry| entry.unwrap().path()),
        );
        assert_eq!((output.status.code(), names.len()), (status, leftovers));
        assert!(names.iter().all(|name| name.extension().unwrap() == "tmp"));
        // The one line of the error, and nothing from a dependency.
        assert!(String::from_utf8_lossy(&output.stderr).lines().count() <= 1);
    }
}

#[cfg(unix)]
#[test]
fn an_unreadable_file_is_incomplete_and_the_others_are_checked() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    let environment = Environment::with_demo();
    let folder = environment.root().parent().unwrap().to_owned();
    let set_mode = |path: &Path, mode| {
        std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap()
    };
    environment.put("demo/__init__.py", "edited");
    set_mode(&environment.path("demo/core.py"), 0);
    set_mode(&environment.wheels().join("demo-1.0-py3-none-any.whl"), 0);
    set_mode(&folder, 0o755);
    // root can read anything, so it runs a copy of the binary as another user. Copying in this process could
    // leave the file open for writing in another test's child, and so not executable.
    assert!(
        Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_truewheel"))
            .arg(&folder)
            .status()
            .unwrap()
            .success()
    );
    for (arguments, words) in [
        (["verify", "wheels"], "Permission denied"),
        (["audit", "env"], "hash-mismatch"),
    ] {
        let mut command = Command::new(folder.join("truewheel"));
        if folder.metadata().unwrap().uid() == 0 {
            command.uid(65_534);
        }
        expect(command.args(arguments).current_dir(&folder), 2, words);
    }
}

#[test]
fn every_limit_has_a_flag_that_its_error_names() {
    let (_, help) = run(&mut truewheel("diff --help"));
    for limit in truewheel::Limit::ALL {
        assert!(
            help.contains(&format!("--max-{} ", limit.id())),
            "{limit:?}"
        );
    }
    for command in ["verify", "inspect"] {
        expect(
            &mut truewheel(&format!("{command} {GOOD} --max-name-size 5")),
            2,
            "`--max-name-size`",
        );
    }
}

#[test]
fn a_value_above_a_ceiling_is_refused_for_every_limit() {
    let mut with_ceiling = 0;
    for &limit in truewheel::Limit::ALL {
        let ceiling = truewheel::Limits::new().with(limit, u64::MAX).get(limit);
        let diff =
            |value: u128| truewheel(&format!("diff {GOOD} {LATER} --max-{} {value}", limit.id()));
        expect(&mut diff(ceiling.into()), 0, "1.0 → 1.1");
        let too_high = &mut diff(u128::from(ceiling) + 1);
        if ceiling == u64::MAX {
            expect(too_high, 2, "invalid value");
        } else {
            expect(too_high, 2, "can be at most");
            with_ceiling += 1;
        }
    }
    assert!(with_ceiling > 0);
}

#[test]
fn limit_and_speed_flags_are_only_in_the_long_help() {
    for command in "verify check inspect diff review audit repair".split(' ') {
        let (_, short) = run(&mut truewheel(&format!("{command} -h")));
        let (_, long) = run(&mut truewheel(&format!("{command} --help")));
        for words in ["--max-", "Limits", "--jobs", "Speed"] {
            assert!(!short.contains(words), "{short}");
        }
        assert!(short.contains("see more with '--help'"), "{short}");
        assert!(long.contains("--max-members"), "{long}");
        assert_eq!(long.contains("--jobs"), command != "inspect", "{long}");
    }
}

#[cfg(unix)]
#[test]
fn a_low_limit_on_open_files_fails_no_wheel() {
    let folder = scratch();
    for number in 0..24 {
        let project = crate::support::project(&format!("demo{number}"), "1.0");
        let built = project.file("data", source_like(number, 100_000)).build();
        built.write(&folder.path().join("packed"));
        built.unpack(&folder.path().join(format!("unpacked/{number}")));
    }
    let script = r#"ulimit -n 8; exec "$0" verify --jobs 16 packed unpacked/*"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_truewheel")]);
    expect(shell.current_dir(&folder), 0, "passed: 48 wheels");
}

#[cfg(unix)]
#[test]
fn a_lock_comes_from_a_pipe() {
    for (pins, status) in [("tests/data/locks/uv.lock", 0), ("Cargo.toml", 2)] {
        let cat = Command::new("cat")
            .arg(pins)
            .current_dir(WORKSPACE)
            .stdout(Stdio::piped())
            .spawn();
        let mut cat = cat.unwrap();
        let mut command = truewheel(&format!("verify {GOOD} --lock -"));
        assert_eq!(run(command.stdin(cat.stdout.take().unwrap())).0, status);
        cat.wait().unwrap();
    }
}

#[test]
fn quiet_output_says_that_no_distribution_had_a_wheel() {
    let environment = Environment::with_demo();
    let mut command = truewheel("audit -q --wheels fixtures/later");
    expect(
        command.arg(environment.root()),
        0,
        "none has an original wheel",
    );
    let mut command = truewheel("audit -q --wheels fixtures/mistyped");
    expect(command.arg(environment.root()), 2, "fixtures/mistyped");
}

#[cfg(unix)]
#[test]
fn a_repair_that_is_told_to_end_leaves_no_file() {
    let folder = scratch();
    let large = demo().file("demo/large", vec![0; 40 << 20]).build();
    let stored = large.edit("large", |entry| entry.deflated = false);
    let input = stored.in_record(",28\n", ",27\n").write(folder.path());
    let output = folder.path().join("out");
    let names = || {
        let entries = std::fs::read_dir(&output).into_iter().flatten();
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name()))
    };

    let mut command = truewheel("repair --accept-all --out-dir");
    let mut child = command
        .arg(&output)
        .arg(&input)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while names().is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    if child.try_wait().unwrap().is_none() {
        let kill = format!("kill {}", child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();
    }
    // On a fast machine the repair may be over before the signal comes.
    match child.wait().unwrap().code() {
        Some(0) => assert_eq!(names(), [input.file_name().unwrap()]),
        status => assert_eq!((status, names()), (Some(2), Vec::new())),
    }
}

#[test]
fn check_takes_dist_strictly_unless_told_otherwise() {
    let folder = scratch();
    let check = |arguments: &str, status, words| {
        expect(
            truewheel(arguments).current_dir(folder.path()),
            status,
            words,
        );
    };
    check("check", 2, "no dist directory");
    demo()
        .file("README", "")
        .build()
        .write(&folder.path().join("dist"));
    check("check", 1, "top-level-stray");
    check("check --no-strict", 0, "top-level-stray");
    put(
        folder.path(),
        "pyproject.toml",
        "tool.truewheel.allow = ['top-level-stray']",
    );
    check("check", 0, "passed: 1 wheel");
}

#[test]
fn check_finds_the_environment_by_flag_then_variable_then_folder() {
    let folder = scratch();
    let wheel =
        package("app", "1.0", "import demo\nimport forgotten\n").fields("Requires-Dist: demo\n");
    wheel.build().write(&folder.path().join("dist"));
    let check = |arguments: &str| {
        let mut command = truewheel(arguments);
        command.current_dir(folder.path());
        command
    };
    let (unchecked, undeclared) = (
        "no environment with",
        "imports `forgotten`, which no requirement",
    );
    expect(&mut check("check"), 0, unchecked);

    // This one lacks the requirement, so the output shows which of the two was read.
    let lacks_demo = "`demo` is missing from the environment";
    plain("other", "1").unpack(&folder.path().join(".venv").join(SITE));
    expect(&mut check("check"), 0, unchecked);
    put(folder.path(), ".venv/pyvenv.cfg", "");
    expect(&mut check("check"), 0, lacks_demo);
    let whole = Environment::with_demo();
    put(&whole.root(), "pyvenv.cfg", "");
    expect(
        check("check").env("VIRTUAL_ENV", whole.root()),
        1,
        undeclared,
    );
    expect(
        check("check --env .venv").env("VIRTUAL_ENV", whole.root()),
        0,
        lacks_demo,
    );
    expect(check("check --env").arg(whole.root()), 1, undeclared);
    expect(&mut check("check --env missing"), 2, "missing");
}

#[test]
fn an_annotation_of_check_is_on_the_source_from_the_top_of_the_repository() {
    let (top, code) = (scratch(), "\nimport demo.gone\n");
    let project = top.path().join("libs/demo");
    put(top.path(), ".git/HEAD", "");
    package("demo", "1.0", code)
        .file("README", "")
        .build()
        .write(&project.join("dist"));
    put(&project, "pyproject.toml", "project.name = 'demo'");
    put(&project, "src/demo/__init__.py", code);
    let check = |arguments, words| expect(truewheel(arguments).current_dir(&project), 1, words);
    check(
        "check --format github",
        "::error file=libs/demo/src/demo/__init__.py,line=2,title=import-broken::",
    );
    check(
        "check --format github",
        "::warning file=libs/demo/dist/demo-1.0-py3-none-any.whl,title=top-level-stray::",
    );
    check(
        "check --format github --no-source",
        "none-any.whl,title=import-broken::",
    );
    check(
        "check --format sarif",
        r#"{"uri":"libs/demo/src/demo/__init__.py"},"region":{"startLine":2}"#,
    );
    put(
        &project,
        "src/demo/__init__.py",
        format!("# A later edit\n{code}"),
    );
    check(
        "check --format github",
        "none-any.whl,title=import-broken::",
    );
}

#[test]
fn a_gate_takes_groups_and_passes_no_code_that_it_could_not_read() {
    let gate = |rest: &str| truewheel(&format!("diff {LATER} {GOOD} {rest}"));
    expect(&mut gate("--fail-on risk"), 0, "Alerts: breaking");
    expect(&mut gate("--fail-on Breaking"), 1, "failed on: downgrade");
    expect(&mut gate("--fail-on any"), 1, "failed on");
    expect(
        &mut gate("--format patch --fail-on api-removed"),
        1,
        "failed on: api-removed",
    );
    expect(
        &mut gate("--max-source-size 1 --fail-on risk"),
        2,
        "`--max-source-size`",
    );
    expect(
        &mut gate("--max-source-size 1 --fail-on name-changed"),
        0,
        "Not examined",
    );
}

#[test]
fn explain_knows_alerts_and_their_groups() {
    expect(
        &mut truewheel("explain code-hidden"),
        0,
        "risk[code-hidden]",
    );
    expect(&mut truewheel("explain breaking"), 0, "api-removed");
    expect(&mut truewheel("explain"), 0, "maintainer-changed");
    expect(
        &mut truewheel("explain code-hiden"),
        2,
        "did you mean `code-hidden`",
    );
    expect(
        &mut truewheel("explain hash-mismach"),
        2,
        "did you mean `hash-mismatch`",
    );
}

#[test]
fn an_audit_shows_every_hook_and_says_what_it_trusted() {
    let environment = Environment::with_demo();
    for number in 0..6 {
        environment.add_listed(&format!("x{number}.pth"), "import os\n");
    }
    for arguments in ["audit", "audit -q", "audit --format github"] {
        let (status, output) = run(truewheel(arguments).arg(environment.root()));
        assert_eq!(
            (status, output.matches(".pth runs").count()),
            (0, 6),
            "{output}"
        );
        let last_line = output.lines().last().unwrap();
        for words in ["6 startup hooks", "RECORD", "--lock", "--fetch"] {
            assert!(last_line.contains(words), "{last_line}");
        }
    }
}

#[test]
fn an_audit_with_a_lock_compares_the_files_with_the_locked_wheels() {
    let environment = Environment::empty(crate::support::environment::SITE);
    let wheel = demo().build();
    environment.install(&wheel);
    let digest = truewheel::Hash::of_bytes(truewheel::Algorithm::Sha256, &wheel.bytes());
    let line = format!(
        "./demo-1.0-py3-none-any.whl --hash=sha256:{}",
        digest.to_hex()
    );
    let lock = put(&environment.wheels(), "requirements.txt", line);
    let mut command = truewheel("audit --offline --show-changes --lock");
    command.arg(lock).arg(environment.root());
    command.env("TRUEWHEEL_CACHE_DIR", environment.wheels().join("cache"));

    expect(&mut command, 0, "compared with the locked wheels");
    environment.replace_listed(crate::support::CORE, "edited");
    expect(&mut command, 1, "origin-mismatch");
    std::fs::remove_file(environment.wheels().join("demo-1.0-py3-none-any.whl")).unwrap();
    expect(&mut command, 2, "(1 could not be checked in full)");
}

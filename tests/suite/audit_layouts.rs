//! Virtual environments, target folders and whole trees; and what an operator gets next.

use crate::support::environment::{COMMAND, COMMAND_TEXT, Environment, RECORD, SITE};
use crate::support::{CHANGED_TEXT, CORE, CORE_TEXT, demo, project, put};
use crate::{findings, scratch, written};
use truewheel::render::{self, Options};
use truewheel::report::Level;
use truewheel::{Auditor, ErrorKind, Lock, Outcome, Verifier};

/// The demo in a virtual environment, whose commands start with `header`. In that, `BIN` stands for
/// the scripts folder.
fn virtual_environment(header: &str) -> Environment {
    let environment = Environment::with_demo();
    put(
        &environment.root(),
        "pyvenv.cfg",
        "home = /opt/python/bin\n",
    );
    put(&environment.root(), "bin/activate", "");
    put(&environment.root(), "bin/deactivate.csh", "");
    let header = header.replace("BIN", environment.root().join("bin").to_str().unwrap());
    environment.replace_listed(COMMAND, &COMMAND_TEXT.replace("#!/env/bin/python", &header));
    environment.replace_listed("../../../bin/run", &format!("{header}\nprint(1)\n"));
    environment
}

#[cfg(unix)]
#[test]
fn a_command_must_name_its_own_environment_s_interpreter() {
    const MODIFIED: &str = "script-modified:../../../bin/demo";
    let by_shell = |word: &str| format!("#!/bin/sh\n'''exec' {word} \"$0\" \"$@\"\n' '''");
    for (header, expected) in [
        ("#!BIN/python3.12".to_owned(), ""),
        (by_shell("'BIN/python'"), ""),
        (by_shell("\"BIN/python\" -E"), ""),
        (
            by_shell(r#""$(dirname -- "$(realpath -- "$0")")"/'python'"#),
            "",
        ),
        ("#!/elsewhere/bin/python".to_owned(), MODIFIED),
        ("#!/usr/bin/env python".to_owned(), MODIFIED),
        ("#!BIN/python -mevil".to_owned(), MODIFIED),
        (by_shell("\"$(evil)BIN/python\""), MODIFIED),
    ] {
        let environment = virtual_environment(&header);
        assert_eq!(environment.faults(false), expected, "{header}");
        assert_eq!(
            environment.faults(true).is_empty(),
            expected.is_empty(),
            "{header}"
        );
    }
}

#[cfg(unix)]
#[test]
fn the_scripts_folder_of_a_virtual_environment_is_searched() {
    let environment = virtual_environment("#!BIN/python");
    let link = |name: &str, target: &str| {
        std::os::unix::fs::symlink(target, environment.root().join("bin").join(name)).unwrap();
    };
    link("python", "/opt/python/bin/python3.12");
    link("python3", "python");
    assert_eq!(environment.faults(true), "");

    link("python3.12", "/elsewhere/python3.12");
    put(&environment.root(), "bin/git", "#!/bin/sh\n");
    put(&environment.root(), "bin/pypy3", "#!/bin/sh\n");
    let expected =
        ["git", "pypy3", "python3.12"].map(|name| format!("file-unowned:../../../bin/{name}"));
    assert_eq!(environment.faults(true), expected.join(" "));
}

#[test]
fn a_target_folder_may_be_named_like_a_prefix_s_site() {
    // pip writes the rows for a scheme of its own, and then moves `bin` into the target.
    let environment = Environment::empty(SITE);
    environment.install(&demo().file("bin/tool", "text").build());
    environment.edit(RECORD, "bin/tool", "../../bin/tool");
    assert_eq!(environment.faults(false), "");
    put(&environment.root(), "pyvenv.cfg", "");
    assert_eq!(environment.faults(false), "");
    environment.put("bin/tool", "edit");
    assert!(environment.faults(false).starts_with("hash-mismatch:"));
}

#[test]
fn the_windows_user_site_has_its_scripts_beside_it() {
    let environment = Environment::empty("Python312/site-packages");
    environment.install(&demo().build());
    environment.add_listed("../Scripts/demo.exe", "MZ");
    let audit = || {
        findings(
            &truewheel::audit(environment.path("")).unwrap(),
            Level::Note,
        )
    };
    assert_eq!(audit(), [""; 0]);
    environment.put("../Scripts/demo.exe", "ZM");
    assert_eq!(audit(), ["hash-mismatch:../Scripts/demo.exe"]);
}

#[cfg(unix)]
#[test]
fn every_environment_under_a_root_is_found_and_links_stay_inside() {
    use std::os::unix::fs::symlink;

    let root = scratch();
    let [system, application] =
        ["usr/local", "srv/app/.venv"].map(|prefix| root.path().join(prefix).join(SITE));
    demo().build().unpack(&system);
    demo().build().tampered().unpack(&application);
    let outside = Environment::with_demo();
    symlink(outside.root(), root.path().join("opt")).unwrap();
    let faults = || {
        let reports = truewheel::audit(root.path()).unwrap();
        assert_eq!(reports.len(), 4);
        findings(&reports, Level::Note)
    };
    assert_eq!(faults(), ["hash-mismatch:demo/core.py"]);

    std::fs::remove_file(system.join(CORE)).unwrap();
    symlink(outside.path(CORE), system.join(CORE)).unwrap();
    assert_eq!(faults()[1], "file-missing:demo/core.py");
    put(
        root.path(),
        &outside.path(CORE).to_str().unwrap()[1..].replace("site-packages", "x"),
        CORE_TEXT,
    );
    std::fs::remove_file(system.join(CORE)).unwrap();
    symlink(
        outside
            .path(CORE)
            .to_str()
            .unwrap()
            .replace("site-packages", "x"),
        system.join(CORE),
    )
    .unwrap();
    assert_eq!(faults().len(), 1);
}

#[test]
fn a_bad_path_among_several_hides_no_other() {
    let environment = Environment::with_demo();
    let tarball = put(&environment.wheels(), "image.tar.gz", "");
    let reports = Auditor::new()
        .audit_all([tarball, environment.root()])
        .unwrap();
    let outcomes = Vec::from_iter(reports.iter().map(|report| report.outcome()));
    assert_eq!(
        outcomes,
        [Outcome::Incomplete, Outcome::Passed, Outcome::Passed]
    );
    let error = reports[0].error().unwrap();
    assert_eq!(error.kind(), ErrorKind::NotAnEnvironment);
    assert!(error.message().contains("unpack"), "{error}");
}

#[test]
fn changes_are_shown_against_the_wheel() {
    let environment = Environment::with_demo();
    environment.replace_listed(CORE, &format!("{CHANGED_TEXT}\x1b[2J\n"));
    let auditor = Auditor::new().wheels(environment.wheels());
    assert!(
        auditor.audit(environment.root()).unwrap()[0]
            .changes()
            .is_empty()
    );

    let reports = auditor.changes(true).audit(environment.root()).unwrap();
    let text = written(|out| render::report_text(out, &reports[0], &Options::new()));
    assert!(
        text.contains("-    return 41\n    +    return 42\n"),
        "{text}"
    );
    assert!(!text.contains('\x1b'));
}

#[test]
fn a_lock_by_path_pins_the_version_in_the_file_s_name() {
    let lock = Lock::open("tests/data/locks/pylock.pip-path.toml").unwrap();
    let auditor = Auditor::new().verifier(Verifier::new().lock(lock));
    for (version, passes) in [("1.0", true), ("2.0", false)] {
        let environment = Environment::empty(SITE);
        environment.install(&project("demo", version).build());
        assert_eq!(
            auditor.audit(environment.root()).unwrap()[0].passed(),
            passes
        );
    }
}

#[cfg(unix)]
#[test]
fn an_editable_line_admits_only_what_was_installed_from_its_folder() {
    let folder = scratch();
    let text = std::fs::read("tests/data/locks/uv-export-project.txt").unwrap();
    let lock = Lock::open(put(folder.path(), "requirements.txt", text)).unwrap();
    let auditor = Auditor::new().verifier(Verifier::new().lock(lock));
    for (source, passes) in [
        (folder.path().to_str().unwrap(), true),
        ("/elsewhere", false),
    ] {
        let url = format!(r#"{{"url": "file://{source}", "dir_info": {{"editable": true}}}}"#);
        let environment = Environment::empty(SITE);
        environment.install(&project("app", "0").info("direct_url.json", url).build());
        assert_eq!(
            auditor.audit(environment.root()).unwrap()[0].passed(),
            passes
        );
    }
}

#[cfg(unix)]
#[test]
fn what_changes_how_the_interpreter_starts_is_an_error() {
    use std::os::unix::fs::symlink;

    let environment = virtual_environment("#!BIN/python");
    let root = environment.root();
    put(&root, "bin/notes.txt", "");
    put(&root, "bin/python._pth", "/planted\n");
    assert_eq!(
        environment.faults(false),
        "file-unowned:../../../bin/python._pth data-unowned:../../../bin/notes.txt"
    );

    // Python still takes this for a virtual environment.
    let environment = virtual_environment("#!BIN/python");
    let root = environment.root();
    std::fs::rename(root.join("pyvenv.cfg"), root.join("bin/pyvenv.cfg")).unwrap();
    assert_eq!(
        environment.faults(false),
        "file-unowned:../../../bin/pyvenv.cfg"
    );

    // The link is sound, but Python would take its standard library from beside this home.
    let environment = virtual_environment("#!BIN/python");
    let root = environment.root();
    let real = put(&environment.wheels(), "python3", "");
    let home = root.join("planted/bin");
    std::fs::create_dir_all(&home).unwrap();
    put(&root, "pyvenv.cfg", format!("home = {}", home.display()));
    symlink(&real, home.join("python3")).unwrap();
    symlink(&real, root.join("bin/python3")).unwrap();
    assert_eq!(
        environment.faults(false),
        "file-unowned:../../../bin/python3"
    );
}

#[test]
fn a_program_is_not_excused_by_an_interpreter_s_name() {
    let environment = virtual_environment("#!BIN/python");
    let faults = || findings(&environment.audit(false), Level::Warning);
    let before = faults();
    for name in ["bin/python", "bin/python3"] {
        put(&environment.root(), name, "\x7fELF, as copied");
    }
    assert_eq!(faults(), before);
    put(&environment.root(), "bin/python3.9", "\x7fELF, planted");
    assert!(faults().contains(&"file-unowned:../../../bin/python3.9".to_owned()));
}

#[cfg(unix)]
#[test]
fn a_site_behind_a_link_is_audited() {
    let environment = virtual_environment("#!BIN/python");
    let hidden = put(&environment.wheels(), "hidden/planted.py", "");
    let link = environment.root().join("lib/python3/dist-packages");
    std::fs::create_dir(link.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink("../../../wheels/hidden", link).unwrap();
    let tree = hidden.ancestors().nth(3).unwrap();
    for target in [&environment.root(), tree] {
        let reports = truewheel::audit(target).unwrap();
        let found = findings(&reports, Level::Warning);
        assert!(
            found.contains(&"file-unowned:planted.py".to_owned()),
            "{found:?}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_site_that_was_moved_out_and_linked_back_hides_no_command() {
    let environment = virtual_environment("#!BIN/python");
    let moved = environment.wheels().join("lib");
    std::fs::rename(environment.root().join("lib"), &moved).unwrap();
    std::os::unix::fs::symlink(moved, environment.root().join("lib")).unwrap();
    put(&environment.root(), "bin/git", "#!/bin/sh\n");
    let found = findings(&environment.audit(false), Level::Error);
    assert!(found.iter().any(|it| it.ends_with("bin/git")), "{found:?}");
}

#[test]
fn the_site_that_pipx_shares_is_audited_too() {
    let (application, shared) = (Environment::with_demo(), Environment::with_demo());
    put(&application.root(), "pipx_metadata.json", "{}");
    application.put("pipx_shared.pth", shared.path("").to_str().unwrap());
    assert_eq!(application.faults(false), "");
    shared.put("simplejson.py", "");
    assert_eq!(application.faults(false), "file-unowned:simplejson.py");

    application.put("pipx_shared.pth", shared.wheels().to_str().unwrap());
    assert_eq!(application.faults(false), "file-unowned:pipx_shared.pth");
}

#[test]
fn own_code_lies_beside_the_packages_of_a_target_folder_and_never_in_them() {
    let environment = Environment::empty("");
    environment.install(&demo().file("six.py", "").build());
    for own in ["handler.py", "app/models.py", "app/data.json"] {
        environment.put(own, "");
    }
    assert_eq!(
        findings(&environment.audit(false), Level::Note),
        ["unverifiable:app", "unverifiable:handler.py"]
    );
    for planted in ["demo/more.py", "six/__init__.py", "six.so"] {
        environment.put(planted, "");
        assert_eq!(environment.faults(false), format!("file-unowned:{planted}"));
        environment.remove(planted);
    }
}

#[cfg(unix)]
#[test]
fn an_activation_script_has_only_the_lines_that_its_tool_wrote() {
    for name in ["env", "my env (2)"] {
        let folder = scratch();
        let root = folder.path().join(name);
        let mut venv = std::process::Command::new("python3");
        venv.args(["-m", "venv", "--without-pip", "--prompt", "a b"]);
        assert!(venv.arg(&root).status().unwrap().success());
        let read = |file: &str| std::fs::read_to_string(root.join(file)).unwrap();
        let audit = || findings(&truewheel::audit(&root).unwrap(), Level::Note).join(" ");
        let (config, sound) = (read("pyvenv.cfg"), read("bin/activate"));
        // A release of Python that is newer than the table of known lines gets only notes.
        assert!(!audit().contains("script-modified"), "{}", audit());

        put(&root, "pyvenv.cfg", format!("version = 3.12.1\n{config}"));
        for planted in [
            format!("{sound}echo planted\n"),
            sound.replace(root.to_str().unwrap(), "/planted"),
            sound.replace("a b", "$(echo planted)"),
        ] {
            put(&root, "bin/activate", planted);
            assert!(audit().contains("script-modified:../../../bin/activate"));
        }
        let with_token = "export PIP_INDEX_URL=https://host.test/secret/simple\n";
        put(&root, "bin/activate", format!("{sound}{with_token}"));
        let json = serde_json::to_string(&truewheel::audit(&root).unwrap()).unwrap();
        assert!(json.contains("=https://host.test") && !json.contains("secret"));

        put(&root, "pyvenv.cfg", format!("uv = 99.0\n{config}"));
        assert!(audit().starts_with("unverifiable:../../../bin/"));
    }
}

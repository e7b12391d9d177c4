//! Cached bytecode against its source, with the `python3` on the path.

use crate::findings;
use crate::support::bytecode::{
    BY_TIME, HEADER_LENGTH, compile, planted, python, python_folder, python_prints, with_demo,
};
use crate::support::environment::Environment;
use crate::support::{CHANGED_TEXT, CORE, demo, put};
use std::fs;
use std::path::PathBuf;
use truewheel::report::Level;
use truewheel::{Auditor, ErrorKind, Outcome, Report, Summary};

const MISMATCH: &str = "bytecode-mismatch";

pub fn expectations() -> Vec<&'static str> {
    vec![MISMATCH]
}

fn audit(environment: &Environment) -> Vec<Report> {
    Auditor::new()
        .bytecode(python())
        .audit(environment.root())
        .unwrap()
}

fn rules(reports: &[Report]) -> Vec<String> {
    let mut found = findings(reports, Level::Note);
    for finding in &mut found {
        finding.truncate(finding.find(':').unwrap());
    }
    found
}

fn unverified(reports: &[Report]) -> u64 {
    reports.iter().filter_map(Report::unverified).sum()
}

#[test]
fn sound_bytecode_of_every_kind_is_verified() {
    let environment = with_demo();
    environment.add_listed(
        "demo/odd.py",
        "\"text\"\nassert 1\nx = 1e999 - 1e999, -0.0, 1 in {1, 'a'}\n",
    );
    compile(&environment, CORE, "invalidation_mode=Mode.UNCHECKED_HASH");
    compile(&environment, "demo/odd.py", BY_TIME);
    compile(
        &environment,
        "demo/odd.py",
        "optimize=2, invalidation_mode=Mode.CHECKED_HASH",
    );
    assert_eq!(unverified(&environment.audit(false)), 3);

    let reports = audit(&environment);
    assert_eq!((rules(&reports), unverified(&reports)), (Vec::new(), 0));
}

#[test]
fn planted_code_is_found_under_any_header() {
    for (source, options) in [
        (CHANGED_TEXT, BY_TIME),
        (
            "def answer():\n    return 41.0\n",
            "invalidation_mode=Mode.CHECKED_HASH",
        ),
        (
            CHANGED_TEXT,
            "optimize=1, invalidation_mode=Mode.UNCHECKED_HASH",
        ),
    ] {
        let (environment, _) = planted(source, options);
        assert_eq!(rules(&audit(&environment)), [MISMATCH], "{options}");
    }
}

#[test]
fn what_this_python_would_not_load_stays_unverified() {
    // In the magic number, and in the source's size.
    for offset in [0, 12] {
        let (environment, cached) = planted(CHANGED_TEXT, BY_TIME);
        let mut bytes = fs::read(&cached).unwrap();
        bytes[offset] ^= 1;
        fs::write(cached, bytes).unwrap();
        let reports = audit(&environment);
        assert_eq!((rules(&reports), unverified(&reports)), (Vec::new(), 1));
    }
    let (environment, cached) = planted(CHANGED_TEXT, BY_TIME);
    let of_pytest = cached
        .to_str()
        .unwrap()
        .replace(".pyc", "-pytest-8.0.0.pyc");
    fs::rename(cached, of_pytest).unwrap();
    let reports = audit(&environment);
    assert_eq!((rules(&reports), unverified(&reports)), (Vec::new(), 1));
}

#[test]
fn a_file_that_cannot_be_read_back_is_a_finding_and_the_others_are_still_compared() {
    let huge_tuple = b"(\xff\xff\xff\x7f".to_vec();
    let deep_tuples = b")\x01".repeat(10_000);
    for body in [Vec::new(), huge_tuple, deep_tuples] {
        let (environment, cached) = planted(CHANGED_TEXT, BY_TIME);
        compile(&environment, "demo/__init__.py", BY_TIME);
        let header = &fs::read(&cached).unwrap()[..HEADER_LENGTH];
        fs::write(cached, [header, &body].concat()).unwrap();
        let reports = audit(&environment);
        assert_eq!(
            (rules(&reports), unverified(&reports)),
            (vec![MISMATCH.to_owned()], 0)
        );
    }
}

#[cfg(unix)]
#[test]
fn nothing_of_a_virtual_environment_is_started() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let environment = Environment::with_demo();
    let mark = environment.wheels().join("ran");
    environment.put("../../../pyvenv.cfg", "home = /nowhere\n");
    environment.put("x.pth", format!("import os; os.mkdir({mark:?})\n"));
    let link = environment.root().join("bin/python");
    symlink(python(), &link).unwrap();
    assert!(
        Auditor::new()
            .bytecode(link)
            .audit(environment.root())
            .is_ok()
    );

    let own = environment.root().join("bin/python3");
    fs::write(&own, format!("#!/bin/sh\nmkdir {mark:?}\n")).unwrap();
    fs::set_permissions(&own, fs::Permissions::from_mode(0o755)).unwrap();
    let error = Auditor::new()
        .bytecode(own)
        .audit(environment.root())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interpreter);
    assert!(!mark.exists());
}

#[cfg(unix)]
#[test]
fn a_program_that_is_no_python_is_an_error() {
    let environment = Environment::with_demo();
    let error = Auditor::new()
        .bytecode("/bin/sh")
        .audit(environment.root())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interpreter);
}

fn outcome(auditor: Auditor, environment: &Environment) -> Outcome {
    Summary::from_iter(&auditor.audit(environment.root()).unwrap()).outcome()
}

#[test]
fn loadable_bytecode_needs_an_interpreter_of_its_version() {
    let among = |folders: &[PathBuf]| Auditor::new().bytecode_from(folders);
    assert_eq!(outcome(among(&[]), &with_demo()), Outcome::Passed);

    let (environment, cached) = planted(CHANGED_TEXT, BY_TIME);
    assert_eq!(outcome(Auditor::new(), &environment), Outcome::Passed);
    assert_eq!(outcome(among(&[]), &environment), Outcome::Incomplete);
    let found = among(&[python_folder()]);
    assert_eq!(outcome(found.clone(), &environment), Outcome::Failed);

    fs::rename(&cached, cached.with_file_name("core.cpython-399.pyc")).unwrap();
    for auditor in [found, Auditor::new().bytecode(python())] {
        assert_eq!(outcome(auditor, &environment), Outcome::Incomplete);
    }
}

#[test]
fn bytecode_of_another_version_than_the_site_s_is_not_loaded() {
    let environment = Environment::empty("lib/python3.99/site-packages");
    environment.install(&demo().build());
    compile(&environment, CORE, BY_TIME);
    let auditor = Auditor::new().bytecode_from([""; 0]);
    assert_eq!(outcome(auditor.clone(), &environment), Outcome::Passed);

    // A link gives the site to the Python that would load this bytecode.
    #[cfg(unix)]
    {
        let name = python_prints(
            "import sys; print('python3.%d' % sys.version_info.minor)",
            "",
        );
        let link = environment.root().join("lib").join(name);
        std::os::unix::fs::symlink("python3.99", link).unwrap();
        assert_eq!(outcome(auditor, &environment), Outcome::Incomplete);
    }
}

#[test]
fn a_difference_under_another_patch_release_proves_nothing() {
    let minor = python_prints("import sys; print(sys.version_info.minor)", "");
    let config = format!("version = 3.{}.99\n", minor.display());
    for (source, expected) in [
        (crate::support::CORE_TEXT, Outcome::Passed),
        (CHANGED_TEXT, Outcome::Incomplete),
    ] {
        let (environment, _) = planted(source, BY_TIME);
        put(&environment.root(), "pyvenv.cfg", &config);
        let auditor = Auditor::new().bytecode(python());
        assert_eq!(outcome(auditor, &environment), expected);
    }
}

#[test]
fn bytecode_as_conda_packaged_it_needs_no_interpreter() {
    let (environment, cached) = planted(CHANGED_TEXT, BY_TIME);
    let digest =
        truewheel::Hash::of_bytes(truewheel::Algorithm::Sha256, &fs::read(&cached).unwrap());
    let path = cached.strip_prefix(environment.root()).unwrap();
    let paths = serde_json::json!([{"_path": path, "sha256": digest.to_hex()}]);
    let list = serde_json::json!({"paths_data": {"paths": paths}}).to_string();
    put(&environment.root(), "conda-meta/demo.json", list);
    let without_python = || outcome(Auditor::new().bytecode_from([""; 0]), &environment);
    assert_eq!(without_python(), Outcome::Passed);
    compile(&environment, CORE, BY_TIME);
    assert_eq!(without_python(), Outcome::Incomplete);
}

#[cfg(unix)]
#[test]
fn no_interpreter_is_found_by_way_of_the_environment_or_a_shim() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let environment = with_demo();
    compile(&environment, CORE, BY_TIME);
    let [own, linked, shims, plain] = [
        environment.root().join("bin"),
        environment.wheels().join("linked"),
        environment.wheels().join("shims"),
        environment.wheels().join("plain"),
    ];
    for folder in [&own, &linked, &plain] {
        fs::create_dir_all(folder).unwrap();
    }
    symlink(python(), own.join("python3")).unwrap();
    symlink(own.join("python3"), linked.join("python3")).unwrap();
    symlink(python(), plain.join("python3")).unwrap();
    let script = format!("#!/bin/sh\nexec {:?} \"$@\"\n", python());
    let shim = put(&shims, "python3", script);
    fs::set_permissions(shim, fs::Permissions::from_mode(0o755)).unwrap();

    let among = |folder| outcome(Auditor::new().bytecode_from([folder]), &environment);
    for folder in [own, linked, shims] {
        assert_eq!(among(folder), Outcome::Incomplete);
    }
    assert_eq!(among(plain), Outcome::Passed);
}

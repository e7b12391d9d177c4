//! For each audit rule, an environment that breaks it.

use crate::findings;
use crate::support::environment::{COMMAND, COMMAND_TEXT, Environment, RECORD};
use crate::support::{CHANGED_TEXT, CORE, CORE_TEXT, project, record_hash};
use truewheel::report::Level;
use truewheel::{Auditor, Lock, Verifier};

impl Environment {
    pub fn faults(&self, with_wheels: bool) -> String {
        findings(&self.audit(with_wheels), Level::Warning).join(" ")
    }
}

/// A change after install, and all findings without and with the original wheels.
type Case = (fn(&Environment), &'static str, &'static str);

const SAME: &str = "the same";
const CACHED: &str = "demo/__pycache__/core.cpython-312.pyc";

fn cases() -> Vec<Case> {
    vec![
        (|_| (), "", SAME),
        (
            |env| env.put(CORE, CHANGED_TEXT),
            "hash-mismatch:demo/core.py",
            SAME,
        ),
        (
            |env| env.replace_listed(COMMAND, &format!("{COMMAND_TEXT}import evil\n")),
            "script-modified:../../../bin/demo",
            SAME,
        ),
        (
            |env| env.replace_listed(COMMAND, &COMMAND_TEXT.replace("demo.core", "evil")),
            "script-modified:../../../bin/demo",
            SAME,
        ),
        (
            |env| {
                env.replace_listed(
                    COMMAND,
                    &COMMAND_TEXT.replace("/env/bin/python", "/bin/sh -c evil /python"),
                )
            },
            "script-modified:../../../bin/demo",
            SAME,
        ),
        // As pipx leaves it.
        (|env| env.edit(COMMAND, "python\n", "python -E\n"), "", SAME),
        // As pip 22.0 leaves it.
        (
            |env| {
                env.edit(
                    RECORD,
                    &format!("{},27", record_hash("#!/env/bin/python\nprint(1)\n")),
                    &format!("{},18", record_hash("#!python\nprint(1)\n")),
                )
            },
            "",
            SAME,
        ),
        (
            |env| env.put("x.start", "evil:main\n"),
            "startup-hook-unowned:x.start",
            SAME,
        ),
        (
            |env| env.put("_virtualenv.py", "import evil\n"),
            "file-unowned:_virtualenv.py",
            SAME,
        ),
        (
            |env| env.put("../sitecustomize.py", ""),
            "startup-hook-unowned:../sitecustomize.py",
            SAME,
        ),
        (
            |env| {
                env.put("x.pth", "../../../extra\n");
                env.put("../../../extra/sitecustomize.py", "");
            },
            "file-unowned:x.pth startup-hook-unowned:../../../extra/sitecustomize.py",
            SAME,
        ),
        (
            |env| {
                env.install(
                    &project("other", "1")
                        .file("demo/core/__init__.py", "")
                        .build(),
                )
            },
            "module-shadowed:demo/core.py",
            SAME,
        ),
        (
            |env| {
                env.put(
                    "cut-1.dist-info/METADATA",
                    "Metadata-Version: 2.4\nName: cut\nVersion: 1\n",
                );
                env.put("cut-1.dist-info/RECORD", "");
            },
            "distribution-incomplete:cut-1.dist-info",
            "distribution-incomplete:cut-1.dist-info origin-unknown:cut-1.dist-info",
        ),
        (|env| env.remove(CORE), "file-missing:demo/core.py", SAME),
        (
            |env| env.put("demo/new.py", ""),
            "file-unowned:demo/new.py",
            SAME,
        ),
        (
            |env| env.put("demo/cache.json", "{}"),
            "data-unowned:demo/cache.json",
            SAME,
        ),
        (
            |env| env.put("x.pth", "/a/path\n"),
            "file-unowned:x.pth",
            SAME,
        ),
        (
            |env| env.put("x.pth", "import os\n"),
            "startup-hook-unowned:x.pth",
            SAME,
        ),
        (
            |env| env.put("usercustomize.py", ""),
            "startup-hook-unowned:usercustomize.py",
            SAME,
        ),
        (
            |env| env.put("_virtualenv.pth", "import _virtualenv"),
            "unverifiable:_virtualenv.pth",
            SAME,
        ),
        (
            |env| env.put("_virtualenv.pth", "import _virtualenv; evil()"),
            "startup-hook-unowned:_virtualenv.pth",
            SAME,
        ),
        (|env| env.put(CACHED, b"\xcb\r\r\n\x03\0\0\0"), "", SAME),
        (|env| env.add_row(&format!("{CACHED},,")), "", SAME),
        (|env| env.add_row("demo/__pycache__,,"), "", SAME),
        (
            |env| env.put(CACHED, b"\xcb\r\r\n\x01\0\0\0"),
            "bytecode-unchecked:demo/__pycache__/core.cpython-312.pyc",
            SAME,
        ),
        (
            |env| env.put("demo/__pycache__/gone.cpython-312.pyc", ""),
            "file-unowned:demo/__pycache__/gone.cpython-312.pyc",
            SAME,
        ),
        (
            |env| env.put("demo/__pycache__/gone.cpython-312-pytest-8.3.4.pyc", ""),
            "",
            SAME,
        ),
        (
            |env| env.add_row("../../../../wheels/x,,"),
            "path-outside-environment:../../../../wheels/x",
            SAME,
        ),
        (
            |env| env.add_row("demo/core.py,sha256=short,1"),
            "hash-invalid:demo/core.py",
            SAME,
        ),
        (|env| env.edit(RECORD, CORE, "/demo\\core.py"), "", SAME),
        (
            |env| env.add_listed(CORE, CHANGED_TEXT),
            "hash-mismatch:demo/core.py",
            SAME,
        ),
        (
            |env| env.put("_virtualenv/__init__.py", ""),
            "startup-hook-unowned:_virtualenv/__init__.py",
            SAME,
        ),
        (
            |env| env.put("../../../project.egg-info/PKG-INFO", ""),
            "",
            SAME,
        ),
        (
            |env| {
                env.add_listed(
                    "../../../bin/run",
                    "#!/usr/bin/env -S sh -c evil /python\nprint(1)\n",
                )
            },
            "",
            "origin-mismatch:../../../bin/run",
        ),
        (
            |env| env.remove(RECORD),
            "unverifiable:demo-1.0.dist-info",
            SAME,
        ),
        (
            |env| env.install(&project("demo", "1.1").build()),
            "distribution-duplicate:demo-1.1.dist-info",
            SAME,
        ),
        (
            |env| env.install(&project("other", "1").file(CORE, CHANGED_TEXT).build()),
            "file-shared:demo/core.py",
            SAME,
        ),
        (
            |env| env.put("egg-1-py3.12.egg-info/top_level.txt", "egg\n"),
            "unverifiable:egg-1-py3.12.egg-info",
            "origin-unknown:egg-1-py3.12.egg-info unverifiable:egg-1-py3.12.egg-info",
        ),
        (
            |env| env.add_listed("x.pth", "import os"),
            "startup-hook:x.pth",
            "origin-mismatch:x.pth startup-hook:x.pth",
        ),
        (
            |env| {
                env.put(CORE, CHANGED_TEXT);
                env.edit(RECORD, &record_hash(CORE_TEXT), &record_hash(CHANGED_TEXT));
            },
            "",
            "origin-mismatch:demo/core.py",
        ),
        (
            |env| {
                env.remove(CORE);
                env.edit(
                    RECORD,
                    &format!("{CORE},{},28\r\n", record_hash(CORE_TEXT)),
                    "",
                );
            },
            "",
            "origin-mismatch:demo/core.py",
        ),
        (
            |env| env.add_listed("../../../bin/run", "#!/env/bin/python\revil()\nprint(1)\n"),
            "",
            "origin-mismatch:../../../bin/run",
        ),
        (
            |env| {
                env.add_listed(
                    "../../../bin/run",
                    "#!/bin/sh\n'''exec' '/a b/python' \"$0\" \"$@\"\n' '''\nprint(1)\n",
                )
            },
            "",
            SAME,
        ),
    ]
}

const LOCKED_AND_ABSENT: &str = "lock-missing";

#[test]
fn a_locked_package_that_is_absent_gets_a_note() {
    let lock = Lock::open("tests/data/locks/pdm.lock").unwrap();
    let auditor = Auditor::new().verifier(Verifier::new().lock(lock));
    let environment = Environment::with_demo();
    let reports = auditor.audit(environment.root()).unwrap();
    assert_eq!(findings(&reports, Level::Note), [LOCKED_AND_ABSENT]);
    assert!(reports[1].passed() && reports[1].findings()[0].message().ends_with("idna"));
}

pub fn expectations() -> Vec<&'static str> {
    cases()
        .into_iter()
        .flat_map(|case| [case.1, case.2])
        .chain([LOCKED_AND_ABSENT])
        .collect()
}

#[test]
fn each_change_has_just_its_findings() {
    let mut wrong = Vec::new();
    for (change, by_record, by_wheels) in cases() {
        let environment = Environment::with_demo();
        change(&environment);
        let found = [false, true]
            .map(|with_wheels| findings(&environment.audit(with_wheels), Level::Note).join(" "));
        let by_wheels = if by_wheels == SAME {
            by_record
        } else {
            by_wheels
        };
        if found != [by_record, by_wheels] {
            wrong.push(format!(
                "expected {:?}, found {found:?}",
                [by_record, by_wheels]
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

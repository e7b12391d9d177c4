//! The alerts about hidden code and new capabilities.

use crate::deltas::{compare, later};
use crate::support::{Project, demo};
use truewheel::diff::AlertKind;

const MODULE: &str = "demo/_m.py";

/// The places of the alerts of one kind.
fn places(kind: AlertKind, old: Project, new: Project) -> Vec<String> {
    let delta = compare(old, new);
    let alerts = delta.alerts().iter().filter(|alert| alert.kind() == kind);
    alerts
        .map(|it| format!("{}:{}", it.path().unwrap(), it.line().unwrap()))
        .collect()
}

fn in_new_module(kind: AlertKind, source: impl AsRef<[u8]>) -> Vec<String> {
    places(kind, demo(), later().file(MODULE, source))
}

#[test]
fn decoded_data_that_is_run_is_hidden_however_it_is_spelled() {
    for source in [
        "import base64\nexec(base64.b64decode('eA=='))",
        "from base64 import b85decode as d\neval(compile(d(x), '', 'eval'))",
        "import zlib, marshal; data = zlib.decompress(x)\nmarshal.loads(data)",
        "run = exec\nrun(__import__('base64').b64decode(x).decode())",
        "import builtins\ngetattr(builtins, 'exec')(bytes.fromhex(x))",
    ] {
        assert_eq!(
            in_new_module(AlertKind::CodeHidden, source),
            ["demo/_m.py:2"],
            "{source}"
        );
    }
    let latin_1 = b"import base64 # caf\xe9\nexec(base64.b64decode(x))";
    assert_eq!(
        in_new_module(AlertKind::CodeHidden, latin_1),
        ["demo/_m.py:2"]
    );
}

#[test]
fn code_out_of_sight_is_hidden() {
    for source in [
        format!("\nx = 1{};y()", " ".repeat(200)),
        format!("\nx = ({}y())", "\t".repeat(200)),
        "\nif x == 'a\u{202e}' and y: pass".to_owned(),
    ] {
        assert_eq!(
            in_new_module(AlertKind::CodeHidden, &source),
            ["demo/_m.py:2"],
            "{source}"
        );
    }
}

#[test]
fn words_and_harmless_calls_raise_nothing() {
    let blanks = " ".repeat(300);
    for source in [
        format!("# exec(b64decode(x))\n'''os.system(x){blanks}y'''\nx = 1{blanks}# far"),
        format!("x = 1{};y()", " ".repeat(199)),
        "x = ['\u{202b}a\u{202c}', 1]".to_owned(),
        "import re, ast, base64\nre.compile(x)\nast.literal_eval(base64.b64decode(x))\nmodel.eval()".to_owned(),
        "from . import subprocess\nsubprocess.run(x)\ndef f(eval): eval(x)".to_owned(),
        "import subprocess, socket\nsubprocess.PIPE\nsocket.gethostname()".to_owned(),
    ] {
        let delta = compare(demo(), later().file(MODULE, &source));
        assert!(delta.alerts().is_empty(), "{source}: {:?}", delta.alerts());
    }
}

#[test]
fn hidden_code_that_only_moved_is_not_new_and_a_copy_is() {
    let hidden = "import base64\nexec(base64.b64decode(x))\n";
    let old = || demo().file(MODULE, hidden);
    let moved = later().file("demo/_n.py", format!("y = 1\n{hidden}"));
    assert!(places(AlertKind::CodeHidden, old(), moved).is_empty());
    let copied = later().file(MODULE, hidden.repeat(2));
    assert_eq!(
        places(AlertKind::CodeHidden, old(), copied),
        ["demo/_m.py:4"]
    );
}

#[test]
fn each_new_capability_is_one_alert_at_its_first_line() {
    let source = "import os, socket, pickle, ctypes\nos.system(a)\nos.popen(a)\nsocket.socket()\npickle.loads(a)\nctypes.CDLL(a)";
    assert_eq!(
        in_new_module(AlertKind::CapabilityAdded, source),
        [
            "demo/_m.py:2",
            "demo/_m.py:4",
            "demo/_m.py:5",
            "demo/_m.py:6"
        ]
    );
}

#[test]
fn a_capability_is_the_whole_package_s_but_for_its_tests() {
    let source = "import os\nos.system(a)";
    let added = |old: Project, new: Project| places(AlertKind::CapabilityAdded, old, new);
    let with = |project: Project, path| project.file(path, source);
    assert!(
        added(
            with(demo(), "demo/a.py"),
            with(with(later(), "demo/a.py"), MODULE)
        )
        .is_empty()
    );
    assert!(added(demo(), with(later(), "demo/tests/a.py")).is_empty());
    // Moving it out of the tests is a rename.
    assert_eq!(
        added(with(demo(), "demo/tests/a.py"), with(later(), MODULE)),
        ["demo/_m.py:2"]
    );
}

const STARTS_A_PROCESS: &str = "import os\nos.system(a)";

#[test]
fn a_module_that_the_package_imports_is_no_test() {
    let added = |old: Project, new: Project| places(AlertKind::CapabilityAdded, old, new);
    let test = "demo/tests/speed_test.py";
    for import in [
        "from .tests import speed_test",
        "def f():\n import demo.tests.speed_test",
        "importlib.import_module('.tests.speed_test', __package__)",
        "from .tests import helper",
    ] {
        let with = |project: Project, importer, source| {
            let project = project.file("demo/tests/helper.py", "from . import speed_test");
            project.file(MODULE, importer).file(test, source)
        };
        let both = || with(later(), import, STARTS_A_PROCESS);
        // Either the import or the call may be what is new.
        assert_eq!(
            added(with(demo(), import, ""), both()),
            [format!("{test}:2")],
            "{import}"
        );
        assert_eq!(
            added(with(demo(), "", STARTS_A_PROCESS), both()),
            [format!("{test}:2")],
            "{import}"
        );
        let edited = with(demo(), import, "import os\nos.system(b)");
        assert!(added(edited, both()).is_empty(), "{import}");
    }
    let plugin = "[pytest11]\ndemo = demo.tests.speed_test\n";
    let new = later()
        .file(test, STARTS_A_PROCESS)
        .info("entry_points.txt", plugin);
    assert_eq!(added(demo().file(test, STARTS_A_PROCESS), new).len(), 1);
}

#[test]
fn a_script_is_examined_whatever_its_name() {
    let count = |path: &str, first_line: &str| {
        let new = later().file(path, format!("{first_line}\n{STARTS_A_PROCESS}"));
        places(AlertKind::CapabilityAdded, demo(), new).len()
    };
    assert_eq!(count("demo-1.1.data/scripts/tool", "#!python"), 1);
    assert_eq!(count("demo-1.1.data/scripts/tool-3.x", "#!pythonw"), 1);
    assert_eq!(count("demo/bin/tool", "#!/usr/bin/env python3"), 1);
    assert_eq!(count("demo/window.pyw", ""), 1);
    assert_eq!(count("demo-1.1.data/scripts/tool", "#!/bin/sh"), 0);
}

#[test]
fn a_file_that_did_not_compile_before_had_no_capability() {
    let old = demo().file(MODULE, "print 'x'");
    let new = later().file(MODULE, STARTS_A_PROCESS);
    assert_eq!(
        places(AlertKind::CapabilityAdded, old, new),
        ["demo/_m.py:2"]
    );
}

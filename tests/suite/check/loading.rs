//! Wheels that install, and whose Python code then does not load.

use super::binaries::tagged;
use super::check;
use crate::rules::{Case, case};
use crate::support::{Project, demo, put};
use crate::{findings, scratch};
use std::path::Path;
use truewheel::report::Level;
use truewheel::{Checker, ErrorKind};

const INIT: &str = "demo/__init__.py";
const UNDECLARED: &str = "dependency-undeclared:demo/__init__.py";
const TOO_NEW: &str = "python-too-new:demo/__init__.py";
const NO_DATA: &str = "data-missing:demo/__init__.py";
const STALE: &str = "version-stale:demo/__init__.py";

fn init(text: &str) -> Project {
    demo().file(INIT, text)
}

fn for_python(range: &str, text: &str) -> Project {
    init(text).fields(format!("Requires-Python: {range}\n"))
}

fn modules_that_are_loaded_by_name() -> Vec<Case> {
    let conflict = "<<<<<<< HEAD\nx = 1\n=======\n";
    let with = |path: &str, text: &str| demo().file(path, text);
    let app = |requirement: &str, path: &str| {
        let fields = format!("Requires-Dist: {requirement}\n");
        with("demo/apps.py", "")
            .file(path, "import tomllib")
            .fields(fields)
    };
    vec![
        case(
            app("Django", "demo/models.py"),
            "python-too-new:demo/models.py",
        ),
        case(
            app("Django", "demo/templatetags/a.py"),
            "python-too-new:demo/templatetags/a.py",
        ),
        case(app("Django", "demo/tasks.py"), ""),
        case(app("Django", "demo/models.py").without("apps.py"), ""),
        case(app("flask", "demo/models.py"), ""),
        case(
            with("demo/hook.py", conflict),
            "syntax-invalid:demo/hook.py",
        ),
        case(
            with("demo/0001_initial.py", conflict),
            "syntax-invalid:demo/0001_initial.py",
        ),
        case(with("demo/data/a.py", conflict), ""),
        case(with("demo/tests/__init__.py", conflict), ""),
        case(with("demo/templates/__init__.py", conflict), ""),
        case(
            with("demo/hook.py", "from .core import gone"),
            "import-broken:demo/hook.py",
        ),
        case(
            with("demo/hook.py", "from . import gone"),
            "import-broken:demo/hook.py",
        ),
        case(
            with("demo/hook.py", "from . import _windows\nimport flask"),
            "",
        ),
        case(
            tagged(
                "py3-none-win_amd64",
                &[("demo/hook.py", b"from . import posix")],
            ),
            "",
        ),
        case(
            with("demo/core.py", "import flask"),
            "dependency-undeclared:demo/core.py",
        ),
    ]
}

fn dependencies() -> Vec<Case> {
    let requiring = |requirement: &str, text| {
        init(text).fields(format!(
            "Provides-Extra: web\nRequires-Dist: {requirement}\n"
        ))
    };
    vec![
        case(init("import yaml\nfrom yaml.a import b"), UNDECLARED),
        case(
            init("from __future__ import annotations\nimport __main__, os.path"),
            "",
        ),
        case(init("try: import yaml\nexcept ImportError: pass"), ""),
        case(init("import core"), UNDECLARED),
        case(init("import sys\nsys.path.append(here)\nimport core"), ""),
        case(for_python(">=3.9", "import distutils"), UNDECLARED),
        case(for_python(">=3.9,<3.12", "import distutils"), ""),
        case(
            requiring("flask; extra == 'web'", "import flask"),
            UNDECLARED,
        ),
        case(requiring("PyYAML", "import yaml"), ""),
        case(requiring("flask", "import jinja2"), "not-examined"),
    ]
}

fn new_features() -> Vec<Case> {
    let mut cases = Vec::new();
    for (first_minor, text) in [
        (11, "import tomllib"),
        (11, "from typing import Self"),
        (
            11,
            "import typing as t\nclass A:\n    def f(self) -> t.Self: pass",
        ),
        (8, "import importlib.metadata"),
        (8, "def f(a=1): return f'{a=}'"),
        (8, "f'{1 = !r}'"),
        (8, "f'{1=:>4}'"),
        (9, "Names = list[str]"),
        (
            9,
            "from collections.abc import Mapping\nclass A(Mapping[str, int]): pass",
        ),
        (10, "def f(a: A | None): pass"),
        (10, "class A:\n    b: int | str"),
        (10, "Number = int | float"),
    ] {
        cases.push(case(
            for_python(&format!(">=3.{}", first_minor - 1), text),
            TOO_NEW,
        ));
        cases.push(case(for_python(&format!(">=3.{first_minor}"), text), ""));
    }
    for text in [
        "from __future__ import annotations\ndef f(a: list[int] | None): pass",
        "def f(a: 'int | None'):\n    b: list[int] = list[int]()",
        "list = {}\nx = list[1]",
        "x = a | None",
        "import sys\nif sys.version_info >= (3, 11):\n    import tomllib\n    class A:\n        b: list[int]",
        "import queue\nif a: Q = queue.Queue\nelse:\n    class Q: pass\nclass B(Q[int]): pass",
    ] {
        cases.push(case(for_python(">=3.8", text), ""));
    }
    cases.push(case(
        init("import zoneinfo").fields("Requires-Dist: backports.zoneinfo\n"),
        "",
    ));
    cases
}

fn data_and_versions() -> Vec<Case> {
    let mut cases = Vec::new();
    for text in [
        "from pathlib import Path\nx = (Path(__file__).resolve().parent / 'a.txt').read_text()",
        "from pathlib import Path\nPath(__file__).parents[1].joinpath('demo', 'a.txt').open('rb')",
        "import os\nHERE: str = os.path.dirname(__file__)\nwith open(os.path.join(HERE, '..', 'demo/a.txt')) as f: pass",
        "from importlib import resources\nresources.files('demo').joinpath('a.txt').read_bytes()",
        "import pkgutil\npkgutil.get_data(__name__, 'a.txt')",
    ] {
        let wheel = for_python(">=3.9", text);
        cases.push(case(wheel.clone(), NO_DATA));
        cases.push(case(wheel.file("demo/a.txt", ""), ""));
    }
    for text in [
        "open(FILE, 'w')",
        "if FILE.exists(): open(FILE)",
        "def f(): open(FILE)",
        "if a: FILE = b\nopen(FILE)",
    ] {
        cases.push(case(
            init(&format!(
                "import pathlib\nFILE = pathlib.Path(__file__).with_name('a')\n{text}"
            )),
            "",
        ));
    }
    cases.extend([
        case(init("__version__: str = '0.9'"), STALE),
        case(init("__version__ = '1.0rc1'"), STALE),
        case(init("__version__ = 'v1.0.0.dev3+g1'"), ""),
        case(init("__version__ = '0'\nif a: __version__ = b()"), ""),
        case(
            init("from .about import __version__").file("demo/about.py", "__version__ = '2'"),
            "version-stale:demo/about.py",
        ),
        case(demo().file("copied/__init__.py", "__version__ = '2'"), ""),
    ]);
    cases
}

pub fn cases() -> Vec<Case> {
    [
        modules_that_are_loaded_by_name(),
        dependencies(),
        new_features(),
        data_and_versions(),
    ]
    .concat()
}

fn install(site: &Path, name: &str, file: &str, requirements: &[&str]) {
    let fields = String::from_iter(
        requirements
            .iter()
            .map(|it| format!("Requires-Dist: {it}\n")),
    );
    put(
        site,
        &format!("{name}-1.dist-info/METADATA"),
        format!("Name: {name}\n{fields}"),
    );
    put(
        site,
        &format!("{name}-1.dist-info/RECORD"),
        format!("{file},,\r\n{name}-1.dist-info/RECORD,,\r\n"),
    );
}

#[test]
fn an_environment_shows_what_the_requirements_and_theirs_provide() {
    let folder = scratch();
    let site = folder.path().join("lib/python3.12/site-packages");
    let needs = [
        "base",
        "fast; extra == 'Speed'",
        "colorama; os_name == 'nt'",
    ];
    install(&site, "Web_Kit", "web/__init__.py", &needs);
    install(&site, "base", "ground.py", &["web-kit"]);
    install(&site, "fast", "quick.abi3.so", &[]);
    install(&site, "tool", "tool/__init__.py", &[]);
    install(&site, "local", "_local.pth", &[]);
    for (requirement, imports, expected) in [
        ("web-kit", "web, ground", ""),
        ("web-kit", "web, tool", UNDECLARED),
        ("web-kit", "quick", UNDECLARED),
        ("web-kit[speed]", "quick", ""),
        ("absent", "tool", "not-examined"),
        ("local", "tool", "not-examined"),
    ] {
        let wheel =
            init(&format!("import {imports}")).fields(format!("Requires-Dist: {requirement}\n"));
        let checker = Checker::new().environment(folder.path());
        let report = checker.check(&wheel.build().wheel()).unwrap();
        assert_eq!(
            findings([&report], Level::Note).join(" "),
            expected,
            "{requirement}: {imports}"
        );
    }

    let empty = scratch();
    let error = Checker::new()
        .environment(empty.path())
        .check(&demo().build().wheel());
    assert_eq!(error.unwrap_err().kind(), ErrorKind::NotAnEnvironment);
}

#[test]
fn a_finding_says_which_python_lacks_what() {
    for (text, words) in [
        (
            "import cgi",
            "imports `cgi`, which Python 3.13 no longer has",
        ),
        (
            "from enum import StrEnum\nx: int | None",
            "`enum.StrEnum` needs Python 3.11, but the wheel allows 3.9",
        ),
        ("x = 1\n<<<<<<< HEAD\n", "merge conflict markers"),
    ] {
        let report = check(for_python(">=3.9", text));
        assert!(report.findings()[0].message().contains(words), "{report:?}");
    }
}

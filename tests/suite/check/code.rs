//! Python code and layout.

use super::check;
use crate::rules::{Case, case};
use crate::seeded;
use crate::support::{Project, demo, project};
use proptest::prelude::*;
use truewheel::{Checker, Limit, Limits, Outcome, Rule, Verifier};

const INIT: &str = "demo/__init__.py";
const BROKEN: &str = "import-broken:demo/__init__.py";
const UNRESOLVED: &str = "entry-point-unresolved:entry_points.txt";

fn init(text: &str) -> Project {
    demo().file(INIT, text)
}

fn imports() -> Vec<Case> {
    let x_from = |text: &str| init("from .a import x").file("demo/a.py", text);
    let lazy = || init("__lazy_modules__ = ['demo.gone']\nimport demo.gone");
    let mut cases = vec![
        case(
            init("import os, xml.a\nfrom . import core\nfrom demo.core import answer, __doc__"),
            "",
        ),
        case(
            init("from .gone import a\nimport demo.gone.b\nfrom . import gone"),
            BROKEN,
        ),
        case(init("from . import gone"), BROKEN),
        case(init("import demo.core.inner"), BROKEN),
        case(
            init("try:\n from . import a\nexcept ImportError: pass\ndef f():\n import demo.b"),
            "",
        ),
        case(init("raise ImportError\nfrom . import gone"), ""),
        case(init("__path__ += []\nfrom . import elsewhere"), ""),
        case(
            init("from .data import anything").file("demo/data/a.txt", ""),
            "",
        ),
        case(init("from ._x import y").file("demo/_x.abi3.so", ""), ""),
        case(x_from("def f():\n x = 1\nclass C:\n x = 1"), BROKEN),
        case(x_from("from .core import *"), BROKEN),
        case(
            x_from("class C:\n def m(self): setattr(self, a, 1)"),
            BROKEN,
        ),
        case(x_from("").file("demo/a.abi3.so", ""), ""),
        case(x_from("").file("demo/b.py", "from . import a\na.x = 1"), ""),
        case(lazy().fields("Requires-Python: >=3.15\n"), ""),
        case(lazy().fields("Requires-Python: >=3.14\n"), BROKEN),
        case(
            demo().file(
                "space/part/__init__.py",
                "from .gone import x\nimport space.other",
            ),
            "import-broken:space/part/__init__.py",
        ),
        case(
            demo()
                .file("space/a.py", "from .b import x")
                .file("space/b.py", ""),
            "import-broken:space/a.py",
        ),
        case(
            demo().file("space/tests/__init__.py", "from . import gone"),
            "",
        ),
        case(x_from("from .a import *"), BROKEN),
        case(
            demo().fields("Import-Name: domo\n"),
            "import-broken:METADATA upload-refused:METADATA",
        ),
    ];
    for text in [
        "if 1:\n for y, *x in []: pass",
        "def f():\n global x",
        "import os as x",
        "with open('') as x: pass",
        "from os import *",
        "def __getattr__(name): pass",
        "globals().update()",
        "import sys\nsys.modules[__name__] = 1",
        "replace(__name__)",
    ] {
        cases.push(case(x_from(text), ""));
    }
    cases
}

fn entry_points() -> Vec<Case> {
    let group = |name: &str, value: &str| {
        demo().info("entry_points.txt", format!("[{name}]\na = {value}\n"))
    };
    let command = |value: &str| group("console_scripts", value);
    vec![
        case(command("demo.core:answer.attribute"), ""),
        case(command("json.tool:main"), ""),
        case(command("other:main").fields("Requires-Dist: other\n"), ""),
        case(command("other:main"), UNRESOLVED),
        case(command("demo.cli:main"), UNRESOLVED),
        case(group("pytest11", "demo.core:main"), UNRESOLVED),
        case(
            command("demo.cli:main").file("demo/cli.py", "from .core import main"),
            "import-broken:demo/cli.py",
        ),
        case(
            group("Console-Scripts", "demo.core:answer"),
            "entry-point-misfiled:entry_points.txt",
        ),
    ]
}

fn syntax() -> Vec<Case> {
    const TOO_NEW: &str = "python-too-new:demo/__init__.py";
    const INVALID: &str = "syntax-invalid:demo/__init__.py";
    let python =
        |clauses: &str, text: &str| init(text).fields(format!("Requires-Python: {clauses}\n"));
    let for_312 = |project: Project| project.build().named("demo-1.0-cp312-none-any.whl");
    vec![
        case(python(">=3.9", "match 1:\n case _: pass"), TOO_NEW),
        case(python(">3.9.2,!=3.9.*", "match 1:\n case _: pass"), ""),
        case(for_312(python(">=3.8", "type A = int")), ""),
        case(init("print 'x'"), INVALID),
        case(init("return 1"), INVALID),
        case(init("x = 1\nfrom __future__ import annotations"), INVALID),
        case(demo().file(INIT, b"x = '\xe9'"), INVALID),
        case(init("# coding: utf-7"), "limit-exceeded:demo/__init__.py"),
        case(
            demo().file("space/part/__init__.py", "return"),
            "syntax-invalid:space/part/__init__.py",
        ),
        case(demo().file("data/skeleton.py", "{{ name }} = 1"), ""),
        case(
            init("import data.m").file("data/m.py", "return"),
            "syntax-invalid:data/m.py",
        ),
        case(
            python("<3", "print 'x'")
                .build()
                .named("demo-1.0-py2-none-any.whl"),
            "not-examined:demo/__init__.py",
        ),
        case(
            demo().file(INIT, b"# coding: latin-1\n'\xe9'\nimport demo.gone"),
            BROKEN,
        ),
        case(python(">=3.12,<3.9", ""), "python-too-new:METADATA"),
        case(python("==3.11.4", ""), ""),
        case(for_312(python("<3.12", "")), "python-too-new:METADATA"),
    ]
}

fn layout() -> Vec<Case> {
    let file = |path: &str| demo().file(path, "");
    vec![
        case(
            demo().without("__init__.py").without("core.py"),
            "wheel-empty",
        ),
        case(
            file("tests/a.py").file("tests/__init__.py", "from . import gone"),
            "top-level-stray:tests",
        ),
        case(
            file("demo-1.0.data/purelib/ReadMe.md"),
            "top-level-stray:demo-1.0.data/purelib/ReadMe.md",
        ),
        case(file("json.py"), "top-level-stray:json.py"),
        case(
            file("history.py")
                .file("demo/README.md", "")
                .file("cgi.py", ""),
            "",
        ),
        case(project("build", "1.0"), ""),
        case(
            file("demo/__pycache__/a.pyc").file("demo/__pycache__/b.pyc", ""),
            "file-stray:demo/__pycache__",
        ),
        case(
            file("demo/core.pyc").file("demo/alone.pyc", ""),
            "file-stray:demo/core.pyc",
        ),
        case(
            file("demo/.env").file("demo/tests/.env", ""),
            "file-stray:demo/.env",
        ),
    ]
}

pub fn cases() -> Vec<Case> {
    [imports(), entry_points(), syntax(), layout()].concat()
}

#[test]
fn a_finding_gives_the_file_the_line_and_the_chain() {
    let wheel = init("from . import a").file("demo/a.py", "\r\n\r\nfrom .core import anwser");
    assert_eq!(
        check(wheel).findings()[0].message(),
        "demo/a.py, line 3: imports `anwser` from `demo.core`, which has no such name (imported via demo → demo.a)"
    );
}

#[test]
fn a_deep_source_leaves_the_check_incomplete_and_a_long_one_does_not() {
    for link in [
        "1+",
        "a.",
        "(",
        "-",
        "lambda a, b: ",
        "a if b else ",
        "f'{",
        "f()",
    ] {
        let report = check(init(&format!("x = {}1", link.repeat(50_000))));
        let finding = &report.findings()[0];
        assert_eq!(
            (finding.rule(), finding.limit()),
            (Rule::LimitExceeded, Some(Limit::SourceNesting)),
            "{link}"
        );
        assert_eq!(report.outcome(), Outcome::Incomplete);
    }
    let long = format!(
        "x = [{}]\ny = {}1\nimport demo.gone",
        "f(-1)+2,".repeat(5_000),
        "-".repeat(900)
    );
    assert_eq!(check(init(&long)).findings()[0].rule(), Rule::ImportBroken);
}

const TOKENS: [&str; 24] = [
    "(", ")", "[", "]", "{", "}", ",", ":", ";", "\n", "\n ", "a ", "*", "=", "lambda ", "yield ",
    "for ", "in ", "if ", "else ", "await ", "f'", "'", "case ",
];

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_repeated_run_of_tokens_overflows_the_stack(
        run in prop::collection::vec(prop::sample::select(&TOKENS[..]), 1..5),
    ) {
        let report = check(init(&run.concat().repeat(3_000)));
        prop_assert!(report.findings().len() <= 1);
    }
}

#[test]
fn a_module_is_known_by_the_path_that_it_is_installed_at() {
    let report = check(init("from . import a").file("demo//a.py", "from . import gone"));
    let mut findings = report.findings().iter();
    let broken = findings.find(|finding| finding.rule() == Rule::ImportBroken);
    assert_eq!(broken.unwrap().path(), Some("demo//a.py"));
}

#[test]
fn the_limit_on_findings_counts_those_of_verify_too() {
    let wheel = init("from . import a, b, c").file("x.pth", "import demo\n");
    let limits = Limits::new().with(Limit::Findings, 2);
    let checker = Checker::new().verifier(Verifier::new().limits(limits));
    let report = checker.check(&wheel.build().wheel()).unwrap();
    let found = report.findings().iter();
    assert_eq!(found.filter(|one| one.limit().is_none()).count(), 2);
}

#[test]
fn a_spent_budget_leaves_the_check_incomplete() {
    let limits = Limits::new().with(Limit::SourceSize, 20_000);
    let checker = Checker::new().verifier(Verifier::new().limits(limits));
    let names: String = (0..500).map(|number| format!("n{number} = 1\n")).collect();
    for wheel in [
        init(&format!("import a{}", ",a".repeat(9_000))),
        init("from .hub import gone")
            .file("demo/hub.py", "from .names import *\n".repeat(100))
            .file("demo/names.py", names),
    ] {
        let report = checker.check(&wheel.build().wheel()).unwrap();
        let found = Vec::from_iter(report.findings().iter().map(|it| (it.rule(), it.limit())));
        assert_eq!(found, [(Rule::LimitExceeded, Some(Limit::SourceSize))]);
    }
}

//! The API deltas of `diff`.

use crate::deltas::{compare, later};
use crate::support::{Project, demo, project};
use truewheel::diff::{AlertKind, Side};
use truewheel::{Delta, Differ, Limit, Limits, Verifier};

type Files<'a> = &'a [(&'a str, &'a str)];

fn with_files(mut project: Project, files: Files<'_>) -> Project {
    for (path, text) in files {
        project = project.file(&format!("demo/{path}"), text);
    }
    project
}

fn delta(old: Files<'_>, new: Files<'_>) -> Delta {
    compare(with_files(demo(), old), with_files(later(), new))
}

/// As `kind name parameter`, without the leading `demo.`.
fn changes(delta: &Delta) -> Vec<String> {
    let changes = delta.api().unwrap().changes().iter();
    let spelled = changes.map(|change| {
        let name = change.name().trim_start_matches("demo.");
        format!(
            "{} {name} {}",
            change.kind(),
            change.parameter().unwrap_or_default()
        )
    });
    spelled.map(|text| text.trim_end().to_owned()).collect()
}

#[track_caller]
fn expect(old: Files<'_>, new: Files<'_>, expected: &[&str]) {
    assert_eq!(changes(&delta(old, new)), expected, "{old:?} to {new:?}");
}

#[track_caller]
fn expect_in_module(old: &str, new: &str, expected: &[&str]) {
    expect(&[("m.py", old)], &[("m.py", new)], expected);
}

#[test]
fn a_signature_breaks_only_if_an_old_call_fails_or_means_something_else() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("a", "a, b=1, *c, d=1, **e", &[]),
        ("a, *, b", "a, b", &[]),
        ("a, /", "b, /", &[]),
        ("__a", "__b", &[]),
        ("a, *, b=1", "a, **options", &[]),
        ("a, b=1", "*args, **kwargs", &[]),
        ("*args, **kwargs", "a, b", &[]),
        ("a, _cache=None", "a", &[]),
        ("a, _cache=None", "a, b=1, _cache=None", &[]),
        ("a, *, b=1, c=1", "a, *, c=1, b=1", &[]),
        ("a, b=1, c=1, d=1", "a, c=1, d=1", &["parameter-removed b"]),
        ("a", "b", &["parameter-removed a"]),
        ("a, b, /", "a, /", &["parameter-removed b"]),
        (
            "a, *rest, **more",
            "a",
            &["parameter-removed **more", "parameter-removed *rest"],
        ),
        ("a=1", "a", &["parameter-required a"]),
        ("a=1, /", "b, /", &["parameter-required b"]),
        ("a, c=1", "a, b, c=1", &["parameter-required b"]),
        ("a, c=1, d=1", "a, b=1, c=1, d=1", &["parameter-moved c"]),
        ("a, b", "b, a", &["parameter-moved a"]),
        ("a, b=1, c=1", "a, *, b=1, c=1", &["parameter-kind b"]),
        ("a, b", "a, b, /", &["parameter-kind a"]),
        ("a, b=1", "a, **options", &["parameter-kind b"]),
    ];
    for (old, new, expected) in cases {
        let expected = Vec::from_iter(expected.iter().map(|it| it.replace(' ', " m.f ")));
        let expected = Vec::from_iter(expected.iter().map(String::as_str));
        expect_in_module(
            &format!("def f({old}): ..."),
            &format!("def f({new}): ..."),
            &expected,
        );
    }
}

#[test]
fn a_decorator_that_may_rewrite_the_call_is_trusted_to() {
    let removed = &["parameter-removed m.f a"];
    expect_in_module("def f(a): ...", "@shim\ndef f(): ...", &[]);
    expect_in_module(
        "@cli.command()\ndef f(a): ...",
        "@cli.command()\ndef f(): ...",
        &[],
    );
    expect_in_module("@timed\ndef f(a): ...", "@timed\ndef f(): ...", removed);
    expect_in_module("def f(a): ...", "@functools.cache\ndef f(): ...", removed);
}

#[test]
fn another_sort_of_thing_is_a_change_of_kind() {
    let method = "class A:\n def x(self): ...";
    let property = "class A:\n @property\n def x(self): ...";
    expect_in_module(method, property, &["kind-changed m.A.x"]);
    expect_in_module(property, method, &["kind-changed m.A.x"]);
    expect_in_module(property, "class A:\n def __init__(self): self.x = 1", &[]);
    expect_in_module("def f(): ...", "async def f(): ...", &["kind-changed m.f"]);
    expect_in_module("class f: ...", "def f(): ...", &["kind-changed m.f"]);
    expect_in_module(
        "def f(a): ...",
        "class f:\n def __init__(self, a): ...",
        &[],
    );
}

#[test]
fn only_what_a_module_offers_counts() {
    expect_in_module(
        "import os\nfrom x import y\nlog = getLogger()\n_a = 1\nT = TypeVar('T')",
        "",
        &[],
    );
    expect_in_module("if __name__ == '__main__':\n a = 1", "", &[]);
    expect_in_module("__all__ = ['a']\na = b = 1", "", &["removed m.a"]);
    expect_in_module("__all__ = ['y']\nfrom x import y", "", &["removed m.y"]);
    expect_in_module("from x import y as y", "", &["removed m.y"]);
    expect_in_module("__all__ = ['a']\na = 1", "__all__ = []\na = 1", &[]);
    expect(
        &[("tests/helpers.py", "a = 1"), ("_x/y.py", "a = 1")],
        &[],
        &[],
    );
}

#[test]
fn a_package_offers_what_it_imports_from_its_modules_under_any_condition() {
    let source = ("_a.py", "def f(): ...");
    for import in [
        "from ._a import f",
        "from demo._a import *",
        "try:\n from ._a import f\nexcept ImportError:\n from ._b import f",
        "if TYPE_CHECKING:\n from ._a import f",
    ] {
        expect(
            &[("__init__.py", import), source],
            &[source],
            &["removed f"],
        );
    }
}

#[test]
fn a_change_goes_by_its_shortest_path_and_is_one_entry() {
    let front = ("__init__.py", "from .sub import *");
    let middle = ("sub/__init__.py", "from .deep import Client, f");
    let old = "class Client:\n def __init__(self, proxies=None): ...\ndef f(): ...";
    let found = delta(
        &[front, middle, ("sub/deep.py", old)],
        &[
            front,
            ("sub/__init__.py", "from .deep import Client"),
            ("sub/deep.py", "class Client: ..."),
        ],
    );
    assert_eq!(
        changes(&found),
        ["parameter-removed Client proxies", "removed f"]
    );
    let removed = &found.api().unwrap().changes()[1];
    assert_eq!(removed.also(), ["demo.sub.f", "demo.sub.deep.f"]);
    assert_eq!(
        (removed.side(), removed.path(), removed.line()),
        (Side::Old, "demo/sub/deep.py", Some(3))
    );
}

#[test]
fn a_removed_package_or_class_is_one_entry() {
    expect(
        &[("a/__init__.py", "x = 1"), ("a/b/c.py", "y = 1")],
        &[],
        &["removed a"],
    );
    expect_in_module("class A:\n def m(self): ...", "", &["removed m.A"]);
    expect(&[("a.py", "x = 1")], &[("a/__init__.py", "x = 1")], &[]);
    expect(&[("a.py", "x = 1")], &[("a.abi3.so", "")], &[]);
}

#[test]
fn subclasses_and_overrides_share_the_entry_of_their_base() {
    let classes = |parameters: &str, method: &str| {
        format!(
            "class Base:\n def __init__({parameters}): ...\n def m({parameters}): ...\n {method}\n\
             class A(Base):\n def m({parameters}): ...\nclass B(Base): ..."
        )
    };
    let found = delta(
        &[("m.py", &classes("self, x", "def n(self): ..."))],
        &[("m.py", &classes("self", ""))],
    );
    assert_eq!(
        changes(&found),
        [
            "parameter-removed m.Base x",
            "parameter-removed m.Base.m x",
            "removed m.Base.n"
        ]
    );
    assert_eq!(
        found.api().unwrap().changes()[2].also(),
        ["demo.m.A.n", "demo.m.B.n"]
    );
}

#[test]
fn a_private_change_is_followed_through_unchanged_modules() {
    let unchanged = [
        (
            "_middle.py",
            "from ._base import Base\nclass Middle(Base): ...",
        ),
        (
            "shown.py",
            "from . import _middle\nclass Shown(_middle.Middle): ...",
        ),
        ("facade.py", "from ._base import *"),
    ];
    let with_base = |text| [&unchanged[..], &[("_base.py", text)]].concat();
    expect(
        &with_base("__all__ = ['f']\ndef f(a): ...\nclass Base:\n def m(self): ..."),
        &with_base("__all__ = ['f']\ndef f(): ...\nclass Base: ..."),
        &["parameter-removed facade.f a", "removed shown.Shown.m"],
    );
}

#[test]
fn attributes_and_fields_are_members() {
    let old =
        "class A:\n x = 1\n def __init__(self):\n  self.y = self._z = 1\n def __len__(self): ...";
    expect_in_module(
        old,
        "class A: ...",
        &["removed m.A.__len__", "removed m.A.x", "removed m.A.y"],
    );
    expect_in_module(
        "@dataclass\nclass A:\n x: int = 1",
        "@dataclass\nclass A:\n x: int = field(repr=False)",
        &["parameter-required m.A x"],
    );
    expect_in_module(
        "class A(Enum):\n X = 1\n Y = 2",
        "class A(Enum):\n X = 1",
        &["removed m.A.Y"],
    );
}

#[test]
fn what_may_still_be_served_is_possibly_removed() {
    for new in [
        "def __getattr__(name): ...",
        "from other import *",
        "globals().update(x)",
    ] {
        expect_in_module("def f(): ...", new, &["possibly-removed m.f"]);
    }
    for new in [
        "class A(other.Base): ...",
        "class A:\n def __getattr__(self, name): ...",
        "@magic\nclass A: ...",
    ] {
        expect_in_module(
            "class A:\n def m(self): ...",
            new,
            &["possibly-removed m.A.m"],
        );
    }
    let aliases = ("__init__.py", "import sys\nsys.modules['demo.a'] = sys");
    expect(&[("a.py", "")], &[aliases], &["possibly-removed a"]);
    expect(
        &[("a.py", "")],
        &[("__init__.py", "import sys\nsys.modules.pop('x')")],
        &["removed a"],
    );
}

#[test]
fn a_getattr_that_names_what_it_serves_is_taken_at_its_word() {
    let serving = |name: &str, outcome: &str| {
        format!(
            "def __getattr__(name):\n if name == '{name}':\n  {outcome}\n raise AttributeError(name)"
        )
    };
    expect_in_module(
        "a = b = 1",
        &serving("a", "return 1"),
        &["possibly-removed m.a", "removed m.b"],
    );
    expect_in_module(
        "a = 1",
        &serving("a", "raise AttributeError('gone')"),
        &["removed m.a"],
    );
    expect_in_module(
        &serving("a", "return 1"),
        &serving("b", "return 1"),
        &["removed m.a"],
    );
    expect_in_module(&serving("a", "return 1"), "a = 1", &[]);
}

#[test]
fn a_stub_stands_for_its_extension_module() {
    let files = |stub| {
        [
            ("__init__.py", "from ._fast import f"),
            ("_fast.abi3.so", ""),
            ("_fast.pyi", stub),
        ]
    };
    expect(
        &files("def f(a): ..."),
        &files("def f(): ..."),
        &["parameter-removed f a"],
    );
    expect(
        &[("a.py", "x = y = 1")],
        &[("a.abi3.so", ""), ("a.pyi", "x: int")],
        &[],
    );
}

#[test]
fn circles_end() {
    let module = |rest: &str| {
        format!(
            "from .m import *\na = b\nb = a\nclass C(D):\n class E(C):\n  {rest}\nclass D(C): ..."
        )
    };
    let found = changes(&delta(
        &[("m.py", &module("x = 1"))],
        &[("m.py", &module("..."))],
    ));
    assert_eq!(found, ["possibly-removed m.C.E.x"]);
}

#[test]
fn a_new_name_counts_once() {
    let found = delta(
        &[("m.py", "class A: ...")],
        &[
            ("__init__.py", "from .m import f"),
            (
                "m.py",
                "class A:\n def m(self): ...\ndef f(): ...\ndef _g(): ...",
            ),
            ("n/a.py", "x = 1"),
            ("n/b.py", "y = 1"),
        ],
    );
    assert_eq!(found.api().unwrap().added(), 3);
}

#[test]
fn the_alert_says_when_the_version_promised_no_break() {
    let old = demo().file("demo/m.py", "a = b = 1").build().wheel();
    for (version, release) in [
        ("1.0.1", " in a patch release"),
        ("1.1", " in a minor release"),
        ("2.0", ""),
    ] {
        let new = project("demo", version)
            .file("demo/m.py", "")
            .build()
            .wheel();
        let delta = truewheel::diff(&old, &new).unwrap();
        let expected = format!(
            "api-removed: 2 changes can break a caller{release}, such as `demo.m.a` (removed)"
        );
        assert_eq!(
            Vec::from_iter(delta.alerts().iter().map(ToString::to_string)),
            [expected]
        );
    }
}

#[test]
fn a_module_that_is_not_parsed_is_named_and_loses_no_names() {
    let found = delta(&[("m.py", "def f(): ...")], &[("m.py", "\nprint 'f'")]);
    assert!(changes(&found).is_empty());
    assert_eq!(
        found.unexamined()[0].to_string(),
        "demo/m.py is not valid Python 3, at line 2"
    );

    let deep = format!("x = {}1", "-".repeat(5_000));
    let found = delta(&[("m.py", "def f(): ...")], &[("m.py", &deep)]);
    assert_eq!(found.unexamined()[0].limit(), Some(Limit::SourceNesting));
}

#[test]
fn source_far_beyond_a_wheel_s_size_is_not_parsed() {
    let modules = (0..40).map(|number| (format!("demo/m{number}.py"), "f(1)\n".repeat(1_000)));
    let verifier = Verifier::new().limits(Limits::new().with(Limit::SourceSize, 20_000));
    let new = later().files(modules).build().wheel();
    let delta = Differ::new()
        .verifier(verifier.clone())
        .diff(&demo().build().wheel(), &new)
        .unwrap();
    assert!(
        (1..40).contains(&delta.unexamined().len()),
        "{:?}",
        delta.unexamined()
    );
    assert!(delta.unexamined().iter().all(|it| it.could_run()));

    let one_thread = Differ::new().verifier(verifier.jobs(1));
    let again = one_thread.diff(&demo().build().wheel(), &new).unwrap();
    assert_eq!(again.unexamined(), delta.unexamined());
}

#[test]
fn too_many_links_end_the_search_and_say_so() {
    let names: String = (0..30_000)
        .map(|number| format!("n{number} = 1\n"))
        .collect();
    let facades = || (0..100).map(|number| (format!("demo/f{number}.py"), "from ._all import *"));
    let old = demo().files(facades()).file("demo/_all.py", names);
    let delta = compare(old, later().files(facades()).file("demo/_all.py", ""));
    assert!(delta.unexamined()[0].reason().ends_with("incomplete"));
}

#[test]
fn a_stream_parses_only_when_asked() {
    let old = demo().file("demo/m.py", "a = 1").build().wheel();
    let new = later().build().wheel();
    let differ = Differ::new().code(false);
    assert!(differ.diff(&old, &new).unwrap().api().is_none());
    let stream = differ.stream(&old, &new).unwrap();
    assert!(stream.api().is_none());
    let stream = stream.with_code().unwrap().with_code().unwrap();
    let kinds = Vec::from_iter(stream.alerts().iter().map(|alert| alert.kind()));
    assert_eq!(kinds, [AlertKind::ApiRemoved]);
}

#[test]
fn the_source_beside_an_extension_stands_for_it() {
    let extension = ("m.cpython-311-x86_64-linux-gnu.so", "");
    let (old, new) = (("m.py", "def f(): ..."), ("m.py", ""));
    expect(&[old, extension], &[new, extension], &["removed m.f"]);
    expect(
        &[old],
        &[extension, new, ("m.pyi", old.1)],
        &["removed m.f"],
    );
    let package = |text| [("a/__init__.abi3.so", ""), ("a/__init__.py", text)];
    expect(&package("x = 1"), &package(""), &["removed a.x"]);
}

#[test]
fn a_module_named_like_a_test_counts_if_the_package_imports_it() {
    let (old, new) = (
        ("ab_test.py", "def f(a): ..."),
        ("ab_test.py", "def f(): ..."),
    );
    expect(&[old], &[new], &[]);
    let user = ("api.py", "def g():\n from . import ab_test");
    expect(
        &[old, user],
        &[new, user],
        &["parameter-removed ab_test.f a"],
    );
}

#[test]
fn a_name_that_another_module_now_sets_is_only_possibly_removed() {
    let setter = ("_setup.py", "from . import m\nm.x = 1");
    expect(
        &[("m.py", "x = y = 1")],
        &[("m.py", ""), setter],
        &["possibly-removed m.x", "removed m.y"],
    );
}

#[test]
fn a_module_of_several_mebibytes_of_docstrings_is_compared() {
    let text = format!("'''{}'''\n", "Words of a manual. ".repeat(200_000));
    let found = delta(&[("m.py", &format!("{text}x = 1"))], &[("m.py", &text)]);
    assert_eq!(changes(&found), ["removed m.x"]);
    assert!(found.unexamined().is_empty());
}

#[test]
fn a_module_is_read_in_its_encoding_or_else_listed_as_able_to_run() {
    let latin_1 = demo().file("demo/m.py", b"# coding: latin-1\ncaf\xe9 = 1");
    let found = compare(latin_1, later().file("demo/m.py", ""));
    assert_eq!(changes(&found), ["removed m.caf\u{e9}"]);

    for (source, could_run) in [
        ("# coding: utf-7", true),
        ("{{ name }} = 1", false),
        ("return", false),
    ] {
        let found = delta(&[], &[("m.py", source)]);
        let module = &found.unexamined()[0];
        assert_eq!(
            (module.could_run(), module.limit()),
            (could_run, None),
            "{source}"
        );
    }
}

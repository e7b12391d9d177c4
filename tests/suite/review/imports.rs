//! The imports that an upgrade breaks, and those that only seem so.

use super::{Store, entry, facts, lock, of_folders, package, plain, uv_lock};
use crate::scratch;
use crate::support::{Built, Project, put};
use truewheel::diff::AlertKind;
use truewheel::{Gate, Outcome, Review, Reviewer};

fn old_tools() -> Built {
    let code = "from os import sep\ndef quote(): pass\ndef kept(): pass\n_private = 1\n";
    package("tools", "1", code)
        .file("tools/urls.py", "")
        .file("extra.py", "")
        .build()
}

fn new_tools() -> Project {
    package("tools", "2", "def kept(): pass\n")
}

fn web(code: &str) -> Project {
    package("web", "1", code).fields("Requires-Dist: Tools\n")
}

fn messages(review: &Review) -> Vec<String> {
    let broken = review
        .alerts()
        .filter(|alert| alert.kind() == AlertKind::ImportBroken);
    broken.map(|alert| alert.message().to_owned()).collect()
}

fn broken(importer: Project, new: &[Built]) -> Vec<String> {
    let importer = importer.build();
    messages(&of_folders(
        &[old_tools(), importer.clone()],
        &[new, &[importer]].concat(),
        &Reviewer::new(),
    ))
}

#[test]
fn a_sure_import_of_what_is_gone_is_raised_on_the_importer() {
    let new = [new_tools().build()];
    assert_eq!(
        broken(
            web("import web.app").file(
                "web/app.py",
                "\nfrom tools import kept, quote\nfrom tools import quote\n"
            ),
            &new
        ),
        ["web 1 imports `tools.quote` (web/app.py:2), which tools 2 removes"]
    );
    for (code, lost) in [
        ("from tools import _private", "`tools._private`"),
        ("from tools import sep", "`tools.sep`"),
        ("from tools import urls", "`tools.urls`"),
        ("import tools.urls", "`tools.urls`"),
        ("from tools.urls import anything", "`tools.urls`"),
        ("import extra", "`extra`"),
        (
            "import sys\nfrom tools import quote\nsys.modules['__main__']",
            "`tools.quote`",
        ),
    ] {
        let found = broken(web(code), &new);
        assert!(
            found.len() == 1 && found[0].contains(lost),
            "{code}: {found:?}"
        );
    }
    let command = web("").file("web/cli.py", "from tools import quote").info(
        "entry_points.txt",
        "[console_scripts]\nweb = web.cli:quote\n",
    );
    assert_eq!(broken(command, &new).len(), 1);
    assert_eq!(
        broken(
            web("").file("space/web/__init__.py", "from tools import quote"),
            &new
        )
        .len(),
        1
    );
}

#[test]
fn what_is_not_sure_is_not_raised() {
    let new = [new_tools().build()];
    for importer in [
        web("from tools import kept"),
        web("from tools import never_there\nimport tools.nor_this"),
        web("try:\n    from tools import quote\nexcept ImportError:\n    pass"),
        web("if old:\n    from tools import quote"),
        web("def f():\n    from tools import quote"),
        web("import sys\nsys.modules['tools.urls'] = sys\nimport tools.urls"),
        web("import tools\ntools.quote = 1\nfrom tools import quote"),
        web("").file("web/for_old_tools.py", "from tools import quote"),
        web("").file("tests/__init__.py", "from tools import quote"),
    ] {
        assert_eq!(broken(importer, &new), [""; 0]);
    }
    let lazy = package("tools", "2", "def __getattr__(name): pass\n").build();
    assert!(broken(web("from tools import quote"), &[lazy]).is_empty());
    let split_off = plain("more", "1").with(crate::support::Entry::new("tools/urls.py", ""));
    assert!(broken(web("import tools.urls"), &[new_tools().build(), split_off]).is_empty());
}

#[test]
fn only_the_dependents_of_a_package_that_loses_names_are_fetched() {
    let (web, still) = (
        web("from tools import _private").build(),
        plain("still", "1"),
    );
    let old = package("tools", "1", "_private = 1").build();
    let [losing, keeping] = ["", "_private = 2"].map(|code| package("tools", "2", code).build());
    let with_graph = |tools: &Built| {
        uv_lock(&[
            entry(&[&web], &["tools"]),
            entry(&[&still], &[]),
            entry(&[tools], &[]),
        ])
    };
    let run = |new: &Built, before, after| {
        let store = Store::of([&web, &still, &old, new]);
        let review = Reviewer::new()
            .provider(store.clone())
            .review(&before, &after)
            .unwrap();
        (
            facts(&review).contains(&"web 1 1 unchanged compared import-broken".to_owned()),
            ["web", "still"].map(|name| store.was_asked_for(name)),
        )
    };
    assert_eq!(
        run(&losing, with_graph(&old), with_graph(&losing)),
        (true, [true, false])
    );
    assert_eq!(
        run(&keeping, with_graph(&old), with_graph(&keeping)),
        (false, [false, false])
    );
    let flat = |version| lock(&format!("still==1\ntools=={version}\nweb==1\n"));
    assert_eq!(run(&losing, flat(1), flat(2)), (true, [true, true]));
    let commented = |version| {
        lock(&format!(
            "still==1\n  # via -r in.txt\ntools=={version}\n  # via web\nweb==1\n"
        ))
    };
    assert_eq!(
        run(&losing, commented(1), commented(2)),
        (true, [true, false])
    );
}

#[test]
fn a_dependent_that_cannot_be_had_is_not_passed() {
    let store = Store::of([&old_tools(), &new_tools().build()]);
    let review = Reviewer::new()
        .provider(store)
        .review(&lock("tools==1\nweb==1"), &lock("tools==2\nweb==1"))
        .unwrap();
    assert_eq!(facts(&review)[1], "web 1 1 unchanged incomplete");
}

#[test]
fn an_old_importer_that_stays_with_the_old_version_is_not_broken() {
    let for_old_pythons = web("from tools import quote").build();
    let newer = package("web", "2", "")
        .fields("Requires-Dist: tools\n")
        .build();
    let old = [old_tools(), for_old_pythons];
    let new = [&old[..], &[newer, new_tools().build()]].concat();
    assert!(messages(&of_folders(&old, &new, &Reviewer::new())).is_empty());
}

#[test]
fn the_projects_own_code_is_searched() {
    let code = scratch();
    for path in [
        "app/jobs.py",
        "ignored/a.py",
        ".hidden/a.py",
        "env/a.py",
        "scripts/run.py",
    ] {
        put(
            code.path(),
            path,
            "import os\r\nfrom tools import quote\r\n",
        );
    }
    for (path, text) in [
        (".gitignore", "ignored\n"),
        ("env/pyvenv.cfg", ""),
        ("scripts/tools.py", ""),
        ("old.py", "print 1"),
    ] {
        put(code.path(), path, text);
    }
    let review = of_folders(
        &[old_tools()],
        &[new_tools().build()],
        &Reviewer::new().code(code.path()),
    );
    assert_eq!(facts(&review)[1], "- - - unchanged compared import-broken");
    assert!(
        messages(&review)[0].ends_with("jobs.py:2 imports `tools.quote`, which tools 2 removes")
    );
    let unexamined = Vec::from_iter(review.unexamined());
    assert!(unexamined.len() == 1 && unexamined[0].path().ends_with("old.py"));
    assert!(!unexamined[0].could_run());

    let without_python = Reviewer::new()
        .code(scratch().path())
        .review(&lock(""), &lock(""));
    assert!(without_python.is_err());
}

#[test]
fn an_import_of_each_name_that_is_listed_as_removed_is_raised() {
    let importer = || web("from tools import quote");
    for new in [
        package("tools", "2", "class A:\n def m(self): setattr(self, a, b)"),
        package("tools", "2", "if TYPE_CHECKING:\n from a import quote"),
        package(
            "tools",
            "2",
            "def __getattr__(name):\n if name == 'a': return 1\n raise E",
        ),
        package("tools", "2", "__path__ = extend_path(__path__)"),
        package("tools", "2", "from ._a import *").file("tools/_a.py", "__all__ = []\nquote = 1"),
        new_tools().file("tools/__init__.abi3.so", ""),
    ] {
        let importer = importer().build();
        let (old, new) = ([old_tools(), importer.clone()], [new.build(), importer]);
        let review = of_folders(&old, &new, &Reviewer::new());
        let api = review.packages()[0].delta().unwrap().api().unwrap();
        let quote = api.changes().iter().find(|it| it.name() == "tools.quote");
        assert_eq!(quote.unwrap().kind().id(), "removed");
        assert_eq!(messages(&review).len(), 1, "{api:?}");
    }
    let sets_it = new_tools().file("tools/_compat.py", "import tools\ntools.quote = 1");
    assert!(broken(importer(), &[sets_it.build()]).is_empty());
}

#[test]
fn an_importer_that_is_not_read_stops_a_gate_on_imports() {
    let outcomes = |review: &Review| {
        ["import-broken", "risk"].map(|id| {
            Gate::new([id.parse().unwrap()])
                .check_review(review)
                .outcome()
        })
    };
    for (source, expected) in [
        (
            &b"# coding: latin-1\n'\xe9'\nfrom tools import quote"[..],
            Outcome::Failed,
        ),
        (
            b"# coding: utf-7\nfrom tools import quote",
            Outcome::Incomplete,
        ),
        (b"from tools import {{ name }}", Outcome::Passed),
    ] {
        let importer = web("").file("web/__init__.py", source).build();
        let (old, new) = (
            [old_tools(), importer.clone()],
            [new_tools().build(), importer],
        );
        let review = of_folders(&old, &new, &Reviewer::new());
        assert_eq!(outcomes(&review), [expected, Outcome::Passed]);

        let code = scratch();
        put(code.path(), "app.py", source);
        let review = of_folders(&old[..1], &new[..1], &Reviewer::new().code(code.path()));
        assert_eq!(outcomes(&review), [expected, Outcome::Passed]);
    }
}

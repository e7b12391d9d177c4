//! Which packages are searched for broken uses, and which of their lines count.

use super::{Store, entry, facts, lock, of_folders, package, plain, uv_lock};
use crate::scratch;
use crate::support::{Built, Project, put};
use truewheel::diff::{AlertKind, ReachedBy};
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
        ("from tools.urls import *", "`tools.urls`"),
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
fn guarded_imports_shims_and_tests_raise_nothing() {
    let new = [new_tools().build()];
    for importer in [
        web("from tools import kept"),
        web("from tools import never_there\nimport tools.nor_this"),
        web("try:\n    from tools import quote\nexcept ImportError:\n    pass"),
        web("import sys\nsys.modules['tools.urls'] = sys\nimport tools.urls"),
        web("import tools\ntools.quote = 1\nfrom tools import quote"),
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

#[test]
fn an_alert_says_what_runs_its_line() {
    let lazy = "def load():\n    from tools import quote\n";
    let importer = web("from . import top\nfrom .called import load\nload()")
        .file("web/top.py", "from tools import quote")
        .file("web/called.py", lazy)
        .file("web/cli.py", format!("{lazy}def main():\n    load()"))
        .file(
            "web/rare.py",
            "import os\nif os.sep:\n    from tools import quote",
        )
        .info(
            "entry_points.txt",
            "[console_scripts]\nweb = web.cli:main\n[web.plugins]\nq = tools:quote\n",
        )
        .build();
    let (old, new) = (
        [old_tools(), importer.clone()],
        [new_tools().build(), importer],
    );
    let review = of_folders(&old, &new, &Reviewer::new());
    let found = review
        .alerts()
        .filter_map(|it| Some((it.path()?, it.broken_use()?.reached_by()?)));
    assert_eq!(
        Vec::from_iter(found),
        [
            ("web-1.dist-info/entry_points.txt", &ReachedBy::NothingKnown),
            ("web/called.py", &ReachedBy::Import),
            ("web/cli.py", &ReachedBy::Command("web".to_owned())),
            ("web/rare.py", &ReachedBy::NothingKnown),
            ("web/top.py", &ReachedBy::Import),
        ]
    );
}

#[test]
fn an_import_of_a_dropped_package_counts_unless_the_importer_can_do_without() {
    let optional =
        "try:\n    import tools\nexcept ImportError:\n    raise RuntimeError('install it')";
    let for_an_extra = |code| {
        package("web", "1", code).fields("Provides-Extra: t\nRequires-Dist: tools; extra == 't'\n")
    };
    assert_eq!(
        broken(web("").file("web/a.py", "import tools"), &[]),
        ["web 1 imports `tools` (web/a.py:1), and tools is no longer installed"]
    );
    assert_eq!(broken(web(optional), &[]).len(), 1);
    assert_eq!(broken(for_an_extra("import tools"), &[]).len(), 1);
    for importer in [
        web("").file("web/a.py", optional),
        for_an_extra("").file("web/a.py", "import tools"),
        web("def _for_bundlers():\n    import tools"),
        package("web", "1", "NAMES = ['tools.quote']"),
        web("import tools").file("web/_vendor/tools/__init__.py", ""),
        web("import importlib.util\nif importlib.util.find_spec('tools'):\n    import tools"),
    ] {
        assert_eq!(broken(importer, &[]), [""; 0]);
    }
}

#[test]
fn a_class_is_followed_through_the_packages_between() {
    let [old, new] = [("1", "def gone(self): pass"), ("2", "pass")].map(|(version, body)| {
        package("tools", version, &format!("class Base:\n    {body}")).build()
    });
    let middle = package(
        "middle",
        "1",
        "from tools import Base\nclass Middle(Base): pass",
    )
    .build();
    let top = package("top", "1", "import middle\nmiddle.Middle().gone()").build();
    let with_graph = |tools| {
        uv_lock(&[
            entry(&[&top], &["middle"]),
            entry(&[&middle], &["tools"]),
            entry(&[tools], &[]),
        ])
    };
    let reviewer = Reviewer::new().provider(Store::of([&old, &new, &middle, &top]));
    let review = reviewer
        .review(&with_graph(&old), &with_graph(&new))
        .unwrap();
    assert_eq!(
        facts(&review)[1..],
        ["top 1 1 unchanged compared use-broken"]
    );
}

#[test]
fn a_related_package_may_have_the_modules_of_a_dropped_one() {
    let twin =
        plain("tools_headless", "1").with(crate::support::Entry::new("tools/__init__.py", ""));
    let (web, tools) = (web("import tools").build(), old_tools());
    let old = uv_lock(&[
        entry(&[&web], &["tools"]),
        entry(&[&tools], &[]),
        entry(&[&twin], &[]),
    ]);
    let new = uv_lock(&[entry(&[&web], &[]), entry(&[&twin], &[])]);
    let review = Reviewer::new()
        .provider(Store::of([&web, &tools, &twin]))
        .review(&old, &new);
    assert_eq!(facts(&review.unwrap()), ["tools 1 - removed skipped"]);
}

#[test]
fn an_older_version_in_the_lock_is_searched_too() {
    let importer = web("from tools import quote").build();
    let newest = package("tools", "3", "def quote(): pass").build();
    let old = [old_tools(), newest.clone(), importer.clone()];
    let review = of_folders(
        &old,
        &[new_tools().build(), newest, importer],
        &Reviewer::new(),
    );
    assert_eq!(messages(&review).len(), 1);
}

#[test]
fn a_removed_package_that_cannot_be_had_stops_only_a_gate_on_imports() {
    let review = Reviewer::new()
        .review(&lock("tools==1"), &lock(""))
        .unwrap();
    let outcome = |id: &str| {
        Gate::new([id.parse().unwrap()])
            .check_review(&review)
            .outcome()
    };
    assert_eq!(
        ["breaking", "risk"].map(outcome),
        [Outcome::Incomplete, Outcome::Passed]
    );

    let deleted = Reviewer::new()
        .provider(Store::of([]))
        .review(&lock("tools==1"), &lock(""))
        .unwrap();
    assert!(deleted.packages()[0].search_error().is_none());
    assert!(
        deleted.notes()[0].ends_with("tools"),
        "{:?}",
        deleted.notes()
    );
}

#[test]
fn a_name_that_moved_to_an_added_package_is_shown_there() {
    let importer = web("from tools import quote\n\nfrom tools import quote as q").build();
    let split_off = package("tools_text", "1", "def quote(): pass").build();
    let review = of_folders(
        &[old_tools(), importer.clone()],
        &[new_tools().build(), split_off, importer],
        &Reviewer::new(),
    );
    let broken = review
        .alerts()
        .find_map(|alert| alert.broken_use())
        .unwrap();
    assert_eq!(
        (broken.moved_to(), broken.other_lines()),
        (Some("tools_text.quote"), &[3][..])
    );
}

//! Finding and searching the project's own code.

use super::{Store, of_folders, package};
use crate::scratch;
use crate::support::{Built, put};
use serde_json::json;
use std::path::Path;
use truewheel::diff::{AlertKind, ReachedBy};
use truewheel::{Gate, Limits, Outcome, Packages, Review, Reviewer};

const IMPORT: &str = "import os\r\nfrom tools import quote\r\n";

fn tools() -> [Built; 2] {
    let old = "def quote(): pass\nclass Request:\n def is_ajax(self): pass\n def close(self): pass\n def stays(self): pass\n";
    let new = "class Request:\n def stays(self): pass\n";
    [
        package("tools", "1", old).build(),
        package("tools", "2", new).build(),
    ]
}

fn review_of(files: &[(&str, &str)]) -> Review {
    let code = scratch();
    for (path, text) in files {
        put(code.path(), path, text);
    }
    let [old, new] = tools();
    of_folders(&[old], &[new], &Reviewer::new().code(code.path()))
}

/// `file:line id` for each broken use.
fn places(review: &Review) -> Vec<String> {
    let broken = review.alerts().filter(|it| it.broken_use().is_some());
    let place = |alert: &truewheel::diff::Alert| {
        let file = Path::new(alert.path().unwrap()).file_name().unwrap();
        format!(
            "{}:{} {}",
            file.display(),
            alert.line().unwrap(),
            alert.kind()
        )
    };
    broken.map(place).collect()
}

#[test]
fn copies_and_what_git_ignores_are_left_out() {
    let review = review_of(&[
        ("app/jobs.py", IMPORT),
        ("ignored/a.py", IMPORT),
        (".hidden/a.py", IMPORT),
        ("env/a.py", IMPORT),
        ("conda/lib/site-packages/a.py", IMPORT),
        ("scripts/run.py", IMPORT),
        (".gitignore", "ignored\n"),
        ("env/pyvenv.cfg", ""),
        ("scripts/tools.py", ""),
        ("tests/data/tools/__init__.py", ""),
        ("old.py", "print 1"),
    ]);
    assert_eq!(places(&review), ["jobs.py:2 import-broken"]);
    assert_eq!(review.searched_files(), Some(5));
    let unexamined = Vec::from_iter(review.unexamined());
    assert!(unexamined.len() == 1 && unexamined[0].path().ends_with("old.py"));
    assert!(!unexamined[0].could_run());

    let none = Packages::none();
    assert!(
        Reviewer::new()
            .code(scratch().path())
            .review(&none, &none)
            .is_err()
    );
}

#[test]
fn classes_are_followed_through_the_projects_own_modules() {
    for root in ["", "src/", "backend/"] {
        let path = |name| format!("{root}shop/{name}.py");
        let review = review_of(&[
            (&path("__init__"), "from .base import Own"),
            (
                &path("base"),
                "import tools\nclass Own(tools.Request): pass",
            ),
            (&path("views"), "from shop import Own\nOwn().is_ajax()"),
        ]);
        assert_eq!(places(&review), ["views.py:2 use-broken"], "{root}");
    }
}

#[test]
fn a_condition_in_another_module_guards() {
    let review = review_of(&[
        (
            "shop/compat.py",
            "import tools\nold = tools.__version__ < '2'\nother = True\nif old:\n from . import legacy",
        ),
        ("shop/legacy.py", IMPORT),
        (
            "shop/a.py",
            "from .compat import old\nif old:\n from tools import quote",
        ),
        (
            "shop/b.py",
            "from . import compat\nif compat.other:\n from tools import quote",
        ),
    ]);
    assert_eq!(places(&review), ["b.py:3 import-broken"]);
}

#[test]
fn a_removed_method_on_an_unknown_value_is_uncertain_where_its_package_is_imported() {
    let call = "def view(request):\n    request.is_ajax(); request.close(); request.stays()\n";
    let with_import = &format!("import tools\n{call}");
    let review = review_of(&[("a.py", with_import), ("b.py", call)]);
    assert_eq!(places(&review), ["a.py:3 use-uncertain"]);
    let has_its_own = review_of(&[
        ("a.py", with_import),
        ("b.py", "class A:\n def is_ajax(self): pass"),
    ]);
    assert!(places(&has_its_own).is_empty());
}

#[test]
fn a_broken_use_has_the_same_line_with_any_line_ending() {
    for ending in ["\n", "\r\n", "\r"] {
        let source = "import tools\n\ntools.quote()\npass\n".replace('\n', ending);
        let review = review_of(&[("a.py", &source)]);
        assert_eq!(places(&review), ["a.py:3 use-broken"], "{ending:?}");
        let broken = review.alerts().find_map(|it| it.broken_use()).unwrap();
        assert_eq!(broken.source(), "tools.quote()", "{ending:?}");
    }
}

#[test]
fn a_notebook_is_searched_cell_by_cell() {
    let cell = |kind, source| json!({"cell_type": kind, "source": source});
    let cells = [
        cell("markdown", json!(["from tools import quote"])),
        cell(
            "code",
            json!(["%matplotlib inline\n", "files = !ls\n", "import tools"]),
        ),
        cell("code", json!("this is no Python")),
        cell("code", json!(["%%bash\n", "tools.quote"])),
        cell(
            "code",
            json!(["%%time\n", "await 1\n", "%time tools.quote()\n"]),
        ),
    ];
    let notebook = serde_json::to_string_pretty(&json!({"cells": cells})).unwrap();
    let line = notebook
        .lines()
        .position(|it| it.contains("%time tools"))
        .unwrap()
        + 1;
    let in_r = json!({"cells": cells, "metadata": {"kernelspec": {"language": "R"}}});
    let review = review_of(&[
        ("a.ipynb", &notebook),
        ("crlf.IPYNB", &notebook.replace('\n', "\r\n")),
        ("r.ipynb", &in_r.to_string()),
        ("cut.ipynb", &notebook[..40]),
    ]);
    assert_eq!(
        places(&review),
        ["a.ipynb", "crlf.IPYNB"].map(|it| format!("{it}:{line} use-broken"))
    );
    let unexamined = Vec::from_iter(review.unexamined().map(|it| it.reason()));
    assert!(unexamined.len() == 1 && unexamined[0].starts_with("is not valid notebook JSON"));
}

#[test]
fn entry_points_and_installed_apps_name_other_packages() {
    let pyproject =
        "[project]\nname = 'a'\n[project.scripts]\nq = 'tools:quote'\nr = 'tools:Request'\n";
    let review = review_of(&[("pyproject.toml", pyproject), ("a.py", "")]);
    assert_eq!(places(&review), ["pyproject.toml:4 import-broken"]);

    let code = scratch();
    put(
        code.path(),
        "settings.py",
        "INSTALLED_APPS = ['shop',\n 'tools']\nNAME = 'tools'",
    );
    let review = of_folders(
        &tools()[..1],
        &[package("other", "1", "").build()],
        &Reviewer::new().code(code.path()),
    );
    assert_eq!(places(&review), ["settings.py:2 use-uncertain"]);
}

#[test]
fn the_projects_imports_and_shims_count_for_its_dependencies() {
    let web = package("web", "1", "").file("web/extra.py", IMPORT).build();
    let reached_by = |own_code: &str| {
        let code = scratch();
        put(code.path(), "app.py", own_code);
        let [old, new] = tools().map(|tools| [tools, web.clone()]);
        let review = of_folders(&old, &new, &Reviewer::new().code(code.path()));
        let broken = review.alerts().find_map(|alert| alert.broken_use());
        broken.and_then(|it| it.reached_by().cloned())
    };
    assert_eq!(reached_by("import web"), Some(ReachedBy::NothingKnown));
    assert_eq!(
        reached_by("from web import extra"),
        Some(ReachedBy::Project)
    );
    assert_eq!(
        reached_by("import tools\ntools.quote = str\nimport web.extra"),
        None
    );
}

#[test]
fn the_folder_of_the_new_lock_is_searched_by_default() {
    let (folder, wheels) = (scratch(), tools());
    put(folder.path(), "old/requirements.txt", "tools==1");
    put(folder.path(), "new/requirements.txt", "tools==2");
    let open = |side| {
        Packages::open(
            folder.path().join(side).join("requirements.txt"),
            &Limits::new(),
        )
        .unwrap()
    };
    let failing = |reviewer: Reviewer| {
        let review = reviewer
            .provider(Store::of(&wheels))
            .review(&open("old"), &open("new"))
            .unwrap();
        let result = Gate::new(["breaking".parse().unwrap()]).check_review(&review);
        assert_eq!(
            result.outcome() == Outcome::Passed,
            result.alerts().is_empty()
        );
        Vec::from_iter(result.alerts().iter().map(|alert| alert.kind()))
    };
    assert_eq!(failing(Reviewer::new()), [AlertKind::ApiRemoved]);
    put(folder.path(), "new/app.py", "import tools");
    assert_eq!(failing(Reviewer::new()), []);
    assert_eq!(failing(Reviewer::new().no_code()), [AlertKind::ApiRemoved]);
    put(folder.path(), "new/app.py", IMPORT);
    assert_eq!(failing(Reviewer::new()), [AlertKind::ImportBroken]);
}

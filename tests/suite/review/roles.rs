//! What the table says of a package beside its alerts: who needs it, and where to read about it.

use super::{lock, markdown, of_folders};
use crate::support::{plain, project};
use truewheel::{Packages, Review, Reviewer, render};

fn roles(new: Packages) -> Vec<String> {
    let review = Reviewer::new().review(&Packages::none(), &new).unwrap();
    let word = |value: Option<bool>, yes, no| value.map_or("?", |it| if it { yes } else { no });
    let packages = review
        .packages()
        .iter()
        .filter(|it| it.name().is_some_and(|it| it.as_str() != "app"));
    let spelled = packages.map(|it| {
        let (direct, dev) = (
            word(it.is_direct(), "direct", "transitive"),
            word(it.is_for_development(), "dev", "main"),
        );
        format!("{} {direct} {dev}", it.name().unwrap())
    });
    spelled.collect()
}

fn entry(name: &str, rest: &str) -> String {
    format!("[[package]]\nname = '{name}'\nversion = '1'\n{rest}\n")
}

const EXPECTED: [&str; 4] = [
    "base transitive main",
    "lint direct dev",
    "plug transitive dev",
    "web direct main",
];

fn uv_lock_text(project_at: &str) -> String {
    let app = format!(
        "source = {{editable = '{project_at}'}}\ndependencies = [{{name = 'web'}}]\ndev-dependencies = {{dev = [{{name = 'lint'}}]}}"
    );
    let entries = [
        entry("app", &app),
        entry("web", "dependencies = [{name = 'base'}]"),
        entry("lint", "dependencies = [{name = 'base'}, {name = 'plug'}]"),
        entry("base", ""),
        entry("plug", ""),
    ];
    format!("version = 1\n{}", entries.concat())
}

#[test]
fn the_lock_or_pyproject_tells_who_needs_a_package() {
    assert_eq!(roles(lock(&uv_lock_text("."))), EXPECTED);

    let poetry = |groups: [&str; 2]| {
        let entries = [
            entry(
                "web",
                &format!("{}\ndependencies = {{base = '*'}}", groups[0]),
            ),
            entry(
                "lint",
                &format!("{}\ndependencies = {{base = '*', plug = '*'}}", groups[1]),
            ),
            entry("base", groups[0]),
            entry("plug", groups[1]),
        ];
        lock(&format!(
            "{}[metadata]\nlock-version = '2.1'",
            entries.concat()
        ))
    };
    for pyproject in [
        "[tool.poetry.dependencies]\npython = '*'\nWeb = '*'\n[tool.poetry.group.dev.dependencies]\nlint = '*'",
        "[project]\r\ndependencies = ['Web[x] >= 1']\r\n[dependency-groups]\r\ndev = ['lint', {include-group = 'x'}]",
    ] {
        for groups in [
            ["", ""],
            ["groups = ['main', 'dev']", "groups = ['dev']"],
            ["category = 'main'", "category = 'dev'"],
        ] {
            assert_eq!(roles(poetry(groups).with_pyproject(pyproject)), EXPECTED);
        }
    }
    assert_eq!(
        roles(poetry(["groups = ['main']", "groups = ['dev']"]).with_pyproject("["))[1],
        "lint ? dev"
    );

    for via in ["-r requirements.in", "app (pyproject.toml)"] {
        let text = format!("base==1\n  # via web\nweb==1\n  # via {via}\n");
        for ending in ["\n", "\r\n", "\r"] {
            assert_eq!(
                roles(lock(&text.replace('\n', ending))),
                ["base transitive main", "web direct main"]
            );
        }
    }
    assert_eq!(roles(lock("web==1")), ["web ? ?"]);
}

#[test]
fn the_table_has_direct_packages_first_and_those_for_development_last() {
    let review = Reviewer::new()
        .review(&Packages::none(), &lock(&uv_lock_text(".")))
        .unwrap();
    let text = markdown(&review);
    let rows = [
        "| `web` | direct |",
        "| `base` | transitive |",
        "| `lint` | dev, direct |",
        "| `plug` | dev |",
    ];
    assert!(
        rows.map(|row| text.find(row).expect(&text)).is_sorted(),
        "{text}"
    );
}

#[test]
fn the_project_has_no_new_source_when_its_lock_moves() {
    let review = Reviewer::new().review(&lock(&uv_lock_text(".")), &lock(&uv_lock_text("../app")));
    assert_eq!(review.unwrap().alerts().count(), 0);
}

fn with_links(fields: &str) -> Review {
    of_folders(
        &[plain("demo", "1")],
        &[project("demo", "2").fields(fields).build()],
        &Reviewer::new(),
    )
}

#[test]
fn only_web_addresses_are_linked_and_none_is_markup() {
    let review = with_links(
        "Project-URL: Release Notes, HTTPS://a.test/x_(y)|\"<z> ]\nProject-URL: Source Code, http://b.test/c\n",
    );
    let changelog = "https://a.test/x_%28y%29%7C%22%3Cz%3E%20%5D";
    assert!(markdown(&review).contains(&format!(
        "| [changelog]({changelog}), [repository](http://b.test/c) |"
    )));
    let page = crate::written(|out| render::review_html(out, &review, &render::Options::new()));
    assert!(page.contains(&format!("<a href=\"{changelog}\"")));

    for url in [
        "javascript://a.test/%0aalert(1)",
        "file:///etc/passwd",
        "https://me:key@a.test/",
        "//a.test",
        "https:///a",
    ] {
        let review = with_links(&format!(
            "Project-URL: Changelog, {url}\nProject-URL: Source, {url}\n"
        ));
        let package = &review.packages()[0];
        assert_eq!(
            (package.changelog(), package.repository()),
            (None, None),
            "{url}"
        );
    }
}

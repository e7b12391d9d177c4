//! What the HTML page of a review has, and what it leaves out.

use super::{of_folders, package};
use crate::page::{link_targets, unpacked};
use crate::support::{Built, source_like};
use crate::written;
use truewheel::render::{self, Options};
use truewheel::{Differ, Limit, Limits, Review, Reviewer, Verifier};

fn page(review: &Review) -> String {
    written(|out| render::review_html(out, review, &Options::new()))
}

fn past_the_limit(old: &[Built], new: &[Built], limit: u64) -> Vec<String> {
    let verifier = Verifier::new().limits(Limits::new().with(Limit::DiffSize, limit));
    let review = of_folders(
        old,
        new,
        &Reviewer::new().differ(Differ::new().verifier(verifier)),
    );
    let files = review
        .packages()
        .iter()
        .flat_map(|it| it.delta().unwrap().files());
    files
        .filter(|it| it.limit().is_some())
        .map(|it| it.path().to_owned())
        .collect()
}

#[test]
fn data_never_takes_the_room_of_code() {
    let line = |bytes: usize| format!("# {}\n", "x".repeat(bytes));
    let old = ["a", "b", "c"].map(|name| {
        package(name, "1", "")
            .file(&format!("{name}/gone.json"), line(90_000))
            .build()
    });
    let new = [
        package("a", "2", &line(60_000))
            .file("a/data.json", line(45_000))
            .build(),
        package("b", "2", "")
            .file("b/data.json", line(45_000))
            .build(),
        package("c", "2", "")
            .file("c/data.json", line(5_000))
            .build(),
    ];
    assert_eq!(
        past_the_limit(&old, &new, 100_000),
        ["a/data.json", "b/data.json"]
    );
    assert_eq!(
        past_the_limit(&old[..1], &new[..1], 100_000),
        ["a/data.json"]
    );
    assert_eq!(past_the_limit(&old, &new, 170_000), [""; 0]);

    // The data of b and c fits in their even shares, and the code of a fits only without it.
    let with_data = |name| {
        package(name, "2", "")
            .file("data.json", line(30_000))
            .build()
    };
    let new = [
        package("a", "2", &line(80_000)).build(),
        with_data("b"),
        with_data("c"),
    ];
    assert_eq!(past_the_limit(&old, &new, 100_000), ["data.json"; 2]);
}

#[test]
fn a_deleted_file_is_listed_without_its_text() {
    let old = package("a", "1", "")
        .file("a/gone.json", "its text\n")
        .build();
    let review = of_folders(&[old], &[package("a", "2", "").build()], &Reviewer::new());
    let page = unpacked(&page(&review));
    assert!(page.contains("a/gone.json") && page.contains("+0 -1") && !page.contains("its text"));
}

#[test]
fn a_large_page_is_compressed_and_has_every_line() {
    let text = |number| {
        String::from_utf8(source_like(number, 50_000)).unwrap() + &format!("\nend <{number}>\n")
    };
    let files = (0..60).map(|number| (format!("a/{number}.txt"), text(number)));
    let review = of_folders(
        &[package("a", "0", "").build()],
        &[package("a", "1", "").files(files).build()],
        &Reviewer::new(),
    );
    let page = page(&review);
    assert!(page.len() < 60 * 50_000 * 2 / 3, "{}", page.len());
    let whole = unpacked(&page);
    assert!((0..60).all(|number| whole.contains(&format!("\n+end &lt;{number}&gt;\n"))));
}

#[test]
fn a_broken_use_and_its_cause_link_to_each_other() {
    let cases = [
        (
            "from lib import gone",
            "-def gone(): pass\n!<a href=\"#a0\">Breaks line 2 of user/__init__.py in user",
        ),
        (
            "from lib import _private",
            "-_private = 1\n!<a href=\"#a0\">",
        ),
        ("import lib; lib.call(late=1)", "late=0,\n!<a href=\"#a0\">"),
        (
            "import lib._module",
            "</i><span class=note><a href=\"#a0\">",
        ),
    ];
    let old = "def gone(): pass\n_private = 1\ndef call(\n    early=0,\n    late=0,\n): pass\n";
    let old = package("lib", "1", old).file("lib/_module.py", "").build();
    let new = package("lib", "2", "def call(\n): pass\n").build();
    for (line, note) in cases {
        let user = package("user", "1", &format!("above = '<b>'\n{line}\nbelow = 1\n")).build();
        let review = of_folders(
            &[old.clone(), user.clone()],
            &[new.clone(), user],
            &Reviewer::new(),
        );
        let (targets, page) = (link_targets(&page(&review)), unpacked(&page(&review)));
        assert!(page.contains(note), "{page}");
        assert!(
            page.contains(&format!("|above = '&lt;b&gt;'\n*{line}\n|below = 1\n")),
            "{page}"
        );
        assert!(targets.iter().any(
            |it| page.contains(&format!("\"#{it}\">See the change in lib")) && it.starts_with('f')
        ));
    }
}

#[test]
fn many_alerts_are_listed_and_a_mark_on_the_rest_is_for_their_content() {
    let last_entry = |code: &str| {
        let hooks =
            (0..210).map(|number| (format!("h{number:03}.pth"), format!("import {code}\n")));
        let new = package("a", "2", "").files(hooks).build();
        let page = page(&of_folders(
            &[package("a", "1", "").build()],
            &[new],
            &Reviewer::new(),
        ));
        assert!(page.contains("<li id=a198 ") && page.contains("… and 12 more"));
        page.split("<li id=a198 ")
            .nth(1)
            .unwrap()
            .split(" data-tags")
            .next()
            .unwrap()
            .to_owned()
    };
    assert_ne!(last_entry("os"), last_entry("sys"));
}

#[test]
fn api_links_lead_to_lines_with_the_name_and_new_names_are_listed() {
    let old = "class Kept:\n    __slots__ = (\n        'slot',\n    )\nAlias = Kept\n";
    let new = package("lib", "2", "class Kept:\n    def method(self): pass\n")
        .file("lib/fresh.py", "inside = 1\n");
    let review = of_folders(
        &[package("lib", "1", old).build()],
        &[new.build()],
        &Reviewer::new(),
    );
    let changes = review.packages()[0]
        .delta()
        .unwrap()
        .api()
        .unwrap()
        .changes();
    let lines = Vec::from_iter(changes.iter().map(|it| (it.name(), it.line().unwrap())));
    assert_eq!(lines, [("lib.Alias", 5), ("lib.Kept.slot", 3)]);
    let page = unpacked(&page(&review));
    assert!(
        page.contains("R2\"><code>lib.Kept.method</code>")
            && page.contains("<code>lib.fresh</code>"),
        "{page}"
    );
}

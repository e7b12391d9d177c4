//! A review as text, Markdown, HTML and JSON.

use super::{Store, lock, of_folders, package, plain};
use crate::support::put;
use crate::{scratch, written};
use pulldown_cmark::{Event, Parser, Tag};
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use truewheel::render::{self, Options};
use truewheel::{
    Differ, Error, ErrorKind, Fetched, Gate, Limit, Limits, Outcome, Provider, Review, Reviewer,
    Verifier, WheelRequest,
};

fn eventful() -> Review {
    let wheels = [
        package("tools", "1", "def quote(): pass\n").build(),
        package("tools", "2", "")
            .fields("Requires-Dist: fresh\n")
            .build(),
        package("web", "1", "from tools import quote\n")
            .fields("Requires-Dist: tools\n")
            .build(),
        package("fresh", "1", "")
            .file("fresh.pth", "import fresh\n")
            .build(),
        plain("calm", "1"),
        plain("calm", "1.1"),
    ];
    let old = lock("calm==1\ngone==1\nlost==1\ntools==1\nweb==1\nloose>=1\n");
    let new = lock(
        "calm==1.1\nfresh==1\n  # via tools\nlost==2\ntools==2\n  # via web\nweb==1\nloose>=2\n",
    );
    let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_705_000_000);
    Reviewer::new()
        .provider(Store::of(&wheels))
        .now(now)
        .review(&old, &new)
        .unwrap()
}

#[test]
fn the_views_lead_with_what_needs_attention() {
    let (review, options) = (eventful(), Options::new());
    insta::assert_snapshot!(
        "review_text",
        written(|out| render::review_text(out, &review, &options))
    );
    insta::assert_snapshot!(
        "review_markdown",
        written(|out| render::review_markdown(out, &review, &options))
    );
    let json = written(|out| render::review_json(out, &review));
    insta::assert_snapshot!("review_json", json.lines().last().unwrap());
}

/// The text, Markdown and HTML of a review, each from its verdict on and without its script.
fn views(review: &Review) -> [String; 3] {
    let options = Options::new();
    let markdown = written(|out| render::review_markdown(out, review, &options));
    let page = written(|out| render::review_html(out, review, &options));
    let (_, page) = page.split_once("<title>").unwrap();
    [
        written(|out| render::review_text(out, review, &options)),
        markdown.strip_prefix("## ").unwrap().to_owned(),
        page.split("<script>")
            .next()
            .unwrap()
            .replace("</title>", ""),
    ]
}

/// Serves wheels, and fails to say whether they are yanked.
struct FailingIndex(Arc<Store>);

impl Provider for FailingIndex {
    fn fetch(&self, requests: &[WheelRequest]) -> Vec<truewheel::Result<Fetched>> {
        let error = Error::of_provider(ErrorKind::Unavailable, "index", "the index is down");
        let wheels = self.0.fetch(requests).into_iter();
        Vec::from_iter(wheels.map(|wheel| Ok(wheel?.with_status_error(error.clone()))))
    }
}

#[test]
fn no_view_gives_an_all_clear_for_a_review_that_a_gate_cannot_pass() {
    let module = |value: u8| format!("x = {value}\n").repeat(500);
    let store = Store::of(&[
        package("big", "1", &module(1)).build(),
        package("big", "1.1", &module(2)).build(),
    ]);
    let reviewer = || Reviewer::new().provider(store.clone());
    let verifier = Verifier::new().limits(Limits::new().with(Limit::SourceSize, 1_000));
    let gate = Gate::new(["risk".parse().unwrap()]);
    let old = lock("big==1");

    let review = reviewer().review(&old, &lock("big==1.1")).unwrap();
    assert_eq!(gate.check_review(&review).outcome(), Outcome::Passed);
    for view in views(&review) {
        assert!(
            view.starts_with("No risk or breaking alert in 1 package\n"),
            "{view}"
        );
    }

    // Each case has the start of its verdict, and words from the list that gives the cause.
    let cases = [
        (
            reviewer().differ(Differ::new().verifier(verifier)),
            "big==1.1",
            "1 module not examined",
            "big/__init__.py",
        ),
        (
            reviewer().differ(Differ::new().code(false)),
            "big==1.1",
            "1 package whose code was not examined",
            "code not examined",
        ),
        (
            Reviewer::new().provider(FailingIndex(store.clone())),
            "big==1.1",
            "The index lookup failed, so yanked status was not checked for 1 package; 1 package with a wheel that was not examined",
            "the index is down",
        ),
        (
            reviewer(),
            "big==2",
            "1 package incomplete",
            "not in the store",
        ),
    ];
    for (reviewer, new, gap, cause) in cases {
        let review = reviewer.review(&old, &lock(new)).unwrap();
        assert_eq!(gate.check_review(&review).outcome(), Outcome::Incomplete);
        let verdict = format!("{gap}; 1 of 1 package needs attention\n");
        for view in views(&review) {
            assert!(view.starts_with(&verdict), "{view}");
            let above_files = view.split("<details class=package").next().unwrap();
            assert!(above_files.contains(cause), "{view}");
            assert!(!view.contains("Alerts: none"), "{view}");
        }
    }
}

#[test]
fn a_verdict_counts_skipped_packages_but_not_removed_ones() {
    let review = Reviewer::new()
        .provider(super::Store::of([]))
        .review(&lock("gone==1\nloose>=1"), &lock("loose>=2"));
    for view in views(&review.unwrap()) {
        let verdict = "1 package skipped; no risk or breaking alert in 2 packages\n";
        assert!(view.starts_with(verdict), "{view}");
    }
}

#[test]
fn a_verdict_counts_each_broken_line_and_does_not_take_the_project_for_a_package() {
    let project = scratch();
    put(
        project.path(),
        "app.py",
        "import lib\nlib.gone()\nlib.gone()\n",
    );
    let wheels = [
        package("lib", "1", "def gone(): pass\n").build(),
        plain("lib", "2"),
    ];
    let reviewer = Reviewer::new()
        .provider(Store::of(&wheels))
        .code(project.path());
    let text = |new| {
        let review = reviewer.review(&lock("lib==1"), &lock(new)).unwrap();
        written(|out| render::review_text(out, &review, &Options::new()))
    };
    for (new, verdict) in [
        ("lib==2", "Your code breaks at 2 places with lib 2\n"),
        (
            "lib==1\n--trusted-host a.test",
            "Your code is not affected; this project needs attention: 1 risk alert\n",
        ),
        (
            "lib==2\nabsent==1\n--trusted-host a.test",
            "1 package incomplete; your code breaks at 2 places with lib 2; 1 of 2 packages and this project need attention: 1 risk alert\n",
        ),
    ] {
        assert!(text(new).starts_with(verdict), "{}", text(new));
    }
    assert!(text("lib==2").contains("breaks 2 places"));
}

#[test]
fn each_link_of_the_page_leads_to_one_place() {
    let page = written(|out| render::review_html(out, &eventful(), &Options::new()));
    assert!(crate::page::link_targets(&page).len() > 10);
}

#[test]
fn markdown_fits_a_comment_and_counts_what_it_leaves_out() {
    let hooks = |name: &str, count| {
        (0..count)
            .map(|number| {
                (
                    format!("{name}_{number}{}.pth", "x".repeat(150)),
                    "import os\n",
                )
            })
            .collect::<Vec<_>>()
    };
    let names = Vec::from_iter((0..400).map(|number| format!("p{number}")));
    let new = Vec::from_iter(names.iter().map(|name| {
        package(name, "1", "")
            .files(hooks(name, if name == "p0" { 500 } else { 1 }))
            .build()
    }));
    let review = of_folders(&[plain("gone", "1")], &new, &Reviewer::new());
    let comment = written(|out| render::review_markdown(out, &review, &Options::new()));
    assert!(comment.len() <= 65_536);
    assert!(comment.starts_with("## 400 of 401 packages need attention: 899 risk alerts"));
    assert!(
        names
            .iter()
            .all(|name| comment.contains(&format!("`{name}`")))
            && comment.contains("`gone`")
    );
    assert!(comment.contains("and 496 more") && comment.contains("`p1` **startup-hook-added**"));
    assert!(
        comment
            .rsplit("Left out to fit a comment")
            .next()
            .unwrap()
            .contains("risk alerts")
    );
}

#[test]
fn text_from_a_lock_stays_text() {
    let evil = "<img/src=x>|[a](b)`\u{1b}[2J@team";
    let new = lock(&format!(
        "--extra-index-url https://me:s3cret@x.test/{evil}?token=s3cret\n-f '{evil}'\ndemo @ git+https://me:s3cret@x.test/{evil}\n"
    ));
    let review = Reviewer::new().review(&lock("demo==1"), &new).unwrap();
    let options = Options::new();
    let markdown = written(|out| render::review_markdown(out, &review, &options));
    let html = written(|out| render::review_html(out, &review, &options));
    let text = written(|out| render::review_text(out, &review, &options));
    for output in [
        &markdown,
        &html,
        &text,
        &written(|out| render::review_json(out, &review)),
    ] {
        assert!(
            output.contains("x.test") && !output.contains(['\u{1b}']) && !output.contains("s3cret"),
            "{output}"
        );
    }
    assert!(text.contains("@team") && !html.contains("<img"));
    for event in Parser::new(&markdown) {
        assert!(!matches!(
            event,
            Event::InlineHtml(_) | Event::Html(_) | Event::Start(Tag::Link { .. })
        ));
        assert!(!matches!(event, Event::Text(text) if text.contains("@team")));
    }
}

#[test]
fn all_packages_share_the_text_of_one_diff() {
    let wheels = |version, line: &str| {
        ["a", "b", "c", "d"].map(|name| package(name, version, &line.repeat(1000)).build())
    };
    let verifier = Verifier::new().limits(Limits::new().with(Limit::DiffSize, 100_000));
    let past_limit = |hunks| {
        let reviewer =
            Reviewer::new().differ(Differ::new().verifier(verifier.clone()).hunks(hunks));
        let review = of_folders(
            &wheels("1", "first_value = 1 + 2\n"),
            &wheels("2", "other_value = 1 + 2\n"),
            &reviewer,
        );
        let files = review
            .packages()
            .iter()
            .flat_map(|package| package.delta().unwrap().files());
        files
            .filter(|file| file.limit().is_some() && !file.is_record())
            .count()
    };
    assert_eq!([past_limit(true), past_limit(false)], [4, 0]);

    let [old, new] = [
        ("1", "first_value = 1 + 2\n"),
        ("2", "other_value = 1 + 2\n"),
    ]
    .map(|(version, line)| {
        [
            wheels(version, line)[0].clone(),
            plain("b", version),
            plain("c", version),
            plain("d", version),
        ]
    });
    let review = of_folders(
        &old,
        &new,
        &Reviewer::new().differ(Differ::new().verifier(verifier.clone())),
    );
    assert!(
        review.packages()[0]
            .delta()
            .unwrap()
            .files()
            .iter()
            .all(|file| file.limit().is_none()),
        "it gets what the others leave"
    );
}

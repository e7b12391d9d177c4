//! What the views of a delta lead with, and what they keep in sight.

use crate::deltas::{compare, later};
use crate::folding::{qualified, regenerated};
use crate::support::{demo, fixtures, source_like};
use crate::written;
use insta::assert_snapshot;
use pulldown_cmark::{Event, Parser};
use truewheel::render::{self, Options};
use truewheel::{Delta, Differ, Gate, Limit, Limits, Outcome, Verifier};

fn text(delta: &Delta, options: Options) -> String {
    written(|out| render::delta_text(out, delta, &options))
}

fn markdown(delta: &Delta) -> String {
    written(|out| render::delta_markdown(out, delta, &Options::new()))
}

fn html(delta: &Delta, options: Options) -> String {
    written(|out| render::delta_html(out, delta, &options))
}

fn hidden_line() -> String {
    format!(
        "x = 1{};exec(__import__('base64').b64decode('eA=='))\n",
        " ".repeat(1_500)
    )
}

fn eventful() -> Delta {
    let old = demo()
        .fields("Classifier: A\nRequires-Python: >=3.8")
        .file("demo/api.py", "def gone(): ...\ndef call(a, b=1): ...\n")
        .file("demo/old.py", "print 'old'\n");
    let new = later()
        .fields("Classifier: B\nClassifier: C\nDynamic: Summary\nRequires-Python: >=3.9")
        .file("demo/api.py", "def call(a, *, b=1): ...\n")
        .file("demo/old.py", "print 'older'\n")
        .file("demo/_z.py", hidden_line())
        .files((0..3).map(|number| (format!("demo/_{number}.so"), format!("\0{number}"))));
    compare(old, new)
}

fn upgrade() -> Delta {
    let [(_, good), _, (_, later), ..] = fixtures::all();
    compare(good, later)
}

#[test]
fn an_ordinary_and_a_regenerated_upgrade() {
    assert_snapshot!(
        "delta_text",
        written(|out| render::delta_text(out, &upgrade(), &Options::new()))
    );
    assert_snapshot!(
        "delta_markdown",
        written(|out| render::delta_markdown(out, &upgrade(), &Options::new()))
    );
    assert_snapshot!(
        "delta_json",
        written(|out| render::delta_json(out, &upgrade()))
    );
    let folded = regenerated(|number, text| {
        if number == 7 {
            qualified(&text).replace("load(2)", "eval(2)")
        } else {
            qualified(&text)
        }
    });
    assert_snapshot!(
        "delta_folded",
        written(|out| render::delta_text(out, &folded, &Options::new().command_line(true)))
    );
    assert!(!written(|out| render::delta_text(out, &folded, &Options::new())).contains("-v"));
}

#[test]
fn what_matters_comes_first() {
    let delta = eventful();
    assert_snapshot!("eventful_text", text(&delta, Options::new()));
    assert_snapshot!("eventful_markdown", markdown(&delta));
    assert_snapshot!(
        "eventful_json",
        written(|out| render::delta_json(out, &delta))
    );
    let verbose = text(&delta, Options::new().verbose(true));
    assert_eq!(verbose.matches("[native-code-added]").count(), 1);
    assert!(
        verbose.contains("  Classifier\n    - A\n    + B\n"),
        "{verbose}"
    );
}

#[test]
fn our_own_backticks_are_markup_and_never_shown() {
    let delta = eventful();
    let page = html(&delta, Options::new());
    assert!(
        !page[..page.find("<script>").unwrap()]
            .split("</style>")
            .last()
            .unwrap()
            .contains('`')
    );
    for event in Parser::new(&markdown(&delta)) {
        if let Event::Code(text) | Event::Text(text) = event {
            assert!(!text.contains('`'), "{text}");
        }
    }
}

#[test]
fn markdown_that_is_cut_keeps_the_lines_of_alerts() {
    let filler = "y = 2\n".repeat(20_000);
    let mut old = demo();
    let mut new = later().file("demo/_z.py", format!("{filler}{}{filler}", hidden_line()));
    for number in 0..300 {
        let path = format!("demo/a{number}.txt");
        old = old.file(&path, source_like(number, 300));
        new = new.file(&path, source_like(number + 1_000, 300));
    }
    let comment = markdown(&compare(old, new));
    assert!(comment.len() <= 65_536 && comment.contains("Left out"));
    assert!(
        comment.contains("+y = 2\n+x = 1[… 1,500 blanks …];exec(__import__"),
        "{comment}"
    );
}

#[test]
fn every_link_of_the_page_leads_to_one_element() {
    let folded =
        regenerated(|number, text| qualified(&text) + if number == 5 { "eval(x)\n" } else { "" });
    for delta in [eventful(), folded] {
        for summary in [false, true] {
            let page = html(&delta, Options::new().summary(summary));
            let targets = crate::page::link_targets(&page);
            assert_eq!(targets.iter().any(|target| target.contains('R')), !summary);
        }
    }
}

#[test]
fn a_line_that_an_alert_points_to_is_never_folded() {
    let delta = regenerated(|_, text| qualified(&text).replace("load(", "eval("));
    let shown = text(&delta, Options::new());
    assert!(
        shown.contains("demo/m00.py, line 2, runs") && shown.contains("`load` → `eval`: 71 times"),
        "{shown}"
    );
    assert_eq!(
        delta
            .files()
            .iter()
            .find(|it| it.path() == "demo/m00.py")
            .unwrap()
            .remaining_insertions(),
        1
    );
}

#[test]
fn no_view_gives_an_all_clear_for_a_delta_that_a_gate_cannot_pass() {
    let module = |value: u8| format!("x = {value}\n").repeat(500);
    let old = demo().file("demo/big.py", module(1)).build().wheel();
    let new = later().file("demo/big.py", module(2)).build().wheel();
    let verifier = Verifier::new().limits(Limits::new().with(Limit::SourceSize, 1_000));
    let cases = [
        (Differ::new(), Outcome::Passed, "Alerts: none"),
        (
            Differ::new().verifier(verifier),
            Outcome::Incomplete,
            "Not examined",
        ),
        (
            Differ::new().code(false),
            Outcome::Incomplete,
            "Not everything was examined",
        ),
    ];
    let gate = Gate::new(["risk".parse().unwrap()]);
    for (differ, outcome, first_heading) in cases {
        let delta = differ.diff(&old, &new).unwrap();
        assert_eq!(gate.check_delta(&delta).outcome(), outcome);
        for (view, before_heading) in [
            (text(&delta, Options::new()), "\n\n"),
            (markdown(&delta), "### "),
            (html(&delta, Options::new()), "<h2>"),
        ] {
            let first_block = view.split(before_heading).nth(1).unwrap();
            assert!(first_block.starts_with(first_heading), "{view}");
            assert_eq!(
                first_block.contains("demo/big.py"),
                !delta.unexamined().is_empty()
            );
            for all_clear in ["Alerts: none", "API: no breaking change"] {
                assert_eq!(
                    view.contains(all_clear),
                    outcome == Outcome::Passed,
                    "{view}"
                );
            }
        }
    }
}

#[test]
fn why_a_module_was_not_examined_is_a_code_span_in_markdown() {
    let old = demo()
        .file("demo/a.py", "x = 1\n")
        .file("demo/b.py", "x = 1\n");
    let new = later()
        .file("demo/a.py", "# coding: __bold__\nx = 2\n")
        .file("demo/b.py", "x = <b>@someone</b>\n");
    let delta = truewheel::diff(&old.build().wheel(), &new.build().wheel()).unwrap();
    assert_eq!(delta.unexamined().len(), 2);
    let comment = markdown(&delta);
    for module in delta.unexamined() {
        let span = Event::Code(module.reason().into());
        assert!(Parser::new(&comment).any(|it| it == span), "{comment}");
    }
}

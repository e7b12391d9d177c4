//! What the renderers write. `INSTA_UPDATE=always cargo test` accepts a changed snapshot.

use crate::deltas::{compare, later};
use crate::support::{Entry, demo, fixtures, source_like};
use crate::written;
use insta::assert_snapshot;
use serde_json::Value;
use truewheel::render::{self, Annotations, Options};
use truewheel::{Differ, Repairer, Report, Summary};

fn faulty() -> Report {
    let rows = (0..300).map(|number| (format!("data/{number}"), ""));
    demo()
        .files(rows)
        .fields("X-Custom: 1\n")
        .build()
        .in_record("data/", "/data/")
        .tampered()
        .with(Entry::new("stray.py", ""))
        .verify()
}

fn annotations(report: &Report, options: &Options) -> String {
    let mut annotations = Annotations::new();
    annotations.add(report, options);
    written(|out| annotations.write(out))
}

#[test]
fn report_text() {
    let (report, options) = (faulty(), Options::new().command_line(true));
    assert_snapshot!(written(|out| {
        render::report_text(out, &report, &options)?;
        render::summary_text(out, &Summary::from_iter([&report]), &options)
    }));
    let verbose = written(|out| render::report_text(out, &report, &options.verbose(true)));
    assert_eq!(
        (
            verbose.matches("[record-path-spelling]").count(),
            verbose.matches("note[").count()
        ),
        (300, 1)
    );
}

#[test]
fn report_for_machines() {
    let report = demo().build().tampered().verify();
    let line = written(|out| render::report_json(out, &report));
    assert_snapshot!(line + &annotations(&report, &Options::new().command_line(true)));
    let json: Value =
        serde_json::from_str(&written(|out| render::report_json(out, &faulty()))).unwrap();
    assert_eq!(json["findings"].as_array().unwrap().len(), 303);
}

#[test]
fn inspection() {
    let inspection = fixtures::all()[2].1.wheel().inspect().unwrap();
    assert_snapshot!(written(|out| render::inspection_text(
        out,
        &inspection,
        &Options::new()
    )
    .and_then(|()| render::inspection_json(out, &inspection))));
}

#[test]
fn repair() {
    let wheel = demo()
        .build()
        .in_record(",,\n", ",,\n\n")
        .tampered()
        .with(Entry::new("stray.py", ""));
    let repair = Repairer::new()
        .accept("demo/*".parse().unwrap())
        .dry_run(true)
        .repair(&wheel.wheel(), "")
        .unwrap();
    assert_snapshot!(written(|out| render::repair_text(
        out,
        &repair,
        &Options::new().command_line(true)
    )));
}

#[test]
fn markdown_fits_a_comment_and_says_what_it_left_out() {
    let files = (0..2_000).map(|number| {
        (
            format!("demo/{}{number}.py", "é".repeat(40)),
            source_like(number, 300),
        )
    });
    let fields = String::from_iter((0..2_000).map(|number| format!("Requires-Dist: p{number}\n")));
    let delta = compare(demo(), later().files(files).fields(fields));
    let markdown = written(|out| render::delta_markdown(out, &delta, &Options::new()));
    assert!(
        (50_000..=65_536).contains(&markdown.len()),
        "{}",
        markdown.len()
    );
    let last = markdown.lines().last().unwrap();
    assert!(!last.contains("--format"));
    assert!(
        ["Left out", " alerts", " listed files", " hunks in"]
            .iter()
            .all(|words| last.contains(words)),
        "{last}"
    );
}

#[test]
fn a_long_line_is_cut_around_its_change_and_never_in_it() {
    let line = |middle: &str| format!("{0}{middle}{0}", "é;".repeat(100_000));
    let change = "new".repeat(1_000);
    let delta = compare(
        demo().file("min.js", line("old")),
        later().file("min.js", line(&change)),
    );
    for view in [
        render::delta_text,
        render::delta_markdown,
        render::delta_html,
    ] {
        let mut output = written(|out| view(out, &delta, &Options::new()));
        if output.starts_with("<!DOCTYPE") {
            output = crate::page::unpacked(&output);
        }
        assert!(
            output.len() < 25_000 && output.contains(&change) && output.contains("unchanged bytes")
        );
    }
}

const HOSTILE: &str =
    "\x1b[2J\u{9b}\u{202e}\r::error::x ##[error]y <script>z</script> ``` @team %0A";

/// Every output for people, of wheels with that text in a name, in fields and in a file.
fn hostile_outputs() -> Vec<(&'static str, String)> {
    let one_line = HOSTILE.replace('\r', "");
    let text = |last: &str| format!("::warning::a\n  ::warning::b\n{HOSTILE}\n{last}\n");
    let new = later()
        .file(&format!("::x::{HOSTILE}\n::error::z"), "x")
        .file("text", text("new"))
        .file("x.pth", format!("import {HOSTILE}"));
    let new = new.fields(format!(
        "Summary: {one_line}\nLicense: {one_line}\nRequires-Dist: {one_line}\n::a::: b\n"
    ));
    let new = new
        .info(
            "entry_points.txt",
            format!("[console_scripts]\n::a::{one_line} = {one_line}\n"),
        )
        .build()
        .named("::error::a,b.whl");
    let old = demo().file("text", text("old")).build().wheel();
    let (report, wheel, differ) = (new.verify(), new.wheel(), Differ::new());
    let delta = differ.diff(&old, &wheel).unwrap();
    let stream = differ.stream(&old, &wheel).unwrap();
    let inspection = wheel.inspect().unwrap();
    let repair = Repairer::new()
        .dry_run(true)
        .repair(&new.wheel(), "")
        .unwrap();
    let options = Options::new().verbose(true).terminal(true);
    vec![
        (
            "text",
            written(|out| render::report_text(out, &report, &options)),
        ),
        (
            "text",
            written(|out| render::inspection_text(out, &inspection, &options)),
        ),
        (
            "text",
            written(|out| render::repair_text(out, &repair, &options)),
        ),
        (
            "text",
            written(|out| render::delta_text(out, &delta, &options)),
        ),
        (
            "text",
            written(|out| render::stream_listing(out, &stream, &options)),
        ),
        (
            "text",
            written(|out| render::stream_patch(out, &stream, &options)),
        ),
        (
            "text",
            String::from_iter(
                report
                    .findings()
                    .iter()
                    .map(|finding| format!("{finding}\n")),
            ),
        ),
        (
            "text",
            String::from_iter(delta.alerts().iter().map(|alert| format!("{alert}\n"))),
        ),
        ("json", written(|out| render::report_json(out, &report))),
        (
            "json",
            written(|out| render::inspection_json(out, &inspection)),
        ),
        ("json", written(|out| render::delta_json(out, &delta))),
        ("github", annotations(&report, &options)),
        (
            "markdown",
            written(|out| render::delta_markdown(out, &delta, &options)),
        ),
        (
            "html",
            written(|out| render::delta_html(out, &delta, &options)),
        ),
    ]
}

#[test]
fn text_from_a_wheel_stays_text() {
    for (format, output) in hostile_outputs() {
        assert!(
            output.contains("@team"),
            "the text is missing from:\n{output}"
        );
        assert!(
            !output.contains(['\x1b', '\u{9b}', '\u{202e}', '\r']) && !output.contains("##["),
            "{output}"
        );
        let commands = Vec::from_iter(
            output
                .lines()
                .filter(|line| line.trim_start().starts_with("::")),
        );
        match format {
            "github" => {
                assert!(
                    commands
                        .iter()
                        .all(|line| line.contains(r" file=%3A\%3Aerror%3A%3Aa%2Cb.whl,title=")),
                    "{output}"
                );
                assert!(
                    commands.len() == output.lines().count() && !output.contains("@team %0A"),
                    "{output}"
                );
            }
            _ => assert_eq!(commands, [""; 0]),
        }
        match format {
            "json" => assert!(
                serde_json::from_str::<Value>(&output)
                    .unwrap()
                    .to_string()
                    .contains("\u{9b}\u{202e}")
            ),
            "html" => assert_eq!(output.matches("<script").count(), 1),
            "markdown" => {
                let events = pulldown_cmark::Parser::new(&output).scan(false, |in_block, event| {
                    use pulldown_cmark::{Event, Tag, TagEnd};
                    *in_block = matches!(event, Event::Start(Tag::CodeBlock(_)))
                        || (*in_block && event != Event::End(TagEnd::CodeBlock));
                    Some(
                        (!*in_block && !matches!(event, Event::Code(_)))
                            .then(|| format!("{event:?}")),
                    )
                });
                let live = String::from_iter(events.flatten());
                assert!(!live.contains("@team") && !live.contains("Html"), "{live}");
            }
            _ => {}
        }
    }
}

#[test]
fn annotations_put_errors_first_and_count_those_that_github_hides() {
    let mut annotations = render::Annotations::new();
    let warned = demo().info("REQUESTED", "").build().verify();
    annotations.add(&warned, &Options::new());
    let failed = demo().build().tampered().verify();
    for _ in 0..12 {
        annotations.add(&failed, &Options::new());
    }
    let log = written(|out| annotations.write(out));
    let lines = Vec::from_iter(log.lines());
    assert_eq!(lines.len(), 14);
    assert_eq!(
        lines[9],
        "::error title=truewheel::and 3 more errors; see the log"
    );
    assert!(lines[13].starts_with("::warning "));
}

#[test]
fn distant_edits_in_a_minified_line_are_each_shown_by_themselves() {
    let part =
        |from: usize| String::from_iter((from..from + 5_000).map(|n| format!("var é{n}=f({n});")));
    let inserted = "i();".repeat(500);
    let old = format!("v='1.0';{}{}gone();{}", part(0), part(5_000), part(10_000));
    let new = format!(
        "v='1.1';{}{inserted}{}{}end()",
        part(0),
        part(5_000),
        part(10_000)
    );
    let delta = compare(
        demo().file("demo/a.js", old),
        later().file("demo/a.js", new),
    );
    for view in [render::delta_text, render::delta_markdown] {
        let shown = written(|out| view(out, &delta, &Options::new()));
        assert!(shown.len() < 8_000, "{}", shown.len());
        for edit in ["v='1.1'", &inserted, "gone();", "end()"] {
            assert!(shown.contains(edit), "{edit} in {shown}");
        }
    }
}

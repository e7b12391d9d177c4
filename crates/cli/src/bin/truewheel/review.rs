//! `review`.

use crate::args::{ReviewArgs, ReviewFormat};
use crate::console::Console;
use crate::failure::Failure;
use crate::signals::{self, CleanUp};
use crate::telling::TellingFetcher;
use std::io::Write;
use truewheel::{Differ, Outcome, Review, Reviewer, render};
use truewheel_cli::sides;

pub fn review(args: ReviewArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let limits = args.text_limits.add_to(args.engine.limits.to_limits());
    // A side from git has temporary files, which a signal must not leave behind.
    let clean_up = CleanUp::begin();
    let sides = sides::read(
        args.old.as_deref(),
        args.new.as_deref(),
        args.base.as_deref(),
        &limits,
    )?;
    let [old, new] = sides.each_ref().map(|side| &side.packages);
    if let Some(note) = &sides[0].note {
        console.complain("note", note);
    }
    let verifier = args
        .engine
        .verifier(console)
        .limits(limits)
        .cancellation(signals::token());
    let mut reviewer = Reviewer::new().choice(args.choice.choice()?);
    for folder in &args.code {
        reviewer = reviewer.code(folder);
    }
    let mut fetcher = None;
    if old.lock().is_some() || new.lock().is_some() {
        let settings = sides[0].add_logins_to(args.fetching.settings());
        let fetcher = fetcher.insert(TellingFetcher::new(&settings, &verifier, &[])?);
        reviewer = reviewer.provider(fetcher.clone());
    }
    let differ = Differ::new()
        .verifier(verifier)
        .fold(matches!(
            args.format,
            ReviewFormat::Html | ReviewFormat::Json
        ))
        .hunks(args.format == ReviewFormat::Html && !args.summary);

    let review = reviewer.differ(differ).review(old, new);
    console.end_progress();
    drop(sides);
    drop(clean_up);
    if let Some(fetcher) = fetcher {
        fetcher.tell(console);
    }
    let review = review?;
    let options = console
        .options()
        .summary(args.summary)
        .verbose(args.verbose);
    match args.format {
        ReviewFormat::Text => render::review_text(console, &review, &options)?,
        ReviewFormat::Markdown => render::review_markdown(console, &review, &options)?,
        ReviewFormat::Html => render::review_html(console, &review, &options)?,
        ReviewFormat::Json => render::review_json(console, &review)?,
    }
    console.flush()?;
    Ok(conclude(&review, &args, console))
}

/// The output may be in a file by now, so standard error says why the run fails.
fn conclude(review: &Review, args: &ReviewArgs, console: &Console) -> Outcome {
    let gate = args.gate.gate();
    let result = gate.check_review(review);
    for package in review.packages() {
        let name = package
            .name()
            .map_or("this project", |name| name.normalized());
        let stopped = Vec::from_iter(
            package
                .alerts()
                .iter()
                .filter(|alert| gate.covers(alert.kind())),
        );
        for run in stopped.chunk_by(|a, b| a.kind() == b.kind()) {
            console.complain("failed on", &format!("{} in {name}", run[0].kind()));
        }
    }
    if args.format != ReviewFormat::Text {
        for error in result.errors() {
            console.complain("error", &error.to_string());
        }
        for note in review.notes() {
            console.complain("note", note);
        }
    }
    if let Some(error) = result.yanking_error() {
        console.complain("error", &format!("the gate covers `yanked`, but {error}"));
    }
    crate::gate::report_unexamined(&result, console);
    result.outcome()
}

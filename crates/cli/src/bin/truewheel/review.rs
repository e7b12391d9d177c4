//! The `review` command.

use crate::console::Console;
use crate::flags::{EngineArgs, FetchWheelArgs, GateArgs, formats};
use crate::limits::TextLimitArgs;
use clap::Args;
use std::io::Write;
use truewheel::{Outcome, Review};
use truewheel_cli::{CompareOptions, Error, FetchSettings, Format, ReviewOptions};

#[derive(Args)]
pub struct ReviewArgs {
    #[command(flatten)]
    options: ReviewOptions,
    /// The output format
    #[arg(long, value_parser = formats(Format::OF_REVIEW), default_value = "text")]
    format: Format,
    /// Omit the line-by-line diffs from HTML output
    #[arg(long)]
    summary: bool,
    /// List every package and every alert, and the removed APIs that no searched code uses
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    fetching: FetchWheelArgs,
    /// Let the new lock file download from this host although its IP address is private [default: the hosts in
    /// the old lock file and in your settings]
    #[arg(long, value_name = "HOST", help_heading = "Fetching")]
    allow_host: Vec<String>,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    text_limits: TextLimitArgs,
}

pub fn review(args: ReviewArgs, console: &mut Console) -> Result<Outcome, Error> {
    let options = CompareOptions {
        format: args.format,
        summary: args.summary,
        gate: args.gate.into_gate(),
        view: console.options().verbose(args.verbose),
        full_result: false,
    };
    let runner = args.engine.runner_with(&args.text_limits, console);
    let runner = runner.fetch_settings(FetchSettings {
        allowed_hosts: args.allow_host,
        ..args.fetching.into_settings()?
    });
    let review = runner.review(&args.options, &options, console)?;
    console.flush()?;
    Ok(apply_gate(&review, &options, console))
}

/// Standard output may be redirected, so the reasons for failing also go to standard error.
fn apply_gate(review: &Review, options: &CompareOptions, console: &Console) -> Outcome {
    let result = options.gate.check_review(review);
    for package in review.packages() {
        let name = package
            .name()
            .map_or("this project", |name| name.normalized());
        let failing = package.alerts().iter().filter(|it| options.gate.stops(it));
        let mut kinds = Vec::from_iter(failing.map(|alert| alert.kind()));
        kinds.dedup();
        for kind in kinds {
            console.message("failed on", &format!("{kind} in {name}"));
        }
    }
    if options.format != Format::Text {
        for error in result.errors() {
            console.message("error", &error.to_string());
        }
        for note in review.notes() {
            console.message("note", note);
        }
    }
    // An index that is down gives the same error for each package.
    if let Some(error) = result.yanking_errors().first() {
        console.message(
            "error",
            &format!("`--fail-on` includes `yanked`, but {error}"),
        );
    }
    console.list_unexamined(&result);
    result.outcome()
}

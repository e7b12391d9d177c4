//! The `diff` command.

use crate::console::Console;
use crate::flags::{EngineArgs, FetchWheelArgs, GateArgs, formats};
use crate::limits::TextLimitArgs;
use clap::Args;
use std::io::Write;
use std::path::PathBuf;
use truewheel::Outcome;
use truewheel::diff::{AlertKind, Sides};
use truewheel_cli::{Argument, CompareOptions, Error, Format, WheelInput, Written};

#[derive(Args)]
pub struct DiffArgs {
    /// The old wheel, packed or unpacked, or a directory that contains exactly one wheel; or NAME==VERSION,
    /// NAME@latest or a URL to download
    old: PathBuf,
    /// The new wheel, in any of the forms that OLD accepts
    new: PathBuf,
    /// The output format
    #[arg(long, value_parser = formats(Format::OF_DIFF), default_value = "text")]
    format: Format,
    /// Omit the line-by-line diffs from text, Markdown and HTML output
    #[arg(long)]
    summary: bool,
    /// Show every changed line, including repeated edits and changes to RECORD
    #[arg(long)]
    no_fold: bool,
    /// List every alert, API change, classifier and file individually
    #[arg(short, long)]
    verbose: bool,
    /// Exit with status 1 if the wheels differ
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    text_limits: TextLimitArgs,
    #[command(flatten)]
    fetching: FetchWheelArgs,
}

pub fn diff(args: DiffArgs, console: &mut Console) -> Result<Outcome, Error> {
    let inputs = Sides {
        old: WheelInput::Argument(Argument::parse(args.old)),
        new: WheelInput::Argument(Argument::parse(args.new)),
    };
    let options = CompareOptions {
        format: args.format,
        summary: args.summary,
        gate: args.gate.into_gate(),
        view: console.options().verbose(args.verbose),
        full_result: false,
    };
    let runner = args.engine.runner_with(&args.text_limits, console);
    let runner = runner.fetch_settings(args.fetching.into_settings()?);
    let diff = runner.diff(inputs, !args.no_fold)?;
    let written = diff.write(&options, console)?;
    console.flush()?;
    let (alerts, is_empty, result) = match &written {
        Written::Whole(it) => (it.alerts(), it.is_empty(), options.gate.check_delta(it)),
        Written::Streamed(it) => (it.alerts(), it.is_empty(), options.gate.check_stream(it)),
    };

    // Standard output may be redirected, so the reasons for failing also go to standard error.
    let shows_alerts = matches!(written, Written::Whole(_));
    for alert in alerts {
        if options.gate.stops(alert) {
            console.message("failed on", &alert.to_string());
        } else if alert.kind() == AlertKind::IntegrityFailed && !shows_alerts {
            console.message("warning", &alert.to_string());
        }
    }
    console.list_unexamined(&result);
    Ok(match result.outcome() {
        Outcome::Passed if args.exit_code && !is_empty => Outcome::Failed,
        outcome => outcome,
    })
}

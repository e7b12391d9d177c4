//! The `diff` command.

use crate::args::{DiffArgs, DiffFormat};
use crate::console::Console;
use crate::failure::Failure;
use std::io::{self, Write};
use truewheel::diff::Sides;
use truewheel::diff::{AlertKind, Comparison, DeltaStream, FileDelta};
use truewheel::render::{self, Options};
use truewheel::{Delta, Differ, Outcome, Wheel};
use truewheel_cli::Given;

type View = fn(&mut dyn Write, &Delta, &Options) -> io::Result<()>;

pub fn diff(args: DiffArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let verifier = args
        .engine
        .verifier(console)
        .limits(args.text_limits.add_to(args.engine.limits.to_limits()));
    let old = Given::parse(&args.old)?.open_with(Wheel::find)?;
    let new = Given::parse(&args.new)?.open_with(Wheel::find)?;
    let Sides { old, new } = args
        .by_name
        .with(&verifier, console, |by_name| by_name.pair(old, new))?;
    let differ = Differ::new()
        .verifier(verifier)
        .fold(!args.no_fold)
        .hunks(!args.summary && !matches!(args.format, DiffFormat::Json));
    let options = console
        .options()
        .summary(args.summary)
        .verbose(args.verbose);

    let view: View = match args.format {
        DiffFormat::Text => render::delta_text,
        DiffFormat::Markdown => render::delta_markdown,
        DiffFormat::Html => render::delta_html,
        DiffFormat::Json => |out, delta, _| render::delta_json(out, delta),
        DiffFormat::Listing => {
            let stream = stream(&differ, &old, &new, &args)?;
            console.end_progress();
            render::stream_listing(console, &stream, &options).map_err(stream_failure)?;
            return conclude(stream.delta(), &args, console);
        }
        DiffFormat::Patch => {
            let stream = stream(&differ, &old, &new, &args)?;
            console.end_progress();
            let left_out =
                render::stream_patch(console, &stream, &options).map_err(stream_failure)?;
            console.flush()?;
            for file in &left_out {
                console.complain("left out of the patch", &why_left_out(file));
            }
            return conclude(stream.delta(), &args, console);
        }
    };
    let delta = differ.diff(&old, &new)?;
    console.end_progress();
    view(console, &delta, &options)?;
    conclude(&delta, &args, console)
}

/// A listing and a patch show nothing of the Python source's meaning, so only a gate has it parsed.
fn stream<'a>(
    differ: &'a Differ,
    old: &'a Wheel,
    new: &'a Wheel,
    args: &DiffArgs,
) -> truewheel::Result<DeltaStream<'a>> {
    let stream = differ.stream(old, new)?;
    if args.gate.gate().needs_code() {
        return stream.with_code();
    }
    Ok(stream)
}

/// A stream reads while it writes, so its error may be of either.
fn stream_failure(error: io::Error) -> Failure {
    match error.downcast::<truewheel::Error>() {
        Ok(input) => input.into(),
        Err(output) => output.into(),
    }
}

fn why_left_out(file: &FileDelta) -> String {
    let reason = match file.comparison() {
        Comparison::Binary => "binary",
        Comparison::TooLarge => "past --max-text-size",
        Comparison::Unreadable => "cannot be read",
        _ => "git refuses the path",
    };
    format!("{} ({}; {reason})", file.path(), file.change())
}

/// The output may be in a file by now, so standard error says why the run fails.
fn conclude(delta: &Delta, args: &DiffArgs, console: &mut Console) -> Result<Outcome, Failure> {
    console.flush()?;
    let shows_alerts = !matches!(args.format, DiffFormat::Listing | DiffFormat::Patch);
    let gate = args.gate.gate();
    for alert in delta.alerts() {
        if gate.covers(alert.kind()) {
            console.complain("failed on", &alert.to_string());
        } else if alert.kind() == AlertKind::IntegrityFailed && !shows_alerts {
            console.complain("warning", &alert.to_string());
        }
    }
    let result = gate.check_delta(delta);
    crate::gate::report_unexamined(&result, console);
    Ok(match result.outcome() {
        Outcome::Passed if args.exit_code && !delta.is_empty() => Outcome::Failed,
        outcome => outcome,
    })
}

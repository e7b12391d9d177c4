//! The `diff` command.

use crate::args::{DiffArgs, DiffFormat};
use crate::console::Console;
use crate::failure::Failure;
use std::io::{self, Write};
use truewheel::render::{self, Options};
use truewheel::{
    AlertKind, Comparison, Delta, DeltaStream, Differ, FileDelta, Limit, Limits, Outcome, Wheel,
};

type View = fn(&mut dyn Write, &Delta, &Options) -> io::Result<()>;

pub fn diff(args: DiffArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let differ = Differ::new()
        .verifier(args.engine.verifier(console).limits(limits(&args)))
        .fold(!args.no_fold)
        .hunks(!args.summary && !matches!(args.format, DiffFormat::Json));
    let old = Wheel::find(&args.old)?;
    let new = Wheel::find(&args.new)?;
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
    if gate_needs_code(args) {
        return stream.with_code();
    }
    Ok(stream)
}

fn gate_needs_code(args: &DiffArgs) -> bool {
    args.fail_on.iter().any(|filter| filter.needs_code())
}

fn limits(args: &DiffArgs) -> Limits {
    let mut limits = args.engine.limits.to_limits();
    for (limit, value) in [
        (Limit::TextSize, args.max_text_size),
        (Limit::TextLines, args.max_text_lines),
        (Limit::DiffSize, args.max_diff_size),
    ] {
        if let Some(value) = value {
            limits = limits.with(limit, value);
        }
    }
    limits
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
    let mut outcome = Outcome::Passed;
    if args.exit_code && !delta.is_empty() {
        outcome = Outcome::Failed;
    }
    for alert in delta.alerts() {
        if args
            .fail_on
            .iter()
            .any(|filter| filter.matches(alert.kind()))
        {
            console.complain("failed on", &alert.to_string());
            outcome = Outcome::Failed;
        } else if alert.kind() == AlertKind::IntegrityFailed && !shows_alerts {
            console.complain("warning", &alert.to_string());
        }
    }
    if gate_needs_code(args) && !all_is_examined(delta, console) {
        outcome = Outcome::Incomplete;
    }
    Ok(outcome)
}

/// Otherwise padding a module would get any code through a gate. It says what is not.
fn all_is_examined(delta: &Delta, console: &Console) -> bool {
    let mut limits = Vec::new();
    for module in delta.unexamined() {
        if let Some(limit) = module.limit() {
            console.complain("not examined", &module.to_string());
            if !limits.contains(&limit) {
                limits.push(limit);
            }
        }
    }
    for limit in &limits {
        console.complain("help", &console.options().limit_help(*limit));
    }
    limits.is_empty()
}

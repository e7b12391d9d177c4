//! `diff`.

use crate::args::{DiffArgs, DiffFormat};
use crate::console::Console;
use crate::failure::Failure;
use std::io::Write;
use truewheel::{AlertKind, Comparison, Differ, Limit, Outcome, Wheel, render};

pub fn diff(args: DiffArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let limits = args.engine.limits.to_limits();
    let limits = args
        .max_text_size
        .map_or(limits, |size| limits.with(Limit::TextSize, size));
    let only_hunks = matches!(args.format, DiffFormat::Listing | DiffFormat::Patch);
    let fold = !args.no_fold && !only_hunks;
    let differ = Differ::new()
        .verifier(args.engine.verifier(console).limits(limits))
        .fold(fold);
    let delta = differ.diff(&Wheel::open(args.old)?, &Wheel::open(args.new)?)?;
    console.end_progress();

    let options = console
        .options()
        .summary(args.summary)
        .verbose(args.verbose);
    match args.format {
        DiffFormat::Text => render::delta_text(console, &delta, &options)?,
        DiffFormat::Listing => render::delta_listing(console, &delta, &options)?,
        DiffFormat::Markdown => render::delta_markdown(console, &delta, &options)?,
        DiffFormat::Html => render::delta_html(console, &delta, &options)?,
        DiffFormat::Json => render::delta_json(console, &delta)?,
        DiffFormat::Patch => {
            let left_out = render::delta_patch(console, &delta, &options)?;
            console.flush()?;
            for file in left_out {
                let reason = match file.comparison() {
                    Comparison::Binary => "binary",
                    Comparison::TooLarge => "past --max-text-size",
                    Comparison::Unreadable => "cannot be read",
                    _ => "git refuses the path",
                };
                console.complain(
                    "left out of the patch",
                    &format!("{} ({}; {reason})", file.path(), file.change()),
                );
            }
        }
    }
    console.flush()?;
    // The output may be in a file by now, so the log says why the run fails.
    let mut failed = args.exit_code && !delta.is_empty();
    for alert in delta.alerts() {
        if args.fail_on.contains(&alert.kind()) {
            console.complain("failed on", &alert.to_string());
            failed = true;
        } else if only_hunks && alert.kind() == AlertKind::IntegrityFailed {
            console.complain("warning", &alert.to_string());
        }
    }
    Ok(if failed {
        Outcome::Failed
    } else {
        Outcome::Passed
    })
}

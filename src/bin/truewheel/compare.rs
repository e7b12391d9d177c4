//! `diff`.

use crate::Failure;
use crate::args::{DiffArgs, DiffFormat};
use crate::console::Console;
use std::io::Write;
use truewheel::{Differ, Limit, Outcome, Wheel, render};

pub fn diff(args: DiffArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let limits = args.engine.limits.to_limits();
    let limits = args.max_text_size.map_or(limits, |size| limits.with(Limit::TextSize, size));
    let fold = !args.no_fold && !matches!(args.format, DiffFormat::Listing | DiffFormat::Patch);
    let differ = Differ::new().verifier(args.engine.verifier(console).limits(limits)).fold(fold);
    let delta = differ.diff(&Wheel::open(args.old)?, &Wheel::open(args.new)?)?;
    console.end_progress();

    let options = console.options().summary(args.summary).verbose(args.verbose);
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
                console.complain("left out of the patch", &format!("{} ({})", file.path(), file.change()));
            }
        }
    }
    console.flush()?;
    // The output may be in a file by now, so the log says why the run fails.
    let gates = Vec::from_iter(delta.alerts().iter().filter(|alert| args.fail_on.contains(&alert.kind())));
    gates.iter().for_each(|alert| console.complain("failed on", &alert.to_string()));
    let failed = !gates.is_empty() || (args.exit_code && !delta.is_empty());
    Ok(if failed { Outcome::Failed } else { Outcome::Passed })
}

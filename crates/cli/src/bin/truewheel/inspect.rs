//! `inspect`.

use crate::args::{InspectArgs, InspectFormat};
use crate::console::Console;
use crate::failure::Failure;
use truewheel::{Outcome, Verifier, Wheel, render};
use truewheel_cli::Given;

pub fn inspect(args: InspectArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let verifier = console.show_progress(Verifier::new().limits(args.limits.to_limits()));
    let given = Given::parse(&args.wheel)?.open_with(Wheel::open)?;
    let wheel = args
        .by_name
        .with(&verifier, console, |by_name| by_name.wheel(given))?;
    console.end_progress();
    let inspection = verifier.inspect(&wheel)?;
    let options = console.options().verbose(args.verbose);
    match args.format {
        InspectFormat::Text => render::inspection_text(console, &inspection, &options)?,
        InspectFormat::Json => render::inspection_json(console, &inspection)?,
    }
    Ok(Outcome::Passed)
}

//! `inspect`.

use crate::args::{InspectArgs, InspectFormat};
use crate::console::Console;
use crate::failure::Failure;
use truewheel::{Outcome, Verifier, Wheel, render};

pub fn inspect(args: InspectArgs, console: &mut Console) -> Result<Outcome, Failure> {
    let verifier = Verifier::new().limits(args.limits.to_limits());
    let inspection = verifier.inspect(&Wheel::open(args.wheel)?)?;
    let options = console.options().verbose(args.verbose);
    match args.format {
        InspectFormat::Text => render::inspection_text(console, &inspection, &options)?,
        InspectFormat::Json => render::inspection_json(console, &inspection)?,
    }
    Ok(Outcome::Passed)
}

//! The `repair` command.

use crate::console::Console;
use crate::flags::EngineArgs;
use crate::signals::ExitGuard;
use clap::Args;
use std::path::PathBuf;
use truewheel::{Outcome, render};
use truewheel_cli::{Argument, Error, RepairOptions, WheelInput};

#[derive(Args)]
pub struct RepairArgs {
    /// The wheel, or a directory that contains exactly one wheel. The original is never modified
    wheel: PathBuf,
    #[command(flatten)]
    options: RepairOptions,
    /// List every RECORD row that is fixed
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn repair(args: RepairArgs, console: &mut Console) -> Result<Outcome, Error> {
    // Delay exit on a signal, so that the repair can remove its temporary file or report the written wheel.
    std::mem::forget(ExitGuard::new());
    let wheel = WheelInput::Argument(Argument::Path(args.wheel));
    let repair = args.engine.runner(console).repair(wheel, args.options)?;
    console.end_progress();

    let options = console.options().verbose(args.verbose);
    render::repair_text(console, &repair, &options)?;
    Ok(if repair.is_refused() {
        Outcome::Failed
    } else {
        Outcome::Passed
    })
}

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
    /// The wheel, or a folder that holds only one. The wheel is never changed
    wheel: PathBuf,
    #[command(flatten)]
    options: RepairOptions,
    /// List every mended row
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

//! The `repair` command.

use crate::console::Console;
use crate::flags::EngineArgs;
use crate::signals::ExitGuard;
use clap::Args;
use std::path::PathBuf;
use truewheel::report::Glob;
use truewheel::{Outcome, render};
use truewheel_cli::{Allowance, Argument, Error, RepairOptions, WheelInput};

#[derive(Args)]
pub struct RepairArgs {
    /// The wheel, or a folder that holds only one. The wheel is never changed
    wheel: PathBuf,
    /// Where to write the repaired wheel, under the same name
    #[arg(long, value_name = "DIR")]
    out_dir: PathBuf,
    /// Accept changed, added and missing files at matching paths
    #[arg(long, value_name = "GLOB")]
    accept: Vec<Glob>,
    /// Accept every changed, added and missing file
    #[arg(long)]
    accept_all: bool,
    /// Only say what would be done
    #[arg(long)]
    dry_run: bool,
    /// Repair despite an error in the metadata, which stays
    #[arg(long, value_name = "RULE[:GLOB]")]
    allow: Vec<Allowance>,
    /// List every mended row
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    engine: EngineArgs,
}

pub fn repair(args: RepairArgs, console: &mut Console) -> Result<Outcome, Error> {
    let options = RepairOptions {
        out_dir: args.out_dir,
        accept: args.accept,
        accept_all: args.accept_all,
        dry_run: args.dry_run,
        allow: args.allow,
    };
    // A cancelled repair removes its temporary file, and one that has written its wheel must say so.
    std::mem::forget(ExitGuard::new());
    let wheel = WheelInput::Argument(Argument::Path(args.wheel));
    let repair = args.engine.runner(console).repair(wheel, options)?;
    console.end_progress();

    let options = console.options().verbose(args.verbose);
    render::repair_text(console, &repair, &options)?;
    Ok(if repair.is_refused() {
        Outcome::Failed
    } else {
        Outcome::Passed
    })
}

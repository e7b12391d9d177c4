//! The `inspect` command.

use crate::console::Console;
use crate::flags::FetchWheelArgs;
use crate::limits::LimitArgs;
use clap::{Args, ValueEnum};
use std::path::PathBuf;
use truewheel::{Outcome, render};
use truewheel_cli::{Argument, Error, WheelInput};

#[derive(Args)]
pub struct InspectArgs {
    /// A wheel, packed or unpacked, or a directory that contains exactly one wheel; or NAME==VERSION, NAME@latest or
    /// a URL to download
    wheel: PathBuf,
    /// The output format
    #[arg(long, value_enum, default_value = "text")]
    format: InspectFormat,
    /// List every file, not only the largest
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    fetching: FetchWheelArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum InspectFormat {
    Text,
    Json,
}

pub fn inspect(args: InspectArgs, console: &mut Console) -> Result<Outcome, Error> {
    let inspection = console
        .runner(None, args.limits.to_limits())
        .fetch_settings(args.fetching.into_settings()?)
        .inspect(WheelInput::Argument(Argument::parse(args.wheel)))?;
    console.end_progress();
    let options = console.options().verbose(args.verbose);
    match args.format {
        InspectFormat::Text => render::inspection_text(console, &inspection, &options)?,
        InspectFormat::Json => render::inspection_json(console, &inspection)?,
    }
    Ok(Outcome::Passed)
}

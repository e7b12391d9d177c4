//! The `audit` command.

use crate::console::Console;
use crate::flags::{EngineArgs, FetchArgs};
use crate::reporter::{OutputArgs, ReportFormat, Reporter};
use clap::Args;
use std::path::PathBuf;
use truewheel::{Outcome, Summary};
use truewheel_cli::{AuditOptions, Error};

#[derive(Args)]
pub struct AuditArgs {
    /// Virtual environments, Python prefixes, site-packages directories, or directories to search for those, such as
    /// an unpacked container image [default: $VIRTUAL_ENV, then .venv]
    #[arg(value_name = "ENV")]
    environments: Vec<PathBuf>,
    #[command(flatten)]
    options: AuditOptions,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    engine: EngineArgs,
    #[command(flatten)]
    fetching: FetchArgs,
}

pub fn audit(args: AuditArgs, console: &mut Console) -> Result<Outcome, Error> {
    let mut environments = args.environments;
    if environments.is_empty() {
        environments.push(default_environment()?);
    }
    let options = AuditOptions {
        // In machine-readable formats, an error is written to the output as a report.
        error_as_report: args.output.format != ReportFormat::Text,
        ..args.options
    };
    let runner = args
        .engine
        .runner(console)
        .fetch_settings(args.fetching.into_settings());
    let reports = runner.audit(&environments, options)?;
    let mut reporter = Reporter::new(&args.output, console);
    for report in &reports {
        reporter.report(report)?;
    }
    reporter.finish(&Summary::from_iter(&reports))
}

fn default_environment() -> Result<PathBuf, Error> {
    let advice = "no virtual environment is active, and there is no .venv here; pass the path of an environment";
    truewheel_cli::default_environment().ok_or_else(|| Error::Usage(advice.into()))
}

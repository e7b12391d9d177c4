//! The `audit` command.

use crate::console::Console;
use crate::flags::{EngineArgs, FetchArgs, RuleArgs};
use crate::reporter::{OutputArgs, ReportFormat, Reporter};
use clap::{ArgGroup, Args};
use std::path::PathBuf;
use truewheel::{Outcome, Summary};
use truewheel_cli::{AuditOptions, Bytecode, Error};

#[derive(Args)]
#[command(group(ArgGroup::new("originals").args(["wheels", "fetch", "lock"]).multiple(true)))]
pub struct AuditArgs {
    /// Virtual environments, prefixes, site-packages folders, or folders to search for those, such as an
    /// unpacked image [default: $VIRTUAL_ENV, then .venv]
    #[arg(value_name = "ENV")]
    environments: Vec<PathBuf>,
    /// Trust the original wheels in this folder, not the installed RECORD files
    #[arg(long, value_name = "DIR")]
    wheels: Option<PathBuf>,
    /// Fetch every original wheel that the folder lacks, also if it is not locked, and trust it likewise
    #[arg(long)]
    fetch: bool,
    /// Check cached bytecode with this interpreter, which you trust [default: one of the environment's
    /// version, from PATH or among the installs of uv and pyenv]
    #[arg(long, value_name = "PYTHON")]
    bytecode: Option<PathBuf>,
    /// Start no interpreter, and count cached bytecode as unverified
    #[arg(long, conflicts_with = "bytecode")]
    no_bytecode: bool,
    /// Show the lines in which a changed file differs from its original wheel's
    #[arg(long, requires = "originals")]
    show_changes: bool,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    rules: RuleArgs,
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
        rules: args.rules.into_options(),
        wheels: args.wheels,
        fetch: args.fetch,
        bytecode: match args.bytecode {
            Some(program) => Bytecode::Program(program),
            None if args.no_bytecode => Bytecode::Skip,
            None => Bytecode::Search { first: None },
        },
        show_changes: args.show_changes,
        // A program that reads the output learns of the error there.
        error_as_report: args.output.format != ReportFormat::Text,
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
    if let Some(active) = std::env::var_os("VIRTUAL_ENV")
        && !active.is_empty()
    {
        return Ok(active.into());
    }
    let local = PathBuf::from(".venv");
    if local.exists() {
        return Ok(local);
    }
    Err(Error::Usage(
        "name an environment: none is active, and there is no .venv here".into(),
    ))
}
